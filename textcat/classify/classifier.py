"""A fitted method with its classes and calibration: the scorer of a classifying model."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from textcat.classify.blend import Blend
from textcat.classify.calibration import Softmax, Thresholds
from textcat.classify.estimator import Estimator
from textcat.data.rows import Rows, reciprocal
from textcat.data.scores import Decisions, Reason, Scores
from textcat.data.sparse import Index
from textcat.data.state import State, array, require, strings
from textcat.options.classifier import ClassifierOptions
from textcat.runtime.native.kernel import F32, F32x2


@dataclass(frozen=True, eq=False)
class Classifier:
    classes: list[str]
    estimator: Estimator
    calibration: Softmax | Thresholds

    @property
    def threshold(self) -> float | None:
        return self.calibration.threshold

    @property
    def many_classes(self) -> bool:
        """Whether it scores only each document's candidates."""
        method = self.estimator.inner if isinstance(self.estimator, ColumnScaled) else self.estimator
        return getattr(method, "many_classes", False)

    def score(self, rows: Rows) -> Scores:
        return self.calibration.apply(Decisions.of(self.estimator.scores(rows)))

    def reasons(self, rows: Rows, answers: Index, most: int) -> list[list[Reason]]:
        return self.estimator.reasons(rows, answers, most)

    def top_columns(self, most: int) -> list[list[int]]:
        return self.estimator.top_columns(most)

    def state(self) -> dict[str, Any]:
        return {
            "classes": self.classes,
            "multilabel": self.threshold is not None,
            "decider": self.estimator.state(),
            "calibration": self.calibration.state(),
        }

    @staticmethod
    def from_state(state: State, options: ClassifierOptions, width: int, vector_width: int) -> Classifier:
        """`width` counts the columns that the method reads, and `vector_width` those of an encoder."""
        classes = strings(state, "classes")
        estimator = options.method.load().from_state(state["decider"], options, width, len(classes))
        if "focus" in state["decider"]:
            estimator = ColumnScaled(array(state["decider"], "focus", np.float32, None), estimator)
        if vector_width or "blend" in state["decider"]:
            estimator = Blend.from_state(state["decider"]["blend"], estimator, vector_width, len(classes))
        calibration = Thresholds if state["multilabel"] else Softmax
        return Classifier(classes, estimator, calibration.from_state(state["calibration"], len(classes)))


@dataclass(frozen=True, eq=False)
class ColumnScaled:
    """A method that sees rows through `scale_columns`."""

    scales: F32
    inner: Estimator

    def scores(self, rows: Rows) -> F32x2 | Decisions:
        return self.inner.scores(scale_columns(rows, self.scales))

    def reasons(self, rows: Rows, answers: Index, most: int) -> list[list[Reason]]:
        return self.inner.reasons(scale_columns(rows, self.scales), answers, most)

    def top_columns(self, most: int) -> list[list[int]]:
        return self.inner.top_columns(most)

    def state(self) -> dict[str, Any]:
        return {"focus": self.scales, **self.inner.state()}


def column_scales(concentrations: NDArray[Any], doc_freq: Index, strength: float) -> F32:
    """Scales whose squares are (1 - strength) + strength * concentration^2 / (the mean of that)."""
    squares = np.square(concentrations)
    mean = squares @ doc_freq / max(1, int(doc_freq.sum()))
    return np.sqrt(1 - strength + strength * (squares / mean if mean else squares + 1)).astype(np.float32)


def scale_columns(rows: Rows, scales: F32) -> Rows:
    """Scale the sparse columns. Each row's sparse part keeps its length."""
    require(len(scales) == rows.sparse.width, "the model is damaged: it has the wrong number of scales")
    before = Rows.of(rows.sparse)
    after = Rows.of(rows.sparse.with_data(rows.sparse.data * scales[rows.sparse.indices]))
    return Rows(after.sparse.scale_rows(np.sqrt(before.squares() * reciprocal(after.squares()))), rows.dense)
