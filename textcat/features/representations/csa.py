"""Concise semantic analysis: a term is the classes in which it occurs."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from textcat.data.rows import Rows, reciprocal
from textcat.data.state import State, array, require, strings
from textcat.data.vocabulary import Vocabulary
from textcat.features.representations.base import Bag, Representation, shares, term_sums, top_terms
from textcat.options.features import FeatureOptions
from textcat.runtime.lazy import cached_property
from textcat.runtime.native.kernel import F32, F32x2


@dataclass(frozen=True, eq=False)
class Csa(Representation):
    terms: Vocabulary
    classes: list[str]
    sums: F32x2
    """Terms by classes, before scaling."""

    @property
    def width(self) -> int:
        return len(self.classes)

    @cached_property
    def vectors(self) -> F32x2:
        """Each class scaled to sum 1, then each term."""
        scaled = self.sums * reciprocal(self.sums.sum(axis=0))
        return scaled * reciprocal(scaled.sum(axis=1))[:, None]

    def rows(self, bag: Bag) -> Rows:
        return Rows.of(shares(bag.counts.matrix).dot(self.vectors))

    def column_name(self, column: int) -> str:
        return f"class:{self.classes[column]}"

    def summary(self, top: int) -> dict[str, list[str]]:
        """The terms that are both common in a class and peculiar to it."""
        scores = np.sqrt(self.sums) * (self.vectors - 1 / self.width)
        return {
            name: top_terms(each, self.terms, top) for name, each in zip(self.classes, scores.T, strict=True)
        }

    def state(self) -> dict[str, Any]:
        return {"classes": self.classes, "sums": self.sums}


def fit(bag: Bag, _weights: F32, _options: FeatureOptions, _seed: int) -> Csa:
    counts, targets = bag.counts.matrix, bag.counts.targets
    amounts = counts.with_data(np.log1p(shares(counts).data) / np.float32(np.log(2)))
    return Csa(bag.counts.vocabulary, targets.classes, term_sums(amounts, targets.members))


def from_state(state: State, _options: FeatureOptions, terms: Vocabulary) -> Csa:
    classes = strings(state, "classes")
    sums = array(state, "sums", np.float32, len(terms), len(classes))
    require(sums.min() >= 0, "its array 'sums' is out of range")
    return Csa(terms, classes, sums)
