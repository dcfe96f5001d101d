"""`Network`: a graph converted once, with its nodes numbered in the order of their labels."""

from __future__ import annotations

import sys
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeVar, cast

import numpy as np

from nx_sigspec.network.csr import Csr, build_csr
from nx_sigspec.network.edges import Edges, RawGraph, read_lengths, read_weights
from nx_sigspec.network.from_igraph import read_igraph
from nx_sigspec.network.from_networkx import read_networkx
from nx_sigspec.network.from_scipy import read_scipy
from nx_sigspec.runtime import Array

_Derived = TypeVar("_Derived")


class Network:
    """A snapshot of a graph, converted once for many calls.

    Parameters
    ----------
    G : NetworkX graph or view, igraph.Graph, or square SciPy sparse array
        A matrix is directed unless symmetric up to rounding. Its entries go by the name "weight".
    weight : str or None
        The edge attribute that holds strengths. An edge without it has strength 1.
    distance : str or None
        The edge attribute that holds lengths. An edge without it has length 1.

    Attributes
    ----------
    nodes : sequence
        The nodes in the graph's order.
    directed : bool
    """

    # Inside the package a node is a *number*: its position in `sorted_nodes`. That makes every
    # result independent of the order in which the graph was built.
    nodes: Sequence[Hashable]
    sorted_nodes: Sequence[Hashable]
    numbers: Array  # of `nodes`, so `by_number[numbers]` is in the graph's order
    edges: Edges  # between numbers
    directed: bool
    multigraph: bool  # a NetworkX multigraph class; igraph graphs may have parallel edges too
    graph: Any  # the caller's object, for writing attributes back

    def __init__(self, G: Any, *, weight: Any = "weight", distance: Any = None) -> None:
        if isinstance(G, Network):
            vars(self).update(vars(as_network(G, weight=weight, distance=distance)))
        else:
            self._fill(G, read_raw(G, keep_zeros=distance is not None), weight, distance)

    @classmethod
    def from_raw(cls, G: Any, raw: RawGraph, weight: Any, distance: Any = None) -> Network:
        network = cls.__new__(cls)
        network._fill(G, raw, weight, distance)
        return network

    def _fill(self, G: Any, raw: RawGraph, weight: Any, distance: Any) -> None:
        self.graph, self.nodes = G, raw.nodes
        self.directed, self.multigraph = raw.directed, raw.multigraph
        self.weight, self.distance = weight, distance
        self.edges = Edges(
            raw.source, raw.target, read_weights(raw, weight), read_lengths(raw, distance)
        )
        self.numbers = np.arange(len(raw.nodes), dtype=np.int32)
        self.sorted_nodes = raw.nodes
        order = _label_order(raw.nodes)
        if order is not None:
            self.numbers[order] = np.arange(len(order))
            self.sorted_nodes = list(map(raw.nodes.__getitem__, order))
            self.edges = self.edges.renumber(self.numbers)
        self._derived: dict[Hashable, Any] = {}

    def __len__(self) -> int:
        return len(self.nodes)

    def __repr__(self) -> str:
        kind = "directed" if self.directed else "undirected"
        return f"<Network: {len(self):,} nodes, {self.edges.source.size:,} {kind} edges>"

    def __getstate__(self) -> dict[str, Any]:
        """A pickle, and so a pickled result, leaves out the caller's graph and its attributes."""
        names = {key: None for key in ("weight", "distance") if callable(getattr(self, key))}
        return vars(self) | names | {"graph": None, "_derived": {}}

    def with_edges(self, edges: Edges, *, directed: bool | None = None) -> Network:
        """The same nodes with other edges."""
        other = Network.__new__(Network)
        vars(other).update(vars(self), edges=edges, _derived={})
        other.directed = self.directed if directed is None else directed
        return other

    def derived(self, key: Hashable, build: Callable[[], _Derived]) -> _Derived:
        """`build()`, computed once per network. Nobody may change what it returns."""
        if key not in self._derived:
            self._derived[key] = build()
        return cast("_Derived", self._derived[key])

    @cached_property
    def number_of(self) -> dict[Hashable, int]:
        return dict(zip(self.sorted_nodes, range(len(self)), strict=True))

    def by_node(self, by_number: Array) -> dict[Hashable, Any]:
        """A dict of Python values in the graph's order."""
        return dict(zip(self.nodes, by_number[self.numbers].tolist(), strict=True))

    def edge_name(self, position: int) -> str:
        ends = self.edges.source[position], self.edges.target[position]
        return repr(tuple(self.sorted_nodes[end] for end in ends))

    def adjacency(self, *, symmetric: bool = False) -> Csr:
        """Out-neighbours and summed strengths; a loop stands once. `symmetric` drops direction."""
        source, target, weight, _ = self.edges
        mirror = symmetric or not self.directed
        return self.derived(
            ("adjacency", mirror),
            lambda: build_csr(len(self), source, target, weight, mirror=mirror),
        )

    def lengths(self, *, reverse: bool = False) -> Csr:
        """Out-neighbours (in-neighbours with `reverse`) and the shortest length to each."""
        mirror = not self.directed
        reverse = reverse and self.directed

        def build() -> Csr:
            edges = self.edges
            if edges.length is not None and np.isnan(edges.length).any():
                edges = edges.select(~np.isnan(edges.length))
            ends = (edges.target, edges.source) if reverse else (edges.source, edges.target)
            return build_csr(len(self), *ends, edges.length, mirror=mirror, shortest=True)

        return self.derived(("lengths", reverse), build)

    def refuse_negative_weights(self, advice: str) -> None:
        weight = self.edges.weight
        if weight is not None and (weight < 0).any():
            position = int((weight < 0).argmax())
            raise ValueError(
                f"edge {self.edge_name(position)} has the negative weight "
                f"{weight[position]:g}; {advice}"
            )


def as_network(G: Any, *, weight: Any = "weight", distance: Any = None) -> Network:
    """`G` with exactly the strengths and lengths asked for; None asks for none."""
    if not isinstance(G, Network):
        return Network(G, weight=weight, distance=distance)
    held_strengths = isinstance(weight, str) and weight == "weight"
    for option, asked, held in (
        ("weight", None if held_strengths else weight, G.weight),
        ("distance", distance, G.distance),
    ):
        if not (asked is None or asked is held or (isinstance(held, Hashable) and asked == held)):
            raise ValueError(
                f"{option}={asked!r}, but this Network was built with {option}={held!r}"
            )
    strengths = None if weight is None else G.edges.weight
    lengths = None if distance is None else G.edges.length
    if strengths is G.edges.weight and lengths is G.edges.length:
        return G
    return G.derived(
        ("without", weight is None, distance is None),
        lambda: G.with_edges(G.edges._replace(weight=strengths, length=lengths)),
    )


def is_layer_mapping(value: Any) -> bool:
    return isinstance(value, Mapping) and not hasattr(value, "tocsr")  # a DOK array is a dict


def graph_library(G: Any) -> str:
    """ "networkx", "igraph" or "scipy". A library that is not loaded cannot have made `G`."""
    for name in ("networkx", "igraph"):
        if isinstance(G, getattr(sys.modules.get(name), "Graph", ())):
            return name
    if "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(G):
        return "scipy"
    raise TypeError(
        "expected a NetworkX graph, an igraph.Graph, a SciPy sparse array or a Network, "
        f"not {type(G).__name__}"
    )


def read_raw(G: Any, *, keep_zeros: bool = False) -> RawGraph:
    library = graph_library(G)
    if library == "scipy":
        return read_scipy(G, keep_zeros)
    return read_networkx(G) if library == "networkx" else read_igraph(G)


def _label_order(nodes: Sequence[Any]) -> list[int] | None:
    """Positions by ascending label; None if they ascend already, or cannot be compared."""
    if isinstance(nodes, range):
        return None
    positions = list(range(len(nodes)))
    for key in (nodes.__getitem__, lambda i: (type(nodes[i]).__name__, nodes[i])):
        try:
            order = sorted(positions, key=key)
        except TypeError:
            continue
        return None if order == positions else order
    return None
