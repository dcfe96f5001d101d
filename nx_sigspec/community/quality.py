"""What makes a partition good, for any mix of direction, signs and layers."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from nx_sigspec.network import Network
from nx_sigspec.runtime import Array


class _Part(NamedTuple):
    """The edges of one sign in one layer, scaled to a total weight of 1."""

    source: Array
    target: Array
    weight: Array | None  # None means all equal
    directed: bool
    share: float  # in the objective; negative for negative edges

    def sum_by(self, ends: Array, size: int) -> Array:
        sums = np.bincount(ends, self.weight, size)
        return sums / self.source.size if self.weight is None else sums


class Quality:
    """Modularity as a weighted mean over layers, each normalised by its own total weight.

    A layer with negative edges scores (W+ Q+ - W- Q-) / (W+ + W-).
    """

    def __init__(self, layers: Sequence[tuple[Network, float]], resolution: float = 1.0) -> None:
        self.layers = layers
        self.resolution = resolution
        self.n = len(layers[0][0])

    @cached_property
    def _parts(self) -> list[_Part]:
        signs = [(_split_signs(network), share) for network, share in self.layers]
        total = sum(share for parts, share in signs if parts)
        return [
            part._replace(share=part.share * share / total)
            for parts, share in signs
            for part in parts
            if share > 0
        ]

    def modularity(self, labels: Array) -> float:
        score = 0.0
        for part in self._parts:
            tail, head = labels[part.source], labels[part.target]
            inside = tail == head
            internal = inside.mean() if part.weight is None else part.weight[inside].sum()
            outgoing, incoming = part.sum_by(tail, self.n), part.sum_by(head, self.n)
            if not part.directed:
                outgoing = incoming = (outgoing + incoming) / 2
            score += part.share * (internal - self.resolution * (outgoing * incoming).sum())
        return float(score)

    def soft_spectrum(self, labels: Array) -> Any:
        from scipy.sparse import csr_array

        return csr_array((np.ones(self.n), labels, np.arange(self.n + 1)))


def _split_signs(network: Network) -> list[_Part]:
    source, target, weight, _ = network.edges
    if weight is None:
        return [_Part(source, target, None, network.directed, 1.0)] if source.size else []
    if not weight.any():
        return []
    weight = weight / np.abs(weight).max()  # so that no sum overflows
    total = np.abs(weight).sum()
    parts = []
    for keep in (weight > 0, weight < 0):
        if keep.any():
            own = weight[keep].sum()
            ends = source[keep], target[keep]
            parts.append(_Part(*ends, weight[keep] / own, network.directed, own / total))
    return parts
