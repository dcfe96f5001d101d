"""How the efforts spend their passes. Only the input and the seed decide what is run."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import Any

import numpy as np

from nx_sigspec.engine.passes import Attempt, attempt
from nx_sigspec.engine.problem import Level, Rules, Solution, score
from nx_sigspec.engine.recombine import recombine, side_by_side
from nx_sigspec.engine.relax import COARSE, LONG, NONE, SHORT, Relaxation
from nx_sigspec.engine.remote import Remote
from nx_sigspec.engine.repair import keeps_rules
from nx_sigspec.runtime import Array, Progress, Workers

# Gains are shares of the total weight, which for modularity are gains in modularity.
SLOW_CONVERGENCE = 2e-3  # a first polish that gains this much has more to give, as on meshes
CONVERGED = 2.5e-4
POOR_START = 1e-2
INERTIA = 0.02  # from a warm start, a group moves only to gain this share of its own weight
MOST_POLISHES = 8
# Small graphs get extra attempts while their work adds up to this, which takes milliseconds.
SPARE_WORK = 150_000
MOST_EXTRA_ATTEMPTS = 16
PROBES = 5


@dataclass
class Search:
    level: Level
    rules: Rules
    rng: Random
    workers: Workers
    remote: Remote | None = None
    progress: Progress | None = None
    deadline: float = math.inf

    @cached_property
    def total_weight(self) -> float:
        weights = self.level.weights
        return float((np.abs(weights) if weights.min(initial=0) < 0 else weights).sum()) or 1.0

    def seed(self) -> int:
        return self.rng.getrandbits(63)

    def out_of_time(self) -> bool:
        return time.monotonic() > self.deadline

    def map(self, function: Callable[..., Any], plans: Sequence[Any], needed: int) -> list[Any]:
        """The results of `plans`. Past the deadline, only the first `needed` are sure to be run."""

        def run(position: int) -> Any:
            if position >= needed and self.out_of_time():
                return None
            return function(self.level, self.rules, self.workers, plans[position])

        if self.remote is None:
            results = side_by_side(self.level, self.workers, run, range(len(plans)))
        else:
            results = self.remote.map(
                function, (self.level, self.rules), plans, needed, self.deadline
            )
        if self.progress is not None:
            self.progress.advance(len(plans))
        return results

    def attempts(self, plans: Sequence[Attempt], needed: int) -> list[Array]:
        return [labels for labels in self.map(attempt, plans, needed) if labels is not None]

    def round(self, plans: Sequence[Attempt], kept: Sequence[Array], width: int = 2) -> Solution:
        """Run `plans` side by side, and recombine them with the partitions in `kept`."""
        found = self.attempts(plans, needed=not kept)
        width *= not self.out_of_time()
        return recombine(self.level, self.rules, self.workers, [*kept, *found], self.seed(), width)

    def fresh(self, count: int, relaxation: Relaxation = NONE) -> list[Attempt]:
        return [Attempt(self.seed(), relaxation, loosen=i % 2 == 1) for i in range(count)]

    def scattered(self, count: int, like: Array) -> list[Attempt]:
        """Attempts from a few more random groups than `like` has communities of weight."""
        share = np.bincount(like, self.level.mass[:, 0])
        groups = share.sum() ** 2 / ((share * share).sum() or 1.0)
        return [
            Attempt(self.seed(), SHORT, scatter=1 + round(groups * self.rng.uniform(1, 1.6)))
            for _ in range(count)
        ]

    def polished(self, best: Solution, relaxation: Relaxation) -> Solution:
        plans = [plan._replace(start=best.labels) for plan in self.fresh(2, relaxation)]
        return self.round(plans, [best.labels])


def fast(search: Search, kept: Sequence[Array] = ()) -> Solution:
    best = search.round(search.fresh(2), kept)
    return search.polished(best, NONE) if search.rules.binds else best


def balanced(search: Search, kept: Sequence[Array] = ()) -> Solution:
    work = search.level.work * search.rules.sign.size
    extra = min(SPARE_WORK // work, MOST_EXTRA_ATTEMPTS)
    if search.rules.binds and not extra:  # here an attempt is two passes or more, and a repair
        return fast(search, kept)
    best = search.round(search.fresh(4, SHORT if extra else NONE), kept, 4 if extra else 2)
    if extra and search.rules.binds:  # repairs differ more than random starts do
        best = search.round(search.fresh(extra // 2), [best.labels], 4)
        extra //= 2
    if extra:
        best = _explore(search, best, extra)
    relaxation, enough = SHORT if extra else COARSE, SLOW_CONVERGENCE
    for done in range(MOST_POLISHES):
        if search.out_of_time():
            break
        before, best = best.score, search.polished(best, relaxation)
        gain = (best.score - before) / search.total_weight
        if gain < enough:
            break
        if not done:
            relaxation, enough = LONG, max(CONVERGED, gain / 16)
    return best


def _explore(search: Search, best: Solution, count: int) -> Solution:
    """Start from random groups. If the first few keep finding `best` again, the rest would too."""
    level, sign, plans = search.level, search.rules.sign, search.scattered(count, best.labels)
    found = search.attempts(plans[:PROBES], needed=0)
    again = sum(
        math.isclose(score(level, sign, labels), best.score, rel_tol=1e-7) for labels in found
    )
    return search.round(plans[PROBES:] if 2 * again <= PROBES else [], [best.labels, *found], 4)


def warm(search: Search, start: Array, cold: Callable[..., Solution]) -> Solution:
    """One pass from `start`. If that breaks the rules or is far from good, a cold run follows."""
    level, rules = search.level, search.rules
    broken = rules.binds and not keeps_rules(level, rules, start)
    inertia = INERTIA * search.total_weight / (float(level.mass[:, 0].sum()) or math.inf)
    steady = rules._replace(inertia=inertia)
    moved = attempt(
        level, steady, search.workers, Attempt(search.seed(), NONE, start, loosen=broken)
    )
    assert moved is not None
    best = search.round([], [moved], 0)
    if broken or best.score - score(level, rules.sign, start) > POOR_START * search.total_weight:
        return cold(search, [best.labels])
    return best
