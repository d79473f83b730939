"""The terms that hold ASCII punctuation: names such as C++ and .NET, and emoticons. Text here is UTF-8."""

import re
from collections.abc import Iterable
from functools import cache

OPENINGS = {
    b":;": b"'-)(DPpOo/|*", b"=": b"')(DPpOo/|*", b"<": b"3/", b"^": b"_^", b"->": b"_", b".": b"nN",
}  # fmt: skip
"""The first bytes of symbols, and the second bytes that may follow them."""
SUFFIXES = b"+#"
"""The first bytes of the symbols that end a word."""

_SYMBOL = rb"""
    (?P<suffix>
        (?: (?<=[a-z]) | (?<=[\xd0\xd1].) ) \+\+ (?![LETTER+])      # C++17, Notepad++, a Cyrillic C too
      | (?<=[a-z]) (?<![a-z0-9]{2}) \# (?![LETTER\#])               # C#, F#
      | (?<=[a-z]) (?<![a-z0-9]{3}) \+ (?![LETTER0-9+])             # A+, Na+
    ) (?: (?:'|\xe2\x80\x99) s\b )?
  | (?<!\.) \.net (?![LETTER0-9])
  | (?P<eyes> [:;]'?-? | (?<![LETTER0-9=]) ='? )
    (?P<mouth> \) | (?: \(++ | (?-i:D)++ | [po/|*] ) (?![LETTER0-9/]) )
  | (?<![LETTER0-9^]) (?: </?3++ | \^_*+\^ | -_++- | >_< ) (?![LETTER0-9^]|[.,][0-9])
""".replace(b"LETTER", rb"a-z\xc3-\xe1")  # with the first bytes of letters in the scripts that have spaces

Found = list[tuple[int, int, bytes]]
"""Each symbol's start and stop, and its term between the spaces that it needs."""


@cache
def _symbol() -> re.Pattern[bytes]:
    return re.compile(_SYMBOL, re.VERBOSE | re.IGNORECASE)


def find_symbols(text: bytes | bytearray, places: Iterable[int] | None = None) -> Found:
    """Find the symbols that start at any of `places`, which rise. By default, look wherever one may start."""
    if places is None:
        places = (first.start() for first in re.finditer(b"[%s]" % re.escape(FIRST_BYTES), text))
    found: Found = []
    done = 0
    for place in places:
        if (
            place >= done
            and (match := _symbol().match(text, place))
            and (place > done or not match["suffix"])
        ):
            found.append((place, done := match.end(), _term(match)))
    return found


FIRST_BYTES = b"".join([*OPENINGS, SUFFIXES])


def _term(symbol: re.Match[bytes]) -> bytes:
    """Spell a symbol in one way: `:-)))` and `=)` are `:)`, and `<333` is `<3`."""
    if symbol["suffix"]:
        return symbol["suffix"] + b" "
    if symbol["eyes"]:
        return b" %s%s " % (symbol["eyes"].replace(b"=", b":").rstrip(b"-"), symbol["mouth"][:1].lower())
    return b" %s " % re.sub(rb"([3_])\1+", rb"\1", symbol[0].lower())


def restore_symbols(blanked: bytes | bytearray, found: Found) -> bytearray:
    """Put the symbols that were found in a text back into it, after its punctuation became spaces."""
    whole, done = memoryview(blanked), 0
    pieces: list[bytes | memoryview] = []
    for start, stop, term in found:
        pieces += whole[done:start], term
        done = stop
    return bytearray().join([*pieces, whole[done:]])


_NARROW = {chr(code + 0xFEE0).encode(): bytes([code]) for code in range(0x21, 0x7F)}


def narrow(text: bytearray) -> bytearray:
    """Replace the full-width forms of ASCII, as in Ｃ＋＋, by ASCII."""
    if b"\xef" not in text:
        return text
    return bytearray(re.sub(rb"\xef[\xbc\xbd].", lambda wide: _NARROW.get(wide[0], wide[0]), text))


def is_symbol(word: str) -> bool:
    return word[0] in ":;<>^-." or word[-1] in "+#"
