import itertools
import random

import igraph as ig
import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
from support import GRAPH_CLASSES, TRIANGLES, graph, random_graph

import nx_sigspec as ss
from nx_sigspec.network import as_network
from nx_sigspec.network.layers import read_layers


def dense(rows):
    return rows.to_scipy().toarray()


@pytest.mark.parametrize("kind", GRAPH_CLASSES)
def test_every_graph_type_gives_the_adjacency_matrix_of_networkx(kind):
    for seed in range(60):
        G = random_graph(seed, kind, 12)
        expected = nx.to_numpy_array(G, nodelist=sorted(G))
        g = ig.Graph(len(G), list(G.edges()), directed=G.is_directed())
        g.es["weight"] = [w for *_, w in G.edges(data="weight")]
        named = nx.relabel_nodes(G, lambda u: f"n{u:02}")
        for source in (G, G.subgraph(list(G)), named, g, sp.coo_array(expected)):
            rows = ss.Network(source).adjacency()
            assert np.array_equal(dense(rows), expected)
            assert rows.to_scipy().has_canonical_format
        counts = nx.to_numpy_array(G, nodelist=sorted(G), weight=None)
        assert np.array_equal(dense(as_network(ss.Network(G), weight=None).adjacency()), counts)


@pytest.mark.parametrize("kind", GRAPH_CLASSES)
def test_lengths_keep_the_shortest_parallel_edge(kind):
    for seed in range(30):
        G = random_graph(seed, kind, 12)
        expected = nx.to_numpy_array(G, nodelist=sorted(G), multigraph_weight=min)
        network = ss.Network(G, distance="weight")
        assert np.array_equal(dense(network.lengths()), expected)
        assert np.array_equal(dense(network.lengths(reverse=True)), expected.T)


def test_parallel_weights_add_to_the_same_bits_in_any_order():
    weights = [0.1, 0.2, 0.3, 1e-9, 7.7]
    sums = set()
    for seed in range(20):
        random.Random(seed).shuffle(weights)
        G = nx.MultiGraph([(0, 1, {"weight": w}) for w in weights])
        sums.update(ss.Network(G).adjacency().values)
    assert len(sums) == 1


def test_a_matrix_is_directed_unless_symmetric_and_is_left_alone():
    entries = np.array([200, 100, 0], np.uint8)
    A = sp.csr_array((entries, [1, 1, 0], [0, 2, 3]), shape=(2, 2))
    network = ss.Network(A)
    assert network.directed
    assert dense(network.adjacency()).tolist() == [[0, 300], [0, 0]]
    assert A.nnz == 3
    assert not ss.Network(sp.csr_array(np.ones((2, 2)))).directed


def test_symmetry_is_found_in_every_small_matrix():
    for entries in itertools.product((0, 1, 2), repeat=7):
        A = np.array([entries[0], *entries[1:4], 0, *entries[4:], 1]).reshape(3, 3)
        assert ss.Network(sp.csr_array(A)).directed == (A != A.T).any()


@pytest.mark.parametrize(
    ("source", "error", "message"),
    [
        (sp.csr_array((2, 3)), ValueError, "square"),
        (sp.csr_array(np.eye(2) * 1j), TypeError, "real numbers"),
        (sp.coo_array((2 * 10**9, 2 * 10**9)), ValueError, "the limit is"),
        (np.eye(2), TypeError, "not ndarray"),
    ],
)
def test_other_input_is_refused(source, error, message):
    with pytest.raises(error, match=message):
        ss.Network(source)


def test_a_network_refuses_attributes_that_it_does_not_hold():
    with pytest.raises(ValueError, match="built with distance=None"):
        as_network(ss.Network(graph(TRIANGLES)), distance="km")


def test_layers_from_an_attribute_and_from_graphs_agree():
    work, play = graph("ab bc:2"), graph("dc ca")
    G = nx.MultiGraph()
    G.add_edges_from(work.edges(data=True), kind="work")
    G.add_edges_from(play.edges(data=True), kind="play")
    graphs = {"work": work, "play": play}
    for arguments in ((G, "kind"), (graphs, None), (G, graphs)):
        whole, layers = read_layers(*arguments, "weight")
        assert list(layers) == ["play", "work"]
        assert dense(layers["work"].adjacency())[1].tolist() == [1, 0, 2, 0]
        assert dense(whole.adjacency())[2].tolist() == [1, 2, 0, 1]
    assert list(read_layers(work, {"play": play}, "weight")[1]) == ["links", "play"]
    G.add_edge("a", "d")
    with pytest.raises(ValueError, match=r"edge \('a', 'd'\) has no 'kind'"):
        read_layers(G, "kind", "weight")


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_rounding_does_not_make_a_matrix_directed(dtype):
    A = nx.to_scipy_sparse_array(nx.karate_club_graph(), dtype=dtype) + sp.eye_array(
        34, dtype=dtype
    )
    D = sp.diags_array(A.sum(axis=1) ** -0.5)
    B = sp.csr_array(D @ A @ D)
    assert (B != B.T).nnz
    assert not ss.Network(B).directed
    assert np.allclose(dense(ss.Network(B).adjacency()), B.toarray())
    B[0, 1] *= 1 + 1000 * np.finfo(dtype).eps
    assert ss.Network(B).directed
