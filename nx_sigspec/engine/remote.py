"""Run tasks on any `concurrent.futures` executor, sending the problem only to workers that ask."""

from __future__ import annotations

import math
import os
import threading
import time
import uuid
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import count
from typing import Any, Self

from nx_sigspec.engine.problem import Level, Rules
from nx_sigspec.runtime import Workers

HELD_PROBLEMS = 4  # per worker process, so that searches can share an executor

_held: dict[str, tuple[Level, Rules]] = {}
_holding = threading.Lock()
_PROCESS_FAMILY = uuid.uuid4().hex


class Remote:
    """One search's use of an executor."""

    def __init__(self, executor: Any) -> None:
        # A Dask client is no executor, but has one.
        dask_client = hasattr(executor, "get_executor")
        self._executor = executor.get_executor(pure=False) if dask_client else executor
        if not hasattr(self._executor, "submit"):
            raise TypeError(f"executor must be a concurrent.futures executor, not {executor!r}")
        self._key = uuid.uuid4().hex
        self._serial = count()  # Dask would answer a repeated call from its memory

    def map(
        self,
        function: Callable[..., Any],
        problem: tuple[Level, Rules],
        plans: Sequence[Any],
        needed: int,
        deadline: float,
    ) -> list[Any]:
        """`function(level, rules, workers, plan)` for each plan, always on the same problem.

        At the deadline, all but the first `needed` plans are given up, and yield None.
        """
        results: list[Any] = [None] * len(plans)
        running: dict[Future[Any], tuple[int, bool]] = {}
        bounced: deque[int] = deque()
        asking: set[str] = set()

        def submit(position: int, with_problem: bool) -> None:
            enclosed = problem if with_problem else None
            parcel = _Parcel(self._key, next(self._serial), enclosed, function, plans[position])
            running[self._executor.submit(_run, parcel)] = position, with_problem

        try:
            for position in range(len(plans)):
                submit(position, False)
            while running:
                patient = deadline == math.inf or any(r is None for r in results[:needed])
                left = None if patient else deadline - time.monotonic()
                if left is not None and left <= 0:
                    break
                for future in wait(running, left, FIRST_COMPLETED).done:
                    position, _ = running.pop(future)
                    worker, had_problem, results[position] = future.result()
                    if not had_problem:
                        bounced.append(position)
                        asking.add(worker)
                        continue
                    asking.discard(worker)
                    if bounced:  # that worker is free now, and holds the problem
                        submit(bounced.popleft(), False)
                while bounced and sum(sent for _, sent in running.values()) < len(asking):
                    submit(bounced.popleft(), True)
                if bounced and not running:
                    submit(bounced.popleft(), True)
        finally:
            for future in running:
                future.cancel()
        return results

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Free the copy that an executor of threads leaves in this process."""
        with _holding:
            _held.pop(self._key, None)


class _Parcel:
    """A plain class, so that Dask does not search its arrays for futures."""

    def __init__(
        self,
        key: str,
        serial: int,
        problem: tuple[Level, Rules] | None,
        function: Callable[..., Any],
        plan: Any,
    ) -> None:
        self.key, self.serial, self.problem = key, serial, problem
        self.function, self.plan = function, plan


def _run(parcel: _Parcel) -> tuple[str, bool, Any]:
    worker = f"{_PROCESS_FAMILY}-{os.getpid()}"
    with _holding:
        problem = _held.pop(parcel.key, parcel.problem)
        if problem is None:
            return worker, False, None
        _held[parcel.key] = problem
        while len(_held) > HELD_PROBLEMS:
            del _held[next(iter(_held))]
    with Workers(1) as workers:
        return worker, True, parcel.function(*problem, workers, parcel.plan)
