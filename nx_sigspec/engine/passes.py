"""One attempt at a problem, whatever its rules: the unit of work that the search hands out."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from nx_sigspec.engine.lanes import pass_in_lanes
from nx_sigspec.engine.multilevel import multilevel_pass, shuffled
from nx_sigspec.engine.problem import PIN, Index, Level, Offset, Rules, singletons, sizes
from nx_sigspec.engine.relax import NONE, Relaxation
from nx_sigspec.engine.repair import count_range, peel, repair
from nx_sigspec.runtime import Array, Workers

ZOOMS = 3


class Attempt(NamedTuple):
    seed: int
    relaxation: Relaxation = NONE
    start: Array | None = None  # None starts from singletons
    scatter: int = 0  # start from this many random groups instead, which finds other optima
    loosen: bool = False  # bend the rules, then repair; needed if `start` may break them


def attempt(level: Level, rules: Rules, workers: Workers, plan: Attempt) -> Array | None:
    """Labels that keep the rules. None, at coarse levels only, if they cannot be found."""
    seed, labels = plan.seed, singletons(level) if plan.start is None else plan.start
    if plan.scatter and level.load.max() == 1:
        count = np.clip(plan.scatter, *count_range(level, rules))
        labels = shuffled(0, labels.size, np.array([seed], Offset)) % Index(count)
        labels, seed = _pass(level, rules, workers, labels, seed, plan.relaxation), seed // 2
    elif rules.binds and (plan.loosen or (plan.start is None and rules.has_floor)):
        loose = _loose_pass(level, rules, workers, labels, plan)
        repaired = repair(level, rules, loose, thrifty=not plan.loosen)
        if repaired is None:
            return None
        labels = repaired
    return _pass(level, rules, workers, labels, seed, plan.relaxation)


def _pass(
    level: Level, rules: Rules, workers: Workers, labels: Array, seed: int, relaxation: Relaxation
) -> Array:
    if rules.binds:  # neither the relaxation nor a lane can keep to sizes
        return multilevel_pass(level, rules, labels, seed, NONE)
    return pass_in_lanes(level, rules, workers, labels, seed, relaxation)


def _loose_pass(
    level: Level, rules: Rules, workers: Workers, labels: Array, plan: Attempt
) -> Array:
    """A pass with no floor that finds enough communities to merge down from.

    A few more are cheapest to get at a higher resolution, many more by setting nodes apart.
    """
    fewest, _ = count_range(level, rules)
    # A little room lets full communities trade nodes.
    largest = min(rules.largest + plan.loosen * (1 + rules.largest // 8), PIN - 1)
    loose = Rules(rules.sign, rules.signed, largest=largest)
    zoom, zoomed = 1.0, level
    for _ in range(ZOOMS):
        labels = _pass(zoomed, loose, workers, labels, plan.seed, plan.relaxation)
        size = sizes(level, labels)
        usable = int(np.count_nonzero(size >= rules.smallest))
        if usable >= fewest or (zoom > 1 and size.max() < rules.smallest * 2):
            break
        if plan.loosen and rules.smallest == 1 and rules.largest == PIN - 1:
            return peel(level, rules.sign, labels, fewest)
        zoom *= min(1.5 * fewest / max(usable, 1), 30)
        zoomed = level._replace(mass=level.mass * zoom)
    return labels if np.count_nonzero(size) >= fewest else singletons(level)
