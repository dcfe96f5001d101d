"""The one threaded loop under every shortest-path measure."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from nx_sigspec.centrality.routes import Routes
from nx_sigspec.runtime import Array, Progress, Workers, kernel

# The nodes and arcs that one task should search: a few milliseconds of work.
TASK_SIZE = 200_000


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
    search: Callable[[Array, Array, Any], Array],
    run: Run,
) -> Array:
    """Search from the `chosen` places in batches of `width`; give two sums for each node number.

    `search(sources, spans, scratch)` runs some batches. A row of `spans` holds the range of
    places that one batch can reach. It returns records (place, first term, second term). These
    are added up in the order of the batches, so no sum depends on the threads.
    """
    sources = routes.grouped(chosen, width)
    spans = _spans(routes, sources, width)
    sizes = np.diff(spans + routes.forward.start[spans]).ravel()
    task_of = (np.cumsum(sizes) - sizes) // TASK_SIZE
    cuts = [*np.flatnonzero(np.diff(task_of, prepend=-1)).tolist(), len(spans)]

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
        finished[task] = search(own, spans[first:last], scratch_of[thread])
        with adding:
            while added in finished:
                _add_records(finished.pop(added), sums)
                added += 1
        bar.advance(own.size)

    with Workers(run.n_jobs) as workers, Progress(run.progress, run.name, sources.size) as bar:
        workers.map(do, range(len(cuts) - 1))
    return sums[routes.place]


def _spans(routes: Routes, sources: Array, width: int) -> Array:
    """Grouping keeps the components in order, so a batch's first and last source bound it."""
    ends = np.arange(0, sources.size, width)[:, None] + np.array([0, width - 1])
    following = np.searchsorted(routes.bounds, sources.take(ends, mode="clip"), side="right")
    return np.asarray(routes.bounds[following - np.array([1, 0])])


@kernel
def _add_records(records: Array, sums: Array) -> None:
    for i in range(len(records)):
        place = np.uint32(records[i, 0])
        sums[place, 0] += records[i, 1]
        sums[place, 1] += records[i, 2]
