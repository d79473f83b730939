"""The default method: a spectral cut of the neighbour graph, refined as a mixture of word distributions.

The graph finds the outline of the topics but knows only a few neighbours of each document; the mixture
weighs every word but needs a good start. While it is fitted, a document's neighbours keep a vote. Where the
rows have an encoder's vectors too, the cosines to the clusters' centres count as much as the words.
"""

import numpy as np

from textcat.cluster import spectral, spherical, unequal
from textcat.cluster.assigner import Assigner, usable_columns
from textcat.cluster.graph import Graph
from textcat.cluster.mixture import Mixture
from textcat.cluster.task import GRAPH_DOCUMENTS, Task, sample
from textcat.data.rows import Rows, dense_product, reciprocal
from textcat.data.sparse import ROWS_PER_TASK, Csr, Index
from textcat.numeric.groups import membership
from textcat.numeric.linear import Linear
from textcat.runtime.native.kernel import F32, F32x2
from textcat.runtime.parallel import parallel_map, spans

ROUNDS = 10
NEIGHBOR_VOTE = 0.55
INERTIA = 0.3
"""How much of its shares a document keeps in a round. Without any, pairs swap places for ever."""
SHARPNESS = 5.0
"""The inverse temperature, in units of the spread of a document's scores."""
LEAST_SHARE = 0.04
MOST_DOCUMENTS = 200_000
MOST_SHARES = 2**24
"""Documents times clusters."""
LEAST_MEAN_SIZE = 4


def fit(task: Task, k: int) -> Assigner:
    """Where the mixture cannot be used or loses a cluster, k-means on cosine does the refining."""
    if min(len(task.distinct), GRAPH_DOCUMENTS) < LEAST_MEAN_SIZE * k:
        return spherical.fit(task, k)
    graph = task.neighborhoods.graph_for(k)
    if task.emphasis is not None and (assigner := _fit_mixture(task, graph, task.emphasis, k)):
        return assigner
    labels = np.full(len(task.rows), -1)
    labels[graph.documents] = spectral.cut(graph, k, task.seed)
    return spherical.refine(task.rows.unit(), labels, k, task.seed)


def _fit_mixture(task: Task, graph: Graph, factors: F32, k: int) -> Assigner | None:
    picked = sample(len(task.distinct), min(MOST_DOCUMENTS, MOST_SHARES // k), task.seed)
    documents = np.union1d(task.distinct[picked], graph.documents)
    rows = task.rows.take(documents)
    columns = usable_columns(rows, k, least=2)
    columns = columns[factors[columns] > 0]
    if not len(columns):
        return None
    amounts, factors = rows.sparse.keep(columns), factors[columns]
    amounts.data[:] *= factors[amounts.indices]
    mixture, nodes = Mixture.of(amounts), np.searchsorted(documents, graph.documents)
    words = mixture.words.take(nodes)
    starts = unequal.cuts(graph, words, k, task.seed)
    for start in starts:
        labels = _settle(mixture, rows.dense, graph, nodes, start, k)
        if start is starts[-1] or unequal.has_dominant_topic(words, labels[nodes], k):
            break
    members = membership(labels, k)
    weights = mixture.log_probabilities(members)
    weights -= weights.mean(axis=1, keepdims=True)
    scaled = weights * factors[:, None]
    if rows.dense.shape[1]:
        centres = Rows.of(Rows.of(rows.dense).sum_by(members).T).unit().dense.T
        centres *= _spread(amounts.dot(weights)) / _spread(dense_product(rows.dense, centres))
        scaled = np.vstack([scaled, centres])
    assigner = Assigner(columns, Linear.of(scaled, np.zeros(k)))
    return assigner if _fills_all(assigner.assign(rows), k) else None


def _settle(mixture: Mixture, vectors: F32x2, graph: Graph, nodes: Index, start: Index, k: int) -> Index:
    """Run EM from the clusters of the graph's `nodes`. Gives the last labels that left no cluster empty."""
    labels: Index = np.full(len(vectors), -1)
    labels[nodes] = start
    walk = graph.edges.scale_rows(NEIGHBOR_VOTE * reciprocal(graph.degrees))
    shares = membership(labels, k).to_dense()
    for _ in range(ROUNDS):
        members = _main_shares(shares)
        scores = _standardised(mixture.held_out_scores(members))
        if vectors.shape[1]:
            scores = (scores + _standardised(held_out_cosines(vectors, members))) / 2
        scores[nodes] += walk.dot(shares[nodes])
        blocks = [(shares[slice(*span)], scores[slice(*span)]) for span in spans(len(shares), ROWS_PER_TASK)]
        best = np.concatenate(list(parallel_map(lambda block: _move_shares(*block), blocks)))
        labels = best if _fills_all(best, k) else labels
    return labels


def held_out_cosines(vectors: F32x2, members: Csr) -> F32x2:
    """Documents by clusters: each vector's product with the unit centre that the others make."""
    sums = Rows.of(vectors).sum_by(members)
    products, squares = dense_product(vectors, sums), np.square(sums).sum(axis=0)
    cells = members.row_numbers(), members.indices
    own = members.data * np.einsum("dv,dv->d", vectors, vectors)[cells[0]]
    others = products[cells] - own
    lengths = np.sqrt((squares[members.indices] - members.data * (2 * others + own)).clip(1e-4))
    products *= reciprocal(np.sqrt(squares))
    products[cells] = others / lengths
    return products


def _move_shares(shares: F32x2, scores: F32x2) -> Index:
    """Move the shares, in place, towards the softmax of the scores. Returns each document's largest."""
    odds = np.exp(SHARPNESS * np.maximum(scores - scores.max(axis=1, keepdims=True), -10))
    shares *= INERTIA
    shares += (1 - shares.sum(axis=1, keepdims=True)) * (odds / odds.sum(axis=1, keepdims=True))
    return shares.argmax(axis=1)


def _fills_all(labels: Index, k: int) -> bool:
    return bool(np.bincount(labels, minlength=k).all())


def _spread(scores: F32x2) -> np.float32:
    """The mean standard deviation of a document's scores, or 1 for none. Centres each row in place."""
    scores -= (scores @ np.full(scores.shape[1], 1 / scores.shape[1], np.float32))[:, None]
    return np.float32(np.sqrt(np.einsum("dc,dc->d", scores, scores) / scores.shape[1]).mean() or 1)


def _standardised(scores: F32x2) -> F32x2:
    """Centre and scale the scores in place."""
    return np.divide(scores, _spread(scores), out=scores)


def _main_shares(shares: F32x2) -> Csr:
    places, k = np.flatnonzero(shares >= LEAST_SHARE), shares.shape[1]
    indptr = places.searchsorted(np.arange(len(shares) + 1) * k)
    return Csr(indptr, (places % k).astype(np.int32), shares.ravel()[places], k)
