"""An exact hash table that numbers strings in order of first appearance."""

import numpy as np
from numpy.typing import NDArray

from textcat.data.ragged import Ragged
from textcat.data.vocabulary import Strings
from textcat.runtime.memory import zeroed
from textcat.runtime.native.kernel import I32, I64, U8, U64, inline, kernel
from textcat.runtime.native.primitives import (
    load_word,
    places_of,
    prefetch,
    slot_of,
    store_word,
    trailing_zeros,
)

_SPACE, _NEWLINE = 32, 10
_BLOCK = 64
PADDING = b" " * _BLOCK
"""Text is read a block at a time, so this must follow it."""
_WINDOW = 32 * _BLOCK
"""The bytes that each step of `_intern` takes before the next step starts."""
_MOST_IN_WINDOW = _WINDOW // 2
_FIRST_GUESS = 1 << 15  # distinct strings in a batch of text
_AHEAD = 16
_SHORT = 11
_MIX, _SPACES, _ONES = np.uint64(0x9E3779B97F4A7C15), np.uint64(0x2020202020202020), np.uint64(2**64 - 1)


def grown(array: NDArray, used: int, needed: int) -> NDArray:
    """`array`, or a copy of its `used` part with room for `needed` rows and as many again."""
    if needed <= len(array):
        return array
    larger = np.empty((2 * needed, *array.shape[1:]), array.dtype)
    larger[:used] = array[:used]
    return larger


class StringTable:
    def __init__(self) -> None:
        self._slots = np.empty(0, np.uint64)
        """Two words for each: a fingerprint, and the number + 1 in the last 32 bits."""
        self._blob = np.empty(0, np.uint8)
        self._starts = np.zeros(1, np.int64)
        self._scratch = [
            np.empty(_MOST_IN_WINDOW + 1, kind) for kind in (np.int64, np.int64, np.uint64, np.uint64)
        ]
        self._count = 0
        self.size = 0
        """The bytes that the strings take."""

    def __len__(self) -> int:
        return self._count

    def strings(self, first: int = 0) -> Strings:
        """The strings from number `first` on. They stay valid while the table grows."""
        starts = self._starts[first : self._count + 1]
        return Strings(self._blob[starts[0] : self.size], starts - starts[0] if first else starts)

    def add(self, strings: Strings) -> I32:
        self._reserve(len(strings))
        return self.add_lines(strings.blob.data, len(strings)).values

    def add_lines(self, lines: bytes | memoryview, count: int) -> Ragged:
        """Split each of so many newline-ended lines at spaces, and number the pieces."""
        return self.add_padded(np.frombuffer(b"".join([lines, PADDING]), np.uint8), count)

    def add_padded(self, text: U8, lines: int) -> Ragged:
        """`add_lines` for text that has its `PADDING` already."""
        self._blob = grown(self._blob, self.size, self.size + len(text))
        numbers, indptr = np.empty(len(text) // 2, np.int32), np.zeros(lines + 2, np.int64)
        state = np.array([0, 0, self._count])
        self._reserve(min(len(text) // 8, _FIRST_GUESS))
        while True:
            stopped = _intern(
                text, state, self._slots, self._blob, self._starts, *self._scratch, numbers, indptr
            )
            _, ended, self._count = state.tolist()
            if not stopped:
                break
            self._reserve(2 * self._count)
        if ended != lines:
            raise ValueError(f"expected {lines} lines, not {ended}")
        self.size = int(self._starts[self._count])
        numbers.resize(indptr[lines], refcheck=False)
        return Ragged(indptr[:-1], numbers)

    def _reserve(self, strings: int) -> None:
        """Make room for so many strings, with the table at most half full."""
        room = 1 << (max(strings, 2 * _MOST_IN_WINDOW) - 1).bit_length()
        if 4 * room > len(self._slots):
            old, self._slots = self._slots, zeroed(4 * room, np.uint64)
            self._starts = grown(self._starts, self._count + 1, room + 1)
            if self._count:
                _move_slots(old, self._slots)


@inline
def _gaps(text: U8, offset: int) -> np.uint64:
    return places_of(text, offset, _SPACE) | places_of(text, offset, _NEWLINE)


@inline
def _length(text: U8, start: int) -> int:
    stop = start
    while not _gaps(text, stop):
        stop += _BLOCK
    return stop + trailing_zeros(_gaps(text, stop)) - start


@inline
def _first_bytes(word: np.uint64, count: int) -> np.uint64:
    """Keep the first `count` bytes of a word and zero the rest. XOR with spaces makes no kept byte zero."""
    unused = np.uint64(32 - 4 * min(max(count, 0), 8))
    return (word ^ _SPACES) & (_ONES >> unused >> unused)


@inline
def _fingerprint_pieces(text: U8, found: int, firsts: I64, lengths: I64, heads: U64, tails: U64) -> None:
    """Give each string a 96-bit key: its own bytes if it is short, else its hash, its length and a flag."""
    for piece in range(found):
        start = firsts[piece]
        length = lengths[piece] = _length(text, start)
        head, tail = load_word(text, start), load_word(text, start + 8)
        if length > _SHORT:
            for offset in range(8, length, 8):
                head = (head ^ head >> np.uint64(29)) * _MIX + _first_bytes(
                    load_word(text, start + offset), length - offset
                )
            tail = np.uint64(length | 1 << 31) ^ _SPACES
        heads[piece], tails[piece] = head, tail
    for piece in range(found):  # on its own, this loop runs in SIMD
        heads[piece] = _first_bytes(heads[piece], lengths[piece])
        tails[piece] = _first_bytes(tails[piece], lengths[piece] - 8) << np.uint64(32)


@inline
def _home(head: np.uint64, tail: np.uint64, slots: int) -> int:
    return slot_of(head ^ tail >> np.uint64(32), slots)


@inline
def _same_bytes(text: U8, start: int, blob: U8, other: int, length: int) -> bool:
    difference = load_word(text, start + length - 8) ^ load_word(blob, other + length - 8)
    for offset in range(0, length - 8, 8):
        difference |= load_word(text, start + offset) ^ load_word(blob, other + offset)
    return difference == 0


@inline
def _find_pieces(text: U8, window: int, line: int, firsts: I64, indptr: I64) -> tuple[int, int]:
    """List where strings start in a window, counting them in `indptr`. Returns their number and the line."""
    last, found = len(indptr) - 1, 0
    before = indptr[min(line + 1, last)]
    for block in range(window, min(window + _WINDOW, len(text) - _BLOCK), _BLOCK):
        gaps, after_gap = (
            _gaps(text, block),
            (_gaps(text, block - 1) if block else np.uint64(1)) & np.uint64(1),
        )
        events = ~gaps & (gaps << np.uint64(1) | after_gap) | places_of(text, block, _NEWLINE)
        while events:  # a branch on the kind of event would often be mispredicted
            place = firsts[found] = block + trailing_zeros(events)
            ends_line = text[place] == _NEWLINE
            indptr[min(line + 1, last)] = before + found
            line, found = line + ends_line, found + 1 - ends_line
            events &= events - np.uint64(1)
    indptr[min(line + 1, last)] = before + found
    return found, line


@kernel
def _intern(
    text: U8, state: I64, slots: U64, blob: U8, starts: I64,
    firsts: I64, lengths: I64, heads: U64, tails: U64, numbers: I32, indptr: I64,
) -> bool:  # fmt: skip
    """Number the strings of a text, adding new ones. Returns true if it stopped for a larger table.

    It resumes from `state`: bytes read, lines ended, strings held.
    """
    size, line, count = len(slots) // 2, state[1], state[2]
    for window in range(state[0], len(text) - _BLOCK, _WINDOW):
        if 2 * (count + _MOST_IN_WINDOW) > size:
            return True
        done = indptr[min(line + 1, len(indptr) - 1)]
        found, line = _find_pieces(text, window, line, firsts, indptr)
        _fingerprint_pieces(text, found, firsts, lengths, heads, tails)
        for piece in range(found):
            numbers[done + piece] = _home(heads[piece], tails[piece], size)
        for piece in range(min(found, _AHEAD)):
            prefetch(slots, 2 * numbers[done + piece])
        for piece in range(found):
            prefetch(slots, 2 * numbers[done + min(piece + _AHEAD, found - 1)])
            start, length, head, tail = firsts[piece], lengths[piece], heads[piece], tails[piece]
            slot = np.int64(numbers[done + piece])
            while True:
                entry = slots[2 * slot + 1]
                number = np.int64(np.uint32(entry)) - 1
                if slots[2 * slot] ^ head | (entry ^ tail) >> np.uint64(32) == 0:
                    if length <= _SHORT or _same_bytes(text, start, blob, starts[number], length):
                        break
                elif entry == 0:
                    number, end, count = count, starts[count], count + 1
                    slots[2 * slot], slots[2 * slot + 1] = head, tail | np.uint64(count)
                    for offset in range(0, length, 8):
                        store_word(blob, end + offset, load_word(text, start + offset))
                    blob[end + length], starts[count] = _NEWLINE, end + length + 1
                    break
                slot = (slot + 1) & (size - 1)
            numbers[done + piece] = number
        state[0], state[1], state[2] = window + _WINDOW, line, count
    return False


@kernel
def _move_slots(old: U64, slots: U64) -> None:
    size = len(slots) // 2
    for source in range(0, len(old), 2):
        if old[source + 1]:
            slot = _home(old[source], old[source + 1], size)
            while slots[2 * slot + 1]:
                slot = (slot + 1) & (size - 1)
            slots[2 * slot], slots[2 * slot + 1] = old[source], old[source + 1]
