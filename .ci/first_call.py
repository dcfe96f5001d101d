"""What a new user runs first, with nothing but the package and its requirements installed."""

from importlib.util import find_spec

import networkx as nx

assert not find_spec("igraph"), "this environment should have no extras"
G = nx.karate_club_graph()
found = nx.community.louvain_communities(G, weight=None, seed=0, backend="sigspec")
modularity = nx.community.modularity(G, found, weight=None)
assert round(modularity, 4) == 0.4198, modularity
print(f"The backend finds modularity {modularity:.4f}.")
