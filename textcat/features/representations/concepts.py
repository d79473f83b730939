"""The bag of concepts, by random indexing: a term is the sum of its documents' sparse random vectors."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from textcat.data.rows import Rows
from textcat.data.sparse import Csr
from textcat.data.state import State, csr_state, read_csr
from textcat.data.vocabulary import Vocabulary
from textcat.features.representations.base import (
    Bag,
    Representation,
    evidence,
    make_unit,
    presence,
    term_sums,
)
from textcat.options.features import FeatureOptions
from textcat.runtime.native.kernel import F32, F32x2


@dataclass(frozen=True, eq=False)
class Concepts(Representation):
    """The adapted form scales each term's vector to length 1, so that common terms do not drown the rest."""

    present: Csr
    index: Csr
    """Each training document's random vector."""
    vectors: F32x2

    @staticmethod
    def of(present: Csr, index: Csr, options: FeatureOptions) -> Concepts:
        sums = term_sums(present, index)
        return Concepts(present, index, make_unit(sums) if options.adapted else sums)

    @property
    def width(self) -> int:
        return self.index.width

    def rows(self, bag: Bag) -> Rows:
        return Rows.of(bag.weighted.dot(self.vectors))

    def column_name(self, column: int) -> str:
        return f"concept{column + 1}"

    def state(self) -> dict[str, Any]:
        return {"present": csr_state(self.present), "index": csr_state(self.index)}


def fit(bag: Bag, _weights: F32, options: FeatureOptions, seed: int) -> Concepts:
    counts = bag.counts.matrix.take(evidence(bag.counts.matrix, seed))
    index = _index_vectors(len(counts), options.most_columns, options.nonzeros, seed)
    return Concepts.of(presence(counts), index, options)


def from_state(state: State, options: FeatureOptions, terms: Vocabulary) -> Concepts:
    present = read_csr(state["present"], len(terms))
    return Concepts.of(present, read_csr(state["index"], options.most_columns, len(present)), options)


def _index_vectors(documents: int, width: int, nonzeros: int, seed: int) -> Csr:
    """The columns are cut into `nonzeros` stretches, and a vector has a +1 or a -1 somewhere in each."""
    random, nonzeros = np.random.default_rng(seed), min(nonzeros, width)
    edges = np.arange(nonzeros + 1) * width // nonzeros
    columns = random.integers(edges[:-1], edges[1:], (documents, nonzeros), np.int32)
    signs = random.choice(np.array([-1, 1], np.float32), columns.size)
    return Csr(np.arange(documents + 1) * nonzeros, columns.ravel(), signs, width)
