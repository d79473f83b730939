"""The one model that every linear method trains, so that scoring, explaining and saving are written once."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from textcat.data.rows import Rows
from textcat.data.scores import Reason
from textcat.data.sparse import Index
from textcat.data.state import State, array
from textcat.runtime.native.kernel import F32, F32x2, Lanes, Weights, kernel
from textcat.runtime.native.primitives import load, maximum

_SPARSE_BELOW = 0.15
"""Weights are saved by position where fewer than this share are not zero."""


@dataclass(frozen=True, eq=False)
class Linear:
    """scores = rows @ weights * steps + bias."""

    weights: Weights
    """Columns by classes."""
    steps: F32
    bias: F32

    @staticmethod
    def of(weights: NDArray[Any], bias: NDArray[Any]) -> Linear:
        steps = np.ones(len(bias), np.float32)
        return Linear(np.ascontiguousarray(weights, np.float32), steps, np.array(bias, np.float32))

    @staticmethod
    def compact(lanes: int, weights: F32x2, bias: F32) -> Linear:
        """Round each class's weights to 255 levels. The classes are among the first `lanes` columns."""
        steps, levels = np.zeros(len(bias), np.float32), np.empty((len(weights), len(bias)), np.int8)
        _round_to_levels(lanes, weights, steps, levels)
        return Linear(levels, steps, bias.copy())

    @staticmethod
    def side_by_side(parts: list[Linear]) -> Linear:
        return Linear(
            *(np.hstack(arrays) for arrays in zip(*(vars(part).values() for part in parts), strict=True))
        )

    def opposite(self) -> Linear:
        return Linear(self.weights, -self.steps, -self.bias)

    def scores(self, rows: Rows) -> F32x2:
        scores = rows.dot(self.weights)
        scores *= self.steps
        scores += self.bias
        return scores

    def reasons(self, rows: Rows, answers: Index, most: int) -> list[list[Reason]]:
        """The columns that lift the answer most above the average class."""
        matrix = rows.to_csr()
        found: list[list[Reason]] = []
        for row, answer in enumerate(answers):
            present = matrix.span(row, row + 1)
            weights = self.weights[present.indices] * self.steps
            lift = present.data * (weights[:, answer] - weights.mean(axis=1))
            found.append([(int(present.indices[n]), float(lift[n])) for n in highest_positive(lift, most)])
        return found

    def top_columns(self, most: int) -> list[list[int]]:
        average = np.einsum("tc,c->t", self.weights, self.steps) / len(self.steps)
        return [
            highest_positive(column * step - average, most)
            for column, step in zip(self.weights.T, self.steps, strict=True)
        ]

    def state(self) -> dict[str, Any]:
        state, size = dict(vars(self)), self.weights.size
        if np.count_nonzero(self.weights) < _SPARSE_BELOW * size and size < 2**32:
            positions = np.flatnonzero(self.weights != 0)
            state |= {"weights": self.weights.ravel()[positions], "positions": positions.astype(np.uint32)}
        return state

    @staticmethod
    def from_state(state: State, _options: object, width: int, classes: int) -> Linear:
        dtype = np.int8 if state["weights"].dtype == np.int8 else np.float32
        if "positions" in state:
            positions, weights = array(state, "positions", np.uint32, None), np.zeros((width, classes), dtype)
            weights.ravel()[positions] = array(state, "weights", dtype, len(positions))
        else:
            weights = array(state, "weights", dtype, width, classes)
        return Linear(weights, *(array(state, key, np.float32, classes) for key in ("steps", "bias")))


def highest_positive(values: F32, most: int) -> list[int]:
    """The places of the highest values above 0, highest first."""
    best = np.argpartition(-values, most)[:most] if most < len(values) else np.arange(len(values))
    return [int(n) for n in best[np.lexsort((best, -values[best]))] if values[n] > 0]


@kernel
def _round_to_levels(zero: Lanes, weights: F32x2, steps: F32, levels: Weights) -> None:
    greatest = zero + 1e-30
    for place in range(0, weights.size, weights.shape[1]):
        row = load(weights, place, zero)
        greatest = maximum(greatest, maximum(row, zero - row))
    for k in range(len(steps)):
        steps[k] = greatest[k] / 127
    factors = (zero + 127) / greatest
    for term in range(len(weights)):
        row = load(weights, term * weights.shape[1], zero) * factors
        for k in range(len(zero)):
            if k < len(steps):
                levels[term, k] = np.int32(np.rint(row[k]))
