"""Latent Dirichlet allocation: a document is its shares of topics, and a topic a distribution over words.

Fitted by stochastic expectation maximisation on expected counts, smoothed by the two priors: each batch of
documents is shared out among the topics as they stand, and the topics move part of the way to the result.
The topics start as clusters of documents, which takes fewer passes than a random start.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from textcat.data.rows import Rows, reciprocal
from textcat.data.sparse import Csr, Index
from textcat.data.state import State, array, require
from textcat.data.vocabulary import Vocabulary
from textcat.features.representations.base import Bag, Representation, check_size, evidence, top_terms
from textcat.features.weighting import inverse_document_frequency
from textcat.notices import progress
from textcat.numeric.groups import membership
from textcat.numeric.kmeans import KMeans
from textcat.numeric.linalg import truncated_svd
from textcat.options.features import FeatureOptions
from textcat.runtime.native.kernel import F32, I32, I64, F32x2, Lanes, kernel
from textcat.runtime.native.primitives import lane_sum, load, store
from textcat.runtime.parallel import run_all, spans

LANES = 16
STEPS_IN_FITTING, STEPS = 10, 20
BATCH = 2048
RATE, SLOWING_BATCHES = 0.5, 10
"""How far a batch moves the topics. It falls over the last few, to the batch's share of the corpus."""
WORK, FEWEST_PASSES, MOST_PASSES = 8_000_000, 2, 100
"""By default, the passes read about WORK counts in all."""
BACKGROUND = 0.2
"""The share of a starting topic that comes from the whole corpus, not from its cluster."""
MOST_START_DIMENSIONS = 100
_ROWS_PER_TASK = 128


class Inferred(NamedTuple):
    """Word w of document d gives topic k the expected count `ratios[d, w] * pulls[d, k] * table[w, k]`."""

    topic_counts: F32x2
    pulls: F32x2
    ratios: Csr


@dataclass(frozen=True, eq=False)
class Lda(Representation):
    terms: Vocabulary
    word_counts: F32x2
    """Words by topics, the prior included."""
    topic_prior: float

    @property
    def width(self) -> int:
        return self.word_counts.shape[1]

    @cached_property
    def _table(self) -> F32x2:
        return _padded(self.word_counts)

    def rows(self, bag: Bag) -> Rows:
        counts = _infer(bag.counts.matrix, self._table, self.topic_prior, STEPS).topic_counts[:, : self.width]
        return Rows.of(counts * reciprocal(counts.sum(axis=1))[:, None])

    def summary(self, top: int) -> dict[str, list[str]]:
        """By a word's count in the topic, marked down if it is common in other topics too."""
        relevance = np.ascontiguousarray(self.word_counts.T / np.sqrt(self.word_counts.sum(axis=1)))
        return {f"topic {n}": top_terms(each, self.terms, top) for n, each in enumerate(relevance, 1)}

    def state(self) -> dict[str, Any]:
        return {"word_counts": self.word_counts}


def fit(bag: Bag, _weights: F32, options: FeatureOptions, seed: int) -> Lda:
    counts, topics = bag.counts.matrix, options.most_columns
    check_size(counts.width, "terms", topics)
    prior = _padded(np.full((1, topics), options.word_prior, np.float32))
    table = _padded(_starting_counts(counts, topics, seed)) + prior
    batches = _batches(counts, options.passes, seed)
    for number, batch in enumerate(progress(batches, "batches", len(batches))):
        share = len(batch) / len(counts)
        rate = max(share, RATE * min(1, (len(batches) - 1 - number) / SLOWING_BATCHES))
        inferred = _infer(counts.take(batch), table, options.topic_prior, STEPS_IN_FITTING)
        growth = inferred.ratios.transpose().dot(inferred.pulls * (rate / share))
        growth += 1 - rate
        table *= growth
        table += rate * prior
    return Lda(bag.counts.vocabulary, np.ascontiguousarray(table[:, :topics]), options.topic_prior)


def from_state(state: State, options: FeatureOptions, terms: Vocabulary) -> Lda:
    word_counts = array(state, "word_counts", np.float32, len(terms), None)
    require(word_counts.size and word_counts.min() > 0, "its topics' counts are out of range")
    return Lda(terms, word_counts, options.topic_prior)


def _starting_counts(counts: Csr, topics: int, seed: int) -> F32x2:
    """Words by topics, from k-means on the documents' LSI vectors."""
    sample = counts.take(evidence(counts, seed))
    idf = inverse_document_frequency("smooth", sample.doc_freq, len(sample))
    weighted = sample.with_data(np.log1p(sample.data) * idf[sample.indices])
    u, s, _ = truncated_svd(
        Rows.of(weighted).unit().sparse, min(topics, MOST_START_DIMENSIONS), seed, steps=3
    )
    filled = np.flatnonzero(sample.lengths())
    clusters = KMeans.on_sphere(Rows.of((u * s)[filled]).unit()).search(min(topics, len(filled)), seed).labels
    sums = Rows.of(sample.take(filled)).sum_by(membership(clusters, topics))
    noise = np.random.default_rng(seed).random(sums.shape, np.float32) + 0.5
    start = (1 - BACKGROUND) * sums + BACKGROUND * sums.mean(axis=1, keepdims=True) * noise
    return start * (len(counts) / len(sample))


def _batches(counts: Csr, passes: int | None, seed: int) -> list[Index]:
    random, parts = np.random.default_rng(seed), math.ceil(len(counts) / BATCH)
    passes = passes or min(max(WORK // (len(counts.data) + parts * counts.width), FEWEST_PASSES), MOST_PASSES)
    return [batch for _ in range(passes) for batch in np.array_split(random.permutation(len(counts)), parts)]


def _padded(table: F32x2) -> F32x2:
    """With empty topics that fill the last vector of lanes."""
    return np.pad(table, ((0, 0), (0, -table.shape[1] % LANES)))


def _infer(counts: Csr, table: F32x2, prior: float, steps: int) -> Inferred:
    scales = reciprocal(table.sum(axis=0))
    topic_counts, pulls = np.zeros((2, len(counts), table.shape[1]), np.float32)
    ratios = np.empty_like(counts.data)

    def infer(span: tuple[int, int]) -> None:
        start, stop = span
        _share_out(
            LANES, counts.indptr[start : stop + 1], counts.indices, counts.data, table, scales, prior, steps,
            topic_counts[start:stop], pulls[start:stop], ratios,
        )  # fmt: skip

    run_all(infer, spans(len(counts), _ROWS_PER_TASK))
    return Inferred(topic_counts, pulls, counts.with_data(ratios))


@kernel
def _share_out(
    zero: Lanes, indptr: I64, indices: I32, data: F32, table: F32x2, scales: F32, prior: float, steps: int,
    topic_counts: F32x2, pulls: F32x2, ratios: F32,
) -> None:  # fmt: skip
    """Share each word among the topics by (topic's count in the document + prior) P(word | topic); repeat."""
    topics, lanes = table.shape[1], len(zero)
    for row in range(len(pulls)):
        start, stop, here = np.uint64(indptr[row]), np.uint64(indptr[row + 1]), row * topics
        for _ in range(steps):
            for k in range(0, topics, lanes):
                store(pulls, here + k, (load(topic_counts, here + k, zero) + prior) * load(scales, k, zero))
            for p in range(start, stop):
                total, word = zero, indices[p] * topics
                for k in range(0, topics, lanes):
                    total += load(table, word + k, zero) * load(pulls, here + k, zero)
                ratios[p] = data[p] / lane_sum(total)
            for k in range(0, topics, lanes):
                total, odd = zero, zero
                for p in range(start, stop):
                    total, odd = odd, total + load(table, indices[p] * topics + k, zero) * ratios[p]
                store(topic_counts, here + k, (total + odd) * load(pulls, here + k, zero))
