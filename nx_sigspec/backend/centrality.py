"""NetworkX's centrality functions, with its signatures."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

from nx_sigspec.backend.graph import registered
from nx_sigspec.centrality import betweenness, closeness, eigenvector
from nx_sigspec.centrality.lengths import with_lengths
from nx_sigspec.centrality.sweep import Run


@registered
def closeness_centrality(
    G: Any, u: Any = None, distance: Any = None, wf_improved: bool = True, *, sp: Any = None
) -> Any:
    distance = _present(G, distance)
    return closeness.closeness_centrality(G, u, distance=distance, wf_improved=wf_improved, sp=sp)


@registered
def harmonic_centrality(
    G: Any, nbunch: Any = None, distance: Any = None, sources: Any = None
) -> dict[Hashable, float]:
    return closeness.harmonic_centrality(G, nbunch, distance=_present(G, distance), sources=sources)


@registered
def betweenness_centrality(
    G: Any,
    k: int | None = None,
    normalized: bool = True,
    weight: Any = None,
    endpoints: bool = False,
    seed: Any = None,
) -> dict[Hashable, float]:
    if k == 0 and len(G) > 2:
        raise ZeroDivisionError("k=0 leaves no source to estimate from")  # NetworkX's own class
    network = with_lengths(G, _present(G, weight))

    def draw(count: int) -> Any:
        return network.numbers[seed.sample(range(len(G)), count)]  # from the graph's own order

    run = Run("betweenness", None, None)
    return betweenness.from_sources(network, k, draw, normalized, endpoints, run)


@registered
def eigenvector_centrality(
    G: Any, max_iter: int = 100, tol: float = 1e-6, nstart: Any = None, weight: Any = None
) -> dict[Hashable, float]:
    # Here NetworkX takes a function for the name of an attribute, which no edge has.
    weight = _present(G, weight) if weight and not callable(weight) else None
    return eigenvector.eigenvector_centrality(
        G, max_iter=max_iter, tol=tol, nstart=nstart, weight=weight
    )


def _present(G: Any, key: Any) -> Any:
    """As in NetworkX, an attribute that no edge has is the same as none."""
    if key is None or callable(key) or any(key in data for *_, data in G.edges(data=True)):
        return key
    return None
