"""The exact optimum of a graph so small that trying every partition is quicker than searching."""

from __future__ import annotations

from functools import cache

import numpy as np

from nx_sigspec.engine.problem import PIN, Index, Level, Rules
from nx_sigspec.runtime import Array

MOST_NODES = 8  # 4,140 partitions


@cache
def _partitions(n: int) -> tuple[Array, Array]:
    """Every partition as a row of labels, and as a row of communities written in bits."""
    labels = np.zeros((1, 1), np.int64)
    for _ in range(1, n):
        choices = labels.max(axis=1) + 2
        last = np.concatenate([np.arange(count) for count in choices])
        labels = np.column_stack([np.repeat(labels, choices, axis=0), last])
    members = labels[:, None, :] == np.arange(n)[:, None]
    return labels, members @ (1 << np.arange(n))


def optimum(level: Level, rules: Rules, preferred: Array | None) -> Array:
    """Of several equally good partitions, the nearest to `preferred`."""
    n = level.load.size
    labels, communities = _partitions(n)
    holds = (np.arange(1 << n)[:, None] >> np.arange(n)) & 1
    owner = np.repeat(np.arange(n), np.diff(level.indptr))
    inside = (holds[:, owner] * holds[:, level.indices] * level.weights).sum(axis=1)
    value = inside - ((holds[:, :, None] * level.mass).sum(axis=1) ** 2 * rules.sign).sum(axis=1)
    pins, size = np.divmod(holds @ level.load, PIN)
    value[(pins > 1) | (size > rules.largest) | ((size > 0) & (size < rules.smallest))] = -np.inf
    scores = value[communities].sum(axis=1)
    if rules.communities:
        scores[labels.max(axis=1) + 1 != rules.communities] = -np.inf
    best = labels[scores >= scores.max() - 1e-13 * abs(scores.max())]
    if preferred is not None:
        agreement = (best[:, :, None] == best[:, None, :]) == (preferred[:, None] == preferred)
        best = best[[agreement.sum(axis=(1, 2)).argmax()]]
    return np.asarray(best[0], Index)
