"""Products of two sparse matrices, and the highest values in their rows."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from textcat.data.sparse import Csr, offsets
from textcat.runtime.native.kernel import F32, I32, I64, inline, kernel
from textcat.runtime.native.primitives import prefetch
from textcat.runtime.parallel import parallel_map

_VALUES_PER_BLOCK = 500_000
_Values = Annotated[NDArray[np.float32] | NDArray[np.int8], ("float32|int8", 1)]
_LOW_HALF = 2**32 - 1


def spans_by_size(sizes: NDArray[Any], most: int) -> list[tuple[int, int]]:
    """Cut a list into consecutive (start, stop) blocks whose `sizes` add up to about `most`."""
    blocks = (np.cumsum(sizes) - sizes) // most
    return list(pairwise([0, *(np.flatnonzero(np.diff(blocks)) + 1).tolist(), len(sizes)]))


def stack(parts: Sequence[Csr]) -> Csr:
    """Put matrices one below the other."""
    return Csr(
        offsets(np.concatenate([part.lengths() for part in parts])),
        np.concatenate([part.indices for part in parts]),
        np.concatenate([part.data for part in parts]),
        parts[0].width,
    )


def product_blocks[Result](left: Csr, right: Csr, reduce: Callable[[Csr], Result]) -> list[Result]:
    """Multiply a block of rows at a time, and keep only what `reduce` makes of each block's product."""
    sizes = np.empty(len(left), np.int64)
    _most_values(left.indptr, left.indices, right.indptr, right.width, sizes)

    def multiply(span: tuple[int, int]) -> Result:
        rows, room = left.span(*span), sizes[slice(*span)].sum() + 1
        indptr, indices, data = (
            np.zeros_like(rows.indptr),
            np.empty(room, np.int32),
            np.empty(room, np.float32),
        )
        _multiply(
            rows.indptr, rows.indices, rows.data, right.indptr, right.indices, right.data,
            np.zeros(right.width, np.float32), np.full(right.width, -1, np.int32), indptr, indices, data,
        )  # fmt: skip
        return reduce(Csr(indptr, indices[: indptr[-1]], data[: indptr[-1]], right.width))

    return list(parallel_map(multiply, spans_by_size(sizes, max(_VALUES_PER_BLOCK, 4 * right.width))))


def product(left: Csr, right: Csr) -> Csr:
    return stack(product_blocks(left, right, lambda block: stack([block])))


def highest_in_rows(matrix: Csr, k: int) -> Csr:
    """Keep each row's k highest stored values, highest first, and of equals the lowest column first."""
    indptr = offsets(matrix.lengths().clip(max=k))
    kept = Csr(indptr, np.empty(indptr[-1], np.int32), np.empty(indptr[-1], np.float32), matrix.width)
    _select(
        matrix.indptr, matrix.indices, matrix.data, np.empty(k + 1, np.int64), indptr, kept.indices, kept.data
    )
    return kept


def where(matrix: Csr, wanted: NDArray[np.bool_]) -> Csr:
    """Keep the stored values that are `wanted`."""
    places = np.flatnonzero(wanted)
    return Csr(
        np.searchsorted(places, matrix.indptr), matrix.indices[places], matrix.data[places], matrix.width
    )


@kernel
def _most_values(indptr: I64, indices: I32, starts: I64, width: int, sizes: I64) -> None:
    for row in range(len(sizes)):
        size = 0
        for p in range(indptr[row], indptr[row + 1]):
            size += starts[indices[p] + 1] - starts[indices[p]]
        sizes[row] = min(size, width)


@kernel
def _multiply(
    indptr: I64, indices: I32, data: F32, starts: I64, columns: I32, values: _Values,
    sums: F32, last_row: I32, to_indptr: I64, to: I32, to_data: F32,
) -> None:  # fmt: skip
    """Gustavson's algorithm: add up a row in the dense `sums`, and list the columns that it touches."""
    end, last = 0, len(indices) - 1
    for row in range(len(indptr) - 1):
        for p in range(indptr[row], indptr[row + 1]):
            prefetch(starts, indices[min(p + 8, last)])
            prefetch(columns, starts[indices[min(p + 4, last)]])
            prefetch(values, starts[indices[min(p + 4, last)]])
            factor = data[p]
            for q in range(starts[indices[p]], starts[indices[p] + 1]):
                column = columns[q]
                sums[column] += factor * values[q]
                to[end] = column  # written over next, unless it is new: a branch here is seldom foreseen
                end += last_row[column] != row
                last_row[column] = row
        for q in range(to_indptr[row], end):
            to_data[q] = sums[to[q]]
            sums[to[q]] = 0
        to_indptr[row + 1] = end


@inline
def _in_order(bits: Any) -> Any:
    """From a float's bits to a whole number that sorts as the float does, and back."""
    return bits ^ (bits >> 31 & 0x7FFFFFFF)


@kernel
def _select(indptr: I64, indices: I32, data: F32, keys: I64, to_indptr: I64, to: I32, to_data: F32) -> None:
    """`keys` hold a value above its column, in rising order. A new one is sorted in with SIMD."""
    for row in range(len(indptr) - 1):
        k = to_indptr[row + 1] - to_indptr[row]
        keys[:k], keys[k] = -(2**63), 2**63 - 1
        for p in range(indptr[row], indptr[row + 1]):
            key = _in_order(np.int64(np.float32(data[p]).view(np.int32))) << 32 | _LOW_HALF - indices[p]
            if key > keys[0]:
                for place in range(k):
                    keys[place] = min(max(keys[place], key), keys[place + 1])
        for rank in range(k):
            key = keys[k - 1 - rank]
            to[to_indptr[row] + rank] = _LOW_HALF - (key & _LOW_HALF)
            to_data[to_indptr[row] + rank] = np.int32(_in_order(key >> 32)).view(np.float32)
