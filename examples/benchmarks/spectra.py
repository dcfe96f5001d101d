"""Sizes, speed and memory of the spectra. Needs SIGSPEC_DATA."""

from functools import partial

import networkx as nx
import numpy as np
from harness import print_header, print_row, real_network, timed, with_peak_memory
from scipy.sparse.linalg import eigsh

import nx_sigspec as ss

MINIMA = {
    "karate": 35,
    "lesmis": 53,
    "dolphins": 80,
    "polbooks": 139,
    "football": 195,
    "adjnoun": 251,
}


def small_networks():
    print_header("Network", "Known minimum", "Binary", "Proven", "Heuristic alone", "Exact integer")
    for name, minimum in MINIMA.items():
        G = real_network(name).to_networkx()
        binary, greedy = ss.binary_spectrum(G), ss.binary_spectrum(G, exact=False)
        print_row(name, minimum, binary.dim, binary.optimal, greedy.dim, ss.integer_spectrum(G).dim)


def karate_club():
    karate = real_network("karate")
    print_header("Karate club", "1 channel", "7 channels, worst of 20 seeds", "Broadest nodes")
    for name, G, project, centrality in (
        ("ss", karate.to_networkx(), ss.projection_communities, ss.spectrum_centrality),
        (
            "ss.igraph",
            karate.to_igraph(),
            ss.igraph.community_projection,
            ss.igraph.spectrum_centrality,
        ),
    ):
        worst = min(project(G, 7, seed=seed).modularity for seed in range(20))
        broadest = sorted(range(karate.n), key=centrality(G).__getitem__, reverse=True)[:2]
        print_row(name, f"{project(G, 1).modularity:.4f}", f"{worst:.4f}", broadest)


def million_edges():
    dblp = real_network("com-dblp")
    A = dblp.to_scipy()
    plain = {which: timed(eigsh, A, 32, which=which) for which in ("LM", "LA")}
    print_header("com-dblp", "Seconds")
    for which, (_, seconds) in plain.items():
        print_row(f'`eigsh(A, 32, which="{which}")` on a ready matrix', f"{seconds:.2f}")
    values, fastest = plain["LA"][0][0][::-1], min(seconds for _, seconds in plain.values())

    print_header("com-dblp", "From", "Result", "Seconds", "Against", "Ratio", "Added MB")
    for source, make, module, communities in (
        ("NetworkX", dblp.to_networkx, ss, ss.spectrum_communities),
        ("igraph adapter", dblp.to_igraph, ss.igraph, ss.igraph.community_spectrum),
        ("SciPy", dblp.to_scipy, ss, ss.spectrum_communities),
    ):
        G = make()

        def report(name, call, describe, peer, peer_seconds, G=G, source=source):
            spectrum, seconds, memory = with_peak_memory(call, G)
            ratio, added = f"{seconds / peer_seconds:.2f}", f"{memory / 1e6:.0f}"
            print_row(name, source, describe(spectrum), f"{seconds:.2f}", peer, ratio, added)

        def cover(spectrum):
            return f"{spectrum.dim:,} channels, {'proven' if spectrum.optimal else 'not proven'}"

        def agreement(spectrum):
            gap = np.abs(np.square(spectrum.vectors).sum(axis=0) - values).max()
            return f"eigenvalues within {gap:.0e}"

        report("Binary", module.binary_spectrum, cover, "communities", timed(communities, G)[1])
        report(
            "Weighted, 32", partial(module.weighted_spectrum, dim=32), agreement, "eigsh", fastest
        )


if __name__ == "__main__":
    small_networks()
    karate_club()
    ss.spectrum_communities(nx.barabasi_albert_graph(20_000, 3, seed=0))  # compiles the kernels
    million_edges()
