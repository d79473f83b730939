"""Latent semantic indexing: the weighted bag, projected on the training matrix's leading singular vectors."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from textcat.data.rows import Rows
from textcat.data.state import State, array, require
from textcat.data.vocabulary import Vocabulary
from textcat.features.representations.base import Bag, Representation, check_size, top_terms
from textcat.numeric.linalg import truncated_svd
from textcat.options.features import FeatureOptions
from textcat.runtime.native.kernel import F32, F32x2

POWER_STEPS = 6


@dataclass(frozen=True, eq=False)
class Lsi(Representation):
    terms: Vocabulary
    vectors: F32x2
    """Terms by dimensions."""

    @property
    def width(self) -> int:
        return self.vectors.shape[1]

    def rows(self, bag: Bag) -> Rows:
        return Rows.of(bag.weighted.dot(self.vectors))

    def summary(self, top: int) -> dict[str, list[str]]:
        dimensions = enumerate(np.ascontiguousarray(self.vectors.T), 1)
        return {f"dimension {n}": top_terms(each, self.terms, top) for n, each in dimensions}

    def state(self) -> dict[str, Any]:
        return {"vectors": self.vectors}


def fit(bag: Bag, _weights: F32, options: FeatureOptions, seed: int) -> Lsi:
    width = min(options.most_columns, len(bag.weighted), bag.weighted.width)
    check_size(bag.weighted.width, "terms", width)
    check_size(len(bag.weighted), "documents", width)
    _, _, vt = truncated_svd(bag.weighted, width, seed, POWER_STEPS)
    return Lsi(bag.counts.vocabulary, np.ascontiguousarray(vt.T))


def from_state(state: State, _options: FeatureOptions, terms: Vocabulary) -> Lsi:
    vectors = array(state, "vectors", np.float32, len(terms), None)
    require(vectors.size, "it has no dimensions")
    return Lsi(terms, vectors)
