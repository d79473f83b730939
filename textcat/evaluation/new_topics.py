"""Find groups of similar documents that a model is unsure of, and whose words have become more common.

Low scores are scattered through any batch. A new topic shows as a region of the batch, chosen by words alone,
in which nearly every score is low. The search starts from clusters of the low-scoring documents. In turns, it
takes a group's most telling words, ranks the whole batch by them (Rocchio), cuts that ranking where the
scores stop being low, and keeps the low-scoring documents above the cut as the next group.

A word counts only as far as it is more common than in training. So a subject that was always hard is no
new topic.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from textcat.cluster.search import find_clusters
from textcat.cluster.task import Task
from textcat.data.rows import Rows
from textcat.data.sparse import Csr, Index
from textcat.metrics.classes import Floats
from textcat.numeric.groups import members_of
from textcat.options.cluster import ClusterOptions

FEWEST_DOCUMENTS, LEAST_SHARE = 8, 0.02
"""What a topic must have, and be of its batch."""
_LOW = 0.24
"""A score is low below this rank."""
_BREAK_EVEN, _WORST = 0.27, -0.4
"""A document's evidence for a region is the first less its rank, and no lower than the second."""
_CHANCE = 0.06
"""The evidence that a region needs, over the root of the batch's size."""
_SEEDS, _ROUNDS = 8, 4
_WORDS, _WITNESSES = 40, 3
"""A group is known by so many words, each of which is in at least so many of its documents."""
_FRINGE = 0.2
"""A region ends at this share of the median likeness of its group, so that it takes in no other topic."""


class _Group(NamedTuple):
    evidence: float
    members: Index


def word_novelty(rows: Csr, trained_freq: Floats, trained: int) -> Floats:
    """Give the share of each word's documents that training does not explain, allowing two standard errors.

    `trained_freq` is the word's document frequency among the `trained` documents.
    """
    scale = len(rows) / trained
    expected = (trained_freq + 0.5) * scale
    return (1 - (expected + 2 * np.sqrt(expected * (1 + scale))) / rows.doc_freq.clip(1)).clip(0)


def find_topics(rows: Csr, ranks: Floats, novelty: Floats, seed: int) -> list[Index]:
    """Give each new topic's documents, largest first.

    `rows` are weighted words of length 1, and `ranks` the share of ordinary scores below each document's.
    """
    fewest, needed = max(FEWEST_DOCUMENTS, LEAST_SHARE * len(rows)), _CHANCE * math.sqrt(len(rows))
    free, topics = rows.reduce_rows(rows.data) > 0, []
    search = _Search(rows, ranks, novelty)
    while len(low := np.flatnonzero(free & (ranks < _LOW))) >= fewest:
        options = ClusterOptions(k=min(_SEEDS, len(low) // 4), method="spherical")
        clusters = find_clusters(Task(Rows.of(rows.take(low)), None, options, seed)).labels
        groups = [search.grow(low[each], free) for each in members_of(clusters, int(clusters.max()) + 1)]
        groups = [each for each in groups if len(each.members) >= fewest and each.evidence >= needed]
        if not groups:
            break
        topics.append(max(groups, key=lambda each: each.evidence).members)
        free[topics[-1]] = False
    return sorted(topics, key=len, reverse=True)


class _Search:
    def __init__(self, rows: Csr, ranks: Floats, novelty: Floats) -> None:
        self.rows, self.by_word, self.low, self.novelty = rows, rows.transpose(), ranks < _LOW, novelty
        self.evidence = (_BREAK_EVEN - ranks).clip(_WORST)
        ordinary = rows.take(np.flatnonzero(~self.low))
        self.mean = np.bincount(ordinary.indices, ordinary.data, rows.width) / max(1, len(ordinary))

    def grow(self, members: Index, free: NDArray[np.bool_]) -> _Group:
        """Move a group to where the scores are lowest, among the documents that are `free`."""
        for _ in range(_ROUNDS):
            likeness = self._likeness(members)
            near = np.flatnonzero(free & (likeness > _FRINGE * max(0, np.median(likeness[members]))))
            near = near[np.argsort(-likeness[near], kind="stable")]
            sums = np.cumsum(self.evidence[near])
            if sums.max(initial=0) <= 0:
                return _Group(0.0, members[:0])
            region = near[: sums.argmax() + 1]
            if not len(members := region[self.low[region]]):
                break
        return _Group(float(sums.max()), members)

    def _likeness(self, members: Index) -> Floats:
        """Weigh each document by the group's telling words. A member's own part in them does not count."""
        own = self.rows.take(members)
        excess = np.bincount(own.indices, own.data, own.width) - len(members) * self.mean
        telling = excess * self.novelty
        words = np.flatnonzero((own.doc_freq >= _WITNESSES) & (telling > 0))
        words = words[np.argsort(-telling[words], kind="stable")[:_WORDS]]
        held = self.by_word.take(words)
        weights = np.repeat(excess[words], held.lengths()) - held.data * np.isin(held.indices, members)
        weights *= np.repeat(self.novelty[words], held.lengths())
        return np.bincount(held.indices, held.data * weights, len(self.rows)).astype(np.float64)
