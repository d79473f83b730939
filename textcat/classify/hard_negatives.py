"""One against the rest among many classes: train each against the documents that could be confused with it.

Each document is a negative for the classes that its terms point to most. A class has weights only for the
columns of its own documents, and a fixed bias. Two things stand in for the documents that it does not see: a
column's penalty grows with its sum of squares in those, and the corpus's mean row is one more negative.

The problems of some classes are stacked into one, each with columns of its own, for the solver of `dual`.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from textcat.classify.class_scales import ClassScales
from textcat.classify.dual import Problem, descend
from textcat.classify.estimator import Training, side_weights
from textcat.data.ragged import Ragged
from textcat.data.rows import Rows
from textcat.data.sparse import Csr, side_by_side
from textcat.notices import progress
from textcat.numeric.sparse_linear import SparseLinear
from textcat.numeric.sparse_products import (
    highest_in_rows,
    product,
    product_blocks,
    spans_by_size,
    stack,
    where,
)
from textcat.options.classifier import ClassifierOptions
from textcat.runtime.memory import aligned
from textcat.runtime.native.kernel import F32, I32, I64, kernel
from textcat.runtime.native.primitives import prefetch
from textcat.runtime.parallel import parallel_map

RIVALS = 40
"""The classes for which a document is a negative."""
_CLASSES_PER_TERM = 50
"""In the search for those, a term points to no more, so that common words cost no more than rare ones."""
_LEAST_WEIGHT = 1 / 80
"""Smaller weights than this share of their class's greatest are dropped."""
_VALUES_PER_TASK = 400_000


class _Loss(NamedTuple):
    bias: float
    """The score of a document that shares nothing with the class: a little beyond the margin."""
    curvature: float
    """The second derivative of an unseen document's loss, on average, for each column that a row holds."""


_HINGE, _LOGISTIC = _Loss(-1.3, 0.004), _Loss(-5.5, 0.0002)


class _Scales(NamedTuple):
    """The scales of `ClassScales`, for only those columns that a class holds."""

    common: ClassScales
    absent: F32
    """Each column's log count ratio in a class that lacks it, before the class's own total is taken off."""
    absent_mean: float
    absent_variance: float

    @staticmethod
    def of(matrix: Csr, strength: float) -> _Scales:
        common = ClassScales.of(matrix, strength, two_sided=False)
        absent = -np.log1p(matrix.doc_freq / common.smoothing).astype(np.float32)
        mean = float(absent @ common.energies)
        return _Scales(common, absent, mean, float(np.square(absent - mean) @ common.energies))

    def within(self, inside: Csr) -> F32:
        """`inside` is classes by columns, and counts the documents."""
        rows, strength, smoothing = self.common.rows, self.common.strength, self.common.smoothing
        counts, imagined = inside.reduce_rows(inside.data), smoothing * rows.width
        totals = np.log((counts + imagined) / (len(rows.data) - counts + imagined))
        total = np.repeat(totals, inside.lengths())
        outside = rows.doc_freq[inside.indices].astype(np.float32) - inside.data
        squares = np.square(np.log((inside.data + smoothing) / (outside + smoothing)) - total)
        # The mean over all columns: as if the class held none, and then put right for those that it holds.
        gains = (squares - np.square(self.absent[inside.indices] - total)) * self.common.energies[
            inside.indices
        ]
        means = self.absent_variance + np.square(self.absent_mean - totals) + inside.reduce_rows(gains)
        return squares * np.repeat(strength / (means + 1e-9), inside.lengths()) + max(1 - strength, 1e-4)


class _Corpus(NamedTuple):
    """What the problems of all classes share."""

    problem: Problem
    scaling: _Scales | None
    cost: float
    squares: F32
    """Each column's sum of squares."""
    mean: F32
    """The mean row, times the root of the number of rows, so that its loss counts as theirs together."""


class _Block(NamedTuple):
    """Each has a row for each of some classes."""

    positives: Csr
    negatives: Csr
    costs: F32
    """Of a positive."""


def solve(training: Training, options: ClassifierOptions, seed: int, *, logistic: bool) -> SparseLinear:
    matrix, targets = training.rows.to_csr(), training.targets
    squares = np.bincount(matrix.indices, np.square(matrix.data), matrix.width).astype(np.float32)
    mean = (np.bincount(matrix.indices, matrix.data, matrix.width) / len(matrix) ** 0.5).astype(np.float32)
    scaling = _Scales.of(matrix, options.class_scaling) if options.class_scaling else None
    problem = Problem(Rows.of(matrix), None, options.tolerance, logistic, False, seed)

    positives = targets.members.transpose()
    negatives = _rivals(matrix, positives, squares).transpose()
    lengths = matrix.lengths()[:, None] + 1
    sizes = positives.dot(lengths) + negatives.with_data(np.ones_like(negatives.data)).dot(lengths)
    costs = (options.C * side_weights(targets, options.class_weight)[0]).astype(np.float32)
    blocks = spans_by_size(sizes[:, 0].astype(np.int64), _VALUES_PER_TASK)
    tasks = (_Block(positives.span(*span), negatives.span(*span), costs[slice(*span)]) for span in blocks)
    solved = parallel_map(
        partial(_solve_block, _Corpus(problem, scaling, options.C, squares, mean)), tasks, portable=True
    )
    weights = stack(list(progress(solved, "blocks of classes", len(blocks))))
    bias = (_LOGISTIC if logistic else _HINGE).bias + 1e-4 * np.log(targets.sizes)  # ties go to the larger
    return SparseLinear.of(weights, bias, compact=options.precision == "compact")


def _rivals(matrix: Csr, positives: Csr, squares: F32) -> Csr:
    """Find, for each document, the classes that have the greatest share in its terms."""
    by_term = product(positives, matrix).transpose()
    damping = (squares + 0.3 * squares.sum() / len(matrix) + 1e-30) ** -0.8
    by_term.data[:] *= (positives.lengths().astype(np.float32) ** -0.5)[by_term.indices]
    by_term = highest_in_rows(by_term, _CLASSES_PER_TERM).scale_rows(damping)
    return stack(product_blocks(matrix, by_term, partial(highest_in_rows, k=RIVALS)))


def _solve_block(corpus: _Corpus, block: _Block) -> Csr:
    """Return the weights, as classes by columns."""
    problem, matrix = corpus.problem, corpus.problem.rows.sparse
    loss, documents = _LOGISTIC if problem.logistic else _HINGE, _signed(block)
    own = matrix.take(block.positives.indices)
    inside = Ragged(own.indptr[block.positives.indptr], own.indices).tally(matrix.width)
    rows, seen = _stacked(matrix, documents, inside, corpus.mean)

    costs = np.full((len(rows), 1), -corpus.cost, np.float32)
    costs[np.flatnonzero(documents.data > 0), 0] = np.repeat(block.costs, block.positives.lengths())
    unseen = (corpus.squares[inside.indices] - seen).clip(0)
    penalties = unseen * np.float32(corpus.cost * loss.curvature * len(matrix.data) / len(matrix))
    cells = aligned(rows.width + 1, 2)
    cells[:-1, 1] = 1 / (penalties + (1 if corpus.scaling is None else 1 / corpus.scaling.within(inside)))
    cells[-1] = loss.bias, 0
    descend(problem._replace(rows=Rows.of(rows)), costs, cells)

    weights = inside.with_data(cells[:-1, 0])
    sizes = np.abs(weights.data)
    return where(
        weights, sizes > _LEAST_WEIGHT * np.repeat(weights.reduce_rows(sizes, np.maximum), weights.lengths())
    )


def _signed(block: _Block) -> Csr:
    """List each class's documents once: the positives with a value above 0, then the negatives."""
    positives, count = block.positives, block.positives.width
    both = side_by_side([positives, block.negatives])
    signs = np.where(both.indices < count, np.float32(2), np.float32(-1))
    return Ragged(both.indptr, both.indices % np.int32(count)).tally(count, signs)


def _stacked(matrix: Csr, documents: Csr, columns: Csr, mean: F32) -> tuple[Csr, F32]:
    """Stack the classes' documents, and then their mean rows, with a column for each value of `columns`.

    Also returns each column's sum of squares in the documents.
    """
    width = len(columns.data)
    room = int((matrix.indptr[documents.indices + 1] - matrix.indptr[documents.indices]).sum()) + width + 1
    indptr, indices, data = (
        np.zeros(len(documents.data) + 1, np.int64),
        np.empty(room, np.int32),
        np.empty(room, np.float32),
    )
    squares = np.zeros(width, np.float32)
    end = _gather(
        matrix.indptr, matrix.indices, matrix.data, documents.indptr, documents.indices,
        columns.indptr, columns.indices, np.full(matrix.width, -1, np.int32), indptr, indices, data, squares,
    )  # fmt: skip
    indices[end : end + width], data[end : end + width] = np.arange(width), mean[columns.indices]
    indptr = np.concatenate([indptr, end + columns.indptr[1:]])
    return Csr(indptr, indices[: end + width], data[: end + width], width), squares


@kernel
def _gather(
    indptr: I64, indices: I32, data: F32, document_ptr: I64, documents: I32, column_ptr: I64, columns: I32,
    places: I32, to_indptr: I64, to: I32, values: F32, squares: F32,
) -> int:  # fmt: skip
    """Copy each class's documents, keeping its `columns`, numbered by their place there. Returns the size."""
    end, last = 0, len(documents) - 1
    for k in range(len(document_ptr) - 1):
        for place in range(column_ptr[k], column_ptr[k + 1]):
            places[columns[place]] = place
        for d in range(document_ptr[k], document_ptr[k + 1]):
            prefetch(indptr, documents[min(d + 12, last)])
            ahead = indptr[documents[min(d + 6, last)]]
            for line in ahead, ahead + 16:
                prefetch(indices, line)
                prefetch(data, line)
            for p in range(indptr[documents[d]], indptr[documents[d] + 1]):
                place = places[np.uint32(indices[p])]
                to[np.uint64(end)], values[np.uint64(end)] = place, data[p]
                end += place >= 0
            to_indptr[d + 1] = end
        for p in range(to_indptr[document_ptr[k]], end):
            squares[to[p]] += values[p] * values[p]
        for place in range(column_ptr[k], column_ptr[k + 1]):
            places[columns[place]] = -1
    return end
