"""Eigenvector centrality: NetworkX's power iteration, and the converged vector of igraph."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping
from itertools import islice
from typing import Any

import numpy as np

from nx_sigspec.network import Network, as_network
from nx_sigspec.network.csr import build_csr
from nx_sigspec.runtime import Array, Progress, Workers, kernel, whole_number

ENTRIES_PER_TASK = 500_000
# Lanczos keeps this many vectors, and computes the rest a second time.
VECTORS_KEPT = 40
RESIDUAL = 1e-13


def eigenvector_centrality(
    G: Any,
    *,
    max_iter: int = 100,
    tol: float = 1e-6,
    nstart: Mapping[Hashable, float] | None = None,
    weight: Any = None,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> dict[Hashable, float]:
    """Scores of unit norm, each in proportion to the sum of the scores that point to its node.

    Parameters
    ----------
    G : graph
        A NetworkX graph (not a multigraph), an igraph.Graph, a SciPy sparse array or a Network.
    max_iter : int
        The most steps of power iteration.
    tol : float
        Stop when a step changes the scores by less than this, on average.
    nstart : dict, optional
        A starting score for every node.
    weight : str, optional
        The edge attribute that holds strengths. By default every edge has strength 1.
    n_jobs, progress
        As in `closeness_centrality`.

    Returns
    -------
    dict

    Raises
    ------
    networkx.PowerIterationFailedConvergence
        If `max_iter` steps are not enough.
    """
    network = as_network(G, weight=weight)
    if network.multigraph:
        raise _error("NetworkXNotImplemented", "not implemented for multigraph type")
    if not len(network):
        raise _error("NetworkXPointlessConcept", "cannot compute centrality for the null graph")
    scores = _start(network, nstart)
    steps = range(whole_number("max_iter", max_iter, minimum=0))
    with Workers(n_jobs) as workers, Progress(progress, "eigenvector", len(steps)) as bar:
        inflow = _inflow(network, workers)
        for _ in steps:
            last, scores = scores, inflow(scores)
            if _finish_step(scores, last) < len(network) * tol:
                return network.by_node(scores)
            bar.advance()
    raise _error("PowerIterationFailedConvergence", max_iter)


def leading_eigenvector(network: Network, workers: Workers) -> tuple[Array, float]:
    """The left eigenvector of the rightmost eigenvalue, of any scale, and that eigenvalue.

    The network needs an edge, and if it is directed a cycle.
    """
    n, weight = len(network), network.edges.weight
    start, unit = np.ones(n), 1.0
    if weight is not None:
        unit = float(np.abs(weight).max())
        network = network.with_edges(network.edges._replace(weight=weight / unit))
        if weight.min() < 0:  # all ones could then be at right angles to the answer
            start = np.random.default_rng(0).random(n)
    _normalise(start)
    solve = _solve_directed if network.directed else _solve_symmetric
    vector, value = solve(_inflow(network, workers), start)
    return vector, value * unit


def _error(name: str, argument: Any) -> Any:
    import networkx

    return getattr(networkx, name)(argument)


def _start(network: Network, nstart: Mapping[Hashable, float] | None) -> Array:
    if nstart is None:
        return np.full(len(network), 1 / len(network))
    if not any(nstart.values()):
        raise _error("NetworkXError", "initial vector cannot have all zero values")
    for node in nstart.keys() ^ network.number_of.keys():
        problem = "is not in the graph" if node in nstart else "has no value"
        raise ValueError(f"nstart: node {node!r} {problem}")
    scores = np.array([nstart[node] for node in network.sorted_nodes], float)
    if not 0 < abs(scores.sum()) < np.inf:
        raise ValueError("the values of nstart must have a finite sum other than 0")
    return np.asarray(scores / scores.sum())


def _inflow(network: Network, workers: Workers) -> Callable[[Array], Array]:
    """The function that gives each node the weighted sum of the scores that point to it."""
    source, target, weight, _ = network.edges
    indptr, indices, values = (
        network.derived(
            "in-adjacency", lambda: build_csr(len(network), target, source, weight, mirror=False)
        )
        if network.directed
        else network.adjacency()
    )
    rows = (
        indptr.view(np.uint32),
        indices.view(np.uint32),
        np.empty(0) if values is None else values,
    )
    cuts = [0, *np.searchsorted(indptr, range(0, indices.size, ENTRIES_PER_TASK)[1:]), len(network)]

    def multiply(scores: Array) -> Array:
        sums = np.empty_like(scores)
        workers.map(
            lambda i: _multiply_rows(*rows, cuts[i], cuts[i + 1], scores, sums),
            range(len(cuts) - 1),
        )
        return sums

    return multiply


def _solve_symmetric(multiply: Callable[[Array], Array], start: Array) -> tuple[Array, float]:
    """Lanczos without restarts: on a mesh it needs a fraction of ARPACK's products."""
    from scipy.linalg import eigh_tridiagonal

    def steps(vector: Array, last: Array, beta: float) -> Iterator[tuple[Array, float, float]]:
        while True:
            following = multiply(vector)
            alpha = _orthogonalise(following, vector, last, beta)
            beta = _normalise(following)
            yield vector, alpha, beta
            last, vector = vector, following

    kept, alphas, betas = [], [], []
    next_check = 8
    for vector, alpha, beta in steps(start, start, 0.0):
        alphas.append(alpha)
        betas.append(beta)
        count = len(alphas)
        if count <= VECTORS_KEPT:
            kept.append(vector)
        if count >= next_check or beta < 1e-6 * betas[0] + RESIDUAL * abs(alpha) or not beta:
            next_check = count + 4 + count // 16
            top = (count - 1, count - 1)
            (value,), mix = eigh_tridiagonal(alphas, betas[:-1], select="i", select_range=top)
            if abs(beta * mix[-1, 0]) <= RESIDUAL * max(abs(value), betas[0]):
                break
    total: Any = sum(share * vector for share, vector in zip(mix[:, 0], kept, strict=False))
    if count > VECTORS_KEPT:
        again = islice(steps(kept[-1], kept[-2], betas[VECTORS_KEPT - 2]), 1, None)
        for share, (vector, _, _) in zip(mix[VECTORS_KEPT:, 0], again, strict=False):
            total += share * vector
    return total, float(value)


def _solve_directed(multiply: Callable[[Array], Array], start: Array) -> tuple[Array, float]:
    from scipy.sparse.linalg import LinearOperator, eigs
    from threadpoolctl import threadpool_limits

    # Plain iteration settles most real networks long before ARPACK has paid for its basis.
    vector = start
    for _ in range(300):
        last, vector = vector, multiply(vector)
        value = _orthogonalise(residual := vector.copy(), last, last, 0.0)
        if _normalise(residual) < RESIDUAL * value:
            return vector, value
        vector += last * (abs(value) / 8)  # or a periodic network would never settle
        _normalise(vector)
    n = start.size
    with threadpool_limits(1):  # more threads would round otherwise
        if n < 3:  # too small for ARPACK
            values, vectors = np.linalg.eig(np.column_stack(list(map(multiply, np.eye(n)))))
        else:
            matrix = LinearOperator((n, n), multiply, dtype=float)
            values, vectors = eigs(matrix, 1, which="LR", v0=vector, ncv=min(n, 30), tol=RESIDUAL)
    best = values.real.argmax()
    return vectors[:, best].real, float(values[best].real)


@kernel
def _multiply_rows(
    indptr: Array, indices: Array, values: Array, low: int, high: int, scores: Array, sums: Array
) -> None:
    for u in range(np.uint32(low), np.uint32(high)):
        total = 0.0
        if values.size:
            for e in range(indptr[u], indptr[u + 1]):
                total += values[e] * scores[indices[e]]
        else:
            for e in range(indptr[u], indptr[u + 1]):
                total += scores[indices[e]]
        sums[u] = total


@kernel
def _finish_step(scores: Array, last: Array) -> float:
    """Add `last` (NetworkX iterates with A + I), scale to unit norm, and give the change."""
    largest = change = 0.0
    for u in range(scores.size):
        scores[u] += last[u]
        largest = max(largest, abs(scores[u]))
    if largest:
        for u in range(scores.size):
            scores[u] /= largest  # so that no square overflows
        _normalise(scores)
    for u in range(scores.size):
        change += abs(scores[u] - last[u])
    return change


@kernel
def _orthogonalise(following: Array, vector: Array, last: Array, beta: float) -> float:
    """Take `beta` times `last` from `following`, then its part along `vector`, which is given."""
    alpha = 0.0
    for u in range(vector.size):
        following[u] -= beta * last[u]
        alpha += following[u] * vector[u]
    for u in range(vector.size):
        following[u] -= alpha * vector[u]
    return alpha


@kernel
def _normalise(vector: Array) -> float:
    """Scale to unit norm, and give the norm. Unlike BLAS, it adds in one order on any threads."""
    squares = 0.0
    for u in range(vector.size):
        squares += vector[u] * vector[u]
    norm: float = np.sqrt(squares)
    for u in range(vector.size * (norm > 0)):
        vector[u] /= norm
    return norm
