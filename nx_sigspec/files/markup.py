"""GraphML, GEXF and GML through NetworkX, mending what its readers refuse or misread."""

from __future__ import annotations

import io
import re
from contextlib import suppress
from typing import Any

import networkx as nx

from nx_sigspec.files.disk import as_text
from nx_sigspec.files.packing import take_manifest, unpack

_GML_TEXT = r'"[^"]*"|#.*'


def read_markup(data: bytearray, kind: str, encoding: str) -> Any:
    try:
        if kind == "gml":
            G = _read_gml(as_text(data, encoding))
        elif kind == "gexf":
            G = nx.read_gexf(io.BytesIO(_with_known_namespace(bytes(data))))
        else:
            G = nx.read_graphml(io.BytesIO(data))
    except (KeyError, IndexError, TypeError, AttributeError, RuntimeError) as error:
        raise ValueError(f"not valid {kind.upper()}: {type(error).__name__} {error}") from None
    except (nx.NetworkXException, SyntaxError, LookupError, ValueError) as error:
        raise ValueError(f"not valid {kind.upper()}: {error}") from None
    if kind != "gml" and (listed := _edges_listed(data)) > G.number_of_edges():
        raise ValueError(
            f"only {G.number_of_edges():,} of its {listed:,} edges can be read: parallel edges "
            "share an id, or it holds several or nested graphs"
        )
    _apply_defaults(G)
    if manifest := take_manifest(G, kind):
        return unpack(G, manifest)
    _find_weights(G)
    return _named_by_label(G) if kind == "gml" else G


def _edges_listed(xml: bytearray) -> int:
    return re.findall(rb"(?s)<(?:!--.*?-->|!\[CDATA\[.*?\]\]>|(e)dge\s)", xml).count(b"e")


def _with_known_namespace(data: bytes) -> bytes:
    """Gephi has spelled its namespaces in several ways; NetworkX knows one for each version."""
    spelling = rb"""(xmlns(?::\w+)?\s*=\s*["'])https?://(?:www\.)?gexf\.net/+1\.[23](?:draft)?"""
    return re.sub(spelling, rb"\1http://gexf.net/1.3", data)


def _read_gml(text: str) -> Any:
    def mend(found: re.Match[str]) -> str:
        if found["opening"]:  # NetworkX refuses repeated edges that the file does not announce
            return f"{found[0]} multigraph 1 "
        return f"{found[0]}." if found["digits"] else found[0]  # it reads 1e-05 as 1

    faults = r"(?P<opening>\bgraph\s*\[)|(?<![\w.])(?P<digits>\d++)(?=[eE][+-]?\d)"
    G = nx.parse_gml(re.sub(f"{_GML_TEXT}|{faults}", mend, text).split("\n"), label=None)
    simple = nx.DiGraph(G) if G.is_directed() else nx.Graph(G)
    return simple if simple.number_of_edges() == G.number_of_edges() else G


def _named_by_label(G: Any) -> Any:
    """GML ids are mere positions, so labels name the nodes wherever they tell them apart."""
    names = {node: str(data["label"]) for node, data in G.nodes(data=True) if "label" in data}
    if len(set(names.values())) == len(G):
        for _, data in G.nodes(data=True):
            del data["label"]
    else:
        names = {node: str(node) for node in G}
        if len(set(names.values())) < len(G):
            raise ValueError("two nodes have the same id, once as a number and once as text")
    return nx.relabel_nodes(G, names)


def _apply_defaults(G: Any) -> None:
    for key, items in (("node_default", G.nodes), ("edge_default", G.edges)):
        defaults = G.graph.pop(key, None)
        if defaults and isinstance(defaults, dict):
            for *_, data in items(data=True):
                data.update(defaults | data)


def _find_weights(G: Any) -> None:
    """Many files call the weight "value" or "Weight", or declare it as text."""
    records = [data for *_, data in G.edges(data=True)]
    for data in records:
        if isinstance(data.get("weight"), str):
            with suppress(ValueError):  # `Network` names the edge whose weight is no number
                data["weight"] = float(data["weight"])
    for name in ("weight", "Weight", "WEIGHT", "value"):
        held = [data for data in records if name in data]
        if held and (name == "weight" or all(type(data[name]) in (int, float) for data in held)):
            for data in held:
                data["weight"] = data[name]
            return
