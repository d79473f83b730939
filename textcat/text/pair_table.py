"""An exact hash table that numbers pairs of numbers in order of first appearance."""

import numpy as np

from textcat.runtime.memory import zeroed
from textcat.runtime.native.kernel import I32, I64, I32x2, inline, kernel
from textcat.runtime.native.primitives import prefetch, slot_of

_AHEAD = 24
_FEW = 1 << 14


class PairTable:
    def __init__(self) -> None:
        self._slots = np.zeros((16, 3), np.int32)  # left, right, number + 1
        self._count = np.zeros(1, np.int64)

    def __len__(self) -> int:
        return int(self._count[0])

    def pairs(self, numbers: I32, size: int) -> I32x2:
        """The pairs, placed by `numbers[their own number]` among `size` rows, or left out for -1."""
        pairs = np.empty((size, 2), np.int32)
        _list_pairs(self._slots, numbers, pairs)
        return pairs

    def number(self, left: I32, right: I32, *, add: bool, expected: int = 2**31) -> I32:
        """Each pair's number; -1 if either side is, or if the pair is unknown and not to be added.

        Room is made beforehand for all of them, or for as many as are `expected` to differ.
        """
        numbers, done = np.empty_like(left), 0
        if add:
            self._reserve(min(len(left), expected))
        while (done := _number_pairs(left, right, done, add, self._slots, self._count, numbers)) < len(left):
            self._reserve(2 * len(self))
        return numbers

    def _reserve(self, pairs: int) -> None:
        if 8 * pairs > 5 * len(self._slots):
            old, self._slots = self._slots, zeroed((1 << (8 * pairs // 5).bit_length(), 3), np.int32)
            _move_pairs(old, self._slots)


def distinct_values(values: I32) -> tuple[I32, I32]:
    """The distinct values in order of first appearance, and each value's place among them."""
    table = PairTable()
    places = table.number(values, values, add=True, expected=_FEW)
    distinct = np.empty(len(table), np.int32)
    distinct[places] = values
    return distinct, places


@inline
def _pair_home(left: int, right: int, slots: int) -> int:
    return slot_of(np.uint64(left) << np.uint64(32) | np.uint64(right), slots)


@kernel
def _number_pairs(left: I32, right: I32, done: int, add: int, slots: I32x2, count: I64, numbers: I32) -> int:
    """Number the pairs from `done` on. Returns how far it got before the table was five-eighths full."""
    size = len(slots)
    for p in range(done, len(left)):
        coming = min(p + _AHEAD, len(left) - 1)
        prefetch(slots, 3 * _pair_home(left[coming], right[coming], size))
        a, b = left[p], right[p]
        if a < 0 or b < 0:
            numbers[p] = -1
            continue
        slot = _pair_home(a, b, size)
        while slots[slot, 2] and (slots[slot, 0] != a or slots[slot, 1] != b):
            slot = (slot + 1) & (size - 1)
        if add and not slots[slot, 2]:
            if 8 * count[0] >= 5 * size:
                return p
            count[0] += 1
            slots[slot, 0], slots[slot, 1], slots[slot, 2] = a, b, count[0]
        numbers[p] = slots[slot, 2] - 1
    return len(left)


@kernel
def _move_pairs(old: I32x2, slots: I32x2) -> None:
    for source in range(len(old)):
        if old[source, 2]:
            slot = _pair_home(old[source, 0], old[source, 1], len(slots))
            while slots[slot, 2]:
                slot = (slot + 1) & (len(slots) - 1)
            for field in range(3):
                slots[slot, field] = old[source, field]


@kernel
def _list_pairs(slots: I32x2, numbers: I32, pairs: I32x2) -> None:
    for slot in range(len(slots)):
        place = numbers[slots[slot, 2] - 1] if slots[slot, 2] else -1
        if place >= 0:
            pairs[place, 0], pairs[place, 1] = slots[slot, 0], slots[slot, 1]
