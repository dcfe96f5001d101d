"""Read square SciPy sparse arrays, whose nodes are row numbers."""

from __future__ import annotations

from typing import Any

import numpy as np

from nx_sigspec.network.edges import RawGraph, check_size
from nx_sigspec.runtime import Array, kernel


def read_scipy(matrix: Any, keep_zeros: bool) -> RawGraph:
    """A stored zero is no edge, unless the entries are lengths."""
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"an adjacency matrix must be square, not of shape {matrix.shape}")
    if matrix.dtype.kind not in "biuf":
        raise TypeError(f"an adjacency matrix must hold real numbers, not {matrix.dtype}")
    n = matrix.shape[0]
    check_size(n, matrix.nnz // 2)
    if not getattr(matrix, "has_canonical_format", True):
        matrix = matrix.astype(np.float64)  # a copy, in which repeated entries cannot overflow
    rows = matrix.tocsr()
    rows.sum_duplicates()
    if not keep_zeros and not rows.data.all():
        rows = rows.copy()
        rows.eliminate_zeros()
    directed = not _is_symmetric(rows.indptr, rows.indices, np.asarray(rows.data, np.float64))

    source = np.repeat(np.arange(n, dtype=np.int32), np.diff(rows.indptr))
    target, entries = rows.indices, rows.data
    if not directed:
        keep = source <= target
        source, target, entries = source[keep], target[keep], entries[keep]
    check_size(n, source.size)

    def values(key: Any, default: Any) -> Array:
        if not isinstance(key, str) or key != "weight":
            raise ValueError(f'the entries of a matrix go by the name "weight", not {key!r}')
        return np.asarray(entries)

    return RawGraph(range(n), source, target.astype(np.int32), directed, False, values)


@kernel
def _is_symmetric(indptr: Array, indices: Array, entries: Array) -> bool:
    """Going down the sorted rows, the mirrors of the upper entries come in each row's own order."""
    unmatched = indptr.copy()
    for i in range(indptr.size - 1):
        same = True
        for e in range(unmatched[i], indptr[i + 1]):
            j = indices[e]
            mirror = unmatched[j]
            if j < i or mirror == indptr[j + 1]:
                return False
            same &= (indices[mirror] == i) & (entries[mirror] == entries[e])
            unmatched[j] += 1
        if not same:
            return False
    return True
