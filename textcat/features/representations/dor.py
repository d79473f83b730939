"""The document occurrence representation: a term is the training documents in which it occurs."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from textcat.data.rows import Rows
from textcat.data.sparse import ROWS_PER_TASK, Csr, Index
from textcat.data.state import State, array, csr_state, read_csr, require, strings
from textcat.data.vocabulary import Vocabulary
from textcat.features.representations.base import (
    Bag,
    Representation,
    check_size,
    evidence,
    make_unit,
    shares,
    term_sums,
)
from textcat.options.features import FeatureOptions
from textcat.runtime.native.kernel import F32, I32, F32x2
from textcat.runtime.parallel import parallel_map, spans


@dataclass(frozen=True, eq=False)
class Dor(Representation):
    """The adapted form sums terms by their weight in the bag, not by their share of the document."""

    counts: Csr
    columns: I32
    """The column that each training document adds to."""
    names: list[str]
    """The id of each column's first document."""
    vectors: F32x2
    adapted: bool

    @staticmethod
    def of(counts: Csr, columns: I32, names: list[str], options: FeatureOptions) -> Dor:
        rarity = np.log10(counts.width / np.maximum(1, counts.lengths())).astype(np.float32)
        places = Csr(np.arange(len(counts) + 1), columns, rarity, len(names))
        sums = term_sums(counts.with_data(1 + np.log10(np.maximum(1, counts.data))), places)
        return Dor(counts, columns, names, make_unit(sums), options.adapted)

    @property
    def width(self) -> int:
        return len(self.names)

    def rows(self, bag: Bag) -> Rows:
        return Rows.of((bag.weighted if self.adapted else shares(bag.counts.matrix)).dot(self.vectors))

    def column_name(self, column: int) -> str:
        return f"document:{self.names[column]}"

    def state(self) -> dict[str, Any]:
        return {"counts": csr_state(self.counts), "columns": self.columns, "names": self.names}


def fit(bag: Bag, _weights: F32, options: FeatureOptions, seed: int) -> Dor:
    """With more documents than columns, some are drawn to head a column, and the rest join the nearest."""
    used = evidence(bag.counts.matrix, seed)
    heads = np.sort(np.random.default_rng(seed).permutation(len(used))[: options.most_columns])
    columns = np.zeros(len(used), np.int32)
    if len(heads) < len(used):
        columns[:] = _nearest(Rows.of(bag.weighted.take(used)).unit().sparse, heads)
    columns[heads] = np.arange(len(heads))
    return Dor.of(bag.counts.matrix.take(used), columns, [bag.counts.ids[n] for n in used[heads]], options)


def from_state(state: State, options: FeatureOptions, terms: Vocabulary) -> Dor:
    counts, names = read_csr(state["counts"], len(terms)), strings(state, "names")
    columns = array(state, "columns", np.int32, len(counts))
    require(((columns >= 0) & (columns < len(names))).all(), "its array 'columns' is out of range")
    return Dor.of(counts, columns, names, options)


def _nearest(unit: Csr, heads: Index) -> Index:
    check_size(unit.width, "terms", len(heads))
    table = unit.take(heads).transpose().to_dense()
    nearest = parallel_map(
        lambda span: unit.span(*span).dot(table).argmax(axis=1), spans(len(unit), ROWS_PER_TASK)
    )
    return np.concatenate(list(nearest))
