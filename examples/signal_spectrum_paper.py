"""Reproduce "Complex network representation through multi-dimensional node projection".

Prints each figure of the paper beside ours. It needs no data and takes a few seconds.
"""

import networkx as nx
import numpy as np
from scipy.sparse.csgraph import shortest_path

import nx_sigspec as ss


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |")


def random_model(seed):
    G = ss.random_spectrum_graph(1000, 100, 0.02, seed=seed)
    top = sorted((degree for _, degree in G.degree), reverse=True)[:50]
    exponent = np.polyfit(np.log(np.arange(1, 51)), np.log(top), 1)[0]
    giant = max(nx.connected_components(G), key=len)
    distances = shortest_path(nx.to_scipy_sparse_array(G, list(giant)), unweighted=True)
    return exponent, distances[distances > 0].mean(), distances.max(), top[0], len(giant)


row("Figure", "The paper", "Ours")
print("|---|---|---|")

runs = np.array([random_model(seed) for seed in range(10)])
published = [
    ("Exponent of the top 50 degrees", "-0.129 ± 0.037", 3),
    ("Mean distance", "2.182 ± 0.026", 3),
    ("Greatest distance", "3.273 ± 1.191", 1),
    ("Top degree", "about 300", 0),
    ("Largest component", "about 950", 0),
]
for (name, theirs, digits), ours in zip(published, runs.T, strict=True):
    row(name, theirs, f"{ours.mean():.{digits}f} ± {ours.std():.{digits}f}")

karate = nx.Graph(nx.karate_club_graph().edges)  # the paper's club has no weights

binary = ss.binary_spectrum(karate)
row("Binary channels", 35, f"{binary.dim}, {'proven' if binary.optimal else 'not proven'} minimal")

exact = next(
    dim
    for dim in range(1, 35)
    if nx.utils.edges_equal(
        ss.weighted_spectrum(karate, dim, loops=False).to_graph(0.5).edges, karate.edges
    )
)
row("Channels for an exact graph, by least squares", 14, exact)
row(
    "Channels for an exact graph, by `integer_spectrum`",
    "left open",
    ss.integer_spectrum(karate).dim,
)

row("Modularity from 1 channel", 0.3715, f"{ss.projection_communities(karate, 1).modularity:.4f}")
scores = [ss.projection_communities(karate, 7, seed=seed).modularity for seed in range(20)]
hits = np.isclose(scores, max(scores)).sum()
row("Modularity from 7 channels", "0.4198, unstably", f"{max(scores):.4f} for {hits} of 20 seeds")

breadth = ss.spectrum_centrality(karate)
broadest = sorted(karate, key=breadth.get, reverse=True)[:2]
row("The two broadest nodes", "not given", " and ".join(map(str, broadest)))
