"""Run tasks on any `concurrent.futures` executor, sending the problem only to workers that ask."""

from __future__ import annotations

import os
import threading
import uuid
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import count
from typing import Any, NamedTuple

from nx_sigspec.engine.problem import Level, Rules
from nx_sigspec.runtime import Workers

HELD_PROBLEMS = 4  # per worker process, so that searches can share an executor

_held: dict[str, tuple[Level, Rules]] = {}
_holding = threading.Lock()
_PROCESS_FAMILY = uuid.uuid4().hex


class _Missing(NamedTuple):
    worker: str


class Remote:
    """One search's use of an executor."""

    def __init__(self, executor: Any, level: Level, rules: Rules) -> None:
        self._executor = executor
        self._problem = level, rules
        self._key = uuid.uuid4().hex
        self._serial = count()  # Dask would answer a repeated call from its memory

    def map(self, function: Callable[..., Any], plans: Sequence[Any]) -> list[Any]:
        """`function(level, rules, workers, plan)` for each plan, in order."""
        results: list[Any] = [None] * len(plans)
        running: dict[Future[Any], tuple[int, bool]] = {}
        bounced: deque[int] = deque()
        asking: set[str] = set()

        def submit(position: int, with_problem: bool) -> None:
            problem = self._problem if with_problem else None
            parcel = _Parcel(self._key, next(self._serial), problem, function, plans[position])
            running[self._executor.submit(_run, parcel)] = position, with_problem

        try:
            for position in range(len(plans)):
                submit(position, False)
            while running:
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    position, _ = running.pop(future)
                    worker, results[position] = future.result()
                    if isinstance(results[position], _Missing):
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

    def close(self) -> None:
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


def _run(parcel: _Parcel) -> tuple[str, Any]:
    worker = f"{_PROCESS_FAMILY}-{os.getpid()}"
    with _holding:
        problem = _held.pop(parcel.key, parcel.problem)
        if problem is None:
            return worker, _Missing(worker)
        _held[parcel.key] = problem
        while len(_held) > HELD_PROBLEMS:
            del _held[next(iter(_held))]
    with Workers(1) as workers:
        return worker, parcel.function(*problem, workers, parcel.plan)
