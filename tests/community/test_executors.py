import multiprocessing
import os
import pickle
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor

import networkx as nx
import pytest

import nx_sigspec as ss

GRAPH = ss.Network(nx.gnm_random_graph(100, 2500, seed=1))
EFFORTS = ["fast", "balanced", "best"]


class Watched(Executor):
    """Notes the size of every task, and calls `hook` with its number before passing it on."""

    def __init__(self, inner, hook=lambda number: None):
        self.inner, self.hook, self.sizes = inner, hook, []

    def submit(self, function, *args):
        self.hook(len(self.sizes))
        self.sizes.append(len(pickle.dumps(args)))
        return self.inner.submit(function, *args)


@pytest.fixture(scope="module")
def local():
    return {effort: ss.spectrum_communities(GRAPH, effort=effort) for effort in EFFORTS}


def test_threads_give_the_local_answer(local):
    with ThreadPoolExecutor(3) as pool:
        for effort in EFFORTS:
            assert ss.spectrum_communities(GRAPH, effort=effort, executor=pool) == local[effort]


def test_processes_give_the_local_answer_and_get_the_graph_only_on_demand(local):
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        watched = Watched(pool)
        assert ss.spectrum_communities(GRAPH, effort="best", executor=watched) == local["best"]
    graph_bytes = 2 * 2500 * 8
    assert len(watched.sizes) > 50
    assert 1 <= sum(size > graph_bytes for size in watched.sizes) <= 8


@pytest.mark.filterwarnings(
    "ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning"
)
def test_a_dask_cluster_gives_the_local_answer_even_when_a_worker_dies(local):
    from distributed import Client, LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster) as client,
    ):
        for effort in ("fast", "balanced"):
            assert ss.spectrum_communities(GRAPH, effort=effort, executor=client) == local[effort]
        victim = min(client.run(os.getpid).values())
        watched = Watched(client.get_executor(), lambda number: number == 20 and os.kill(victim, 9))
        assert ss.spectrum_communities(GRAPH, effort="best", executor=watched) == local["best"]
        assert len(watched.sizes) > 20
        assert victim not in client.run(os.getpid).values()


def test_no_time_at_all_still_gives_a_partition_that_keeps_the_rules():
    with ThreadPoolExecutor(2) as pool:
        for executor in (None, pool):
            found = ss.spectrum_communities(
                GRAPH, effort="best", time_limit=0, k=5, executor=executor
            )
            assert len(found) == 5
            assert found.modularity > 0
