"""Count documents: a corpus whose vocabulary is not yet known, or new ones in a known vocabulary."""

from collections.abc import Callable, Iterable, Iterator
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
from textcat.runtime.parallel import alongside, parallel_map
from textcat.runtime.shared import Shared
from textcat.text.ngrams import (
    GramBatch,
    Phrases,
    number_grams,
    number_pairs,
    number_unordered,
)
from textcat.text.pair_table import PairTable
from textcat.text.pieces import Merger, PieceTokenizer
from textcat.text.shapes import ShapeGrams, shapes
from textcat.text.string_table import StringTable
from textcat.text.tokenizer import MEMORY_BYTES, Tokenizer, split

_Numbered = Ragged | GramBatch | ShapeGrams
"""A batch's terms of one block of columns, ready to be tallied."""
_Block = tuple[_Numbered, int]
"""With the block's width."""


class CorpusCounter:
    """Every word and phrase of a corpus, counted once, from which `counts` picks what a recipe asks for.

    Each batch is tokenized and its words are counted apart, on a thread or a cluster. The batches are then
    merged in order, which numbers words and phrases by their first appearance in the whole corpus.
    """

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
        merger, lengths = Merger(), [np.empty(0, np.int64)]
        order: list[Ragged] = []
        count = partial(PieceTokenizer(text, 32 * MEMORY_BYTES).count, with_tokens=keep_order or ngrams > 1)

        def merged() -> Iterator[tuple[Csr, list[_Block]]]:
            for counted in parallel_map(count, map(self._texts, batches), portable=True):
                counts, tokens = merger.merge(counted)
                lengths.append(counted.lengths)
                if keep_order:
                    order.append(tokens)
                self._size += len(counts.data)
                if self._size > shapes_up_to:
                    self._held = None
                phrases = self._phrases.number(tokens, add=True)
                widths = map(len, self._phrases.tables)
                yield counts, list(zip(phrases, widths, strict=True))

        self._size = 0
        self._batches = list(parallel_map(lambda each: [each[0], *map(_tally, each[1])], merged()))
        self._words, self._lengths = merger.words.strings(), np.concatenate(lengths, dtype=np.int32)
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
        pairs, grams, shape_grams = PairTable(), StringTable(), StringTable()
        self._add_derived(batches, options, pairs, grams, shape_grams)
        frequencies = list(
            parallel_map(_doc_freq, [[each[b] for each in batches] for b in range(len(leasts))])
        )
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

    def _add_derived(
        self,
        batches: list[list[Csr]],
        options: FeatureOptions,
        pairs: PairTable,
        grams: StringTable,
        shape_grams: StringTable,
    ) -> None:
        """Add each batch's pairs, character n-grams and shapes. The three are numbered side by side."""
        words, held, lengths = [blocks[0] for blocks in batches], self._held, options.gram_lengths

        def paired(n: int) -> _Block:
            return number_pairs(words[n], pairs, add=True), len(pairs)

        def spelled(n: int) -> _Block:
            assert lengths is not None
            return number_grams(words[n], self._words, lengths, grams), len(grams)

        def shaped(n: int) -> _Block:
            assert held is not None
            return ShapeGrams.of(shapes(held[n], self._text), shape_grams), len(shape_grams)

        def tallied(number: Callable[[int], _Block]) -> list[Csr]:
            return list(parallel_map(_tally, map(number, range(len(words)))))

        wanted = {paired: options.pair_weight, spelled: lengths, shaped: options.shape_weight}
        for result in [alongside(partial(tallied, kind)) if on else None for kind, on in wanted.items()]:
            column = result() if result else [Csr.empty(len(each)) for each in words]
            for blocks, block in zip(batches, column, strict=True):
                blocks.append(block)


def _tally(block: _Block) -> Csr:
    numbers, width = block
    return numbers.tally(width)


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
        return self.tokenizer.words_size + self.grams.size + self.shapes.size

    def too_large(self) -> bool:
        return self._bytes() - self._known_bytes > MEMORY_BYTES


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
        self._tables = Shared(partial(_Tables, vocabulary, text), _Tables.too_large)

    def count(self, documents: list[Document]) -> Counts:
        texts = [document.text for document in documents]
        chunks = split(texts, self._text)
        shaped = shapes(texts, self._text) if len(self._vocabulary.shapes) else None
        pairs = grams = shape_grams = None
        with self._tables.borrow() as tables:
            found, words = tables.tokenizer.words_of(chunks.distinct), tables.tokenizer.words
            if shaped is not None:
                shape_grams = ShapeGrams.of(shaped, tables.shapes)
        tokens = chunks.documents.expand(found)
        paired, lengths = len(self._pairs), self._features.gram_lengths
        if paired or lengths:
            every_word = tokens.tally(len(words))  # an unknown word keeps its place, and may hold known grams
            if paired:
                pairs = number_pairs(every_word, self._pairs, add=False)
            if lengths:
                with self._tables.borrow() as tables:
                    grams = number_grams(every_word, words, lengths, tables.grams)
        numbered: list[_Numbered | None] = [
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
