"""A fitted extended representation: the terms that it reads, the method, and its place beside the bag."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from textcat.data.counts import Counts
from textcat.data.rows import Rows, reciprocal
from textcat.data.sparse import Csr, side_by_side
from textcat.data.state import State
from textcat.data.vocabulary import Vocabulary
from textcat.errors import InputError
from textcat.features.representations.base import Bag, Representation, best_columns, check_size, read_columns
from textcat.options.features import FeatureOptions
from textcat.runtime.native.kernel import F32, I32


@dataclass(frozen=True, eq=False)
class Projection:
    options: FeatureOptions
    vocabulary: Vocabulary
    basis: I32
    """The columns that the method reads, in rising order."""
    terms: Vocabulary
    """Their names."""
    method: Representation

    @staticmethod
    def fit(counts: Counts, weighted: Csr, weights: F32, options: FeatureOptions, seed: int) -> Projection:
        basis = _choose_basis(counts, weighted, options)
        terms = counts.vocabulary.keep(basis)
        bag = _narrow(counts, weighted, basis, terms, options)
        method = options.method.load().fit(bag, weights[basis], options, seed)
        return Projection(options, counts.vocabulary, basis, terms, method)

    @staticmethod
    def from_state(state: State, options: FeatureOptions, vocabulary: Vocabulary) -> Projection:
        basis = read_columns(state, "basis", vocabulary)
        terms = vocabulary.keep(basis)
        method = options.method.load().from_state(state["method"], options, terms)
        return Projection(options, vocabulary, basis, terms, method)

    def state(self) -> dict[str, Any]:
        return {"basis": self.basis, "method": self.method.state()}

    @property
    def _first_column(self) -> int:
        return len(self.vocabulary) if self.options.keeps_bag else 0

    @property
    def width(self) -> int:
        return self._first_column + self.method.width

    def apply(self, counts: Counts, weighted: Csr) -> Rows:
        if not self.options.method.sparse:
            check_size(len(counts), "documents", self.method.width)
        bag = _narrow(counts, weighted, self.basis, self.terms, self.options)
        rows = _scaled(self.method.rows(bag), self.options.norm)
        return self._beside(weighted, rows) if self.options.keeps_bag else rows

    def _beside(self, weighted: Csr, rows: Rows) -> Rows:
        norm, mix = self.options.norm, self.options.own_share
        if norm != "none":
            shares = np.array([1 - mix, mix], np.float32) ** (0.5 if norm == "l2" else 1)
            weighted = weighted.with_data(weighted.data * shares[0])
            rows = rows.scale_rows(np.full(len(rows), shares[1]))
        sparse = side_by_side([weighted, rows.sparse]) if rows.sparse.width else weighted
        return _scaled(Rows(sparse, rows.dense), norm)

    def column_name(self, column: int) -> str:
        own = column - self._first_column
        return self.vocabulary.term(column) if own < 0 else self.method.column_name(own)

    def summary(self, top: int) -> dict[str, list[str]]:
        """For `inspect`: the top terms of each topic, dimension or class."""
        return self.method.summary(top)


def _choose_basis(counts: Counts, weighted: Csr, options: FeatureOptions) -> I32:
    """The columns with the most weight, or the words in the most documents."""
    words = counts.vocabulary.word_columns
    if options.method.reads == "weights":
        squares = np.bincount(weighted.indices, np.square(weighted.data), weighted.width)
        return best_columns(squares, options.basis_terms)
    if not words:
        raise InputError(f"{options.extension} is built from single words, and the term filters left none")
    return best_columns(counts.matrix.doc_freq[:words], words if options.needs_order else options.basis_terms)


def _narrow(counts: Counts, weighted: Csr, basis: I32, terms: Vocabulary, options: FeatureOptions) -> Bag:
    if options.method.reads == "counts" and counts.matrix.data.min(initial=0) < 0:
        raise InputError(f"{options.extension} needs counts, but the matrix holds negative values; try lsi")
    return Bag(counts.keep(basis, terms), basis, weighted)


def _scaled(rows: Rows, norm: str) -> Rows:
    if norm == "l1":
        sums = rows.sparse.reduce_rows(np.abs(rows.sparse.data)) + np.abs(rows.dense).sum(axis=1)
        return rows.scale_rows(reciprocal(sums))
    return rows.unit() if norm == "l2" else rows
