"""Read igraph graphs, whose nodes are vertex indices."""

from __future__ import annotations

from itertools import chain
from typing import Any

import numpy as np

from nx_sigspec.network.edges import RawGraph, check_size


def read_igraph(g: Any) -> RawGraph:
    check_size(g.vcount(), g.ecount())
    ends = np.fromiter(chain.from_iterable(g.get_edgelist()), np.int32, 2 * g.ecount())

    def values(key: Any, default: Any) -> Any:
        if isinstance(key, str):
            if key not in g.edge_attributes():
                return None
            column = g.es[key]  # igraph fills the gaps of an attribute with None
            return [default if v is None else v for v in column] if None in column else column
        if not hasattr(key, "__len__") or len(key) != g.ecount():
            raise ValueError(f"expected an attribute name or {g.ecount()} values, one per edge")
        return key if isinstance(key, np.ndarray) else list(key)

    source, target = ends[0::2].copy(), ends[1::2].copy()
    return RawGraph(range(g.vcount()), source, target, g.is_directed(), False, values)
