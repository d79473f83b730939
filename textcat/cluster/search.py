"""`-k auto`: cut the neighbour graph into each of several numbers of parts, and see which cuts are cleanest.

A cut scores Q^0.45 T^0.55 k^0.01. Q, the modularity, is the share of neighbours that it keeps together, and T
how much a document's cluster tells of its neighbours', each beyond chance. Q alone also rewards splitting a
broad topic into its stories. The last factor tilts a flat top: too many clusters lose less than too few.
A clear fall after a peak ends the search, since the cuts beyond it divide what belongs together.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from textcat.cluster.assigner import Assigner
from textcat.cluster.graph import Graph, Neighborhoods
from textcat.cluster.summary import Candidate
from textcat.cluster.task import Task
from textcat.data.rows import Rows
from textcat.data.sparse import Index, renumbering
from textcat.numeric.kmeans import KMeans
from textcat.options.cluster import METHODS
from textcat.runtime.native.kernel import F64x2
from textcat.runtime.parallel import parallel_map

CANDIDATES = (2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 14, 16, 20, 25, 32)
LARGE_CANDIDATES = (40, 50, 64, 100)
STILL_NEAR = 0.98
"""The large candidates cost most, and are tried only if the last one has this share of the best score."""
CLEAR_FALL = 0.92
"""A candidate with less than this share of an earlier one's score is the last."""
NEIGHBORS = 30
DIMENSIONS = 64
LEAST_MEAN_SIZE = 3
_ROUGHLY_SETTLED = 0.01


def weigh_candidates(neighborhoods: Neighborhoods, seed: int) -> list[Candidate]:
    """By rising k. A score is the mean over several cuts, as far as they are cheap."""
    graph = neighborhoods.graph(NEIGHBORS)
    spectrum = graph.spectrum(DIMENSIONS, seed)

    def weigh(k: int) -> Candidate:
        problem = KMeans.on_sphere(spectrum.embedding(round(1.3 * k)), _ROUGHLY_SETTLED)
        cuts = problem.attempts(k, seed, min(max(40 // k, 1), 4))
        return Candidate(k, float(np.mean([_score(graph, cut.labels, k, seed) for cut in cuts])))

    def add(candidates: list[Candidate], ks: Sequence[int]) -> list[Candidate]:
        possible = [k for k in ks if k <= max(2, len(graph) // LEAST_MEAN_SIZE)]
        return sorted([*candidates, *_until_fall(parallel_map(weigh, possible))], key=lambda each: each.k)

    candidates = add([], CANDIDATES)
    if candidates[-1].score >= STILL_NEAR * best_of(candidates).score:
        candidates = add(candidates, LARGE_CANDIDATES)
    while wanted := _beside_peak(candidates):
        candidates = add(candidates, wanted)
    return candidates


def _until_fall(candidates: Iterable[Candidate]) -> Iterator[Candidate]:
    peak = 0.0
    for candidate in candidates:
        yield candidate
        if candidate.score < CLEAR_FALL * peak:
            return
        peak = max(peak, candidate.score)


def best_of(candidates: list[Candidate]) -> Candidate:
    return max(candidates, key=lambda each: each.score)


def _beside_peak(candidates: list[Candidate]) -> list[int]:
    """Halfway from the best candidate to each next one, while there is room between them."""
    best = best_of(candidates)
    place = candidates.index(best)
    around = candidates[max(place - 1, 0) : place + 2]
    return [(each.k + best.k) // 2 for each in around if abs(each.k - best.k) > 1]


def _score(graph: Graph, labels: Index, k: int, seed: int) -> float:
    if not len(graph.edges.data):
        return 0.0
    mixing = graph.mixing(labels, k)
    modularity = np.trace(mixing) - np.square(mixing.sum(axis=0)).sum()
    told = _told(mixing) - _told(graph.mixing(np.random.default_rng(seed).permutation(labels), k))
    return float(max(modularity, 0) ** 0.45 * max(told, 0) ** 0.55 * k**0.01)


def _told(mixing: F64x2) -> float:
    """The mutual information of the clusters at the two ends of an edge, as a share of their entropy."""
    single = _entropy(mixing.sum(axis=0))
    return 2 - _entropy(mixing) / single if single > 1e-9 else 0.0


def _entropy(shares: F64x2) -> float:
    shares = shares[shares > 0]
    return float(-shares @ np.log(shares))


class Found(NamedTuple):
    labels: Index
    """From 0, by falling size, with no cluster empty."""
    assigner: Assigner | None
    """The rule that gives exactly these labels, if the method has one."""
    candidates: list[Candidate]


def find_clusters(task: Task) -> Found:
    """There are fewer than k clusters if the rows cannot be told apart."""
    k, candidates = task.options.k, []
    if isinstance(k, str):
        candidates = weigh_candidates(task.neighborhoods, task.seed) if len(task.distinct) > 1 else []
        k = best_of(candidates).k if candidates else 1
    k = min(k, len(task.distinct))
    result = METHODS[task.options.method if k > 1 else "spherical"].load().fit(task, k)
    if isinstance(result, Assigner):
        return Found(*_renumber_rule(result, task.rows), candidates)
    return Found(renumbering(_by_falling_size(result), k)[result], None, candidates)


def _by_falling_size(labels: Index) -> Index:
    """The clusters that are not empty. Of two of one size, the one with the earlier document comes first."""
    clusters, firsts, sizes = np.unique(labels, return_index=True, return_counts=True)
    return clusters[np.lexsort((firsts, -sizes))]


def _renumber_rule(assigner: Assigner, rows: Rows) -> tuple[Index, Assigner]:
    """A tie goes to the lower number, so renumbering can move documents, though only into larger clusters."""
    while True:
        labels = assigner.assign(rows)
        order = _by_falling_size(labels)
        if np.array_equal(order, np.arange(len(assigner))):
            return labels, assigner
        assigner = assigner.take(order)
