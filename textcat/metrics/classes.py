"""Accuracy, precision, recall, F1 and confusion, for one label a document or several."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from textcat.data.document import Labels

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

UNEQUAL = 10
"""Classes are very unequal where one has so many times the documents of another."""
FEWEST_IN_CLASS = 5


class LabelList(NamedTuple):
    """One entry for each label of each document, in document order."""

    rows: Integers
    classes: Integers
    shared: NDArray[np.bool_]
    """Whether the other side has that label too."""


@dataclass(frozen=True, eq=False)
class Outcomes:
    documents: int
    classes: list[str]
    """Sorted: those in the truth or in the answers."""
    truth: LabelList
    given: LabelList

    @staticmethod
    def of(truths: Sequence[Labels], answers: Sequence[Labels]) -> Outcomes:
        """No document repeats a label. Answers are best first, and empty for an abstention."""
        classes = sorted({*chain.from_iterable(truths), *chain.from_iterable(answers)})
        number = {name: n for n, name in enumerate(classes)}
        true, given = _numbered(truths, number), _numbered(answers, number)
        true_keys, given_keys = (rows * len(classes) + numbers for rows, numbers in (true, given))
        return Outcomes(
            len(truths),
            classes,
            LabelList(*true, np.isin(true_keys, given_keys, assume_unique=True)),
            LabelList(*given, np.isin(given_keys, true_keys, assume_unique=True)),
        )

    def per_document(self, rows: Integers, weights: NDArray[Any] | None = None) -> NDArray[Any]:
        return np.bincount(rows, weights, self.documents)

    def per_class(self, classes: Integers) -> Integers:
        return np.bincount(classes, minlength=len(self.classes))

    @cached_property
    def hits(self) -> Integers:
        """For each document, the labels on which both sides agree."""
        return self.per_document(self.given.rows[self.given.shared])

    @cached_property
    def marks(self) -> Integers:
        """For each document, its true labels plus its given ones."""
        return self.per_document(self.truth.rows) + self.per_document(self.given.rows)

    @property
    def right(self) -> NDArray[np.bool_]:
        """Whether each document got exactly its labels."""
        return 2 * self.hits == self.marks

    @property
    def firsts(self) -> NDArray[np.bool_]:
        """Which of the given labels is its document's best."""
        return np.diff(self.given.rows, prepend=-1) > 0


def ratio(above: Any, below: Any) -> Floats:
    """above / below, where 0/0 is 0."""
    return np.divide(above, below, out=np.zeros(np.broadcast(above, below).shape), where=below != 0)


def _numbered(labels: Sequence[Labels], number: dict[str, int]) -> tuple[Integers, Integers]:
    rows = np.repeat(np.arange(len(labels)), np.fromiter(map(len, labels), np.int64, len(labels)))
    return rows, np.fromiter(map(number.__getitem__, chain.from_iterable(labels)), np.int64, len(rows))


class Contingency(NamedTuple):
    """For each class, the documents that both sides, the classifier and the truth put into it."""

    hits: Integers
    given: Integers
    support: Integers

    @staticmethod
    def of(outcomes: Outcomes) -> Contingency:
        given, count = outcomes.given, outcomes.per_class
        return Contingency(
            count(given.classes[given.shared]), count(given.classes), count(outcomes.truth.classes)
        )

    def summed(self) -> Contingency:
        return Contingency(*(column.sum(keepdims=True) for column in self))

    def scores(self) -> dict[str, Floats]:
        return {
            "precision": ratio(self.hits, self.given),
            "recall": ratio(self.hits, self.support),
            "f1": ratio(2 * self.hits, self.given + self.support),
        }

    def cells(self, documents: int) -> dict[str, Integers]:
        """True and false positives and negatives."""
        extra, missed = self.given - self.hits, self.support - self.hits
        return {"tp": self.hits, "fp": extra, "fn": missed, "tn": documents - self.support - extra}


class Pairs(NamedTuple):
    """The cells of a table that are not zero, row by row."""

    rows: Integers
    columns: Integers
    counts: Integers

    @staticmethod
    def of(rows: Integers, columns: Integers) -> Pairs:
        width = int(columns.max(initial=0)) + 1
        keys, counts = np.unique(rows * width + columns, return_counts=True)
        return Pairs(keys // width, keys % width, counts)


def overall_scores(outcomes: Outcomes) -> dict[str, float]:
    table = Contingency.of(outcomes)
    means = {name: float(values.mean()) for name, values in document_scores(outcomes).items()}
    averages = {
        f"{how}_{name}": float(values.sum() / max(1, len(values)))
        for how, scores in (("micro", table.summed().scores()), ("macro", table.scores()))
        for name, values in scores.items()
    }
    return {"accuracy": means.pop("accuracy"), **averages, **means}


def document_scores(outcomes: Outcomes) -> dict[str, Floats]:
    """Each document's 1 or 0, for the metrics that are a mean of those."""
    given, first = outcomes.given, outcomes.firsts
    return {
        "accuracy": outcomes.right.astype(np.float64),
        "precision_at_1": outcomes.per_document(given.rows[first & given.shared]).astype(np.float64),
        "coverage": outcomes.per_document(given.rows[first]).astype(np.float64),
    }


def very_unequal(sizes: NDArray[Any]) -> bool:
    """Whether accuracy would hardly notice the loss of a whole class. A stray label or two is no class."""
    sizes = sizes[sizes >= FEWEST_IN_CLASS]
    return len(sizes) > 1 and int(sizes.max()) >= UNEQUAL * int(sizes.min())


def document_f1(outcomes: Outcomes) -> Floats:
    """Each document's own F1: with one label a document, 1 if it is right and else 0."""
    return np.where(outcomes.right, 1.0, ratio(2 * outcomes.hits, outcomes.marks))


def confusion(outcomes: Outcomes) -> Pairs:
    """Truth by answer. Off the diagonal, each label that a document missed meets each that it got wrongly."""
    truth, given = outcomes.truth, outcomes.given
    missed_rows, extra_rows = truth.rows[~truth.shared], given.rows[~given.shared]
    starts, counts = np.searchsorted(extra_rows, missed_rows), outcomes.per_document(extra_rows)[missed_rows]
    extras = np.repeat(starts - (np.cumsum(counts) - counts), counts) + np.arange(counts.sum())
    agreed = truth.classes[truth.shared]
    return Pairs.of(
        np.concatenate([agreed, np.repeat(truth.classes[~truth.shared], counts)]),
        np.concatenate([agreed, given.classes[~given.shared][extras]]),
    )
