"""Sums of shortest distances between two sets of nodes."""

from __future__ import annotations

import math

import numpy as np

from nx_sigspec.centrality.hops import HOP_SUMS
from nx_sigspec.centrality.paths import LENGTH_SUMS
from nx_sigspec.centrality.routes import Routes
from nx_sigspec.centrality.single import SINGLE_SUMS
from nx_sigspec.centrality.sweep import Question, Run, sweep
from nx_sigspec.runtime import Array


def distance_sums(
    routes: Routes,
    targets: Array,
    origins: Array,
    run: Run,
    *,
    harmonic: bool = False,
    cutoff: float = math.inf,
) -> tuple[Array, Array]:
    """For each target, how many other origins reach it, and the sum of their distances.

    `targets` and `origins` are masks, and the results arrays, by node number. `harmonic` sums
    the reciprocals of the distances that are not zero.
    """
    n = targets.size
    from_targets = bool(np.count_nonzero(targets) <= np.count_nonzero(origins))
    along = routes.reversed() if from_targets else routes
    chosen, counted = np.empty((2, n), bool)
    chosen[routes.place], counted[routes.place] = (
        (targets, origins) if from_targets else (origins, targets)
    )
    joined, total = _search(along, chosen, Question(counted, from_targets, harmonic, cutoff), run).T
    endless = routes.weighted and math.isinf(float(routes.forward.length.max()) * n)
    if endless and not harmonic and math.isinf(cutoff):
        # A path of infinite length still joins its ends, though the search does not follow it.
        in_hops = routes.with_lengths(lambda _: np.empty(0))
        joined_in_hops, _ = distance_sums(in_hops, targets, origins, run)
        return joined_in_hops, np.where(joined_in_hops > joined, math.inf, total)
    return joined, total


def _search(routes: Routes, chosen: Array, question: Question, run: Run) -> Array:
    if routes.are_scattered(chosen, deep=20 if routes.weighted else 100, sparse=20):
        return sweep(SINGLE_SUMS, routes, chosen, question, run)
    routes = routes.for_lanes()
    return sweep(LENGTH_SUMS if routes.weighted else HOP_SUMS, routes, chosen, question, run)
