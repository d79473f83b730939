"""Sums and centres of the documents of each class or cluster."""

import numpy as np

from textcat.data.rows import Rows, reciprocal
from textcat.data.sparse import Csr, Index, offsets
from textcat.numeric.linear import Linear
from textcat.runtime.native.kernel import F32, I32
from textcat.runtime.parallel import parallel_map


def membership(labels: Index, k: int) -> Csr:
    """Rows by clusters, holding ones. A label of -1 gives an empty row."""
    placed = labels >= 0
    return Csr(
        offsets(placed.astype(np.int64)),
        labels[placed].astype(np.int32),
        np.ones(placed.sum(), np.float32),
        k,
    )


def members_of(labels: Index, k: int) -> list[I32]:
    """The rows of each cluster, in rising order."""
    groups = membership(labels, k).transpose()
    return np.split(groups.indices, groups.indptr[1:-1])


def cluster_sums(rows: Rows, labels: Index, k: int) -> Rows:
    """A row for each cluster, as sparse as its documents allow."""

    def add_up(members: I32) -> tuple[I32, F32, F32]:
        part = rows.take(members)
        sums = np.bincount(part.sparse.indices, part.sparse.data)
        columns = np.flatnonzero(sums).astype(np.int32)
        return columns, sums[columns].astype(np.float32), part.dense.sum(axis=0, dtype=np.float64)

    columns, values, dense = zip(*parallel_map(add_up, members_of(labels, k)), strict=True)
    indptr = offsets(np.array(list(map(len, columns))))
    sparse = Csr(indptr, np.concatenate(columns), np.concatenate(values), rows.sparse.width)
    return Rows(sparse, np.array(dense, np.float32))


def nearest_centre(rows: Rows, members: Csr) -> Linear:
    """Score each group by the product with its centre: its rows' sum, scaled to length 1."""
    sums = rows.sum_by(members)
    sums *= reciprocal(np.sqrt(np.einsum("tc,tc->c", sums, sums, dtype=np.float64))).astype(np.float32)
    return Linear.of(sums, np.zeros(members.width))
