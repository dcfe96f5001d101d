"""Any attributes in formats that hold only scalars, and back.

A column of one scalar type is written as it is, for Gephi and other programs to use. Any other
column is written as JSON text. A *manifest* in the file says which is which:

    {"sigspec": 1, "multigraph": false, "json_ids": false, "graph": {graph attributes},
     "nodes": {name in the file: [real name, is JSON]}, "edges": {likewise}}

The real name null stands for the keys of a multigraph. Every release reads every earlier format.
"""

from __future__ import annotations

import datetime
import json
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Mapping
from itertools import count
from numbers import Number
from typing import Any

import numpy as np

from nx_sigspec.files.links import empty_graph

FORMAT = 1

# GEXF has no graph attributes but the name.
_MANIFEST_HOME = {"graphml": "sigspec", "gml": "sigspec", "gexf": "name"}
# Names that NetworkX's writers or readers would take for their own.
_RESERVED = {
    "graphml": "key node_for_adding self",
    "gml": "id label source target key node_for_adding u_for_edge v_for_edge self",
    "gexf": "id pid start end parents spells slices type key networkx_key node_for_adding "
    "u_for_edge v_for_edge self",
}
_UNSAFE_TEXT = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|\A(?:\[\]|\(\))\Z")
_TAGS: dict[str, Callable[[Any], Any]] = {
    "$dict": dict,
    "$tuple": tuple,
    "$set": set,
    "$frozenset": frozenset,
}


def plain_value(value: Any) -> Any:
    """Python's own types for NumPy's, None for a missing value, ISO text for a date."""
    if type(value) in (str, int, float, bool):
        return value
    pandas = sys.modules.get("pandas")
    if pandas and (value is pandas.NA or value is pandas.NaT):
        return None
    if isinstance(value, np.datetime64):
        return None if np.isnat(value) else str(value)
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Number) and not isinstance(value, int | complex):
        return float(value)  # type: ignore[arg-type]
    return value


def _tagged(value: Any) -> Any:
    """JSON has no tuples or sets, and only text keys."""
    value = plain_value(value)
    if isinstance(value, list):
        return value if set(map(type, value)) <= {int, float} else list(map(_tagged, value))
    if isinstance(value, Mapping):
        if all(isinstance(key, str) and key not in _TAGS for key in value):
            return {key: _tagged(item) for key, item in value.items()}
        return {"$dict": [[_tagged(key), _tagged(item)] for key, item in value.items()]}
    if isinstance(value, tuple):
        return {"$tuple": list(map(_tagged, value))}
    if isinstance(value, set | frozenset):
        tag = "$set" if isinstance(value, set) else "$frozenset"
        return {tag: sorted(map(_tagged, value), key=repr)}
    if value is None or isinstance(value, str | int | float):
        return value
    raise TypeError(f"a {type(value).__name__} cannot be written to a file")


def _untagged(record: dict[str, Any]) -> Any:
    tag = next(iter(record), "")
    return _TAGS[tag](record[tag]) if tag in _TAGS else record


_from_json = json.JSONDecoder(object_hook=_untagged).decode


def _to_json(value: Any, *owner: Any) -> str:
    try:
        text = json.dumps(_tagged(value))
    except (TypeError, RecursionError) as error:
        raise TypeError(f"{owner[0].format(*owner[1:])}: {error}") from None
    return "[ ]" if text == "[]" else text  # which NetworkX's GML reader would turn into a list


def pack(G: Any, kind: str) -> Any:
    """A copy of `G` that NetworkX's writer for `kind` takes whole."""
    json_ids = not all(isinstance(node, str) and not _UNSAFE_TEXT.search(node) for node in G)
    ids = {node: _to_json(node, "node {!r}", node) if json_ids else str(node) for node in G}
    if len(set(ids.values())) < len(ids):
        raise ValueError("two nodes would get the same id in the file")
    edges = list(G.edges)
    edge_records = [G.edges[edge] for edge in edges]
    if G.is_multigraph() and any(
        list(G[u][v]) != list(range(len(G[u][v]))) for u, v in set(G.edges())
    ):
        edge_records = [{**G.edges[edge], None: edge[2]} for edge in edges]
    node_data, node_columns = _pack_records("node", list(G), list(G.nodes.values()), kind)
    edge_data, edge_columns = _pack_records("edge", edges, edge_records, kind)
    for name, value in G.graph.items():
        _to_json(value, "graph attribute {!r}", name)

    packed = empty_graph(G.is_directed(), G.is_multigraph())
    packed.add_nodes_from(zip(ids.values(), node_data, strict=True))
    packed.add_edges_from(
        (ids[edge[0]], ids[edge[1]], data) for edge, data in zip(edges, edge_data, strict=True)
    )
    manifest = {
        "sigspec": FORMAT,
        "multigraph": G.is_multigraph(),
        "json_ids": json_ids,
        "graph": G.graph,
        "nodes": node_columns,
        "edges": edge_columns,
    }
    packed.graph[_MANIFEST_HOME[kind]] = _to_json(manifest, "an attribute name")
    return packed


def _pack_records(
    what: str, owners: list[Any], records: list[Any], kind: str
) -> tuple[list[dict[str, Any]], dict[str, list[Any]]]:
    columns: dict[Any, dict[int, Any]] = defaultdict(dict)
    for position, record in enumerate(records):
        for name, value in record.items():
            if (value := plain_value(value)) is not None:
                columns[name][position] = value

    packed: list[dict[str, Any]] = [{} for _ in records]
    manifest: dict[str, list[Any]] = {}
    for name, column in columns.items():
        values = list(column.values())
        scalar = _scalar_type(values, kind)
        stored = name
        if kind == "gexf" and name == "viz" and all(map(_is_gephi_style, values)):
            scalar = dict
        elif not _keeps_name(name, scalar, kind):
            stem = "x_" + re.sub(r"\W", "_", str(name), flags=re.ASCII)
            spellings = (stem + "_" * extra for extra in count())
            stored = next(s for s in spellings if s not in columns and s not in manifest)
        manifest[stored] = [name, scalar is None]
        for position, value in column.items():
            owner = "{} {!r}, attribute {!r}", what, owners[position], name
            packed[position][stored] = scalar(value) if scalar else _to_json(value, *owner)
    return packed, manifest


def _scalar_type(values: list[Any], kind: str) -> type | None:
    """The one type in which the format holds all of `values` exactly."""
    types = set(map(type, values))
    if types == {str}:
        return None if any(map(_UNSAFE_TEXT.search, values)) else str
    if types == {bool}:
        return None if kind == "gml" else bool
    if not types <= {int, float}:
        return None
    limit = 2**53 if float in types else 2**31 if kind == "gml" else 2**63
    if any(type(value) is int and abs(value) >= limit for value in values):
        return None
    return float if float in types else int


def _keeps_name(name: Any, scalar: type | None, kind: str) -> bool:
    if not isinstance(name, str) or name in _RESERVED[kind].split() or _UNSAFE_TEXT.search(name):
        return False
    if kind == "gexf":
        return scalar in {"weight": (int, float), "label": (str,), "viz": ()}.get(name, (scalar,))
    return kind != "gml" or bool(re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII))


def _is_gephi_style(viz: Any) -> bool:
    """Whether GEXF's own elements for colour, size and position hold all of `viz`."""
    parts = {"color": set("rgba"), "position": set("xyz"), "size": float, "thickness": float}
    return (isinstance(viz, dict) and bool(viz)) and all(
        parts.get(key) == (set(part) if isinstance(part, dict) else type(part))
        for key, part in viz.items()
    )


def take_manifest(G: Any, kind: str) -> str | None:
    text = G.graph.get(_MANIFEST_HOME[kind])
    if not (isinstance(text, str) and text.startswith('{"sigspec"')):
        return None
    del G.graph[_MANIFEST_HOME[kind]]
    if kind == "gml":  # where the writer puts the ids
        for node, data in G.nodes(data=True):
            data["id"] = data.pop("label", node)
    elif kind == "gexf":
        del G.graph["mode"]
    return text


def unpack(packed: Any, manifest_text: str) -> Any:
    """The graph that was given to `pack`, with whatever another program has added since."""
    try:
        manifest = _from_json(manifest_text)
        if manifest["sigspec"] > FORMAT:
            raise ValueError(f"format {manifest['sigspec']} needs a newer nx-sigspec")
        G = empty_graph(packed.is_directed(), manifest["multigraph"] or packed.is_multigraph())
        G.graph.update(manifest["graph"], **packed.graph)
        nodes = {}
        for stored, data in packed.nodes(data=True):
            text = stored if "id" in manifest["nodes"] else data.pop("id", stored)
            nodes[stored] = _from_json(text) if manifest["json_ids"] else text
            if "label" not in manifest["nodes"] and data.get("label") == text:
                del data["label"]
            G.add_nodes_from([(nodes[stored], _unpack_record(data, manifest["nodes"]))])
        if len(G) < len(packed):
            raise ValueError("two nodes have the same id")
        for u, v, data in packed.edges(data=True):
            if "id" not in manifest["edges"]:
                data.pop("id", None)
            record = _unpack_record(data, manifest["edges"])
            key = [record.pop(None, None)] if G.is_multigraph() else []
            G.add_edges_from([(nodes[u], nodes[v], *key, record)])
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        raise ValueError(f"cannot restore what write_graph stored: {error}") from None
    return G


def _unpack_record(data: dict[str, Any], columns: dict[str, list[Any]]) -> dict[Any, Any]:
    record = {}
    for stored, value in data.items():
        name, is_json = columns.get(stored, (stored, False))
        record[name] = _from_json(value) if is_json else value
    return record
