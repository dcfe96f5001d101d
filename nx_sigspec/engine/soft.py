"""The soft spectrum of a finished partition."""

from __future__ import annotations

from typing import Any

import numpy as np

from nx_sigspec.engine.problem import Level
from nx_sigspec.runtime import Array


def soft_spectrum(level: Level, sign: Array, labels: Array) -> Any:
    """One step of the relaxation from `labels`, with a strength for every community that attracts.

    A node's own community is never weaker than another, even where a constraint put it there.
    """
    from scipy.sparse import csr_array

    n, count = labels.size, int(labels.max(initial=-1)) + 1
    nodes = np.arange(n)
    rows = level.weights.astype(float), labels[level.indices], level.indptr.astype(np.int64)
    links = csr_array(rows, (n, count))
    links.sum_duplicates()
    node, channel, gain = np.repeat(nodes, np.diff(links.indptr)), links.indices, links.data
    home = channel == labels[node]
    for term, mass in zip(sign, level.mass.T, strict=True):
        gain -= term * mass[node] * (np.bincount(labels, mass)[channel] - home * mass[node])
    lead = np.zeros(n)
    np.maximum.at(lead, node, gain)
    other = (gain > 1e-6 * lead[node]) & ~home
    strength = np.concatenate([np.ones(n), gain[other] / lead[node[other]]])
    node, channel = np.concatenate([nodes, node[other]]), np.concatenate([labels, channel[other]])
    strength /= np.sqrt(np.bincount(node, strength**2))[node]
    return csr_array((strength, (node, channel)), (n, count))
