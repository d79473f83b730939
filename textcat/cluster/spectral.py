"""k-means on the leading eigenvectors of the nearest-neighbour graph."""

import numpy as np

from textcat.cluster.graph import Graph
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
    dimensions = min(3 * k, k + 64, MOST_DIMENSIONS)  # spare ones, for those that small, tight groups take up
    return KMeans.on_sphere(graph.spectrum(dimensions, seed).embedding(dimensions)).search(k, seed).labels
