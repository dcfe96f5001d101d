"""How far vectors are from linking exactly the right pairs, with a threshold of 1."""

from __future__ import annotations

import numpy as np

from nx_sigspec.runtime import Array, kernel
from nx_sigspec.spectra.cliques import Groups

BLOCK = 1 << 16  # overlaps held at once: few enough to stay in cache


class Hinge:
    """Edges should overlap by `1 + margin` or more, other pairs by `1 - margin` or less.

    A shortfall `r` costs `r**2`; with `leniency`, large ones cost less, which gives up on a few
    pairs to get more right. A call returns the loss and its gradient, and sets `wrong`.
    """

    def __init__(self, links: Groups, margin: float, leniency: float = 0.0) -> None:
        self.links, self.margin, self.leniency = links, margin, leniency
        self.wrong = 0

    def __call__(self, sides: Array, threshold: float = 1.0) -> tuple[float, Array]:
        n, gradient, totals = sides.shape[1], np.zeros_like(sides), np.zeros(2)
        rows = max(BLOCK // n, 16)
        for start in range(0, n, rows):
            columns = start + rows if len(sides) == 1 else n
            overlaps = sides[0, start : start + rows] @ sides[-1, :columns].T
            _add_shortfalls(
                *self.links, start, overlaps, sides, gradient, totals,
                threshold, self.margin, self.leniency,
            )  # fmt: skip
        self.wrong = int(totals[1])
        return float(totals[0]), gradient


@kernel
def _add_shortfalls(
    bounds: Array,
    members: Array,
    start: int,
    overlaps: Array,
    sides: Array,
    gradient: Array,
    totals: Array,
    threshold: float,
    margin: float,
    leniency: float,
) -> None:
    """Adds the loss and the wrong pairs of some rows to `totals`. Overwrites `overlaps`."""
    out, into, out_slope, in_slope = sides[0], sides[-1], gradient[0], gradient[-1]
    sign, short = np.ones(overlaps.shape[1]), np.empty(overlaps.shape[1], np.uint32)
    loss, wrong = 0.0, 0
    for i in range(start, start + len(overlaps)):
        row = overlaps[i - start]
        row[i] = -np.inf
        stop = i if len(sides) == 1 else row.size
        # Mirrored about the threshold, an edge is judged like any other pair.
        for j in members[bounds[i] : bounds[i + 1]]:
            if j < stop:
                row[j], sign[j] = 2 * threshold - row[j], -1.0
        count = 0
        for j in range(stop):
            short[count] = j
            count += row[j] > threshold - margin
        for j in short[:count]:
            wrong += row[j] > threshold or (row[j] == threshold and sign[j] > 0)
            shortfall = row[j] - threshold + margin
            ease = 1 / (1 + leniency * shortfall)
            loss += shortfall * shortfall * ease * ease
            slope = 2 * sign[j] * shortfall * ease * ease * ease
            for d in range(out.shape[1]):
                out_slope[i, d] += slope * into[j, d]
            for d in range(out.shape[1]):
                in_slope[j, d] += slope * out[i, d]
        for j in members[bounds[i] : bounds[i + 1]]:
            if j < stop:
                sign[j] = 1.0
    totals[0] += loss
    totals[1] += wrong
