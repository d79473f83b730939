"""The nearest-neighbour graph of a corpus, and its leading eigenvectors."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from textcat.data.ragged import Ragged
from textcat.data.rows import Rows, reciprocal
from textcat.data.sparse import Csr, Index, merge, offsets
from textcat.numeric.linalg import Product, by_columns, inner, rotated
from textcat.numeric.neighbors.graph import neighbor_graph
from textcat.numeric.neighbors.search import Neighbors
from textcat.runtime.native.kernel import F32, I32, I64, F32x2, F64x2, kernel

FEWEST_NEIGHBORS, MOST_NEIGHBORS = 20, 60
DIFFUSION_STEPS = 4
_EXACT_UP_TO = 600
_SPARE_VECTORS = 8
_ROUNDS, _DEGREE = 4, 6
_COLUMNS = 16


class Spectrum(NamedTuple):
    values: F32
    """Falling."""
    vectors: F32x2

    def embedding(self, dimensions: int) -> Rows:
        """Unit rows that say where a short random walk from each document ends."""
        weights = self.values[:dimensions].clip(0.05) ** DIFFUSION_STEPS
        return Rows.of(self.vectors[:, : len(weights)] * weights).unit()


@dataclass(frozen=True, eq=False)
class Graph:
    documents: Index
    """The row that each node stands for."""
    edges: Csr
    """Symmetric."""

    def __len__(self) -> int:
        return len(self.documents)

    @property
    def degrees(self) -> F32:
        return self.edges.reduce_rows(self.edges.data)

    def mixing(self, labels: Index, k: int) -> F64x2:
        """The share of the edges' weight that leads from each cluster to each."""
        edges, weights = self.edges, np.zeros((k, k))
        _add_edges(edges.indptr, edges.indices, edges.data, labels.astype(np.int32), weights)
        return weights / weights.sum()

    def spectrum(self, count: int, seed: int) -> Spectrum:
        """The leading eigenpairs of D^-1/2 A D^-1/2, without the trivial one."""
        roots = np.sqrt(self.degrees)
        scales = reciprocal(roots)
        matrix = self.edges.with_data(self.edges.data * scales[self.edges.indices]).scale_rows(scales)
        trivial = (roots / (np.linalg.norm(roots) or 1)).astype(np.float32)
        if len(self) > _EXACT_UP_TO:
            values, vectors = _leading_pairs(matrix, trivial, count + _SPARE_VECTORS, seed)
        else:
            values, vectors = np.linalg.eigh(matrix.to_dense() - 2 * np.outer(trivial, trivial))
        return Spectrum(values[::-1][:count], vectors[:, ::-1][:, :count])


@dataclass(frozen=True, eq=False)
class Neighborhoods:
    """Some documents' nearest others among themselves, best first."""

    documents: Index
    neighbors: Neighbors

    @staticmethod
    def of(rows: Rows, documents: Index, seed: int) -> Neighborhoods:
        count = max(1, min(MOST_NEIGHBORS, len(documents) - 1))
        return Neighborhoods(documents, neighbor_graph(rows.take(documents), count, seed))

    def graph_for(self, k: int) -> Graph:
        """Large clusters need a wide view, or the cut follows their small, tight parts."""
        return self.graph(max(FEWEST_NEIGHBORS, round(math.sqrt(3 * len(self.documents) / k))))

    def graph(self, neighbors: int) -> Graph:
        """Each document shares a weight of 1 among its neighbours, so that no tight group stands out."""
        indices, scores = self.neighbors.indices[:, :neighbors], self.neighbors.scores[:, :neighbors]
        linked = indices >= 0
        out = Csr(offsets(linked.sum(axis=1)), indices[linked], scores[linked], len(indices))
        out = out.scale_rows(reciprocal(scores.sum(axis=1)))
        return Graph(self.documents, _plus_transpose(out))


def _plus_transpose(matrix: Csr) -> Csr:
    same = np.arange(len(matrix), dtype=np.int32)
    both = merge([[matrix, matrix.transpose()]], [same, same], len(matrix))
    return Ragged(both.indptr, both.indices).tally(len(matrix), both.data)


def _leading_pairs(matrix: Csr, trivial: F32, count: int, seed: int) -> tuple[F32, F32x2]:
    """Chebyshev-filtered subspace iteration, for eigenvalues in [-1, 1]. They come out in rising order."""
    basis = np.random.default_rng(seed).random((len(matrix), count), np.float32) - np.float32(0.5)
    cut = 0.0
    for _ in range(_ROUNDS):
        basis = by_columns(_damping_below(cut, matrix, trivial), basis, _COLUMNS)
        squares, rotation = np.linalg.eigh(inner(basis, basis))
        basis = rotated(basis, rotation / np.sqrt(squares.clip(squares[-1] * 1e-12)))
        least_grown = basis[:, :1].copy()
        cut = max(float(np.vdot(least_grown, matrix.dot(least_grown))), 0)
    values, rotation = np.linalg.eigh(inner(basis, by_columns(matrix.dot, basis, _COLUMNS)))
    return values.astype(np.float32), rotated(basis, rotation)


def _damping_below(cut: float, matrix: Csr, trivial: F32) -> Product:
    """Multiplies by the matrix's Chebyshev polynomial that stays within 1 on [-1, cut], without `trivial`."""
    middle, radius = (cut - 1) / 2, (cut + 1) / 2
    doubled = matrix.with_data(matrix.data * (2 / radius))
    shift = np.float32(2 * middle / radius)

    def damp(basis: F32x2) -> F32x2:
        before, current = basis, doubled.dot(basis)
        current -= shift * basis
        current /= 2
        for _ in range(_DEGREE - 1):
            following = doubled.dot(current)
            following -= shift * current
            following -= before
            before, current = current, following
        return current - np.outer(trivial, trivial @ current)

    return damp


@kernel
def _add_edges(indptr: I64, indices: I32, data: F32, labels: I32, weights: F64x2) -> None:
    for node in range(len(labels)):
        towards = weights[labels[node]]
        for p in range(indptr[node], indptr[node + 1]):
            towards[labels[indices[p]]] += data[p]
