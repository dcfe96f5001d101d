"""Nodes without edges have nothing to decide, so where there are many a search leaves them out."""

from __future__ import annotations

import numpy as np

from nx_sigspec.engine.coarsen import compact
from nx_sigspec.engine.problem import Index, Level, Rules
from nx_sigspec.runtime import Array


def worth_searching(level: Level, rules: Rules) -> Array | None:
    """A mask of the nodes with edges, or None if the search should take all."""
    linked = np.diff(level.indptr) > 0
    many_isolated = 4 * np.count_nonzero(linked) < 3 * linked.size
    return linked if many_isolated and not rules.joins_strangers else None


def only(level: Level, linked: Array) -> Level:
    number = np.cumsum(linked, dtype=Index) - Index(1)
    indptr = np.append(level.indptr[:-1][linked], level.indptr[-1:])
    return Level(
        indptr, number[level.indices], level.weights, level.mass[linked], level.load[linked]
    )


def without_isolated(labels: Array, linked: Array) -> Array:
    """Labels for the linked nodes, from those of all."""
    kept: Array = labels[linked]
    compact(kept)
    return kept


def with_isolated(labels: Array, linked: Array) -> Array:
    """Labels for all nodes, from those of the linked ones. The others stay alone."""
    result = np.arange(linked.size, 2 * linked.size, dtype=Index)
    result[linked] = labels
    return result
