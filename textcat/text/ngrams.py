"""Terms made from words: phrases as chains of number pairs, pairs of nearby words, and character n-grams."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from textcat.data.ragged import Ragged
from textcat.data.sparse import Csr, Index, renumbering
from textcat.data.vocabulary import Strings
from textcat.runtime.native.kernel import I32, I64, U8, I32x2, inline, kernel
from textcat.text.pair_table import PairTable, distinct_values
from textcat.text.string_table import StringTable

PAIR_WINDOW = 10
WORD_EDGE = b"_"
"""Stands for the start or end of a word in a character n-gram. Only an emoticon may hold it too."""


class Phrases:
    """Numbers phrases of each length from 2: a phrase is its first words' number and its last word."""

    def __init__(self, longest: int) -> None:
        self.tables = [PairTable() for _ in range(longest - 1)]

    def number(self, tokens: Ragged, *, add: bool) -> list[Ragged]:
        """For each length, the phrase that starts at each word, or -1."""
        found, heads = [], tokens.values
        for shift, table in enumerate(self.tables, 1):
            lasts = np.full_like(heads, -1)
            lasts[:-shift] = tokens.values[shift:]
            too_late = tokens.indptr[1:] - shift
            lasts[too_late[too_late >= tokens.indptr[:-1]]] = -1
            heads = table.number(heads, lasts, add=add)
            found.append(Ragged(tokens.indptr, heads))
        return found

    def learn(self, phrases: I32x2) -> list[I32]:
        """Take in a vocabulary's phrases. For each length: from this table's numbers to their rows, or -1."""
        places, heads = [], np.ascontiguousarray(phrases[:, 0])
        for last, table in enumerate(self.tables, 1):
            heads = table.number(heads, np.ascontiguousarray(phrases[:, last]), add=True)
            whole = np.flatnonzero((heads >= 0) & (phrases[:, last + 1 :] < 0).all(axis=1))
            places.append(np.full(len(table), -1, np.int32))
            places[-1][heads[whole]] = whole
        return places

    def spell(self, kept: Sequence[Index], word_places: I32) -> I32x2:
        """The kept phrases of each length as rows of words. A kept phrase's first words must be kept too."""
        spelled = np.full((sum(map(len, kept)), len(kept) + 1), -1, np.int32)
        shorter_places: I32
        shorter, shorter_places, start = word_places[:, None], np.arange(len(word_places), dtype=np.int32), 0
        for length, (table, numbers) in enumerate(zip(self.tables, kept, strict=False), 2):
            places = renumbering(numbers, len(table))
            pairs = table.pairs(places, len(numbers))
            block = spelled[start : start + len(numbers), :length]
            block[:, :-1], block[:, -1] = shorter[shorter_places[pairs[:, 0]]], word_places[pairs[:, 1]]
            shorter, shorter_places, start = block, places, start + len(numbers)
        return spelled


def number_pairs(counts: Csr, table: PairTable, *, add: bool) -> Ragged:
    """Each document's unordered pairs of words that lie within PAIR_WINDOW among its distinct words."""
    first, second = (np.empty(PAIR_WINDOW * len(counts.indices), np.int32) for _ in range(2))
    indptr = np.zeros_like(counts.indptr)
    _list_nearby(counts.indptr, counts.indices, indptr, first, second)
    return Ragged(indptr, number_unordered(first[: indptr[-1]], second[: indptr[-1]], table, add=add))


@kernel
def _list_nearby(indptr: I64, words: I32, to_indptr: I64, first: I32, second: I32) -> None:
    end = 0
    for row in range(len(indptr) - 1):
        for p in range(indptr[row], indptr[row + 1]):
            for q in range(p + 1, min(p + 1 + PAIR_WINDOW, indptr[row + 1])):
                first[end], second[end] = words[p], words[q]
                end += 1
        to_indptr[row + 1] = end


def number_unordered(one: I32, other: I32, table: PairTable, *, add: bool) -> I32:
    return table.number(np.minimum(one, other), np.maximum(one, other), add=add)


class GramBatch(NamedTuple):
    """A batch's word counts over its own distinct words, and those words' character n-grams."""

    words: Csr
    grams: Ragged

    def tally(self, width: int) -> Csr:
        weights = self.words.data.repeat(self.grams.lengths()[self.words.indices])
        return (
            Ragged(self.words.indptr, self.words.indices)
            .expand(self.grams, len(weights))
            .tally(width, weights)
        )


def number_grams(counts: Csr, words: Strings, lengths: tuple[int, int], table: StringTable) -> GramBatch:
    """Add the character n-grams of the counted words to `table`."""
    distinct, local = distinct_values(counts.indices)
    local_counts = Csr(counts.indptr, local, counts.data, len(distinct))
    return GramBatch(local_counts, character_ngrams(words.take(distinct), lengths, table))


def character_ngrams(strings: Strings, lengths: tuple[int, int], table: StringTable) -> Ragged:
    """Each string's character n-grams, by their numbers in `table`, which gains the new ones."""
    edged = WORD_EDGE + strings.blob.tobytes().replace(b"\n", WORD_EDGE + b"\n" + WORD_EDGE)
    marked = Strings.of_blob(np.frombuffer(edged, np.uint8))
    shortest, longest = lengths
    lines = np.empty(len(edged) * sum(range(shortest + 1, longest + 2)), np.uint8)
    size = _write_grams(marked.blob, marked.starts, shortest, longest, lines)
    return table.add_lines(lines[:size].data, len(strings))


@inline
def _next_character(text: U8, position: int) -> int:
    position += 1
    while text[position] & 0xC0 == 0x80:
        position += 1
    return position


@kernel
def _write_grams(text: U8, starts: I64, shortest: int, longest: int, lines: U8) -> int:
    """A line of grams for each word. An edge alone is no gram; a word that is too short for any is one."""
    end = 0
    for word in range(len(starts) - 1):
        first, last = starts[word], starts[word + 1] - 1
        start = first
        while start < last - 1 and last - first > 2:
            stop, length = start, 0
            while stop < last and length < longest:
                stop, length = _next_character(text, stop), length + 1
                whole = start == first and stop == last
                if (length >= shortest or whole) and stop > first + 1:
                    for position in range(start, stop):
                        lines[end] = text[position]
                        end += 1
                    lines[end] = 32
                    end += 1
            start = _next_character(text, start)
        lines[end] = 10
        end += 1
    return end
