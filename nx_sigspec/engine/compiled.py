"""Compilation for the engine's kernels, which call each other across files."""

from __future__ import annotations

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit

from nx_sigspec import runtime

_Function = TypeVar("_Function", bound=Callable[..., Any])

_KERNEL_FILES = ("problem", "moves", "relax", "coarsen", "multilevel", "repair")
_FINGERPRINT = zlib.crc32(
    b"".join(Path(__file__).with_name(f"{name}.py").read_bytes() for name in _KERNEL_FILES)
)


def kernel(function: _Function) -> _Function:
    """numba only watches a kernel's own file, so the cache name covers its callees' files too."""
    function.__qualname__ += f"_{_FINGERPRINT:08x}"
    return runtime.kernel(function)


def step(function: _Function) -> _Function:
    """A piece of a kernel's inner loop: always inlined, with no reference counting."""
    options: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
    return cast("_Function", njit(error_model="numpy", forceinline=True, **options)(function))
