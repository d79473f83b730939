"""What every representation is given and must offer, and the term vectors that several are built on.

A term's vector is a sum over the training documents that hold it. The table of vectors is dense and large,
so its sparse factors are saved instead, and multiplied out on loading.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from textcat.data.counts import Counts
from textcat.data.rows import Rows, reciprocal
from textcat.data.sparse import Csr, Index
from textcat.data.state import State, array, require
from textcat.data.vocabulary import Vocabulary
from textcat.errors import InputError
from textcat.runtime.native.kernel import F32, I32, I64, F32x2, kernel
from textcat.runtime.parallel import run_all, spans

MOST_VALUES = 2**31
"""In one dense array: 8 GiB."""


@dataclass(frozen=True, eq=False)
class Bag:
    """Documents, in the basis: the terms that a representation is built from."""

    counts: Counts
    basis: I32
    all_weighted: Csr

    @cached_property
    def weighted(self) -> Csr:
        return self.all_weighted.keep(self.basis)


class Representation(ABC):
    @property
    @abstractmethod
    def width(self) -> int: ...

    @abstractmethod
    def rows(self, bag: Bag) -> Rows:
        """The vectors before `--norm`. Each depends on its own document alone."""

    def column_name(self, column: int) -> str:
        """By default its heading in `summary` and its first terms, as in `topic4:star/sky/moon`."""
        return self._names[column]

    @cached_property
    def _names(self) -> list[str]:
        return [f"{heading.replace(' ', '')}:{'/'.join(terms)}" for heading, terms in self.summary(3).items()]

    @abstractmethod
    def state(self) -> dict[str, Any]: ...

    def summary(self, top: int) -> dict[str, list[str]]:
        """The top terms of each column, where they say something."""
        return {}


def check_size(count: int, things: str, width: int) -> None:
    if count * width > MOST_VALUES:
        raise InputError(
            f"{count:,} {things} in {width:,} dense columns would take {count * width / 2**28:,.0f} GiB, and "
            f"{MOST_VALUES // 2**28} is the limit; lower --dimensions, or use fewer {things}"
        )


def best_columns(worth: NDArray[Any], most: int) -> I32:
    """In rising order. A tie goes to the earlier."""
    return np.sort(np.argsort(-worth, kind="stable")[:most]).astype(np.int32)


def read_columns(state: State, key: str, terms: Vocabulary) -> I32:
    """Read back what `best_columns` gave."""
    columns = array(state, key, np.int32, None)
    rising = (np.diff(columns, prepend=-1, append=len(terms)) > 0).all()
    require(len(columns) and rising, f"its array {key!r} is out of range")
    return columns


def top_terms(scores: NDArray[Any], terms: Vocabulary, top: int) -> list[str]:
    """The terms with the highest positive scores."""
    least = np.partition(scores, -min(top, len(scores)))[-min(top, len(scores))]
    best = np.flatnonzero((scores >= least) & (scores > 0))
    return [terms.term(n) for n in best[np.argsort(-scores[best], kind="stable")[:top]]]


MOST_EVIDENCE = 4_000_000
"""The counts that term vectors are learned from, and so the size of a model, are held to about this many."""
TERMS_PER_TASK = 256


def evidence(counts: Csr, seed: int) -> Index:
    """The documents to learn from, in rising order: all of them, or a sample of a large corpus."""
    shuffled = np.random.default_rng(seed).permutation(len(counts))
    lengths = counts.lengths()[shuffled]
    return np.sort(shuffled[np.cumsum(lengths) - lengths < MOST_EVIDENCE])


def term_sums(amounts: Csr, contexts: Csr) -> F32x2:
    """Terms by contexts, from documents by terms and documents by contexts."""
    check_size(amounts.width, "terms", contexts.width)
    by_term, sums = amounts.transpose(), np.zeros((amounts.width, contexts.width), np.float32)

    def add(span: tuple[int, int]) -> None:
        part = by_term.span(*span)
        _add_contexts(
            part.indptr, part.indices, part.data, contexts.indptr, contexts.indices, contexts.data,
            sums[slice(*span)],
        )  # fmt: skip

    run_all(add, spans(len(sums), TERMS_PER_TASK))
    return sums


def make_unit(vectors: F32x2) -> F32x2:
    """Scale the rows to length 1, in place."""
    vectors *= reciprocal(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)))[:, None]
    return vectors


def presence(counts: Csr) -> Csr:
    return counts.with_data(counts.data != 0)


def shares(counts: Csr) -> Csr:
    """f(t, d) / |d|."""
    return counts.scale_rows(reciprocal(counts.reduce_rows(counts.data)))


@kernel
def _add_contexts(
    indptr: I64, documents: I32, amounts: F32, context_ptr: I64, contexts: I32, values: F32, sums: F32x2
) -> None:
    """Term by term, so that the row being added to stays in the nearest cache."""
    for term in range(len(sums)):
        row = sums[term]
        for p in range(indptr[term], indptr[term + 1]):
            document, amount = documents[p], amounts[p]
            for q in range(np.uint64(context_ptr[document]), np.uint64(context_ptr[document + 1])):
                row[np.uint32(contexts[q])] += amount * values[q]
