"""Read square SciPy sparse arrays, whose nodes are row numbers."""

from __future__ import annotations

from typing import Any

import numpy as np
from numba.extending import register_jitable

from nx_sigspec.network.edges import RawGraph, check_size
from nx_sigspec.runtime import Array, kernel

ROUNDING = 16  # units in the last place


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

    source = np.repeat(np.arange(n, dtype=np.int32), np.diff(rows.indptr))
    target, entries = rows.indices.astype(np.int32, copy=False), rows.data
    directed = not _is_symmetric(source, target, np.asarray(entries, np.float64))
    if directed and (evened := _without_rounding(rows, source, target)) is not None:
        directed, entries = False, evened
    if directed:
        target = target.copy()  # the caller may edit the matrix later
    else:
        keep = np.flatnonzero(source <= target)
        source, target, entries = source.take(keep), target.take(keep), entries.take(keep)
    check_size(n, source.size)

    def values(key: Any, default: Any) -> Array:
        if not isinstance(key, str) or key != "weight":
            raise ValueError(f'the entries of a matrix go by the name "weight", not {key!r}')
        return np.asarray(entries)

    return RawGraph(range(n), source, target, directed, False, values)


def _without_rounding(rows: Any, source: Array, target: Array) -> Array | None:
    """Symmetric entries, if only rounding sets mirror entries apart, as in `D @ A @ D`."""
    if rows.dtype.kind != "f" or not _is_symmetric(source, target, np.zeros(source.size)):
        return None
    mirrored = rows.T.tocsr().data
    larger, smaller = np.maximum(rows.data, mirrored), np.minimum(rows.data, mirrored)
    with np.errstate(all="ignore"):  # `Network` names the edge whose weight is not finite
        close = larger - smaller <= ROUNDING * np.finfo(rows.dtype).eps * np.abs(smaller)
    return larger if close.all() else None


@kernel
def _is_symmetric(source: Array, target: Array, entries: Array) -> bool:
    """Whether 64-bit hashes of the entries above the diagonal add up to those below it.

    Looking up each mirror entry would miss the cache, and take ten times as long.
    """
    balance = np.uint64(0)
    for e in range(source.size):
        i, j = np.uint64(source[e]), np.uint64(target[e])
        pair = _mixed(min(i, j) << np.uint64(32) | max(i, j))
        code = _mixed(pair + np.float64(entries[e] + 0.0).view(np.uint64))
        balance += code * np.uint64(i < j) - code * np.uint64(i > j)
    return bool(balance == 0)


@register_jitable
def _mixed(bits: Any) -> Any:
    """SplitMix64's one-to-one scrambling."""
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return bits ^ bits >> np.uint64(31)
