"""Compressed sparse rows, since scipy.sparse would add a tenth or more to a short run."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from textcat.errors import InputError
from textcat.runtime.memory import aligned, release_freed_memory
from textcat.runtime.native.kernel import F32, I32, I64, F32x2, Lanes, Weights, kernel
from textcat.runtime.native.loops import row_product
from textcat.runtime.native.primitives import store
from textcat.runtime.parallel import parallel_map, run_all, spans

Index = NDArray[np.integer[Any]]

ROWS_PER_TASK = 2048
_VALUES_PER_TASK = 250_000
_AHEAD = 16
_NO_ROWS = np.empty(0, np.int64)
_BATCHES_PER_RELEASE = 48


@dataclass(frozen=True, eq=False)
class Csr:
    """Row i holds `data[indptr[i]:indptr[i + 1]]` in the columns `indices[...]`, distinct but not sorted."""

    indptr: I64
    indices: I32
    data: F32
    width: int
    _memo: dict[str, I32] = field(default_factory=dict)
    """Shared between matrices that differ only in their values."""

    def __len__(self) -> int:
        return len(self.indptr) - 1

    @staticmethod
    def empty(rows: int, width: int = 0) -> Csr:
        return Csr(np.zeros(rows + 1, np.int64), np.empty(0, np.int32), np.empty(0, np.float32), width)

    @staticmethod
    def checked(indptr: Index, indices: Index, data: NDArray[Any], width: int) -> Csr:
        """Arrays from outside, made safe for kernels."""
        if not (
            indptr.ndim == indices.ndim == data.ndim == 1
            and indptr.dtype.kind in "iu"
            and indices.dtype.kind in "iu"
            and len(indptr)
            and indptr[0] == 0
            and indptr[-1] == len(indices) == len(data)
            and (indptr[1:] >= indptr[:-1]).all()
            and 0 <= width < 2**31
            and (not len(indices) or 0 <= indices.min() <= indices.max() < width)
        ):
            raise InputError("its sparse matrix has indices out of range")
        typed = zip((indptr, indices, data), (np.int64, np.int32, np.float32), strict=True)
        indptr, indices, data = (np.ascontiguousarray(array, dtype) for array, dtype in typed)
        return Csr(indptr, indices, data, int(width))  # type: ignore[arg-type]

    @staticmethod
    def from_scipy(matrix: Any) -> Csr:
        matrix = matrix.tocsr()
        return Csr.checked(matrix.indptr, matrix.indices, matrix.data, matrix.shape[1])

    def to_scipy(self) -> Any:
        """A copy, since scipy sorts indices in place."""
        from scipy.sparse import csr_matrix

        return csr_matrix((self.data, self.indices, self.indptr), shape=(len(self), self.width), copy=True)

    def to_dense(self) -> F32x2:
        dense = np.zeros((len(self), self.width), np.float32)
        dense[self.row_numbers(), self.indices] = self.data
        return dense

    def lengths(self) -> I64:
        return self.indptr[1:] - self.indptr[:-1]

    def row_numbers(self) -> I32:
        """The row of each stored value."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.lengths())

    def with_data(self, data: NDArray[Any]) -> Csr:
        return Csr(self.indptr, self.indices, data.astype(np.float32, copy=False), self.width, self._memo)

    def reduce_rows(self, values: NDArray[Any], how: np.ufunc = np.add) -> NDArray[Any]:
        """Combine one number per stored value into one per row; an empty row gives 0."""
        totals, filled = np.zeros(len(self), values.dtype), self.lengths() > 0
        totals[filled] = how.reduceat(values, self.indptr[:-1][filled])
        return totals

    def scale_rows(self, factors: NDArray[Any]) -> Csr:
        return self.with_data(self.data * np.repeat(factors.astype(np.float32), self.lengths()))

    @property
    def doc_freq(self) -> I32:
        """The number of rows that hold each column."""
        if "doc_freq" not in self._memo:
            counts = np.zeros(self.width, np.int32)
            count_values(self.indices, counts)
            self._memo["doc_freq"] = counts
        return self._memo["doc_freq"]

    def with_doc_freq(self, doc_freq: I32) -> Csr:
        """This matrix, spared the counting of its `doc_freq`."""
        self._memo["doc_freq"] = doc_freq
        return self

    def span(self, start: int, stop: int) -> Csr:
        """Consecutive rows, sharing this matrix's memory."""
        indptr = self.indptr[start : stop + 1]
        low, high = indptr[0], indptr[-1]
        return Csr(indptr - low, self.indices[low:high], self.data[low:high], self.width)

    def tasks(self) -> list[tuple[int, int]]:
        """Spans of rows that each hold enough values to be worth a thread."""
        return spans(len(self), max(1, _VALUES_PER_TASK * len(self) // max(1, len(self.data))))

    def take(self, rows: Index) -> Csr:
        rows = np.arange(len(self))[rows]
        indptr = offsets(self.lengths()[rows])
        taken = Csr(indptr, np.empty(indptr[-1], np.int32), np.empty(indptr[-1], np.float32), self.width)
        _take(self.indptr, self.indices, self.data, rows, taken.indices, taken.data)
        return taken

    def keep(self, columns: Index) -> Csr:
        """Only the given, distinct columns, numbered in that order."""
        kept = merge(
            [[self.span(*span)] for span in self.tasks()], [renumbering(columns, self.width)], len(columns)
        )
        return kept.with_doc_freq(self.doc_freq[columns]) if "doc_freq" in self._memo else kept

    def transpose(self) -> Csr:
        """The columns as rows, each in rising order."""
        indptr = offsets(self.doc_freq)
        flipped = Csr(indptr, np.empty_like(self.indices), np.empty_like(self.data), len(self))
        _transpose(self.indptr, self.indices, self.data, indptr.copy(), flipped.indices, flipped.data)
        return flipped

    def dot(self, dense: NDArray[Any]) -> F32x2:
        """The product with a (width, k) array. Each row's result is independent of the other rows."""
        dense = np.ascontiguousarray(dense, np.int8 if dense.dtype == np.int8 else np.float32)
        if len(dense) != self.width:
            raise ValueError(f"cannot multiply {self.width} columns by {len(dense)} rows")
        product = aligned(len(self), dense.shape[1], np.empty)
        lanes = next((n for n in (16, 4) if n <= dense.shape[1]), 1)

        def multiply(span: tuple[int, int]) -> None:
            start, stop = span
            _dot(lanes, self.indptr[start : stop + 1], self.indices, self.data, dense, product[start:stop])

        run_all(multiply, spans(len(self), ROWS_PER_TASK))
        return product


def offsets(lengths: Index) -> I64:
    indptr = np.zeros(len(lengths) + 1, np.int64)
    lengths.cumsum(out=indptr[1:])
    return indptr


def renumbering(kept: Index, size: int, first: int = 0) -> I32:
    """From old numbers to new ones, counted from `first` in the order of `kept`; -1 for the rest."""
    places = np.full(size, -1, np.int32)
    places[kept] = np.arange(first, first + len(kept), dtype=np.int32)
    return places


def merge(batches: list[list[Csr]], renumbers: Sequence[I32], width: int) -> Csr:
    """Stack batches of rows, each given as blocks that go side by side. Empties each batch as it goes.

    Block b's column j becomes `renumbers[b][j]`, or is dropped for -1.
    """

    def lengths(blocks: list[Csr]) -> I64:
        kept = np.zeros(len(blocks[0]), np.int64)
        for block, renumber in zip(blocks, renumbers, strict=True):
            _count_kept(block.indptr, block.indices, renumber, kept)
        return kept

    indptr = offsets(np.concatenate([_NO_ROWS, *parallel_map(lengths, batches)]))
    indices, data = np.empty(indptr[-1], np.int32), np.empty(indptr[-1], np.float32)
    firsts = list(accumulate((len(blocks[0]) for blocks in batches), initial=0))

    def append(number: int) -> None:
        ends = indptr[firsts[number] : firsts[number + 1]].copy()
        for block, renumber in zip(batches[number], renumbers, strict=True):
            _append_kept(block.indptr, block.indices, block.data, renumber, ends, indices, data)
        batches[number].clear()
        if number % _BATCHES_PER_RELEASE == _BATCHES_PER_RELEASE - 1:
            release_freed_memory()

    run_all(append, range(len(batches)))
    return Csr(indptr, indices, data, width)


def side_by_side(blocks: Sequence[Csr]) -> Csr:
    if len(blocks) == 1:
        return blocks[0]
    starts = offsets(np.array([block.width for block in blocks]))
    renumbers = [np.arange(low, high, dtype=np.int32) for low, high in pairwise(starts)]
    return merge([list(blocks)], renumbers, int(starts[-1]))


@kernel
def count_values(values: I32, counts: I32) -> None:
    for value in values:
        counts[value] += 1


@kernel
def _count_kept(indptr: I64, indices: I32, renumber: I32, lengths: I64) -> None:
    for row in range(len(lengths)):
        kept = 0
        for p in range(indptr[row], indptr[row + 1]):
            kept += renumber[indices[p]] >= 0
        lengths[row] += kept


@kernel
def _append_kept(
    indptr: I64, indices: I32, data: F32, renumber: I32, ends: I64, to: I32, values: F32
) -> None:
    for row in range(len(ends)):
        end, stop = ends[row], indptr[row + 1]
        while stop > indptr[row] and renumber[indices[stop - 1]] < 0:
            stop -= 1  # so that a dropped value, written below and then overwritten, stays inside the row
        for p in range(indptr[row], stop):
            column = renumber[indices[p]]
            to[end], values[end] = column, data[p]
            end += column >= 0
        ends[row] = end


@kernel
def _take(indptr: I64, indices: I32, data: F32, rows: I64, to: I32, values: F32) -> None:
    end = 0
    for row in rows:
        for p in range(indptr[row], indptr[row + 1]):
            to[end], values[end] = indices[p], data[p]
            end += 1


@kernel
def _transpose(indptr: I64, indices: I32, data: F32, ends: I64, to: I32, values: F32) -> None:
    for row in range(len(indptr) - 1):
        for p in range(indptr[row], indptr[row + 1]):
            end = ends[indices[p]]
            to[end], values[end] = row, data[p]
            ends[indices[p]] = end + 1


@kernel
def _dot(zero: Lanes, indptr: I64, indices: I32, data: F32, dense: Weights, product: F32x2) -> None:
    k = dense.shape[1]
    for row in range(len(product)):
        for tile in range(0, k, len(zero)):
            first = min(tile, k - len(zero))  # the last tile overlaps the one before it
            total = row_product(zero, indices, data, indptr[row], indptr[row + 1], dense, first, _AHEAD)
            store(product, row * k + first, total)
