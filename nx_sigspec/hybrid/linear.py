"""Linear algebra whose cost is bounded in advance, so that it grows no faster than the input."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse import diags_array

from nx_sigspec.runtime import Array

MOST_DENSE = 300
SPARE_VECTORS = 6
CHUNK = 8192


def leading_eigenpairs(
    multiply: Callable[[Array], Array],
    size: int,
    count: int,
    seed: int,
    *,
    rounds: int,
    degree: int = 1,
    lowest: float = 0.0,
) -> tuple[Array, Array]:
    """The largest eigenvalues of a symmetric operator, descending, and their vectors.

    Subspace iteration: unlike ARPACK it finds repeated eigenvalues, and never stalls on those
    that noise packs together. With a `degree` above 1, each round applies the Chebyshev
    polynomial that is smallest between `lowest` and the wanted eigenvalues.
    """
    if size <= max(MOST_DENSE, 2 * count):
        values, vectors = np.linalg.eigh(multiply(np.eye(size)))
        return values[::-1][:count], vectors[:, ::-1][:, :count].astype(np.float32)
    basis = np.random.default_rng(seed).standard_normal((size, count + SPARE_VECTORS), np.float32)
    basis = _orthonormal(basis)
    for _ in range(rounds):
        image = multiply(basis)
        if degree > 1:
            cut = np.linalg.eigvalsh(gram(basis, image)).min(initial=-lowest)
            radius = max(float(cut - lowest), -lowest) / 2
            image = _chebyshev(multiply, basis, image, degree, lowest + radius, radius)
        basis = _orthonormal(image)
    basis = _orthonormal(basis)
    values, rotation = np.linalg.eigh(gram(basis, multiply(basis)))
    return values[::-1][:count], basis @ rotation[:, ::-1][:, :count].astype(np.float32)


def principal_components(
    matrix: Any, count: int, seed: int, rounds: int = 8
) -> tuple[Array, Array]:
    """The variances and the scores of a dense or sparse matrix, which is centred implicitly."""
    n, width = matrix.shape
    mean = np.asarray(matrix.sum(axis=0, dtype=np.float64) / max(n, 1))
    if isinstance(matrix, np.ndarray):
        products = gram(matrix, matrix) if width <= max(MOST_DENSE, 2 * count) else None
    else:
        products = (matrix.T.astype(float) @ matrix) if width <= MOST_DENSE else None

    def covariance(axes: Array) -> Array:
        image = matrix.T @ (matrix @ axes) if products is None else products @ axes
        return np.asarray(image / max(n, 1) - np.outer(mean, mean @ axes), axes.dtype)

    variances, axes = leading_eigenpairs(covariance, width, count, seed, rounds=rounds)
    real = variances > max(1e-6 * variances.max(initial=0), 1e-6 * mean @ mean, 1e-20)
    scores = matrix @ axes[:, real]
    scores -= mean @ axes[:, real]
    return variances[real], scores


def gram(left: Array, right: Array) -> Array:
    """`left.T @ right`, summed in double precision."""
    total = np.zeros((left.shape[1], right.shape[1]))
    for start in range(0, len(left), CHUNK):
        total += left[start : start + CHUNK].T.astype(np.float64) @ right[start : start + CHUNK]
    return total


def squared_lengths(points: Array) -> Array:
    return np.asarray(np.einsum("ij,ij->i", points, points))


def unit_rows(points: Array) -> Array:
    return np.asarray(points / np.maximum(np.sqrt(squared_lengths(points)), 1e-12)[:, None])


def normalised(links: Any, strengths: Array) -> Any:
    """Each entry over the root of the product of its two `strengths`."""
    scale = diags_array(np.where(strengths > 0, strengths, 1) ** -0.5, dtype=links.dtype)
    return scale @ links @ scale


def _chebyshev(
    multiply: Callable[[Array], Array],
    older: Array,
    image: Array,
    degree: int,
    middle: float,
    radius: float,
) -> Array:
    current = (image - middle * older) / radius
    for _ in range(degree - 1):
        newer = multiply(current)
        newer -= middle * current
        newer *= 2 / radius
        newer -= older
        older, current = current, newer
    return np.asarray(current)


def _orthonormal(basis: Array) -> Array:
    values, rotation = np.linalg.eigh(gram(basis, basis))
    real = values > max(1e-13 * values.max(initial=0), 1e-60)
    return np.asarray(basis @ (rotation[:, real] / np.sqrt(values[real])).astype(np.float32))
