"""The merge steps that lead from single nodes up to a given partition."""

from __future__ import annotations

import numpy as np

from nx_sigspec.engine.coarsen import connected_groups, contract
from nx_sigspec.engine.moves import MANY_SWEEPS, move_nodes
from nx_sigspec.engine.multilevel import shuffled
from nx_sigspec.engine.problem import Level, Offset, Rules, keep_edges, singletons, tally
from nx_sigspec.runtime import Array


def finer_levels(level: Level, sign: Array, final: Array) -> list[Array]:
    """Labels from fine to coarse. Each level nests in the next, and the last in `final`."""
    inside = np.repeat(final, np.diff(level.indptr)) == final[level.indices]
    level = keep_edges(level, inside)
    state = np.ones(1, Offset)
    wanted = int(final.max(initial=-1)) + 1
    steps: list[Array] = []
    while True:
        n = level.load.size
        labels = singletons(level)
        move_nodes(
            level, Rules(sign), tally(level, labels, n), shuffled(0, n, state), 0, n, MANY_SWEEPS
        )
        labels = connected_groups(level, labels.astype(Offset))
        if n == wanted or int(labels.max()) + 1 in (n, wanted):
            return steps
        steps.append(labels[steps[-1]] if steps else labels)
        level = contract(level, labels, int(labels.max()) + 1)
