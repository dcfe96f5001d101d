"""Covering the edges by cliques, greedily: the kernels and the loop that drives them."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from nx_sigspec.runtime import Array, Progress, kernel

WORK_PER_CALL = 4_000_000  # steps of a kernel between two looks at Ctrl-C


class Groups(NamedTuple):
    """Group `i` is `members[bounds[i]:bounds[i + 1]]`, ascending. Also a graph's adjacency rows."""

    bounds: Array  # int64
    members: Array  # int32

    @property
    def sizes(self) -> Array:
        return np.diff(self.bounds)

    @classmethod
    def from_lists(cls, groups: Sequence[Sequence[int]]) -> Groups:
        members = np.fromiter(chain.from_iterable(map(sorted, groups)), np.int32)
        return cls(np.cumsum([0, *map(len, groups)]), members)

    def to_scipy(self, n: int) -> Any:
        """A row per group and a column per node."""
        from scipy.sparse import csr_array

        ones = np.ones(self.members.size, np.int64)
        return csr_array((ones, self.members, self.bounds), shape=(self.sizes.size, n))


class _Found(NamedTuple):
    """Cliques so far, and how far the kernel has come."""

    bounds: Array
    members: Array
    state: Array  # cliques found, seeds used, work done, work wasted


def grow_cliques(
    graph: Groups,
    is_open: Array,
    seeds: Groups,
    order: Array,
    bar: Progress,
    *,
    only_forced: bool = False,
    most_waste: float = np.inf,
) -> tuple[Groups, int]:
    """At most one clique from each seed, in `order`, and the work that took.

    A seed is a clique. It is cut down to the ends of its open edges, then grown over as many open
    edges as can be found, and those are closed. `is_open` has a flag for each entry of `graph`.
    With `only_forced`, a seed counts only if it lies in a single maximal clique: some minimum cover
    holds that one. The search ends once `most_waste` has gone into seeds that did not count.
    """
    # Each member of a new clique closes an entry in its own row.
    members = np.empty(np.count_nonzero(is_open), np.int32)
    found = _Found(np.zeros(order.size + 1, np.int64), members, np.zeros(4, np.int64))
    scratch = np.empty((4, graph.sizes.max(initial=0) + 2), np.int32)
    while found.state[1] < order.size and found.state[3] < most_waste:
        _grow_seeds(graph, is_open, seeds, order, only_forced, found, scratch)
        bar.advance()
    bounds = found.bounds[: found.state[0] + 1].copy()
    return Groups(bounds, members[: bounds[-1]].copy()), int(found.state[2])


@kernel
def _grow_seeds(
    graph: Groups,
    is_open: Array,
    seeds: Groups,
    order: Array,
    only_forced: bool,
    found: _Found,
    scratch: Array,
) -> None:
    clique, candidates, gains, slots = scratch[0], scratch[1], scratch[2], scratch[3]
    count, used, work = found.state[0], found.state[1], 0
    while used < order.size and work < WORK_PER_CALL:
        start = seeds.bounds[order[used]]
        size = seeds.bounds[order[used] + 1] - start
        used, work_before = used + 1, work
        work += size * size
        for i in range(size):
            clique[i] = seeds.members[start + i]
        size = _trim(graph, is_open, clique, size, slots)
        if size == 0:
            continue

        # The candidates are the neighbours that all members share; start from the shortest row.
        start, left = 0, graph.members.size
        for i in range(size):
            if graph.bounds[clique[i] + 1] - graph.bounds[clique[i]] < left:
                start = graph.bounds[clique[i]]
                left = graph.bounds[clique[i] + 1] - start
        for i in range(left):
            candidates[i], gains[i] = graph.members[start + i], 0
        for i in range(size):
            work += left
            left = _narrow(graph, is_open, clique[i], candidates, gains, left, slots)

        maximal = size + left
        while left > 0 and not (only_forced and size + left < maximal):
            best = 0
            for i in range(left):
                if gains[i] > gains[best]:
                    best = i
            node, i = candidates[best], size
            while i > 0 and clique[i - 1] > node:
                clique[i] = clique[i - 1]
                i -= 1
            clique[i] = node
            size += 1
            work += left + size
            left = _narrow(graph, is_open, node, candidates, gains, left, slots)
        if only_forced and size < maximal:
            found.state[3] += work - work_before
            continue

        size = _trim(graph, is_open, clique, size, slots)
        for i in range(size):
            found.members[found.bounds[count] + i] = clique[i]
            _locate(graph, clique[i], clique, size, slots)
            for j in range(size):
                if j != i:
                    is_open[slots[j]] = False
        found.bounds[count + 1] = found.bounds[count] + size
        count += 1
    found.state[0], found.state[1] = count, used
    found.state[2] += work


@kernel
def _trim(graph: Groups, is_open: Array, clique: Array, size: int, slots: Array) -> int:
    """Keeps the members that have an open edge inside the clique, and returns how many."""
    kept = 0
    for i in range(size):
        node = clique[i]
        _locate(graph, node, clique, size, slots)
        for j in range(size):
            if slots[j] >= 0 and is_open[slots[j]]:
                # Filling the gap keeps the array ascending; those lost had nothing open.
                for k in range(kept, i):
                    clique[k] = node
                kept += 1
                break
    return kept


@kernel
def _narrow(
    graph: Groups,
    is_open: Array,
    node: int,
    candidates: Array,
    gains: Array,
    left: int,
    slots: Array,
) -> int:
    """Keeps the candidates linked to `node`, counts their open edges, and returns how many."""
    _locate(graph, node, candidates, left, slots)
    kept = 0
    for i in range(left):
        if slots[i] >= 0:
            candidates[kept], gains[kept] = candidates[i], gains[i] + is_open[slots[i]]
            kept += 1
    return kept


@kernel
def _locate(graph: Groups, node: int, others: Array, count: int, slots: Array) -> None:
    """Where each of the ascending `others` stands in the row of `node`, or -1."""
    low, stop = graph.bounds[node], graph.bounds[node + 1]
    bisect = stop - low > 16 * count
    for i in range(count):
        span = stop - low
        while bisect and span > 4:
            half = span >> 1
            low += half * (graph.members[low + half] < others[i])
            span -= half
        while low < stop and graph.members[low] < others[i]:
            low += 1
        slots[i] = low if low < stop and graph.members[low] == others[i] else -1
