"""`Routes`: a network laid out for searching, and its sources grouped for searching together."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from nx_sigspec.network import Csr, Network
from nx_sigspec.runtime import Array, kernel

# How many arcs may be read, per source, in looking for sources close to it.
GROUPING_EFFORT = 100


class Arcs(NamedTuple):
    """Adjacency rows over places, without loops."""

    start: Array  # uint32
    head: Array  # uint32
    length: Array  # float64; empty where every arc is one hop


class Routes(NamedTuple):
    """Nodes renumbered into *places*: breadth first, so neighbours are close in memory."""

    forward: Arcs
    backward: Arcs  # `forward` itself when undirected
    place: Array  # of each node number
    bounds: Array  # each weak component is the places from one bound to the next

    @property
    def weighted(self) -> bool:
        return self.forward.length.size > 0

    @property
    def directed(self) -> bool:
        return self.forward is not self.backward

    def reversed(self) -> Routes:
        return self._replace(forward=self.backward, backward=self.forward)

    def in_hops(self) -> Routes:
        forward, backward = (arcs._replace(length=np.empty(0)) for arcs in self[:2])
        return self._replace(forward=forward, backward=backward if self.directed else forward)

    def grouped(self, chosen: Array, width: int) -> Array:
        """The places where `chosen` is true, ordered so that each run of `width` lies close.

        Searches from close sources reach a node at much the same time, and so share their work.
        """
        return _grow_groups(self.forward, self.backward, self.directed, chosen.copy(), width)


def routes_of(network: Network, *, symmetric: bool = False) -> Routes:
    """`symmetric` drops direction."""
    directed = network.directed and not symmetric

    def build() -> Routes:
        backward = network.lengths(reverse=True) if directed else None
        return lay_out(network.lengths(symmetric=symmetric), backward)

    return network.derived(("routes", directed), build)


def lay_out(forward: Csr, backward: Csr | None) -> Routes:
    """`backward` is None for an undirected graph."""
    given = [_as_arcs(rows) for rows in (forward, backward) if rows is not None]
    order, place = np.empty((2, forward.indptr.size - 1), np.uint32)
    bounds = _breadth_first(given[0], given[-1], len(given), order, place)
    moved = [Arcs(*map(np.empty_like, arcs)) for arcs in given]
    for i, (start, head, length) in enumerate(moved):
        _move_rows(given[i], order, place, moved[i])
        moved[i] = Arcs(start, head[: start[-1]], length[: start[-1]])
    return Routes(moved[0], moved[-1], place, bounds)


def _as_arcs(rows: Csr) -> Arcs:
    length = np.empty(0) if rows.values is None or (rows.values == 1).all() else rows.values
    return Arcs(rows.indptr.view(np.uint32), rows.indices.view(np.uint32), length)


@kernel
def _breadth_first(forward: Arcs, backward: Arcs, sides: int, order: Array, place: Array) -> Array:
    n = order.size
    bounds = np.empty(n + 1, np.int64)
    for u in range(n):
        place[u] = n
    components = done = size = 0
    for root in range(n):
        if place[root] < n:
            continue
        bounds[components] = size
        components += 1
        order[size], place[root] = root, size
        size += 1
        while done < size:
            u = order[done]
            done += 1
            for side in range(sides):
                start, head, _ = backward if side else forward
                for e in range(start[u], start[u + 1]):
                    v = head[e]
                    if place[v] == n:
                        order[size], place[v] = v, size
                        size += 1
    bounds[components] = n
    return bounds[: components + 1]


@kernel
def _move_rows(old: Arcs, order: Array, place: Array, new: Arcs) -> None:
    size = new.start[0] = 0
    for i in range(order.size):
        u = order[i]
        for e in range(old.start[u], old.start[u + 1]):
            if old.head[e] != u:
                new.head[size] = place[old.head[e]]
                if old.length.size:
                    new.length[size] = old.length[e]
                size += 1
        new.start[i + 1] = size


@kernel
def _grow_groups(
    forward: Arcs, backward: Arcs, directed: bool, waiting: Array, width: int
) -> Array:
    """Each group takes the waiting places that are fewest hops from its first one."""
    n = waiting.size
    sources, queue = np.empty(n, np.uint32), np.empty(n, np.uint32)
    met_from = np.empty(n, np.int32)
    for u in range(n):
        met_from[u] = -1
    size = 0
    for root in range(n):
        if not waiting[root]:
            continue
        sources[size] = queue[0] = met_from[root] = root
        size += 1
        done, queued = 0, 1
        effort = GROUPING_EFFORT * (width - size % width)
        while done < queued and size % width and effort > 0:
            u = queue[done]
            done += 1
            for side in range(1 + directed):
                start, head, _ = backward if side else forward
                for e in range(start[u], start[u + 1]):
                    effort -= 1
                    if size % width == 0 or effort < 0:
                        break
                    v = head[e]
                    if met_from[v] != root:
                        met_from[v], queue[queued] = root, v
                        queued += 1
                        if v > root and waiting[v]:
                            waiting[v], sources[size] = False, v
                            size += 1
    return sources[:size]
