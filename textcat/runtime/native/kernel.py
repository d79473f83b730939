"""The `kernel` decorator: a sequential loop, compiled by numba and called without the GIL.

Importing numba and filling its own cache costs about half a second in every process, which is longer than
most runs take. So a kernel's object code is cached, and loaded by llvmlite alone.

A kernel declares its parameters with the types below, `int` or `float`, and returns a number or nothing.
It may not allocate: the caller passes C-contiguous output and scratch arrays. It checks no bounds, and a
negative index does not count from the end. It may call `primitives`, and functions marked `@inline`. Those
and its constants must stand in its own file or in this folder, since the cache key holds no other text.

Under `TEXTCAT_CHECK_BOUNDS=1`, kernels do check bounds, and an index out of range is a SystemError.
"""

from collections.abc import Callable
from itertools import compress
from operator import attrgetter
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from textcat.runtime.native.loader import load
from textcat.runtime.native.request import Parameter

U8 = Annotated[NDArray[np.uint8], ("uint8", 1)]
I32 = Annotated[NDArray[np.int32], ("int32", 1)]
I64 = Annotated[NDArray[np.int64], ("int64", 1)]
U64 = Annotated[NDArray[np.uint64], ("uint64", 1)]
F32 = Annotated[NDArray[np.float32], ("float32", 1)]
F64 = Annotated[NDArray[np.float64], ("float64", 1)]
I32x2 = Annotated[NDArray[np.int32], ("int32", 2)]
F32x2 = Annotated[NDArray[np.float32], ("float32", 2)]
F64x2 = Annotated[NDArray[np.float64], ("float64", 2)]
Weights = Annotated[NDArray[np.float32] | NDArray[np.int8], ("float32|int8", 2)]
"""The kernel is compiled once for each of the two types, and `load` reads either as floats."""
Lanes = Annotated[Any, ("lanes", 0)]
"""The caller passes a width; the kernel, compiled once per width, gets a SIMD vector of that many zeros."""


_SCALARS = {int: ("int64", 0), float: ("float64", 0)}
_TYPE_OF_ARRAY = attrgetter("dtype", "ndim")


def inline[Function: Callable[..., Any]](function: Function) -> Function:
    """Mark a function that kernels of the same file may call."""
    function.__dict__["inline"] = True
    return function


class kernel:
    """A compiled function, with a variant for each width of lanes and each element type that it meets."""

    def __init__(self, function: Callable[..., Any]) -> None:
        annotations = dict(function.__annotations__)
        self._function = function
        self._returns = annotations.pop("return")
        self._parameters = [_SCALARS.get(kind) or kind.__metadata__[0] for kind in annotations.values()]
        self._arrays = [ndim > 0 for _, ndim in self._parameters]
        self._lanes = [name == "lanes" for name, _ in self._parameters]
        self._entries: dict[tuple[Any, ...], Callable[[tuple[Any, ...]], float]] = {}

    def __call__(self, *arguments: Any) -> Any:
        arrays = map(_TYPE_OF_ARRAY, compress(arguments, self._arrays))
        key = len(arguments), *compress(arguments, self._lanes), *arrays
        if key not in self._entries:
            self._entries[key] = load(self._function, self._variant(arguments))
        result = self._entries[key](arguments)
        return self._returns(result) if self._returns else None

    def _variant(self, arguments: tuple[Any, ...]) -> tuple[Parameter, ...]:
        kinds = []
        for value, (name, ndim) in zip(arguments, self._parameters, strict=True):
            if not ndim:
                kinds.append((name, value if name == "lanes" else 0))
            elif value.dtype in name.split("|") and value.ndim == ndim:
                kinds.append((value.dtype.name, ndim))
            else:
                raise TypeError(f"{self._function.__name__} needs a {ndim}-d array of {name}")
        return tuple(kinds)
