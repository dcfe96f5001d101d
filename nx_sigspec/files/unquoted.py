"""Large tables without quotes, split without making a Python string for every cell."""

from __future__ import annotations

import numpy as np

from nx_sigspec.runtime import Array, Progress, kernel

_BLOCK = 2**19  # bytes between chances for Ctrl-C
_NEWLINE, _SPACE = ord("\n"), ord(" ")


def split_unquoted(text: str, delimiter: str, bar: Progress) -> tuple[list[str], Array, Array]:
    """The distinct cells (the empty one first), each cell's code, and each line's width."""
    data = (text if text.endswith("\n") else text + "\n").encode()
    lines = data.count(b"\n")
    most_cells = lines + data.count(delimiter.encode())
    codes, widths = np.empty(most_cells, np.int32), np.empty(lines, np.int64)
    # Only the pages that get used cost memory.
    pool, starts = np.empty(len(data) + 1, np.uint8), np.zeros(most_cells + 2, np.int64)
    pool[0], starts[1] = _NEWLINE, 1
    counts = np.array([0, 0, 1])  # cells, lines, distinct cells
    slots, done = np.zeros(0, np.int32), 0
    while done < len(data):
        end = data.find(b"\n", done + _BLOCK) + 1 or len(data)
        needed = int(counts[2]) + (end - done) // 2 + 1
        if slots.size < 1.5 * needed:
            slots = np.zeros(2 ** (2 * needed).bit_length(), np.int32)
            known = pool[: starts[counts[2]]].copy()  # enter the known cells again, a line each
            spare = np.empty(counts[2], np.int32), np.empty(counts[2], np.int64)
            _split(known, ord(delimiter), slots, pool, starts, *spare, np.array([0, 0, 1]))
        block, lines_before = np.frombuffer(data, np.uint8)[done:end].copy(), counts[1]
        _split(block, ord(delimiter), slots, pool, starts, codes, widths, counts)
        bar.advance(counts[1] - lines_before)
        done = end
    texts = pool[: starts[counts[2]] - 1].tobytes().decode().split("\n")
    return texts, codes[: counts[0]], widths


@kernel
def _split(
    data: Array,
    delimiter: int,
    slots: Array,
    pool: Array,
    starts: Array,
    codes: Array,
    widths: Array,
    counts: Array,
) -> None:
    """`slots` is a hash table of codes; `pool` holds each code's bytes and a newline."""
    cells, lines, distinct = counts[0], counts[1], counts[2]
    mask = slots.size - 1
    start, line_start, digest = 0, cells, 0
    for end in range(data.size):
        byte = data[end]
        if byte != delimiter and byte != _NEWLINE:
            digest = (digest ^ byte) * 0x01000193 & 0xFFFFFFFF  # FNV-1a
            continue
        size, code = end - start, 0
        slot = (digest ^ digest >> 15) & mask
        while size:
            code = slots[slot]
            if code == 0:
                code = slots[slot] = distinct
                distinct += 1
                for i in range(size):
                    pool[starts[code] + i] = data[start + i]
                pool[starts[code] + size] = _NEWLINE
                starts[distinct] = starts[code] + size + 1
                break
            same = 0
            while same < size and pool[starts[code] + same] == data[start + same]:
                same += 1
            if same == size and pool[starts[code] + size] == _NEWLINE:
                break
            slot = (slot + 1) & mask
        if size or delimiter != _SPACE:
            codes[cells] = code
            cells += 1
        if byte == _NEWLINE:
            widths[lines] = cells - line_start
            lines, line_start = lines + 1, cells
        start, digest = end + 1, 0
    counts[0], counts[1], counts[2] = cells, lines, distinct
