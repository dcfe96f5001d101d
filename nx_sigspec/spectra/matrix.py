"""The matrices that a weighted spectrum fits, held without filling them in."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from nx_sigspec.network import Network
from nx_sigspec.runtime import Array


class Matrix(NamedTuple):
    """`unit * (sparse + left @ right.T)`. The methods leave out `unit`, so nothing overflows."""

    sparse: Any
    left: Array
    right: Array
    symmetric: bool
    unit: float = 1.0

    def times(self, columns: Array) -> Array:
        product: Array = self.sparse @ columns
        if self.left.size:
            product += np.dot(self.left, self.right.T @ columns)
        return product

    def transposed(self) -> Matrix:
        return self._replace(sparse=self.sparse.T, left=self.right, right=self.left)

    def symmetrised(self) -> Matrix:
        if self.symmetric:
            return self
        left, right = np.hstack([self.left, self.right]), np.hstack([self.right, self.left])
        return Matrix((self.sparse + self.sparse.T) / 2, left / 2, right, True, self.unit)

    def without_diagonal(self) -> Matrix:
        from scipy.sparse import diags_array

        diagonal = self.sparse.diagonal() + np.vecdot(self.left, self.right)
        return self._replace(sparse=self.sparse - diags_array(diagonal, format="csr"))

    def to_dense(self) -> Array:
        return np.asarray(self.sparse.toarray() + self.left @ self.right.T)

    def sum_inside(self, labels: Array) -> float:
        """The sum of the entries whose row and column have the same label."""
        rows = self.sparse
        total = rows.data @ (labels.repeat(np.diff(rows.indptr)) == labels[rows.indices])
        for left, right in zip(self.left.T, self.right.T, strict=True):
            total += np.bincount(labels, left) @ np.bincount(labels, right)
        return float(total)

    def squared_norm(self) -> float:
        across = np.vdot(self.left, self.sparse @ self.right)
        low_rank = np.vdot(self.left.T @ self.left, self.right.T @ self.right)
        return float(self.sparse.data @ self.sparse.data + 2 * across + low_rank)


def adjacency_matrix(network: Network) -> Matrix:
    """As in NetworkX, parallel edges add up and a loop stands once."""
    network, unit = _scaled(network)
    nothing = np.empty((len(network), 0))
    return Matrix(network.adjacency().to_scipy(), nothing, nothing, not network.directed, unit)


def modularity_matrix(network: Network) -> Matrix:
    """The scores that add up to modularity inside communities. Each sign has its own null model."""
    network, _ = _scaled(network)
    n, (source, _, weight, _) = len(network), network.edges
    weight = np.ones(source.size) if weight is None else weight
    left, right, total = [np.empty((n, 0))], [np.empty((n, 0))], 0.0
    for sign in (1, -1):
        if (sign * weight > 0).any():
            # Row sums of sorted rows, unlike sums over the edges, do not depend on edge order.
            edges = network.edges._replace(weight=np.maximum(sign * weight, 0))
            part = _with_both_loop_ends(network if weight.min() > 0 else network.with_edges(edges))
            sent, received = part.sum(axis=1), part.sum(axis=0)
            left.append(-sign * sent / sent.sum())
            right.append(received)
            total += sent.sum()
    links = _with_both_loop_ends(network)
    sides = np.column_stack(left), np.column_stack(right)
    return Matrix(links, *sides, not network.directed, 1 / (total or 1))


def _with_both_loop_ends(network: Network) -> Any:
    from scipy.sparse import diags_array

    links = network.adjacency().to_scipy()
    loops = links.diagonal()
    return links if network.directed or not loops.any() else links + diags_array(loops)


def _scaled(network: Network) -> tuple[Network, float]:
    """The network with a largest weight of 1, and what that weight was."""
    weight = network.edges.weight
    if weight is None or not weight.any():
        return network, 1.0
    unit = float(np.abs(weight).max())
    return network.with_edges(network.edges._replace(weight=weight / unit)), unit
