"""Saved clusters, which score new documents as a classifier does."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from textcat.cluster.assigner import Assigner, narrow
from textcat.cluster.geometry import cosines
from textcat.cluster.summary import Summary
from textcat.data.rows import Rows
from textcat.data.scores import Reason, Scores
from textcat.data.sparse import Index
from textcat.data.state import State, read_rows, require, rows_state
from textcat.numeric.neighbors.products import Products
from textcat.runtime.lazy import cached_property


@dataclass(frozen=True, eq=False)
class Centres:
    """The assigner picks the cluster; the score shown is the cosine to its centre."""

    centres: Rows
    assigner: Assigner
    summary: Summary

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
        found = self.assigner.linear.reasons(narrow(rows, self.assigner.columns), answers, most)
        return [[(int(self._columns[int(column)]), lift) for column, lift in each] for each in found]

    def top_columns(self, most: int) -> list[list[int]]:
        matrix = self.centres.to_csr()
        centres = (matrix.span(n, n + 1) for n in range(len(matrix)))
        return [each.indices[np.argsort(-each.data, kind="stable")[:most]].tolist() for each in centres]

    def state(self) -> dict[str, Any]:
        return {
            "centres": rows_state(self.centres),
            "assigner": self.assigner.state(),
            "summary": self.summary.state(),
        }

    @staticmethod
    def from_state(state: State, width: int) -> "Centres":
        centres, summary = read_rows(state["centres"], width), Summary.from_state(state["summary"])
        require(len(centres) == len(summary.clusters) > 0, "its summary does not match its clusters")
        return Centres(centres, Assigner.from_state(state["assigner"], centres), summary)
