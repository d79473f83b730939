"""A map of documents in two dimensions: neighbours attract, and random pairs repel.

The forces are those of UMAP with a = b = 1. Each document starts at its cluster's place, and edges between
clusters count less, so the map shows the clustering and is no independent evidence for it.
"""

import numpy as np

from textcat.cluster.graph import Neighborhoods
from textcat.data.rows import Rows, reciprocal
from textcat.data.sparse import Index
from textcat.numeric.groups import cluster_sums
from textcat.numeric.neighbors.products import Products
from textcat.runtime.native.kernel import F32x2

_NEIGHBORS = 10
_STEPS = 250
_REPELLERS = 8
_ACROSS_CLUSTERS = 0.1
_HOME_PULL = 0.3
_START_RADIUS = 5.0


def lay_out(rows: Rows, labels: Index, seed: int) -> F32x2:
    """A point for each row."""
    random, size = np.random.default_rng(seed), len(rows)
    labels = np.unique(labels, return_inverse=True)[1]
    edges = Neighborhoods.of(rows, np.arange(size), seed).graph(_NEIGHBORS).edges
    weights = edges.data * np.where(labels[edges.row_numbers()] == labels[edges.indices], 1, _ACROSS_CLUSTERS)
    edges = edges.with_data(weights).scale_rows(reciprocal(edges.reduce_rows(weights)))
    # Points are complex numbers, so that one array holds both coordinates.
    points = _cluster_places(rows, labels)[labels] + random.normal(size=size) + 1j * random.normal(size=size)
    for rate in np.linspace(1, 0, _STEPS, endpoint=False):
        pull = edges.reduce_rows(
            edges.data * _attraction(points[edges.indices] - points.repeat(edges.lengths()))
        )
        homes = (np.bincount(labels, points.real) + 1j * np.bincount(labels, points.imag)) / np.bincount(
            labels
        )
        away = points - points[random.integers(size, size=(_REPELLERS, size))]
        squares = away.real**2 + away.imag**2
        push = (away / ((0.1 + squares) * (1 + squares))).sum(axis=0)
        points += rate * (pull + _HOME_PULL * _attraction(homes[labels] - points) + push)
    return np.column_stack([points.real, points.imag]).astype(np.float32)


def _attraction(towards: np.ndarray) -> np.ndarray:
    return towards / (1 + towards.real**2 + towards.imag**2)


def _cluster_places(rows: Rows, labels: Index) -> np.ndarray:
    """Classical scaling of the cosines between the centres."""
    centres = cluster_sums(rows.unit(), labels, int(labels.max()) + 1).unit()
    if len(centres) < 2:
        return np.zeros(1, complex)
    gram = Products(centres).of(centres)[:, : len(centres)].astype(np.float64)
    gram -= gram.mean(axis=0) + gram.mean(axis=1, keepdims=True) - gram.mean()
    values, vectors = np.linalg.eigh(gram)
    places = vectors[:, -2:] * np.sqrt(values[-2:].clip(0)) @ np.array([1j, 1])
    return places * _START_RADIUS / (places.std() or 1)
