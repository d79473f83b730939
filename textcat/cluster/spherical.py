"""k-means on cosine: each document goes to the nearest of k unit centres."""

import numpy as np

from textcat.cluster.assigner import Assigner, narrow, usable_columns
from textcat.cluster.task import Task
from textcat.data.rows import Rows
from textcat.data.sparse import Index
from textcat.numeric.groups import membership, nearest_centre
from textcat.numeric.kmeans import KMeans


def fit(task: Task, k: int) -> Assigner:
    unit = task.rows.unit()
    return nearest_direction(unit, on_shared_terms(unit, k).search(k, task.seed).labels, k)


def refine(unit: Rows, labels: Index, k: int, seed: int) -> Assigner:
    """Go on from these labels, filling any cluster that they leave empty."""
    improved = on_shared_terms(unit, k).improve(labels, k, np.random.default_rng(seed))
    return nearest_direction(unit, improved.labels, k)


def on_shared_terms(unit: Rows, k: int) -> KMeans:
    """The same problem in fewer columns: a term of one document alone adds only to lengths."""
    return KMeans.on_sphere(narrow(unit, usable_columns(unit, k, least=2)))


def nearest_direction(unit: Rows, labels: Index, k: int) -> Assigner:
    columns = usable_columns(unit, k)
    return Assigner(columns, nearest_centre(narrow(unit, columns), membership(labels, k)))
