"""Hybrid clustering beside the published method and single-source peers.

    python examples/benchmarks/hybrid.py [quality] [noise] [doors] [scale]

Scores are means over the seeds. Labels serve only for scoring and, unless a row says otherwise,
to give k. The published method runs on one seed, since it is slow on thousands of columns.
"""

import random
import sys
from dataclasses import dataclass, replace
from functools import cache

import leidenalg
import networkx as nx
import numpy as np
import pandas as pd
from harness import EdgeList, data_folder, print_header, print_row, timed, with_peak_memory
from scipy.sparse import csr_array, hstack, issparse, load_npz
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score, rand_score
from sklearn.preprocessing import normalize

import nx_sigspec as ss
from nx_sigspec.igraph import community_hybrid

SEEDS = range(5)
WEBKB = ["cornell", "texas", "washington", "wisconsin"]
WORDS = ["cora", "citeseer-planetoid", "acm", "amazon-photo", "blogcatalog", "coauthor-cs"]
WORDS += ["amazon-computers", *WEBKB]
LAYERED = ["acm", "aucs", "synthetic-firm"]


@dataclass
class Case:
    name: str
    layers: dict  # of EdgeList
    attributes: object
    truth: np.ndarray  # -1 where a node has no label
    k: int | None
    metric: object = normalized_mutual_info_score

    def score(self, labels, metric=None):
        known = self.truth >= 0
        return (metric or self.metric)(self.truth[known], np.asarray(labels)[known])

    def runs(self, seeds=SEEDS, **options):
        """A result and its seconds for each seed."""
        layers = {name: edges.to_scipy() for name, edges in self.layers.items()}
        options |= {"attributes": self.attributes, "k": self.k}
        return [timed(ss.hybrid_communities, layers, seed=seed, **options) for seed in seeds]


def with_words(name):
    folder = data_folder() / "attributed" / name
    truth = pd.factorize(pd.read_csv(folder / "labels.tsv", sep="\t")["label"])[0]
    layers = {"links": EdgeList.read(folder / "edges.tsv.gz")}
    return Case(name, layers, csr_array(load_npz(folder / "features.npz")), truth, truth.max() + 1)


def layered(name):
    folder = data_folder() / "multilayer" / name

    def table(pattern):
        ids = dict.fromkeys(["node", "id", "source", "target"], str)
        path = next(folder.glob(pattern))
        return pd.read_csv(path, dtype=ids, keep_default_na=False, na_values=[""])

    nodes, edges = table("nodes.csv"), table("edges.csv*").fillna({"weight": 1})
    ids = pd.Index(pd.concat([nodes.iloc[:, 0], edges["source"], edges["target"]]).unique())
    layers = {
        layer: EdgeList(
            len(ids),
            rows[["source", "target"]].apply(ids.get_indexer).to_numpy(),
            rows["weight"].to_numpy(float),
        )
        for layer, rows in edges.groupby("layer")
    }
    if name == "synthetic-firm":
        truth = pd.factorize(table("truth.csv").set_index("id")["team"].reindex(ids))[0]
        columns = nodes.drop(columns="id").reindex(range(len(ids)))
        return Case(f"{name}, k not given (ARI)", layers, columns, truth, None, adjusted_rand_score)
    truth = pd.factorize(nodes["label"])[0]
    if name == "aucs":
        return Case("aucs, k not given", layers, None, truth, None)
    return Case("acm, both layers", layers, csr_array(load_npz(folder / "features.npz")), truth, 3)


@cache
def cases():
    return [*map(with_words, WORDS), *map(layered, LAYERED)]


@cache
def default_runs(position):
    return cases()[position].runs()


def mean_score(case, runs, metric=None):
    return np.mean([case.score(found.labels, metric) for found, _ in runs])


def leiden(case):
    g = None
    for edges in case.layers.values():
        layer = replace(edges, directed=False).to_igraph()
        if g is None:
            g = layer
        else:
            g.add_edges(layer.get_edgelist(), {"weight": layer.es["weight"]})
    weights = "weight" if g.is_weighted() else None
    for seed in SEEDS:
        random.seed(seed)
        yield g.community_leiden("modularity", weights, n_iterations=-1).membership


def multiplex(case):
    graphs = [edges.to_igraph() for edges in case.layers.values()]
    for seed in SEEDS:
        kind = leidenalg.ModularityVertexPartition
        yield leidenalg.find_partition_multiplex(graphs, kind, weights="weight", seed=seed)[0]


def kmeans(case):
    """On tf-idf in 64 dimensions, or on the standardised table; always told k."""
    if issparse(case.attributes):
        weighted = TfidfTransformer().fit_transform(case.attributes)
        points = normalize(TruncatedSVD(64, random_state=0).fit_transform(weighted))
    else:
        columns = pd.get_dummies(case.attributes, dtype=float)
        points = ((columns - columns.mean()) / columns.std()).fillna(0)
    for seed in SEEDS:
        yield KMeans(case.truth.max() + 1, n_init=10, random_state=seed).fit_predict(points)


def quality():
    print_header(
        "NMI",
        "auto",
        "k",
        "Rand",
        "seconds",
        "laplacian",
        "its Rand",
        "Leiden on links",
        "k-means on attributes",
        "leidenalg multiplex",
    )
    webkb = []
    for position, case in enumerate(cases()):
        runs, published = default_runs(position), case.runs([0], method="laplacian")
        peers = {leiden: True, kmeans: case.attributes is not None, multiplex: len(case.layers) > 1}
        print_row(
            case.name,
            f"{mean_score(case, runs):.3f}",
            f"{np.mean([len(found) for found, _ in runs]):g}",
            f"{mean_score(case, runs, rand_score):.2f}",
            f"{np.mean([seconds for _, seconds in runs]):.2f}",
            f"{mean_score(case, published):.3f}",
            f"{mean_score(case, published, rand_score):.2f}",
            *(
                f"{np.mean([*map(case.score, peer(case))]):.3f}" if fits else ""
                for peer, fits in peers.items()
            ),
        )
        webkb += [mean_score(case, runs)] * (case.name in WEBKB)
    print(f"\nThe mean over the WebKB sites is {np.mean(webkb):.3f}.")


def noise():
    print_header("Change in score", "a random layer with huge weights", "five random columns")
    rng = np.random.default_rng(0)
    for position, case in enumerate(cases()):
        n, runs = case.truth.size, default_runs(position)
        spam = EdgeList(n, rng.integers(n, size=(5 * n, 2)), 1e9 * rng.lognormal(size=5 * n))
        columns = np.c_[rng.normal(size=(n, 3)), rng.random(n), rng.integers(2, size=n)]
        if issparse(case.attributes):
            columns = hstack([case.attributes, csr_array(columns)])
        else:
            columns = pd.concat([case.attributes, pd.DataFrame(columns)], axis=1)
        noisy = (
            replace(case, layers={**case.layers, "spam": spam}),
            replace(case, attributes=columns),
        )
        changes = (mean_score(case, other.runs()) - mean_score(case, runs) for other in noisy)
        print_row(case.name, *(f"{change:+.3f}" for change in changes))


def doors():
    print_header("Seconds", "from NetworkX", "from igraph", "through the igraph adapter")
    for case in map(with_words, ["cora", "coauthor-cs", "amazon-computers"]):
        G, g = case.layers["links"].to_networkx(), case.layers["links"].to_igraph()
        calls = (ss.hybrid_communities, G), (ss.hybrid_communities, g), (community_hybrid, g)
        times = (timed(*call, attributes=case.attributes, k=case.k)[1] for call in calls)
        print_row(case.name, *(f"{seconds:.2f}" for seconds in times))


def scale():
    print_header("Nodes (10 groups, 5 links each)", "attributes", "NMI", "seconds", "peak MB")
    for n in (10_000, 100_000, 1_000_000):
        rng = np.random.default_rng(0)
        truth = np.arange(n) % 10

        def related(node, size, share, rng=rng):
            """For each node a random number below `size`; for this share, one of its own group."""
            other = rng.integers(size, size=node.size)
            return np.where(rng.random(node.size) < share, other // 10 * 10 + node % 10, other)

        source, writer = np.arange(5 * n) % n, np.arange(20 * n) % n
        A = EdgeList(n, np.c_[source, related(source, n, 0.6)]).to_scipy()
        kinds = {
            "8 numbers": rng.normal(size=(10, 8))[truth] * 0.7 + rng.normal(size=(n, 8)),
            "20 words each": csr_array(
                (np.ones(writer.size), (writer, related(writer, 2000, 0.25)))
            ),
        }
        for name, attributes in kinds.items():
            found, seconds, peak = with_peak_memory(
                ss.hybrid_communities, A, attributes=attributes, k=10
            )
            score = normalized_mutual_info_score(truth, found.labels)
            print_row(f"{n:,}", name, f"{score:.3f}", f"{seconds:.1f}", f"{peak / 1e6:,.0f}")


if __name__ == "__main__":
    ss.hybrid_communities(nx.les_miserables_graph(), k=9)  # compile the kernels
    tables = {table.__name__: table for table in (quality, noise, doors, scale)}
    for name in sys.argv[1:] or tables:
        tables[name]()
