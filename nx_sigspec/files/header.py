"""Where a table of links starts, and what its columns are called."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection

import numpy as np

from nx_sigspec.files.cells import are_numbers, are_times, is_number
from nx_sigspec.files.sheet import BLANKS, Sheet, split_line

TITLE_ROWS = 30  # how far down a header is looked for

_END_WORDS = [
    pair.split("/")
    for pair in re.findall(
        r"\S+",
        "source/target from/to src/dst src/dest src/tgt src/trg source/destination source/dest "
        "origin/destination origin/dest sender/receiver sender/recipient ego/alter citing/cited "
        "exporter/importer parent/child follower/followee caller/callee quelle/ziel von/nach "
        "source/cible origen/destino",
    )
]
# Words that head a column of nodes but are unlikely names for one.
_NODE_WORDS = re.compile(
    r"\b(id|node|vertex|name|user|person|friend|author|coauthor|actor|character|gene|protein|"
    r"item|member|start|end|head|tail|first|second|left|right)s?\b"
)


def plain(name: str) -> str:
    """ "Source ID" and "source_id" are both "sourceid"."""
    return re.sub(r"[\W_]", "", name.casefold())


def numbered(width: int) -> list[str]:
    return [f"column{position + 1}" for position in range(width)]


def named_ends(names: list[str]) -> tuple[int, int] | None:
    """The source and target columns, where their names give them away."""
    keys = [plain(name) for name in names]
    for ending in ("", "id", "node", "nid", "nodeid", "name", "label"):
        for first, second in _END_WORDS:
            if first + ending in keys and second + ending in keys:
                return keys.index(first + ending), keys.index(second + ending)
    return None


def paired_ends(names: list[str]) -> tuple[int, int] | None:
    """Columns such as "gene_a" and "gene_b", or "node1" and "node2"."""
    keys = [plain(name) for name in names]
    for position, key in enumerate(keys):
        partner = key[:-1] + {"1": "2", "a": "b"}.get(key[-1:], "?")
        if len(key) > 1 and partner in keys:
            return position, keys.index(partner)
    return None


def find_column(names: list[str], option: str, wanted: str) -> int:
    for key in (str, plain):
        if key(wanted) in (keys := list(map(key, names))):
            return keys.index(key(wanted))
    raise ValueError(f"{option}={wanted!r}, but the columns are {', '.join(map(repr, names))}")


def body_below(sheet: Sheet, row: int) -> tuple[list[str], Sheet]:
    """The names in the header `row`, and the rows under it."""
    cells, body = sheet.row(row), sheet.select(slice(row + 1, None))
    names = [cell or name for cell, name in zip(cells, numbered(len(cells)), strict=True)]
    for name, copies in Counter(names).items():
        if copies > 1:
            raise ValueError(f"{sheet.quote(row)}: {copies} columns are called {name!r}")
    body.refuse(body.widths > len(names), f"more cells than the {len(names)} of the header")
    return names, body


def is_filler(body: Sheet, names: list[str], position: int) -> bool:
    """Whether a column without a name is empty, or holds the row numbers of R and pandas."""
    if not re.fullmatch(rf"column{position + 1}|Unnamed: 0(\.\d+)?|\.\.\.1", names[position]):
        return False
    texts = body.distinct(body.column(position))[0]
    counts = len(texts) == len(body) and "".join(texts).isdecimal()
    return texts == [""] or (counts and (position == 0 or names[position].startswith("Unnamed")))


def usual_width(sheet: Sheet) -> int:
    """The commonest number of cells in a row; of two as common, the earlier."""
    return int(Counter(sheet.widths[:1000].tolist()).most_common(1)[0][0])


def split_header(
    sheet: Sheet, header: bool | None, given: Collection[str]
) -> tuple[list[str] | None, Sheet]:
    """The column names, if there are any, and the rows of links."""
    row = None if header is False else _header_row(sheet, header, set(map(plain, given)))
    if row is not None:
        return body_below(sheet, row)
    width = max(usual_width(sheet), min(sheet.widths.max(), sheet.full_widths.min()))
    if width > 1:
        odd = (sheet.widths > width) | (sheet.full_widths < width)
        advice = "; if it is a title, start it with '# '" * bool(odd[0])
        sheet.refuse(odd, f"the other rows have {width} cells{advice}")
    if header is not False:
        for comment in (sheet.comments[-1], sheet.comments[-1].lstrip("#% \t")):
            names = [name.strip() for name in split_line(comment, sheet.delimiter)]
            if len(names) == len(set(names)) == width and named_ends(names):
                return names, sheet
    return None, sheet


def _header_row(sheet: Sheet, header: bool | None, given: set[str]) -> int | None:
    top = [sheet.row(row) for row in range(min(len(sheet), TITLE_ROWS))]
    given -= set(map(plain, numbered(int(sheet.widths.max()))))
    width = max(2, usual_width(sheet.select(slice(len(top) // 2, None))))
    for row, cells in enumerate(top):
        if sheet.delimiter == BLANKS and len(cells) > width:  # as in "Mail from May to July"
            continue
        if named_ends(cells) or (given and given <= set(map(plain, cells))):
            # Nodes may be called "source" and "target"; then the rows above are links too.
            if not any(_has_node(sheet, above) for above in range(row)):
                return row
            break
    row = next((row for row, cells in enumerate(top) if sum(map(bool, cells)) >= 2), 0)
    overhangs = row + 1 < len(top) and len(top[row]) != width == len(top[row + 1])
    if overhangs and _looks_like_header(sheet, row + 1) and not _has_node(sheet, row):
        return row + 1  # under a title of several cells
    verdict = header or _looks_like_header(sheet, row)
    if verdict is None:
        raise ValueError(
            f"{sheet.quote(row)} may be a header or a link; call the columns source and target, "
            "or set the header option"
        )
    return row if verdict else None


def heads_with_years(sheet: Sheet, row: int) -> bool:
    """As in "country,2019,2020" above amounts: its only numbers are years, and none below is."""
    cells, below = sheet.row(row), sheet.select(slice(row + 1, row + 200))
    years = [position for position, cell in enumerate(cells) if is_number(cell)]
    under = [cell for position in years for cell in below.spell(below.column(position))]
    return (
        are_times(cells[position] for position in years)
        and are_numbers(under)
        and not any(len(cell) == len(cells[years[0]]) and cell.isdecimal() for cell in under)
    )


def _has_node(sheet: Sheet, row: int) -> bool:
    """Whether one of the first two cells of `row` is among those of a later row."""
    alone, below = sheet.select(slice(row, row + 1)), sheet.select(slice(row + 1, None))
    cells = [code for side in (0, 1) if (code := alone.column(side)[0])]
    return any(np.isin(below.column(side), cells).any() for side in (0, 1))


def _looks_like_header(sheet: Sheet, row: int) -> bool | None:
    """None where nothing tells."""
    cells, below = sheet.row(row), sheet.select(slice(row + 1, row + 200))
    if len(cells) < 2 or not len(below):
        return False
    columns = [below.spell(below.column(position)) for position in range(min(len(cells), 20))]
    counted = cells[not cells[0] :]  # pandas calls columns without names 0, 1 and so on
    if counted == list(map(str, range(len(counted)))) and not (
        cells[0] and any(map(is_number, columns[0] + columns[1]))
    ):
        return True
    if heads_with_years(sheet, row) and not _has_node(sheet, row):
        return None
    if any(map(is_number, cells)) or _has_node(sheet, row):
        word_over_numbers = not is_number(cells[0]) and all(map(is_number, columns[0] + columns[1]))
        # A title such as "Wave 2" splits at blanks just as a link does.
        return None if word_over_numbers and sheet.delimiter == BLANKS and len(below) > 1 else False
    if any(map(are_numbers, columns)):
        return True
    shapes = {_shape(name) for column in columns[:2] for name in column}
    if all(
        _shape(name) in shapes and (len(name) == 1 or "0" in _shape(name)) for name in cells[:2]
    ):
        return False
    words = [re.sub(r"[\W\d_]+", " ", name.casefold()) for name in cells[:2]]
    return True if paired_ends(cells) or all(map(_NODE_WORDS.search, words)) else None


def _shape(name: str) -> str:
    """ "U102" and "U7" are both "U0"; any single letter is "a"."""
    return "a" if len(name) == 1 and name.isalpha() else re.sub(r"\d+", "0", name)
