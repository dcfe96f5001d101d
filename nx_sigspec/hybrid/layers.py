"""A layer's links, and the structure in them that chance does not explain."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import csr_array, diags_array, triu

from nx_sigspec.community.detect import spectrum_communities
from nx_sigspec.hybrid.linear import leading_eigenpairs, normalised, unit_rows
from nx_sigspec.network import Network
from nx_sigspec.runtime import Array

LARGE = 200_000  # entries, past which a thorough search would take longer than all else


class Modules:
    """The communities of highest modularity, merged or split to any number."""

    def __init__(self, links: Any, seed: int, n_jobs: int) -> None:
        self._links = links
        self._find = partial(
            spectrum_communities, effort="fast", seed=seed, n_jobs=n_jobs, progress=False
        )
        self._labels = self._find(links, effort="balanced" if links.nnz < LARGE else "fast").labels
        n, found = self._labels.size, self._labels.max() + 1
        members = csr_array((np.ones(n), self._labels, np.arange(n + 1)), shape=(n, found))
        between = triu(members.T @ links @ members, format="csr")
        self._contracted = between + between.T - 1.5 * diags_array(between.diagonal())
        volumes = members.T @ links.sum(axis=1)
        typical = volumes @ volumes / volumes.sum()
        self.count = int(np.count_nonzero(volumes > typical / 20))  # without the crumbs

    def partition(self, k: int) -> Array:
        if k > self.count:
            # At resolution 1 the cheapest way to more communities is to peel off single nodes.
            finer = (k / self.count) ** 1.5
            return np.asarray(self._find(self._links, k=k, resolution=finer).labels)
        return np.asarray(self._find(self._contracted, k=k).labels[self._labels])


def plain_links(network: Network) -> Any:
    """Symmetric, without loops, and with the largest weight at 1."""
    links = network.adjacency(symmetric=True).to_scipy().copy()
    links.data[links.indices == np.repeat(np.arange(len(network)), np.diff(links.indptr))] = 0
    links.eliminate_zeros()
    links.data /= links.data.max(initial=0)
    return links


def tempered_links(network: Network) -> Any:
    """Weights on a log scale, so that neither units nor a few giants matter.

    They are scaled to vary as counts of links would: as much as their mean, over all pairs.
    """
    links = plain_links(network)
    if links.nnz:
        weights = np.maximum(np.log1p(links.data / np.median(links.data)), 1e-6)
        linked = np.count_nonzero(np.diff(links.indptr))
        typical, mean = weights @ weights / weights.sum(), weights.sum() / linked**2
        links.data = weights / (typical - mean)
    return links.astype(np.float32)


def pooled(layers: Sequence[Any], shares: Sequence[float] | None = None) -> Any:
    """One layer to which each adds its share of the weight, by default the same."""
    if len(layers) == 1:
        return layers[0]
    parts = zip(layers, shares or [1] * len(layers), strict=True)
    links: Any = sum(layer * (share / layer.data.sum()) for layer, share in parts)
    links.data /= links.data.mean()
    return links.astype(np.float32)


def eigenvector_count(k: int | None) -> int:
    return min(max(k or 32, 16), 64)


def structure(links: Any, count: int, seed: int, *, tested: bool = True) -> Array:
    """Centred columns from the leading eigenvectors that stand out from those of a rewired copy.

    The copy keeps every degree and every weight, so hubs and heavy links alone prove nothing.
    """
    n, linked = links.shape[0], np.flatnonzero(np.diff(links.indptr))
    if linked.size < n:
        links = links[linked][:, linked]
    values, vectors, spread = _spectrum(links, count + 1, seed)
    reliability = np.ones(values.size - 1)
    if tested:
        chance, _, chance_spread = _spectrum(_rewired(links, seed), 2, seed)
        # Rewiring a dense layer stacks links, which makes more noise than the layer has.
        noise = abs(chance[-1]) * min(1, spread / max(chance_spread, 1e-9))
        # The edge of a random spectrum wavers, the more on few nodes and with uneven weights.
        margin = (
            1.01 + 1.5 * linked.size ** (-2 / 3) + 0.04 * links.data.var() / links.data.mean() ** 2
        )
        excess = values[1:] / max(noise * margin, 1e-3)
        excess = excess[excess > 1]
        # The squared overlap of such an eigenvector with the signal (Baik, Ben Arous and Péché).
        reliability = 1 - (excess + np.sqrt(excess**2 - 1)) ** -2
    if not reliability.size:
        return np.zeros((n, 0), np.float32)
    lengths = np.sqrt(np.r_[1, reliability], dtype=np.float32)
    directions = unit_rows(vectors[:, : lengths.size] * lengths)  # length only tells the degree
    directions -= directions.mean(axis=0)
    columns = np.zeros((n, lengths.size), np.float32)
    columns[linked] = directions * np.sqrt(reliability.sum() / (directions.var(0).sum() + 1e-9))
    return columns


def _spectrum(links: Any, count: int, seed: int) -> tuple[Array, Array, float]:
    """Eigenpairs of the regularised adjacency, and the root sum of squares of all but the first."""
    strengths = links.sum(axis=1)
    matrix = normalised(links, strengths + strengths.mean())
    energy = float(np.square(matrix.data).sum(dtype=np.float64))
    lowest = -min(2.5 * (energy / len(strengths)) ** 0.5, 0.7)  # a little below the noise
    values, vectors = leading_eigenpairs(
        matrix.dot, len(strengths), count, seed, rounds=6, degree=4, lowest=lowest
    )
    return values, vectors, max(energy - values[0] ** 2, 0) ** 0.5


def _rewired(links: Any, seed: int) -> Any:
    upper = triu(links, format="coo")
    ends = np.random.default_rng(seed).permutation(np.concatenate([upper.row, upper.col]))
    half = csr_array((upper.data, tuple(ends.reshape(2, -1))), shape=links.shape)
    return half + half.T
