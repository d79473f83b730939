"""Repeated bisection: split the cluster whose split gains most on the cosine criterion, then refine all k."""

from typing import NamedTuple

import numpy as np

from textcat.cluster.assigner import Assigner
from textcat.cluster.spherical import on_shared_terms, refine
from textcat.cluster.task import Task
from textcat.data.rows import Rows
from textcat.data.sparse import Index
from textcat.numeric.kmeans import RESTART_WORK
from textcat.runtime.parallel import parallel_map


class _Split(NamedTuple):
    gain: float
    halves: list[Index]


def fit(task: Task, k: int) -> Assigner:
    unit = task.rows.unit()
    labels = np.zeros(len(unit), np.int64)
    splits = [_split(unit, np.arange(len(unit)), task.seed)]
    for cluster in range(1, k):
        best = max(range(cluster), key=lambda n: splits[n].gain)
        halves = splits[best].halves
        labels[halves[1]] = cluster
        if cluster < k - 1:
            splits[best], second = parallel_map(lambda half: _split(unit, half, task.seed), halves)
            splits.append(second)
    return refine(unit, labels, k, task.seed)


def _split(unit: Rows, members: Index, seed: int) -> _Split:
    if len(members) < 2:
        return _Split(-np.inf, [members, members[:0]])
    rows = unit.take(members)
    labels, criterion = on_shared_terms(rows, 2).search(2, seed, RESTART_WORK * len(rows) // (3 * len(unit)))
    whole = np.hypot(
        np.linalg.norm(np.bincount(rows.sparse.indices, rows.sparse.data)),
        np.linalg.norm(rows.dense.sum(axis=0)),
    )
    return _Split(criterion - float(whole), [members[labels == 0], members[labels == 1]])
