"""Sums of shortest distances between two sets of nodes."""

from __future__ import annotations

import math
from functools import partial

import numpy as np

from nx_sigspec.centrality.hops import BITS, HopScratch, Question, hop_sums
from nx_sigspec.centrality.lanes import LANES
from nx_sigspec.centrality.paths import LengthScratch, length_sums
from nx_sigspec.centrality.routes import Routes
from nx_sigspec.centrality.single import SingleScratch, single_sums
from nx_sigspec.centrality.sweep import Run, sweep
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
    n = chosen.size
    if routes.are_scattered(chosen, deep=20 if routes.weighted else 100, sparse=20):
        search = partial(single_sums, routes.forward, question)
        return sweep(routes, chosen, 1, partial(SingleScratch.new, routes.forward), search, run)
    routes = routes.for_lanes()
    if routes.weighted:
        search = partial(length_sums, routes.forward, question)
        return sweep(
            routes, chosen, LANES, partial(LengthScratch.new, routes, question.cutoff), search, run
        )
    search = partial(hop_sums, routes.forward, routes.backward, question, routes.component)
    return sweep(routes, chosen, BITS, partial(HopScratch.new, n), search, run)
