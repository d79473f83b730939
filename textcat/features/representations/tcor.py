"""The term co-occurrence representation: a term is the terms with which it shares documents."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from textcat.data.rows import Rows
from textcat.data.sparse import Csr
from textcat.data.state import State, array, csr_state, read_csr
from textcat.data.vocabulary import Vocabulary
from textcat.features.representations.base import (
    TERMS_PER_TASK,
    Bag,
    Representation,
    best_columns,
    evidence,
    make_unit,
    presence,
    read_columns,
    shares,
    term_sums,
)
from textcat.options.features import FeatureOptions
from textcat.runtime.native.kernel import F32, I32, F32x2
from textcat.runtime.parallel import run_all, spans


@dataclass(frozen=True, eq=False)
class Tcor(Representation):
    """All documents point nearly the same way, so the adapted form takes that way, `centre`, off them."""

    terms: Vocabulary
    present: Csr
    contexts: I32
    """The term of each column."""
    vectors: F32x2
    centre: F32 | None

    @property
    def width(self) -> int:
        return len(self.contexts)

    def rows(self, bag: Bag) -> Rows:
        sums = shares(bag.counts.matrix).dot(self.vectors)
        if self.centre is not None:
            np.subtract(make_unit(sums), self.centre, out=sums, where=sums.any(axis=1, keepdims=True))
        return Rows.of(sums)

    def column_name(self, column: int) -> str:
        return f"near:{self.terms.term(self.contexts[column])}"

    def state(self) -> dict[str, Any]:
        return {"present": csr_state(self.present), "contexts": self.contexts, "centre": self.centre}


def fit(bag: Bag, _weights: F32, options: FeatureOptions, seed: int) -> Tcor:
    """With more terms than columns, the terms in the most documents get one."""
    counts = bag.counts.matrix.take(evidence(bag.counts.matrix, seed))
    present = presence(counts)
    contexts = best_columns(counts.doc_freq, options.most_columns)
    vectors, centre = _vectors(present, contexts), None
    if options.adapted:
        centre = make_unit(counts.dot(vectors)).sum(axis=0)
        centre /= max(1, int(np.count_nonzero(counts.lengths())))
    return Tcor(bag.counts.vocabulary, present, contexts, vectors, centre)


def from_state(state: State, options: FeatureOptions, terms: Vocabulary) -> Tcor:
    present, contexts = read_csr(state["present"], len(terms)), read_columns(state, "contexts", terms)
    centre = array(state, "centre", np.float32, len(contexts)) if options.adapted else None
    return Tcor(terms, present, contexts, _vectors(present, contexts), centre)


def _vectors(present: Csr, contexts: I32) -> F32x2:
    together = term_sums(present, present.keep(contexts))
    rarity = np.log10(len(together) / np.maximum(1, np.count_nonzero(together, axis=0))).astype(np.float32)

    def weigh(span: tuple[int, int]) -> None:
        n = together[slice(*span)]
        n[:] = make_unit((np.log10(np.maximum(1, n)) + (n > 0)) * rarity)

    run_all(weigh, spans(len(together), TERMS_PER_TASK))
    return together
