"""One mixture model of every source, to refine partitions and to compare them.

A layer is a degree-corrected block model, a category is multinomial and numbers are normal.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from nx_sigspec.hybrid.columns import Block
from nx_sigspec.hybrid.linear import gram, squared_lengths
from nx_sigspec.runtime import Array

ROUNDS = 15
import os

OPT = dict(temper=1)


class Fit(NamedTuple):
    """What one source says under a partition."""

    evidence: Array  # the log-likelihood of each node in each community, up to a constant
    gain: float  # in log-likelihood over having no communities
    parameters: float


class Verdict(NamedTuple):
    """How well a partition fits, in nats per node."""

    entropy: float  # of the labels
    information: Array  # about a node's label, from each layer and then each block alone
    link_information: float  # from the layers together
    attribute_information: float
    gain: float  # in log-likelihood, less the cost of the parameters


class Model(NamedTuple):
    layers: list[Any]
    blocks: list[Block]

    def refine(self, labels: Array, k: int, *, tempered: bool = True) -> Array:
        """Expectation-maximisation from `labels`, in which -1 stands for undecided."""
        shares = memberships(labels, k)
        tempers = [
            _tempers(links, shares) if tempered else np.ones(1, np.float32) for links in self.layers
        ]
        for _ in range(ROUNDS):
            belief = np.tile(_log_sizes(shares), (len(shares), 1))
            for links, temper in zip(self.layers, tempers, strict=True):
                belief += _fit_links(links, shares, temper).evidence
            for block in self.blocks:
                belief += _fit_block(block, shares).evidence
            step = _softmax(belief) - shares
            shares += 0.7 * step  # a full step makes neighbours swap labels for ever
            if np.vdot(step, step) < 1e-4 * len(shares):
                break
        return np.asarray(shares.argmax(axis=1))

    def judge(self, labels: Array, k: int) -> Verdict:
        shares = memberships(labels, k)
        prior, n = _log_sizes(shares), labels.size
        judged = slice(None, None, 1 + n // 20_000)
        gain, information, totals = 0.0, [], []
        for fits in (
            (_fit_links(links, shares, _tempers(links, shares)) for links in self.layers),
            (_fit_block(block, shares) for block in self.blocks),
        ):
            total = np.zeros_like(shares[judged])
            for fit in fits:
                gain += fit.gain - fit.parameters * np.log(n) / 2
                information.append(_information(fit.evidence[judged], prior, labels[judged]))
                total += fit.evidence[judged]
            totals.append(_information(total, prior, labels[judged]))
        return Verdict(
            -float(prior[labels].mean()), np.array(information), totals[0], totals[1], gain / n
        )


def memberships(labels: Array, k: int) -> Array:
    return np.asarray(labels[:, None] == np.arange(k), np.float32)


def discriminant(points: Array, labels: Array, k: int) -> Array:
    """k-means that learns its metric from the spread within the clusters."""
    for _ in range(5):
        labels = _fit_normal(points, memberships(labels, k), 0.1, True).evidence.argmax(axis=1)
    return labels


def _log_sizes(shares: Array) -> Array:
    sizes = shares.sum(axis=0, dtype=np.float64) + 1e-6
    return np.asarray(np.log(sizes / sizes.sum()), np.float32)


def _softmax(scores: Array) -> Array:
    scores -= scores.max(axis=1, keepdims=True)
    np.exp(np.maximum(scores, -30, out=scores), out=scores)
    scores /= scores.sum(axis=1, keepdims=True)
    return scores


def _information(evidence: Array, prior: Array, labels: Array) -> float:
    """How much better than the sizes alone `evidence` predicts the labels, once calibrated."""
    own = np.arange(labels.size), labels
    best = max(np.log(_softmax(prior + evidence / 2**i)[own]).mean() for i in range(-1, 4))
    return max(float(best - prior[labels].mean()), 0)


def _fit_counts(counts: Any, shares: Array) -> tuple[Array, float]:
    """Evidence and gain from what each node counts: its neighbours' labels, or its own value."""
    seen = gram(counts, shares) if isinstance(counts, np.ndarray) else counts.T @ shares
    expected = np.outer(seen.sum(axis=1), seen.sum(axis=0)) / max(seen.sum(), 1e-9)
    ratios = np.log((seen + 1) / (expected + 1))
    return counts @ ratios.astype(np.float32), float((seen * ratios).sum())


def _fit_links(links: Any, shares: Array, tempers: Array) -> Fit:
    evidence, gain = _fit_counts(links @ shares, shares)
    k = shares.shape[1]
    evidence *= tempers[:, None]
    return Fit(evidence, (float(np.vdot(evidence, shares)) if OPT.get("tg") else gain) / 2, k)


def _tempers(links: Any, shares: Array) -> Array:
    """The worth of each node's links as independent witnesses, from 0 to 1.

    Real neighbours agree among themselves more than the block model allows, and a thousand
    links into one clique are one fact. Pearson's statistic measures by how much.
    """
    votes = links @ shares
    degrees = votes.sum(axis=1)
    mixing = gram(shares, votes) + 1
    mixing /= mixing.sum(axis=1, keepdims=True)
    expected = (shares @ mixing.astype(np.float32)) * degrees[:, None]
    active = expected[:, 0] > 1e-9
    pearson = (np.square(votes[active] - expected[active]) / expected[active]).sum()
    further = np.maximum(degrees - 1, 0)
    excess = pearson / max(shares.shape[1] - 1, 1) - np.count_nonzero(active)
    return np.asarray(1 / (1 + further * float(np.clip(excess / (further.sum() + 1), 0, 1))))


def _fit_block(block: Block, shares: Array) -> Fit:
    k = shares.shape[1]
    if block.members is not None:
        return Fit(*_fit_counts(block.members, shares), (k - 1) * block.columns.shape[1])
    if block.known.all():
        return _fit_normal(block.columns, shares, 0.02)
    fit = _fit_normal(block.columns[block.known], shares[block.known], 0.02)
    evidence = np.zeros_like(shares)
    evidence[block.known] = fit.evidence
    return fit._replace(evidence=evidence)


def _fit_normal(points: Array, shares: Array, shrink: float, flat: bool = False) -> Fit:
    """Clusters of one shape, drawn towards a sphere where the points are few."""
    (n, width), sizes = points.shape, shares.sum(axis=0, dtype=np.float64) + 1e-6
    means = gram(shares, points) / sizes[:, None]
    total = gram(points, points) / n
    within = total - (means.T * sizes / n) @ means
    ridge = np.eye(width) * (
        max(shrink, width / n) * np.trace(within if flat else total) / width + 1e-6
    )
    slopes = np.linalg.solve(within + ridge, means.T)
    evidence = points @ slopes.astype(np.float32)
    evidence -= (means.T * slopes).sum(axis=0) / 2
    gain = np.linalg.slogdet(total + ridge)[1] - np.linalg.slogdet(within + ridge)[1]
    return Fit(evidence, n * gain / 2, (sizes.size - 1) * width)
