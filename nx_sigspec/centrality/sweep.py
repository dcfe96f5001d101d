"""The one threaded loop under every shortest-path measure."""

from __future__ import annotations

import math
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from nx_sigspec.centrality.routes import Routes
from nx_sigspec.runtime import Array, Progress, Workers, kernel

# The work of one task, in nodes and arcs searched from a single source: about a millisecond.
TASK_SIZE = 300_000


class Run(NamedTuple):
    """What the caller said about threads and the progress bar."""

    name: str
    n_jobs: int | None
    progress: bool | None


def sweep(
    routes: Routes,
    chosen: Array,
    width: int,
    new_scratch: Callable[[], Any],
    search: Callable[[Array, Array, Any], int],
    run: Run,
) -> Array:
    """Search from the `chosen` places in batches of `width`; give two sums for each node number.

    `search(sources, records, scratch)` runs some batches, writes records (place, first term,
    second term), at most one per batch and place, and returns how many. They are added up in the
    order of the batches, so no sum depends on the threads.
    """
    sources = routes.grouped(chosen, width)
    # Grouping keeps the components in order, so a batch's first and last source bound its reach.
    firsts = np.arange(0, sources.size, width)
    low = routes.component[sources[firsts], 0]
    high = routes.component[sources.take(firsts + width - 1, mode="clip"), 1]
    places = (high - low).astype(np.int64)
    arcs = routes.forward.start[high] - routes.forward.start[low]
    sizes = (places + arcs) * math.isqrt(width)  # roughly what a wider batch costs
    task_of = (np.cumsum(sizes) - sizes) // TASK_SIZE
    if (places + arcs).sum() < TASK_SIZE / 2:  # over before a thread would repay its start
        task_of[:] = 0
    cuts = [*np.flatnonzero(np.diff(task_of, prepend=-1)).tolist(), sizes.size]

    sums = np.zeros((chosen.size, 2))
    scratch_of: dict[int, Any] = {}
    finished: dict[int, Array] = {}
    added = 0
    adding = threading.Lock()

    def do(task: int) -> None:
        nonlocal added
        thread = threading.get_ident()
        if thread not in scratch_of:
            scratch_of[thread] = new_scratch()
        first, last = cuts[task : task + 2]
        own = sources[first * width : last * width]
        records = np.empty((places[first:last].sum(), 3))
        finished[task] = records[: search(own, records, scratch_of[thread])]
        with adding:
            while added in finished:
                _add_records(finished.pop(added), sums)
                added += 1
        bar.advance(own.size)

    with Workers(run.n_jobs) as workers, Progress(run.progress, run.name, sources.size) as bar:
        tasks = range(len(cuts) - 1)
        if sizes.max(initial=0) < 10 * TASK_SIZE:
            workers.map(do, tasks)
        else:  # one batch may take seconds, so this thread only waits, ready for Ctrl-C
            aside = ThreadPoolExecutor(1, "sigspec")
            everything = aside.submit(workers.map, do, tasks)
            aside.shutdown(wait=False)
            everything.result()
    return sums[routes.place]


@kernel
def _add_records(records: Array, sums: Array) -> None:
    for i in range(len(records)):
        place = np.uint32(records[i, 0])
        sums[place, 0] += records[i, 1]
        sums[place, 1] += records[i, 2]
