"""What the columns of a count matrix mean."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from textcat.data.sparse import Index, offsets, renumbering
from textcat.data.state import State, array, require
from textcat.options.features import LONGEST_PHRASE
from textcat.runtime.native.kernel import I64, U8, I32x2, kernel

NEWLINE, SPACE = 10, 32
SHAPE_MARK = "~"


@dataclass(frozen=True, eq=False)
class Strings:
    """Many short strings in one array of UTF-8 bytes, each ended by a newline."""

    blob: U8
    starts: I64
    """Where each string starts, and where the last ends."""

    @staticmethod
    def of(strings: Iterable[str]) -> Strings:
        return Strings.of_blob(np.frombuffer("\n".join([*strings, ""]).encode(), np.uint8))

    @staticmethod
    def of_blob(blob: U8) -> Strings:
        return Strings(blob, np.concatenate([[0], np.flatnonzero(blob == NEWLINE) + 1]))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, number: int) -> str:
        return self.blob[self.starts[number] : self.starts[number + 1] - 1].tobytes().decode()

    def text(self) -> str:
        return str(self.blob.data, "utf-8")

    def tolist(self) -> list[str]:
        return self.text().split("\n")[:-1]

    def take(self, numbers: Index) -> Strings:
        if len(numbers) == len(self) and (numbers[1:] > numbers[:-1]).all():
            return self
        sources = self.starts[numbers]
        starts = offsets(self.starts[numbers + 1] - sources)
        blob = np.empty(starts[-1], np.uint8)
        _gather(self.blob, sources, starts, blob)
        return Strings(blob, starts)


@kernel
def _gather(blob: U8, sources: I64, starts: I64, to: U8) -> None:
    for n in range(len(sources)):
        for offset in range(starts[n + 1] - starts[n]):
            to[starts[n] + offset] = blob[sources[n] + offset]


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Five blocks of columns: words, phrases, pairs of nearby words, and n-grams of words and of shapes."""

    words: Strings
    """The word columns, then any word that is kept only as part of a phrase or pair."""
    word_columns: int
    phrases: I32x2
    """A row of word numbers for each phrase, shorter phrases first and padded with -1."""
    pairs: I32x2
    grams: Strings
    shapes: Strings

    @staticmethod
    def of_words(words: Strings) -> Vocabulary:
        phrases, pairs = np.empty((0, 1), np.int32), np.empty((0, 2), np.int32)
        return Vocabulary(words, len(words), phrases, pairs, Strings.of([]), Strings.of([]))

    @cached_property
    def bounds(self) -> Bounds:
        sizes = len(self.phrases), len(self.pairs), len(self.grams), len(self.shapes)
        return Bounds(*accumulate([self.word_columns, *sizes]))

    def __len__(self) -> int:
        return self.bounds.end

    def term(self, column: int) -> str:
        """A column's name: `word`, `two words`, `one & other`, `[gram]` or `[~shape]`."""
        first_phrase, first_pair, first_gram, first_shape, _ = self.bounds
        if column < first_phrase:
            return self.words[column]
        if column < first_pair:
            return " ".join(self.words[word] for word in self.phrases[column - first_phrase] if word >= 0)
        if column < first_gram:
            return " & ".join(sorted(self.words[word] for word in self.pairs[column - first_pair]))
        if column < first_shape:
            return f"[{self.grams[column - first_gram]}]"
        return f"[{SHAPE_MARK}{self.shapes[column - first_shape]}]"

    def terms(self) -> list[str]:
        return [self.term(column) for column in range(len(self))]

    def keep(self, columns: Index) -> Vocabulary:
        """Only the given columns, which are in rising order."""
        bounds = self.bounds
        words, phrases, pairs, grams, shapes = np.split(columns, np.searchsorted(columns, bounds[:-1]))
        kept_phrases = self.phrases.take(phrases - bounds.first_phrase, axis=0)
        kept_pairs = self.pairs.take(pairs - bounds.first_pair, axis=0)
        helping = np.zeros(len(self.words) + 1, bool)  # the last place takes the padding
        helping[kept_phrases] = helping[kept_pairs] = True
        helping[words] = False
        needed = np.concatenate([words, np.flatnonzero(helping[:-1])])
        renumber = renumbering(needed, len(helping))
        return Vocabulary(
            self.words.take(needed),
            len(words),
            renumber[kept_phrases],
            renumber[kept_pairs],
            self.grams.take(grams - bounds.first_gram),
            self.shapes.take(shapes - bounds.first_shape),
        )

    def columns_of(self, part: Vocabulary) -> Index | None:
        """The columns that `keep` would take to give `part`. None if it has other terms, or another order."""
        places = {term: column for column, term in enumerate(self.terms())}
        columns = np.array([places.get(term, -1) for term in part.terms()], np.int64)
        return columns if (np.diff(columns, prepend=-1) > 0).all() else None

    def same_as(self, other: Vocabulary) -> bool:
        ours, theirs = self.state(), other.state()
        return all(np.array_equal(ours[key], theirs[key]) for key in ours)

    def state(self) -> dict[str, Any]:
        return {
            "words": self.words.blob,
            "word_columns": self.word_columns,
            "phrases": self.phrases,
            "pairs": self.pairs,
            "grams": self.grams.blob,
            "shapes": self.shapes.blob,
        }

    @staticmethod
    def from_state(state: State) -> Vocabulary:
        state = {"shapes": np.empty(0, np.uint8), **state}  # older files have none
        words, grams, shapes = (
            Strings.of_blob(array(state, key, np.uint8, None)) for key in ("words", "grams", "shapes")
        )
        phrases, pairs = (
            array(state, "phrases", np.int32, None, None),
            array(state, "pairs", np.int32, None, 2),
        )
        require(0 <= state["word_columns"] <= len(words), "its word count is out of range")
        require(1 <= phrases.shape[1] <= LONGEST_PHRASE, "its phrases are out of range")
        for numbers, lowest in (phrases, -1), (pairs, 0):
            known = numbers.min(initial=0) >= lowest and numbers.max(initial=-1) < len(words)
            require(known, "its phrases name words that it lacks")
        for strings in words, grams, shapes:
            strings.text()  # raises unless it is UTF-8
            require(
                not (strings.blob == SPACE).any() and (np.diff(strings.starts) > 1).all(), "a word is blank"
            )
        return Vocabulary(words, int(state["word_columns"]), phrases, pairs, grams, shapes)


class Bounds(NamedTuple):
    first_phrase: int
    first_pair: int
    first_gram: int
    first_shape: int
    end: int
