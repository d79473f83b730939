"""Text to folded words: case, Unicode forms, apostrophes and the scripts written without spaces."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache
from operator import add

from textcat.options.text import TextOptions
from textcat.text.symbols import find_symbols, narrow, restore_symbols

MOST_MARKS = 30
"""Combining marks kept on one letter, as in Unicode's stream-safe text: sorting more takes quadratic time."""

APOSTROPHES = "'’‘ʼ´′‛＇"
TRADE_SIGNS = "™℠®©"

IGNORED = (
    (0x0338, 0x0338),  # the stroke of a decomposed ≠
    (0x034F, 0x034F),  # grapheme joiner
    (0x0591, 0x05BD),  # Hebrew accents and vowel points, in three ranges
    (0x05BF, 0x05BF),
    (0x05C1, 0x05C2),
    (0x05C7, 0x05C7),
    (0x0610, 0x061A),  # Arabic honorifics
    (0x0640, 0x0640),  # tatweel
    (0x064B, 0x065F),  # Arabic vowel signs and hamza
    (0x0670, 0x0670),
    (0x06D6, 0x06ED),  # Quranic annotation
    (0x180B, 0x180F),  # variation selectors, in three ranges
    (0xFE00, 0xFE0F),
    (0xE0100, 0xE01EF),
)
DECORATION = ((0x2500, 0x25FF), (0x2800, 0x28FF), (0x3164, 0x3164), (0xFFFC, 0xFFFD))
"""Box drawing, bullets, Braille art, the Hangul filler and the replacement character."""
EMOJI = ((0x1F300, 0x1F3FA), (0x1F400, 0x1FAFF))
IDEOGRAPHS = ((0x20000, 0x3FFFF),)
"""These two are given by range, so that characters newer than Python's Unicode tables count too."""


def within(char: str, ranges: tuple[tuple[int, int], ...]) -> bool:
    return any(low <= ord(char) <= high for low, high in ranges)


def fold_character(char: str) -> str:
    if char in APOSTROPHES:
        return "'"
    category = unicodedata.category(char)
    if category == "Lo" and unicodedata.is_normalized("NFKD", char):  # thousands of them, in Chinese
        return char
    if char in TRADE_SIGNS or category == "Sk" or within(char, DECORATION):
        return " "
    parts = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", char).casefold())
    folded = unicodedata.normalize("NFC", "".join(map(_plain_character, parts)))
    stands_alone = category in ("So", "Sc") or "⁄" in parts  # "2½" is not 21/2
    return f" {folded} " if stands_alone else folded


def _plain_character(char: str) -> str:
    """Keep, drop or set apart a character that is decomposed and in lower case."""
    category = unicodedata.category(char)
    if char in APOSTROPHES:
        return "'"
    if char == "\N{ZERO WIDTH SPACE}":
        return " "
    if category in ("Cf", "Me") or within(char, IGNORED):
        return ""
    if category == "Nd":
        return str(unicodedata.decimal(char))
    if category[0] in "LMN" or within(char, IDEOGRAPHS):
        return char
    if not char.isascii() and (category in ("So", "Sc") or within(char, EMOJI)):
        return f" {char} "
    return " "


class Translation(dict[int, str]):
    """A table for `str.translate` that works a character out when it first meets it."""

    def __init__(self, convert: Callable[[str], str]) -> None:
        self._convert = convert

    def __missing__(self, code: int) -> str:
        self[code] = converted = self._convert(chr(code))
        return converted


_FOLDS = Translation(lambda char: char if char == "\n" else fold_character(char))


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    mark = r"[^\w\x00-\x7f]"  # once symbols are set apart, nothing else is left in this class
    return (
        # Not "+": a pattern that opens with a plain class is searched several times faster.
        re.compile(r"([^\x00-\x7f][^\x00-\x7f]*)"),
        re.compile(f"({mark}{mark}{{{MOST_MARKS - 1}}}){mark}+"),
    )


def fold_characters(text: str) -> str:
    """Lower-case ASCII and fold everything else, to the composed form. Lines stay lines."""
    if text.isascii():
        return text.lower()
    beyond_ascii, heaped_marks = _patterns()
    pieces = beyond_ascii.split(text)
    pieces[::2] = map(str.lower, pieces[::2])
    pieces[1::2] = heaped_marks.sub(r"\1", "\n".join(pieces[1::2]).translate(_FOLDS)).split("\n")
    return unicodedata.normalize("NFC", "".join(pieces).replace("i\N{COMBINING DOT ABOVE}", "i"))


_SEPARATORS = bytes(b if b > 127 or chr(b).isalnum() or chr(b) == "'" else 32 for b in range(256))

_QUOTE = re.compile(r"'(?:(?<![^ \n']')|(?![^ \n']))")
_POSSESSIVE = re.compile(r"'s(?![^ \n])")

_ELISION = r"(?<![^ \n])(%s)'"
_APOSTROPHE_RULES = {
    "catalan": _ELISION % "[dlmnst]",
    "french": _ELISION % "[cdjlmnst]|(?:jus|lors|puis|quoi)?qu",
    "italian": _ELISION % "[cdlmnstv]|un|(?:a|co|da|de|ne|que|su)ll|quest|nessun|tutt|senz",
    "turkish": r"()'[^ \n]*",  # the case ending of a name: Ankara'da
}
"""Where an apostrophe joins two words. The group is kept, and the rest of the match becomes a space."""

_SYLLABLES = (
    "\u3005-\u3007\u3041-\u30ff\u31f0-\u31ff"  # kana
    "\u3400-\u9fff\ufa0e-\ufa29\U00020000-\U0003ffff"  # Han
    "\uac00-\ud7a3"  # Hangul: Korean has spaces, but glues its particles to the word
)
_MARKED = "\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Burmese, Khmer
_ANY_UNSPACED = re.compile(r"[^\x00-\u0e00]")
_CHARACTER = re.compile(r".\W*")  # within a word, only marks are \W


def fold(text: str, language: str) -> str:
    """Fold text whose ASCII separators are spaces and newlines. Words come out between the same two."""
    if language == "turkish":
        text = text.replace("I\N{COMBINING DOT ABOVE}", "i").replace("I", "ı")
    text = fold_characters(text)
    if "'" not in text:
        return text
    text = _POSSESSIVE.sub("", _QUOTE.sub(" ", text))
    rule = _APOSTROPHE_RULES.get(language)
    return re.sub(rule, r"\1 ", text) if rule else text


@cache
def _unspaced_run() -> re.Pattern[str]:
    return re.compile(f"[{_SYLLABLES}{_MARKED}]+")


def split_unspaced(folded: str, *, pairs: bool) -> str:
    """Break each run of a script without spaces into its characters and then, if asked, their pairs."""
    if folded.isascii() or not _ANY_UNSPACED.search(folded):
        return folded

    def spread(run: re.Match[str]) -> str:
        units = _CHARACTER.findall(run[0])
        return " ".join(["", *units, *(map(add, units, units[1:], strict=False) if pairs else ()), ""])

    return _QUOTE.sub(" ", _unspaced_run().sub(spread, folded))


def fold_text(text: str, options: TextOptions) -> str:
    """Fold any text, after cutting it where the counter does."""
    data, symbols = bytearray(text.encode(errors="replace")), []
    if options.keeps_symbols:
        symbols = find_symbols(data := narrow(data))
    return fold(restore_symbols(data.translate(_SEPARATORS), symbols).decode(), options.language)


def split_words(text: str, options: TextOptions) -> list[str]:
    """The folded, unstemmed words in order, stop words too. In a script without spaces, the characters."""
    return split_unspaced(fold_text(text, options), pairs=False).split()
