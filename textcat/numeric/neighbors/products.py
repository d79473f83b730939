"""The dot products of some rows with every row of a corpus.

The corpus's frequent and dense columns are held as dense panels of 64 rows, which SIMD multiplies, and its
rare columns as an inverted index. A product is summed in the order of the query's own terms, so no bit of it
depends on the other queries.
"""

import numpy as np

from textcat.data.ragged import Ragged
from textcat.data.rows import Rows
from textcat.data.sparse import Csr, offsets, renumbering
from textcat.errors import InputError
from textcat.runtime.memory import aligned
from textcat.runtime.native.kernel import F32, F64, I32, I64, F32x2, Lanes, inline, kernel
from textcat.runtime.native.primitives import load, prefetch, store
from textcat.runtime.parallel import spans

PANEL = 64
FREQUENT_SHARE = 1 / 24
"""A column in more of the rows than this is faster in the panels."""
_PANEL_CELLS = 1 << 26
_BLOCK_CELLS = 1 << 21


class Products:
    def __init__(self, corpus: Rows) -> None:
        sparse, self.size = corpus.sparse, len(corpus)
        self.padded = -(-self.size // PANEL) * PANEL
        frequent = _frequent_columns(sparse)
        self._shape = sparse.width, corpus.dense.shape[1]
        self._slots = renumbering(frequent, sparse.width, corpus.dense.shape[1])
        indptr = offsets(np.where(self._slots < 0, sparse.doc_freq, 0))
        self._rare = Csr(indptr, np.empty(indptr[-1], np.int32), np.empty(indptr[-1], np.float32), self.size)
        self._panels = aligned(self.padded // PANEL, (corpus.dense.shape[1] + len(frequent)) * PANEL)
        _spread(
            sparse.indptr, sparse.indices, sparse.data, corpus.dense, self._slots,
            self._panels, indptr.copy(), self._rare.indices, self._rare.data,
        )  # fmt: skip

    def blocks(self, queries: int) -> list[tuple[int, int]]:
        """Spans of queries whose products take a bounded amount of memory."""
        return spans(queries, min(max(_BLOCK_CELLS // max(1, self.padded), 16), 512))

    def of(self, queries: Rows, stop: int | None = None) -> F32x2:
        """Queries by corpus rows, all or those before `stop`, rounded up to whole panels. Padding holds 0."""
        panels = self._panels if stop is None else self._panels[: -(-stop // PANEL)]
        sparse, rare = queries.sparse, self._rare
        if (sparse.width, queries.dense.shape[1]) != self._shape:
            raise InputError("the documents have other columns than those they are compared with")
        products = aligned(len(queries), len(panels) * PANEL, np.empty)
        _multiply(
            PANEL, sparse.indptr, sparse.indices, sparse.data, queries.dense, self._slots, panels,
            rare.indptr, rare.indices, rare.data,
            np.empty_like(sparse.indptr), np.empty_like(sparse.indices), np.empty_like(sparse.data), products,
        )  # fmt: skip
        return products


def _frequent_columns(sparse: Csr) -> I64:
    frequent = np.flatnonzero(sparse.doc_freq > FREQUENT_SHARE * max(PANEL, len(sparse)))
    by_frequency = frequent[np.argsort(-sparse.doc_freq[frequent], kind="stable")]
    return by_frequency[: _PANEL_CELLS // max(PANEL, len(sparse))]


@kernel
def _spread(
    indptr: I64, indices: I32, data: F32, dense: F32x2, slots: I32,
    panels: F32x2, ends: I64, postings: I32, weights: F32,
) -> None:  # fmt: skip
    for row in range(len(dense)):
        panel, lane = row // PANEL, row % PANEL
        for j in range(dense.shape[1]):
            panels[panel, j * PANEL + lane] = dense[row, j]
        for p in range(indptr[row], indptr[row + 1]):
            column = indices[p]
            if slots[column] >= 0:
                panels[panel, slots[column] * PANEL + lane] = data[p]
            else:
                postings[ends[column]], weights[ends[column]] = row, data[p]
                ends[column] += 1


@inline
def _first_from(postings: I32, low: int, high: int, row: int) -> int:
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if postings[middle] < row else (low, middle)
    return low


@kernel
def _multiply(
    zero: Lanes, indptr: I64, indices: I32, data: F32, dense: F32x2, slots: I32, panels: F32x2,
    starts: I64, postings: I32, weights: F32, ends: I64, places: I32, values: F32, products: F32x2,
) -> None:  # fmt: skip
    """`ends`, `places` and `values` are scratch, for the queries' frequent terms."""
    end = ends[0] = 0
    for query in range(len(products)):
        for p in range(indptr[query], indptr[query + 1]):
            places[end], values[end] = slots[indices[p]] * PANEL, data[p]
            end += slots[indices[p]] >= 0
        ends[query + 1] = end

    # Each of many queries fetches its share of the next panel; a few read too little of it to gain.
    share = panels.shape[1] // (16 * len(products)) + 1 if len(products) >= 16 else 0
    for panel in range(len(panels)):
        first = panel * panels.shape[1]
        for query in range(len(products)):
            for line in range(query * share, (query + 1) * share):
                prefetch(panels, first + panels.shape[1] + 16 * line)
            total = zero
            for j in range(dense.shape[1]):
                total += load(panels, first + j * PANEL, zero) * dense[query, j]
            for f in range(np.uint64(ends[query]), np.uint64(ends[query + 1])):
                total += load(panels, first + places[f], zero) * values[f]
            store(products, query * products.shape[1] + panel * PANEL, total)

    last = len(indices) - 1
    for query in range(len(products)):
        sums = products[query]
        for p in range(indptr[query], indptr[query + 1]):
            prefetch(starts, indices[min(p + 8, last)])
            ahead = starts[indices[min(p + 4, last)]]
            prefetch(postings, ahead)
            prefetch(weights, ahead)
            value, start, stop = data[p], starts[indices[p]], starts[indices[p] + 1]
            if stop > start and postings[stop - 1] >= len(sums):
                stop = _first_from(postings, start, stop, len(sums))
            for n in range(np.uint64(start), np.uint64(stop)):
                sums[np.uint32(postings[n])] += value * weights[n]


def pair_products(queries: Rows, corpus: Rows, partners: Ragged) -> F64:
    """Each query with the corpus rows that `partners` lists for it; 0 for the partner -1."""
    ours, theirs, products = queries.sparse, corpus.sparse, np.zeros(len(partners.values))
    _multiply_pairs(
        ours.indptr, ours.indices, ours.data, queries.dense,
        theirs.indptr, theirs.indices, theirs.data, corpus.dense,
        partners.indptr, partners.values, np.zeros(theirs.width, np.float32), products,
    )  # fmt: skip
    return products


@kernel
def _multiply_pairs(
    indptr: I64, indices: I32, data: F32, dense: F32x2,
    starts: I64, columns: I32, values: F32, corpus_dense: F32x2,
    firsts: I64, partners: I32, spread: F32, products: F64,
) -> None:  # fmt: skip
    last = len(partners) - 1
    for query in range(len(dense)):
        for p in range(indptr[query], indptr[query + 1]):
            spread[indices[p]] = data[p]
        for n in range(firsts[query], firsts[query + 1]):
            prefetch(starts, partners[min(n + 8, last)])
            row, ahead = partners[n], max(partners[min(n + 3, last)], 0)
            if row < 0:
                continue
            for p in range(starts[ahead], min(starts[ahead + 1], starts[ahead] + 256), 16):
                prefetch(columns, p)
                prefetch(values, p)
            total = odd = 0.0
            for q in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
                total, odd = odd, total + np.float64(spread[np.uint32(columns[q])]) * values[q]
            for j in range(dense.shape[1]):
                total, odd = odd, total + np.float64(dense[query, j]) * corpus_dense[row, j]
            products[n] = total + odd
        for p in range(indptr[query], indptr[query + 1]):
            spread[indices[p]] = 0
