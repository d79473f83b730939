"""From text to word numbers.

Text is first cut at ASCII separators into chunks, which is cheap and needs no state. Unicode is then folded
once for each distinct chunk, which gives zero or more spellings, and each distinct spelling is stemmed once.
"""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from textcat.native.kernel import I32, I64
from textcat.options.text import TextOptions
from textcat.ragged import Ragged
from textcat.text.lines import chunked_lines
from textcat.text.string_table import StringTable, grown
from textcat.text.terms import Analyzer
from textcat.vocabulary import Strings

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


class _Glossary:
    """Replaces strings by numbers, and asks only once what each stands for."""

    def __init__(self, define: Callable[[Strings], Ragged]) -> None:
        self.table, self._define = StringTable(), define
        self._starts: I64 = np.zeros(1, np.int64)
        self._meanings: I32 = np.empty(0, np.int32)

    def translate(self, lines: bytes | memoryview, count: int) -> Ragged:
        seen = len(self.table)
        numbers = self.table.add_lines(lines, count)
        if len(self.table) > seen:
            self._remember(seen, self._define(self.table.strings(seen)))
        return numbers.expand(Ragged(self._starts[: len(self.table) + 1], self._meanings))

    def _remember(self, seen: int, new: Ragged) -> None:
        used = self._starts[seen]
        self._starts = grown(self._starts, seen + 1, seen + len(new) + 1)
        self._starts[seen : seen + len(new) + 1] = new.indptr + used
        self._meanings = grown(self._meanings, used, used + len(new.values))
        self._meanings[used : used + len(new.values)] = new.values


class Tokenizer:
    """Numbers words in order of first appearance, after those already `known`. One thread at a time."""

    def __init__(self, options: TextOptions | None, known: Strings | None = None, memory: int = 0) -> None:
        """`memory` is the bytes of chunk text to remember, if more than a stream's."""
        self._memory = max(memory, MEMORY_BYTES)
        self._analyzer = None if options is None else Analyzer(options)
        self._words = StringTable()
        if known is not None:
            self._words.add(known)
        self._chunks: _Glossary | None = None

    @property
    def words(self) -> Strings:
        return self._words.strings()

    def tokens(self, chunks: Chunks) -> Ragged:
        """Each document's word numbers, in reading order."""
        distinct, documents = chunks
        if self._analyzer is None:
            return Ragged(documents.indptr, self._words.add(distinct)[documents.values])
        if self._chunks is None or self._chunks.table.size > self._memory:
            spellings = _Glossary(partial(_define_spellings, self._analyzer, self._words))
            self._chunks = _Glossary(partial(_define_chunks, self._analyzer, spellings))
        return documents.expand(self._chunks.translate(distinct.blob.data, len(distinct)))


def _define_chunks(analyzer: Analyzer, spellings: _Glossary, chunks: Strings) -> Ragged:
    return spellings.translate(analyzer.spellings(chunks.text()).encode(), len(chunks))


def _define_spellings(analyzer: Analyzer, words: StringTable, spellings: Strings) -> Ragged:
    return words.add_lines("\n".join([*analyzer.terms(spellings.tolist()), ""]).encode(), len(spellings))


def spell_out(tokens: Ragged, words: Strings) -> list[str]:
    """Each document's words, joined by spaces."""
    spelled = words.take(tokens.values)
    text, bounds = spelled.blob.tobytes().replace(b"\n", b" "), spelled.starts[tokens.indptr].tolist()
    return [text[start:stop][:-1].decode() for start, stop in pairwise(bounds)]
