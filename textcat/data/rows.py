"""Document vectors, as classifiers and clustering see them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from textcat.data.sparse import ROWS_PER_TASK, Csr, Index, offsets, side_by_side
from textcat.runtime.memory import aligned
from textcat.runtime.native.kernel import F32, I32, I64, F32x2, kernel
from textcat.runtime.parallel import run_all, spans


@dataclass(frozen=True, eq=False)
class Rows:
    """Sparse columns, then dense ones. Either part may have no columns."""

    sparse: Csr
    dense: F32x2

    def __len__(self) -> int:
        return len(self.dense)

    @staticmethod
    def of(part: Csr | NDArray[Any]) -> Rows:
        if isinstance(part, Csr):
            return Rows(part, np.empty((len(part), 0), np.float32))
        return Rows(Csr.empty(len(part)), np.ascontiguousarray(part, np.float32))

    @property
    def width(self) -> int:
        return self.sparse.width + self.dense.shape[1]

    def span(self, start: int, stop: int) -> Rows:
        return Rows(self.sparse.span(start, stop), self.dense[start:stop])

    def take(self, rows: Index) -> Rows:
        return Rows(self.sparse.take(rows), self.dense[rows])

    def squares(self) -> F32:
        """Each row's squared length."""
        return self.sparse.reduce_rows(np.square(self.sparse.data)) + np.square(self.dense).sum(axis=1)

    def scale_rows(self, factors: NDArray[Any]) -> Rows:
        return Rows(self.sparse.scale_rows(factors), self.dense * factors.astype(np.float32)[:, None])

    def unit(self) -> Rows:
        """Rows of length 1; an empty row stays zero."""
        return self.scale_rows(reciprocal(np.sqrt(self.squares())))

    def dot(self, weights: NDArray[Any]) -> F32x2:
        """The product with a (width, k) array."""
        product = self.sparse.dot(weights[: self.sparse.width])
        if self.dense.shape[1]:
            product += dense_product(self.dense, weights[self.sparse.width :])
        return product

    def sum_by(self, groups: Csr) -> F32x2:
        """(width, groups): the rows summed into groups, given each row's weight in each group."""
        sums = aligned(self.width, groups.width)
        part = self.sparse
        _add_to_groups(part.indptr, part.indices, part.data, groups.indptr, groups.indices, groups.data, sums)
        if self.dense.shape[1]:
            sums[part.width :] = groups.transpose().dot(self.dense).T
        return sums

    def to_csr(self) -> Csr:
        """Every column in one sparse matrix."""
        if not self.dense.shape[1]:
            return self.sparse
        present = self.dense != 0
        indices = np.broadcast_to(np.arange(present.shape[1], dtype=np.int32), present.shape)[present]
        tail = Csr(offsets(present.sum(axis=1)), indices, self.dense[present], present.shape[1])
        return side_by_side([self.sparse, tail]) if self.sparse.width else tail


def dense_product(rows: NDArray[Any], weights: NDArray[Any]) -> F32x2:
    """BLAS rounds differently for each shape of batch; in float64 that falls below float32's last digit."""
    weights = weights.astype(np.float64)
    product = np.empty((len(rows), weights.shape[1]), np.float32)

    def multiply(span: tuple[int, int]) -> None:
        product[slice(*span)] = rows[slice(*span)].astype(np.float64) @ weights

    run_all(multiply, spans(len(rows), ROWS_PER_TASK))
    return product


def unit_rows(vectors: F32x2) -> F32x2:
    """Scale the rows to length 1, in place. A row of zeros stays."""
    vectors *= reciprocal(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)))[:, None]
    return vectors


def reciprocal(values: NDArray[Any]) -> NDArray[Any]:
    """1 / values, and 0 for 0."""
    return np.divide(
        1, values, out=np.zeros(values.shape, np.result_type(values, np.float32)), where=values != 0
    )


@kernel
def _add_to_groups(
    indptr: I64, indices: I32, data: F32, group_ptr: I64, groups: I32, shares: F32, sums: F32x2
) -> None:
    for row in range(len(indptr) - 1):
        for g in range(group_ptr[row], group_ptr[row + 1]):
            group, share = groups[g], shares[g]
            for p in range(indptr[row], indptr[row + 1]):
                sums[indices[p], group] += share * data[p]
