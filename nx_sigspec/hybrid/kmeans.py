"""k-means of our own: scikit-learn's uses OpenMP, which a forked worker cannot rely on."""

from __future__ import annotations

import numpy as np

from nx_sigspec.hybrid.linear import squared_lengths
from nx_sigspec.runtime import Array, kernel

MAX_ROUNDS = 40
# Restarts compete on a sample of this many points for each cluster.
SAMPLE_PER_CLUSTER = 500


def kmeans(points: Array, k: int, seed: int, restarts: int = 10) -> Array:
    """Labels 0 to k-1, each in use, with the least sum of squares that the restarts found."""
    rng, points = np.random.default_rng(seed), np.ascontiguousarray(points)
    restarts = min(restarts, 1 + 400 // k)  # luck evens out over many clusters
    sample = _sample_rows(points, max(SAMPLE_PER_CLUSTER * k, 4000), rng)
    runs = (_lloyd(sample, _spread_centers(sample, k, rng)) for _ in range(restarts))
    _, labels, centers = min(runs, key=lambda run: run[0])
    return labels if sample is points else _lloyd(points, centers)[1]


def _sample_rows(points: Array, size: int, rng: np.random.Generator) -> Array:
    if len(points) <= size:
        return points
    return points[np.sort(rng.choice(len(points), size, replace=False))]


@kernel
def cluster_means(points: Array, labels: Array, k: int) -> Array:
    means, sizes = np.zeros((k, points.shape[1]), points.dtype), np.zeros(k, np.int64)
    for i in range(labels.size):
        sizes[labels[i]] += 1
        mean = means[labels[i]]
        for d in range(mean.size):
            mean[d] += points[i, d]
    for c in range(k):
        for d in range(means.shape[1]):
            means[c, d] /= max(sizes[c], 1)
    return means


def _spread_centers(points: Array, k: int, rng: np.random.Generator) -> Array:
    """Greedy k-means++."""
    lengths = squared_lengths(points)
    nearest = np.full(len(points), 4 * lengths.max(), points.dtype)
    chosen: list[int] = []
    for _ in range(k):
        tries = _draw(nearest, rng.random(2 + int(np.log(k)) if chosen else 1))
        chosen.append(_take_best(np.dot(points[tries], points.T), lengths, tries, nearest))
    return points[chosen]


@kernel
def _draw(odds: Array, chances: Array) -> Array:
    """A position for each of the uniform `chances`, in proportion to `odds`."""
    total = 0.0
    for i in range(odds.size):
        total += odds[i]
    drawn, below = np.zeros(chances.size, np.int64), 0.0
    for i in range(odds.size - 1):
        below += odds[i]
        for t in range(chances.size):
            drawn[t] += below < total * chances[t]
    return drawn


@kernel
def _take_best(products: Array, lengths: Array, tries: Array, nearest: Array) -> int:
    """The try that lowers the squared distances `nearest` most; it lowers them."""
    best, least, zero = 0, np.inf, nearest.dtype.type(0)
    for t in range(tries.size):
        squares, own, total = products[t], lengths[tries[t]], 0.0
        for i in range(nearest.size):
            square = lengths[i] - (squares[i] + squares[i]) + own
            squares[i] = min(max(square, zero), nearest[i])
        for i in range(nearest.size):
            total += squares[i]
        if total < least:
            best, least = t, total
    for i in range(nearest.size):
        nearest[i] = products[best, i]
    return int(tries[best])


def _lloyd(points: Array, centers: Array) -> tuple[float, Array, Array]:
    k, lengths = len(centers), squared_lengths(points)
    labels, costs = np.full(len(points), -1), np.empty_like(lengths)
    for _ in range(MAX_ROUNDS):
        # With a single column, `@` is several times slower than `dot`.
        products, previous = np.dot(points, -2 * centers.T), labels
        labels = _closest(products, squared_lengths(centers), lengths, costs)
        _fill_empty(labels, costs, k)
        centers = cluster_means(points, labels, k)
        if np.count_nonzero(labels != previous) <= len(points) // 1000:
            break
    return float(costs.sum(dtype=np.float64)), labels, centers


@kernel
def _closest(products: Array, center_lengths: Array, lengths: Array, costs: Array) -> Array:
    """Each point's nearest centre. Its squared distance goes to `costs`."""
    labels = np.empty(lengths.size, np.int64)
    for i in range(lengths.size):
        best, least = 0, products[i, 0] + center_lengths[0]
        for c in range(1, center_lengths.size):
            square = products[i, c] + center_lengths[c]
            best = c if square < least else best
            least = min(square, least)
        labels[i], costs[i] = best, least + lengths[i]
    return labels


def _fill_empty(labels: Array, costs: Array, k: int) -> None:
    """Give each empty cluster the worst-placed point that another can spare."""
    sizes = np.bincount(labels, minlength=k)
    for empty in np.flatnonzero(sizes == 0):
        point = np.where(sizes[labels] > 1, costs, -np.inf).argmax()
        sizes[labels[point]] -= 1
        labels[point], sizes[empty] = empty, 1
