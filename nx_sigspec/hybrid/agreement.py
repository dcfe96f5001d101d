"""Tests of whether two sources agree more than chance would have them."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy.special import chdtrc

from nx_sigspec.hybrid.columns import Block, padded
from nx_sigspec.hybrid.linear import gram, leading_eigenpairs, normalised, principal_components
from nx_sigspec.runtime import Array

# Agreement counts from this many standard errors above chance, or this chance of a false alarm.
SIGNIFICANT = 4.0
FALSE_ALARM = 1e-4
LEADING = 4  # principal components that stand for a set of columns


def alike_over(links: Any, groups: list[Array]) -> Array:
    """For each group of columns, whether linked nodes are more alike than chance makes them."""
    strengths = links.sum(axis=1)
    matrix, active = normalised(links, strengths), strengths > 0
    trivial = np.sqrt(strengths / strengths.sum())
    spread = max(np.square(matrix.data).sum(dtype=np.float64) - 1, 1e-3)
    alike = np.zeros(len(groups), bool)
    for position, columns in enumerate(groups):
        columns = columns - columns[active].mean(axis=0)
        columns[~active] = 0
        covariance = gram(columns, columns) / np.count_nonzero(active)
        products = np.vdot(columns, matrix @ columns) - np.square(trivial @ columns).sum()
        error = np.sqrt(2 * spread * np.square(covariance).sum())
        alike[position] = products + np.trace(covariance) > SIGNIFICANT * error + 1e-3
    return alike


def overlapping(layers: list[Any]) -> Array:
    """For each layer, whether it shares more links with the others than their degrees explain."""
    present = [(links > 0).astype(np.float32) for links in layers]
    together = sum(present[1:], present[0])
    found = np.zeros(len(layers), bool)
    for position, links in enumerate(present):
        others = ((together - links) > 0).astype(np.float32)
        degrees = others.sum(axis=1, dtype=np.float64)
        first, second = links.nonzero()
        odds = np.minimum(degrees[first] * degrees[second] / max(degrees.sum(), 1), 1)
        excess = (links.multiply(others).nnz - odds.sum()) / 2
        found[position] = excess > SIGNIFICANT * np.sqrt(1 + odds @ (1 - odds) / 2)
    return found


class Dependence:
    """Chi-squared tests of each block, whose columns are whitened for that."""

    def __init__(self, blocks: list[Block], seed: int) -> None:
        parts = [
            padded(whitened(columns[known], columns.shape[1], seed), known)
            for columns, known, *_ in blocks
        ]
        self._count, self._seed = len(blocks), seed
        self._owner = np.repeat(np.arange(len(blocks)), [part.shape[1] for part in parts])
        self._columns = np.hstack(parts)
        self._products = gram(self._columns, self._columns)

    def common(self, chosen: Array) -> Array:
        """Whitened columns for what the chosen blocks have in common."""
        return whitened(self._columns[:, chosen[self._owner]], LEADING, self._seed)

    def on(self, others: Array, false_alarm: float = FALSE_ALARM) -> Array:
        """Which blocks depend on these whitened columns."""
        squares = np.square(gram(self._columns, others)).sum(axis=1) / self._products.diagonal()
        freedom = np.bincount(self._owner) * others.shape[1]
        return np.asarray(chdtrc(freedom, np.bincount(self._owner, squares)) < false_alarm)

    def widened(self, chosen: Array) -> Array:
        """With the blocks that follow them. The more of a table is chosen, the less that takes."""
        if not chosen.any():
            return chosen
        false_alarm = max(FALSE_ALARM, 0.2 * float(chosen.mean()) ** 4)
        return np.asarray(chosen | self.on(self.common(chosen), false_alarm))

    def mutual(self) -> Array:
        """Which blocks depend on one other, or on what the others have in common."""
        return np.array([self._count > 1 and self._supported(i) for i in range(self._count)])

    def _supported(self, block: int) -> bool:
        own, other = self._owner == block, self._owner != block
        across, among = self._products[own][:, other], self._products[other][:, other]
        squares = np.bincount(self._owner[other], np.square(across).sum(axis=0) / among.diagonal())
        freedom = np.maximum(np.bincount(self._owner[other]), 1) * len(across)
        if chdtrc(freedom, squares).min() * self._count < FALSE_ALARM:
            return True
        variances, axes = leading_eigenpairs(among.dot, len(among), LEADING, self._seed, rounds=4)
        real = variances > variances[0] / 100
        common = across @ axes[:, real] / np.sqrt(variances[real])
        return bool(chdtrc(common.size, np.square(common).sum()) < FALSE_ALARM)


def whitened(columns: Array, count: int, seed: int) -> Array:
    variances, scores = principal_components(columns, count, seed)
    real = variances > variances.max(initial=0) / 100
    return np.asarray(scores[:, real] / np.sqrt(variances[real], dtype=np.float32))
