"""How the efforts spend their passes. Only the input and the seed decide what is run."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from nx_sigspec.engine.multilevel import NEVER
from nx_sigspec.engine.passes import Attempt, attempt
from nx_sigspec.engine.problem import Level, Rules, Solution
from nx_sigspec.engine.recombine import WORTH_A_THREAD, recombine
from nx_sigspec.engine.remote import Remote
from nx_sigspec.runtime import Array, Progress, Workers


@dataclass
class Search:
    level: Level
    rules: Rules
    rng: Random
    workers: Workers
    remote: Remote | None = None
    progress: Progress | None = None
    deadline: float = math.inf

    def __post_init__(self) -> None:
        # A gain in score over this is a gain in modularity, or in the share of all weight.
        self.unit = float(abs(self.level.weights).sum(dtype=float)) or 1.0

    def seed(self) -> int:
        return self.rng.getrandbits(63)

    def out_of_time(self) -> bool:
        return time.monotonic() > self.deadline

    def map(self, function: Callable[..., Any], plans: Sequence[Any]) -> list[Any]:
        def run(plan: Any) -> Any:
            return function(self.level, self.rules, self.workers, plan)

        if self.remote is not None:
            results = self.remote.map(function, plans)
        elif self.level.indices.size > WORTH_A_THREAD:
            results = self.workers.map(run, plans)
        else:
            results = list(map(run, plans))
        if self.progress is not None:
            self.progress.advance(len(plans))
        return results

    def round(self, plans: Sequence[Attempt], kept: Sequence[Array], width: int) -> Solution:
        """Run `plans` side by side, and recombine them with the partitions in `kept`."""
        parents = [*kept, *self.map(attempt, plans)]
        return recombine(self.level, self.rules, self.workers, parents, self.seed(), width)

    def attempts(self, count: int, start: Array | None, relax_from: int = NEVER) -> list[Attempt]:
        return [Attempt(start, self.seed(), relax_from) for _ in range(count)]


def fast(search: Search) -> Solution:
    best = search.round(search.attempts(2, None), [], 2)
    return best


def balanced(search: Search) -> Solution:
    best = search.round(search.attempts(4, None), [], 2)
    return polish(search, best)


def polish(search: Search, best: Solution) -> Solution:
    while not search.out_of_time():
        before = best.score
        best = search.round(search.attempts(2, best.labels, 1), [best.labels], 2)
        if best.score - before < 1e-3 * search.unit:
            break
    return best
