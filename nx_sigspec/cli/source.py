"""The network that a command works on."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from nx_sigspec.files.links import Links
from nx_sigspec.files.read import read_file
from nx_sigspec.files.tables import TableOptions
from nx_sigspec.network import Network

_SIGNS = {"+": 1, "positive": 1, "-": -1, "negative": -1, 1: 1, -1: -1}


class Source:
    """A file as a `Network` or a NetworkX graph. A table needs no graph on its way to arrays."""

    def __init__(self, path: str, arguments: Namespace) -> None:
        self.path = path
        options = TableOptions(**{name: vars(arguments)[name] for name in vars(TableOptions())})
        self._found = read_file(
            path,
            arguments.nodes,
            arguments.directed,
            options,
            arguments.encoding,
            arguments.progress,
        )
        if getattr(arguments, "signed", False):
            self._found = _with_signs(self._found)
        self._links = self._found.merged() if isinstance(self._found, Links) else None
        self.nodes: Sequence[Hashable] = self._links.nodes if self._links else list(self._found)
        self.weight_name = (self._links and self._links.weight_name) or "weight"

    @cached_property
    def graph(self) -> Any:
        return self._links.to_networkx() if self._links else self._found

    def graph_with(self, store: Callable[[Any], object]) -> Any:
        store(self.graph)
        return self.graph

    @cached_property
    def network(self) -> Network:
        if self._links:
            return Network.from_raw(None, self._links.to_raw(), "weight")
        return Network(self.graph)

    def with_lengths(self, distance: str) -> Network:
        """Of repeated rows the shortest stands, so they are not summed."""
        if self._links:
            return Network.from_raw(None, self._found.to_raw(), None, distance)
        return Network(self.graph, weight=None, distance=distance)

    @cached_property
    def layers(self) -> list[Hashable]:
        if self._links:
            names = self._links.columns.get("layer", ())
        else:
            names = [name for *_, name in self.graph.edges(data="layer")]
        return [name for name in dict.fromkeys(names) if name is not None]

    @cached_property
    def columns(self) -> dict[str, Sequence[Any]]:
        """The node attributes, in the order of `nodes`."""
        if self._links:
            return self._links.node_columns
        records = list(self.graph.nodes.values())
        names = dict.fromkeys(name for record in records for name in record)
        return {name: [record.get(name) for record in records] for name in names}

    def by_node(self, option: str, name: str) -> dict[Hashable, Any]:
        """The values of one attribute, without its gaps."""
        if name not in self.columns:
            held = ", ".join(map(repr, self.columns)) or "none; give a table with --nodes"
            raise ValueError(f"{option} {name}: the nodes' attributes are {held}")
        pairs = zip(self.nodes, self.columns[name], strict=True)
        return {node: value for node, value in pairs if value is not None}

    @cached_property
    def names(self) -> dict[Hashable, Any]:
        """Where ids are mere numbers, files hold a name or label that tells nodes apart."""
        for column in ("name", "Name", "label", "Label"):
            if column in self.columns:
                names = {node: str(name) for node, name in self.by_node("", column).items()}
                if len(set(names.values())) > 0.9 * len(self.nodes):
                    return names if any(map(str.__ne__, map(str, names), names.values())) else {}
        return {}

    def describe(self) -> str:
        network = self.network
        facts = [
            f"{len(network):,} nodes",
            f"{network.edges.source.size:,} edges",
            "directed" if network.directed else "undirected",
            "unweighted" if network.edges.weight is None else "weighted",
        ]
        if self.weight_name.lower() != "weight":
            facts[-1] = f"weighted by {self.weight_name!r}"
        if len(self.layers) > 1:
            facts.append(f"{len(self.layers):,} layers")
        if self._links and (repeats := self._found.source.size - self._links.source.size):
            facts.append(f"repeated rows summed: {repeats:,}")
        if self._links and (blanks := self._links.blank_weights):
            facts.append(f"empty weights taken as 1: {len(blanks):,} (first on line {blanks[0]})")
        linked = np.zeros(len(network), bool)
        linked[network.edges.source] = linked[network.edges.target] = True
        if not linked.all():
            facts.append(f"nodes without links: {(~linked).sum():,}")
        return f"{self.path}: {', '.join(facts)}"


def _with_signs(found: Any) -> Any:
    """Many files keep the sign beside the weight, under the name "sign"."""

    def signed(weight: Any, sign: Any) -> Any:
        factor = _SIGNS.get(sign.lower() if isinstance(sign, str) else sign)
        if sign is not None and factor is None:
            raise ValueError(f"--signed: the sign {sign!r} is none of +, -, 1 and -1")
        return weight if sign is None else factor * abs(weight)

    if isinstance(found, Links):
        for name, signs in found.columns.items():
            if name.lower() == "sign":
                return replace(found, weight=np.array(list(map(signed, found.weight, signs))))
    else:
        for *_, data in found.edges(data=True):
            if (sign := data.get("sign", data.get("Sign"))) is not None:
                data["weight"] = signed(data.get("weight", 1), sign)
    return found
