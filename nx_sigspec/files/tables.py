"""Tables of links and tables of nodes."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nx_sigspec.files import header as headers
from nx_sigspec.files.cells import are_numbers, is_number, number_column, value_column
from nx_sigspec.files.disk import warn
from nx_sigspec.files.header import find_column, is_filler, numbered, plain
from nx_sigspec.files.links import Links
from nx_sigspec.files.sheet import Sheet
from nx_sigspec.runtime import Array

# In order of preference.
_WEIGHT_NAMES = (
    *("weight", "weights", "edgeweight", "w", "wt", "strength", "value", "count", "frequency"),
    *(
        "freq",
        "n",
        "combinedscore",
        "score",
        "amount",
        "rating",
        "sign",
        "gewicht",
        "poids",
        "peso",
    ),
)
_NODE_ID_NAMES = ("id", "node", "nodeid", "vertex", "name", "label")
_ROW_ID_NAMES = {"", "id", "edgeid", "index", "row", "key", "column1", "no", "nr", "idx", "rowid"}
# A column with one of these words in its name holds numbers, but no strengths.
_NOT_WEIGHT_WORDS = re.compile(
    r"(?<![a-z])(?:(?:date|unix)?time(?:stamp)?|(?:unix)?ts|date|year|month|week|day|created|start|"
    r"end|distance|dist|length|km|miles|cost|p.?val(?:ue)?|fdr|type|kind|label|group|class|"
    r"category|(?:edge)?id|index|row|key)(?![a-z])"
)
# Unix times in seconds or milliseconds, and years with or without month and day.
_TIME = re.compile(r"(?:[6-9]|1\d)\d{8}(?:\d{3}|\.\d+)?|(?:19|20)\d\d(?:[01]\d[0-3]\d)?")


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


def links_from(sheet: Sheet, directed: bool | None, options: TableOptions) -> Links:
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
    used = [
        position
        for position in range(len(names))
        if position != layer and not (header and is_filler(body, names, position))
    ]
    if given:
        ends = find_column(names, "source", given[0]), find_column(names, "target", given[1])
    elif header:
        free = [position for position in used if position != weight]
        if len(free) < 2:  # the first column holds nodes after all, or the rows lack an end
            free = [position for position in range(len(names)) if position not in (weight, layer)]
        ends = headers.named_ends(names) or _likely_ends(body, names, free)
    else:
        ends = _first_two(body, names)
    if ends[0] == ends[1]:
        raise ValueError("source and target are the same column")
    others = [position for position in used if position not in ends]
    doubted = False
    if options.weight == "weight" and weight not in others:
        weight = _unnamed_weight(body, names, others, ends, headed=bool(header))
        if weight is not None and (doubted := bool(headers.named_ends(names))):
            warn(f"{names[weight]!r} serves as the weight; the weight option can change that")
    if re.match(r"% *bip\b", sheet.comments[0]) and _share_names(body, *ends):
        raise ValueError(
            "it says 'bip', so the same number means one node in the first column and another in "
            "the second; put a letter before the ids of one column"
        )
    if directed is None:
        directed = _says_directed(body, keys)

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
        if position != weight or doubted
    }
    for name in {"weight", "layer"} & set(columns):  # another column, or none, has that role
        columns[f"{name}_column"] = columns.pop(name)
    if layer is not None:
        body.refuse(body.column(layer) == 0, f"the layer ({names[layer]!r}) is empty")
        columns["layer"] = columns[options.layer or "layer"] = body.spell(body.column(layer))
    links = Links(nodes, source, target, weights, directed, columns, layered=layer is not None)
    name = None if weight is None else names[weight]
    return replace(links, weight_name=name, blank_weights=body.lines[blank].tolist())


def _says_directed(body: Sheet, keys: list[str]) -> bool:
    """As Gephi does in its column "Type", and KONECT in its first line."""
    types = body.distinct(body.column(keys.index("type")))[0] if "type" in keys else []
    return set(map(plain, types)) == {"directed"} or bool(re.match(r"% *asym\b", body.comments[0]))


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


def _unnamed_weight(
    body: Sheet, names: list[str], others: list[int], ends: tuple[int, int], headed: bool
) -> int | None:
    """The numbers right after the ends, unless they are times or have a rival."""
    after = max(ends) + 1
    if headed:
        numeric = [
            position
            for position in others
            if not _NOT_WEIGHT_WORDS.search(
                re.sub(r"(?<=[a-z])(?=[A-Z])", " ", names[position]).lower()
            )
            and sum(map(is_number, cells := _sample(body, position))) > len(cells) / 2
        ]
    else:
        cells = _sample(body, 2) if 2 in others and after <= 2 else [""]
        if cells[0].startswith("{'"):
            raise ValueError(
                f"{body.quote(0)} holds a Python dict; read the file with networkx.read_edgelist"
            )
        numeric = [2] if any(map(is_number, cells)) else []
    if not numeric:
        return None
    found, cells = ", ".join(repr(names[p]) for p in numeric), _sample(body, numeric[0])
    times = all(map(_TIME.fullmatch, cells)) and not all(cell.endswith("00") for cell in cells)
    if numeric == [after] and not times:
        return after
    cause = f"{names[numeric[0]]!r} seems to hold times" if times else "no column is called weight"
    warn(f"{cause}, so each row counts 1; to use {found}, name it in the weight option")
    return None


def _share_names(body: Sheet, first: int, second: int) -> bool:
    return bool(np.isin(body.column(first), body.column(second)).any())


def _counts_rows(body: Sheet, position: int) -> bool:
    cells = _sample(body, position)
    return any(cells == [str(first + row) for row in range(len(cells))] for first in (0, 1))


def _which_ends(names: list[str]) -> ValueError:
    return ValueError(
        f"which of the columns {', '.join(map(repr, names))} hold the two ends of a link? "
        "Set the source and target options"
    )


def _first_two(body: Sheet, names: list[str]) -> tuple[int, int]:
    """Unless the third column has the better claim, as in "Ann likes Bob" or "1,Ann,Bob"."""
    if (
        len(names) > 2
        and not any(map(is_number, _sample(body, 2)))
        and (_share_names(body, 0, 2) or _share_names(body, 1, 2))
        and not _share_names(body, 0, 1)
    ):
        raise _which_ends(names)
    return 0, 1


def _likely_ends(body: Sheet, names: list[str], free: list[int]) -> tuple[int, int]:
    if len(free) > 2 and plain(names[free[0]]) in _ROW_ID_NAMES:
        free = free[1:]
    if pair := headers.paired_ends([names[position] for position in free]):
        return free[pair[0]], free[pair[1]]
    if len(free) > 2 and len(body) > 3 and _counts_rows(body, free[0]):
        raise _which_ends(names)  # row numbers, or a row for each node
    # Two kinds of node share no names, but then only an amount should follow.
    if len(free) < 2 or (
        len(free) > 2
        and not _share_names(body, *free[:2])
        and (_share_names(body, *free[1:3]) or not are_numbers(_sample(body, free[2])))
    ):
        raise _which_ends(names)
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
    """Such as "é" in one character and in two, a space that does not break, or 7 and 7.0."""
    text = "\n".join(names) + "\n"
    if not text.isascii() or ".0\n" in text:
        seen: dict[str, str] = {}
        for name in names:
            look = unicodedata.normalize("NFC", name).replace("\xa0", " ").removesuffix(".0")
            if (twin := seen.setdefault(look, name)) != name:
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
    named = [keys.index(key) for key in _NODE_ID_NAMES if key in keys]
    counted = names != numbered(len(names)) and is_filler(body, names, 0)

    def matches(position: int) -> int:
        return sum(name in known for name in body.distinct(body.column(position))[0])

    # Row numbers may match the nodes by chance, so the ids in any other column come first.
    first_columns = [0] if not counted else [] if any(map(matches, named)) else [1, 0]
    position = max([*named, *first_columns], key=matches)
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
        if other != position and (other or not counted)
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
