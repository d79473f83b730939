"""k nearest neighbours: a class scores its share of their votes.

A training document that has nothing in common with the query casts no vote. Of classes with equal votes the
first wins, as in scikit-learn.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from textcat.classify.estimator import Training, side_weights
from textcat.data.rows import Rows, reciprocal
from textcat.data.scores import MOST_CANDIDATES, Decisions, Reason
from textcat.data.sparse import Csr, Index
from textcat.data.state import State, array, csr_state, read_csr, read_rows, require, rows_state, strings
from textcat.numeric.neighbors.search import Search
from textcat.numeric.sparse_products import highest_in_rows, product, stack
from textcat.options.classifier import ClassifierOptions
from textcat.runtime.native.kernel import F32, F32x2, I32x2

_PRIOR = 1e-3
"""Where nobody votes, the classes' sizes decide, with this much of a vote's weight."""


@dataclass(frozen=True, eq=False)
class NearestNeighbors:
    search: Search
    members: Csr
    ids: list[str]
    class_weights: F32
    options: ClassifierOptions
    many_classes: bool

    def scores(self, rows: Rows) -> F32x2 | Decisions:
        voters, weights = self._votes(rows)
        totals = weights.sum(axis=1, keepdims=True)
        shares = np.hstack([weights * reciprocal(totals), totals == 0])
        voters = np.pad(voters.clip(0), ((0, 0), (0, 1)), constant_values=len(self.members))
        ballots = Csr(
            np.arange(len(rows) + 1) * voters.shape[1], voters.ravel(), shares.ravel(), len(self._votes_of)
        )
        votes = product(ballots, self._votes_of)
        votes = votes.with_data(votes.data * self.class_weights[votes.indices])
        return (
            Decisions.among(highest_in_rows(votes, MOST_CANDIDATES))
            if self.many_classes
            else votes.to_dense()
        )

    @cached_property
    def _votes_of(self) -> Csr:
        """Each training document's classes, and a last row for a query that has no neighbour."""
        prior = Rows.of(_PRIOR * self.members.doc_freq[None] / len(self.members)).to_csr()
        return stack([self.members, highest_in_rows(prior, MOST_CANDIDATES) if self.many_classes else prior])

    def reasons(self, rows: Rows, answers: Index, most: int) -> list[list[Reason]]:
        """The neighbours that voted for the answer, nearest first."""
        found: list[list[Reason]] = []
        for voters, weights, answer in zip(*self._votes(rows), answers, strict=True):
            labels = self.members.take(voters)
            agreeing = labels.row_numbers()[labels.indices == answer][:most]
            found.append([(self.ids[voters[n]], float(weights[n])) for n in agreeing if weights[n] > 0])
        return found

    def top_columns(self, _most: int) -> list[list[int]]:
        return [[] for _ in range(self.members.width)]

    def state(self) -> dict[str, Any]:
        return {
            "rows": rows_state(self.search.corpus),
            "members": csr_state(self.members),
            "ids": self.ids,
            "class_weights": self.class_weights,
            **({"many_classes": True} if self.many_classes else {}),
        }

    def _votes(self, rows: Rows) -> tuple[I32x2, F32x2]:
        """Each row's neighbours, and the weights of their votes."""
        voters, similarities = self.search.nearest(rows, min(self.options.k, len(self.ids)))
        weights = similarities.clip(0) if self.options.vote == "weighted" else similarities != 0
        return voters, weights.astype(np.float32)


def fit(training: Training, options: ClassifierOptions, _seed: int) -> NearestNeighbors:
    rows, targets, ids, many_classes = training
    weights = side_weights(targets, options.class_weight)[0].astype(np.float32)
    return NearestNeighbors(
        Search(rows, options.similarity), targets.members, ids, weights, options, many_classes
    )


def from_state(state: State, options: ClassifierOptions, width: int, classes: int) -> NearestNeighbors:
    rows = read_rows(state["rows"], width)
    members, ids = read_csr(state["members"], classes, len(rows)), strings(state, "ids", len(rows))
    weights = array(state, "class_weights", np.float32, classes)
    require((weights > 0).all(), "its class weights are out of range")
    many_classes = bool(state.get("many_classes"))
    require(not many_classes or members.doc_freq.all(), "one of its classes has no document")
    return NearestNeighbors(Search(rows, options.similarity), members, ids, weights, options, many_classes)
