"""k-means in plain NumPy: scikit-learn's uses OpenMP, which a forked worker cannot rely on."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy.sparse import csc_array

from nx_sigspec.hybrid.linear import squared_lengths
from nx_sigspec.runtime import Array

MAX_ROUNDS = 40
# Restarts compete on a sample of this many points for each cluster.
SAMPLE_PER_CLUSTER = 500


def kmeans(points: Array, k: int, seed: int, restarts: int = 10) -> Array:
    """Labels 0 to k-1, each in use, with the least sum of squares that the restarts found."""
    rng = np.random.default_rng(seed)
    restarts = min(restarts, 1 + 400 // k)  # luck evens out over many clusters
    sample = _sample_rows(points, max(SAMPLE_PER_CLUSTER * k, 4000), rng)
    runs = (_lloyd(sample, _spread_centers(sample, k, rng)) for _ in range(restarts))
    _, labels, centers = min(runs, key=lambda run: run[0])
    return labels if sample is points else _lloyd(points, centers)[1]


def _sample_rows(points: Array, size: int, rng: np.random.Generator) -> Array:
    if len(points) <= size:
        return points
    return points[np.sort(rng.choice(len(points), size, replace=False))]


def cluster_means(points: Array, labels: Array, k: int) -> Array:
    n = labels.size
    members = csc_array((np.ones(n, points.dtype), labels, np.arange(n + 1)), shape=(k, n))
    sizes = np.maximum(np.bincount(labels, minlength=k), 1).astype(points.dtype)
    return np.asarray(members @ points / sizes[:, None])


def _spread_centers(points: Array, k: int, rng: np.random.Generator) -> Array:
    """Greedy k-means++."""
    lengths = squared_lengths(points)
    nearest = np.full(len(points), 4 * lengths.max(), points.dtype)
    chosen: list[int] = []
    for _ in range(k):
        odds = np.cumsum(nearest, dtype=np.float64)
        tries: Any = odds.searchsorted(odds[-1] * rng.random(2 + int(np.log(k)) if chosen else 1))
        squares = lengths - 2 * points[tries] @ points.T + lengths[tries, None]
        squares = np.clip(squares, 0, nearest)
        best = squares.sum(axis=1).argmin()
        chosen.append(tries[best])
        nearest = squares[best]
    return points[chosen]


def _lloyd(points: Array, centers: Array) -> tuple[float, Array, Array]:
    k, lengths = len(centers), squared_lengths(points)
    everyone, labels = np.arange(len(points)), np.full(len(points), -1)
    for _ in range(MAX_ROUNDS):
        squares = points @ (-2 * centers.T)
        squares += squared_lengths(centers)
        previous, labels = labels, squares.argmin(axis=1)
        costs = squares[everyone, labels] + lengths
        _fill_empty(labels, costs, k)
        centers = cluster_means(points, labels, k)
        if np.count_nonzero(labels != previous) <= len(points) // 1000:
            break
    return float(costs.sum(dtype=np.float64)), labels, centers


def _fill_empty(labels: Array, costs: Array, k: int) -> None:
    """Give each empty cluster the worst-placed point that another can spare."""
    sizes = np.bincount(labels, minlength=k)
    for empty in np.flatnonzero(sizes == 0):
        point = np.where(sizes[labels] > 1, costs, -np.inf).argmax()
        sizes[labels[point]] -= 1
        labels[point], sizes[empty] = empty, 1
