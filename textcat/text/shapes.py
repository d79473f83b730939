"""A text's shape: its punctuation and letter case, without its words. `Hi, Jo!!!` has the shape `Aa,·Aa!!`.

Preprocessed text carries it as a last term that starts with `SHAPE_MARK`, which no word does.
"""

import sys
import unicodedata
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from textcat.data.ragged import Ragged
from textcat.data.sparse import Csr
from textcat.data.vocabulary import SHAPE_MARK, Strings
from textcat.markup.visible import visible_texts
from textcat.options.text import TextOptions
from textcat.runtime.native.kernel import I32, I64, kernel
from textcat.text.ngrams import character_ngrams
from textcat.text.pair_table import distinct_values
from textcat.text.string_table import StringTable
from textcat.text.words import APOSTROPHES, Translation

_GRAM_LENGTHS = (1, 4)
"""A shape is counted as its runs of so many characters."""
LONGEST_READ = 2000
"""Characters at the start of a text that give its shape."""
_UTF32 = "utf-32-le" if sys.byteorder == "little" else "utf-32-be"
_NEWLINE, _SPACE, _DOT, _SMALL, _DIGIT = map(ord, "\n ·a0")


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
    starts = [text[:LONGEST_READ] for text in visible_texts(texts, options)]
    distinct, places = distinct_values(_codes("".join(starts)))
    forms = list(map(_SHAPES.__getitem__, distinct.tolist()))
    rows = Ragged(_ends(starts), places).expand(Ragged(_ends(forms), _codes("".join(forms))))
    lines = np.empty(len(rows.values) + len(rows), np.int32)
    size = _shorten_runs(rows.indptr, rows.values, lines)
    return Strings.of_blob(np.frombuffer(str(lines[:size].data, _UTF32).encode(), np.uint8))


def _codes(text: str) -> I32:
    return np.frombuffer(text.encode(_UTF32, "surrogatepass"), np.int32)


def _ends(texts: list[str]) -> I64:
    return np.array([0, *accumulate(map(len, texts))])


@kernel
def _shorten_runs(indptr: I64, codes: I32, lines: I32) -> int:
    """Write a line for each row, with short runs and no space at either end. Returns their size."""
    end = 0
    for row in range(len(indptr) - 1):
        last, run = _SPACE, 1
        for p in range(indptr[row], indptr[row + 1]):
            code = codes[p]
            run, last = run * (code == last) + 1, code
            lines[end] = _DOT if code == _SPACE else code
            end += run <= 2 - ((code == _SMALL) | (code == _DIGIT) | (code == _SPACE))
        end -= (last == _SPACE) & (run <= indptr[row + 1] - indptr[row])
        lines[end] = _NEWLINE
        end += 1
    return end


class ShapeGrams(NamedTuple):
    """The numbers of each document's runs of its shape."""

    numbers: Ragged

    @staticmethod
    def of(shapes: Strings, table: StringTable) -> ShapeGrams:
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
