"""A text's shape: its punctuation and letter case, without its words. `Hi, Jo!!!` has the shape `Aa,·Aa!!`.

Preprocessed text carries it as a last term that starts with `SHAPE_MARK`, which no word does.
"""

import unicodedata
from typing import NamedTuple

import numpy as np

from textcat.data.ragged import Ragged
from textcat.data.sparse import Csr
from textcat.data.vocabulary import SHAPE_MARK, Strings
from textcat.markup.visible import visible_texts
from textcat.options.text import TextOptions
from textcat.text.ngrams import character_ngrams
from textcat.text.string_table import StringTable
from textcat.text.words import APOSTROPHES, Translation

_GRAM_LENGTHS = (1, 4)
"""A shape is counted as its runs of so many characters."""
LONGEST_READ = 2000
"""Characters at the start of a text that give its shape."""


def _shape_of_character(char: str) -> str:
    category = unicodedata.category(char)
    if char in APOSTROPHES:
        return "'"
    if category[0] == "L":
        return "A" if category in ("Lu", "Lt") else "a"
    if category[0] == "N":
        return "0"
    if category[0] == "Z" or category == "Cc" or char in "_\N{ZERO WIDTH SPACE}":
        return " "
    if category[0] == "M" or category in ("Cf", "Cs"):
        return ""
    plain = unicodedata.normalize("NFKC", char)
    return char if plain == char else plain.translate(_SHAPES)


_SHAPES = Translation(_shape_of_character)


def shapes(texts: list[str], options: TextOptions | None) -> Strings:
    """Each raw text's shape. With no options, the texts are preprocessed and bring their own.

    A run of small letters, digits or spaces becomes one `a`, `0` or `·`. Any other run is cut to two.
    """
    if options is None:
        return Strings.of(split_off_shape(text)[1] for text in texts)
    lines = [text[:LONGEST_READ].translate(_SHAPES).strip() for text in visible_texts(texts, options)]
    codes = np.frombuffer("\n".join(["", "", *lines, ""]).encode("utf-32-le"), "<u4")
    here, last, before = codes[2:], codes[1:-1], codes[:-2]
    once = (here == ord("a")) | (here == ord("0")) | (here == ord(" "))
    repeated = (here == last) & (once | (here == before)) & (here != ord("\n"))
    kept = here[~repeated].tobytes().decode("utf-32-le").replace(" ", "·")
    return Strings.of_blob(np.frombuffer(kept.encode(), np.uint8))


class ShapeGrams(NamedTuple):
    """The numbers of each document's runs of its shape."""

    numbers: Ragged

    @staticmethod
    def of(shapes: Strings, table: StringTable) -> "ShapeGrams":
        return ShapeGrams(character_ngrams(shapes, _GRAM_LENGTHS, table))

    def tally(self, width: int) -> Csr:
        """Count each run once in a document, or `a·a` would drown its words."""
        counts = self.numbers.tally(width)
        return counts.with_data(np.ones_like(counts.data))


def with_shape(terms: str, shape: str) -> str:
    return f"{terms} {SHAPE_MARK}{shape}".lstrip() if shape else terms


def split_off_shape(preprocessed: str) -> tuple[str, str]:
    """The terms and the shape, as `with_shape` joined them."""
    start = preprocessed.rfind(" ") + 1
    if preprocessed.startswith(SHAPE_MARK, start):
        return preprocessed[:start], preprocessed[start + 1 :]
    return preprocessed, ""
