"""Count new documents in the columns of a known vocabulary."""

import threading

import numpy as np

from textcat.counts import Counts
from textcat.document import Document
from textcat.native.memory import release_freed_memory
from textcat.options.features import FeatureOptions
from textcat.options.text import TextOptions
from textcat.ragged import Ragged
from textcat.sparse import merge
from textcat.text.ngrams import GramBatch, Phrases, number_grams, number_pairs, number_unordered
from textcat.text.pair_table import PairTable
from textcat.text.string_table import StringTable
from textcat.text.tokenizer import MEMORY_BYTES, Tokenizer, split
from textcat.vocabulary import Vocabulary


class Counter:
    """Safe to share between threads. Its memory is bounded, however many unknown words go by."""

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
