"""What a classifier's file provides.

Its `fit(training, options, seed)` and `from_state(state, options, width, classes)` return an Estimator.
"""

from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from textcat.data.counts import Targets
from textcat.data.rows import Rows
from textcat.data.scores import Decisions, Reason
from textcat.data.sparse import Index
from textcat.numeric.sparse_linear import SparseLinear
from textcat.runtime.native.kernel import F32x2


class Training(NamedTuple):
    rows: Rows
    targets: Targets
    ids: list[str]
    many_classes: bool = False
    """The model must keep sparse weights, and score only each document's candidates."""

    def finish(self, model: SparseLinear) -> Estimator:
        return model if self.many_classes else model.dense()


class Estimator(Protocol):
    def scores(self, rows: Rows) -> F32x2 | Decisions:
        """Documents by classes or, among many, by their candidates. On any scale; the highest wins."""

    def reasons(self, rows: Rows, answers: Index, most: int) -> list[list[Reason]]: ...

    def top_columns(self, most: int) -> list[list[int]]: ...

    def state(self) -> dict[str, Any]: ...


_POWERS = {"none": 0, "sqrt": 0.5, "balanced": 1}


def class_weights(targets: Targets, how: str) -> NDArray[np.float64]:
    """With `balanced`, every class weighs the same in total; `sqrt` goes half of the way there."""
    return (targets.sizes.mean() / targets.sizes) ** _POWERS[how]


def side_weights(targets: Targets, how: str) -> NDArray[np.float64]:
    """(2, classes): in each class's own problem, the weight of a document inside it, and of one outside.

    Labels of a multi-label task do not compete, so a rare one is lifted but a common one is not lowered.
    """
    inside = class_weights(targets, how).clip(int(targets.multilabel))
    return np.stack([inside, inside[::-1] if targets.two_sided else np.ones_like(inside)])
