"""Rows of whole numbers, in order and with repeats: a document's words, or a word's character n-grams."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from textcat.data.sparse import Csr, Index, offsets
from textcat.runtime.native.kernel import F32, I32, I64, kernel

_MIX = 0x9E3779B1
_UNWEIGHTED = np.empty(0, np.float32)


@dataclass(frozen=True, eq=False)
class Ragged:
    """Row i is `values[indptr[i]:indptr[i + 1]]`."""

    indptr: I64
    values: I32

    def __len__(self) -> int:
        return len(self.indptr) - 1

    def lengths(self) -> I64:
        return self.indptr[1:] - self.indptr[:-1]

    @staticmethod
    def stack(parts: Sequence[Ragged]) -> Ragged:
        lengths = np.concatenate([part.lengths() for part in parts])
        return Ragged(offsets(lengths), np.concatenate([part.values for part in parts]))

    def take(self, rows: Index) -> Ragged:
        rows = np.arange(len(self), dtype=np.int32)[rows]
        return Ragged(np.arange(len(rows) + 1), rows).expand(self)

    def expand(self, table: Ragged, size: int = 0) -> Ragged:
        """Replace each value by that row of `table`. Knowing the result's `size` saves a pass."""
        indptr, size = np.empty_like(self.indptr), size or len(self.values) * 9 // 8
        while True:
            values = np.empty(size + 1, np.int32)
            size = _expand(self.indptr, self.values, table.indptr, table.values, indptr, values)
            if size < len(values):
                return Ragged(indptr, values[:size])

    def tally(self, width: int, weights: F32 = _UNWEIGHTED) -> Csr:
        """How often each value from 0 to `width` occurs in each row, in order of first occurrence."""
        slots = np.empty(4 << min(len(self.values), width).bit_length(), np.int32)
        indptr, indices = np.empty_like(self.indptr), np.empty_like(self.values)
        data = np.empty(len(indices), np.float32)
        size = _tally(self.indptr, self.values, weights, width, slots, indptr, indices, data)
        indices.resize(size, refcheck=False)
        data.resize(size, refcheck=False)
        return Csr(indptr, indices, data, width)


@kernel
def _expand(indptr: I64, values: I32, starts: I64, table: I32, to_indptr: I64, to: I32) -> int:
    """Returns the size needed; the result is whole only if `to` has that."""
    end = to_indptr[0] = 0
    for row in range(len(indptr) - 1):
        for p in range(indptr[row], indptr[row + 1]):
            q, stop = starts[values[p]], starts[values[p] + 1]
            if (stop - q <= 1) & (q < len(table)) & (end < len(to)):
                to[end] = table[q]  # an empty row is too common for a branch, and is written over next
            elif end + stop - q <= len(to):
                for n in range(stop - q):
                    to[end + n] = table[q + n]
            end += stop - q
        to_indptr[row + 1] = end
    return end


@kernel
def _tally(
    indptr: I64, values: I32, weights: F32, width: int, slots: I32, to_indptr: I64, to: I32, counts: F32
) -> int:
    """Each row gets a hash table of its own, small enough to stay in the nearest cache."""
    end = to_indptr[0] = 0
    for row in range(len(indptr) - 1):
        first, bits = end, 2
        while 1 << bits < 4 * min(indptr[row + 1] - indptr[row], width):
            bits += 1
        slots[: 1 << bits] = -1
        for p in range(indptr[row], indptr[row + 1]):
            value = values[p]
            if not 0 <= value < width:
                continue
            weight = weights[p] if len(weights) else np.float32(1)
            slot = (value * _MIX & 0xFFFFFFFF) >> (32 - bits)
            while slots[slot] >= 0 and to[first + slots[slot]] != value:
                slot = (slot + 1) & ((1 << bits) - 1)
            if slots[slot] < 0:
                slots[slot] = end - first
                to[end], counts[end] = value, weight
                end += 1
            else:
                counts[first + slots[slot]] += weight
        to_indptr[row + 1] = end
    return end
