"""Each row's nearest others by cosine: exact in a small corpus, near linear in a large one.

In a large corpus, each column lists its rows from the heaviest down. A row may read a fixed number of
entries, shared out over its columns by their squared weights. The partial products rank the candidates.
"""

import numpy as np

from textcat.data.ragged import Ragged
from textcat.data.rows import Rows, reciprocal
from textcat.data.sparse import Csr, side_by_side
from textcat.numeric.neighbors.products import pair_products
from textcat.numeric.neighbors.search import Neighbors, highest, nearest
from textcat.runtime.native.kernel import F32, I32, I64, F32x2, I32x2, kernel
from textcat.runtime.native.primitives import prefetch
from textcat.runtime.parallel import parallel_map, spans

EXACT_UP_TO = 20_000
_ROWS_PER_TASK = 256
_ANCHORS = 4096
_ANCHORS_PER_ROW = 16


def neighbor_graph(rows: Rows, k: int, seed: int) -> Neighbors:
    """Only rows with a positive cosine are neighbours. The cosines are exact even where the choice is not."""
    exact = len(rows) <= EXACT_UP_TO
    indices, scores = nearest(rows, None, k) if exact else approximate_graph(rows.unit(), k, seed)
    indices[scores <= 0] = -1
    return Neighbors(indices, np.maximum(scores, 0, out=scores))


def approximate_graph(unit: Rows, k: int, seed: int) -> Neighbors:
    codes, checked = unit.sparse, 2 * k + 10
    if unit.dense.shape[1]:
        codes, checked = side_by_side([codes, _anchor_codes(unit.dense, seed)]), 3 * checked
    candidates = Candidates(codes)

    def best(span: tuple[int, int]) -> Neighbors:
        partners = candidates.of(span, checked)
        pairs = Ragged(np.arange(len(partners) + 1) * checked, partners.ravel())
        cosines = pair_products(unit.span(*span), unit, pairs).astype(np.float32)
        return highest(cosines.reshape(partners.shape), k).among(partners)

    return Neighbors.stack(parallel_map(best, spans(len(unit), _ROWS_PER_TASK)), k)


def _anchor_codes(dense: F32x2, seed: int) -> Csr:
    """Sparse stand-ins of the same length for dense rows: each row's nearest few among some random rows."""
    chosen = np.random.default_rng(seed).choice(len(dense), min(_ANCHORS, len(dense)), replace=False)
    rows, each = Rows.of(dense), min(_ANCHORS_PER_ROW, len(chosen))
    anchors, cosines = nearest(Rows.of(dense[chosen]), rows, each)
    weights = cosines.clip(0) ** 2
    weights *= (np.sqrt(rows.squares()) * reciprocal(np.linalg.norm(weights, axis=1)))[:, None]
    return Csr(np.arange(len(dense) + 1) * each, anchors.ravel(), weights.ravel(), len(chosen))


ENTRIES_READ = 6000


class Candidates:
    def __init__(self, matrix: Csr) -> None:
        """The rows have length 1, or less."""
        self._matrix, self._lists = matrix, matrix.transpose()
        for column in np.flatnonzero(matrix.doc_freq > 16).tolist():
            entries = self._lists.span(column, column + 1)
            order = np.argsort(-np.abs(entries.data), kind="stable")
            entries.indices[:], entries.data[:] = entries.indices[order], entries.data[order]

    def of(self, span: tuple[int, int], most: int) -> I32x2:
        """For each of these rows, other rows in rising order, after -1 for any that are lacking."""
        rows, lists = self._matrix.span(*span), self._lists
        wanted = (np.square(rows.data) * ENTRIES_READ).astype(np.int32) + 1
        quotas = np.minimum(wanted, self._matrix.doc_freq[rows.indices])
        shape = len(rows), int(rows.reduce_rows(quotas).max()) + 1
        met, table = np.empty(shape, np.int32), np.empty(shape, np.float32)
        _gather(
            span[0], rows.indptr, rows.indices, rows.data, quotas, lists.indptr, lists.indices, lists.data,
            np.zeros(lists.width, np.float32), met, table,
        )  # fmt: skip
        return np.sort(highest(table, most).among(met).indices, axis=1)


@kernel
def _gather(
    first_row: int, indptr: I64, indices: I32, data: F32, quotas: I32, starts: I64, rows: I32, weights: F32,
    sums: F32, met: I32x2, table: F32x2,
) -> None:  # fmt: skip
    """List in `met` the rows that each query meets, and their positive partial products in `table`."""
    last = len(indices) - 1
    for query in range(len(met)):
        count = 0
        for p in range(indptr[query], indptr[query + 1]):
            prefetch(starts, indices[min(p + 4, last)])
            ahead = starts[indices[min(p + 2, last)]]
            prefetch(rows, ahead)
            prefetch(weights, ahead)
            start, value = starts[indices[p]], data[p]
            for n in range(np.uint64(start), np.uint64(start + quotas[p])):
                row = np.uint32(rows[n])
                met[query, np.uint64(count)] = row
                count += sums[row] == 0
                sums[row] += value * weights[n]
        sums[first_row + query] = 0
        for place in range(count):
            row = np.uint32(met[query, place])
            table[query, place] = sums[row] if sums[row] > 0 else -np.inf
            sums[row] = 0
        for place in range(count, table.shape[1]):
            table[query, place] = -np.inf
