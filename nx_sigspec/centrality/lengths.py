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
    """A function may give an undirected edge another length each way, so both are asked.

    Where NetworkX searches `backwards`, it hands the function an edge's ends in reverse.
    """
    if not (callable(distance) and hasattr(G, "adj")):
        return as_network(G, weight=None, distance=distance)
    length = (lambda u, v, data: distance(v, u, data)) if backwards else distance
    arcs = G if G.is_directed() else G.to_directed(as_view=True)
    network = Network(arcs, weight=None, distance=length)
    network.graph = G
    return network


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
    if length is None or not hasattr(G, "adj") or not (length != np.rint(length)).any():
        return False
    if callable(key):
        given = (key(u, v, G.adj[u][v]) for u, v in G.edges())
    else:
        given = (value for *_, value in G.edges(data=key))
    return not any(isinstance(value, float | np.floating) for value in given)
