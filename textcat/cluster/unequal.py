"""A spectral cut that leaves one large topic whole.

k-means favours parts of like size, so it cuts a large topic into pieces and lumps the small ones together.
Cutting finely and merging the pieces by average linkage has no such bias, but is less exact where the topics
are of like size. So the merged cut is tried only where it shows a dominant topic that the plain cut divides.
"""

import numpy as np

from textcat.cluster import spectral
from textcat.cluster.graph import Graph
from textcat.data.rows import Rows, reciprocal
from textcat.data.sparse import Csr, Index
from textcat.numeric.groups import membership
from textcat.numeric.kmeans import KMeans
from textcat.runtime.native.kernel import F64x2

SPARE_PIECES = 28
ATTEMPTS = 3
DOMINANT, OUTLIERS_LEFT = 1 / 3, 0.9
"""The dominance from which a topic is large, and that from which the other clusters are mere outliers."""
DIVIDED = 1.25
"""The plain cut has divided the topic if merging raises the dominance by this factor."""
DISTINCT = 1.25
"""The topic's documents are at least so many times as similar to each other as to the rest."""
_LEAST_PIECE = 4
_ROUGHLY_SETTLED = 0.01


def cuts(graph: Graph, words: Csr, k: int, seed: int) -> list[Index]:
    """Each node's cluster in the merged cut, if that is worth trying, and in the plain one.

    `words` holds each node's word distribution.
    """
    pieces = min(k + SPARE_PIECES, len(graph) // _LEAST_PIECE)
    if pieces < 2 * k:
        return [spectral.cut(graph, k, seed)]
    spectrum = graph.spectrum(max(pieces, spectral.dimensions(k)), seed)
    plain = spectral.partition(spectrum, k, seed)

    def merge(labels: Index) -> tuple[float, Index]:
        products = _products(words, labels, pieces)
        clusters = average_linkage(products, np.bincount(labels, minlength=pieces), k)
        members = np.eye(k)[clusters]
        return _dominance(members.T @ products @ members), clusters[labels]

    fine = KMeans.on_sphere(spectrum.embedding(pieces), _ROUGHLY_SETTLED).attempts(pieces, seed, ATTEMPTS)
    dominance, merged = sorted((merge(each.labels) for each in fine), key=lambda each: each[0])[ATTEMPTS // 2]
    least = max(DOMINANT, DIVIDED * _dominance(_products(words, plain, k)))
    return [merged, plain] if least < dominance < OUTLIERS_LEFT and len(np.unique(merged)) == k else [plain]


def has_dominant_topic(words: Csr, labels: Index, k: int) -> bool:
    """Whether one cluster is dominant and stands out. Where all documents are alike, merging makes a heap."""
    products, sizes = _products(words, labels, k), np.bincount(labels, minlength=k)
    top = products.diagonal().argmax()
    rest = np.arange(k) != top
    distinct = products[top, top] * sizes[rest].sum() > DISTINCT * products[top, rest].sum() * sizes[top]
    return bool(distinct) and _dominance(products) > DOMINANT


def average_linkage(products: F64x2, sizes: Index, k: int) -> Index:
    """Merge the pieces whose rows have the greatest mean product, until k are left. Gives each its cluster.

    `products` holds the products of the pieces' sums. scipy's linkage takes no starting sizes.
    """
    products, weights, clusters = products.copy(), sizes.clip(1).astype(np.float64), np.arange(len(sizes))
    apart = np.triu(np.ones(products.shape, bool), 1)
    for _ in range(len(sizes) - k):
        kept, gone = divmod(
            np.where(apart, products / np.outer(weights, weights), -np.inf).argmax(), len(sizes)
        )
        products[kept] += products[gone]
        products[:, kept] += products[:, gone]
        weights[kept] += weights[gone]
        apart[gone] = apart[:, gone] = False
        clusters[clusters == gone] = kept
    return np.unique(clusters, return_inverse=True)[1]


def _products(words: Csr, labels: Index, k: int) -> F64x2:
    """The products of the clusters' sums, with each word weighted by one over the root of its frequency."""
    sums = Rows.of(words).sum_by(membership(labels, k))
    sums *= reciprocal(sums.sum(axis=1, keepdims=True)) ** 0.25
    return (sums.T @ sums).astype(np.float64)


def _dominance(products: F64x2) -> float:
    """The greatest share of the similarity of all pairs of documents that lies within one cluster."""
    return float(products.diagonal().max() / (products.sum() or 1))
