"""Euclidean k-means on the rows as they are."""

import numpy as np

from textcat.cluster.assigner import Assigner, narrow, usable_columns
from textcat.cluster.task import Task
from textcat.numeric.groups import membership
from textcat.numeric.kmeans import KMeans
from textcat.numeric.linear import Linear


def fit(task: Task, k: int) -> Assigner:
    shared = narrow(task.rows, usable_columns(task.rows, k, least=2))
    labels = KMeans(shared, False, task.rows.squares()).search(k, task.seed).labels
    columns, sizes = usable_columns(task.rows, k), np.bincount(labels, minlength=k)
    means = narrow(task.rows, columns).sum_by(membership(labels, k)) / sizes.clip(1).astype(np.float32)
    # The nearest mean m is the one with the greatest x.m - m.m / 2.
    return Assigner(columns, Linear.of(means, -np.einsum("tc,tc->c", means, means, dtype=np.float64) / 2))
