"""Which sources to use. Without labels, a source counts as far as something else bears it out."""

from __future__ import annotations

from collections.abc import Hashable
from itertools import compress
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
LEADING = 4  # principal components that stand for a set of columns
TINY = 50  # nodes, below which a few columns can fit any partition
PROVABLE = 200  # nodes, from which links that show no structure have none
# Of two unrelated sets of groups, the attributes' stand unless the links' are this much clearer.
BENEFIT_OF_DOUBT = 4


class Trusted(NamedTuple):
    layers: dict[Hashable, Any]
    structure: list[Array]  # columns from the eigenvectors of those layers
    blocks: list[Block]


def trusted_sources(
    layers: dict[Hashable, Any], blocks: list[Block], k: int | None, seed: int, workers: Workers
) -> Trusted:
    kept, eigenvectors, linked = _trusted_layers(layers, blocks, max(16, k or 32), seed, workers)
    if not blocks:
        return Trusted(kept or layers, eigenvectors, [])
    topical = np.array([block.wide and block.shaped for block in blocks], bool)
    if linked.all():
        return Trusted(kept, eigenvectors, blocks)
    columns = _Columns(blocks, eigenvectors, seed)
    linked |= columns.follow_links()
    supported = columns.supported()
    if not linked.any() and supported.any():  # weak columns may show together what none does alone
        together = columns.leading(supported)
        if alike := {n: links for n, links in layers.items() if _alike_over(links, [together])[0]}:
            kept, linked = {n: layers[n] for n in layers if n in kept or n in alike}, supported
    if linked.any():
        # Words with topics that the links know nothing of are no noise: they may be what matters.
        linked |= columns.follow(linked) | topical
        return Trusted(kept, eigenvectors, list(compress(blocks, linked)))

    # From here on the links and the attributes have nothing in common.
    coherent = [block for block, ok in zip(blocks, supported, strict=True) if ok or block.shaped]
    if not kept:
        n = blocks[0].known.size
        if coherent or not layers or n >= PROVABLE:
            return Trusted({}, [], coherent or blocks)
        # So few nodes prove nothing for or against a source, so the likelihood has to choose.
        usable = n >= TINY or len(blocks) == 1 or _saving_of_numbers(blocks, k, seed) > 0
        return Trusted(layers, [], blocks if usable else [])
    groups = max(sum(part.shape[1] - 1 for part in eigenvectors) + 1, 2)
    if k is not None and k >= 2 * groups:  # room for both
        lone = len(blocks) == 1 and not blocks[0].wide
        return Trusted(kept, eigenvectors, blocks if lone else coherent)
    if (from_numbers := _saving_of_numbers(coherent, k, seed)) > 0:
        points, model = np.hstack(eigenvectors or [columns.all]), Model([*kept.values()], [])
        if from_numbers * BENEFIT_OF_DOUBT > _saving(model, points, k, seed):
            return Trusted({}, [], coherent)
    return Trusted(kept, eigenvectors, [])


class _Columns:
    """Every block whitened, so that dependence can be tested by chi-squared."""

    def __init__(self, blocks: list[Block], eigenvectors: list[Array], seed: int) -> None:
        parts = [
            padded(_whitened(b.columns[b.known], b.columns.shape[1], seed), b.known) for b in blocks
        ]
        self._count, self._seed, self._eigenvectors = len(blocks), seed, eigenvectors
        self._owner = np.repeat(np.arange(len(blocks)), [part.shape[1] for part in parts])
        self.all = np.hstack(parts)
        self._products = gram(self.all, self.all)

    def leading(self, chosen: Array) -> Array:
        return _whitened(self.all[:, chosen[self._owner]], LEADING, self._seed)

    def follow_links(self) -> Array:
        if not self._eigenvectors:
            return np.zeros(self._count, bool)
        return self._depend_on(_whitened(np.hstack(self._eigenvectors), 16, self._seed))

    def follow(self, chosen: Array) -> Array:
        return self._depend_on(self.leading(chosen))

    def supported(self) -> Array:
        """Which blocks depend on one other, or on what the others have in common."""
        found = np.zeros(self._count, bool)
        for block in range(self._count if self._count > 1 else 0):
            own = self._owner == block
            across = self._products[own][:, ~own]
            variances, axes = np.linalg.eigh(self._products[~own][:, ~own])
            top = variances > max(variances[-LEADING:][0], variances[-1] / 100) * 0.999
            common = across @ axes[:, top] / np.sqrt(variances[top])
            single = np.square(across / np.sqrt(self._products.diagonal()[~own])).sum(axis=0)
            sums, widths = (np.bincount(self._owner[~own], w) for w in (single, None))
            by_pair = chdtrc(np.maximum(widths, 1) * own.sum(), sums).min() * self._count
            found[block] = min(by_pair, chdtrc(common.size, np.square(common).sum())) < FALSE_ALARM
        return found

    def _depend_on(self, whitened: Array) -> Array:
        sums = np.square(gram(self.all, whitened)).sum(axis=1) / self._products.diagonal()
        freedom = np.bincount(self._owner) * whitened.shape[1]
        return np.asarray(chdtrc(freedom, np.bincount(self._owner, sums)) < FALSE_ALARM)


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


def _saving_of_numbers(blocks: list[Block], k: int | None, seed: int) -> float:
    """Above 0 if they fall into clusters. They share one covariance, as correlation is not that."""
    numbers = [block.columns for block in blocks if block.members is None]
    if not numbers:
        return 0.0
    points, grain = np.hstack(numbers), max(block.grain for block in blocks)
    joint = Block(points, np.ones(len(points), bool), {}, grain=grain)
    return _saving(Model([], [joint]), points, k, seed)


def _saving(model: Model, points: Array, k: int | None, seed: int) -> float:
    ks = [k] if k else [count for count in (2, 3, 4, 6, 9) if count <= len(points)]
    verdicts = [model.judge(kmeans(points, count, seed, 3), count) for count in ks]
    # Cutting up one skewed cloud saves a little too.
    return max((v.saving for v in verdicts if v.saving > v.entropy / 3 or model.layers), default=0)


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


def _whitened(columns: Array, count: int, seed: int) -> Array:
    variances, scores = principal_components(columns, count, seed)
    real = variances > variances.max(initial=0) / 100
    return np.asarray(scores[:, real] / np.sqrt(variances[real], dtype=np.float32))
