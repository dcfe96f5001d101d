"""How the default search grows with edges and threads, and what a whole process costs.

python scale.py [MILLIONS_OF_EDGES ...]    (1 and 10 by default; 100 needs 12 GB)

The sizes are those of the planted graph. A grid and a random graph, which contract poorly, follow.
"""

import os
import sys
import tempfile
import time

import numpy as np
from harness import EdgeList, print_header, print_row, process_seconds, timed, with_peak_memory

import nx_sigspec as ss
from nx_sigspec.runtime import Workers


def planted(edges):
    """Groups of 100 nodes, 20 edges a node, a quarter of them random."""
    rng, n = np.random.default_rng(0), edges // 10
    source = rng.integers(n, size=edges, dtype=np.int32)
    target = source // 100 * 100 + rng.integers(100, size=edges, dtype=np.int32)
    target[: edges // 4] = rng.integers(n, size=edges // 4, dtype=np.int32)
    return scattered(n, source, target)


def grid(edges):
    side = int((edges / 2) ** 0.5)
    at = np.arange(side**2).reshape(side, side)
    source, target = np.r_[at[:-1].flat, at[:, :-1].flat], np.r_[at[1:].flat, at[:, 1:].flat]
    return scattered(side**2, source, target)


def random(edges):
    return scattered(edges // 5, *np.random.default_rng(0).integers(edges // 5, size=(2, edges)))


def scattered(n, source, target):
    number = np.random.default_rng(1).permutation(n).astype(np.int32)
    A = EdgeList(n, np.column_stack([number[source], number[target]])).to_scipy()
    A.data[:] = 1
    return A


def serial_share(A):
    """The share of a one-thread run that is spent outside every list of two or more tasks."""
    plain_map, shared, depth = Workers.map, 0.0, 0

    def clocked(workers, function, items):
        nonlocal shared, depth
        items, start = list(items), time.perf_counter()
        depth += len(items) > 1
        results = plain_map(workers, function, items)
        depth -= len(items) > 1
        if len(items) > 1 and not depth:
            shared += time.perf_counter() - start
        return results

    Workers.map = clocked
    try:
        _, seconds = timed(ss.spectrum_communities, A, n_jobs=1)
    finally:
        Workers.map = plain_map
    return 1 - shared / seconds, seconds


def growth(millions):
    ss.spectrum_communities(planted(2_000_000))  # loads or compiles the kernels
    titles = "Seconds", "Bytes an edge", "Modularity", "Two threads against one", "Serial share"
    print_header("Graph", "Edges", *titles)
    for shape, size in [
        *((planted, size) for size in millions),
        (grid, 1),
        (grid, 10),
        (random, 1),
    ]:
        A = shape(int(size * 1e6))
        together, alone = [], []
        for _ in range(3 if size <= 20 else 1):  # in turns, so that a busy moment hits both
            found, *costs = with_peak_memory(ss.spectrum_communities, A, n_jobs=2)
            together.append((*costs, found.modularity))
            del found
            alone += [serial_share(A)] if size <= 20 else []
        seconds, peak, modularity = np.median(together, axis=0)
        cells = [f"{seconds:.2f}", f"{peak / (A.nnz / 2):.0f}", f"{modularity:.4f}", "", ""]
        if alone:
            share, one_thread = np.median(alone, axis=0)
            cells[3:] = f"{one_thread / seconds:.2f}x", f"{share:.0%}"
        print_row(shape.__name__, f"{A.nnz // 2:,}", *cells)


def whole_process():
    call = "import networkx as nx; "
    call += "nx.community.louvain_communities(nx.karate_club_graph(), backend='sigspec')"
    print_header("Whole process", "Seconds")
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"NUMBA_CACHE_DIR": cache}
        for title in ("First call after install", "Later call"):
            print_row(title, f"{process_seconds(sys.executable, '-c', call, env=environment):.2f}")


if __name__ == "__main__":
    growth([float(size) for size in sys.argv[1:]] or [1, 10])
    whole_process()
