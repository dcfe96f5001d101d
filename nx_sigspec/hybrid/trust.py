"""Which sources to use. Without labels, a source counts as far as something else bears it out."""

from __future__ import annotations

from collections.abc import Hashable
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from nx_sigspec.hybrid.agreement import Dependence, alike_over, overlapping, whitened
from nx_sigspec.hybrid.columns import Block
from nx_sigspec.hybrid.kmeans import kmeans
from nx_sigspec.hybrid.layers import eigenvector_count, pooled, structure
from nx_sigspec.hybrid.model import Model
from nx_sigspec.runtime import Array, Workers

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
    kept, eigenvectors, linked = _trusted_layers(
        layers, blocks, eigenvector_count(k), seed, workers
    )
    if linked.all():
        return Trusted(kept or layers, eigenvectors, blocks)
    dependence = Dependence(blocks, seed)
    if eigenvectors:
        linked |= dependence.on(whitened(np.hstack(eigenvectors), 16, seed))
    mutual = dependence.widened(dependence.mutual())
    if mutual.any() and not linked.any():  # weak columns may show together what none does alone
        common = [dependence.common(mutual)]
        if alike := {name for name, links in layers.items() if alike_over(links, common)[0]}:
            kept = {name: links for name, links in layers.items() if name in kept or name in alike}
            linked = mutual
    if linked.any():
        linked = dependence.widened(linked)
        # Topics that the links know nothing of are no noise: they may be what matters.
        linked |= [block.wide and block.shaped for block in blocks]
        return Trusted(kept, eigenvectors, list(compress(blocks, linked)))

    coherent = list(compress(blocks, mutual | [block.shaped for block in blocks]))
    if kept:
        return _settle_conflict(Trusted(kept, eigenvectors, blocks), coherent, k, seed)
    n = blocks[0].known.size
    # In a tree or a path, links matter although a rewired copy falls into groups just as well.
    treelike = sum(links.nnz for links in layers.values()) < 4 * n
    if coherent or not layers or (n >= PROVABLE and not treelike):
        return Trusted({}, [], coherent or blocks)
    # Nothing is proven for or against any source, so the likelihood has to choose.
    usable = TINY <= n < PROVABLE or len(blocks) == 1 or _saving_of_numbers(blocks, k, seed) > 0
    return Trusted(layers, [], blocks if usable else [])


def _settle_conflict(given: Trusted, coherent: list[Block], k: int | None, seed: int) -> Trusted:
    """The layers have structure, and the attributes have nothing in common with it."""
    layers, eigenvectors, blocks = given
    groups = max(sum(part.shape[1] - 1 for part in eigenvectors) + 1, 2)
    if k is not None and k >= 2 * groups:  # room for both, even for an attribute with no witness
        return given if len(blocks) == 1 and not blocks[0].wide else given._replace(blocks=coherent)
    if saving := _saving_of_numbers(coherent, k, seed):
        model = Model([*layers.values()], [])
        rival = _saving(model, np.hstack(eigenvectors), k, seed) if eigenvectors else 0
        if saving * BENEFIT_OF_DOUBT > rival:
            return Trusted({}, [], coherent)
    return given._replace(blocks=[])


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
        alike = alike_over(links, witnesses)
        linked |= alike[: len(blocks)]
        keep[position] |= alike.any()
    if len(layers) > 1 and not keep.all():
        keep |= overlapping(list(layers.values()))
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
