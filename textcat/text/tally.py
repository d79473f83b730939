"""Count a corpus whose vocabulary is not yet known."""

from collections.abc import Iterable
from functools import partial

import numpy as np

from textcat.counts import Counts, keep_words
from textcat.document import Document, Labels
from textcat.errors import InputError
from textcat.native.kernel import I32
from textcat.options.features import FeatureOptions
from textcat.options.text import TextOptions
from textcat.parallel import parallel_map
from textcat.ragged import Ragged
from textcat.sparse import Csr, count_values, merge, offsets, renumbering
from textcat.text.ngrams import GramBatch, Phrases, number_grams, number_pairs
from textcat.text.pair_table import PairTable
from textcat.text.string_table import StringTable
from textcat.text.tokenizer import MEMORY_BYTES, Tokenizer, split
from textcat.vocabulary import Vocabulary


class Tally:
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
        matrix = merge(batches, places, len(vocabulary)).knowing(doc_freq)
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
