"""What a model needs from the thing that scores its rows, be it a classifier or a set of clusters."""

from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from textcat.data.rows import Rows
from textcat.data.sparse import Csr, Index
from textcat.runtime.native.kernel import F32, F32x2, I32x2

Reason = tuple[int | str, float]
"""A column's number or a training document's id, with how much it spoke for the answer."""


MOST_CANDIDATES = 100
"""The classes that are scored for a document, where there are many."""


class Decisions(NamedTuple):
    """A method's scores before calibration, laid out as `Scores`. A class that it has not met gets -inf."""

    values: F32x2
    candidates: I32x2 | None = None

    @staticmethod
    def of(scores: F32x2 | Decisions) -> Decisions:
        return scores if isinstance(scores, Decisions) else Decisions(scores)

    @staticmethod
    def among(best: Csr) -> Decisions:
        """Take documents by classes, with as many candidates in each row as a document may have."""
        shape = len(best), min(best.width, MOST_CANDIDATES)
        return Decisions(best.data.reshape(shape), best.indices.reshape(shape))

    def of_classes(self, values: NDArray[Any]) -> NDArray[Any]:
        """Lay out one value for each class so that it broadcasts against the scores."""
        return values if self.candidates is None else values[self.candidates]


def membership_table(members: Csr, candidates: Index | None) -> NDArray[np.bool_]:
    """For each score, whether its class is one of the document's own."""
    if candidates is None:
        return members.to_dense() > 0
    table, documents = np.zeros(candidates.shape, np.bool_), members.row_numbers()
    pairs, columns = np.nonzero(candidates[documents] == members.indices[:, None])
    table[documents[pairs], columns] = True
    return table


class Scores(NamedTuple):
    """A row for each document, and a column for each class or, among many, for each of its `candidates`."""

    ranking: F32x2
    """The highest wins, and the first of equals."""
    shown: F32x2
    """What the user sees: a probability, or a cosine."""
    candidates: I32x2 | None = None
    """The class of each score, where only a document's likeliest classes are scored. The rest show 0."""

    def best(self) -> tuple[Index, F32]:
        """Each document's best class, and its shown score."""
        columns = self.ranking.argmax(axis=1)[:, None]
        return self.classes_at(columns)[:, 0], np.take_along_axis(self.shown, columns, axis=1)[:, 0]

    def classes_at(self, columns: Index) -> Index:
        """The classes of some columns, given as a row of them for each document."""
        return columns if self.candidates is None else np.take_along_axis(self.candidates, columns, axis=1)

    def squared_errors(self, members: Csr) -> NDArray[np.float64]:
        """Each document's Brier score, given documents by their true classes."""
        own = membership_table(members, self.candidates)
        return np.square(self.shown - own).sum(axis=1, dtype=np.float64) + members.lengths() - own.sum(axis=1)

    def scaled(self, factors: NDArray[Any]) -> Scores:
        """Multiply each document's shown scores by its factor."""
        return self._replace(shown=self.shown * factors.astype(np.float32)[:, None])

    def only(self, known: NDArray[np.bool_]) -> Scores:
        """Show 0 for the documents that are not `known`."""
        return self._replace(shown=np.where(known[:, None], self.shown, np.float32(0)))


class Scorer(Protocol):
    @property
    def classes(self) -> list[str]: ...

    @property
    def threshold(self) -> float | None:
        """For a multi-label scorer, the shown score from which a label is given; else None."""

    def score(self, rows: Rows) -> Scores: ...

    def reasons(self, rows: Rows, answers: Index, most: int) -> list[list[Reason]]:
        """For each row, what spoke most for the class numbered in `answers`."""

    def top_columns(self, most: int) -> list[list[int]]:
        """For each class, the columns that speak most for it, where the method has such."""

    def state(self) -> dict[str, Any]: ...
