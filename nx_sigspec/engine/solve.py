"""The engine's door: from a problem and an effort to labels."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from nx_sigspec.engine import exhaustive
from nx_sigspec.engine.coarsen import lift
from nx_sigspec.engine.lanes import is_large, with_locality
from nx_sigspec.engine.population import evolve
from nx_sigspec.engine.problem import Index
from nx_sigspec.engine.search import Search, balanced, fast, warm
from nx_sigspec.runtime import Array

EFFORTS = ("fast", "balanced", "best")


def solve(search: Search, effort: str, start: Array | None) -> Array:
    """The best labels found. The rules must be possible to keep; `start` need not keep them."""
    level, rules = search.level, search.rules
    if level.load.size == 0:
        return np.empty(0, Index)
    if level.load.size <= exhaustive.MOST_NODES:
        return search.round([], [exhaustive.optimum(level, rules, start)], 0).labels
    rank = None
    if is_large(level):
        level, rank = with_locality(level, rules, search.workers, start)
        search = replace(search, level=level)
        start = None if start is None else lift(start, rank, rank.size)
    cold = fast if effort == "fast" else balanced
    best = cold(search) if start is None else warm(search, start, cold)
    if effort == "best":
        best = evolve(search, best)
    return best.labels if rank is None else best.labels.take(rank)
