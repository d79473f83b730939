"""k-means on the leading eigenvectors of the nearest-neighbour graph."""

import numpy as np

from textcat.cluster.graph import Graph, Spectrum
from textcat.cluster.spherical import nearest_direction
from textcat.cluster.task import GRAPH_DOCUMENTS, Task
from textcat.data.sparse import Index
from textcat.numeric.kmeans import KMeans

MOST_DOCUMENTS = 50_000
MOST_DIMENSIONS = 256


def fit(task: Task, k: int) -> Index:
    """Documents beyond the sample go to the nearest centre."""
    small = len(task.distinct) <= GRAPH_DOCUMENTS
    graph = (task.neighborhoods if small else task.neighborhoods_of(MOST_DOCUMENTS)).graph_for(k)
    found = cut(graph, k, task.seed)
    labels: Index = np.zeros(len(task.rows), np.int64)
    if len(graph) < len(task.distinct):
        labels = nearest_direction(task.rows.take(graph.documents).unit(), found, k).assign(task.rows)
    labels[graph.documents] = found
    return labels[task.duplicates]


def cut(graph: Graph, k: int, seed: int) -> Index:
    """Each node's cluster."""
    return partition(graph.spectrum(dimensions(k), seed), k, seed)


def dimensions(k: int) -> int:
    """How many eigenvectors k clusters need, with spare ones for those that small, tight groups take up."""
    return min(3 * k, k + 64, MOST_DIMENSIONS)


def partition(spectrum: Spectrum, k: int, seed: int) -> Index:
    return KMeans.on_sphere(spectrum.embedding(dimensions(k))).search(k, seed).labels
