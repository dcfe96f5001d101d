"""One attempt at a problem, whatever its rules: the unit of work that the search hands out."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from nx_sigspec.engine.lanes import pass_in_lanes
from nx_sigspec.engine.multilevel import NEVER, multilevel_pass
from nx_sigspec.engine.problem import Level, Rules, singletons, sizes
from nx_sigspec.engine.repair import count_range, repair
from nx_sigspec.runtime import Array, Workers

ZOOMS = 4


class Attempt(NamedTuple):
    start: Array | None  # None starts from singletons
    seed: int
    relax_from: int = NEVER
    start_keeps_rules: bool = True


def attempt(level: Level, rules: Rules, workers: Workers, plan: Attempt) -> Array | None:
    """Labels that keep the rules. None, at coarse levels only, if they cannot be found."""
    labels = singletons(level) if plan.start is None else plan.start
    if not rules.binds:
        return pass_in_lanes(level, rules, workers, labels, plan.seed, plan.relax_from)
    # The relaxation knows no sizes, and a floor would freeze singletons where they stand.
    if rules.has_floor and (plan.start is None or not plan.start_keeps_rules):
        repaired = repair(level, rules, _enough_communities(level, rules, labels, plan))
        if repaired is None:
            return None
        labels = repaired
    return multilevel_pass(level, rules, labels, plan.seed, NEVER)


def _enough_communities(level: Level, rules: Rules, labels: Array, plan: Attempt) -> Array:
    """A pass without floors, at a resolution raised until it finds enough to merge down from."""
    fewest, _ = count_range(level, rules)
    loose = rules._replace(smallest=1, communities=0)
    zoom = 1.0
    for _ in range(ZOOMS):
        zoomed = level._replace(mass=level.mass * zoom) if zoom > 1 else level
        found = multilevel_pass(zoomed, loose, labels, plan.seed, NEVER)
        size = sizes(level, found)
        usable = np.count_nonzero(size >= rules.smallest)
        if usable >= fewest or np.count_nonzero(size) >= 4 * fewest + 64 * (zoom == 1) * size.size:
            return found
        zoom *= min(1.3 * fewest / max(usable, 1), 30)
        labels = singletons(level)
    return found if np.count_nonzero(size) >= fewest else labels
