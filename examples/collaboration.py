"""Research groups, and the people who bridge them, from a list of papers and their authors.

Usage: python collaboration.py [PAPERS.csv] [--out FOLDER]

The table has a row per author of each paper, in the columns `paper` and `author`. Without one, a
made-up department stands in. Writes a picture and a file for Gephi.
"""

import argparse
import random
from itertools import combinations
from pathlib import Path

import networkx as nx
import pandas as pd

import nx_sigspec as ss


def made_up_papers():
    """Eight labs whose senior members write the most, and now and then host a guest."""
    rng = random.Random(0)
    labs = [[f"{lab}{rank}" for rank in range(rng.randint(10, 28))] for lab in "ABCDEFGH"]
    rows = []
    for paper in range(450):
        lab = rng.choice(labs)
        authors = rng.choices(lab, [1 / (rank + 1) for rank in range(len(lab))], k=4)
        if rng.random() < 0.2:
            authors.append(rng.choice(rng.choice(labs)[:3]))
        rows += [(paper, author) for author in authors]
    return pd.DataFrame(rows, columns=["paper", "author"])


def coauthor_graph(papers):
    """Each paper gives each of its authors one unit of weight, shared among the others."""
    G = nx.Graph()
    for _, authors in papers.drop_duplicates().groupby("paper")["author"]:
        G.add_nodes_from(authors)
        for u, v in combinations(authors, 2):
            earlier = G.get_edge_data(u, v, {"weight": 0})["weight"]
            G.add_edge(u, v, weight=earlier + 1 / (len(authors) - 1))
    return G


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("papers", nargs="?", type=Path)
    parser.add_argument("--out", type=Path, default=Path("collaboration-results"))
    arguments = parser.parse_args()
    if arguments.papers:
        papers = pd.read_csv(arguments.papers, dtype=str, keep_default_na=False)
    else:
        papers = made_up_papers()
    G = coauthor_graph(papers[["paper", "author"]])

    groups = ss.spectrum_communities(G, spectrum_attr="spectrum")
    centers = ss.cluster_closeness(G, groups).centers
    print(f"{len(G):,} authors in {len(groups):,} groups, modularity {groups.modularity:.3f}")
    for position, (group, center) in enumerate(zip(groups[:10], centers, strict=False)):
        print(f"  group {position}: {len(group):,} authors around {center}")

    groups.store(G)
    nx.set_node_attributes(G, dict(G.degree), "coauthors")
    nx.set_node_attributes(G, ss.betweenness_centrality(G, k=min(len(G), 500)), "betweenness")
    authors = pd.DataFrame.from_dict(dict(G.nodes(data=True)), orient="index")
    print("\nThe authors on the most shortest paths between others:")
    print(authors.nlargest(5, "betweenness").drop(columns="spectrum").round(3))

    arguments.out.mkdir(parents=True, exist_ok=True)
    ss.write_graph(G, arguments.out / "authors.gexf")
    ss.plot.communities(G, groups).savefig(arguments.out / "groups.png")
    print(f"\nWrote authors.gexf and groups.png to {arguments.out}")


if __name__ == "__main__":
    main()
