"""The highest cells of each row of a table."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from textcat.native.kernel import F32, I64, F32x2, I32x2, Lanes, inline, kernel
from textcat.native.primitives import lanes_above, load, trailing_zeros

LANES = 32
_LOW_HALF = 2**32 - 1
_VACANT = -(2**63)


class Neighbors(NamedTuple):
    """Both are queries by k, nearest first. Where neighbours run out, the index is -1 and the score 0."""

    indices: I32x2
    scores: F32x2

    @staticmethod
    def stack(parts: Iterable["Neighbors"], k: int) -> "Neighbors":
        none = Neighbors(np.empty((0, k), np.int32), np.empty((0, k), np.float32))
        return Neighbors(*map(np.concatenate, zip(none, *parts, strict=True)))

    def among(self, names: I32x2) -> "Neighbors":
        """With each column replaced by what `names` holds there."""
        named = np.take_along_axis(names, self.indices, axis=1)
        return self._replace(indices=np.where(self.indices < 0, self.indices, named))


def highest(table: F32x2, k: int) -> Neighbors:
    """The columns and values of each row's k highest cells: the leftmost of equals, and never -inf."""
    indices, scores = np.empty((len(table), k), np.int32), np.empty((len(table), k), np.float32)
    if k:
        _select(LANES, table, _floors(table, k), np.empty(k + 1, np.int64), indices, scores)
    return Neighbors(indices, scores)


def _floors(table: F32x2, k: int) -> F32:
    """For each row, a value that k cells exceed and few more: it spares most of the sorting."""
    groups = max(256, 4 * k)
    size = table.shape[1] // groups
    if not size:
        return np.full(len(table), -np.inf, np.float32)
    maxima = table[:, : size * groups].reshape(len(table), size, groups).max(axis=1)
    return np.nextafter(np.partition(maxima, -k, axis=1)[:, -k], np.float32(-np.inf))


@inline
def _key(score: float, column: int) -> int:
    """A whole number that is greater for a higher score or, of equals, for a column further left."""
    bits = np.int64(np.float32(score + np.float32(0)).view(np.int32))
    return (bits ^ (bits >> 31 & 0x7FFFFFFF)) << 32 | _LOW_HALF - column  # type: ignore[return-value]


@inline
def _column(key: int) -> int:
    return _LOW_HALF - (key & _LOW_HALF)


@inline
def _offer(keys: I64, cells: F32, column: int, floor: float) -> float:
    """Sort a cell into rising keys, in SIMD, and drop the least. Returns what the next cell must exceed."""
    key = _key(cells[column], column)
    for place in range(len(keys) - 1):
        keys[place] = min(max(keys[place], key), keys[place + 1])
    return floor if keys[0] == _VACANT else cells[_column(keys[0])]


@kernel
def _select(zero: Lanes, table: F32x2, floors: F32, keys: I64, indices: I32x2, scores: F32x2) -> None:
    k, width = indices.shape[1], table.shape[1]
    for row in range(len(table)):
        cells, floor = table[row], floors[row]
        keys[:k], keys[k] = _VACANT, -1 - _VACANT
        for first in range(0, width - LANES + 1, LANES):
            above = lanes_above(load(cells, first, zero), floor)
            while above:
                floor = _offer(keys, cells, first + trailing_zeros(above), floor)
                above &= above - np.uint64(1)
        for column in range(width - width % LANES, width):
            if cells[column] > floor:
                floor = _offer(keys, cells, column, floor)
        for rank in range(k):
            column = -1 if keys[k - 1 - rank] == _VACANT else _column(keys[k - 1 - rank])
            indices[row, rank], scores[row, rank] = column, cells[column] if column >= 0 else 0
