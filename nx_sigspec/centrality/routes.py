"""`Routes`: a network laid out for searching, and its sources grouped for searching together."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from nx_sigspec.network import Csr, Network
from nx_sigspec.runtime import Array, kernel

# How many arcs may be read, per source, in looking for sources close to it.
GROUPING_EFFORT = 100
# A deep component with fewer places than this per hop of depth is thin.
DEEP, THIN = 16, 24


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
    component: Array  # rows (low, high) by place: its weak component is that range of places
    depth: int  # in the largest component, the median number of hops from its first place
    thin: bool  # that component is more like a line than a surface

    @property
    def weighted(self) -> bool:
        return self.forward.length.size > 0

    @property
    def directed(self) -> bool:
        return self.forward is not self.backward

    def reversed(self) -> Routes:
        return self._replace(forward=self.backward, backward=self.forward)

    def with_lengths(self, change: Callable[[Arcs], Array]) -> Routes:
        forward = self.forward._replace(length=change(self.forward))
        backward = (
            self.backward._replace(length=change(self.backward)) if self.directed else forward
        )
        return self._replace(forward=forward, backward=backward)

    def for_lanes(self) -> Routes:
        """Along a line, no two sources reach a place in the same hop. With lengths they share."""
        if self.thin and not self.weighted:
            return self.with_lengths(lambda arcs: np.ones(arcs.head.size))
        return self

    def are_scattered(self, chosen: Array, deep: int, sparse: int) -> bool:
        """Whether searches from `chosen` would share too little to be worth running together.

        They are if fewer than one linked place in `sparse` is chosen, at a depth over `deep`.
        """
        count, linked = np.count_nonzero(chosen), np.count_nonzero(np.diff(self.forward.start))
        return bool(count <= 2 or (self.depth > deep and count * sparse < linked))

    def grouped(self, chosen: Array, width: int) -> Array:
        """The `chosen` places that lead anywhere, ordered so that each run of `width` lies close.

        Searches from close sources reach a node at much the same time, and so share their work.
        """
        waiting = chosen & (np.diff(self.forward.start) > 0)
        if np.count_nonzero(waiting) <= width:
            return np.flatnonzero(waiting).astype(np.uint32)
        return _grow_groups(self.forward, self.backward, self.directed, waiting, width)


def routes_of(network: Network) -> Routes:
    """Of parallel edges, only the shortest."""
    return network.derived("routes", lambda: _lay_out(network, network.lengths()))


def routes_with_parallel_edges(network: Network) -> Routes:
    """For counting paths as igraph does."""
    n, (source, target, _, length) = len(network), network.edges
    merged, loops = network.lengths(), np.count_nonzero(source == target)
    if merged.indices.size == (source.size if network.directed else 2 * source.size - loops):
        return routes_of(network)
    length = np.ones(source.size) if length is None else length
    if not network.directed:
        source, target, length = np.r_[source, target], np.r_[target, source], np.r_[length, length]
    order = np.lexsort((length, target, source))
    order = order[~np.isnan(length[order])]
    indptr = np.searchsorted(source[order], np.arange(n + 1)).astype(np.int32)
    return _lay_out(network, Csr(indptr, target[order], length[order]))


def _lay_out(network: Network, forward: Csr) -> Routes:
    given = [_as_arcs(forward)]
    if network.directed:
        given.append(_as_arcs(network.lengths(reverse=True)))
    order, place = np.empty((2, len(network)), np.uint32)
    hops = np.empty(len(network), np.int32)
    bounds = _breadth_first(given[0], given[-1], len(given), order, place, hops)
    sizes = np.diff(bounds)
    component = np.repeat(np.column_stack((bounds[:-1], bounds[1:])), sizes, axis=0)
    largest = int(sizes.max(initial=0))
    depth = int(hops[bounds[sizes.argmax()] + largest // 2]) if largest else 0
    moved = [Arcs(*map(np.empty_like, arcs)) for arcs in given]
    for i, (start, head, length) in enumerate(moved):
        _move_rows(given[i], order, place, moved[i])
        moved[i] = Arcs(start, head[: start[-1]], length[: start[-1]])
    return Routes(moved[0], moved[-1], place, component, depth, depth > max(DEEP, largest / THIN))


def _as_arcs(rows: Csr) -> Arcs:
    length = np.empty(0) if rows.values is None or (rows.values == 1).all() else rows.values
    return Arcs(rows.indptr.view(np.uint32), rows.indices.view(np.uint32), length)


@kernel
def _breadth_first(
    forward: Arcs, backward: Arcs, sides: int, order: Array, place: Array, hops: Array
) -> Array:
    n = order.size
    bounds = np.empty(n + 1, np.int32)
    for u in range(n):
        place[u] = n
    components = done = size = 0
    for root in range(n):
        if place[root] < n:
            continue
        bounds[components] = size
        components += 1
        order[size], place[root], hops[size] = root, size, 0
        size += 1
        while done < size:
            u = order[done]
            done += 1
            for side in range(sides):
                start, head, _ = backward if side else forward
                for e in range(start[u], start[u + 1]):
                    v = head[e]
                    if place[v] == n:
                        order[size], place[v], hops[size] = v, size, hops[done - 1] + 1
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
    size = effort = 0
    for root in range(n):
        if not waiting[root]:
            continue
        if size % width == 0:
            effort = GROUPING_EFFORT * width
        sources[size] = queue[0] = met_from[root] = root
        size += 1
        done, queued = 0, 1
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
