"""The trusted attributes as points to cluster, smoothed over the links to some degree."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from nx_sigspec.hybrid.columns import Block
from nx_sigspec.hybrid.kmeans import kmeans
from nx_sigspec.hybrid.layers import pooled
from nx_sigspec.hybrid.linear import normalised, principal_components, unit_rows
from nx_sigspec.hybrid.model import discriminant, memberships
from nx_sigspec.runtime import Array

LEFT_OUT = 0.07  # the weight of the walks that are too long to follow


def carrying_links(layers: list[Any], blocks: list[Block]) -> Any:
    """The layers pooled, each as far as it joins nodes with like attributes."""
    likeness = [
        sum(np.vdot(block.columns, links @ block.columns) for block in blocks) / links.data.sum()
        for links in layers
    ]
    return pooled(layers, [max(float(alike), 1e-3) for alike in likeness])


class View:
    """The blocks side by side, after personalised PageRank has spread them over the links."""

    def __init__(self, blocks: list[Block], seed: int, links: Any = None, smoothing: float = 0):
        self.smoothing, self._seed = smoothing, seed
        self._spread = smoothing * normalised(links, links.sum(axis=1)) if smoothing else None
        self._wide = any(block.wide for block in blocks)
        self._words = [block.words for block in blocks if block.words is not None]
        self.points = np.hstack([self._columns(block) for block in blocks])
        if self._wide:
            self.points = principal_components(self.points, self.points.shape[1], seed)[1]

    def partition(self, k: int, attempt: int = 0) -> Array:
        if not self._wide:
            return kmeans(self.points, k, self._seed)
        # In many dimensions k-means drowns, so it only sees a few for each cluster.
        leading = unit_rows(self.points[:, : (3 + attempt % 3) * k])
        return discriminant(self.points, kmeans(leading, k, self._seed + attempt, restarts=4), k)

    def with_rare_words(self, labels: Array, k: int) -> Array:
        """Cluster again with each node's likeness to each cluster over the whole vocabulary."""
        if not self._words:
            return labels
        words, members = self._words[0], memberships(labels, k)
        rarity = (words.sum(axis=0) + 1e-3) ** -0.5
        likeness = words @ (words.T @ members * rarity[:, None])
        likeness -= members * (words.power(2) @ rarity)[:, None]  # a node is no witness for itself
        likeness /= members.sum(axis=0)
        likeness -= likeness.mean(axis=1, keepdims=True)
        likeness -= likeness.mean(axis=0) * (np.diff(words.indptr) > 0)[:, None]
        likeness = unit_rows(self._smoothed(unit_rows(likeness)))
        likeness *= np.sqrt(self.points.var(axis=0).sum()) / 2
        return discriminant(np.hstack([self.points, likeness - likeness.mean(axis=0)]), labels, k)

    def _columns(self, block: Block) -> Array:
        if not self.smoothing:
            return block.columns
        if block.wide:  # level the components, so that the links decide which stand out
            columns = unit_rows(
                self._smoothed(unit_rows(block.columns / block.columns.std(axis=0)))
            )
        else:
            columns = self._smoothed(block.columns)
        columns -= columns.mean(axis=0)
        columns *= np.linalg.norm(block.columns) / (np.linalg.norm(columns) + 1e-12)
        return columns

    def _smoothed(self, own: Array) -> Array:
        columns = own
        for _ in range(math.ceil(math.log(LEFT_OUT, self.smoothing))):
            columns = self._spread @ columns
            columns += own
        return columns
