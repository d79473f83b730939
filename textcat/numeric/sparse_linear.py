"""The linear model for many classes: it keeps few weights for each, and scores a document's best classes."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from textcat.data.rows import Rows, reciprocal
from textcat.data.scores import MOST_CANDIDATES, Decisions, Reason
from textcat.data.sparse import Csr, Index, side_by_side
from textcat.data.state import State, array, require
from textcat.numeric.linear import Linear, highest_positive
from textcat.numeric.sparse_products import highest_in_rows, product, product_blocks, stack, where
from textcat.runtime.native.kernel import F32


@dataclass(frozen=True, eq=False)
class SparseLinear:
    """scores = [rows, their sums] @ weights * steps + bias + rows @ shared."""

    weights: Csr
    """Columns by classes, as float32 or int8, and a last row that every column adds to its own.

    A class is a document's candidate only if one of its rows names it, so the last names enough of them.
    """
    steps: F32
    bias: F32
    shared: F32 | None = None
    """A weight that each column has in every class."""
    many_classes = True

    @staticmethod
    def of(
        by_class: Csr, bias: NDArray[Any], *, base: NDArray[Any] | None = None, compact: bool = False
    ) -> SparseLinear:
        """Take classes by columns, and a `base` that is added to all of a class's weights.

        `compact` rounds each class's weights to 255 levels.
        """
        steps, bias = np.ones(len(bias), np.float32), bias.astype(np.float32)
        last = Csr(np.array([0, len(bias)]), np.arange(len(bias), dtype=np.int32), bias, len(bias))
        if base is None:
            last = highest_in_rows(last, MOST_CANDIDATES)
        last = last.with_data(np.zeros_like(last.data) if base is None else base)
        if not compact:
            return SparseLinear(stack([by_class.transpose(), last]), steps, bias)
        steps = by_class.reduce_rows(np.abs(by_class.data), np.maximum) / 127
        parts = by_class.scale_rows(reciprocal(steps)).transpose(), last
        levels = [replace(part, data=np.rint(part.data).astype(np.int8)) for part in parts]
        return SparseLinear(stack(levels), steps, bias)

    def dense(self) -> Linear:
        """The same model with a weight for every column and class, which is faster where those are few."""
        table = self.weights.to_dense()
        table *= self.steps
        table[:-1] += table[-1]
        if self.shared is not None:
            table[:-1] += self.shared[:, None]
        return Linear.of(table[:-1], self.bias)

    def scores(self, rows: Rows) -> Decisions:
        def best(block: Csr) -> Csr:
            scores = block.data * self.steps.take(block.indices) + self.bias.take(block.indices)
            return highest_in_rows(block.with_data(scores), MOST_CANDIDATES)

        matrix, count = rows.to_csr(), len(rows)
        sums = Csr(np.arange(count + 1), np.zeros(count, np.int32), matrix.reduce_rows(matrix.data), 1)
        found = Decisions.among(stack(product_blocks(side_by_side([matrix, sums]), self.weights, best)))
        if self.shared is not None:
            found.values[:] += matrix.dot(self.shared[:, None])
        return found

    def reasons(self, rows: Rows, answers: Index, most: int) -> list[list[Reason]]:
        """The columns that lift the answer most above the average class."""
        matrix = rows.to_csr()
        found: list[list[Reason]] = []
        for row, answer in enumerate(answers):
            present = matrix.span(row, row + 1)
            apart = Csr(np.arange(len(present.data) + 1), present.indices, present.data, len(self.weights))
            parts = product(apart, self.weights)
            shares = (parts.indices == answer) - 1 / len(self.steps)
            lift = parts.reduce_rows(parts.data * self.steps[parts.indices] * shares)
            found.append([(int(present.indices[n]), float(lift[n])) for n in highest_positive(lift, most)])
        return found

    def top_columns(self, most: int) -> list[list[int]]:
        own = self.weights.span(0, len(self.weights) - 1)
        values = own.data * self.steps[own.indices]
        values -= np.repeat(own.reduce_rows(values) / len(self.steps), own.lengths())
        best = highest_in_rows(where(own.with_data(values), values > 0).transpose(), most)
        return [each.tolist() for each in np.split(best.indices, best.indptr[1:-1])]

    def state(self) -> dict[str, Any]:
        weights = self.weights
        return dict(vars(self)) | {
            "indptr": weights.indptr,
            "indices": weights.indices,
            "weights": weights.data,
        }


def read_linear(state: State, options: object, width: int, classes: int) -> Linear | SparseLinear:
    """Read back a linear model of either form."""
    if "indptr" not in state:
        return Linear.from_state(state, options, width, classes)
    values = array(state, "weights", np.int8 if state["weights"].dtype == np.int8 else np.float32, None)
    indptr, indices = (
        array(state, "indptr", np.int64, width + 2),
        array(state, "indices", np.int32, len(values)),
    )
    # The indices stand in for the values, which `checked` would copy into floats.
    weights = replace(Csr.checked(indptr, indices, indices.view(np.float32), classes), data=values)
    always = np.unique(indices[indptr[-2] :])
    require(len(always) >= min(classes, MOST_CANDIDATES), "its weights name too few classes")
    steps, bias = (array(state, key, np.float32, classes) for key in ("steps", "bias"))
    shared = None if state["shared"] is None else array(state, "shared", np.float32, width)
    return SparseLinear(weights, steps, bias, shared)
