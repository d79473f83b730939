"""Count documents: a corpus whose vocabulary is not yet known, or new ones in a known vocabulary."""

import threading
from collections.abc import Iterable
from functools import partial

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
from textcat.text.ngrams import GramBatch, Phrases, number_grams, number_pairs, number_unordered
from textcat.text.pair_table import PairTable
from textcat.text.string_table import StringTable
from textcat.text.tokenizer import MEMORY_BYTES, Tokenizer, split


class CorpusCounter:
    """Every word and phrase of a corpus, counted once, from which `counts` picks what a recipe asks for."""

    def __init__(
        self, batches: Iterable[list[Document]], text: TextOptions | None, ngrams: int, keep_order: bool
    ) -> None:
        """`text` is None for documents that are preprocessed already."""
        self.ids: list[str] = []
        self.labels: list[Labels] = []
        self._phrases = Phrases(ngrams)
        tokenizer, order = Tokenizer(text, memory=32 * MEMORY_BYTES), []

        def numbered() -> Iterable[list[tuple[Ragged, int]]]:
            for chunks in parallel_map(
                partial(split, options=text), map(self._texts, batches), portable=True
            ):
                tokens = tokenizer.tokens(chunks)
                if keep_order:
                    order.append(tokens)
                widths = [len(tokenizer.words)]
                phrases = self._phrases.number(tokens, add=True)
                yield list(zip([tokens, *phrases], [*widths, *map(len, self._phrases.tables)], strict=True))

        self._batches = list(parallel_map(_tally_blocks, numbered()))
        self._words = tokenizer.words
        self._order = Ragged.stack(order) if order else None

    def _texts(self, batch: list[Document]) -> list[str]:
        self.ids += [document.id for document in batch]
        self.labels += [document.labels for document in batch]
        return [document.text for document in batch]

    @property
    def distinct_per_document(self) -> float:
        return sum(len(blocks[0].data) for blocks in self._batches) / max(1, len(self.ids))

    def counts(self, options: FeatureOptions, *, last_use: bool = False) -> Counts:
        """The terms in enough documents. With `last_use`, memory is handed over as the matrix is built."""
        batches = [blocks[: options.ngrams] for blocks in self._batches]
        if last_use:
            self._batches = []
        least = options.min_df if isinstance(options.min_df, int) else 1
        leasts = [least] + [max(least, options.ngram_min_df)] * (options.ngrams + 1)
        pairs, grams = PairTable(), StringTable()
        numbered = (self._derive(blocks[0], options, pairs, grams) for blocks in batches)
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
            phrases=self._phrases.spell(kept[1:-2], places[0]),
            pairs=places[0][pairs.pairs(renumbering(kept[-2], len(pairs)), len(kept[-2]))],
            grams=grams.strings().take(kept[-1]),
        )
        if last_use:
            self._phrases = Phrases(1)
        matrix = merge(batches, places, len(vocabulary)).with_doc_freq(doc_freq)
        order = None if self._order is None else keep_words(self._order, kept[0], len(self._words))
        return Counts(matrix, vocabulary, self.ids, self.labels, order)

    def _derive(
        self, words: Csr, options: FeatureOptions, pairs: PairTable, grams: StringTable
    ) -> "_Derived":
        """Number the terms that follow from a batch's word counts. This part must run in order."""
        paired = number_pairs(words, pairs, add=True) if options.pair_weight else None
        lengths = options.gram_lengths
        spelled = number_grams(words, self._words, lengths, grams) if lengths else None
        return len(words), [(paired, len(pairs)), (spelled, len(grams))]


_Derived = tuple[int, list[tuple[Ragged | GramBatch | None, int]]]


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


class Counter:
    """Counts documents in a known vocabulary. Thread-safe, and bounded in memory whatever words go by."""

    def __init__(self, vocabulary: Vocabulary, text: TextOptions | None, features: FeatureOptions) -> None:
        """`text` is None for documents that are preprocessed already."""
        self._vocabulary, self._text, self._features = vocabulary, text, features
        self._phrases = Phrases(vocabulary.phrases.shape[1])
        self._pairs = PairTable()
        number_unordered(vocabulary.pairs[:, 0], vocabulary.pairs[:, 1], self._pairs, add=True)
        first_phrase, first_pair, first_gram, end = vocabulary.bounds
        phrase_rows = self._phrases.learn(vocabulary.phrases)
        self._places = [
            np.arange(first_phrase, dtype=np.int32),
            *(np.where(rows < 0, rows, rows + first_phrase) for rows in phrase_rows),
            np.arange(first_pair, first_gram, dtype=np.int32),
            np.arange(first_gram, end, dtype=np.int32),
        ]
        self._lock = threading.Lock()
        self._forget_unknown_words()

    def _forget_unknown_words(self) -> None:
        self._tokenizer = Tokenizer(None)  # so that the old tables go before the new are built
        self._tokenizer = Tokenizer(self._text, self._vocabulary.words)
        self._grams = StringTable()
        self._grams.add(self._vocabulary.grams)
        release_freed_memory()

    def _unknown_bytes(self) -> int:
        held = len(self._tokenizer.words.blob) + self._grams.size
        return held - len(self._vocabulary.words.blob) - len(self._vocabulary.grams.blob)

    def count(self, documents: list[Document]) -> Counts:
        chunks = split([document.text for document in documents], self._text)
        with self._lock:
            if self._unknown_bytes() > MEMORY_BYTES:
                self._forget_unknown_words()
            tokens, words = self._tokenizer.tokens(chunks), self._tokenizer.words
        numbered: list[Ragged | GramBatch | None] = [
            tokens,
            *self._phrases.number(tokens, add=False),
            None,
            None,
        ]
        paired, lengths = len(self._pairs), self._features.gram_lengths
        if paired or lengths:
            every_word = tokens.tally(len(words))  # an unknown word keeps its place, and may hold known grams
            if paired:
                numbered[-2] = number_pairs(every_word, self._pairs, add=False)
            if lengths:
                with self._lock:
                    numbered[-1] = number_grams(every_word, words, lengths, self._grams)
        present = [(each, to) for each, to in zip(numbered, self._places, strict=True) if each is not None]
        blocks = [numbers.tally(len(to)) for numbers, to in present]
        matrix = merge([blocks], [to for _, to in present], len(self._vocabulary))
        order = None
        if self._features.needs_order:
            known = tokens.values < self._vocabulary.word_columns
            order = Ragged(tokens.indptr, np.where(known, tokens.values, np.int32(-1)))
        ids, labels = [document.id for document in documents], [document.labels for document in documents]
        return Counts(matrix, self._vocabulary, ids, labels, order)
