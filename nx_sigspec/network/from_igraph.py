"""Read igraph graphs, whose nodes are vertex indices."""

from __future__ import annotations

import gc
import marshal
from collections.abc import Mapping, Set
from itertools import repeat
from operator import is_
from typing import Any

import numpy as np

from nx_sigspec.network.edges import RawGraph, check_size
from nx_sigspec.runtime import Array

# How version 2 of marshal writes a pair of small integers, after a list's five-byte header.
_PAIR = np.dtype([("head", "V6"), ("source", "<i4"), ("tag", "V1"), ("target", "<i4")])


def read_igraph(g: Any) -> RawGraph:
    check_size(g.vcount(), g.ecount())
    source, target = _ends(g)

    def values(key: Any, default: Any) -> Any:
        if isinstance(key, str):
            if key not in g.edge_attributes():
                return None
            column = g.es[key]  # igraph fills the gaps of an attribute with None
            gaps = any(map(is_, column, repeat(None)))
            return [default if value is None else value for value in column] if gaps else column
        in_order = hasattr(key, "__len__") and not isinstance(key, Mapping | Set)
        if not in_order or getattr(key, "ndim", 1) != 1 or len(key) != g.ecount():
            raise ValueError(f"expected an attribute name or {g.ecount()} values, one per edge")
        return key if isinstance(key, np.ndarray) else list(key)

    return RawGraph(range(g.vcount()), source, target, g.is_directed(), False, values)


def _ends(g: Any) -> tuple[Array, Array]:
    """igraph only hands its edges over as tuples, which takes a third of a whole search.

    The collector would scan them all for cycles, and marshal unpacks them faster than numpy.
    """
    collecting = gc.isenabled()
    gc.disable()
    try:
        pairs = np.frombuffer(marshal.dumps(g.get_edgelist(), 2), _PAIR, offset=5)
    finally:
        if collecting:
            gc.enable()
    return pairs["source"].astype(np.int32), pairs["target"].astype(np.int32)
