"""Trading blocs in crude oil, after the study in the paper on hybrid clustering.

Countries are clustered by who trades with whom, GDP per capita and the distance between capitals.

    python examples/crude_oil.py [DATA]

DATA, or else SIGSPEC_DATA, is the folder that holds multilayer/crude-oil-2021: `edges.csv` with
source, target and weight, and `nodes.csv` with node, name, gdp_per_capita, lat and lon. The data
is from CEPII's BACI and GeoDist and the World Bank, with the trade as cleaned by QuantEcon.
"""

import os
import sys
import textwrap
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
from sklearn.metrics.pairwise import haversine_distances

import nx_sigspec as ss

EARTH_RADIUS_KM = 6371
KEY_COUNTRIES = 66  # as many as the paper's experts chose; here the largest traders


def read(folder):
    options = {"keep_default_na": False, "na_values": [""]}
    countries = pd.read_csv(folder / "nodes.csv", **options).set_index("node")
    flows = pd.read_csv(folder / "edges.csv", **options)
    trade = nx.from_pandas_edgelist(flows, edge_attr="weight", create_using=nx.DiGraph)
    volume = dict(trade.degree(weight="weight"))
    key = sorted(volume, key=volume.get)[-KEY_COUNTRIES:]
    return nx.relabel_nodes(trade.subgraph(key), countries["name"]), countries.loc[key].set_index(
        "name"
    )


def main(folder):
    trade, countries = read(folder / "multilayer" / "crude-oil-2021")
    # Gaps may stay: a country without a GDP or a capital is placed by what is known of it.
    wealth = np.log(countries["gdp_per_capita"])
    capitals = np.radians(countries[["lat", "lon"]].dropna())
    km = pd.DataFrame(
        EARTH_RADIUS_KM * haversine_distances(capitals), capitals.index, capitals.index
    )

    for method in ("laplacian", "auto"):
        blocs = ss.hybrid_communities(
            trade,
            attributes=wealth,
            dissimilarities={"distance": km},
            k=range(2, 11),
            method=method,
        )
        print(f"\n{blocs.report}\n")
        for center, members in zip(blocs.report.centers, blocs, strict=True):
            print(
                textwrap.fill(
                    f"{center}: {'; '.join(sorted(members))}", 100, subsequent_indent="    "
                )
            )

    print("\nFour blocs, as in the paper, from each source alone and from all three")
    nobody = nx.create_empty_copy(trade)
    places = {"attributes": wealth, "dissimilarities": km}
    print(f"{'':22}modularity  km apart  GDP ratio")
    for name, blocs in {
        "trade": ss.spectrum_communities(trade, k=4),
        "GDP and distance": ss.hybrid_communities(nobody, k=4, method="laplacian", **places),
        "all, as published": ss.hybrid_communities(trade, k=4, method="laplacian", **places),
        "all, by the default": ss.hybrid_communities(trade, k=4, **places),
    }.items():
        pairs = [(u, v) for bloc in blocs for u in bloc for v in bloc if u < v]
        apart = km.stack().reindex(pairs).mean()
        ratio = np.exp(np.nanmean([abs(wealth[u] - wealth[v]) for u, v in pairs]))
        print(f"{name:22}{nx.community.modularity(trade, blocs):10.3f}{apart:10,.0f}{ratio:11.1f}")


if __name__ == "__main__":
    data = sys.argv[1] if len(sys.argv) > 1 else os.environ.get("SIGSPEC_DATA")
    if not data:
        sys.exit("Pass the data folder, or set SIGSPEC_DATA.")
    main(Path(data))
