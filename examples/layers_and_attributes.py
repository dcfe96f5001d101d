"""Find the real teams of a firm from its message logs and its staff table.

    python examples/layers_and_attributes.py [EDGES.csv STAFF.csv]

EDGES has the columns source, target, layer and weight. STAFF has the person in its first column
and any facts in the others. Without them, a firm with six known teams is generated.
"""

import sys

import networkx as nx
import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

import nx_sigspec as ss


def generate(n=480):
    """Email follows departments, meetings follow projects, and a team is one of each."""
    rng = np.random.default_rng(0)
    people, team = np.array([f"p{i:03}" for i in range(n)]), rng.integers(6, size=n)

    def log(layer, group, inside, outside, volume):
        odds = np.where(group[:, None] == group, inside, outside)
        source, target = np.nonzero(np.triu(rng.random((n, n)) < odds, 1))
        weight = 1 + rng.poisson(volume, source.size)
        ends = {"source": people[source], "target": people[target]}
        return pd.DataFrame({**ends, "layer": layer, "weight": weight})

    logs = [
        log("email", team // 2, 0.05, 0.006, 5),
        log("meetings", team % 2, 0.025, 0.004, 1),
        log("newsletter", team, 0.03, 0.03, 500),  # the heaviest layer, and pure noise
    ]
    staff = pd.DataFrame(
        {
            "tenure": rng.normal(4 + team, 2).clip(0),
            "floor": np.where(rng.random(n) < 0.6, team % 3, rng.integers(3, size=n)).astype(str),
            "salary": rng.lognormal(11, 0.3, n),
            "diet": rng.choice(["any", "vegetarian", "vegan"], n),
        },
        index=people,
    )
    return pd.concat(logs), staff.mask(rng.random(staff.shape) < 0.15), pd.Series(team, people)


def read(edges, staff):
    """Ids stay text, so that 0007 keeps its zeros, and only an empty cell is a gap."""
    options = {"keep_default_na": False, "na_values": [""]}
    logs = pd.read_csv(edges, dtype={"source": str, "target": str}, **options)
    table = pd.read_csv(staff, dtype={0: str}, **options)
    return logs.fillna({"weight": 1}), table.set_index(table.columns[0]), None


def main(logs, staff, truth):
    G = nx.from_pandas_edgelist(logs, edge_attr=["layer", "weight"], create_using=nx.MultiGraph)
    G.add_nodes_from(staff.index)

    teams = ss.hybrid_communities(G, layer="layer", attributes=staff)
    print(teams.report)

    used = [column for column in staff if teams.report.weights[column] > 0]
    summary = {
        column: "median"
        if pd.api.types.is_numeric_dtype(staff[column])
        else lambda values: values.mode().min()
        for column in used
    }
    grouped = staff.assign(team=pd.Series(teams.membership), people=1).groupby("team")
    print(f"\n{grouped.agg({'people': 'sum', **summary}).round(1)}")

    if truth is not None:
        print("\nAgreement with the true teams (adjusted Rand index)")
        for name, found in (
            ("all links in one graph", ss.spectrum_communities(G)),
            ("hybrid", teams),
        ):
            print(f"{name:24}{adjusted_rand_score(truth[list(G)], found.labels):.2f}")


if __name__ == "__main__":
    if len(sys.argv) not in (1, 3):
        sys.exit(__doc__)
    main(*(read(*sys.argv[1:]) if sys.argv[1:] else generate()))
