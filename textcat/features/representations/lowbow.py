"""The locally weighted bag of words (Lebanon, Mao and Dillon 2007): histograms at points along a document."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from textcat.data.ragged import Ragged
from textcat.data.rows import Rows
from textcat.data.sparse import Csr, offsets, side_by_side
from textcat.data.state import State, array, require
from textcat.data.vocabulary import Vocabulary
from textcat.features.representations.base import Bag, Representation
from textcat.features.weighting import weigh
from textcat.options.features import FeatureOptions
from textcat.runtime.native.kernel import F32, I64, kernel
from textcat.runtime.parallel import parallel_map

NEGLIGIBLE = 1e-9
"""A word with less of a histogram's mass is left out of it."""


@dataclass(frozen=True, eq=False)
class Lowbow(Representation):
    """The adapted form puts a word's weight in the bag in the place of its share of the document."""

    options: FeatureOptions
    terms: Vocabulary
    weights: F32
    mean_length: float

    @property
    def positions(self) -> list[float]:
        return np.linspace(0, 1, self.options.positions).tolist() if self.options.positions > 1 else [0.5]

    @property
    def width(self) -> int:
        return self.options.positions * len(self.terms)

    def rows(self, bag: Bag) -> Rows:
        assert bag.counts.order is not None
        order, size = bag.counts.order, len(self.terms)
        known = order.values >= 0
        words = Ragged(offsets(known.view(np.int8))[order.indptr], order.values[known])
        factors = self._weight_per_share(words) if self.options.adapted else 1

        def histogram(position: float) -> Csr:
            masses = np.empty(len(words.values), np.float32)
            _masses(words.indptr, position, self.options.sigma, masses)
            local = words.tally(size, masses)
            kept = local.data > NEGLIGIBLE
            indptr = offsets(kept.view(np.int8))[local.indptr]
            return Csr(indptr, local.indices[kept], (local.data * factors)[kept], size)

        return Rows.of(side_by_side(list(parallel_map(histogram, self.positions))))

    def _weight_per_share(self, words: Ragged) -> F32:
        counts = words.tally(len(self.terms))
        weighted = weigh(counts, self.options, self.weights, self.mean_length)
        return weighted.scale_rows(np.diff(words.indptr)).data / counts.data

    def column_name(self, column: int) -> str:
        position, word = divmod(column, len(self.terms))
        return f"{self.terms.term(word)}@{self.positions[position]:.2g}"

    def state(self) -> dict[str, Any]:
        return {"weights": self.weights, "mean_length": self.mean_length}


def fit(bag: Bag, weights: F32, options: FeatureOptions, _seed: int) -> Lowbow:
    mean_length = float(bag.counts.matrix.data.sum(dtype=np.float64)) / len(bag.counts.matrix)
    return Lowbow(options, bag.counts.vocabulary, weights, mean_length)


def from_state(state: State, options: FeatureOptions, terms: Vocabulary) -> Lowbow:
    require(0 <= state["mean_length"] < math.inf, "its mean length is out of range")
    return Lowbow(
        options, terms, array(state, "weights", np.float32, len(terms)), float(state["mean_length"])
    )


@kernel
def _masses(indptr: I64, mu: float, sigma: float, masses: F32) -> None:
    """For word i of n, the mass on ((i - 1) / n, i / n] of the Gaussian cut to [0, 1]."""
    scale = 1 / (sigma * math.sqrt(2))
    whole = math.erf((1 - mu) * scale) - math.erf(-mu * scale)
    for row in range(len(indptr) - 1):
        length, below = indptr[row + 1] - indptr[row], math.erf(-mu * scale)
        for i in range(length):
            above = math.erf(((i + 1) / length - mu) * scale)
            masses[indptr[row] + i] = (above - below) / whole
            below = above
