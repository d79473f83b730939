"""Concise semantic analysis: a term is the classes in which it occurs."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from textcat.data.rows import Rows, reciprocal
from textcat.data.scores import MOST_CANDIDATES
from textcat.data.sparse import Csr
from textcat.data.state import State, array, csr_state, read_csr, require, strings
from textcat.data.vocabulary import Vocabulary
from textcat.features.representations.base import Bag, Representation, shares
from textcat.numeric.sparse_products import highest_in_rows, product, product_blocks, stack, where
from textcat.options.features import FeatureOptions
from textcat.options.presets import MANY_CLASSES
from textcat.runtime.native.kernel import F32, F32x2


@dataclass(frozen=True, eq=False)
class Csa(Representation):
    terms: Vocabulary
    classes: list[str]
    sums: Csr
    """Terms by classes, before scaling."""
    many_classes: bool
    """Each term, and each document, keeps only its `MOST_CANDIDATES` strongest classes."""

    @property
    def width(self) -> int:
        return len(self.classes)

    def _scaled(self) -> Csr:
        """Each class scaled to sum 1, then each term."""
        sums = self.sums
        scaled = sums.with_data(sums.data * reciprocal(np.bincount(sums.indices, sums.data))[sums.indices])
        return scaled.scale_rows(reciprocal(scaled.reduce_rows(scaled.data)))

    @cached_property
    def vectors(self) -> Csr | F32x2:
        return _strongest(self._scaled()) if self.many_classes else self._scaled().to_dense()

    def rows(self, bag: Bag) -> Rows:
        terms = shares(bag.counts.matrix)
        if isinstance(self.vectors, Csr):
            return Rows.of(stack(product_blocks(terms, self.vectors, _strongest)))
        return Rows.of(terms.dot(self.vectors))

    def column_name(self, column: int) -> str:
        return f"class:{self.classes[column]}"

    def summary(self, top: int) -> dict[str, list[str]]:
        """The terms that are both common in a class and peculiar to it."""
        scores = np.sqrt(self.sums.data) * (self._scaled().data - 1 / self.width)
        best = highest_in_rows(where(self.sums.with_data(scores), scores > 0).transpose(), top)
        columns = np.split(best.indices, best.indptr[1:-1])
        return {
            name: [self.terms.term(n) for n in own] for name, own in zip(self.classes, columns, strict=True)
        }

    def state(self) -> dict[str, Any]:
        return {
            "classes": self.classes,
            "sums": csr_state(self.sums) if self.many_classes else self.sums.to_dense(),
        }


def _strongest(matrix: Csr) -> Csr:
    return highest_in_rows(matrix, MOST_CANDIDATES)


def fit(bag: Bag, _weights: F32, _options: FeatureOptions, _seed: int) -> Csa:
    counts, targets = bag.counts.matrix, bag.counts.targets
    amounts = counts.with_data(np.log1p(shares(counts).data) / np.float32(np.log(2)))
    sums = product(targets.members.transpose(), amounts).transpose()
    return Csa(bag.counts.vocabulary, targets.classes, sums, len(targets.classes) > MANY_CLASSES)


def from_state(state: State, _options: FeatureOptions, terms: Vocabulary) -> Csa:
    classes, many_classes = strings(state, "classes"), isinstance(state["sums"], dict)
    if many_classes:
        sums = read_csr(state["sums"], len(classes), len(terms))
    else:
        sums = Rows.of(array(state, "sums", np.float32, len(terms), len(classes))).to_csr()
    require(sums.data.min(initial=0) >= 0, "its array 'sums' is out of range")
    return Csa(terms, classes, sums, many_classes)
