"""`method="auto"`: cluster several views of the trusted sources, and keep what fits them best."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from nx_sigspec.hybrid.columns import attribute_blocks, dissimilarity_block
from nx_sigspec.hybrid.layers import pooled, structure, tempered_links
from nx_sigspec.hybrid.model import OPT, Model, Verdict
from nx_sigspec.hybrid.report import Choice
from nx_sigspec.hybrid.tables import Attribute
from nx_sigspec.hybrid.trust import trusted_sources
from nx_sigspec.hybrid.views import View, attribute_view
from nx_sigspec.network import Network
from nx_sigspec.runtime import Array, Progress, Workers

SMOOTHINGS = (0.5, 0.85)
LADDER = (*range(2, 11), 12, 14, 17, 20, 24, 29, 35, 42, 50, 60)
PATIENCE = 3


class Candidate(NamedTuple):
    labels: Array
    verdict: Verdict
    smoothing: float
    score: float


class Auto:
    def __init__(
        self,
        layers: dict[Hashable, Network],
        attributes: list[Attribute],
        dissimilarities: dict[Hashable, Array],
        ks: Sequence[int] | None,
        seed: int,
        workers: Workers,
    ) -> None:
        self._seed, self._best = seed, dict[int, Candidate]()
        self._n = n = len(next(iter(layers.values())))
        k = ks[-1] if ks else None
        blocks = attribute_blocks(attributes, seed)
        blocks += [dissimilarity_block(*item, seed) for item in dissimilarities.items()]
        links = {name: tempered_links(layer) for name, layer in layers.items()}
        self._layers, eigenvectors, blocks = trusted_sources(
            {name: matrix for name, matrix in links.items() if matrix.nnz},
            [block for block in blocks if block.columns.any()],
            k,
            seed,
            workers,
        )
        self._model = Model(list(self._layers.values()), blocks)
        self._wide = any(block.wide for block in blocks)
        self._views = [attribute_view(blocks, seed)] if blocks else []
        if self._layers and not self._links_mislead(min(k or 6, n)):
            mixed = pooled(self._layers.values())
            if blocks:
                self._views += workers.map(
                    partial(attribute_view, blocks, seed, mixed), OPT.get("al", SMOOTHINGS)
                )
            eigenvectors = eigenvectors or [structure(mixed, k or 16, seed, tested=False)]
            self._views.append(View(np.hstack(eigenvectors)))
            if blocks and not self._wide:
                self._views.append(View(np.hstack([*eigenvectors, self._views[1].points])))
        self._views = self._views or [View(np.zeros((n, 1), np.float32))]
        self.points = self._views[-1].points

    def _links_mislead(self, k: int) -> bool:
        if not any(block.wide and block.coherent for block in self._model.blocks):
            return False
        labels = self._model.refine(self._views[0].cluster(k, self._seed), k, tempered=False)
        verdict = self._model.judge(labels, k)
        return verdict.link_information < verdict.entropy * 0.4

    def candidates(self, view: View, k: int) -> list[Candidate]:
        start = view.cluster(k, self._seed)
        found = []
        for refined, labels in enumerate([start, self._model.refine(start, k)]):
            if np.unique(labels).size == k:
                verdict = self._model.judge(labels, k)
                if self._wide:
                    score = (verdict.link_information + verdict.attribute_information) * (
                        0.97 if refined and len(self._views) > 1 else 1
                    )
                else:
                    score = verdict.gain - verdict.entropy
                found.append(Candidate(labels, verdict, view.smoothing, score))
        return found

    def _solve(self, k: int, workers: Workers) -> Candidate:
        if k not in self._best:
            found = workers.map(partial(self.candidates, k=k), self._views)
            self._best[k] = max((c for some in found for c in some), key=lambda c: c.score)
        return self._best[k]

    def partition(self, k: int) -> Array:
        return self._solve(k, Workers(1)).labels

    def choose(self, ks: Sequence[int] | None, workers: Workers, progress: Progress) -> Choice:
        scores = {}
        for k in ks or [k for k in LADDER if k <= max(2, self._n // 3)]:
            verdict = self._solve(k, workers).verdict
            scores[k] = verdict.gain - verdict.entropy
            progress.advance()
            if ks is None and max(scores, key=scores.get) not in list(scores)[-PATIENCE:]:
                break
        k = max(scores, key=scores.get)
        best = self._best[k]
        shares = [{name: 1.0} for name in self._layers] + [b.credit for b in self._model.blocks]
        credit = [
            (name, share * float(information))
            for sources, information in zip(shares, best.verdict.information, strict=True)
            for name, share in sources.items()
        ]
        return Choice(k, list(scores), credit, best.smoothing)
