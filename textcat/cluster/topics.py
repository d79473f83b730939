"""The default method: a spectral cut of the neighbour graph, refined as a mixture of word distributions.

The graph finds the outline of the topics but knows only a few neighbours of each document; the mixture
weighs every word but needs a good start. While it is fitted, a document's neighbours keep a vote.
"""

import numpy as np

from textcat.cluster import spectral, spherical
from textcat.cluster.assigner import Assigner, usable_columns
from textcat.cluster.graph import Graph
from textcat.cluster.mixture import Mixture, main_shares, soften, standardised
from textcat.cluster.task import GRAPH_DOCUMENTS, Task, sample
from textcat.kmeans.groups import membership
from textcat.linear import Linear
from textcat.native.kernel import F32, F32x2
from textcat.parallel import parallel_map, spans
from textcat.rows import reciprocal
from textcat.sparse import ROWS_PER_TASK, Csr, Index

ROUNDS = 10
NEIGHBOR_VOTE = 0.55
INERTIA = 0.3
"""How much of its shares a document keeps in a round. Without any, pairs swap places for ever."""
BURSTINESS = 1.5
MOST_DOCUMENTS = 200_000
MOST_SHARES = 2**24
"""Documents times clusters."""
LEAST_MEAN_SIZE = 4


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
