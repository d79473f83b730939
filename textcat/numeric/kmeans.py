"""k-means by moving one document at a time to wherever the criterion gains most (Hartigan's method).

With D a cluster's sum and n its size, it maximises sum |D| (cosine, for unit rows) or sum |D|^2 / n, which
is to minimise the squared distances to the means. Where no move gains, every row is also nearest to its own
centre; but a document's pull on its own centre cannot trap it, as it does in Lloyd's method on sparse rows.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from textcat.data.rows import Rows
from textcat.data.sparse import Csr, Index
from textcat.numeric.groups import membership
from textcat.numeric.neighbors.products import Products
from textcat.runtime.native.kernel import F32, F64, I32, I64, F32x2, Lanes, inline, kernel
from textcat.runtime.native.loops import row_product
from textcat.runtime.native.primitives import prefetch, store
from textcat.runtime.parallel import parallel_map

MOST_PASSES = 40
SETTLED = 1 / 400
MOST_RESTARTS = 20
RESTART_WORK = 10_000_000
"""Restarts share this many vector operations a pass."""
_UNDECIDED, _SHORT_PASSES, _FEW_ROWS = 0.15, 3, 1000
"""Between full passes, short ones visit the share of the rows whose best cluster leads by least."""
_LANES = 8
_AHEAD = 8
_SEED_ROWS_PER_CLUSTER = 30
_SEED_TRIALS = 16
_LEAST_GAIN = 1e-6


class Partition(NamedTuple):
    labels: I32
    criterion: float


@dataclass(frozen=True, eq=False)
class KMeans:
    rows: Rows
    cosine: bool
    squares: F32
    """The rows' squared lengths, with any columns that were left out."""
    settled: float = SETTLED
    """A pass that moves no more than this share of the rows is the last."""

    @staticmethod
    def on_sphere(rows: Rows, settled: float = SETTLED) -> KMeans:
        return KMeans(rows, True, np.ones(len(rows), np.float32), settled)

    @cached_property
    def _matrix(self) -> Csr:
        return self.rows.to_csr()

    @cached_property
    def _hidden(self) -> F32:
        """What the columns that were left out add to `squares`. No other row is taken to share it."""
        return self.squares - self.rows.squares()

    def search(self, k: int, seed: int, work: int = RESTART_WORK) -> Partition:
        """The best of as many restarts as the size of the problem allows."""
        each = (len(self._matrix.data) + 20 * len(self.rows)) * math.ceil(k / _LANES)
        attempts = self.attempts(k, seed, min(max(work // each, 1), MOST_RESTARTS))
        return max(attempts, key=lambda partition: partition.criterion)

    def attempts(self, k: int, seed: int, count: int) -> Iterator[Partition]:
        randoms = np.random.default_rng(seed).spawn(count)
        return parallel_map(lambda random: self.improve(self._seeds(k, random), k, random), randoms)

    def improve(self, start: Index, k: int, random: np.random.Generator) -> Partition:
        """Rows labelled -1 join a cluster in the first pass."""
        matrix, labels = self._matrix, start.astype(np.int32)
        lanes = _LANES if k <= _LANES else 2 * _LANES
        sums = Rows.of(matrix).sum_by(membership(labels, math.ceil(k / lanes) * lanes))
        hidden, placed = self._hidden, labels >= 0
        lengths = np.einsum("tc,tc->c", sums, sums, dtype=np.float64)[:k]
        lengths += np.bincount(labels[placed], hidden[placed], k)
        sizes = np.bincount(labels[placed], minlength=k).astype(np.float64)
        margins, scratch = np.zeros(len(labels)), (np.empty(sums.shape[1], np.float32), np.empty(k))

        def visit(rows: Index) -> bool:
            """Whether enough of them moved to go on."""
            moved = _move_rows(
                *(lanes, matrix.indptr, matrix.indices, matrix.data, self.squares, hidden),
                *(random.permutation(rows), self.cosine, labels, margins, sums, lengths, sizes, *scratch),
            )
            return bool(moved > self.settled * len(labels) * (len(labels) > _FEW_ROWS))

        for passes in range(MOST_PASSES):
            if not visit(np.arange(len(labels))):
                break
            if passes and len(labels) > _FEW_ROWS:
                undecided = np.flatnonzero(margins <= np.quantile(margins, _UNDECIDED))
                for _ in range(_SHORT_PASSES):
                    if not visit(undecided):
                        break
        worth = np.sqrt(lengths.clip(0)) if self.cosine else lengths / sizes.clip(1)
        return Partition(labels, float(worth.sum()))

    def _seeds(self, k: int, random: np.random.Generator) -> Index:
        """One row in each cluster and -1 elsewhere, by greedy k-means++ on a sample."""
        pool = random.permutation(len(self.rows))[: max(1000, _SEED_ROWS_PER_CLUSTER * k)]
        rows, squares = self.rows.take(pool), self.squares[pool]
        products, labels = Products(rows), np.full(len(self.rows), -1)
        nearest, tried = np.full(len(pool), np.inf, np.float32), np.zeros(1, np.int64)
        for cluster in range(k):
            dots = products.of(rows.take(tried))[:, : len(pool)]
            distances = np.minimum(np.maximum(squares + squares[tried, None] - 2 * dots, 0), nearest)
            distances[np.arange(len(tried)), tried] = 0
            best = distances.sum(axis=1).argmin()
            labels[pool[tried[best]]], nearest = cluster, distances[best]
            if not nearest.any():
                break
            odds = nearest.cumsum(dtype=np.float64)
            tried = odds.searchsorted(random.random(_SEED_TRIALS) * odds[-1], side="right")
        return labels


@inline
def _gain(cosine: int, length: float, size: float, dot: float, square: float) -> float:
    """What a row adds to the criterion by joining a cluster whose sum has this squared length."""
    if cosine:
        return np.sqrt(max(length + 2 * dot + square, 0.0)) - np.sqrt(max(length, 0.0))
    return (2 * dot + square - length / max(size, 1.0)) / (size + 1)


@inline
def _best(gains: F64) -> tuple[int, float]:
    """The first of the greatest, and its lead."""
    best, first, second = 0, gains[0], -1e30
    for n in range(1, len(gains)):
        best = n if gains[n] > first else best
        first, second = max(first, gains[n]), max(second, min(first, gains[n]))
    return best, first - second


@kernel
def _move_rows(
    zero: Lanes,
    indptr: I64,
    indices: I32,
    data: F32,
    squares: F32,
    hidden: F32,
    order: I64,
    cosine: int,
    labels: I32,
    margins: F64,
    sums: F32x2,
    lengths: F64,
    sizes: F64,
    dots: F32,
    gains: F64,
) -> int:
    moved, width = 0, sums.shape[1]
    for turn in range(len(order)):
        row, coming = order[turn], indptr[order[min(turn + 2, len(order) - 1)]]
        prefetch(indices, coming)
        prefetch(data, coming)
        own, square = labels[row], np.float64(squares[row])
        if own >= 0 and sizes[own] == 1:
            continue
        for first in range(0, width, len(zero)):
            total = row_product(zero, indices, data, indptr[row], indptr[row + 1], sums, first, _AHEAD)
            store(dots, first, total)
        for cluster in range(len(gains)):
            gains[cluster] = _gain(cosine, lengths[cluster], sizes[cluster], dots[cluster], square)
        without = 0.0
        if own >= 0:
            others = dots[own] + hidden[row] - square
            without = lengths[own] - 2 * others - square
            gains[own] = _gain(cosine, without, sizes[own] - 1, others, square) + _LEAST_GAIN * square
        best, margins[row] = _best(gains)
        if best != own:
            moved += 1
            labels[row] = best
            lengths[best] += 2 * dots[best] + square
            sizes[best] += 1
            for p in range(indptr[row], indptr[row + 1]):
                sums[indices[p], best] += data[p]
            if own >= 0:
                lengths[own] = without
                sizes[own] -= 1
                for p in range(indptr[row], indptr[row + 1]):
                    sums[indices[p], own] -= data[p]
    return moved
