"""Attributes and dissimilarities as centred columns that no choice of units can change."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array, hstack, issparse

from nx_sigspec.hybrid.linear import leading_eigenpairs, principal_components, unit_rows
from nx_sigspec.hybrid.tables import Attribute
from nx_sigspec.runtime import Array

# From this many columns on, counts are words, and other numbers are reduced together.
WIDE = 32
DIMENSIONS = 56
# Numbers that vary along no more axes than this are points in a space, not directions.
FEW = 8


class Block(NamedTuple):
    """Columns that are trusted or doubted together. A gap holds 0, the mean."""

    columns: Array
    known: Array  # for each node
    credit: dict[Hashable, float]  # the share in it of each of the caller's sources
    members: Any = None  # of a category: a sparse 0/1 column for each value
    words: Any = None  # sparse tf-idf, of which the columns are the principal components
    grain: float = 0.0  # the variance that rounding to a few levels hides
    wide: bool = False  # only the direction of a row matters
    shaped: bool = False  # it shows structure without the help of another source


def attribute_blocks(attributes: list[Attribute], seed: int) -> list[Block]:
    blocks = [
        _category(name, values, seed) for name, values, is_category in attributes if is_category
    ]
    numeric = [attribute for attribute in attributes if not attribute.categorical]
    names = [name for name, values, _ in numeric for _ in range(values.shape[1])]
    parts = [values for _, values, _ in numeric]
    if not names:
        return blocks
    matrix = (
        hstack(list(map(csr_array, parts)), "csr")
        if any(map(issparse, parts))
        else np.hstack(parts)
    )
    counts = _word_columns(matrix)
    if counts.size:
        words = _tf_idf(csr_array(matrix[:, counts]))
        known = np.diff(words.indptr) > 0
        blocks.append(_wide(words[known], known, [names[j] for j in counts], seed, words))
    rest = np.setdiff1d(np.arange(len(names)), counts)
    numbers: Any = matrix[:, rest]
    names = [names[j] for j in rest]
    if rest.size >= WIDE:
        return [*blocks, _wide(*_scaled(numbers), names, seed)]
    numbers = numbers.toarray() if issparse(numbers) else numbers
    return blocks + [_number(name, numbers[:, j], seed) for j, name in enumerate(names)]


def dissimilarity_block(name: Hashable, matrix: Array, seed: int) -> Block:
    """The few coordinates that hold most of it, with the widest at variance 1."""
    columns, known = coordinates(matrix, FEW, seed)
    squares = np.square(columns).sum(axis=0)
    return _few(columns[:, squares > squares.max(initial=0) / 20], known, {name: 1.0})


def coordinates(matrix: Array, count: int, seed: int) -> tuple[Array, Array]:
    """Points at these distances, by classical scaling, and which nodes have any distance."""
    given = ~np.isnan(matrix)
    given |= given.T
    np.fill_diagonal(given, False)
    known = np.asarray(given.any(axis=1))
    squares = matrix[np.ix_(known, known)]
    np.fill_diagonal(squares, 0)
    squares = np.square(squares / (np.nanmax(squares, initial=0) or 1), dtype=np.float32)
    squares = np.where(np.isnan(squares), squares.T, squares)
    squares[np.isnan(squares)] = np.nansum(squares) / max(given.sum(), 1)
    squares = (squares + squares.T) / -4

    def products(vectors: Array) -> Array:
        image = squares @ (vectors - vectors.sum(axis=0) / len(squares))
        return np.asarray(image - image.sum(axis=0) / len(squares))

    values, vectors = leading_eigenpairs(products, len(squares), count, seed, rounds=8)
    real = values > 1e-5 * max(values.max(initial=0), 1e-3)
    return padded(vectors[:, real] * np.sqrt(values[real]), known), known


def standardised(values: Array) -> Array:
    """Mean 0 and variance 1, with 0 in the gaps; all zeros if constant."""
    known = values[~np.isnan(values)]
    if not known.size or known.min() == known.max():
        return np.zeros(values.size, np.float32)
    scale = np.abs(known).max()  # so that no square overflows
    known = known / scale
    return np.asarray(np.nan_to_num((values / scale - known.mean()) / known.std()), np.float32)


def _tempered(values: Array) -> Array:
    """Standardised after the tails are drawn in, or an outlier would get a cluster to itself."""
    known = values[~np.isnan(values)]
    offsets = values - (np.median(known) if known.size else 0)
    distances = np.abs(offsets[np.abs(offsets) > 0])
    return standardised(
        np.arcsinh(offsets / np.median(distances) / 4) if distances.size else offsets
    )


def _number(name: Hashable, values: Array, seed: int) -> Block:
    known = ~np.isnan(values)
    levels = np.unique(values[known])
    if levels.size <= 2:
        return _category(name, csr_array(values[:, None] == levels, dtype=float), seed)
    column = _tempered(values)
    grain = float(np.diff(np.unique(column[known])).min(initial=4)) ** 2 / 16
    return Block(column[:, None], known, {name: 1.0}, grain=grain, shaped=_has_modes(column[known]))


def _has_modes(values: Array) -> bool:
    """Whether some stretch of the values is far emptier than stretches on both its sides."""
    step, gaps = max(8, values.size // 25), np.diff(np.unique(values))
    widths = np.diff(np.sort(values)[::step])
    if widths.size < 3 or not gaps.size:
        return False
    left, right = np.minimum.accumulate(widths), np.minimum.accumulate(widths[::-1])[::-1]
    crowded = np.maximum(left, right) + gaps.min()  # rounding alone makes gaps of this size
    return bool((widths > crowded * np.exp(max(5 / np.sqrt(step), 0.4)) + gaps.min()).any())


def _category(name: Hashable, members: Any, seed: int) -> Block:
    known = members.sum(axis=1) > 0
    sizes = members.sum(axis=0)
    members = members[:, sizes > 1].astype(np.float32)  # a value that no one shares says nothing
    variances, scores = principal_components(members[known], DIMENSIONS, seed)
    columns = padded(scores / np.sqrt(variances.max(initial=0)), known)
    return Block(columns, known, {name: 1.0}, members)


def _word_columns(matrix: Any) -> Array:
    """Counts are never negative and sometimes zero; words are many counts, mostly zero."""
    n, filled = matrix.shape[0], (matrix != 0).sum(axis=0)
    is_count = ((matrix < 0).sum(axis=0) == 0) & (filled < n)
    rare = (matrix > 0).sum(axis=0) < 2 * (n - filled)
    return np.flatnonzero(is_count & (np.count_nonzero(is_count & rare) >= WIDE))


def _tf_idf(counts: Any) -> Any:
    """Rows of length 1. Each word counts in units of its usual count."""
    n, vocabulary = counts.shape
    counts.data = np.nan_to_num(counts.data)
    counts.sum_duplicates()
    counts.eliminate_zeros()
    word = counts.indices
    users = np.maximum(np.bincount(word, minlength=vocabulary), 1)
    usual = np.bincount(word, counts.data, vocabulary) / users
    counts.data = np.log1p(counts.data / usual[word]) * (1 + np.log((n + 1) / (users + 1)))[word]
    lengths = np.sqrt(counts.power(2).sum(axis=1))
    counts.data /= np.repeat(lengths, np.diff(counts.indptr))
    return counts.astype(np.float32)


def _scaled(numbers: Any) -> tuple[Any, Array]:
    """Columns of one spread, for the nodes that have any value. Sparse stays sparse."""
    known = (numbers != numbers).sum(axis=1) < numbers.shape[1]
    if not issparse(numbers) or numbers.nnz > np.prod(numbers.shape) / 10:
        dense = numbers.toarray() if issparse(numbers) else numbers
        return np.stack([_tempered(column[known]) for column in dense.T], axis=1), known
    numbers.data = np.nan_to_num(numbers.data)
    lengths = np.sqrt(numbers.power(2).sum(axis=0))
    return (numbers[known] @ diags_array(1 / np.where(lengths, lengths, 1))).astype(
        np.float32
    ), known


def _wide(matrix: Any, known: Array, names: list[Hashable], seed: int, words: Any = None) -> Block:
    """The principal components of many columns, given for the `known` nodes."""
    credit = {name: count / len(names) for name, count in Counter(names).items()}
    variances, scores = principal_components(matrix, DIMENSIONS, seed)
    chance = principal_components(_shuffled(matrix, seed), 1, seed)[0]
    topics = np.count_nonzero(variances > 1.25 * chance.max(initial=0))
    if not variances.size or (words is None and 0 < topics <= FEW):
        return _few(padded(scores[:, :topics], known), known, credit)
    shaped = bool(variances[0] > 1.5 * chance.max(initial=0))
    scores = unit_rows(scores)
    scores -= scores.mean(axis=0)
    scores /= scores.std(axis=0).max()
    return Block(padded(scores, known), known, credit, words=words, wide=True, shaped=shaped)


def _few(columns: Array, known: Array, credit: dict[Hashable, float]) -> Block:
    """Axes of one space, widest first, which gets variance 1."""
    shaped = any(map(_has_modes, columns[known].T))
    return Block(
        columns / np.sqrt(np.square(columns[known, :1]).sum() / max(known.sum(), 1)),
        known,
        credit,
        shaped=shaped,
    )


def _shuffled(matrix: Any, seed: int) -> Any:
    """The same values in each column, with no relation between the columns."""
    rng, (n, width) = np.random.default_rng(seed), matrix.shape
    if not issparse(matrix):
        return rng.permuted(matrix, axis=0)
    entries = matrix.tocoo()
    rows = rng.permutation(n)[entries.row] + rng.integers(n + 1, size=width)[entries.col]
    return csr_array((entries.data, (rows % max(n, 1), entries.col)), shape=matrix.shape)


def padded(rows: Array, known: Array) -> Array:
    """`rows` for the `known` nodes, and zeros for the others."""
    if known.all():
        return np.asarray(rows, np.float32)
    columns = np.zeros((known.size, rows.shape[1]), np.float32)
    columns[known] = rows
    return columns
