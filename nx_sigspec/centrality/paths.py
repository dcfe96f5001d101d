"""Shortest paths from 16 sources at once, a lane each: their lengths, and who lies on them."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from nx_sigspec.centrality.hops import Question
from nx_sigspec.centrality.lanes import (
    LANES,
    add,
    at_most,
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
    subtract,
    table,
)
from nx_sigspec.centrality.routes import Arcs, Routes
from nx_sigspec.runtime import Array, kernel

UNTOUCHED, IDLE, CHANGED = -2, -1, 0
# Plain passes beat a heap on a graph this shallow, unless they run to more than this many.
SHALLOW, MOST_PASSES = 20, 40
# Scans per place reached, after which a search gives up sharing for a sure bound on its work.
PATIENCE = 8
# Just over half a unit in the last place: adding this share of a distance always changes it.
NUDGE = 2.0**-53 * (1 + 2.0**-52)
# Path counts start low, to use the whole range of a float. Past the top, logarithms take over.
ONE_PATH, TOO_MANY_PATHS = 2.0**-960, 2.0**990


class LengthScratch(NamedTuple):
    """One thread's memory. A batch leaves it as it found it."""

    distance: Array
    touched: Array
    position: Array  # in the heap, or UNTOUCHED or IDLE
    heap: Array
    keys: Array
    far: float  # the distance of what is not reached: just past the cutoff
    passes: int  # to try before using the heap

    @classmethod
    def new(cls, routes: Routes, cutoff: float) -> LengthScratch:
        n, far = routes.place.size, float(np.nextafter(cutoff, np.inf))
        touched, heap = np.empty((2, n + 1), np.uint32)
        position = np.full(n, UNTOUCHED, np.int32)
        passes = MOST_PASSES if routes.depth <= SHALLOW and not routes.thin else 0
        return cls(table(n, far), touched, position, heap, np.empty(n + 1), far, passes)


class Traffic(NamedTuple):
    """Which paths count for betweenness."""

    sent: Array  # by place: how many sources it stands for
    received: Array  # how many targets
    cutoff: float
    slack: float  # lengths within this proportion of each other tie


class CountScratch(NamedTuple):
    """What counting paths needs beside a `LengthScratch`."""

    counts: Array
    seen: Array  # masks by place
    ready: Array
    queue: Array
    steps: Array  # rows (tail, head, mask): an arc, and the lanes whose shortest paths use it
    tight: Array  # rows (head, mask): the same arcs, once each and by tail
    tight_rows: Array

    @classmethod
    def new(cls, n: int, arcs: Arcs) -> CountScratch:
        seen, ready, queue = np.zeros((3, n + 1), np.uint32)
        steps = np.empty((4 * arcs.head.size + 1, 3), np.uint32)  # only what is used takes memory
        tight, tight_rows = (np.empty((rows, 2), np.uint32) for rows in (arcs.length.size + 1, n))
        return cls(table(n, 0.0), seen, ready, queue, steps, tight, tight_rows)


@kernel
def length_sums(
    arcs: Arcs, question: Question, sources: Array, records: Array, scratch: LengthScratch
) -> int:
    """Records (place, pairs joined by a path, sum over them)."""
    distance, touched, position, _, _, far, _ = scratch
    counted, per_source, harmonic, _ = question
    sums = np.empty((2, LANES))
    recorded = 0
    for offset in range(0, sources.size, LANES):
        batch = sources[offset : offset + LANES]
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
                store(sums, 0, add(load(sums, 0), only(joined, 1.0)))
                store(sums, 1, add(load(sums, 1), terms))
            else:
                records[recorded, 0] = v
                records[recorded, 1], records[recorded, 2] = bit_counts(joined), lane_sum(terms)
                recorded += 1
        for lane in range(batch.size * per_source):
            records[recorded, 0] = batch[lane]
            records[recorded, 1], records[recorded, 2] = sums[0, lane], sums[1, lane]
            recorded += 1
    return recorded


@kernel
def _find_distances(arcs: Arcs, batch: Array, nudge: float, scratch: LengthScratch) -> int:
    """Gives the number of places reached. They are listed in `touched`, the sources first.

    Passes in the manner of Bellman and Ford come first, and leave the rest to `_settle`. Each arc
    adds at least `nudge` times the distance so far.
    """
    start, head, length = arcs
    distance, touched, position, _, _, _, passes = scratch
    reached = batch.size
    for lane in range(reached):
        u = touched[lane] = batch[lane]
        distance[u, lane], position[u] = 0.0, CHANGED
    for _ in range(passes):
        i = scanned = 0
        while i < reached:
            u = touched[np.uint64(i)]
            i += 1
            if position[u] != CHANGED:
                continue
            position[u] = IDLE
            scanned += 1
            here = load(distance, u)
            least_step = multiply(here, nudge)
            for e in range(start[u], start[u + 1]):
                v = head[e]
                offer, known = add(here, maximum(least_step, length[e])), load(distance, v)
                store(distance, v, minimum(offer, known))
                better, state = below(offer, known) != 0, position[v]
                if state == UNTOUCHED and better:
                    touched[reached] = v
                    reached += 1
                position[v] = state * (not better)  # CHANGED is 0, so no branch is needed
        if not scanned:
            return reached
    return _settle(arcs, reached, nudge, scratch)


@kernel
def _settle(arcs: Arcs, reached: int, nudge: float, scratch: LengthScratch) -> int:
    """Dijkstra's search on vectors, from the places that have changed.

    A place waits under its least distance in any lane, so a late lane catches up with the front
    and then travels with it. That can repeat scans without end in sight; past `PATIENCE`, a
    place waits under its least *changed* distance, and each scan then settles a lane for good.
    """
    start, head, length = arcs
    distance, touched, position, heap, keys, _, _ = scratch
    size = scans = 0
    for u in touched[:reached]:
        if position[u] == CHANGED:
            heap[size], keys[size], position[u] = u, 0.0, size
            size += 1
    while size:
        scans += 1
        patient = scans < PATIENCE * reached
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
            better = below(offer, known)
            if not better:
                continue
            known = minimum(offer, known)
            store(distance, v, known)
            if not patient:
                known = add(known, only(~better, np.inf))
            key, i = lane_min(known), position[v]
            if i >= 0 and keys[i] <= key:
                continue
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


@kernel
def hop_dependencies(
    arcs: Arcs,
    traffic: Traffic,
    sources: Array,
    records: Array,
    scratch: tuple[LengthScratch, CountScratch],
) -> int:
    """Records (place, share of paths that pass through it, paths that start or end at it)."""
    start, head, _ = arcs
    touched, front, front_masks = scratch[0].touched, scratch[0].heap, scratch[1].queue
    seen, ready, steps = scratch[1].seen, scratch[1].ready, scratch[1].steps
    recorded = 0
    for offset in range(0, sources.size, LANES):
        batch = sources[offset : offset + LANES]
        size = reached = batch.size
        for lane in range(size):
            touched[lane] = front[lane] = batch[lane]
            seen[batch[lane]] = front_masks[lane] = 1 << lane
        taken, level = np.uint64(0), 1
        while size and level <= traffic.cutoff:
            level += 1
            first = taken
            if np.int64(taken) + head.size >= len(steps):
                steps = _doubled(steps, np.int64(taken))
            # Each loop writes first and then decides whether to keep, which needs no branch.
            for i in range(size):
                u, lanes = front[i], front_masks[i]
                for e in range(start[u], start[u + 1]):
                    v = head[e]
                    mask = lanes & ~seen[v]
                    steps[taken, 0], steps[taken, 1], steps[taken, 2] = u, v, mask
                    taken += np.uint64(mask != 0)
            size = 0
            for step in range(first, taken):
                v = front[size] = steps[step, 1]
                size += ready[v] == 0
                ready[v] |= steps[step, 2]
            for i in range(size):
                v = touched[reached] = front[i]
                reached += seen[v] == 0
                seen[v] |= ready[v]
                front_masks[i], ready[v] = ready[v], 0
        for v in touched[:reached]:
            seen[v] = 0
        _share_paths(steps[:taken], batch, reached, traffic, scratch, records[recorded:])
        recorded += reached
    return recorded


@kernel
def length_dependencies(
    arcs: Arcs,
    traffic: Traffic,
    sources: Array,
    records: Array,
    scratch: tuple[LengthScratch, CountScratch],
) -> int:
    """The same as `hop_dependencies`, for arcs with lengths."""
    start, head, length = arcs
    distance, touched, position, _, _, far, _ = scratch[0]
    awaited, _, ready, queue, steps, tight, tight_rows = scratch[1]
    recorded = 0
    for offset in range(0, sources.size, LANES):
        batch = sources[offset : offset + LANES]
        reached = _find_distances(arcs, batch, NUDGE, scratch[0])

        # Find the arcs on shortest paths, and how many lead into each place.
        kept, most_steps = np.uint64(0), 0
        for u in touched[:reached]:
            position[u] = UNTOUCHED
            here = load(distance, u)
            least_step = multiply(here, NUDGE)
            tight_rows[u, 0] = kept
            for e in range(start[u], start[u + 1]):
                known = load(distance, head[e])
                offer = add(here, maximum(least_step, length[e]))
                mask = at_most(offer, multiply(known, 1 + traffic.slack))
                mask &= below(here, known) & below(known, far)
                tight[kept, 0], tight[kept, 1] = head[e], mask
                kept += np.uint64(mask != 0)
            tight_rows[u, 1] = kept
        for t in range(kept):
            v, mask = tight[t, 0], tight[t, 1]
            store(awaited, v, add(load(awaited, v), only(mask, 1.0)))
            most_steps += bit_counts(mask)
        while most_steps >= len(steps):
            steps = _doubled(steps, 0)

        # Order them: in each lane, a place goes on once all the arcs into it have been taken.
        for lane in range(batch.size):
            queue[lane], ready[batch[lane]] = batch[lane], 1 << lane
        taken, first, last = 0, 0, batch.size
        while first != last:
            u = queue[first]
            first = first + 1 if first < reached else 0
            lanes, ready[u] = ready[u], 0
            for t in range(tight_rows[u, 0], tight_rows[u, 1]):
                v, mask = tight[t, 0], tight[t, 1] & lanes
                steps[taken, 0], steps[taken, 1], steps[taken, 2] = u, v, mask
                taken += mask != 0
                left = subtract(load(awaited, v), only(mask, 1.0))
                store(awaited, v, left)
                mask &= at_most(left, 0.0)
                queue[last] = v
                last += (mask != 0) & (ready[v] == 0)
                last = last if last <= reached else 0
                ready[v] |= mask
        _share_paths(steps[:taken], batch, reached, traffic, scratch, records[recorded:])
        recorded += reached
    return recorded


@kernel
def _share_paths(
    steps: Array,
    batch: Array,
    reached: int,
    traffic: Traffic,
    scratch: tuple[LengthScratch, CountScratch],
    records: Array,
) -> None:
    """Brandes' two passes: count paths along the steps, then hand shares back along them."""
    per_path, touched, counts = scratch[0].distance, scratch[0].touched[:reached], scratch[1].counts
    tally = np.zeros((2, LANES))  # what each source stands for, and how many places it reaches
    for lane in range(batch.size):
        counts[batch[lane], lane] = ONE_PATH
        tally[0, lane] = traffic.sent[batch[lane]]
    for step in range(len(steps)):
        u, v, mask = steps[step, 0], steps[step, 1], steps[step, 2]
        store(counts, v, add(load(counts, v), only(mask, load(counts, u))))
    overflow = 0
    for v in touched:
        overflow |= below(TOO_MANY_PATHS, load(counts, v))
        store(per_path, v, divide(traffic.received[v], load(counts, v)))
    if overflow:
        _share_by_logarithms(steps, touched, traffic.received, counts, per_path)
    else:
        for step in range(len(steps) - 1, -1, -1):
            u, v, mask = steps[step, 0], steps[step, 1], steps[step, 2]
            store(per_path, u, add(load(per_path, u), only(mask, load(per_path, v))))
    for i in range(reached):
        v = touched[i]
        count = load(counts, v)
        joined = below(0.0, count) & ~(1 << i if i < batch.size else 0)  # the sources come first
        through = multiply(count, subtract(load(per_path, v), divide(traffic.received[v], count)))
        records[i, 0] = v
        records[i, 1] = lane_sum(only(joined, multiply(through, load(tally, 0))))
        records[i, 2] = bit_counts(joined)
        store(tally, 1, add(load(tally, 1), only(joined, 1.0)))
        store(counts, v, 0.0)
        store(per_path, v, scratch[0].far)
    for lane in range(batch.size):
        records[lane, 2] += tally[1, lane]


@kernel
def _share_by_logarithms(
    steps: Array, touched: Array, received: Array, counts: Array, per_path: Array
) -> None:
    """Both passes again, for counts past the range of a float. Leaves each count at 1."""
    for v in touched:
        store(counts, v, -np.inf)
        store(per_path, v, received[v])
    for lane in range(min(LANES, touched.size)):
        counts[touched[lane], lane] = 0
    for step in range(len(steps)):
        u, v = steps[step, 0], steps[step, 1]
        for lane in range(LANES):
            if steps[step, 2] >> lane & 1:
                counts[v, lane] = np.logaddexp(counts[v, lane], counts[u, lane])
    for step in range(len(steps) - 1, -1, -1):
        u, v = steps[step, 0], steps[step, 1]
        for lane in range(LANES):
            if steps[step, 2] >> lane & 1:
                per_path[u, lane] += np.exp(counts[u, lane] - counts[v, lane]) * per_path[v, lane]
    for v in touched:
        store(counts, v, only(at_most(0.0, load(counts, v)), 1.0))


@kernel
def _doubled(steps: Array, used: Any) -> Array:
    larger = np.empty((2 * len(steps), 3), np.uint32)
    for step in range(used):
        for column in range(3):
            larger[step, column] = steps[step, column]
    return larger
