"""The centralities as NetworkX dispatches them."""

import inspect
import random

import networkx as nx
import numpy as np
import pytest
from support import GRAPH_CLASSES, graph, random_graph

from nx_sigspec.backend import centrality

CALLS = [
    (nx.closeness_centrality, "distance"),
    (nx.harmonic_centrality, "distance"),
    (nx.betweenness_centrality, "weight"),
    (nx.eigenvector_centrality, "weight"),
]


@pytest.mark.parametrize(("function", "option"), CALLS)
def test_signatures_follow_networkx(function, option):
    ours = inspect.signature(getattr(centrality, function.__name__)).parameters
    theirs = inspect.signature(function.orig_func).parameters
    pairs = [[(p.name, p.default) for p in found.values()] for found in (ours, theirs)]
    assert pairs[0][: len(theirs)] == pairs[1]


@pytest.mark.parametrize(("function", "option"), CALLS)
@pytest.mark.parametrize("key", [None, "weight", "misspelt", lambda u, v, data: 1 + u % 2])
def test_values_on_graphs_and_views(function, option, key):
    G = nx.karate_club_graph()
    for view in (G, G.subgraph(range(20)), G.to_directed().reverse(copy=False)):
        found = function(view, **{option: key}, backend="sigspec")
        assert found == pytest.approx(function(view, **{option: key}))


@pytest.mark.parametrize("kind", GRAPH_CLASSES)
@pytest.mark.parametrize(
    "make_seed", [int, np.random.RandomState, np.random.default_rng, random.seed]
)
def test_sampling_draws_networkxs_nodes(kind, make_seed):
    state = random.getstate()
    for seed in range(8):
        G = random_graph(seed, kind, most_nodes=25)
        ours, theirs = (
            nx.betweenness_centrality(G, len(G) // 2, seed=make_seed(seed), backend=backend)
            for backend in ("sigspec", "networkx")
        )
        assert ours == pytest.approx(theirs, nan_ok=True)
    random.setstate(state)


def test_refused_input_is_an_error_by_name_and_declined_by_priority(monkeypatch):
    G = graph("ab:0 bc cd da de")
    with pytest.raises(ValueError, match=r"\('a', 'b'\)"):
        nx.betweenness_centrality(G, weight="weight", backend="sigspec")
    expected = nx.betweenness_centrality(G, 3, weight="weight", seed=random.Random(1))
    monkeypatch.setattr(nx.config.backend_priority, "algos", ["sigspec"])
    assert nx.betweenness_centrality(G, 3, weight="weight", seed=random.Random(1)) == expected
