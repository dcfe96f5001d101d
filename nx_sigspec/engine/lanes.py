"""A pass over a large graph, with each level divided into lanes that threads can share.

A lane is a range of nodes, which move against a private copy of everyone else's labels. Lanes
follow from the graph alone, so the answer does not depend on the number of threads.
"""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from nx_sigspec.engine.coarsen import (
    compact,
    contract,
    lift,
    link_groups,
    refine,
    sort_by_group,
    unlinked,
)
from nx_sigspec.engine.moves import FEW_SWEEPS, MANY_SWEEPS, move_nodes
from nx_sigspec.engine.multilevel import grows_seedlings, mark_unsettled, multilevel_pass, shuffled
from nx_sigspec.engine.problem import (
    NODE_COST,
    PIN,
    Index,
    Level,
    Offset,
    Rules,
    Tally,
    label_bound,
    singletons,
    tally,
)
from nx_sigspec.engine.relax import NONE, Relaxation, relax
from nx_sigspec.runtime import Array, Workers

LARGE = 5_000_000  # in `Level.work`
FEWEST_LANES, MOST_LANES = 8, 32
SCOUTING_SWEEPS = 3

Lane = tuple[int, int]


def is_large(level: Level) -> bool:
    return level.work > LARGE


def pass_in_lanes(
    level: Level, rules: Rules, workers: Workers, start: Array, seed: int, sweeps: Relaxation
) -> Array:
    """`multilevel_pass`, which it becomes once a level is small."""
    # Two lanes could bring two pinned groups together, each unaware of the other.
    if not is_large(level) or level.load.max() >= PIN:
        return multilevel_pass(level, rules, start, seed, sweeps)
    n, lanes = start.size, _lanes(level.indptr)
    orders = workers.map(lambda lane: shuffled(*lane, np.array([seed + lane[0]], Offset)), lanes)
    seedlings = grows_seedlings(start.copy(), sweeps)
    if seedlings:
        labels = _move_within_lanes(level, rules, workers, lanes, orders)
    else:
        labels = _move(level, rules, workers, start, lanes, orders, FEW_SWEEPS, sweeps[0])
    if compact(labels) == n:
        return labels
    parts = labels if seedlings else _refine(level, rules, workers, labels, lanes, orders)
    coarse = contract_in_lanes(level, parts, workers)
    before = lift(labels, parts, coarse.load.size)
    after = pass_in_lanes(
        coarse, rules, workers, before, (seed * 5 + 1) % 2**63, (sweeps[1], sweeps[1])
    )

    unsettled = np.empty(before.size, bool)
    workers.map(
        lambda lane: mark_unsettled(coarse, before, after, lane[0], unsettled[slice(*lane)]),
        _lanes(coarse.indptr),
    )
    queues = workers.map(lambda order: order[unsettled.take(parts.take(order))], orders)
    return _move(level, rules, workers, after.take(parts), lanes, queues, MANY_SWEEPS)


def with_locality(
    level: Level, rules: Rules, workers: Workers, start: Array | None
) -> tuple[Level, Array]:
    """Renumber so that neighbours share a lane and the cache. Also returns each new number."""
    rough = _scout(level, Rules(rules.sign), workers) if start is None else start
    starts, order = np.empty(int(rough.max()) + 3, Index), np.empty(rough.size, Index)
    sort_by_group(rough, starts, order)
    rank = lift(singletons(level), order, order.size)
    return contract_in_lanes(level, rank, workers), rank


def _scout(level: Level, rules: Rules, workers: Workers) -> Array:
    """Rough communities, found without refining, which needs the locality that is sought."""
    labels = singletons(level)
    if not is_large(level):
        return multilevel_pass(level, rules, labels, 0, NONE)
    lanes = _lanes(level.indptr)
    orders = [np.arange(*lane, dtype=Index) for lane in lanes]
    for _ in range(SCOUTING_SWEEPS):
        labels = _move(level, rules, workers, labels, lanes, orders, 1)
        count = compact(labels)
    if count > 0.9 * labels.size:
        return labels
    return _scout(contract_in_lanes(level, labels, workers), rules, workers).take(labels)


def contract_in_lanes(level: Level, groups: Array, workers: Workers) -> Level:
    count = int(groups.max()) + 1
    if not is_large(level):
        return contract(level, groups, count)
    coarse, starts, members = unlinked(level, groups, count, 0)
    ends_before = np.zeros(members.size + 1, Index)
    np.cumsum(np.diff(level.indptr).take(members), out=ends_before[1:])
    ends_before = ends_before.take(starts[:-1])
    lanes = _lanes(ends_before)

    def link(lane: Lane) -> tuple[Array, Array]:
        lo, hi = lane
        room = min(int(ends_before[hi] - ends_before[lo]), (hi - lo) * count) + 1
        own = coarse._replace(indices=np.empty(room, Index), weights=np.empty(room, np.float32))
        used = link_groups(level, groups, starts, members, lo, hi, own)
        return own.indices[:used], own.weights[:used]

    rows = workers.map(link, lanes)
    for lo, hi in lanes:
        coarse.indptr[lo + 1 : hi + 1] += coarse.indptr[lo]
    indices, weights = workers.map(np.concatenate, zip(*rows, strict=True))
    return coarse._replace(indices=indices, weights=weights)


def _lanes(ends_before: Array) -> list[Lane]:
    """Ranges of about equal work."""
    n = ends_before.size - 1
    marks = np.linspace(0, n, min(n, 4096) + 1).astype(np.int64)
    work = ends_before[marks] + NODE_COST * marks
    count = int(np.clip(work[-1] // LARGE, FEWEST_LANES, MOST_LANES))
    cuts = marks[np.searchsorted(work, work[-1] * np.arange(count + 1) // count)]
    return list(pairwise(np.unique(cuts).tolist()))


def _refine(
    level: Level,
    rules: Rules,
    workers: Workers,
    labels: Array,
    lanes: list[Lane],
    orders: list[Array],
) -> Array:
    """The parts of each community, or the communities if their edges mostly cross lanes."""
    n, parts = labels.size, np.empty_like(labels)
    workers.map(
        lambda i: refine(level, rules.sign, labels, orders[i], lanes[i][0], parts),
        range(len(lanes)),
    )
    return parts if n - compact(parts) >= (n - label_bound(labels)) / 4 else labels


def _move_within_lanes(
    level: Level, rules: Rules, workers: Workers, lanes: list[Lane], orders: list[Array]
) -> Array:
    """The first moves from singletons. Everyone outside the lane counts as one community that
    nobody can afford, which keeps the tally of a lane small enough for the cache."""

    def run(i: int) -> Array:
        lo, hi = lanes[i]
        labels = np.full(level.load.size, hi - lo, Index)
        labels[lo:hi] = np.arange(hi - lo)
        totals = np.vstack([level.mass[lo:hi], np.full(rules.sign.size, np.inf)])
        own = Tally(labels, totals, np.append(level.load[lo:hi], 1), hi - lo + 1)
        move_nodes(level, rules, own, orders[i], lo, hi, FEW_SWEEPS)
        return labels[lo:hi] + Index(lo)

    return np.concatenate(workers.map(run, range(len(lanes))))


def _move(
    level: Level,
    rules: Rules,
    workers: Workers,
    labels: Array,
    lanes: list[Lane],
    queues: list[Array],
    sweeps: int,
    relaxing: int = 0,
) -> Array:
    shared = tally(level, labels, max(queue.size for queue in queues))
    moved = np.empty_like(labels)

    def run(i: int) -> None:
        (lo, hi), queue = lanes[i], queues[i]
        own = Tally(labels.copy(), shared.totals.copy(), shared.loads.copy(), shared.spare)
        undecided = relax(level, rules, own, queue, relaxing) if relaxing else queue.size
        move_nodes(level, rules, own, queue[:undecided], lo, hi, sweeps)
        found = own.labels[lo:hi]
        found[found >= own.spare] += i * (own.loads.size - own.spare)  # each lane founds its own
        moved[lo:hi] = found

    workers.map(run, range(len(lanes)))
    return moved
