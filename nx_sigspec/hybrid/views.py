"""The trusted sources as points, in the several ways that may suit them."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import eye_array

from nx_sigspec.hybrid.columns import Block
from nx_sigspec.hybrid.kmeans import kmeans
from nx_sigspec.hybrid.linear import normalised, principal_components, unit_rows
from nx_sigspec.hybrid.model import OPT, discriminant
from nx_sigspec.runtime import Array

STEPS = 10


class View(NamedTuple):
    points: Array
    smoothing: float = 0.0
    wide: bool = False  # the columns are principal components, and only directions matter

    def cluster(self, k: int, seed: int) -> Array:
        if not self.wide:
            return kmeans(self.points, k, seed)
        labels = kmeans(unit_rows(self.points[:, : OPT.get("pk", 2) * k]), k, seed)
        better = discriminant(self.points, labels, k)
        return better if np.bincount(better, minlength=k).all() else labels


def attribute_view(blocks: list[Block], seed: int, links: Any = None, smoothing: float = 0) -> View:
    """The blocks side by side, after personalised PageRank has spread them over the links."""
    parts = [block.columns for block in blocks]
    if smoothing:
        looped = links + OPT.get("loop", 0.3) * eye_array(links.shape[0], dtype=np.float32)
        spread = smoothing * normalised(looped, looped.sum(axis=1))
        parts = [_smoothed(block, spread) for block in blocks]
    points = np.hstack(parts)
    wide = any(block.wide for block in blocks)
    if wide:
        points = principal_components(points, points.shape[1], seed)[1]
    return View(points, smoothing, wide)


def _smoothed(block: Block, spread: Any) -> Array:
    own = block.columns
    if block.wide:  # level the components, so that the links decide which stand out
        own = unit_rows(own / own.std(axis=0) ** OPT.get("wh", 1))
    columns = own
    for _ in range(STEPS):
        columns = spread @ columns
        columns += own
    if block.wide:
        columns = unit_rows(columns)
    columns -= columns.mean(axis=0)
    columns *= np.linalg.norm(block.columns) / (np.linalg.norm(columns) + 1e-12)
    return columns
