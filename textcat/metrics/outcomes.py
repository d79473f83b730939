"""True and given labels side by side, as numbers: what every metric of a classifier reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from textcat.document import Labels
from textcat.lazy import cached_property

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


class Marks(NamedTuple):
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
    truth: Marks
    given: Marks

    @staticmethod
    def of(truths: Sequence[Labels], answers: Sequence[Labels]) -> "Outcomes":
        """No document repeats a label. Answers are best first, and empty for an abstention."""
        classes = sorted({*chain.from_iterable(truths), *chain.from_iterable(answers)})
        number = {name: n for n, name in enumerate(classes)}
        true, given = _numbered(truths, number), _numbered(answers, number)
        true_keys, given_keys = (rows * len(classes) + numbers for rows, numbers in (true, given))
        return Outcomes(
            len(truths),
            classes,
            Marks(*true, np.isin(true_keys, given_keys, assume_unique=True)),
            Marks(*given, np.isin(given_keys, true_keys, assume_unique=True)),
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
