"""Edge lengths as NetworkX's centralities read them."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np

from nx_sigspec.network import Network, as_network

# What an infinite length does to each measure.
CLOSENESS = "a node with a shortest path across it has closeness 0"
HARMONIC = "paths across it add nothing"
BETWEENNESS = "paths cross it only where there is no other way"


def with_lengths(G: Any, distance: Any, *, backwards: bool = False) -> Network:
    """The lengths that NetworkX meets as it searches, or as it searches `backwards`.

    An undirected edge that may have another length each way becomes two arcs.
    """
    if distance is None or not (has_two_sides(G) or (callable(distance) and is_networkx(G))):
        return as_network(G, weight=None, distance=distance)
    if G.is_directed():  # NetworkX reverses the graph, and so the ends that the function gets
        length = (lambda u, v, data: distance(v, u, data)) if backwards else distance
        return Network(G, weight=None, distance=length)
    network = Network(G.to_directed(as_view=True), weight=None, distance=distance)
    network.graph = G
    return flipped(network) if backwards else network


def is_networkx(G: Any) -> bool:
    return hasattr(G, "adj")


def has_two_sides(G: Any) -> bool:
    """An undirected view of a directed graph shows each of two opposite edges from its own end."""
    if not is_networkx(G) or G.is_directed() or not hasattr(G, "_graph"):
        return False
    return G._graph.is_directed() or has_two_sides(G._graph)


def flipped(network: Network) -> Network:
    edges = network.edges
    return network.with_edges(edges._replace(source=edges.target, target=edges.source))


def warn_of_infinite_lengths(network: Network, consequence: str) -> None:
    length = network.edges.length
    if length is not None and np.isinf(length).any():
        edge = network.edge_name(int(np.isinf(length).argmax()))
        message = f"edge {edge} has an infinite length, so {consequence}"
        warnings.warn(message, RuntimeWarning, stacklevel=3)


def refuse_zero_lengths(network: Network) -> None:
    length = network.edges.length
    if length is not None and not length.all():
        raise ValueError(
            f"edge {network.edge_name(int((length == 0).argmax()))} has length 0; betweenness "
            "needs lengths above zero, or there is no counting the shortest paths"
        )


def add_exactly(lengths: Any) -> bool:
    """Whether all are multiples of a power of two in which their sum fits a float."""
    unit = np.spacing(2 * lengths.sum())
    return not (np.rint(lengths / unit) * unit != lengths).any()


def were_exact(network: Network) -> bool:
    """Whether the lengths were fractions or decimals, whose ties our floats would blur."""
    G, key, length = network.graph, network.distance, network.edges.length
    if length is None or not is_networkx(G) or not (length != np.rint(length)).any():
        return False
    if callable(key):
        given = (key(u, v, G.adj[u][v]) for u, v in G.edges())
    else:
        given = (value for *_, value in G.edges(data=key))
    return not any(isinstance(value, float | np.floating) for value in given)
