"""The binary model: a channel for each clique in a cover of the edges."""

from __future__ import annotations

from typing import Any

import numpy as np

from nx_sigspec.network import Network, as_network
from nx_sigspec.runtime import Array, Progress, Seed, as_seed, thread_count
from nx_sigspec.spectra.cliques import Groups, grow_cliques
from nx_sigspec.spectra.minimum_cover import minimum_cliques
from nx_sigspec.spectra.spectrum import Spectrum, check_spectrum_attr, fitted_spectrum

# What each greedy stage may spend: a fixed number of kernel steps, and more for each edge.
BASE_WORK = 10_000_000
FORCING_WORK, REGROWING_WORK = 30, 5
PATIENCE = 200  # regrowths without a gain


def binary_spectrum(
    G: Any,
    *,
    exact: bool | None = None,
    seed: Seed = 0,
    n_jobs: int | None = None,
    progress: bool | None = None,
    spectrum_attr: str | None = None,
) -> Spectrum:
    """Vectors of 0 and 1, with few channels, that overlap exactly where nodes are linked.

    Parameters
    ----------
    G : undirected graph
        Only which pairs are linked counts: not weights, loops or the number of parallel edges.
    exact : bool, optional
        By default the fewest channels are found and proven where that is cheap. True insists,
        and raises ValueError past its limits. False uses the heuristic alone.
    seed : int, random generator or None
    n_jobs : int, optional
        The most threads to use. The cover needs one.
    progress : bool, optional
        By default a bar shows only for long work on a terminal or in a notebook.
    spectrum_attr : str, optional
        Store the spectrum on the nodes of `G` under this name.

    Returns
    -------
    Spectrum
        Sparse, with the largest cliques first. Its `optimal` says whether it is a proven minimum.
    """
    if exact not in (None, True, False):
        raise TypeError(f"exact must be True, False or None, not {exact!r}")
    thread_count(n_jobs)
    check_spectrum_attr(G, spectrum_attr)
    rng = np.random.default_rng(as_seed(seed))
    network = as_network(G, weight=None)
    if network.directed:
        raise ValueError(
            "a binary spectrum cannot express direction; make the graph undirected, "
            "or use integer_spectrum or weighted_spectrum"
        )
    with Progress(progress, "Covering") as bar:
        vectors, optimal = clique_cover(links_of(network), exact, rng, bar)
    return fitted_spectrum(
        network, [vectors], spectrum_attr, model="binary", threshold=1, optimal=optimal
    )


def links_of(network: Network) -> Groups:
    """Each node's out-neighbours, itself apart."""
    bounds, members, _ = network.adjacency()
    loops = np.flatnonzero(members == np.repeat(np.arange(len(network)), np.diff(bounds)))
    return Groups(bounds - loops.searchsorted(bounds), np.delete(members, loops))


def clique_cover(
    graph: Groups, exact: bool | None, rng: np.random.Generator, bar: Progress
) -> tuple[Any, bool]:
    """A row per node and a column per clique, and whether no cover is smaller."""
    from scipy.sparse import vstack

    is_open = np.ones(graph.members.size, bool)
    most_waste = BASE_WORK + FORCING_WORK * graph.members.size // 2
    seeds = _open_edges(graph, is_open)
    found = [grow_cliques(graph, is_open, *seeds, bar, only_forced=True, most_waste=most_waste)[0]]
    if is_open.any() and exact in (None, True):
        edges = _open_edges(graph, is_open)[0].members.reshape(-1, 2)
        proven = minimum_cliques(graph, edges, bool(exact), bar)
        found.append(grow_cliques(graph, is_open, proven, np.arange(proven.sizes.size), bar)[0])
    optimal = not is_open.any()
    if not optimal:
        found.append(_iterated_greedy(graph, is_open, rng, bar))
    cliques = vstack([part.to_scipy(graph.sizes.size) for part in found], format="csr")
    return cliques[np.argsort(-np.diff(cliques.indptr), kind="stable")].T.tocsr(), optimal


def _open_edges(graph: Groups, is_open: Array) -> tuple[Groups, Array]:
    """Seeds, and an order that starts at the nodes of low degree, which have the least choice."""
    degree = graph.sizes
    owner = np.repeat(np.arange(degree.size, dtype=np.int32), degree)
    once = is_open & (owner < graph.members)
    low, high = owner[once], graph.members[once]
    least = np.minimum(degree[low], degree[high]).clip(max=2**16 - 1).astype(np.uint16)
    seeds = Groups(2 * np.arange(low.size + 1), np.column_stack([low, high]).ravel())
    return seeds, np.argsort(least, kind="stable")


def _iterated_greedy(
    graph: Groups, is_open: Array, rng: np.random.Generator, bar: Progress
) -> Groups:
    """Regrows the cover from its own cliques in other orders, which can only make it smaller."""
    cover, _ = grow_cliques(graph, is_open.copy(), *_open_edges(graph, is_open), bar)
    backwards, idle, most_work = True, 0, BASE_WORK + REGROWING_WORK * graph.members.size // 2
    while most_work > 0 and idle < PATIENCE:
        count = cover.sizes.size
        order = np.arange(count - 1, -1, -1) if backwards else rng.permutation(count)
        cover, work = grow_cliques(graph, is_open.copy(), cover, order, bar)
        most_work -= work + is_open.size // 20
        backwards, idle = not backwards, idle + 1 if cover.sizes.size == count else 0
    return cover
