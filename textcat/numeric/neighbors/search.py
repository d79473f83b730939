"""Exact nearest rows, in bounded memory."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from textcat.data.rows import Rows
from textcat.numeric.neighbors.products import Products
from textcat.runtime.native.kernel import F32, I64, F32x2, I32x2, Lanes, inline, kernel
from textcat.runtime.native.primitives import lanes_above, load, trailing_zeros
from textcat.runtime.parallel import parallel_map

LANES = 32
_LOW_HALF = 2**32 - 1
_VACANT = -(2**63)


class Neighbors(NamedTuple):
    """Both are queries by k, nearest first. Where neighbours run out, the index is -1 and the score 0."""

    indices: I32x2
    scores: F32x2

    @staticmethod
    def stack(parts: Iterable[Neighbors], k: int) -> Neighbors:
        none = Neighbors(np.empty((0, k), np.int32), np.empty((0, k), np.float32))
        return Neighbors(*map(np.concatenate, zip(none, *parts, strict=True)))

    def among(self, names: I32x2) -> Neighbors:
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


class Search:
    """A corpus made ready for queries. The measure is cosine, dice or euclidean."""

    def __init__(self, corpus: Rows, measure: str = "cosine") -> None:
        self.corpus, self.measure = corpus, measure
        self._products = Products(corpus.unit() if measure == "cosine" else corpus)
        self.blocks = self._products.blocks
        if measure != "cosine":
            self._squares = np.pad(corpus.squares(), (0, self._products.padded - len(corpus)))

    def table(self, queries: Rows | None, span: tuple[int, int], stop: int | None = None) -> F32x2:
        """A block of queries by the padded corpus: the similarity, or minus the squared distance.

        With no queries, the corpus's own rows ask. The padding, and a row with itself, hold -inf.
        Corpus rows from `stop` on may be left out.
        """
        asking = (self.corpus if queries is None else queries).span(*span)
        table = self._products.of(asking.unit() if self.measure == "cosine" else asking, stop)
        if self.measure != "cosine":
            sums = self._squares[: table.shape[1]] + asking.squares()[:, None]
            table *= 2
            if self.measure == "dice":
                table /= np.maximum(sums, np.finfo(np.float32).tiny, out=sums)
            else:
                table -= sums
        table[:, len(self.corpus) :] = -np.inf
        if queries is None:
            np.fill_diagonal(table[:, span[0] :], -np.inf)
        return table

    def nearest(self, queries: Rows | None, k: int) -> Neighbors:
        """With no queries, each row's neighbours among the others. Of equals, the lower row comes first."""
        blocks = self.blocks(len(self.corpus if queries is None else queries))
        found = Neighbors.stack(parallel_map(lambda span: highest(self.table(queries, span), k), blocks), k)
        if self.measure == "euclidean":
            return found._replace(scores=np.sqrt(np.maximum(0 - found.scores, 0)))
        return found


def nearest(corpus: Rows, queries: Rows | None, k: int, measure: str = "cosine") -> Neighbors:
    return Search(corpus, measure).nearest(queries, k)
