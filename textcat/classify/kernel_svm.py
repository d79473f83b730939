"""One-against-the-rest kernel machines by dual coordinate descent, all classes on the same kernel rows.

For each class, minimise |w|^2 / 2 + sum(C_i max(0, 1 - y_i f(x_i))^2), where f(x) = sum(b_i (K(x_i, x) + 1));
the 1 is the bias, as in the linear SVM. Stops when no projected gradient of a pass exceeds the tolerance.

Documents are visited in random batches: one matrix product gives a batch's margins, and a loop then updates
its documents one after the other.
"""

from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np

from textcat.classify.estimator import Training, side_weights
from textcat.data.rows import Rows, dense_product
from textcat.data.scores import Reason
from textcat.data.sparse import Index
from textcat.data.state import State, csr_state, read_csr, read_rows, require, rows_state, strings
from textcat.errors import InputError
from textcat.notices import log, progress
from textcat.numeric.neighbors.products import Products
from textcat.options.classifier import ClassifierOptions
from textcat.runtime.native.kernel import F32, I64, F32x2, kernel
from textcat.runtime.parallel import parallel_map, run_all, spans

CACHE_BYTES = 1 << 30
MOST_PASSES = 1000
_LARGEST_VALUE = 1e30


class Gram:
    """The kernel, plus 1, between any rows and these."""

    def __init__(self, rows: Rows, options: ClassifierOptions, gamma: float) -> None:
        self.rows, self.gamma, self._options = rows, gamma, options
        self._products, self._squares = Products(rows), rows.squares()
        self.blocks = self._products.blocks

    def of(self, queries: Rows) -> F32x2:
        table = self._products.of(queries)[:, : len(self.rows)]
        with np.errstate(all="ignore"):
            if self._options.kernel == "poly":
                self._polynomial(table)
            else:
                self._gaussian(table, queries.squares())
        table += 1
        return table

    def _polynomial(self, table: F32x2) -> None:
        for products in table:
            base = products * self.gamma + 1
            products[:] = base
            for _ in range(1, self._options.degree):
                products *= base
        if not table.max() < _LARGEST_VALUE:
            raise InputError("the polynomial kernel overflows; lower --gamma or --degree, or use --norm l2")

    def _gaussian(self, table: F32x2, squares: F32) -> None:
        table *= 2
        table -= self._squares
        table -= squares[:, None]
        np.minimum(table, 0, out=table)
        table *= min(self.gamma, _LARGEST_VALUE)
        np.exp(table, out=table)


class _Cache:
    """The kernel rows of the training set: as many as fit are kept, and the rest computed when asked for."""

    def __init__(self, gram: Gram) -> None:
        self._gram, size = gram, len(gram.rows)
        self._kept = np.empty((min(size, CACHE_BYTES // (4 * size)), size), np.float32)

        def fill(span: tuple[int, int]) -> None:
            self._kept[slice(*span)] = gram.of(gram.rows.span(*span))

        run_all(fill, gram.blocks(len(self._kept)))

    def rows(self, batch: Index) -> F32x2:
        kept = batch < len(self._kept)
        if kept.all():
            return self._kept[batch]
        table = np.empty((len(batch), len(self._gram.rows)), np.float32)
        table[kept] = self._kept[batch[kept]]
        table[~kept] = self._gram.of(self._gram.rows.take(batch[~kept]))
        return table


def solve(gram: Gram, costs: F32x2, tolerance: float, seed: int) -> F32x2:
    """The coefficients b, documents by classes. `costs` has that shape, and carries the labels' signs."""
    cache, coefficients = _Cache(gram), np.zeros_like(costs)
    size, random = gram.blocks(len(costs))[0][1], np.random.default_rng(seed)
    slack = np.empty(len(costs), np.float32)
    active = everything = np.arange(len(costs))
    for passes in progress(count(1), "passes"):
        order, worst = random.permutation(active), 0.0
        batches = [order[start:stop] for start, stop in spans(len(order), size)]
        for batch, table in zip(batches, parallel_map(cache.rows, batches), strict=True):
            margins, within = table @ coefficients, np.ascontiguousarray(table[:, batch])
            worst = max(
                worst, _descend(batch, within, costs, margins, coefficients, slack, np.empty_like(costs[0]))
            )
        if worst <= tolerance and len(order) == len(costs):
            break
        if passes == MOST_PASSES:
            log.warning("the solver stopped before it converged; lower -C, or raise --tolerance")
            break
        # Shrinking: leave out what is safely right, until the rest has converged.
        active = everything if worst <= tolerance else order[slack[order] < min(worst, 1) / 4]
    return coefficients


@kernel
def _descend(
    batch: I64, within: F32x2, costs: F32x2, margins: F32x2, coefficients: F32x2, slack: F32, step: F32
) -> float:
    """Update each document of the batch once. Returns the largest step, in units of the gradient."""
    worst = 0.0
    for place in range(len(batch)):
        i = batch[place]
        slack[i] = np.inf
        for c in range(len(step)):
            sign, ridge = (1.0 if costs[i, c] > 0 else -1.0), 0.5 / abs(costs[i, c])
            alpha, curvature = sign * coefficients[i, c], within[place, place] + ridge
            gradient = sign * margins[place, c] - 1 + alpha * ridge
            updated = max(alpha - gradient / curvature, 0.0)
            slack[i] = min(slack[i], 0.0 if updated > 0 else gradient)
            worst = max(worst, abs(updated - alpha) * curvature)
            step[c], coefficients[i, c] = sign * (updated - alpha), sign * updated
        for later in range(place + 1, len(batch)):
            value, ahead = within[place, later], margins[later]
            for c in range(len(step)):
                ahead[c] += value * step[c]
    return worst


MOST_DOCUMENTS = 100_000
"""Training time grows with the square of their number."""


@dataclass(frozen=True, eq=False)
class KernelMachine:
    gram: Gram
    """Over the support vectors."""
    coefficients: F32x2
    """Support vectors by classes."""
    ids: list[str]

    @staticmethod
    def fit(training: Training, options: ClassifierOptions, seed: int) -> KernelMachine:
        rows, targets, ids, _ = training
        if len(rows) > MOST_DOCUMENTS:
            raise InputError(
                f"--kernel {options.kernel} takes at most {MOST_DOCUMENTS:,} documents, not {len(rows):,}; "
                "use --kernel linear, or train on a sample"
            )
        gamma = options.gamma or 1 / (float(rows.squares().mean(dtype=np.float64)) or 1)
        inside, outside = options.C * side_weights(targets, options.class_weight)
        costs = np.where(
            targets.members.to_dense() > 0, inside.astype(np.float32), -outside.astype(np.float32)
        )
        coefficients = solve(Gram(rows, options, gamma), costs, options.tolerance, seed)
        support = np.flatnonzero(coefficients.any(axis=1))
        gram = Gram(rows.take(support), options, gamma)
        return KernelMachine(gram, coefficients[support], [ids[n] for n in support.tolist()])

    def scores(self, rows: Rows) -> F32x2:
        def score(span: tuple[int, int]) -> F32x2:
            return dense_product(self.gram.of(rows.span(*span)), self.coefficients)

        return np.concatenate([self.coefficients[:0], *parallel_map(score, self.gram.blocks(len(rows)))])

    def reasons(self, rows: Rows, answers: Index, most: int) -> list[list[Reason]]:
        """The support vectors of the answer's class that lift it most by being nearer than the average."""
        found: list[list[Reason]] = []
        for start, stop in self.gram.blocks(len(rows)):
            for values, answer in zip(self.gram.of(rows.span(start, stop)), answers[start:stop], strict=True):
                own = np.flatnonzero(self.coefficients[:, answer] > 0)
                lift = self.coefficients[own, answer] * (values[own] - values.mean())
                best = np.argsort(-lift, kind="stable")[:most]
                found.append([(self.ids[own[n]], float(lift[n])) for n in best if lift[n] > 0])
        return found

    def top_columns(self, _most: int) -> list[list[int]]:
        return [[] for _ in self.coefficients.T]

    def state(self) -> dict[str, Any]:
        return {
            "gamma": self.gram.gamma,
            "rows": rows_state(self.gram.rows),
            "coefficients": csr_state(Rows.of(self.coefficients).to_csr()),
            "ids": self.ids,
        }

    @staticmethod
    def from_state(state: State, options: ClassifierOptions, width: int, classes: int) -> KernelMachine:
        require(
            isinstance(state["gamma"], float) and 0 < state["gamma"] < np.inf, "its gamma is out of range"
        )
        rows = read_rows(state["rows"], width)
        coefficients = read_csr(state["coefficients"], classes, len(rows)).to_dense()
        return KernelMachine(
            Gram(rows, options, state["gamma"]), coefficients, strings(state, "ids", len(rows))
        )
