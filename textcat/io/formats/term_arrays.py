"""Turn JSON strings of terms into the items of arrays. `bytes.replace` would hold the GIL for too long."""

import numpy as np

from textcat.runtime.native.kernel import U8, kernel
from textcat.runtime.native.primitives import load_word, places_of, store_word, trailing_zeros

_MARK, _SPACE, _BLOCK = 1, 32, 64
_BETWEEN = np.uint64(int.from_bytes(b'","', "little"))


def split_marked(lines: list[bytes]) -> bytes:
    """Join JSON lines, and split the strings that stand between two bytes of 1 at their spaces."""
    text = np.frombuffer(b"".join([*lines, bytes(_BLOCK)]), np.uint8)
    items = np.empty(3 * len(text), np.uint8)
    return items[: _split(text, items)].tobytes()


@kernel
def _split(text: U8, items: U8) -> int:
    done, end, inside, size = 0, 0, False, len(text) - _BLOCK
    for block in range(0, size, _BLOCK):
        events = places_of(text, block, _SPACE) | places_of(text, block, _MARK)
        while events:
            place, events = block + trailing_zeros(events), events & (events - np.uint64(1))
            if inside | (text[place] == _MARK):
                store_word(items, end, load_word(text, done))
                for offset in range(8, place - done, 8):
                    store_word(items, end + offset, load_word(text, done + offset))
                end += place - done
                store_word(items, end, _BETWEEN)
                inside ^= text[place] == _MARK
                done, end = place + 1, end + 3 * (text[place] == _SPACE)
    for offset in range(0, size - done, 8):
        store_word(items, end + offset, load_word(text, done + offset))
    return end + size - done
