"""Cluster points through their nearest-neighbour graph, as single-cell pipelines do.

Usage: python nearest_neighbours.py [--out FOLDER]

The points are the 1,797 UCI handwritten digits (Alpaydin and Kaynak) that come with scikit-learn,
so the clusters can be scored against known classes. With an AnnData object, pass
`adata.obsp["connectivities"]` to `spectrum_communities` and keep `.labels`.
"""

import argparse
from pathlib import Path

import numpy as np
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import kneighbors_graph

import nx_sigspec as ss


def shared_neighbour_graph(points, neighbours=15):
    """Link near points, as strongly as their neighbourhoods overlap (the Jaccard index)."""
    reduced = PCA(30, random_state=0).fit_transform(points)
    near = kneighbors_graph(reduced, neighbours, include_self=True)
    shared = (near @ near.T).multiply(near.maximum(near.T)).tocsr()
    shared.data /= 2 * neighbours - shared.data
    shared.setdiag(0)
    return shared


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--out", type=Path, default=Path("nearest-neighbours-results"))
    out = parser.parse_args().out
    points, digits = load_digits(return_X_y=True)
    network = ss.Network(shared_neighbour_graph(points))  # converted once for all the calls

    print("setting           clusters  modularity  adjusted Rand index")
    for options in ({"resolution": 0.1}, {"resolution": 0.5}, {"resolution": 1}, {"k": 10}):
        found = ss.spectrum_communities(network, **options)
        setting = ", ".join(f"{name}={value}" for name, value in options.items())
        agreement = adjusted_rand_score(digits, found.labels)
        print(f"{setting:<18}{len(found):>8}{found.modularity:>12.3f}{agreement:>21.3f}")

    # A point whose spectrum spreads over several clusters lies between them.
    found = ss.spectrum_communities(network)
    own_share = found.spectrum.vectors[np.arange(len(digits)), found.labels] ** 2
    commonest = np.array([np.bincount(digits[list(cluster)]).argmax() for cluster in found])
    misplaced = commonest[found.labels] != digits
    doubtful = own_share < 0.9
    print("\nPoints in a cluster of another digit:")
    for name, which in (("with a share of 0.9 or more", ~doubtful), ("with less", doubtful)):
        print(f"  {name} in their cluster: {misplaced[which].sum()} of {which.sum():,}")

    out.mkdir(parents=True, exist_ok=True)
    names = {point: f"is a {digit}" for point, digit in enumerate(digits)}
    ss.plot.communities(network, found, names=names).savefig(out / "clusters.png")
    print(f"\nWrote clusters.png to {out}")


if __name__ == "__main__":
    main()
