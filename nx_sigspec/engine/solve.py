"""The engine's door: from a problem and an effort to labels."""

from __future__ import annotations

from random import Random
from typing import Any

import numpy as np

from nx_sigspec.engine import exhaustive, search
from nx_sigspec.engine.lanes import is_large, with_locality
from nx_sigspec.engine.problem import Index, Level, Rules
from nx_sigspec.engine.recombine import recombine
from nx_sigspec.engine.remote import Remote
from nx_sigspec.runtime import Array, Progress, Workers

EFFORTS = ("fast", "balanced", "best")


def solve(
    level: Level,
    rules: Rules,
    *,
    effort: str,
    seed: int,
    start: Array | None,
    workers: Workers,
    executor: Any,
    progress: Progress,
    deadline: float,
) -> Array:
    """The best labels found. The rules must be possible to keep; `start` need not keep them."""
    if level.load.size == 0:
        return np.empty(0, Index)
    if level.load.size <= exhaustive.MOST_NODES:
        return recombine(level, rules, workers, [exhaustive.optimum(level, rules, start)], 0, 0)[0]
    rank = None
    if is_large(level):
        level, rank = with_locality(level, rules, workers, start)
    remote = None if executor is None else Remote(executor, level, rules)
    state = search.Search(level, rules, Random(seed), workers, remote, progress, deadline)
    try:
        labels = (search.fast if effort == "fast" else search.balanced)(state).labels
        return labels if rank is None else labels[rank]
    finally:
        if remote is not None:
            remote.close()
