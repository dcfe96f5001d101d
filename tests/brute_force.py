"""Independent truth for partitions: plain formulas and every partition of a small graph."""

import networkx as nx
import numpy as np


def all_labelings(n):
    rows = [[0]]
    for _ in range(n - 1):
        rows = [[*row, label] for row in rows for label in range(max(row) + 2)]
    return np.array(rows)


def pair_scores(G, nodes, resolution=1, objective="modularity"):
    """The matrix whose entries inside communities add up to the (signed) objective."""
    signs = {1: np.zeros((len(nodes),) * 2), -1: np.zeros((len(nodes),) * 2)}
    for u, v, w in G.edges(data="weight", default=1):
        i, j = nodes.index(u), nodes.index(v)
        signs[1 if w >= 0 else -1][i, j] += abs(w)
        if not G.is_directed():
            signs[1 if w >= 0 else -1][j, i] += abs(w)
    if objective == "cpm":
        return signs[1] - signs[-1] - resolution
    null = {s: np.outer(A.sum(1), A.sum(0)) / (A.sum() or 1) for s, A in signs.items()}
    scores = sum(s * (A - resolution * null[s]) for s, A in signs.items())
    return scores / (signs[1].sum() + signs[-1].sum() or 1)


def value(scores, labels):
    labels = np.asarray(labels)
    return ((labels[..., :, None] == labels[..., None, :]) * scores).sum(axis=(-1, -2))


def keeps(labels, k=None, min_size=1, max_size=10**9, fixed=None):
    """Whether each row of labels, by node 0 to n-1, meets the controls."""
    labels = np.atleast_2d(labels)
    sizes = (labels[:, :, None] == np.arange(labels.max() + 1)).sum(axis=1)
    ok = ((sizes == 0) | ((sizes >= min_size) & (sizes <= max_size))).all(axis=1)
    if k:
        ok &= (sizes > 0).sum(axis=1) == k
    for u, a in (fixed or {}).items():
        for v, b in fixed.items():
            ok &= (labels[:, u] == labels[:, v]) == (a == b)
    return ok


def labels_of(found):
    return [found.labels[found.nodes.index(node)] for node in range(len(found.nodes))]


def all_connected(G, communities):
    undirected = G.to_undirected(as_view=True)
    return all(nx.is_connected(undirected.subgraph(group)) for group in communities)
