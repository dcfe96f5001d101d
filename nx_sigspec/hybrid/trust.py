"""Which sources to use. Without labels, a source counts as far as something else bears it out."""

from __future__ import annotations

from collections.abc import Hashable
from itertools import combinations, compress
from typing import Any, NamedTuple

import numpy as np
from scipy.special import chdtrc

from nx_sigspec.hybrid.columns import Block, padded
from nx_sigspec.hybrid.kmeans import kmeans
from nx_sigspec.hybrid.layers import pooled, structure
from nx_sigspec.hybrid.linear import gram, normalised, principal_components
from nx_sigspec.hybrid.model import Model
from nx_sigspec.runtime import Array, Workers

# Agreement counts from this many standard errors above chance, or this chance of a false alarm.
SIGNIFICANT = 4.0
FALSE_ALARM = 1e-4


class Trusted(NamedTuple):
    layers: dict[Hashable, Any]
    structure: list[Array]  # columns from the eigenvectors of those layers
    blocks: list[Block]


def trusted_sources(
    layers: dict[Hashable, Any], blocks: list[Block], k: int | None, seed: int, workers: Workers
) -> Trusted:
    kept, eigenvectors, linked = _trusted_layers(layers, blocks, max(16, k or 32), seed, workers)
    bases = [_basis(block, seed) for block in blocks]
    if eigenvectors and not linked.all():
        leading = _whitened(np.hstack(eigenvectors), 16, seed)
        linked |= [_dependent(basis, leading, 1) for basis in bases]
    wide = np.array([block.wide for block in blocks], bool)
    shaped = np.array([block.shaped for block in blocks], bool)
    if linked.any():
        # Words with topics that the links know nothing of are no noise: they may be what matters.
        return Trusted(kept, eigenvectors, list(compress(blocks, linked | (wide & shaped))))

    # From here on the links and the attributes have nothing in common.
    supported = _supported(bases)
    coherent = list(compress(blocks, supported | shaped))
    if not kept:
        if coherent:
            return Trusted({}, [], coherent)
        # Nothing is proven, as is usual on a few dozen nodes.
        useful = len(blocks) == 1 or not layers or (blocks and _form_clusters(blocks, k, seed))
        return Trusted(layers, [], blocks if useful else [])
    groups = max(sum(columns.shape[1] - 1 for columns in eigenvectors) + 1, 2)
    if k is not None and k >= 2 * groups:  # room for both
        return Trusted(kept, eigenvectors, blocks if len(blocks) == 1 and not wide[0] else coherent)
    # Clear clusters in several columns outrank the links. In one column they only compete.
    if (
        sum(block.columns.shape[1] for block in compress(blocks, shaped)) + supported[shaped].sum()
        > 1
    ):
        return Trusted({}, [], coherent)
    return Trusted(kept, eigenvectors, list(compress(blocks, shaped)))


def _trusted_layers(
    layers: dict[Hashable, Any], blocks: list[Block], count: int, seed: int, workers: Workers
) -> tuple[dict[Hashable, Any], list[Array], Array]:
    """The layers to keep, their structure, and which blocks are alike across some layer's links."""
    found = workers.map(lambda links: structure(links, count, seed), layers.values())
    eigenvectors = [columns for columns in found if columns.size]
    keep = np.array([columns.size > 0 for columns in found], bool)
    linked = np.zeros(len(blocks), bool)
    for position, links in enumerate(layers.values()):
        witnesses = [block.columns for block in blocks] + ([] if keep[position] else eigenvectors)
        alike = _alike_over(links, witnesses)
        linked |= alike[: len(blocks)]
        keep[position] |= alike.any()
    if len(layers) > 1 and not keep.all():
        keep |= _overlapping(list(layers.values()))
    # Layers too thin to show anything alone may show it together.
    if (~keep).sum() > 1 and structure(pooled([*compress(layers.values(), ~keep)]), 1, seed).size:
        keep[:] = True
    kept = dict(compress(layers.items(), keep))
    if len(kept) > len(eigenvectors) + 1:
        eigenvectors.append(structure(pooled([*kept.values()]), count, seed))
    return kept, [columns for columns in eigenvectors if columns.size], linked


def _supported(bases: list[Array]) -> Array:
    """Which depend on another."""
    supported = np.zeros(len(bases), bool)
    for i, j in combinations(range(len(bases)), 2):
        if not (supported[i] and supported[j]) and _dependent(bases[i], bases[j], len(bases)):
            supported[[i, j]] = True
    return supported


def _form_clusters(blocks: list[Block], k: int | None, seed: int) -> bool:
    """Whether some partition explains clearly more than it costs, as mere skew would not."""
    points = np.hstack([block.columns for block in blocks])
    ks = [k] if k else range(2, min(len(points), 5))
    verdicts = (Model([], blocks).judge(kmeans(points, k, seed), k) for k in ks)
    return any(verdict.saving > verdict.entropy / 4 for verdict in verdicts)


def _alike_over(links: Any, groups: list[Array]) -> Array:
    """For each group of columns, whether linked nodes are more alike than chance makes them."""
    strengths = links.sum(axis=1)
    matrix, active = normalised(links, strengths), strengths > 0
    trivial = np.sqrt(strengths / strengths.sum())
    spread = max(np.square(matrix.data).sum(dtype=np.float64) - 1, 1e-3)
    alike = np.zeros(len(groups), bool)
    for position, columns in enumerate(groups):
        columns = columns - columns[active].mean(axis=0)
        columns[~active] = 0
        covariance = gram(columns, columns) / np.count_nonzero(active)
        products = np.vdot(columns, matrix @ columns) - np.square(trivial @ columns).sum()
        error = np.sqrt(2 * spread * np.square(covariance).sum())
        alike[position] = products + np.trace(covariance) > SIGNIFICANT * error + 1e-3
    return alike


def _overlapping(layers: list[Any]) -> Array:
    """For each layer, whether it shares more links with the others than their degrees explain."""
    present = [(links > 0).astype(np.float32) for links in layers]
    together = sum(present[1:], present[0])
    overlapping = np.zeros(len(layers), bool)
    for position, links in enumerate(present):
        others = ((together - links) > 0).astype(np.float32)
        degrees = others.sum(axis=1, dtype=np.float64)
        first, second = links.nonzero()
        odds = np.minimum(degrees[first] * degrees[second] / max(degrees.sum(), 1), 1)
        excess = (links.multiply(others).nnz - odds.sum()) / 2
        overlapping[position] = excess > SIGNIFICANT * np.sqrt(1 + odds @ (1 - odds) / 2)
    return overlapping


def _dependent(first: Array, second: Array, tries: int) -> bool:
    """A chi-squared test of two sets of whitened columns."""
    both = max(np.count_nonzero(first.any(axis=1) & second.any(axis=1)), 1)
    products = gram(first, second)
    return bool(chdtrc(products.size, np.square(products).sum() / both) < FALSE_ALARM / tries)


def _basis(block: Block, seed: int) -> Array:
    """A number is read by quartile, which shows curved relations and mutes its tails."""
    columns = block.columns[block.known]
    if columns.shape[1] == 1 and block.members is None:
        columns = (columns > np.quantile(columns, [0.25, 0.5, 0.75])).astype(np.float32)
    return padded(_whitened(columns, columns.shape[1], seed), block.known)


def _whitened(columns: Array, count: int, seed: int) -> Array:
    variances, scores = principal_components(columns, count, seed)
    real = variances > variances.max(initial=0) / 100
    return np.asarray(scores[:, real] / np.sqrt(variances[real], dtype=np.float32))
