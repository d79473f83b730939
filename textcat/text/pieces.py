"""Count the pieces of a corpus apart, on any thread or machine and in any order, and merge them in order."""

from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from textcat.data.ragged import Ragged
from textcat.data.sparse import Csr, renumbering
from textcat.data.vocabulary import Strings
from textcat.options.text import TextOptions
from textcat.runtime.native.kernel import I32, I64, U8, kernel
from textcat.runtime.native.primitives import load_word, store_word
from textcat.runtime.shared import Shared
from textcat.text.pair_table import distinct_values
from textcat.text.string_table import StringTable, grown
from textcat.text.tokenizer import Tokenizer, split

_SPACE = 32


class Piece(NamedTuple):
    """Some documents' words, by numbers that depend on which pieces were tokenized before."""

    words: Strings
    numbering: object
    """The same object for all pieces whose numbers agree."""
    used: I32
    """The piece's own words in order of first appearance, some more than once."""
    tokens: Ragged

    def spell_out(self) -> list[str]:
        """Each document's words, joined by spaces."""
        starts, indptr, tokens = self.words.starts, self.tokens.indptr, self.tokens.values
        text, bounds = np.empty(_spelled_size(starts, tokens) + 8, np.uint8), np.zeros_like(indptr)
        _spell(self.words.blob, starts, indptr, tokens, text, bounds)
        whole = text.data
        return [str(whole[start:stop][:-1], "utf-8") for start, stop in pairwise(bounds.tolist())]


class CountedPiece(NamedTuple):
    piece: Piece
    counts: Csr
    lengths: I64

    def __reduce__(self) -> tuple[object, ...]:
        """Travel with only the words that are used."""
        words, _, used, tokens = self.piece
        used = distinct_values(used)[0]
        own = renumbering(used, len(words))
        piece = Piece(words.take(used), object(), own[used], Ragged(tokens.indptr, own[tokens.values]))
        counts = replace(self.counts, indices=own[self.counts.indices], width=len(used))
        return CountedPiece, (piece, counts, self.lengths)


class PieceTokenizer:
    """Turns texts into a `Piece`. Threads share what it has stemmed, and a pickled copy starts afresh."""

    def __init__(self, options: TextOptions | None, memory: int) -> None:
        """With no options, the texts are terms already. `memory` is the bytes of text to remember."""
        self._options, self._memory = options, memory
        self._tokenizer = Shared(partial(Tokenizer, options, None, memory), lambda t: t.words_size > memory)

    def __reduce__(self) -> tuple[object, ...]:
        return PieceTokenizer, (self._options, self._memory)

    def __call__(self, texts: list[str]) -> Piece:
        chunks = split(texts, self._options)
        with self._tokenizer.borrow() as tokenizer:
            found, words = tokenizer.words_of(chunks.distinct), tokenizer.words
        return Piece(words, tokenizer, found.values, chunks.documents.expand(found))

    def count(self, texts: list[str], *, with_tokens: bool) -> CountedPiece:
        piece = self(texts)
        counts, lengths = piece.tokens.tally(len(piece.words)), piece.tokens.lengths()
        if not with_tokens:
            piece = piece._replace(tokens=Ragged(np.zeros(1, np.int64), np.empty(0, np.int32)))
        return CountedPiece(piece, counts, lengths)


class Merger:
    """Numbers the words of consecutive pieces by their first appearance in the whole corpus."""

    def __init__(self) -> None:
        self.words = StringTable()
        self._numbering: object = None
        self._numbers: I32 = np.empty(0, np.int32)
        """From the last piece's numbers to ours, or to -1."""

    def merge(self, counted: CountedPiece) -> tuple[Csr, Ragged]:
        """Return the piece's counts and tokens, which are renumbered in place."""
        (words, numbering, used, tokens), counts, _ = counted
        known = len(self._numbers) if numbering is self._numbering else 0
        self._numbering, self._numbers = numbering, grown(self._numbers[:known], known, len(words))
        self._numbers[known:] = -1
        new = used[self._numbers[used] < 0]
        self._numbers[new] = self.words.add(words.take(new))
        _renumber(counts.indices, self._numbers)
        _renumber(tokens.values, self._numbers)
        return replace(counts, width=len(self.words)), tokens


@kernel
def _renumber(values: I32, numbers: I32) -> None:
    for p in range(len(values)):
        values[p] = numbers[values[p]]


@kernel
def _spelled_size(starts: I64, tokens: I32) -> int:
    size = 0
    for token in tokens:
        size += starts[token + 1] - starts[token]
    return size


@kernel
def _spell(blob: U8, starts: I64, indptr: I64, tokens: I32, text: U8, bounds: I64) -> None:
    """Write each word and a space. `text` has eight bytes to spare."""
    end = 0
    for row in range(len(indptr) - 1):
        for p in range(indptr[row], indptr[row + 1]):
            start, stop = starts[tokens[p]], starts[tokens[p] + 1]
            if (stop - start <= 9) & (start + 8 <= len(blob)):
                store_word(text, end, load_word(blob, start))
            else:
                for offset in range(stop - start):
                    text[end + offset] = blob[start + offset]
            end += stop - start
            text[end - 1] = _SPACE
        bounds[row + 1] = end
