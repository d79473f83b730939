"""Loops that kernels of several files share. They stand here because this folder is in every cache key."""

from textcat.runtime.native.kernel import F32, I32, Weights, inline
from textcat.runtime.native.primitives import Vector, load, prefetch

_CACHED_CELLS = 200_000


@inline
def row_product(
    zero: Vector, indices: I32, data: F32, start: int, stop: int, table: Weights, first: int, ahead: int
) -> Vector:
    """A sparse row times the table's columns from `first` on. A large table is fetched `ahead` rows early."""
    even, odd, width, last = zero, zero, table.shape[1], len(indices) - 1
    for p in range(start, stop - 1, 2):  # two sums, since each addition waits for the one before
        if table.size > _CACHED_CELLS:
            prefetch(table, indices[min(p + ahead, last)] * width + first)
            prefetch(table, indices[min(p + ahead + 1, last)] * width + first)
        even += load(table, indices[p] * width + first, zero) * data[p]
        odd += load(table, indices[p + 1] * width + first, zero) * data[p + 1]
    if (stop - start) & 1:
        even += load(table, indices[stop - 1] * width + first, zero) * data[stop - 1]
    return even + odd
