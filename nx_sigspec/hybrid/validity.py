"""Internal validity indices of a partition of points."""

from __future__ import annotations

from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist

from nx_sigspec.hybrid.kmeans import cluster_means
from nx_sigspec.hybrid.linear import squared_lengths
from nx_sigspec.runtime import Array

# The C index ranks every pair of points, so past this many it reads an even sample.
MOST_RANKED = 2000


def validity_table(
    points: Array, partition: Callable[[int], Array], ks: Iterable[int]
) -> pd.DataFrame:
    """The three indices for each k; NaN where one is not defined."""
    n = len(points)
    sample = np.random.default_rng(0).permutation(n)[:MOST_RANKED]
    distances = _distances(points[sample])
    ranked = np.sort(distances)
    total = scatter(points, np.zeros(n, int))
    rows = {}
    with np.errstate(divide="ignore", invalid="ignore"):
        for k in ks:
            labels = partition(k)
            within = scatter(points, labels)
            following = scatter(points, partition(k + 1)) if k + 1 < n else np.nan
            together = pdist(labels[sample, None], "cityblock") == 0
            rows[k] = (
                _c_index(distances[together], ranked),
                (total - within) / (k - 1) / (within / (n - k)) if 1 < k < n else np.nan,
                (within / following - 1) * (n - k - 1),
            )
    columns = ["c_index", "calinski_harabasz", "hartigan"]
    return pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="k"), columns, float)


def scatter(points: Array, labels: Array) -> np.float64:
    """The sum of squared distances from each point to the mean of its cluster."""
    offsets = cluster_means(points, labels, labels.max(initial=0) + 1)[labels]
    offsets -= points
    return np.float64(squared_lengths(offsets).sum(dtype=np.float64))


def _distances(points: Array) -> Array:
    """As `pdist`, but by a matrix product, which is far quicker on thousands of columns."""
    points = points.astype(np.float64)
    first, second = np.triu_indices(len(points), 1)
    lengths = squared_lengths(points)
    squares = lengths[first] + lengths[second] - 2 * (points @ points.T)[first, second]
    return np.asarray(np.sqrt(np.maximum(squares, 0)))


def _c_index(inside: Array, ranked: Array) -> float:
    """Where the distances inside clusters lie, from as short as can be (0) to as long (1)."""
    least, most = ranked[: inside.size].sum(), ranked[ranked.size - inside.size :].sum()
    return max((inside.sum() - least) / (most - least), 0.0) if most > least else np.nan
