"""The low end of the normalised Laplacian's spectrum, where a gap counts a network's groups."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from nx_sigspec.hybrid.columns import padded
from nx_sigspec.hybrid.linear import leading_eigenpairs, normalised
from nx_sigspec.runtime import Array

NONTRIVIAL = 10


def laplacian_spectrum(links: Any, count: int, seed: int) -> tuple[Array, Array]:
    """A zero for each component and the next `count` eigenvalues; the first `count` vectors.

    Isolated nodes, for which the normalised Laplacian is not defined, are left out.
    """
    linked = np.diff(links.indptr) > 0
    links = links[linked][:, linked]
    n, strengths = links.shape[0], links.sum(axis=1)
    parts, part = connected_components(links, directed=False)
    volumes = np.bincount(part, strengths, parts)
    trivial = csr_array((np.sqrt(strengths / volumes[part]), part, np.arange(n + 1)), (n, parts))
    matrix = normalised(links, strengths)
    if n > 1000:
        matrix, trivial = matrix.astype(np.float32), trivial.astype(np.float32)

    def without_trivial(vectors: Array) -> Array:
        """Their eigenvalue goes from 1 to -1, below all that are wanted."""
        return np.asarray(matrix @ vectors - trivial @ (2 * (trivial.T @ vectors)))

    values, vectors = leading_eigenpairs(
        without_trivial,
        n,
        min(count, n - parts),
        seed,
        rounds=int(np.clip(2e7 / (links.nnz + 1), 5, 40)),
        degree=8,
        lowest=-1.0,
    )
    largest = trivial[:, np.argsort(-volumes, kind="stable")[:count]].toarray()
    vectors = np.hstack([largest, vectors])[:, :count]
    return np.r_[np.zeros(parts), np.maximum(1 - values, 0)], padded(vectors, linked)


def widest_gap(eigenvalues: Array) -> tuple[int, float]:
    """How many eigenvalues lie below the widest step between them, and its width."""
    steps = np.diff(eigenvalues)[eigenvalues[:-1] < 0.999]  # from 1 on, they mark no group
    if not steps.size:
        return 0, 0.0
    return int(steps.round(9).argmax()) + 1, float(steps.max())  # rounding must break no tie
