"""The effort `best`: evolve a population, recombining by contraction."""

from __future__ import annotations

import math
from random import Random
from typing import NamedTuple

import numpy as np

from nx_sigspec.engine.passes import Attempt, attempt
from nx_sigspec.engine.problem import Level, Rules, Solution, sample_edges
from nx_sigspec.engine.relax import LONG, SHORT
from nx_sigspec.engine.search import Search
from nx_sigspec.runtime import Array, Workers

BROOD = 8  # children per generation, each a task of its own
FIRST_POPULATION = 8
STALE_GENERATIONS = 4
FRESH_STARTS_WITHOUT_LIMIT = 2
SAMPLED_EDGES = 50_000


class Mating(NamedTuple):
    seed: int
    parents: tuple[Array, ...]  # none makes a newcomer
    like: Array  # only its number of communities matters


def evolve(search: Search, best: Solution) -> Solution:
    """Each time a population stops improving, a larger one starts, and then meets the best."""
    size, started = FIRST_POPULATION, 0
    timed = search.deadline < math.inf
    while not search.out_of_time() and (timed or started < FRESH_STARTS_WITHOUT_LIMIT):
        best = _one_population(search, best, size)
        size, started = min(2 * size, 64), started + 1
    return best


def _one_population(search: Search, best: Solution, size: int) -> Solution:
    level, rng = search.level, search.rng
    _, tails, heads = sample_edges(level, SAMPLED_EDGES)
    members: list[Solution] = []
    cuts: list[Array] = []

    def admit(child: Solution) -> None:
        """It replaces the most similar of those that it beats, so that the rest stay diverse."""
        cut = child.labels[tails] != child.labels[heads]
        if len(members) < size:
            members.append(child)
            cuts.append(cut)
            return
        rivals = [i for i, member in enumerate(members) if member.score <= child.score]
        if rivals:
            nearest = min(rivals, key=lambda i: np.count_nonzero(cuts[i] ^ cut))
            members[nearest], cuts[nearest] = child, cut

    def parents() -> tuple[Array, ...]:
        if len(members) < size:
            return ()
        return tuple(member.labels for member in rng.sample(members, 2))

    stale, leader = 0, -math.inf
    while stale < STALE_GENERATIONS * size // FIRST_POPULATION and not search.out_of_time():
        matings = [Mating(search.seed(), parents(), best.labels) for _ in range(BROOD)]
        for child in filter(None, search.map(_breed, matings, 0)):
            admit(child)
        top = max(members, key=lambda member: member.score, default=best)
        stale = 0 if top.score > leader + 1e-6 * search.total_weight else stale + 1
        leader = top.score
        if not search.out_of_time():
            best = search.round([], [best.labels, top.labels])
        best = max(best, top, key=lambda solution: solution.score)
    return best


def _breed(level: Level, rules: Rules, workers: Workers, mating: Mating) -> Solution:
    search = Search(level, rules, Random(mating.seed), workers)
    strangers = [_stranger(search, mating.like) for _ in range(1 if mating.parents else 2)]
    child = search.round([], [*mating.parents, *strangers], 4)
    polish = Attempt(
        search.seed(),
        search.rng.choice([SHORT, LONG]),
        child.labels,
        loosen=search.rng.random() < 0.5,
    )
    return search.round([polish], [child.labels], 0)


def _stranger(search: Search, like: Array) -> Array:
    """A partition from elsewhere, whose cuts offer the parents new ways to split."""
    level, kind = search.level, search.rng.random()
    plan = search.scattered(1, like)[0] if kind < 0.25 else search.rng.choice(search.fresh(2))
    if kind > 0.5:
        level = level._replace(mass=level.mass * search.rng.uniform(0.7, 2))
    labels = attempt(level, search.rules, search.workers, plan)
    assert labels is not None
    return labels
