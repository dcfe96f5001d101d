"""Real networks that come with the libraries, for a comparison that needs no file."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import networkx as nx


def sample_networks() -> Iterator[tuple[str, Any]]:
    yield "Zachary's karate club", nx.karate_club_graph()
    yield "Les Miserables (Knuth)", nx.les_miserables_graph()

    from sklearn.datasets import load_digits
    from sklearn.neighbors import kneighbors_graph

    neighbours = kneighbors_graph(load_digits().data, 15)
    yield "UCI handwritten digits, 15 nearest neighbours", nx.from_scipy_sparse_array(neighbours)
