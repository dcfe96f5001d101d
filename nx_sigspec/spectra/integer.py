"""The integer model: whole vectors whose overlaps reach a threshold exactly at the edges."""

from __future__ import annotations

from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from nx_sigspec.network import as_network
from nx_sigspec.runtime import Array, Progress, Seed, as_seed, thread_count, whole_number
from nx_sigspec.spectra.binary import clique_cover, links_of
from nx_sigspec.spectra.blas import one_blas_thread
from nx_sigspec.spectra.cliques import Groups
from nx_sigspec.spectra.descent import descend, strongest_first
from nx_sigspec.spectra.hinge import Hinge
from nx_sigspec.spectra.spectrum import Spectrum, check_spectrum_attr, fitted_spectrum
from nx_sigspec.spectra.stored import WHOLE_LIMIT
from nx_sigspec.spectra.weighted import check_dim

# A step of the search looks at every pair of nodes.
SEARCH_NODES = 5_000  # past this, the exact spectrum is the sparse one
MAX_NODES_WITH_DIM = 25_000
MAX_SEARCH_WIDTH = 512
# Work is counted in pairs looked at.
WORK_TO_FIT = 3e10
WORK_TO_NARROW = 4e9
WORK_TO_RETRY = 2e8
RETRIES = 6
EXACT_STAGES = ((0.2, 0.0), (0.05, 0.0), (0.01, 0.0))  # margin and leniency
LENIENT_STAGES = ((0.3, 1.0), (0.1, 5.0), (0.03, 20.0))


def integer_spectrum(
    G: Any,
    dim: int | None = None,
    *,
    seed: Seed = 0,
    n_jobs: int | None = None,
    progress: bool | None = None,
    spectrum_attr: str | None = None,
) -> Spectrum:
    """Integer vectors whose overlap reaches a positive integer threshold where nodes are linked.

    Parameters
    ----------
    G : graph
        A directed graph gets out and in vectors. Only which pairs are linked counts: not
        weights, loops or the number of parallel edges.
    dim : int, optional
        The number of channels. By default the spectrum is exact, in as few channels as the
        search reaches; past 5,000 nodes it is sparse and wide, like a binary spectrum.
    seed : int, random generator or None
    n_jobs : int, optional
        The most threads to use. The search needs one.
    progress : bool, optional
        By default a bar shows only for long work on a terminal or in a notebook.
    spectrum_attr : str, optional
        Store the spectrum on the nodes of `G` under this name.

    Returns
    -------
    Spectrum
        Its `wrong_pairs` counts the edges that `to_graph` misses or adds.
    """
    dim = None if dim is None else whole_number("dim", dim)
    thread_count(n_jobs)
    check_spectrum_attr(G, spectrum_attr)
    rng = np.random.default_rng(as_seed(seed))
    network = as_network(G, weight=None)
    n = len(network)
    if dim is not None:
        check_dim(n, dim)
        if n > MAX_NODES_WITH_DIM:
            raise ValueError(
                f"the graph has {n:,} nodes; with dim the limit is {MAX_NODES_WITH_DIM:,}. "
                "Leave dim unset, or use weighted_spectrum"
            )
    with Progress(progress, "Fitting") as bar, one_blas_thread():
        links = links_of(network)
        sides, threshold, wrong = _constructed(links, network.directed, rng, bar), 1, 0
        search, width = _Search(links, len(sides), rng, bar), sides[0].shape[1]
        if dim is not None and dim < width:
            sides, threshold, wrong = search.rounded(search.within(dim))
        elif dim is None and n <= SEARCH_NODES and (fit := search.narrowest(width)):
            whole = search.rounded(fit)
            sides, threshold, wrong = (sides, 1, 0) if whole[2] else whole
    if dim is not None or sides[0].shape[1] <= MAX_SEARCH_WIDTH:
        dense = (side if isinstance(side, np.ndarray) else side.toarray() for side in sides)
        sides = [np.pad(side, [(0, 0), (0, dim - side.shape[1] if dim else 0)]) for side in dense]
    return fitted_spectrum(
        network, sides, spectrum_attr, model="integer", threshold=threshold, wrong_pairs=wrong
    )


def _constructed(
    links: Groups, directed: bool, rng: np.random.Generator, bar: Progress
) -> list[Any]:
    """Sparse vectors that are always exact at threshold 1: a channel per clique, or per target."""
    from scipy.sparse import eye_array

    if not directed:
        return [clique_cover(links, None, rng, bar)[0]]
    n, targets = links.sizes.size, np.unique(links.members)
    return [links.to_scipy(n)[:, targets], eye_array(n, dtype=np.int64, format="csr")[:, targets]]


class _Fit(NamedTuple):
    wrong: int
    sides: Array  # real vectors, or out and in vectors, for a threshold of 1


class _Search:
    """Descents on the hinge loss, with a count of the work they take."""

    def __init__(self, links: Groups, sides: int, rng: np.random.Generator, bar: Progress) -> None:
        self.links, self.rng, self.bar = links, rng, bar
        self.shape = (sides, links.sizes.size)
        self.work = 0.0

    def narrowest(self, width: int) -> _Fit | None:
        """An exact fit in fewer than `width` channels, if one is found."""
        if width <= 1:
            return None
        best = self._widening(min(width - 1, MAX_SEARCH_WIDTH))
        if best.wrong:
            return None
        failed, most_work = 0, self.work + WORK_TO_NARROW
        while (held := best.sides.shape[2]) > failed + 1 and self.work < most_work:
            dim = max(held * 3 // 4, (held + failed) // 2)
            fit = self._descend(strongest_first(best.sides)[..., :dim].copy(), EXACT_STAGES)
            fit = self._retry(fit) if dim == held - 1 else fit
            best, failed = (best, dim) if fit.wrong else (fit, failed)
        return best

    def within(self, dim: int) -> _Fit:
        """The fit with the fewest wrong pairs found in at most `dim` channels."""
        best = self._widening(min(dim, MAX_SEARCH_WIDTH))
        if best.wrong:
            self.work = min(self.work, WORK_TO_FIT / 2)
            best = self._descend(best.sides, LENIENT_STAGES)
        edges = self.links.members.size * self.shape[0] // 2
        return best if best.wrong < edges else _Fit(edges, 0 * best.sides)

    def rounded(self, fit: _Fit) -> tuple[list[Array], int, int]:
        """Whole vectors, threshold and wrong pairs, at the least scale that loses nothing."""
        count, threshold = Hinge(self.links, margin=0.5), 1
        longest = np.square(fit.sides).sum(axis=2).max() + 1
        while True:
            whole = np.rint(fit.sides * np.sqrt(threshold))
            count(whole, threshold)
            if count.wrong <= fit.wrong * 1.001 or 16 * threshold * longest > WHOLE_LIMIT:
                return list(whole.astype(np.int64)), threshold, count.wrong
            threshold *= 2

    def _widening(self, most: int) -> _Fit:
        dim = min(most, 16 if self.shape[1] < 500 else 32)
        while (fit := self._afresh(dim)).wrong and dim < most and self.work < WORK_TO_FIT:
            dim = min(2 * dim, most)
        return self._retry(fit)

    def _retry(self, best: _Fit) -> _Fit:
        """Other starts, where the fit is nearly exact and they are cheap."""
        most_work = self.work + WORK_TO_RETRY
        for _ in range(RETRIES):
            if 0 < best.wrong <= self.shape[1] // 4 + 2 and self.work < most_work:
                best = min(best, self._afresh(best.sides.shape[2]), key=lambda fit: fit.wrong)
        return best

    def _afresh(self, dim: int) -> _Fit:
        return self._descend(self.rng.normal(size=(*self.shape, dim)) / dim**0.25 / 2, EXACT_STAGES)

    def _descend(self, sides: Array, stages: tuple[tuple[float, float], ...]) -> _Fit:
        """The best point on the way. An exact one goes on a little, to leave room for rounding."""
        count, n, dim = sides.shape
        best = _Fit(n * n, sides)
        for margin, leniency in stages:
            hinge, mark, due = Hinge(self.links, margin, leniency), np.inf, 0
            for step, (value, point) in enumerate(islice(descend(hinge, sides, memory=8), 2000)):
                self.work += count * n * n / 2 * (1 + dim / 32)
                self.bar.advance()
                if best.wrong and value < 0.9 * mark:
                    mark, due = value, step + 40
                if hinge.wrong <= best.wrong:
                    due = step + 10 if best.wrong and not hinge.wrong else due
                    best = _Fit(hinge.wrong, point)
                if step >= due or self.work > WORK_TO_FIT + WORK_TO_NARROW:
                    break
            if not best.wrong:
                break
            sides = point
        return best
