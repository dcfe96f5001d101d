"""The one threaded loop under every shortest-path measure."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from nx_sigspec.centrality.routes import Routes
from nx_sigspec.runtime import Array, Progress, Workers, kernel

# The work of one task, in nodes and arcs searched from a single source: about half a millisecond.
TASK_SIZE = 150_000
# In such tasks: the work that repays starting a thread, and a batch too long for Ctrl-C to await.
WORTH_A_THREAD, LONG_BATCH = 5, 20
# A batch of many sources costs about as much as this many single searches.
COST_OF_A_BATCH = 5


class Run(NamedTuple):
    """What the caller said about threads and the progress bar."""

    name: str
    n_jobs: int | None
    progress: bool | None


class Question(NamedTuple):
    """Which sums of distances a search is to give."""

    counted: Array  # bool by place: the far ends that count
    per_source: bool  # sum for each source, or else for each far end
    harmonic: bool  # sum 1/d, or else d
    cutoff: float


class Traffic(NamedTuple):
    """Which paths count for betweenness."""

    sent: Array  # by place: how many sources it stands for
    received: Array  # how many targets
    cutoff: float
    slack: float  # lengths within this proportion of each other tie


class Method(NamedTuple):
    """A way to search from batches of `width` sources.

    `search(routes, question, sources, records, scratch)` runs some batches, writes records (place,
    first term, second term), at most one per batch and place, and returns how many.
    """

    width: int
    search: Callable[..., int]
    new_scratch: Callable[[Routes, float], Any]  # one thread's memory, given the cutoff


def sweep(
    method: Method, routes: Routes, chosen: Array, question: Question | Traffic, run: Run
) -> Array:
    """Search from the `chosen` places, and give the sums of both terms for each node number.

    Records are added up in the order of the batches, so no sum depends on the threads.
    """
    width, search, new_scratch = method
    sources = routes.grouped(chosen, width)
    tasks = _divide(sources, width, routes.component, routes.forward.start, TASK_SIZE).tolist()
    sums = np.zeros((chosen.size, 2))
    scratch_of: dict[int, Any] = {}
    finished: dict[int, Array] = {}
    added = 0
    adding = threading.Lock()

    def do(task: int) -> None:
        nonlocal added
        thread = threading.get_ident()
        if thread not in scratch_of:
            scratch_of[thread] = new_scratch(routes, question.cutoff)
        first, last, most_records, _ = tasks[task]
        own, records = sources[first:last], np.empty((most_records, 3))
        finished[task] = records[: search(routes, question, own, records, scratch_of[thread])]
        with adding:
            while added in finished:
                _add_records(finished.pop(added), sums)
                added += 1
        bar.advance(own.size)

    with Workers(run.n_jobs) as workers, Progress(run.progress, run.name, sources.size) as bar:
        sizes = [size / TASK_SIZE for *_, size in tasks]
        if sum(sizes) < WORTH_A_THREAD:
            for task in range(len(tasks)):
                do(task)
        elif max(sizes) < LONG_BATCH:
            workers.map(do, range(len(tasks)))
        else:
            workers.in_background(lambda: workers.map(do, range(len(tasks))))
    return sums[routes.place]


@kernel
def _divide(sources: Array, width: int, component: Array, start: Array, task_size: int) -> Array:
    """A row per task: its first source, the next task's, the places it can reach, and its size."""
    tasks = np.zeros((sources.size // width + 1, 4), np.int64)
    count = 0
    for first in range(0, sources.size, width):
        last = min(first + width, sources.size)
        # Grouping keeps the components in order, so a batch's two ends bound its reach.
        low, high = component[sources[first], 0], component[sources[last - 1], 1]
        size = high - low + np.int64(start[high] - start[low])
        if count == 0 or tasks[count - 1, 3] >= task_size:
            tasks[count, 0] = first
            count += 1
        tasks[count - 1, 1] = last
        tasks[count - 1, 2] += high - low
        tasks[count - 1, 3] += size * min(width, COST_OF_A_BATCH)
    return tasks[:count]


@kernel
def _add_records(records: Array, sums: Array) -> None:
    for i in range(len(records)):
        place = np.uint32(records[i, 0])
        sums[place, 0] += records[i, 1]
        sums[place, 1] += records[i, 2]
