"""Tables of links and tables of nodes."""

from __future__ import annotations

import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nx_sigspec.files import header as headers
from nx_sigspec.files.cells import are_numbers, is_number, number_column, value_column
from nx_sigspec.files.disk import warn
from nx_sigspec.files.header import find_column, numbered, plain
from nx_sigspec.files.links import Links
from nx_sigspec.files.sheet import Sheet
from nx_sigspec.runtime import Array

# In order of preference.
_WEIGHT_NAMES = (
    *("weight", "weights", "edgeweight", "w", "wt", "strength", "value", "count", "frequency"),
    *("freq", "n", "score", "amount", "rating", "sign", "gewicht", "poids", "peso"),
)
_NODE_ID_NAMES = ("id", "node", "nodeid", "vertex", "name", "label")
_ROW_ID_NAMES = {"", "id", "edgeid", "index", "row", "key", "column1"}
_NOT_WEIGHT_NAMES = {
    *("time", "timestamp", "date", "year", "distance", "dist", "length", "km", "miles", "cost"),
    *("type", "kind", "label", *_ROW_ID_NAMES),
}


@dataclass(frozen=True)
class TableOptions:
    """See `read_graph`."""

    source: str | None = None
    target: str | None = None
    weight: str | None = "weight"
    layer: str | None = None
    header: bool | None = None
    delimiter: str | None = None
    decimal: str | None = None

    def __post_init__(self) -> None:
        if (self.source is None) != (self.target is None):
            raise ValueError("give both source and target, or neither")
        if self.header not in (None, True, False):
            raise TypeError(f"header must be True, False or None, not {self.header!r}")
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"decimal must be '.' or ',', not {self.decimal!r}")
        if self.delimiter is not None and (len(self.delimiter) != 1 or self.delimiter in '"\r\n'):
            raise ValueError(f"delimiter must be one character, not {self.delimiter!r}")


def links_from(sheet: Sheet, directed: bool, options: TableOptions) -> Links:
    if not len(sheet):
        raise ValueError("it has no rows")
    if options.header is None and _is_matrix(sheet):
        raise ValueError("this looks like an adjacency matrix; give a row per link instead")
    given = [name for name in (options.source, options.target) if name is not None]
    header, body = headers.split_header(sheet, options.header, given)
    names = header or numbered(int(body.widths.max()))
    keys = [plain(name) for name in names]
    if len(names) < 2:
        raise ValueError(
            f"{sheet.quote(0)}: a link needs two cells; set the delimiter option if it has them"
        )

    layer = keys.index("layer") if "layer" in keys else None
    if options.layer is not None:
        layer = find_column(names, "layer", options.layer)
    weight = _named_weight(body, names, options.weight)
    if given:
        ends = find_column(names, "source", given[0]), find_column(names, "target", given[1])
    elif header:
        ends = headers.named_ends(names) or _likely_ends(body, names, {weight, layer})
    else:
        ends = 0, 1
    if ends[0] == ends[1]:
        raise ValueError("source and target are the same column")
    others = [position for position in range(len(names)) if position not in (*ends, layer)]
    if options.weight == "weight" and weight not in others:
        weight = _unnamed_weight(body, header, others)

    nodes, source, target = _read_ends(body, [names[end] for end in ends], ends)
    weights, blank = np.ones(len(body)), np.zeros(len(body), bool)
    if weight is not None:
        body.refuse(body.full_widths <= weight, f"the row ends before {names[weight]!r}")
        weights = number_column(body, weight, options.decimal)
        blank = body.column(weight) == 0
        weights[blank] = 1  # as for any edge without a weight
        body.refuse(~np.isfinite(weights), f"the weight ({names[weight]!r}) is not a finite number")
    columns: dict[str, Sequence[Any]] = {
        names[position]: value_column(body, position, options.decimal)
        for position in others
        if position != weight
    }
    for name in {"weight", "layer"} & set(columns):  # another column, or none, has that role
        columns[f"{name}_column"] = columns.pop(name)
    if layer is not None:
        body.refuse(body.column(layer) == 0, f"the layer ({names[layer]!r}) is empty")
        columns["layer"] = columns[options.layer or "layer"] = body.spell(body.column(layer))
    layered, blanks = layer is not None, body.lines[blank].tolist()
    return Links(nodes, source, target, weights, directed, columns, layered, blank_weights=blanks)


def _is_matrix(sheet: Sheet) -> bool:
    """Square, with the same names along the top and the side, or with zeros on the diagonal."""
    size = len(sheet)
    if size < 4 or (sheet.widths != size).any():
        return False
    diagonal = sheet.spell(sheet.codes[sheet.starts + np.arange(size)])
    return sheet.row(0)[1:] == sheet.spell(sheet.column(0))[1:] or set(diagonal) <= {"0", "0.0"}


def _sample(body: Sheet, position: int) -> list[str]:
    top = body.select(slice(1000))
    return top.spell(top.column(position))


def _named_weight(body: Sheet, names: list[str], wanted: str | None) -> int | None:
    if wanted != "weight":
        return None if wanted is None else find_column(names, "weight", wanted)
    keys = [plain(name.partition("(")[0]) for name in names]  # as in "Weight (kg)"
    for key in _WEIGHT_NAMES:
        if key in keys:
            position = keys.index(key)
            if key == "weight" and body.column(position).any():
                return position
            if any(map(is_number, _sample(body, position))):
                return position
    return None


def _unnamed_weight(body: Sheet, header: list[str] | None, others: list[int]) -> int | None:
    """The third column, where the columns go by position and it holds numbers."""
    if header is None:
        if 2 in others and _sample(body, 2)[0].startswith("{'"):
            raise ValueError(
                f"{body.quote(0)} holds a Python dict; read the file with networkx.read_edgelist"
            )
        return 2 if others[:1] == [2] and any(map(is_number, _sample(body, 2))) else None
    numeric = [
        position
        for position in others
        if plain(header[position]) not in _NOT_WEIGHT_NAMES
        and sum(map(is_number, cells := _sample(body, position))) > len(cells) / 2
    ]
    if numeric == others == [2] and not headers.named_ends(header):
        return 2
    if numeric:
        found = ", ".join(repr(header[position]) for position in numeric)
        warn(
            f"no column is called weight, so each row counts 1; to use {found}, name it in the "
            "weight option"
        )
    return None


def _likely_ends(body: Sheet, names: list[str], taken: set[int | None]) -> tuple[int, int]:
    free = [position for position in range(len(names)) if position not in taken]
    if len(free) > 2 and plain(names[free[0]]) in _ROW_ID_NAMES:
        free = free[1:]
    if pair := headers.paired_ends([names[position] for position in free]):
        return free[pair[0]], free[pair[1]]

    def share_names(first: int, second: int) -> bool:
        return bool(np.isin(body.column(first), body.column(second)).any())

    # Two kinds of node share no names, but then only an amount should follow.
    if len(free) < 2 or (
        len(free) > 2
        and not share_names(*free[:2])
        and (share_names(*free[1:3]) or not are_numbers(_sample(body, free[2])))
    ):
        raise ValueError(
            f"which of the columns {', '.join(map(repr, names))} hold the two ends of a link? "
            "Set the source and target options"
        )
    return free[0], free[1]


def _read_ends(
    body: Sheet, names: list[str], ends: tuple[int, int]
) -> tuple[list[str], Array, Array]:
    cells = np.stack([body.column(end) for end in ends])
    body.refuse(cells.min(axis=0, initial=1) == 0, "a link needs both a source and a target")
    nodes, numbers = body.distinct(cells)
    if names[0] in nodes and names[1] in nodes and len(nodes) > 2:
        own = numbers == np.array([[nodes.index(name)] for name in names])
        if (own[0] == own[1]).all():
            body.refuse(own[0], "the header is repeated")
    if "\n" in "".join(nodes):
        broken = np.array(["\n" in node for node in nodes])[numbers]
        body.refuse(broken[0] | broken[1], "a name runs over several lines; is a quote left open?")
    return nodes, numbers[0], numbers[1]


def warn_of_lookalikes(names: list[str]) -> None:
    """Such as "é" in one character and in two, or a space that does not break."""
    if not "".join(names).isascii():
        seen: dict[str, str] = {}
        for name in names:
            twin = seen.setdefault(unicodedata.normalize("NFC", name).replace("\xa0", " "), name)
            if twin != name:
                warn(f"the nodes {twin!a} and {name!a} look alike, but are kept apart")
                return


def node_table_from(
    sheet: Sheet, known: Collection[str], decimal: str | None
) -> tuple[list[str], dict[str, Sequence[Any]]]:
    """The ids and the other columns of a table about the nodes `known`, and perhaps more."""
    if not len(sheet):
        raise ValueError("it has no rows")
    names, body = _split_node_header(sheet, known)
    keys = [plain(name) for name in names]
    candidates = [*(keys.index(key) for key in _NODE_ID_NAMES if key in keys), 0]

    def matches(position: int) -> int:
        return sum(name in known for name in body.distinct(body.column(position))[0])

    position = max(candidates, key=matches)
    if known and not matches(position):
        raise ValueError(
            f"no id in column {names[position]!r} is a node of the graph, such as "
            f"{next(iter(known))!r}; call the column of ids 'id'"
        )
    ids = body.column(position)
    body.refuse(ids == 0, f"the id ({names[position]!r}) is empty")
    _, first, group = np.unique(ids, return_index=True, return_inverse=True)
    for other in range(len(names)):
        cells = body.column(other)
        body.refuse(cells != cells[first][group], f"this id has another {names[other]!r} above")
    body = body.select(np.sort(first))
    return body.spell(body.column(position)), {
        name: value_column(body, other, decimal)
        for other, name in enumerate(names)
        if other != position
    }


def _split_node_header(sheet: Sheet, known: Collection[str]) -> tuple[list[str], Sheet]:
    top = []
    for row in range(min(len(sheet), headers.TITLE_ROWS)):
        cells = sheet.row(row)
        if any(plain(cell) in _NODE_ID_NAMES and cell not in known for cell in cells):
            return headers.body_below(sheet, row)
        if cells[0] in known or (len(cells) > 1 and are_numbers(cells[1:2])):
            break
        top.append(row)
    width = int(sheet.widths[len(top) :].max(initial=1))
    for row in top:
        if sheet.widths[row] >= width:
            return headers.body_below(sheet, row)
    if top:
        raise ValueError(f"{sheet.quote(0)} is too short for a header; call the column of ids 'id'")
    return numbered(width), sheet
