"""Contract what several partitions agree on, and search the small graph that is left."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from random import Random
from typing import Any

import numpy as np

from nx_sigspec.engine.coarsen import compact, connected_groups, lift
from nx_sigspec.engine.isolated import only, with_isolated, without_isolated, worth_searching
from nx_sigspec.engine.lanes import connected_in_lanes, contract_in_lanes
from nx_sigspec.engine.multilevel import multilevel_pass
from nx_sigspec.engine.passes import Attempt, attempt
from nx_sigspec.engine.problem import Index, Level, Offset, Rules, Solution, score, sizes
from nx_sigspec.engine.relax import NONE, SHORT
from nx_sigspec.runtime import Array, Workers

WORTH_A_THREAD = 30_000  # in `Level.work`; for less, waking a thread costs more than it saves
_MIXER = Offset(0x9E3779B97F4A7C15)


def recombine(
    level: Level,
    rules: Rules,
    workers: Workers,
    parents: Sequence[Array],
    seed: int,
    width: int,
) -> Solution:
    """At least as good as every parent. Each coarse graph gets `width` new attempts."""
    groups, coarse, lifted = _agreement(level, workers, parents)
    best = _fittest(coarse, rules, lifted)
    if not rules.binds or level.work < WORTH_A_THREAD or 4 * coarse.work < level.work:
        best = _search(coarse, rules, workers, best, Random(seed), width)
    elif width:  # under tight limits parents agree on little, and repairs are dear
        best = multilevel_pass(coarse, rules, best, seed, NONE)
    best = _split_disconnected(coarse, rules, best)
    return Solution(best[groups], score(coarse, rules.sign, best))


def side_by_side(
    level: Level, workers: Workers, run: Callable[[Any], Any], tasks: Sequence[Any]
) -> list[Any]:
    """The results of tasks that each pass over `level`."""
    if level.work * len(tasks) > WORTH_A_THREAD:
        return workers.map(run, tasks)
    return list(map(run, tasks))


def _fittest(level: Level, rules: Rules, candidates: Sequence[Array]) -> Array:
    scores = [score(level, rules.sign, labels) for labels in candidates]
    return candidates[scores.index(max(scores))]


def _agreement(
    level: Level, workers: Workers, parents: Sequence[Array]
) -> tuple[Array, Level, list[Array]]:
    keys = parents[0].astype(Offset)
    for labels in parents[1:]:
        keys *= _MIXER
        keys += labels
    groups = connected_in_lanes(level, keys, workers)
    coarse = contract_in_lanes(level, groups, workers)
    return groups, coarse, [lift(labels, groups, coarse.load.size) for labels in parents]


def _search(
    level: Level, rules: Rules, workers: Workers, best: Array, rng: Random, width: int
) -> Array:
    if not width or level.load.size < 3 or (level.indices.size == 0 and not rules.joins_strangers):
        return best
    linked = worth_searching(level, rules)
    if linked is not None:  # whole components are one node by now
        start = without_isolated(best, linked)
        return with_isolated(
            _search(only(level, linked), rules, workers, start, rng, width), linked
        )

    def run(plan: Attempt) -> Array | None:
        return attempt(level, rules, workers, plan)

    plans = [Attempt(rng.getrandbits(63), SHORT) for _ in range(width)]
    tries = side_by_side(level, workers, run, plans)
    groups, coarse, lifted = _agreement(
        level, workers, [best, *(t for t in tries if t is not None)]
    )
    best = _fittest(coarse, rules, lifted)
    if coarse.indices.size < 0.8 * level.indices.size and not rules.has_floor:
        best = _search(coarse, rules, workers, best, rng, width)
    best = best[groups]
    polished = run(Attempt(rng.getrandbits(63), SHORT, best))
    assert polished is not None
    return _fittest(level, rules, [best, polished])


def _split_disconnected(level: Level, rules: Rules, labels: Array) -> Array:
    """Split each community into its connected pieces, unless that loses score or breaks a rule."""
    labels = labels.copy()
    count = compact(labels)
    pieces = connected_groups(level, labels.astype(Offset))
    piece_count = int(pieces.max()) + 1
    if piece_count == count or rules.communities:
        return labels
    owner = lift(labels, pieces, piece_count)

    def charge(groups: Array) -> Any:
        terms = zip(rules.sign, level.mass.T, strict=True)
        return sum(sign * np.bincount(groups, mass) ** 2 for sign, mass in terms)

    scale = sum(np.bincount(labels, np.abs(mass)) ** 2 for mass in level.mass.T)
    whole = np.bincount(owner, charge(pieces)) > charge(labels) + 1e-12 * scale
    whole[owner[sizes(level, pieces) < rules.smallest]] = True
    split = np.where(whole[labels], labels, pieces + Index(count))
    compact(split)
    return split
