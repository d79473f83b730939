"""What a model needs from the thing that scores its rows, be it a classifier or a set of clusters."""

from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from textcat.data.rows import Rows
from textcat.data.sparse import Index
from textcat.runtime.native.kernel import F32x2

Reason = tuple[int | str, float]
"""A column's number or a training document's id, with how much it spoke for the answer."""


class Scores(NamedTuple):
    """Both are documents by classes."""

    ranking: F32x2
    """The highest wins, and the first of equals."""
    shown: F32x2
    """What the user sees: a probability, or a cosine."""

    def only(self, known: NDArray[np.bool_]) -> "Scores":
        """The same, with 0 shown for the documents that are not `known`."""
        return Scores(self.ranking, np.where(known[:, None], self.shown, np.float32(0)))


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
