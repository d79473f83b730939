"""The default method: a spectral cut of the neighbour graph, refined as a mixture of word distributions.

The graph finds the outline of the topics but knows only a few neighbours of each document; the mixture
weighs every word but needs a good start. While it is fitted, a document's neighbours keep a vote.

A mixture of word distributions, fitted by EM in which no document votes for itself.

A document's score in a cluster is the mean log-probability of its words there, with its own share of the
cluster's counts taken out. Plain EM on sparse text stays where it starts, since each document's rare words
tie it to the cluster that holds it.
"""

from dataclasses import dataclass

import numpy as np

from textcat.cluster import spectral, spherical
from textcat.cluster.assigner import Assigner, usable_columns
from textcat.cluster.graph import Graph
from textcat.cluster.task import GRAPH_DOCUMENTS, Task, sample
from textcat.data.rows import Rows, reciprocal
from textcat.data.sparse import ROWS_PER_TASK, Csr, Index
from textcat.numeric.groups import membership
from textcat.numeric.linear import Linear
from textcat.runtime.native.kernel import F32, I32, I64, F32x2, kernel
from textcat.runtime.parallel import parallel_map, run_all, spans

ROUNDS = 10
NEIGHBOR_VOTE = 0.55
INERTIA = 0.3
"""How much of its shares a document keeps in a round. Without any, pairs swap places for ever."""
BURSTINESS = 1.5
MOST_DOCUMENTS = 200_000
MOST_SHARES = 2**24
"""Documents times clusters."""
LEAST_MEAN_SIZE = 4


@dataclass(frozen=True, eq=False)
class Mixture:
    words: Csr
    """Each row sums to 1, or is empty."""
    floor: F32

    @staticmethod
    def of(amounts: Csr) -> "Mixture":
        words = amounts.scale_rows(reciprocal(amounts.reduce_rows(amounts.data)))
        totals = np.bincount(words.indices, words.data, words.width)
        floor = SMOOTHING * totals / amounts.doc_freq.clip(1)
        return Mixture(words, floor.clip(1e-12).astype(np.float32))

    def counts(self, members: Csr) -> F32x2:
        """Words by clusters, smoothed."""
        counts = Rows.of(self.words).sum_by(members)
        counts += self.floor[:, None]
        return counts

    def log_probabilities(self, members: Csr) -> F32x2:
        """Words by clusters."""
        counts = self.counts(members)
        return np.log(counts / counts.sum(axis=0, dtype=np.float64).astype(np.float32))

    def held_out_scores(self, members: Csr) -> F32x2:
        """Documents by clusters."""
        counts, words = self.counts(members), self.words
        scores = words.dot(np.log(counts))

        def leave_out(span: tuple[int, int]) -> None:
            part, shares = words.span(*span), members.span(*span)
            _leave_out(
                *(part.indptr, part.indices, part.data, shares.indptr, shares.indices, shares.data),
                *(counts, self.floor, scores[slice(*span)]),
            )

        run_all(leave_out, spans(len(words), ROWS_PER_TASK))
        totals = np.bincount(members.indices, members.data, members.width) + self.floor.sum()
        scores -= np.log(totals).astype(np.float32)
        held = totals[members.indices]
        scores[members.row_numbers(), members.indices] += np.log(held / (held - members.data).clip(1e-12))
        scores[words.lengths() == 0] = 0
        return scores


def fit(task: Task, k: int) -> Assigner:
    """Where the mixture cannot be used or loses a cluster, k-means on cosine does the refining."""
    if min(len(task.distinct), GRAPH_DOCUMENTS) < LEAST_MEAN_SIZE * k:
        return spherical.fit(task, k)
    graph, labels = task.neighborhoods.graph_for(k), np.full(len(task.rows), -1)
    labels[graph.documents] = spectral.cut(graph, k, task.seed)
    if task.emphasis is not None and (assigner := _refine(task, graph, task.emphasis, labels, k)):
        return assigner
    return spherical.refine(task.rows.unit(), labels, k, task.seed)


def emphasis(counts: Csr, weights: F32) -> F32:
    """Column factors that undo `weights` and favour bursty terms: a topic's words repeat in a document."""
    repeated = counts.data > 1
    repeats = np.bincount(counts.indices[repeated], np.log(counts.data[repeated]), counts.width)
    return (reciprocal(weights) * (1 + repeats / counts.doc_freq.clip(1)) ** BURSTINESS).astype(np.float32)


def _refine(task: Task, graph: Graph, factors: F32, labels: Index, k: int) -> Assigner | None:
    picked = sample(len(task.distinct), min(MOST_DOCUMENTS, MOST_SHARES // k), task.seed)
    documents = np.union1d(task.distinct[picked], graph.documents)
    rows = task.rows.take(documents)
    columns = usable_columns(rows, k, least=2)
    columns = columns[factors[columns] > 0]
    if not len(columns):
        return None
    amounts, factors = rows.sparse.keep(columns), factors[columns]
    amounts.data[:] *= factors[amounts.indices]
    mixture = Mixture.of(amounts)
    nodes = np.searchsorted(documents, graph.documents)
    members = membership(_settle(mixture, graph, nodes, labels[documents], k), k)
    weights = mixture.log_probabilities(members)
    weights -= weights.mean(axis=1, keepdims=True)
    assigner = Assigner(columns, Linear.of(weights * factors[:, None], np.zeros(k)))
    return assigner if _fills_all(assigner.assign(rows), k) else None


def _settle(mixture: Mixture, graph: Graph, nodes: Index, labels: Index, k: int) -> Index:
    """The labels of the last round that left no cluster empty. `nodes` are the graph's rows."""
    walk = graph.edges.scale_rows(NEIGHBOR_VOTE * reciprocal(graph.degrees))
    shares = membership(labels, k).to_dense()
    for _ in range(ROUNDS):
        scores = standardised(mixture.held_out_scores(main_shares(shares)))
        scores[nodes] += walk.dot(shares[nodes])
        blocks = [(shares[slice(*span)], scores[slice(*span)]) for span in spans(len(shares), ROWS_PER_TASK)]
        best = np.concatenate(list(parallel_map(lambda block: _move_shares(*block), blocks)))
        labels = best if _fills_all(best, k) else labels
    return labels


def _move_shares(shares: F32x2, scores: F32x2) -> Index:
    """Move the shares, in place, towards what the scores say. Returns each document's largest."""
    shares *= INERTIA
    shares += (1 - shares.sum(axis=1, keepdims=True)) * soften(scores)
    return shares.argmax(axis=1)


def _fills_all(labels: Index, k: int) -> bool:
    return bool(np.bincount(labels, minlength=k).all())


SMOOTHING = 0.05
"""Every cluster holds each word this much, in units of its mean weight in a document that has it."""
SHARPNESS = 5.0
"""The inverse temperature, in units of the spread of a document's scores."""
LEAST_SHARE = 0.04


def standardised(scores: F32x2) -> F32x2:
    """In units of the mean spread of a document's scores."""
    centred = scores - (scores @ np.full(scores.shape[1], 1 / scores.shape[1], np.float32))[:, None]
    spreads = np.sqrt(np.einsum("dc,dc->d", centred, centred) / scores.shape[1])
    return np.divide(centred, spreads.mean() or np.float32(1), out=centred)


def soften(scores: F32x2) -> F32x2:
    """Each document's share in each cluster, from standardised scores."""
    shares = np.exp(SHARPNESS * np.maximum(scores - scores.max(axis=1, keepdims=True), -10))
    return shares / shares.sum(axis=1, keepdims=True)


def main_shares(shares: F32x2) -> Csr:
    places, k = np.flatnonzero(shares >= LEAST_SHARE), shares.shape[1]
    indptr = places.searchsorted(np.arange(len(shares) + 1) * k)
    return Csr(indptr, (places % k).astype(np.int32), shares.ravel()[places], k)


@kernel
def _leave_out(
    indptr: I64,
    indices: I32,
    data: F32,
    starts: I64,
    clusters: I32,
    shares: F32,
    counts: F32x2,
    floor: F32,
    scores: F32x2,
) -> None:
    for row in range(len(scores)):
        for q in range(starts[row], starts[row + 1]):
            cluster, share, change = clusters[q], shares[q], np.float32(0)
            for p in range(indptr[row], indptr[row + 1]):
                count = counts[indices[p], cluster]
                change += data[p] * np.log(max(count - share * data[p], floor[indices[p]]) / count)
            scores[row, cluster] += change
