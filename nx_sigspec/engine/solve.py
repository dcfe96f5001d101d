"""The engine's door: from a problem and an effort to labels."""

from __future__ import annotations

import numpy as np

from nx_sigspec.engine import exhaustive
from nx_sigspec.engine.coarsen import lift
from nx_sigspec.engine.isolated import only, with_isolated, without_isolated, worth_searching
from nx_sigspec.engine.lanes import is_large
from nx_sigspec.engine.locality import with_locality
from nx_sigspec.engine.population import evolve
from nx_sigspec.engine.problem import Index
from nx_sigspec.engine.search import Search, balanced, fast, warm
from nx_sigspec.runtime import Array

EFFORTS = ("fast", "balanced", "best")


def solve(search: Search, effort: str, start: Array | None) -> Array:
    """The best labels found. The rules must be possible to keep; `start` need not keep them."""
    n, rank = search.level.load.size, None
    if n == 0:
        return np.empty(0, Index)
    linked = worth_searching(search.level, search.rules)
    if linked is not None:
        search.level = only(search.level, linked)
        start = None if start is None else without_isolated(start, linked)
        return with_isolated(solve(search, effort, start), linked)
    if n <= exhaustive.MOST_NODES:
        return search.round([], [exhaustive.optimum(search.level, search.rules, start)], 0).labels
    if is_large(search.level):  # replaced in place, which frees the first copy
        search.level, rank = with_locality(search.level, search.rules, search.workers, start)
        start = None if start is None else lift(start, rank, n)
    cold = fast if effort == "fast" else balanced
    best = cold(search) if start is None else warm(search, start, cold)
    if effort == "best":
        best = evolve(search, best)
    return best.labels if rank is None else best.labels.take(rank)
