"""Memory, where numpy's own handling is not enough."""

import ctypes
from collections.abc import Callable
from typing import Any

import numpy as np

from textcat.runtime.native.kernel import F32x2


def zeroed(shape: int | tuple[int, int], dtype: Any) -> Any:
    """For an array that is read before it is written. A fresh page of `np.zeros` would then fault twice."""
    return np.full(shape, 0, dtype)


def aligned(rows: int, lanes: int, make: Callable[..., Any] = zeroed) -> F32x2:
    """An array that starts on a cache line, so that no vector straddles two."""
    memory = make(rows * lanes + 16, np.float32)
    start = -memory.ctypes.data % 64 // 4
    return memory[start : start + rows * lanes].reshape(rows, lanes)


def release_freed_memory() -> None:
    """Have glibc hand back the gaps that freed arrays leave in its heaps."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
