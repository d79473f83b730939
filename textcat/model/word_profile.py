"""How typical a document is of the class that it is most like, from counts that hold no document.

Each class has a unigram language model: the share of its documents' distinct words that each word makes
up, smoothed with the whole corpus's (Jelinek-Mercer). A document's typicality is a weighted sum of:

- its mean log-likelihood a word in the likeliest class, where common words count for less;
- the share of its phrases that the model knows;
- the logarithm of the share of that class's usual words that it holds;
- with an encoder, its cosine to the nearest class centre.

The second and third are noisy in short texts, and weigh more in a corpus of long ones.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from textcat.data.counts import Counts
from textcat.data.rows import dense_product, reciprocal, unit_rows
from textcat.data.sparse import Csr, Index, offsets
from textcat.data.state import State, array, require
from textcat.numeric.sparse_products import where
from textcat.options.presets import MANY_CLASSES
from textcat.runtime.native.kernel import F32, I32, I64, U8, F32x2, F64x2, kernel
from textcat.runtime.native.primitives import prefetch

_SMOOTHING = 0.2
"""The corpus's share in a class's language model."""
_UNSEEN = 0.03
"""The documents that an unknown word is taken to occur in."""
_COMMON_WORDS, _PHRASES, _USUAL_WORDS, _VECTORS = 0.4, 1.25, 0.25, 15.0
"""The weights of the measures, beside the log-likelihood."""
_DETAIL = 0.35
_STEPS = 8
"""A count is stored in a byte, with so many steps to a doubling."""
_FEWEST_ENTRIES = 20_000
"""The class counts may take this many entries, or one for every third column. The lowest counts give way."""
_FEWEST_IN_CENTRE = 3
_COUNTS = np.append(0, 2 ** (np.arange(255) / _STEPS)).astype(np.float32)
"""What each byte stands for."""


@dataclass(frozen=True, eq=False)
class WordProfile:
    doc_freq: U8
    """Each word's, as a byte."""
    table: Csr
    """Words by classes: the documents that have both. Very many classes are taken as one."""
    least: int
    """Lower counts are left out of the table."""
    detail: float
    """Multiplies the weights of phrases and of usual words."""
    centres: F32x2 | None

    @staticmethod
    def fit(counts: Counts, without: Index | None = None, least: int = 0) -> WordProfile:
        """Count the documents, or all but those `without`. By default, `least` keeps the table small."""
        matrix, words, members = counts.matrix, counts.vocabulary.word_columns, counts.targets.members
        used, doc_freq = np.ones(len(counts), np.bool_), matrix.doc_freq[:words]
        detail = float(max(1, doc_freq.sum(dtype=np.int64) / len(counts) / 10) ** _DETAIL)
        if without is not None:
            used[without] = False
            doc_freq = doc_freq - matrix.take(without).doc_freq[:words]
        if members.width > MANY_CLASSES or counts.targets.some_have_none:
            members = _with_one_more_class(members, only=members.width > MANY_CLASSES)
        classes = where(members, used[members.row_numbers()]).transpose()
        table = _count_by_class(classes, matrix, words)
        least = least or _least_count(table.data, max(_FEWEST_ENTRIES, matrix.width // 3))
        table = where(table, table.data >= least).transpose()
        centres = None if counts.vectors is None else _centres(classes, counts.vectors.values)
        return WordProfile(
            _byte(doc_freq), table.with_data(_COUNTS[_byte(table.data)]), least, detail, centres
        )

    @property
    def documents(self) -> F32:
        """About how many training documents held each word."""
        return _COUNTS[self.doc_freq]

    def typicality(self, counts: Counts) -> NDArray[np.float64]:
        """Measure documents in the profile's vocabulary. A count of 0 stands for an unknown term."""
        matrix, sums = counts.matrix, np.empty((len(counts), 5))
        base, unseen, gains, usual = self._terms
        _measure(
            matrix.indptr, matrix.indices, matrix.data, counts.vocabulary.bounds.first_pair, base,
            self.table.indptr, self.table.indices, gains, usual, np.empty(self.table.width, np.float32), sums,
        )  # fmt: skip
        likelihood, held, distinct, known, phrases = sums.T
        lengths = known if counts.lengths is None else np.maximum(counts.lengths, known)
        unknown = lengths - known
        typicality = (likelihood + unknown * unseen) / (distinct + unknown).clip(1) + self.detail * (
            _PHRASES * (phrases + 0.5) / lengths.clip(1) + _USUAL_WORDS * np.log(held + 0.01)
        )
        if self.centres is not None and counts.vectors is not None:
            typicality += _VECTORS * dense_product(counts.vectors.values, self.centres.T).max(axis=1)
        return typicality

    @cached_property
    def _terms(self) -> tuple[F32, float, F32, F32]:
        """What a word gives by the corpus alone, the same for an unknown one, and two values an entry.

        Those are what it adds to the word's log-likelihood, and its share of its class's usual words.
        """
        table, total = self.table, max(1.0, float(self.documents.sum(dtype=np.float64)))
        smoothed = _SMOOTHING * (_COUNTS + _UNSEEN) / total
        by_corpus = (np.log(smoothed) - _COMMON_WORDS * np.log((_COUNTS + 1) / total)).astype(np.float32)
        squares = np.square(table.data)
        shares, usual = (
            each * reciprocal(np.bincount(table.indices, each, table.width)).astype(np.float32)[table.indices]
            for each in (table.data, squares)
        )
        odds = shares * np.repeat(((1 - _SMOOTHING) / smoothed)[self.doc_freq], table.lengths())
        return (
            by_corpus[self.doc_freq],
            float(by_corpus[0]),
            np.log1p(odds, dtype=np.float32),
            usual,
        )

    def state(self) -> dict[str, Any]:
        table, small = self.table, np.min_scalar_type(self.table.width)
        return {
            "doc_freq": self.doc_freq,
            "width": table.width,
            "entries": table.lengths().astype(small),
            "classes": table.indices.astype(small),
            "counts": _byte(table.data),
            "least": self.least,
            "detail": self.detail,
            "centres": None if self.centres is None else self.centres.astype(np.float16),
        }

    @staticmethod
    def from_state(state: State, words: int, vector_width: int) -> WordProfile:
        width = state["width"]
        require(0 < width <= MANY_CLASSES + 1 and 0 < state["detail"] < np.inf, "its profile is out of range")
        small = np.min_scalar_type(width).type
        table = Csr.checked(
            offsets(array(state, "entries", small, words).astype(np.int64)),
            array(state, "classes", small, None),
            _COUNTS[array(state, "counts", np.uint8, None)],
            width,
        )
        centres = None
        if state["centres"] is not None:
            centres = array(state, "centres", np.float16, width, vector_width).astype(np.float32)
        return WordProfile(
            array(state, "doc_freq", np.uint8, words),
            table,
            int(state["least"]),
            float(state["detail"]),
            centres,
        )


def _byte(counts: NDArray[Any]) -> U8:
    """Round counts to the places of `_COUNTS`."""
    steps = np.rint(_STEPS * np.log2(counts.clip(1), dtype=np.float32))
    return (steps.clip(max=254).astype(np.uint8) + np.uint8(1)) * (counts > 0)


def _with_one_more_class(members: Csr, *, only: bool) -> Csr:
    """Give the documents without a label a class, or put all documents into `only` that one."""
    if only:
        members = Csr.empty(len(members))
    bare = members.lengths() == 0
    indices = np.insert(members.indices, members.indptr[:-1][bare], members.width)
    return Csr(
        offsets(members.lengths() + bare), indices, np.ones(len(indices), np.float32), members.width + 1
    )


def _count_by_class(classes: Csr, matrix: Csr, words: int) -> Csr:
    """Count each class's documents that hold each word, given classes by documents."""
    room = int(classes.reduce_rows(matrix.lengths()[classes.indices]).clip(max=words).sum()) + 1
    indptr, indices, data = (
        np.zeros_like(classes.indptr),
        np.empty(room, np.int32),
        np.empty(room, np.float32),
    )
    _count(
        classes.indptr, classes.indices, matrix.indptr, matrix.indices, np.zeros(words, np.int32),
        indptr, indices, data,
    )  # fmt: skip
    return Csr(indptr, indices[: indptr[-1]], data[: indptr[-1]], words)


def _least_count(counts: F32, room: int) -> int:
    """The lowest count from which no more than `room` are left."""
    return 1 if len(counts) <= room else int(np.partition(counts, -room - 1)[-room - 1]) + 1


def _centres(classes: Csr, vectors: F32x2) -> F32x2 | None:
    """Average each class's vectors. Where that would give a document away, the corpus's mean stands in."""
    marks = vectors[:, :8].sum(axis=1)[classes.indices]
    distinct = np.array([len(set(each.tolist()) - {0}) for each in np.split(marks, classes.indptr[1:-1])])
    if distinct.sum() < _FEWEST_IN_CENTRE:
        return None
    sums = classes.dot(vectors)
    sums[distinct < _FEWEST_IN_CENTRE] = sums.sum(axis=0)
    return unit_rows(sums).astype(np.float16).astype(np.float32)


@kernel
def _count(
    starts: I64, documents: I32, indptr: I64, indices: I32, tally: I32, to_indptr: I64, to: I32, to_data: F32
) -> None:
    """Only the words are read, which come first in a row."""
    end = 0
    for group in range(len(starts) - 1):
        for d in range(starts[group], starts[group + 1]):
            for p in range(indptr[documents[d]], indptr[documents[d] + 1]):
                word = indices[p]
                if word >= len(tally):
                    break
                to[end] = word  # written over next, unless it is new
                end += tally[word] == 0
                tally[word] += 1
        for q in range(to_indptr[group], end):
            to_data[q] = tally[to[q]]
            tally[to[q]] = 0
        to_indptr[group + 1] = end


@kernel
def _measure(
    indptr: I64, indices: I32, data: F32, first_pair: int, base: F32,
    starts: I64, classes: I32, gains: F32, usual: F32, by_class: F32, sums: F64x2,
) -> None:  # fmt: skip
    """Each row of `sums` gets: log-likelihood, usual words held, distinct and all known words, phrases."""
    for row in range(len(sums)):
        likelihood, held, distinct, known, phrases = 0.0, 0.0, 0, 0.0, 0.0
        by_class[:] = 0
        last = indptr[row]
        for p in range(indptr[row], indptr[row + 1]):
            word = indices[p]
            if word >= first_pair:
                break
            if word >= len(base):
                phrases += data[p]
            elif data[p] > 0:
                likelihood += base[word]
                distinct += 1
                known += data[p]
                last = p + 1
                coming = starts[min(indices[min(p + 8, len(indices) - 1)], len(base))]
                prefetch(gains, coming)
                prefetch(classes, coming)
                prefetch(usual, coming)
                if starts[word + 1] - starts[word] == len(by_class):  # a word of every class needs no lookups
                    first = np.uint64(starts[word])
                    for k in range(np.uint64(len(by_class))):
                        by_class[k] += gains[first + k]
                else:
                    for q in range(starts[word], starts[word + 1]):
                        by_class[classes[q]] += gains[q]
        best = 0
        for other in range(len(by_class)):
            if by_class[other] > by_class[best]:
                best = other
        for p in range(indptr[row], last):
            q, left = starts[indices[p]], starts[indices[p] + 1] - starts[indices[p]]
            if left == len(by_class):
                held += usual[q + best] * (data[p] > 0)
            elif left and data[p] > 0:
                while left > 1:  # a binary search without a branch
                    half = left >> 1
                    q += half * (classes[q + half] <= best)
                    left -= half
                held += usual[q] * (classes[q] == best)
        sums[row, 0], sums[row, 1] = likelihood + by_class[best], held
        sums[row, 2], sums[row, 3], sums[row, 4] = distinct, known, phrases
