"""Trees that hang from the rest of an undirected graph. Their paths need no search."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from nx_sigspec.centrality.routes import Arcs, Routes
from nx_sigspec.runtime import Array, kernel


class Pruned(NamedTuple):
    """A graph with its hanging trees folded into their roots. The arrays go by place."""

    core: Routes  # the same places, with no arc to a folded one
    parent: Array  # -1 for a place that stays
    size: Array  # the place and all that were folded into it
    others: Array  # the other places in its component


def prune(routes: Routes) -> Pruned:
    start, head, length = routes.forward
    parent, size = np.full(routes.place.size, -1), np.ones(routes.place.size)
    degree = np.diff(start).astype(np.int64)
    kept = np.empty(head.size, bool)
    _fold_leaves(routes.forward, degree, parent, size, kept)
    core_start = np.concatenate(([0], np.cumsum(degree))).astype(np.uint32)
    core = Arcs(core_start, head[kept], length[kept[: length.size]])
    others = np.diff(routes.component).ravel() - 1.0
    return Pruned(routes._replace(forward=core, backward=core), parent, size, others)


@kernel
def _fold_leaves(arcs: Arcs, degree: Array, parent: Array, size: Array, kept: Array) -> None:
    start, head, _ = arcs
    for leaf in range(degree.size - 1, -1, -1):
        while degree[leaf] == 1:
            for e in range(start[leaf], start[leaf + 1]):
                if parent[head[e]] < 0:
                    parent[leaf] = head[e]
            above = parent[leaf]
            degree[leaf] = 0
            degree[above] -= 1
            size[above] += size[leaf]
            leaf = above
    for u in range(degree.size):
        for e in range(start[u], start[u + 1]):
            kept[e] = parent[u] < 0 and parent[head[e]] < 0
