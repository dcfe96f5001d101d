"""Shortest paths from 16 sources at once, a lane each: their lengths, and who lies on them."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from nx_sigspec.centrality.hops import Question
from nx_sigspec.centrality.lanes import (
    LANES,
    add,
    below,
    bit_counts,
    divide,
    lane_min,
    lane_sum,
    load,
    maximum,
    minimum,
    multiply,
    only,
    store,
    table,
)
from nx_sigspec.centrality.routes import Arcs
from nx_sigspec.runtime import Array, kernel

UNTOUCHED, IDLE = -2, -1
# Scans per place reached, after which a search gives up sharing for a sure bound on its work.
PATIENCE = 8


class LengthScratch(NamedTuple):
    """One thread's memory. A batch leaves it as it found it."""

    distance: Array
    touched: Array
    position: Array  # in the heap, or UNTOUCHED or IDLE
    heap: Array
    keys: Array
    far: float  # the distance of what is not reached: just past the cutoff

    @classmethod
    def new(cls, n: int, cutoff: float) -> LengthScratch:
        far = float(np.nextafter(cutoff, np.inf))
        touched, heap = np.empty((2, n + 1), np.uint32)
        position = np.full(n, UNTOUCHED, np.int32)
        return cls(table(n, far), touched, position, heap, np.empty(n + 1), far)


@kernel
def length_sums(
    arcs: Arcs, question: Question, sources: Array, spans: Array, scratch: LengthScratch
) -> Array:
    """Records (place, pairs joined by a path, sum over them)."""
    distance, touched, position, _, _, far = scratch
    counted, per_source, harmonic, _ = question
    capacity = 0
    for b in range(len(spans)):
        capacity += LANES if per_source else spans[b, 1] - spans[b, 0]
    records = np.empty((capacity, 3))
    sums = np.empty((2, LANES))
    recorded = 0
    for b in range(len(spans)):
        batch = sources[b * LANES : (b + 1) * LANES]
        reached = _find_distances(arcs, batch, 0.0, scratch)
        for lane in range(batch.size):
            distance[batch[lane], lane] = far  # a source makes no pair with itself
        store(sums, 0, 0.0)
        store(sums, 1, 0.0)
        for v in touched[:reached]:
            lengths = load(distance, v)
            store(distance, v, far)
            position[v] = UNTOUCHED
            if not counted[v]:
                continue
            joined = below(lengths, far)
            terms = only(
                joined & below(0.0, lengths), divide(1.0, lengths) if harmonic else lengths
            )
            if per_source:
                store(sums, 0, add(load(sums, 0), only(joined, add(only(0, terms), 1.0))))
                store(sums, 1, add(load(sums, 1), terms))
            else:
                records[recorded, 0] = v
                records[recorded, 1], records[recorded, 2] = bit_counts(joined), lane_sum(terms)
                recorded += 1
        for lane in range(batch.size * per_source):
            records[recorded, 0] = batch[lane]
            records[recorded, 1], records[recorded, 2] = sums[0, lane], sums[1, lane]
            recorded += 1
    return records[:recorded]


@kernel
def _find_distances(arcs: Arcs, batch: Array, nudge: float, scratch: LengthScratch) -> int:
    start, head, length = arcs
    distance, touched, position, heap, keys, _ = scratch
    size = reached = batch.size
    for lane in range(size):
        u = touched[lane] = heap[lane] = batch[lane]
        distance[u, lane] = keys[lane] = 0.0
        position[u] = lane
    while size:
        u = heap[0]
        size -= 1
        last, key, i = heap[size], keys[size], 0
        while 2 * i + 1 < size:
            child = 2 * i + 1
            child += keys[child + 1] < keys[child]
            if keys[child] >= key:
                break
            heap[i], keys[i] = heap[child], keys[child]
            position[heap[i]] = i
            i = child
        heap[i], keys[i], position[last] = last, key, i
        position[u] = IDLE
        here = load(distance, u)
        least_step = multiply(here, nudge)
        for e in range(start[u], start[u + 1]):
            v = head[e]
            offer, known = add(here, maximum(least_step, length[e])), load(distance, v)
            if not below(offer, known):
                continue
            known = minimum(offer, known)
            store(distance, v, known)
            key, i = lane_min(known), position[v]
            if i == UNTOUCHED:
                touched[reached] = v
                reached += 1
            if i < 0:
                i = size
                size += 1
            while i and keys[(i - 1) >> 1] > key:
                parent = (i - 1) >> 1
                heap[i], keys[i] = heap[parent], keys[parent]
                position[heap[i]] = i
                i = parent
            heap[i], keys[i], position[v] = v, key, i
    return reached
