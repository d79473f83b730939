"""A batch of texts as one array of bytes: a line for each text, with spaces between its chunks."""

import numpy as np

from textcat.markup.visible import visible_texts
from textcat.native.kernel import I64, U8, kernel
from textcat.native.primitives import load_word, places_of, store_word, trailing_zeros
from textcat.options.text import TextOptions
from textcat.text.string_table import PADDING

_TEXT_END = 0xFF
"""No UTF-8 character holds this byte."""
_SIX_BYTES = np.uint64(2**48 - 1)
_LINE_BREAK, _BLANK = (np.uint64(int.from_bytes(six, "little")) for six in (b"<br />", b"      "))


def chunked_lines(texts: list[str], options: TextOptions | None) -> U8:
    """What is visible of raw texts, followed by `PADDING`. With no options, the texts are terms already."""
    if options is None or options.markup != "auto" or options.select is not None:
        joined = _join(texts if options is None else visible_texts(texts, options))
    else:
        joined = _mend(_join(texts), texts, options)
    lines = np.frombuffer(joined, np.uint8)
    _to_lines(lines, options is not None)
    return lines


def _join(texts: list[str]) -> bytearray:
    return bytearray([_TEXT_END]).join([*[text.encode(errors="replace") for text in texts], PADDING])


def _mend(joined: bytearray, texts: list[str], options: TextOptions) -> bytearray:
    """Most prose has no markup, so only the texts that may are looked at one by one."""
    found = np.empty(3 * len(texts), np.int64)
    if not (size := _find_marked(np.frombuffer(joined, np.uint8), found)):
        return joined
    rows, starts, stops = found[:size].reshape(-1, 3).T.tolist()
    whole, kept_from = memoryview(joined), 0
    pieces: list[bytes | memoryview] = []
    for text, start, stop in zip(
        visible_texts([texts[n] for n in rows], options), starts, stops, strict=True
    ):
        pieces += whole[kept_from:start], text.encode(errors="replace")
        kept_from = stop
    return bytearray().join([*pieces, whole[kept_from:]])


@kernel
def _find_marked(text: U8, found: I64) -> int:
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
