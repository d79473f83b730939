"""Count documents: a corpus whose vocabulary is not yet known, or new ones in a known vocabulary."""

import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from weakref import WeakSet

import numpy as np

from textcat.data.counts import Counts, keep_words
from textcat.data.document import Document, Labels
from textcat.data.ragged import Ragged
from textcat.data.sparse import Csr, count_values, merge, offsets, renumbering
from textcat.data.vocabulary import Vocabulary
from textcat.errors import InputError
from textcat.options.features import FeatureOptions
from textcat.options.text import TextOptions
from textcat.runtime.memory import release_freed_memory
from textcat.runtime.native.kernel import I32
from textcat.runtime.parallel import parallel_map
from textcat.text.ngrams import (
    GramBatch,
    Phrases,
    number_grams,
    number_pairs,
    number_unordered,
)
from textcat.text.pair_table import PairTable
from textcat.text.shapes import ShapeGrams, shapes
from textcat.text.string_table import StringTable
from textcat.text.tokenizer import MEMORY_BYTES, Tokenizer, split

_Numbered = Ragged | GramBatch | ShapeGrams | None
"""A batch's terms of one block of columns, ready to be tallied; None if the block is not counted."""


class CorpusCounter:
    """Every word and phrase of a corpus, counted once, from which `counts` picks what a recipe asks for."""

    def __init__(
        self,
        batches: Iterable[list[Document]],
        text: TextOptions | None,
        ngrams: int,
        keep_order: bool,
        shapes_up_to: float = 0,
    ) -> None:
        """`text` is None for documents that are preprocessed already.

        Shapes are counted last, if at all. The texts are held for that until the corpus's size, in
        documents times distinct words, passes `shapes_up_to`.
        """
        self._text = text
        self._held: list[list[str]] | None = [] if shapes_up_to else None
        self.ids: list[str] = []
        self.labels: list[Labels] = []
        self._phrases = Phrases(ngrams)
        tokenizer, order = Tokenizer(text, memory=32 * MEMORY_BYTES), []
        lengths = [np.empty(0, np.int64)]

        def numbered() -> Iterable[list[tuple[Ragged, int]]]:
            for chunks in parallel_map(
                partial(split, options=text), map(self._texts, batches), portable=True
            ):
                tokens = tokenizer.tokens(chunks)
                lengths.append(tokens.lengths())
                if keep_order:
                    order.append(tokens)
                widths = [len(tokenizer.words)]
                phrases = self._phrases.number(tokens, add=True)
                yield list(zip([tokens, *phrases], [*widths, *map(len, self._phrases.tables)], strict=True))

        self._batches, self._size = [], 0
        for blocks in parallel_map(_tally_blocks, numbered()):
            self._batches.append(blocks)
            self._size += len(blocks[0].data)
            if self._size > shapes_up_to:
                self._held = None
        self._words, self._lengths = tokenizer.words, np.concatenate(lengths, dtype=np.int32)
        self._order = Ragged.stack(order) if order else None

    def _texts(self, batch: list[Document]) -> list[str]:
        self.ids += [document.id for document in batch]
        self.labels += [document.labels for document in batch]
        texts = [document.text for document in batch]
        if self._held is not None:
            self._held.append(texts)
        return texts

    @property
    def distinct_per_document(self) -> float:
        return self._size / max(1, len(self.ids))

    def counts(self, options: FeatureOptions, *, last_use: bool = False) -> Counts:
        """The terms in enough documents. With `last_use`, memory is handed over as the matrix is built."""
        batches = [blocks[: options.ngrams] for blocks in self._batches]
        if last_use:
            self._batches = []
        least = options.min_df if isinstance(options.min_df, int) else 1
        leasts = [least] + [max(least, options.ngram_min_df)] * (options.ngrams + 2)
        pairs, grams, shape_grams = tables = PairTable(), StringTable(), StringTable()
        numbered = (self._derive(n, blocks[0], options, *tables) for n, blocks in enumerate(batches))
        for blocks, derived in zip(batches, parallel_map(_tally_derived, numbered), strict=True):
            blocks += derived
        frequencies = [_doc_freq([blocks[b] for blocks in batches]) for b in range(len(leasts))]
        kept = [np.flatnonzero(freq >= least) for freq, least in zip(frequencies, leasts, strict=True)]
        starts = offsets(np.array([len(columns) for columns in kept]))
        if len(self._words) and not starts[-1]:
            raise InputError(f"no term occurs in {least} documents; lower --min-df")
        places = [renumbering(k, len(f), int(s)) for k, f, s in zip(kept, frequencies, starts, strict=False)]
        doc_freq = np.concatenate([freq[columns] for freq, columns in zip(frequencies, kept, strict=True)])
        vocabulary = Vocabulary(
            words=self._words.take(kept[0]),
            word_columns=len(kept[0]),
            phrases=self._phrases.spell(kept[1:-3], places[0]),
            pairs=places[0][pairs.pairs(renumbering(kept[-3], len(pairs)), len(kept[-3]))],
            grams=grams.strings().take(kept[-2]),
            shapes=shape_grams.strings().take(kept[-1]),
        )
        if last_use:
            self._phrases, self._held = Phrases(1), None
        matrix = merge(batches, places, len(vocabulary)).with_doc_freq(doc_freq)
        order = None if self._order is None else keep_words(self._order, kept[0], len(self._words))
        return Counts(matrix, vocabulary, self.ids, self.labels, order, lengths=self._lengths)

    def _derive(
        self,
        batch: int,
        words: Csr,
        options: FeatureOptions,
        pairs: PairTable,
        grams: StringTable,
        shape_grams: StringTable,
    ) -> "_Derived":
        """Number the terms that follow from a batch's word counts and texts. This part must run in order."""
        paired = number_pairs(words, pairs, add=True) if options.pair_weight else None
        lengths = options.gram_lengths
        spelled = number_grams(words, self._words, lengths, grams) if lengths else None
        shaped = None
        if options.shape_weight:
            assert self._held is not None
            shaped = ShapeGrams.of(shapes(self._held[batch], self._text), shape_grams)
        return len(words), [(paired, len(pairs)), (spelled, len(grams)), (shaped, len(shape_grams))]


_Derived = tuple[int, list[tuple[_Numbered, int]]]


def _tally_derived(derived: _Derived) -> list[Csr]:
    documents, blocks = derived
    return [Csr.empty(documents) if numbers is None else numbers.tally(width) for numbers, width in blocks]


def _tally_blocks(blocks: list[tuple[Ragged, int]]) -> list[Csr]:
    return [numbers.tally(width) for numbers, width in blocks]


def _doc_freq(batches: list[Csr]) -> I32:
    doc_freq = np.zeros(batches[-1].width if batches else 0, np.int32)
    for batch in batches:
        count_values(batch.indices, doc_freq)
    return doc_freq


class _Tables:
    """A vocabulary's strings by number, followed by the unknown ones that have gone by."""

    def __init__(self, vocabulary: Vocabulary, text: TextOptions | None) -> None:
        self.tokenizer = Tokenizer(text, vocabulary.words)
        self.grams, self.shapes = StringTable(), StringTable()
        self.grams.add(vocabulary.grams)
        self.shapes.add(vocabulary.shapes)
        self._known_bytes = self._bytes()
        release_freed_memory()

    def _bytes(self) -> int:
        return len(self.tokenizer.words.blob) + self.grams.size + self.shapes.size

    @property
    def unknown_bytes(self) -> int:
        return self._bytes() - self._known_bytes


class Counter:
    """Counts documents in a known vocabulary. Thread-safe, and bounded in memory whatever words go by."""

    def __init__(self, vocabulary: Vocabulary, text: TextOptions | None, features: FeatureOptions) -> None:
        """`text` is None for documents that are preprocessed already."""
        self._vocabulary, self._text, self._features = vocabulary, text, features
        self._phrases = Phrases(vocabulary.phrases.shape[1])
        self._pairs = PairTable()
        number_unordered(vocabulary.pairs[:, 0], vocabulary.pairs[:, 1], self._pairs, add=True)
        first_phrase, first_pair, first_gram, first_shape, end = vocabulary.bounds
        phrase_rows = self._phrases.learn(vocabulary.phrases)
        self._places = [
            np.arange(first_phrase, dtype=np.int32),
            *(np.where(rows < 0, rows, rows + first_phrase) for rows in phrase_rows),
            np.arange(first_pair, first_gram, dtype=np.int32),
            np.arange(first_gram, first_shape, dtype=np.int32),
            np.arange(first_shape, end, dtype=np.int32),
        ]
        self._lock = threading.Lock()
        self._tables: _Tables | None = _Tables(vocabulary, text)
        _counters.add(self)

    @contextmanager
    def _borrow_tables(self) -> Iterator[_Tables]:
        """Take the tables out for one use. After an error or a fork in mid-use they are built anew."""
        with self._lock:
            tables, self._tables = self._tables, None
            if tables is None or tables.unknown_bytes > MEMORY_BYTES:
                del tables  # so that the old tables go before the new are built
                tables = _Tables(self._vocabulary, self._text)
            yield tables
            self._tables = tables

    def count(self, documents: list[Document]) -> Counts:
        texts = [document.text for document in documents]
        chunks = split(texts, self._text)
        shaped = shapes(texts, self._text) if len(self._vocabulary.shapes) else None
        pairs = grams = shape_grams = None
        with self._borrow_tables() as tables:
            tokens, words = tables.tokenizer.tokens(chunks), tables.tokenizer.words
            if shaped is not None:
                shape_grams = ShapeGrams.of(shaped, tables.shapes)
        paired, lengths = len(self._pairs), self._features.gram_lengths
        if paired or lengths:
            every_word = tokens.tally(len(words))  # an unknown word keeps its place, and may hold known grams
            if paired:
                pairs = number_pairs(every_word, self._pairs, add=False)
            if lengths:
                with self._borrow_tables() as tables:
                    grams = number_grams(every_word, words, lengths, tables.grams)
        numbered: list[_Numbered] = [
            tokens, *self._phrases.number(tokens, add=False), pairs, grams, shape_grams
        ]  # fmt: skip
        present = [(each, to) for each, to in zip(numbered, self._places, strict=True) if each is not None]
        blocks = [numbers.tally(len(to)) for numbers, to in present]
        matrix = merge([blocks], [to for _, to in present], len(self._vocabulary))
        order = None
        if self._features.needs_order:
            known = tokens.values < self._vocabulary.word_columns
            order = Ragged(tokens.indptr, np.where(known, tokens.values, np.int32(-1)))
        ids, labels = [document.id for document in documents], [document.labels for document in documents]
        return Counts(matrix, self._vocabulary, ids, labels, order, lengths=tokens.lengths().astype(np.int32))


_counters: WeakSet[Counter] = WeakSet()


def _renew_locks() -> None:
    """The thread that holds a lock at a fork does not exist in the child, and would never release it."""
    for counter in _counters:
        counter._lock = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_locks)
