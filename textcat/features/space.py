"""Everything that is learned on the way from counts to rows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from textcat.data.counts import Counts
from textcat.data.rows import Rows
from textcat.data.sparse import Csr, Index
from textcat.data.state import State, array
from textcat.data.vocabulary import Vocabulary
from textcat.errors import InputError
from textcat.features.meaning import Meaning
from textcat.features.projection import Projection
from textcat.features.scores import term_scores
from textcat.features.weighting import balance_blocks, inverse_document_frequency, weigh
from textcat.options.features import FeatureOptions
from textcat.runtime.native.kernel import F32


@dataclass(frozen=True, eq=False)
class Space:
    """The kept terms, their weights, and any extended representation's projection or encoder's columns."""

    options: FeatureOptions
    vocabulary: Vocabulary
    weights: F32
    mean_length: float
    projection: Projection | None = None
    meaning: Meaning | None = None

    @property
    def width(self) -> int:
        if self.meaning is not None:
            return len(self.vocabulary) + self.meaning.width
        return len(self.vocabulary) if self.projection is None else self.projection.width

    def column_name(self, column: int) -> str:
        if self.meaning is not None and column >= len(self.vocabulary):
            return f"[vector {column - len(self.vocabulary) + 1}]"
        return (
            self.vocabulary.term(column) if self.projection is None else self.projection.column_name(column)
        )

    def weighted(self, counts: Counts) -> Csr:
        """The bag of words, for counts in this space's vocabulary."""
        if counts.matrix.width != len(self.vocabulary):
            raise ValueError("the counts are not in this space's vocabulary")
        return weigh(counts.matrix, self.options, self.weights, self.mean_length)

    def rows(self, counts: Counts) -> Rows:
        """The documents' vectors, for counts in this space's vocabulary."""
        weighted = self.weighted(counts)
        if self.meaning is not None:
            return self.meaning.beside(weighted, counts)
        return Rows.of(weighted) if self.projection is None else self.projection.apply(counts, weighted)

    def state(self) -> dict[str, Any]:
        return {
            "vocabulary": self.vocabulary.state(),
            "weights": self.weights,
            "mean_length": self.mean_length,
            "projection": None if self.projection is None else self.projection.state(),
            "meaning": self.meaning and self.meaning.state(),
        }

    @staticmethod
    def from_state(state: State, options: FeatureOptions) -> Space:
        vocabulary = Vocabulary.from_state(state["vocabulary"])
        weights = array(state, "weights", np.float32, len(vocabulary))
        projection = (
            Projection.from_state(state["projection"], options, vocabulary) if options.extension else None
        )
        meaning = Meaning.from_state(state["meaning"]) if options.encodes else None
        return Space(options, vocabulary, weights, float(state["mean_length"]), projection, meaning)


@dataclass(frozen=True, eq=False)
class Fitted:
    """A space, with the counts that it was fitted on or applied to, cut down to its vocabulary."""

    space: Space
    columns: Index
    """Where the space's terms stand among the columns of the original counts."""
    counts: Counts

    def narrow(self, counts: Counts) -> Counts:
        """Bring other rows of the original counts, such as a test fold, into the space's vocabulary."""
        return counts.keep(self.columns, self.space.vocabulary)


def fit_space(counts: Counts, options: FeatureOptions, seed: int) -> Fitted:
    """Learn a space from training documents."""
    columns = select_columns(counts, options)
    kept = counts.keep(columns)
    weights = inverse_document_frequency(options.idf, kept.matrix.doc_freq, len(kept))
    if options.weight_by != "none":
        weights *= term_scores(options.weight_by, kept.matrix, kept.targets)
    balance_blocks(weights, kept.matrix.doc_freq, kept.vocabulary.bounds, options)
    mean_length = float(kept.matrix.data.sum(dtype=np.float64)) / len(kept) if options.tf == "bm25" else 0.0
    meaning = Meaning.fit(kept) if options.encodes else None
    space = Space(options, kept.vocabulary, weights.astype(np.float32), mean_length, meaning=meaning)
    if options.extension:
        space = replace(
            space, projection=Projection.fit(kept, space.weighted(kept), space.weights, options, seed)
        )
    return Fitted(space, columns, kept)


def select_columns(counts: Counts, options: FeatureOptions) -> Index:
    """The columns to keep, in rising order."""
    doc_freq, words = counts.matrix.doc_freq, counts.vocabulary.word_columns
    if not doc_freq.any():
        raise InputError("no training document holds a term")
    wanted = doc_freq >= max(_documents(options.min_df, len(counts)), options.min_df > 0)
    wanted[words:] &= doc_freq[words:] >= options.ngram_min_df
    if not wanted.any():
        raise InputError(f"no term is in enough documents for --min-df {options.min_df}; lower it")
    wanted &= doc_freq <= _documents(options.max_df, len(counts))
    if not wanted.any():
        raise InputError(f"every term left is in too many documents for --max-df {options.max_df}; raise it")
    columns = np.flatnonzero(wanted)
    if options.max_features is None or options.max_features >= len(columns):
        return columns
    scores = term_scores(options.rank_by, counts.matrix, counts.targets)[columns]
    best_first = np.lexsort((-doc_freq[columns], -scores))
    return np.sort(columns[best_first[: options.max_features]])


def _documents(limit: int | float, total: int) -> float:
    return limit if isinstance(limit, int) else round(limit * total, 9)
