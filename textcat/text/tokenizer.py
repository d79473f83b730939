"""From text to word numbers.

Text is first cut at ASCII separators into chunks, which is cheap and needs no state. Unicode is then folded
once for each distinct chunk, which gives zero or more spellings, and each distinct spelling is stemmed once.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from textcat.data.ragged import Ragged
from textcat.data.vocabulary import Strings
from textcat.markup.visible import visible_texts
from textcat.options.text import TextOptions
from textcat.runtime.native.kernel import I32, I64, U8, kernel
from textcat.runtime.native.primitives import load_word, places_of, store_word, trailing_zeros
from textcat.text import symbols
from textcat.text.shapes import split_off_shape
from textcat.text.string_table import PADDING, StringTable, grown
from textcat.text.terms import Analyzer

MEMORY_BYTES = 1 << 20
"""How much text of chunks, or of unknown words, a stream remembers before it starts afresh."""


class Chunks(NamedTuple):
    """A batch of documents, as its distinct chunks and each document's sequence of them."""

    distinct: Strings
    documents: Ragged


def split(texts: list[str], options: TextOptions | None) -> Chunks:
    """Cut raw texts into chunks; with no options, the texts are terms that were preprocessed before."""
    table = StringTable()
    documents = table.add_padded(chunked_lines(texts, options), len(texts))
    return Chunks(table.strings(), documents)


class _Memo:
    """Maps each string to a sequence of numbers, calling `define` once for each distinct string."""

    def __init__(self, define: Callable[[Strings], Ragged]) -> None:
        self.table, self._define = StringTable(), define
        self._starts: I64 = np.zeros(1, np.int64)
        self._values: I32 = np.empty(0, np.int32)

    def translate(self, lines: bytes | memoryview, count: int) -> Ragged:
        seen = len(self.table)
        numbers = self.table.add_lines(lines, count)
        if len(self.table) > seen:
            self._remember(seen, self._define(self.table.strings(seen)))
        return numbers.expand(Ragged(self._starts[: len(self.table) + 1], self._values))

    def _remember(self, seen: int, new: Ragged) -> None:
        used = self._starts[seen]
        self._starts = grown(self._starts, seen + 1, seen + len(new) + 1)
        self._starts[seen : seen + len(new) + 1] = new.indptr + used
        self._values = grown(self._values, used, used + len(new.values))
        self._values[used : used + len(new.values)] = new.values


class Tokenizer:
    """Numbers words in order of first appearance, after those already `known`. One thread at a time."""

    def __init__(self, options: TextOptions | None, known: Strings | None = None, memory: int = 0) -> None:
        """`memory` is the bytes of chunk text to remember, if more than a stream's."""
        self._memory = max(memory, MEMORY_BYTES)
        self._analyzer = None if options is None else Analyzer(options)
        self._words = StringTable()
        if known is not None:
            self._words.add(known)
        self._chunks: _Memo | None = None

    @property
    def words(self) -> Strings:
        return self._words.strings()

    @property
    def words_size(self) -> int:
        """The bytes that the words take."""
        return self._words.size

    def words_of(self, chunks: Strings) -> Ragged:
        """Each chunk's word numbers, in reading order."""
        if self._analyzer is None:
            return Ragged(np.arange(len(chunks) + 1), self._words.add(chunks))
        if self._chunks is None or self._chunks.table.size > self._memory:
            spellings = _Memo(partial(_define_spellings, self._analyzer, self._words))
            self._chunks = _Memo(partial(_define_chunks, self._analyzer, spellings))
        return self._chunks.translate(chunks.blob.data, len(chunks))


def _define_chunks(analyzer: Analyzer, spellings: _Memo, chunks: Strings) -> Ragged:
    return spellings.translate(analyzer.spellings(chunks.text()).encode(), len(chunks))


def _define_spellings(analyzer: Analyzer, words: StringTable, spellings: Strings) -> Ragged:
    return words.add_lines("\n".join([*analyzer.terms(spellings.tolist()), ""]).encode(), len(spellings))


_TEXT_END = 0xFF
"""No UTF-8 character holds this byte."""
_SIX_BYTES = np.uint64(2**48 - 1)
_LINE_BREAK, _BLANK = (np.uint64(int.from_bytes(six, "little")) for six in (b"<br />", b"      "))


def chunked_lines(texts: list[str], options: TextOptions | None) -> U8:
    """What is visible of raw texts, followed by `PADDING`. With no options, the texts are terms already."""
    if options is None:
        joined = _join([split_off_shape(text)[0] for text in texts])
    elif options.markup != "auto" or options.select is not None:
        joined = _join(visible_texts(texts, options))
    else:
        _strip_markup(joined := _join(texts), texts, options)
    found = []
    if options is not None and options.keeps_symbols:
        joined = symbols.narrow(joined)
        found = symbols.find_symbols(joined, _symbol_places(joined))
    _to_lines(np.frombuffer(joined, np.uint8), options is not None)
    return np.frombuffer(symbols.restore_symbols(joined, found) if found else joined, np.uint8)


def _join(texts: list[str]) -> bytearray:
    return bytearray([_TEXT_END]).join([*[text.encode(errors="replace") for text in texts], PADDING])


def _strip_markup(joined: bytearray, texts: list[str], options: TextOptions) -> None:
    """Overwrite the texts that hold < or & with their visible text. Most prose holds neither."""
    found = np.empty(3 * len(texts), np.int64)
    size = _find_markup(np.frombuffer(joined, np.uint8), found)
    rows, starts, stops = found[:size].reshape(-1, 3)[::-1].T.tolist()  # the last first, in case one grows
    visible = visible_texts([texts[n] for n in rows], options)
    for text, start, stop in zip(visible, starts, stops, strict=True):
        joined[start:stop] = text.encode(errors="replace").ljust(stop - start)


@kernel
def _find_markup(text: U8, found: I64) -> int:
    """List the number, start and stop of each text that holds < or &.

    Line breaks are all the markup that much prose has, so they are blanked here, and do not count.
    """
    size, row, start, marked = 0, 0, 0, False
    for block in range(0, len(text) - 64, 64):
        events = places_of(text, block, 60) | places_of(text, block, 38) | places_of(text, block, _TEXT_END)
        while events:
            place = block + trailing_zeros(events)
            word, events = load_word(text, place), events & (events - np.uint64(1))
            if word & _SIX_BYTES == _LINE_BREAK:
                store_word(text, place, word ^ _LINE_BREAK ^ _BLANK)
            elif text[place] != _TEXT_END:
                marked = True
            else:
                found[size], found[size + 1], found[size + 2] = row, start, place
                size, row, start, marked = size + 3 * marked, row + 1, place + 1, False
    return size


def _symbol_places(joined: bytearray) -> list[int]:
    """Where a symbol may start. The exact test is too slow for every byte."""
    places = np.empty(len(joined), np.int32)
    size = _find_openings(np.frombuffer(joined, np.uint8), *_opening_tables(), places)
    return places[:size].tolist()


_BY_NEXT, _BY_LAST = 1, 2


@cache
def _opening_tables() -> tuple[U8, U8]:
    """The first bytes of symbols; and for each, which next bytes and which last bytes allow one."""
    allows = np.zeros((256, 256), np.uint8)
    for firsts, seconds in symbols.OPENINGS.items():
        allows[np.ix_(list(firsts), list(seconds))] = _BY_NEXT
    allows[np.ix_(list(symbols.SUFFIXES), [*range(65, 91), *range(97, 123), *range(128, 192)])] = _BY_LAST
    return np.array(list(symbols.FIRST_BYTES), np.uint8), allows.ravel()


@kernel
def _find_openings(text: U8, firsts: U8, allows: U8, places: I32) -> int:
    size = 0
    for block in range(0, len(text) - 64, 64):
        events = np.uint64(0)
        for first in firsts:
            events |= places_of(text, block, first)
        while events:
            place = places[size] = block + trailing_zeros(events)
            row, events = 256 * np.int64(text[place]), events & (events - np.uint64(1))
            by_next, by_last = allows[row + text[place + 1]], allows[row + text[max(place - 1, 0)]]
            size += (by_next == _BY_NEXT) | (by_last == _BY_LAST)
    return size


@kernel
def _to_lines(text: U8, raw: int) -> None:
    """Put each text on a line. In raw text, ASCII other than letters, digits and ' becomes spaces.

    Lowering its letters too leaves fewer distinct chunks, but what I becomes depends on the language.
    """
    for position in range(len(text)):
        byte = text[position]
        lower = np.uint8(byte | 32)
        letter, digit = np.uint8(lower - 97) < 26, np.uint8(byte - 48) < 10
        gap = (byte == 10) | ((raw != 0) & (byte < 128) & ~(letter | digit | (byte == 39)))
        kept = lower if (raw != 0) & letter & (byte != 73) else byte
        text[position] = np.uint8(10) if byte == _TEXT_END else np.uint8(32) if gap else kept
