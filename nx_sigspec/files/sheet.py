"""Delimited text as rows of cells that remember their line, and rows back to text."""

from __future__ import annotations

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count, islice
from typing import IO, Any, Self

import numpy as np

from nx_sigspec.files.unquoted import split_unquoted
from nx_sigspec.runtime import Array, Progress

KERNEL_CHARACTERS = 3_000_000  # below this, loading a kernel takes longer than it saves
BLANKS = " "  # as a delimiter: any run of spaces and tabs
_DELIMITERS = "\t;|,"  # of two that split the same lines, the rarer in names wins
_COMMENT = r"[ \t]*[#%](?:[ \t#%].*)?"  # "#tag" is a name
_BLANKS_AND_DECIMAL_COMMA = re.compile(r"\s*[^\s,]+\s+[^\s,]+\s+-?\d+,\d+\s*")
# A spreadsheet runs a cell that starts like this, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")
_SIGNED_NUMBER = re.compile(r"[+-][0-9]+(\.[0-9]+)?")


@dataclass(frozen=True)
class Sheet:
    """The rows that hold something. Each distinct cell is kept once; its *code* stands for it."""

    texts: list[str]  # by code; code 0 is the empty cell
    codes: Array  # of all cells, row after row
    starts: Array  # of each row in `codes`
    widths: Array  # up to each row's last filled cell
    full_widths: Array  # with the empty cells after it
    lines: Array
    delimiter: str
    comments: list[str]  # above the first row; the last may name the columns

    def __len__(self) -> int:
        return len(self.starts)

    def row(self, position: int) -> list[str]:
        cells = self.codes[self.starts[position] :][: self.widths[position]]
        return self.spell(cells)

    def column(self, position: int) -> Array:
        cells = self.codes.take(self.starts + position, mode="clip")
        return np.where(self.widths > position, cells, 0)

    def select(self, rows: Array | slice) -> Self:
        per_row = ("starts", "widths", "full_widths", "lines")
        return replace(self, **{name: getattr(self, name)[rows] for name in per_row})

    def spell(self, codes: Array) -> list[str]:
        return list(map(self.texts.__getitem__, codes.tolist()))

    def distinct(self, codes: Array) -> tuple[list[str], Array]:
        """The texts that occur in `codes`, and the position of each cell among them."""
        used = np.zeros(len(self.texts), bool)
        used[codes] = True
        return self.spell(np.flatnonzero(used)), (np.cumsum(used, dtype=np.int32) - 1)[codes]

    def refuse(self, bad: Array, problem: str) -> None:
        """Report the first of the rows that are `bad`."""
        if bad.any():
            position, others = int(bad.argmax()), int(bad.sum()) - 1
            more = f" ({others:,} more like it)" if others else ""
            raise ValueError(f"{self.quote(position)}: {problem}{more}")

    def quote(self, position: int) -> str:
        row = self.delimiter.join(self.row(position))
        return f"line {self.lines[position]} ({row[:60] + '...' * (len(row) > 60)!r})"


def read_sheet(text: str, delimiter: str | None, progress: bool | None) -> Sheet:
    if hint := re.match(r'(?i)"?sep=(.)"?\1*(?=\n)', text):  # which Excel obeys
        text, delimiter = text[hint.end() :], delimiter or hint[1]
    # Above a table of numbers, a comment needs no space after its mark.
    head = re.match(r"(?:[ \t]*(?:[#%].*)?\n)*+(?=\s*\d+[\s,;|]+\d)", text) or re.match(
        rf"(?:(?:{_COMMENT}|[ \t]*)\n)*+", text
    )
    comments = head.group() if head else ""
    text = text[len(comments) :]
    delimiter = delimiter or _find_delimiter(text)
    if delimiter == BLANKS:
        text = text.replace("\t", " ")
        if "#" in text or "%" in text:
            text = re.sub(rf"(?m)^{_COMMENT}$", "", text)

    with Progress(progress, "reading lines", text.count("\n")) as bar:
        texts, codes, widths, lines = _parse(text, delimiter, comments.count("\n") + 1, bar)
    starts, full_widths = np.cumsum(widths) - widths, widths
    if not codes.all():  # empty cells at the end of a row count for nothing
        last_filled = np.maximum.accumulate(np.where(codes, np.arange(1, codes.size + 1), 0))
        widths = np.clip(last_filled[starts + widths - 1] - starts, 0, widths)
    if delimiter == BLANKS:
        full_widths = widths
    above = comments.strip().split("\n")
    sheet = Sheet(texts, codes, starts, widths, full_widths, lines, delimiter, above)
    keep = widths > 0
    for row in np.flatnonzero(keep & (full_widths == 1)).tolist():
        keep[row] = not re.fullmatch(_COMMENT, sheet.row(row)[0])
    return sheet if keep.all() else sheet.select(keep)


def split_line(line: str, delimiter: str) -> list[str]:
    """The cells of one line; none if its quotes do not fit the delimiter."""
    try:
        line = line.replace("\t", " ").strip() if delimiter == BLANKS else line
        return list(next(_reader([line], delimiter)))
    except csv.Error:
        return []


def _reader(lines: Iterable[str], delimiter: str) -> Any:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)


def _find_delimiter(text: str) -> str:
    lines = [line for line in text[:20_000].split("\n")[:100] if line.strip()]
    lines = [line for line in lines if not re.fullmatch(_COMMENT, line)]
    telling = [line for line in lines if not _BLANKS_AND_DECIMAL_COMMA.fullmatch(line)]

    def lines_split(delimiter: str) -> int:
        sample = telling if delimiter == "," else lines
        return sum(len(split_line(line.strip(" "), delimiter)) > 1 for line in sample)

    best = max(_DELIMITERS, key=lines_split)
    if 2 * lines_split(best) < lines_split(BLANKS) or (best == "\t" and _tabs_are_blanks(lines)):
        return BLANKS
    return best


def _tabs_are_blanks(lines: list[str]) -> bool:
    """Whether tabs stand between some cells and spaces between others."""
    if len({len(line.split()) for line in lines}) != 1:
        return False
    after_two_names = r"\s*\S+ +\S+ *\t[-+\d.,eE]+\s*"
    return len({line.strip().count("\t") for line in lines}) > 1 or all(
        re.fullmatch(after_two_names, line) for line in lines[1:] or lines
    )


def _parse(
    text: str, delimiter: str, first_line: int, bar: Progress
) -> tuple[list[str], Array, Array, Array]:
    if len(text) > KERNEL_CHARACTERS and '"' not in text and delimiter.isascii():
        texts, codes, widths = split_unquoted(text, delimiter, bar)
    else:
        texts, codes, widths = _split_with_csv(text, delimiter, first_line, bar)
    lines = first_line + np.arange(widths.size)
    if "\n" in "".join(texts):  # quoted cells run over several lines
        breaks = np.array([cell.count("\n") for cell in texts])[codes]
        lines += np.concatenate([[0], np.cumsum(breaks)])[np.cumsum(widths) - widths]
    tidy = list(map(str.strip, texts))
    if "'" in text:
        tidy = [cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell for cell in tidy]
    if tidy != texts:
        code_of: dict[str, int] = defaultdict(count().__next__)
        codes = np.fromiter(map(code_of.__getitem__, tidy), np.int32)[codes]
        texts = list(code_of)
    return texts, codes, widths, lines


def _split_with_csv(
    text: str, delimiter: str, first_line: int, bar: Progress
) -> tuple[list[str], Array, Array]:
    code_of: dict[str, int] = defaultdict(count(1).__next__, {"": 0})
    reader = _reader(_lines(text), delimiter)
    code_parts, width_parts = [np.zeros(0, np.int32)], [np.zeros(0, np.int64)]
    try:
        while rows := list(islice(reader, 500)):  # few enough to stay in the processor's cache
            cells = map(code_of.__getitem__, chain.from_iterable(rows))
            width_parts.append(np.fromiter(map(len, rows), np.int64, len(rows)))
            code_parts.append(np.fromiter(cells, np.int32, width_parts[-1].sum()))
            bar.advance(len(rows))
    except csv.Error as error:
        line = first_line + _lines_before_error(text, delimiter)
        raise ValueError(f"line {line}: a quote is left open or out of place ({error})") from None
    return list(code_of), np.concatenate(code_parts), np.concatenate(width_parts)


def _lines(text: str) -> Iterator[str]:
    """In blocks, because one StringIO would take four bytes for every character."""
    blocks = re.finditer(r"(?s).{1,100000}[^\n]*\n?", text)
    return chain.from_iterable(io.StringIO(block.group()) for block in blocks)


def _lines_before_error(text: str, delimiter: str) -> int:
    reader, good = _reader(_lines(text), delimiter), 0
    try:
        for _ in reader:
            good = reader.line_num
    except csv.Error:
        pass
    return good


def write_sheet(file: IO[bytes], columns: Mapping[str, Sequence[Any]], delimiter: str) -> None:
    """Text that a spreadsheet would run as a formula gets the apostrophe that keeps it text."""
    cells = [_defused([name, *column]) for name, column in columns.items()]
    # Where the list separator is another, a spreadsheet would split such a cell unless quoted.
    risky = any(re.search(r"[;,\t]\s*[=+\-@]", _all_text(column)) for column in cells)
    stream = io.TextIOWrapper(file, "utf-8", newline="")
    quoting: Any = csv.QUOTE_NONNUMERIC if risky else csv.QUOTE_MINIMAL
    csv.writer(stream, delimiter=delimiter, quoting=quoting).writerows(zip(*cells, strict=True))
    stream.detach()


def _all_text(column: list[Any]) -> str:
    return "".join(filter(str.__instancecheck__, column))


def _defused(column: list[Any]) -> list[Any]:
    if not re.search(r"[=+\-@\t\r]", _all_text(column)):
        return column
    return [
        f"'{cell}"
        if isinstance(cell, str) and _FORMULA.match(cell) and not _SIGNED_NUMBER.fullmatch(cell)
        else cell
        for cell in column
    ]
