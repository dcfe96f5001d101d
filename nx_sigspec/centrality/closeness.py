"""Closeness and harmonic centrality, with NetworkX's conventions."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from itertools import compress
from typing import Any

import numpy as np

from nx_sigspec.centrality.distances import distance_sums
from nx_sigspec.centrality.lengths import (
    CLOSENESS,
    HARMONIC,
    has_two_sides,
    warn_of_infinite_lengths,
    with_lengths,
)
from nx_sigspec.centrality.routes import routes_of
from nx_sigspec.centrality.sweep import Run
from nx_sigspec.network import Network
from nx_sigspec.runtime import Array


def closeness_centrality(
    G: Any,
    u: Hashable | None = None,
    *,
    distance: Any = None,
    wf_improved: bool = True,
    sp: Mapping[Hashable, Mapping[Hashable, float]] | None = None,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Any:
    """The reciprocal of each node's mean distance from the nodes that can reach it.

    Parameters
    ----------
    G : graph
        A NetworkX graph, an igraph.Graph, a SciPy sparse array or a Network.
    u : node, optional
        Give this node's value alone.
    distance : str or function, optional
        The edge attribute that holds lengths. By default every edge has length 1.
    wf_improved : bool
        Multiply by the share of the other nodes that can reach the node.
    sp : dict of dicts, optional
        Known distances, `sp[source][target]`, to use in place of a search.
    n_jobs : int, optional
        Threads; by default, one per core.
    progress : bool, optional
        Whether to draw a bar; by default, only for long work that someone is watching.

    Returns
    -------
    dict, or float if `u` is given
    """
    network = with_lengths(G, distance if sp is None else None, backwards=True)
    if u is not None and not _holds(network, u):
        from networkx import NodeNotFound

        raise NodeNotFound(f"node {u!r} is not in the graph")
    wanted = _selected(network, u)
    if sp is None:
        warn_of_infinite_lengths(network, CLOSENESS)
        run = Run("closeness", n_jobs, progress)
        joined, total = distance_sums(routes_of(network), wanted, np.ones_like(wanted), run)
    else:
        joined, total = _known_sums(network, wanted, sp)
    values = closeness_from_sums(joined, total, len(network) - 1 if wf_improved else joined)
    return network.by_node(values) if u is None else values[wanted].item()


def harmonic_centrality(
    G: Any,
    nbunch: Any = None,
    *,
    distance: Any = None,
    sources: Any = None,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> dict[Hashable, float]:
    """The sum of the reciprocals of each node's distances from the other nodes.

    Parameters
    ----------
    G : graph
        A NetworkX graph, an igraph.Graph, a SciPy sparse array or a Network.
    nbunch : node or iterable of nodes, optional
        Give the values of these nodes alone. Those not in the graph are skipped.
    distance : str or function, optional
        The edge attribute that holds lengths. By default every edge has length 1.
    sources : node or iterable of nodes, optional
        Count only the distances from these nodes.
    n_jobs, progress
        As in `closeness_centrality`.

    Returns
    -------
    dict
    """
    network = with_lengths(G, distance)
    wanted, origins = _selected(network, nbunch), _selected(network, sources)
    if (callable(distance) or has_two_sides(G)) and wanted.sum() < origins.sum():
        network = with_lengths(G, distance, backwards=True)
    warn_of_infinite_lengths(network, HARMONIC)
    run = Run("harmonic", n_jobs, progress)
    _, total = distance_sums(routes_of(network), wanted, origins, run, harmonic=True)
    shown = wanted[network.numbers]
    values = total[network.numbers[shown]].tolist()
    return dict(zip(compress(network.nodes, shown.tobytes()), values, strict=True))


def closeness_from_sums(joined: Array, total: Array, others: Array | int) -> Array:
    """The reciprocal mean distance, times the share of `others` that are joined to the node."""
    with np.errstate(all="ignore"):
        return np.where((total > 0) & (others > 0), joined / total * (joined / others), 0.0)


def _holds(network: Network, node: Any) -> bool:
    try:
        return node in network.number_of
    except TypeError:  # unhashable
        return False


def _selected(network: Network, nbunch: Any) -> Array:
    """A mask by node number, from what NetworkX calls an nbunch."""
    mask = np.full(len(network), nbunch is None)
    if nbunch is not None:
        try:
            numbers = set(
                map(network.number_of.get, [nbunch] if _holds(network, nbunch) else nbunch)
            )
        except TypeError:
            from networkx import NetworkXError

            raise NetworkXError(f"{nbunch!r} is not in the graph, nor a group of nodes") from None
        mask[[number for number in numbers if number is not None]] = True
    return mask


def _known_sums(
    network: Network, wanted: Array, sp: Mapping[Hashable, Mapping[Hashable, float]]
) -> tuple[Array, Array]:
    joined, total = np.zeros((2, len(network)))
    for number in np.flatnonzero(wanted).tolist():
        node = network.sorted_nodes[number]
        if network.directed:
            lengths = [row[node] for row in sp.values() if node in row]
        else:
            lengths = list(sp[node].values())
        joined[number], total[number] = len(lengths) - 1, sum(lengths)
    return joined, total
