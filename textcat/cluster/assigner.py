"""The linear rule that puts a document into a cluster, today and in `predict` alike."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from textcat.data.rows import Rows
from textcat.data.sparse import ROWS_PER_TASK, Index
from textcat.data.state import State, array, require
from textcat.numeric.linear import Linear
from textcat.runtime.native.kernel import I32, F32x2
from textcat.runtime.parallel import parallel_map, spans

MOST_WEIGHTS = 2**26
"""Columns times clusters. Beyond this, the rarest terms take no part."""


@dataclass(frozen=True, eq=False)
class Assigner:
    columns: I32
    """The sparse columns that it reads, in rising order. It reads all dense ones."""
    linear: Linear

    def __len__(self) -> int:
        return len(self.linear.bias)

    def ranking(self, rows: Rows) -> F32x2:
        return self.linear.scores(narrow(rows, self.columns))

    def assign(self, rows: Rows) -> Index:
        def best(span: tuple[int, int]) -> Index:
            return self.ranking(rows.span(*span)).argmax(axis=1)

        return np.concatenate(list(parallel_map(best, spans(len(rows), 2 * ROWS_PER_TASK))))

    def take(self, clusters: Index) -> Assigner:
        arrays = (each.take(clusters, axis=-1) for each in vars(self.linear).values())
        return Assigner(self.columns, Linear(*arrays))

    def state(self) -> dict[str, Any]:
        return {"columns": self.columns, **self.linear.state()}

    @staticmethod
    def from_state(state: State, like: Rows) -> Assigner:
        """`like` has a row for each cluster, and the columns of a document."""
        columns = array(state, "columns", np.int32, None)
        require(
            (np.diff(columns, prepend=-1, append=like.sparse.width) > 0).all(), "its columns are disordered"
        )
        return Assigner(
            columns, Linear.from_state(state, None, len(columns) + like.dense.shape[1], len(like))
        )


def narrow(rows: Rows, columns: Index) -> Rows:
    return rows if len(columns) == rows.sparse.width else Rows(rows.sparse.keep(columns), rows.dense)


def usable_columns(rows: Rows, k: int, least: int = 1) -> I32:
    """The sparse columns that at least `least` rows hold: the most frequent, if all would not fit."""
    doc_freq = rows.sparse.doc_freq
    columns = np.flatnonzero(doc_freq >= least)
    if len(columns) * k > MOST_WEIGHTS:
        columns = np.sort(columns[np.argsort(-doc_freq[columns], kind="stable")[: MOST_WEIGHTS // k]])
    return columns.astype(np.int32)
