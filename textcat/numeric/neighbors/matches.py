"""Pairs of rows that are near each other, scored in double precision.

The search's single precision only proposes pairs. So a copy scores exactly 1, or lies at distance 0, and a
limit cuts where it says.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from textcat.data.ragged import Ragged
from textcat.data.rows import Rows, reciprocal
from textcat.data.sparse import Index
from textcat.numeric.duplicates import join
from textcat.numeric.neighbors.prefixes import Prefixes
from textcat.numeric.neighbors.products import pair_products
from textcat.numeric.neighbors.search import Search, highest
from textcat.runtime.native.kernel import F32, F64, I32, F32x2
from textcat.runtime.parallel import parallel_map

_SEARCH_ERROR = 1e-4
_CANCELLATION = 1e-13


class Matches(NamedTuple):
    """One entry for each pair."""

    queries: Index
    rows: I32
    scores: F32


class Matcher:
    """`limit` is the least similarity, or the greatest Euclidean distance, of a match."""

    def __init__(self, corpus: Rows, measure: str, limit: float) -> None:
        self._corpus, self._measure, self._limit = corpus, measure, limit
        self._squares = _squares(corpus)
        self._sign = 1 if measure == "euclidean" else -1

    @cached_property
    def _search(self) -> Search:
        return Search(self._corpus, self._measure)

    def matches(self, queries: Rows | None, top: int | None) -> Iterator[Matches]:
        """Block by block, each query's matches from the nearest on. With no queries, the corpus asks."""
        asking = self._corpus if queries is None else queries

        def match(span: tuple[int, int]) -> Matches:
            block, table = asking.span(*span), self._search.table(queries, span)
            if top is None:
                askers, rows = self._near_limit(block, table)
            else:
                best = highest(table, min(top, len(self._corpus))).indices
                askers, rows = np.nonzero(best >= 0)[0], best[best >= 0]
            found = self._verify(block, askers, rows)
            order = np.lexsort((found.rows, self._sign * found.scores, found.queries))
            return Matches(found.queries[order] + span[0], found.rows[order], found.scores[order])

        return parallel_map(match, self._search.blocks(len(asking)))

    def components(self) -> Index:
        """For each row, the first of the rows that a chain of matches joins it to."""
        firsts: Index = np.arange(len(self._corpus))
        prefixes = Prefixes.if_faster(self._corpus, self._least_cosine() - _SEARCH_ERROR)
        spans = prefixes.blocks() if prefixes else self._search.blocks(len(self._corpus))

        def propose(span: tuple[int, int]) -> tuple[Index, I32]:
            if prefixes:
                return prefixes.pairs(span)
            earlier = self._search.table(None, span, span[1])
            return self._near_limit(self._corpus.span(*span), earlier)

        for (start, stop), (askers, rows) in zip(spans, parallel_map(propose, spans), strict=True):
            apart = firsts[askers + start] != firsts[rows]
            found = self._verify(self._corpus.span(start, stop), askers[apart], rows[apart])
            if len(found.rows):
                firsts = join(firsts, found.queries + start, found.rows)
        return firsts

    def scores(self, block: Rows, askers: Index, rows: I32) -> F32:
        """The measure between the rows `askers` of the block, which are in rising order, and corpus rows."""
        partners = Ragged(np.searchsorted(askers, np.arange(len(block) + 1)), rows)
        products = pair_products(block, self._corpus, partners)
        ours, theirs = _squares(block)[askers], self._squares[rows]
        if self._measure == "cosine":
            scores = products * reciprocal(np.sqrt(ours * theirs))
        elif self._measure == "dice":
            scores = 2 * products * reciprocal(ours + theirs)
        else:
            squares = ours + theirs - 2 * products
            scores = np.sqrt(np.where(squares > _CANCELLATION * (ours + theirs), squares, 0))
        return scores.astype(np.float32)

    def _least_cosine(self) -> float:
        """A cosine that every match reaches. Dice's coefficient is never above a positive cosine."""
        if self._measure != "euclidean":
            return self._limit
        shortest = self._squares.min(initial=np.inf)
        return float(np.sqrt(1 - self._limit**2 / shortest)) if shortest > self._limit**2 else 0.0

    def _near_limit(self, block: Rows, table: F32x2) -> tuple[Index, I32]:
        """The cells of the search's table that may be within the limit."""
        if self._measure == "euclidean":
            reach = np.sqrt(block.squares(), dtype=np.float64)[:, None] + self._limit
            floor = -(self._limit**2) - _SEARCH_ERROR * reach**2
        else:
            floor = np.array(self._limit - _SEARCH_ERROR)
        floor = floor.clip(np.finfo(np.float32).min).astype(np.float32)
        askers, rows = np.divmod(np.flatnonzero(table >= floor), table.shape[1])
        return askers, rows.astype(np.int32)

    def _verify(self, block: Rows, askers: Index, rows: I32) -> Matches:
        scores = self.scores(block, askers, rows)
        within = self._sign * scores <= np.float32(self._sign * self._limit)
        return Matches(askers[within], rows[within], scores[within])


def _squares(rows: Rows) -> F64:
    return pair_products(rows, rows, Ragged(np.arange(len(rows) + 1), np.arange(len(rows), dtype=np.int32)))
