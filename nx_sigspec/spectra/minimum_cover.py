"""The fewest cliques that cover some edges, as a set cover: shrink it, split it, solve the parts.

Every limit counts work, not time, so what gets proven does not depend on the machine.
"""

from __future__ import annotations

import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from nx_sigspec.runtime import Array, Progress
from nx_sigspec.spectra.cliques import Groups


class Limits(NamedTuple):
    edges: int  # among the ends of the edges to cover
    members: int  # of all maximal cliques there
    steps: int  # of sparse products while shrinking
    entries: int  # (edge, clique) pairs in one part


CHEAP = Limits(edges=50_000, members=200_000, steps=30_000_000, entries=1_000)
INSISTING = Limits(edges=1_000_000, members=2_000_000, steps=500_000_000, entries=10_000)
CHEAP_BRANCHES = 50
CHEAP_SOLVES = 100  # of tiny parts; a larger one counts as several
INSISTING_SEARCH = 2_000_000  # branches times entries

_SOLVER = """
import os, pickle, sys
sys.path = pickle.load(sys.stdin.buffer)
from scipy.optimize import milp
with open(os.dup(1), "wb") as answer:
    os.dup2(2, 1)  # the solver sometimes prints
    pickle.dump(milp(**pickle.load(sys.stdin.buffer)), answer)
"""


class TooHardError(ValueError):
    def __init__(self, reason: str) -> None:
        super().__init__(f"exact=True cannot prove a minimum: {reason}; leave exact unset")


def minimum_cliques(graph: Groups, edges: Array, insist: bool, bar: Progress) -> Groups:
    """Cliques that some minimum cover of `edges` holds: all of them if that is within the limits.

    With `insist`, anything less is an error.
    """
    scale = max(graph.members.size // 2_000_000, 1)  # the limits hold for each million edges
    base = INSISTING if insist else CHEAP
    limits = Limits(base.edges * scale, base.members * scale, base.steps * scale, base.entries)
    try:
        cliques, table = _set_cover(graph, edges, limits)
    except TooHardError:
        if insist:
            raise
        return Groups.from_lists([])
    chosen, table = _shrink(table, limits.steps)
    solves = 0.0
    # Insisting starts with the part that is likeliest to be refused.
    for part in sorted(_parts(table), key=lambda part: part.nnz, reverse=insist):
        solves += 1 + (part.nnz / 200) ** 2
        if part.nnz > limits.entries and insist:
            raise TooHardError(
                f"a part of the graph has {part.nnz:,} ways to put an edge in a clique, "
                f"past the limit of {limits.entries:,}"
            )
        if insist or (part.nnz <= limits.entries and solves <= CHEAP_SOLVES * scale):
            chosen.extend(_solve(part, insist))
            bar.advance()
    return Groups.from_lists([cliques[column] for column in chosen])


def _set_cover(graph: Groups, edges: Array, limits: Limits) -> tuple[list[list[int]], Any]:
    """The maximal cliques among the ends of `edges`, and which of them hold each edge."""
    import networkx as nx
    from scipy.sparse import triu

    n, ends = graph.sizes.size, np.unique(edges)
    among = triu(graph.to_scipy(n)[ends][:, ends])
    if among.nnz > limits.edges:
        raise TooHardError(f"{among.nnz:,} edges are in doubt, past the limit of {limits.edges:,}")
    cliques, members = [], 0
    for clique in nx.find_cliques(nx.from_edgelist(ends[np.column_stack(among.coords)].tolist())):
        cliques.append(clique)
        members += len(clique)
        if members > limits.members:
            raise TooHardError(f"the cliques in doubt pass the limit of {limits.members:,} members")
    held = Groups.from_lists(cliques).to_scipy(n).T.tocsr()
    if np.diff(held.indptr)[edges].sum() > limits.steps // 5:
        raise TooHardError(f"edges meet cliques more than the limit of {limits.steps // 5:,} times")
    return cliques, held[edges[:, 0]] * held[edges[:, 1]]


def _shrink(table: Any, steps: int) -> tuple[list[int], Any]:
    """The columns that must be chosen, and the table left to cover. Columns keep their numbers."""
    chosen: list[int] = []
    before = -1
    while table.nnz not in (0, before):
        before = table.nnz
        only = np.unique(table[np.diff(table.indptr) == 1].indices)
        chosen.extend(only.tolist())
        table = table[table[:, only].sum(axis=1) == 0]
        cost = sum(np.square(table.sum(axis=axis)).sum() for axis in (0, 1))
        steps -= cost + 10 * table.shape[1] + 100_000
        if steps < 0:
            break
        # An edge comes free with one that has fewer ways; a clique inside another is of no use.
        table = table[~np.isin(np.arange(table.shape[0]), _nested(table)[1])]
        table.data[np.isin(table.indices, _nested(table.T.tocsr())[0])] = 0
        table.eliminate_zeros()
    return chosen, table


def _nested(rows: Any) -> tuple[Array, Array]:
    """The pairs of rows where the first lies inside the second; of equal rows, in one order."""
    sizes, shared = np.diff(rows.indptr), (rows @ rows.T).tocoo()
    inner, outer = (end[shared.data == sizes[shared.row]] for end in shared.coords)
    keep = (sizes[inner] < sizes[outer]) | (inner < outer)
    return inner[keep], outer[keep]


def _parts(table: Any) -> list[Any]:
    """The groups of rows that share no column with each other."""
    from scipy.sparse import block_array
    from scipy.sparse.csgraph import connected_components

    if not table.nnz:
        return []
    links = block_array([[None, table], [table.T, None]])
    labels = connected_components(links, directed=False)[1][: table.shape[0]]
    order = np.argsort(labels, kind="stable")
    bounds = [0, *np.flatnonzero(np.diff(labels[order])) + 1, labels.size]
    return [table[order[start:stop]] for start, stop in pairwise(bounds)]


def _solve(part: Any, insist: bool) -> list[int]:
    """The columns of a proven minimum cover, or none."""
    from scipy.optimize import milp

    columns = np.unique(part.indices)

    def problem(branches: int) -> dict[str, Any]:
        return {
            "c": np.ones(columns.size),
            "integrality": 1,
            "bounds": (0, 1),
            "constraints": (part[:, columns].tocsc().astype(float), 1, np.inf),
            "options": {"node_limit": branches, "mip_rel_gap": 0},
        }

    result = None
    if part.nnz <= CHEAP.entries:
        # The solver keeps a pool for each thread that calls it. In a forked worker the main
        # thread's pool is dead and a call would hang, so call from a new thread.
        with ThreadPoolExecutor(1) as thread:
            result = thread.submit(milp, **problem(CHEAP_BRANCHES)).result()
    if insist and not (result and result.success):
        # The solver ignores Ctrl-C, so a long search gets a process that can be ended.
        branches = INSISTING_SEARCH // part.nnz
        command = [sys.executable, "-P", "-c", _SOLVER]
        task = pickle.dumps(sys.path) + pickle.dumps(problem(branches))
        solver = subprocess.run(command, input=task, stdout=subprocess.PIPE, check=True)
        result = pickle.loads(solver.stdout)
        if not result.success:
            raise TooHardError(f"the search passed its limit of {branches:,} branches")
    return columns[result.x > 0.5].tolist() if result and result.success else []
