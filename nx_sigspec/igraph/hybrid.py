"""Hybrid clustering in igraph's conventions."""

from __future__ import annotations

from typing import Any

from nx_sigspec.hybrid.detect import hybrid_communities
from nx_sigspec.igraph.community import as_clustering, translated

__all__ = ["community_hybrid"]


def community_hybrid(g: Any, weights: Any = None, **options: Any) -> Any:
    """Communities from links, layers, vertex attributes and dissimilarities together.

    Parameters
    ----------
    g : igraph.Graph
    weights : str or sequence, optional
        An edge attribute or a value per edge. None means unweighted.
    **options
        `attributes`, `layer`, `dissimilarities`, `k`, `method`, `seed`, `n_jobs`, `progress` and
        `spectrum_attr`, as in `nx_sigspec.hybrid_communities`.

    Returns
    -------
    igraph.VertexClustering
        With a `.report`.
    """
    communities = hybrid_communities(g, **translated(g, weights, options))
    clustering = as_clustering(g, communities, weights)
    clustering.report = communities.report
    return clustering
