"""Prefix filtering: every pair of sparse rows that may reach a cosine (Bayardo et al. 2007).

A row's prefix is its rarest terms, so many that the rest of the unit row is shorter than that cosine. Two
rows that reach it then share a term of their prefixes, and few others do.
"""

from itertools import pairwise

import numpy as np

from textcat.data.rows import Rows
from textcat.data.sparse import Csr, Index, offsets
from textcat.runtime.native.kernel import I32

FEWEST_ROWS = 20_000
"""Fewer are all compared in less time than the filter takes to set up."""
PAIR_COST = 25
"""A pair that the filter meets takes as long as so many in the full table."""
_PAIRS_PER_BLOCK = 1 << 21


class Prefixes:
    def __init__(self, unit: Csr, least: float) -> None:
        rows, rarity = unit.row_numbers(), np.argsort(np.argsort(unit.doc_freq, kind="stable"))
        order = np.argsort(rows.astype(np.int64) * unit.width + rarity[unit.indices])
        columns, values = unit.indices[order], unit.data[order]
        squares = np.square(values, dtype=np.float64)
        totals = np.cumsum(squares)
        held = totals[unit.indptr[1:][rows] - 1] - totals + squares >= least**2
        indptr = offsets(np.bincount(rows[held], minlength=len(unit)))
        prefixes = Csr(indptr, columns[held], np.abs(values[held]), unit.width)
        self._least, self._rests = least, np.sqrt(unit.reduce_rows(squares * ~held))
        self._meetings = np.cumsum(prefixes.reduce_rows(prefixes.doc_freq[prefixes.indices].astype(np.int64)))
        self._rows, self._columns = prefixes.to_scipy(), prefixes.transpose().to_scipy()

    @staticmethod
    def if_faster(rows: Rows, least: float) -> Prefixes | None:
        """The filter, unless comparing every pair costs less."""
        if len(rows) < FEWEST_ROWS or rows.dense.shape[1] or least <= 0:
            return None
        prefixes = Prefixes(rows.unit().sparse, least)
        return prefixes if prefixes._meetings[-1] * PAIR_COST < len(rows) ** 2 else None

    def blocks(self) -> list[tuple[int, int]]:
        """Spans of rows whose pairs take a bounded amount of memory."""
        starts = np.unique(self._meetings // _PAIRS_PER_BLOCK, return_index=True)[1]
        return list(pairwise([*starts.tolist(), len(self._meetings)]))

    def pairs(self, span: tuple[int, int]) -> tuple[Index, I32]:
        """Rows of the span, counted from its start and in rising order, and earlier rows that may be near."""
        met = (self._rows[slice(*span)] @ self._columns).tocoo()
        ours, theirs = met.row + span[0], met.col
        most = met.data + np.maximum(self._rests[ours], self._rests[theirs])
        kept = (theirs < ours) & (most >= self._least)
        return met.row[kept], theirs[kept].astype(np.int32)
