"""Large tables without quotes, split without making a Python string for every cell."""

from __future__ import annotations

import numpy as np

from nx_sigspec.runtime import Array, Progress, kernel

_BLOCK = 2**17  # bytes at a time, so that the working arrays stay in the processor's cache
_NEWLINE, _SPACE = ord("\n"), ord(" ")
_SHORT = 7  # a cell of up to this many bytes is its own key
_MIX = 0x2545F4914F6CDD1D


def split_unquoted(text: str, delimiter: str, bar: Progress) -> tuple[list[str], Array, Array]:
    """The distinct cells (the empty one first), each cell's code, and each line's width."""
    data = (text if text.endswith("\n") else text + "\n").encode()
    # `pool` holds each code's bytes and a newline.
    pool, starts = np.empty(len(data) + 1, np.uint8), np.array([0, 1], np.int64)
    pool[0] = _NEWLINE
    slots, distinct = np.zeros((0, 2), np.int64), 1

    def split(block: Array) -> tuple[Array, Array]:
        nonlocal distinct
        most = np.count_nonzero((block == ord(delimiter)) | (block == _NEWLINE))
        cells, widths = np.empty((most, 3), np.int64), np.empty(most, np.int64)
        widths = widths[: _find_cells(block, ord(delimiter), cells, widths)].copy()
        codes = np.empty(widths.sum(), np.int32)
        distinct = _look_up(block, cells, slots, pool, starts, distinct, codes)
        return codes, widths

    parts, done = [], 0
    while done < len(data):
        end = data.find(b"\n", done + _BLOCK) + 1 or len(data)
        most = distinct + (end - done) // 2
        if len(slots) < 1.5 * most:  # enter the known cells into a larger table, a line each
            expected = min(8 * most, most * len(data) // end)
            slots = np.zeros((2 ** (2 * expected).bit_length(), 2), np.int64)
            known, distinct = pool[: starts[distinct]].copy(), 1
            starts = np.zeros(len(slots) + 2, np.int64)
            starts[1] = 1
            split(known)
        parts.append(split(np.frombuffer(data, np.uint8)[done:end].copy()))
        bar.advance(parts[-1][1].size)
        done = end
    codes, widths = map(np.concatenate, zip(*parts, strict=True))
    return pool[: starts[distinct] - 1].tobytes().decode().split("\n"), codes, widths


@kernel
def _find_cells(data: Array, delimiter: int, cells: Array, widths: Array) -> int:
    """Fill `cells` with (start, size, key), and count the lines."""
    count = lines = start = line_start = key = 0
    for end in range(data.size):
        byte = data[end]
        if byte != delimiter and byte != _NEWLINE:
            key = key << 8 | byte if end - start < _SHORT else (key * _MIX + byte) | -(2**63)
            continue
        if end > start or delimiter != _SPACE:
            cells[count, 0], cells[count, 1], cells[count, 2] = start, end - start, key
            count += 1
        if byte == _NEWLINE:
            widths[lines] = count - line_start
            lines, line_start = lines + 1, count
        start, key = end + 1, 0
    return lines


@kernel
def _home(key: int) -> int:
    return (key ^ key >> 29) * _MIX >> 32


@kernel
def _look_up(
    data: Array, cells: Array, slots: Array, pool: Array, starts: Array, distinct: int, codes: Array
) -> int:
    """Fill `codes` from the hash table `slots` of (key, code), and count the distinct cells."""
    mask = len(slots) - 1
    for cell in range(codes.size):  # with no branch, the processor fetches many slots at once
        codes[cell] = slots[_home(cells[cell, 2]) & mask, 1]
    for cell in range(codes.size):
        start, size, key = cells[cell, 0], cells[cell, 1], cells[cell, 2]
        slot, code = _home(key) & mask, 0
        while size:
            code = slots[slot, 1]
            if code == 0:
                slots[slot, 0], slots[slot, 1], code = key, distinct, distinct
                for i in range(size):
                    pool[starts[code] + i] = data[start + i]
                pool[starts[code] + size] = _NEWLINE
                distinct += 1
                starts[distinct] = starts[code] + size + 1
                break
            if slots[slot, 0] == key:
                if size <= _SHORT:
                    break
                same, held = 0, starts[code]
                while same < size and pool[held + same] == data[start + same]:
                    same += 1
                if same == size and pool[held + size] == _NEWLINE:
                    break
            slot = (slot + 1) & mask
        codes[cell] = code
    return distinct
