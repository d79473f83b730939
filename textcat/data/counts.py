"""A corpus as numbers, before anything is learned from it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from textcat.data.document import NO_LABEL, Labels, named
from textcat.data.ragged import Ragged
from textcat.data.sparse import Csr, Index, merge, offsets, renumbering
from textcat.data.vectors import Vectors
from textcat.data.vocabulary import Vocabulary
from textcat.runtime.native.kernel import I32


@dataclass(frozen=True, eq=False)
class Targets:
    """Labels as numbers."""

    classes: list[str]
    """Sorted."""
    members: Csr
    """Documents by classes, holding ones."""
    some_have_none: bool = False
    """Whether there are documents that no label fits."""

    @staticmethod
    def of(labels: Sequence[Labels]) -> Targets:
        some_have_none = NO_LABEL in labels
        labels = list(map(named, labels)) if some_have_none else labels
        flat = list(chain.from_iterable(labels))
        classes = sorted(set(flat))
        number = {name: n for n, name in enumerate(classes)}
        indptr = offsets(np.fromiter(map(len, labels), np.int64, len(labels)))
        numbers = np.fromiter(map(number.__getitem__, flat), np.int32, len(flat))
        members = Ragged(indptr, numbers).tally(len(classes))
        return Targets(classes, members.with_data(np.ones_like(members.data)), some_have_none)

    @cached_property
    def multilabel(self) -> bool:
        """Whether a document may have any number of labels, and not exactly one."""
        return self.some_have_none or bool(self.members.lengths().max(initial=0) > 1)

    @property
    def two_sided(self) -> bool:
        """Whether every document is of one class or the other."""
        return len(self.classes) == 2 and not self.multilabel

    @property
    def sizes(self) -> I32:
        return self.members.doc_freq


@dataclass(frozen=True, eq=False)
class Counts:
    """How often each term occurs in each document."""

    matrix: Csr
    vocabulary: Vocabulary
    ids: list[str]
    labels: list[Labels]
    order: Ragged | None = None
    """Each document's word columns in reading order, -1 for any other word. Kept only where needed."""
    vectors: Vectors | None = None
    lengths: I32 | None = None
    """Each document's words, in the vocabulary or not. A matrix from elsewhere or from 0.2.0 has none."""

    def __len__(self) -> int:
        return len(self.matrix)

    @cached_property
    def targets(self) -> Targets:
        return Targets.of(self.labels)

    def has_words(self) -> NDArray[np.bool_]:
        """Whether each document holds a word or phrase, or has a vector. Character n-grams do not count."""
        known = self.matrix.lengths() > 0
        if first_gram := self.vocabulary.bounds.first_gram:
            known[known] = self.matrix.indices[self.matrix.indptr[:-1][known]] < first_gram
        return known if self.vectors is None else known | self.vectors.values.any(axis=1)

    def word_counts(self) -> Index:
        """The `lengths`, or without them the words that the vocabulary holds."""
        if self.lengths is not None:
            return self.lengths
        words = self.matrix.data * (self.matrix.indices < self.vocabulary.word_columns)
        return self.matrix.reduce_rows(words).astype(np.int32)

    @staticmethod
    def stack(parts: Sequence[Counts]) -> Counts:
        """Batches in one vocabulary, one after the other."""
        width = parts[0].matrix.width
        orders = [part.order for part in parts if part.order is not None]
        vectors = [part.vectors for part in parts if part.vectors is not None]
        lengths = [part.lengths for part in parts if part.lengths is not None]
        return Counts(
            merge([[part.matrix] for part in parts], [np.arange(width, dtype=np.int32)], width),
            parts[0].vocabulary,
            list(chain.from_iterable(part.ids for part in parts)),
            list(chain.from_iterable(part.labels for part in parts)),
            Ragged.stack(orders) if orders else None,
            vectors[0]._replace(values=np.concatenate([each.values for each in vectors]))
            if vectors
            else None,
            np.concatenate(lengths) if len(lengths) == len(parts) else None,
        )

    def take(self, rows: Index) -> Counts:
        numbers = np.arange(len(self))[rows].tolist()
        return Counts(
            self.matrix.take(rows),
            self.vocabulary,
            [self.ids[n] for n in numbers],
            [self.labels[n] for n in numbers],
            None if self.order is None else self.order.take(rows),
            self.vectors and self.vectors._replace(values=self.vectors.values[rows]),
            None if self.lengths is None else self.lengths[rows],
        )

    def keep(self, columns: Index, vocabulary: Vocabulary | None = None) -> Counts:
        """Only the given columns, which are in rising order. Pass their vocabulary if it is at hand."""
        if len(columns) == self.matrix.width:
            return self
        return replace(
            self,
            matrix=self.matrix.keep(columns),
            vocabulary=self.vocabulary.keep(columns) if vocabulary is None else vocabulary,
            order=None if self.order is None else keep_words(self.order, columns, self.matrix.width),
        )


def keep_words(order: Ragged, columns: Index, width: int) -> Ragged:
    """Renumber words in reading order as `Csr.keep` does columns."""
    return Ragged(order.indptr, renumbering(columns, width + 1)[order.values])
