"""Saved clusters, which score new documents as a classifier does."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from textcat.cluster.assigner import Assigner, narrow
from textcat.cluster.geometry import cosines
from textcat.cluster.summary import Summary
from textcat.data.rows import Rows, dense_product
from textcat.data.scores import Reason, Scores
from textcat.data.sparse import Index
from textcat.data.state import State, read_rows, require, rows_state
from textcat.numeric.neighbors.products import Products


@dataclass(frozen=True, eq=False)
class Centres:
    """The assigner picks the cluster; the score shown is the cosine to its centre."""

    centres: Rows
    assigner: Assigner
    summary: Summary
    dense_name: str | None = None
    """The one name of all dense columns, where they mean nothing singly, as an encoder's do."""

    @property
    def classes(self) -> list[str]:
        return [str(number) for number in range(1, len(self.centres) + 1)]

    @property
    def threshold(self) -> None:
        return None

    @cached_property
    def _products(self) -> Products:
        return Products(self.centres)

    @cached_property
    def _columns(self) -> Index:
        """The column that each of the assigner's weights stands for."""
        return np.concatenate(
            [self.assigner.columns, np.arange(self.centres.sparse.width, self.centres.width)]
        )

    def score(self, rows: Rows) -> Scores:
        require(
            rows.sparse.width == self.centres.sparse.width, "the saved clusters do not fit their own terms"
        )
        return Scores(self.assigner.ranking(rows), cosines(self._products, rows.unit()))

    def reasons(self, rows: Rows, answers: Index, most: int) -> list[list[Reason]]:
        rows, linear = narrow(rows, self.assigner.columns), self.assigner.linear
        named = Rows.of(rows.sparse) if self.dense_name else rows
        found: list[list[Reason]] = [
            [(int(self._columns[int(column)]), lift) for column, lift in each]
            for each in linear.reasons(named, answers, most)
        ]
        if self.dense_name:
            scores = dense_product(rows.dense, linear.weights[rows.sparse.width :]) * linear.steps
            lifts = scores[np.arange(len(scores)), answers] - scores.mean(axis=1)
            for reasons, lift in zip(found, lifts.tolist(), strict=True):
                reasons += [(self.dense_name, lift)] * (lift > 0)
        return found

    def top_columns(self, most: int) -> list[list[int]]:
        matrix = self.centres.sparse if self.dense_name else self.centres.to_csr()
        centres = (matrix.span(n, n + 1) for n in range(len(matrix)))
        return [each.indices[np.argsort(-each.data, kind="stable")[:most]].tolist() for each in centres]

    def state(self) -> dict[str, Any]:
        return {
            "centres": rows_state(self.centres),
            "assigner": self.assigner.state(),
            "summary": self.summary.state(),
            "dense_name": self.dense_name,
        }

    @staticmethod
    def from_state(state: State, width: int) -> Centres:
        centres, summary = read_rows(state["centres"], width), Summary.from_state(state["summary"])
        require(len(centres) == len(summary.clusters) > 0, "its summary does not match its clusters")
        name = state.get("dense_name")
        require(isinstance(name, str | None), "its dense columns are not named in text")
        return Centres(centres, Assigner.from_state(state["assigner"], centres), summary, name)
