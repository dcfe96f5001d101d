"""The code for large graphs, with the sizes at which it starts made small."""

import random

import networkx as nx
import pytest
from brute_force import all_connected

import nx_sigspec as ss
from nx_sigspec.engine import lanes, locality

SHAPES = {
    "geometric": nx.random_geometric_graph(3000, 0.03, seed=1),
    "directed": nx.DiGraph(nx.random_geometric_graph(3000, 0.03, seed=1).edges),
    "grid": nx.grid_2d_graph(70, 70),
    "path": nx.path_graph(5000),
    "random": nx.gnm_random_graph(2000, 8000, seed=1),
    "star": nx.star_graph(3000),
    "pairs": nx.Graph((i, -i) for i in range(1, 2000)),
    "no edges": nx.empty_graph(3000),
}


def scattered(G):
    return nx.relabel_nodes(
        G, dict(zip(G, random.Random(0).sample(range(len(G)), len(G)), strict=True))
    )


def use_lanes(monkeypatch):
    monkeypatch.setattr(lanes, "LARGE", 3000)
    for module in (lanes, locality):
        monkeypatch.setattr(module, "CACHED_NODES", 300)


@pytest.mark.parametrize("shape", SHAPES)
def test_lanes_agree_across_threads_and_lose_little(shape, monkeypatch):
    G = scattered(SHAPES[shape])
    whole = ss.spectrum_communities(G)
    use_lanes(monkeypatch)
    alone, together = (ss.spectrum_communities(G, n_jobs=jobs) for jobs in (1, 5))
    assert alone == together
    assert all_connected(G, alone)
    slack = 0.005 if shape == "random" else 0.002  # where seeds differ by as much
    assert alone.modularity > whole.modularity - slack
    assert ss.spectrum_communities(G, initial=whole).modularity > whole.modularity - 0.002


@pytest.mark.parametrize("shape", ["geometric", "directed"])
def test_rules_hold_in_a_renumbered_graph(shape, monkeypatch):
    use_lanes(monkeypatch)
    found = ss.spectrum_communities(SHAPES[shape], k=40, max_size=90, fixed={0: "a", 1: "b"})
    assert (len(found), len(found[0]) <= 90) == (40, True)
    assert (found.membership[0], found.membership[1]) == ("a", "b")


@pytest.mark.parametrize("shape", ["grid", "path", "random"])
@pytest.mark.parametrize("sweeps", [0, locality.VOTING_SWEEPS])
def test_levels_shrink_however_poor_the_numbering(shape, sweeps, monkeypatch):
    use_lanes(monkeypatch)
    monkeypatch.setattr(locality, "VOTING_SWEEPS", sweeps)
    contract, kept = lanes.contract_in_lanes, [0]

    def watched(level, groups, workers):
        kept.append((groups.max() + 1) / groups.size)
        return contract(level, groups, workers)

    monkeypatch.setattr(lanes, "contract_in_lanes", watched)
    ss.spectrum_communities(scattered(SHAPES[shape]))
    assert max(kept) <= 0.9
