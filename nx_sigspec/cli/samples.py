"""Real networks that come with Python and the libraries, for a comparison that needs no file."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pydoc_data.topics import topics
from typing import Any

import networkx as nx


def sample_networks() -> Iterator[tuple[str, Any]]:
    yield "Les Miserables (Knuth)", nx.les_miserables_graph()

    from sklearn.datasets import load_digits
    from sklearn.neighbors import kneighbors_graph

    neighbours = kneighbors_graph(load_digits().data, 15)
    yield "UCI handwritten digits, 15 nearest neighbours", nx.from_scipy_sparse_array(neighbours)

    words = re.findall("[a-z]{3,}", " ".join(topics.values()).lower())
    near = (pair for gap in (1, 2, 3) for pair in zip(words, words[gap:], strict=False))
    yield "Words at most three apart in Python's language reference", nx.Graph(near)
