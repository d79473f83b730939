"""How well clusters match classes, from the table of clusters (rows) by classes (columns)."""

import math

import numpy as np

from textcat.metrics.classes import Integers, Pairs


def cluster_scores(table: Pairs) -> dict[str, float]:
    return {"nmi": nmi(table), "ari": ari(table), "purity": purity(table), "entropy": entropy(table)}


def nmi(table: Pairs) -> float:
    """Mutual information over the mean of the two entropies."""
    both = sum(map(_entropy, _margins(table)))
    return min(1.0, max(0.0, 2 * (both - _entropy(table.counts)) / both)) if both else 1.0


def ari(table: Pairs) -> float:
    """The Rand index, adjusted for chance (Hubert and Arabie 1985)."""
    together, everything = _pairs(table.counts), _pairs(table.counts.sum(keepdims=True))
    in_clusters, in_classes = map(_pairs, _margins(table))
    chance = 2 * in_clusters * in_classes
    best = (in_clusters + in_classes) * everything - chance
    return (2 * together * everything - chance) / best if best else 1.0


def purity(table: Pairs) -> float:
    """The share of documents that are of their cluster's largest class."""
    largest = np.zeros(table.rows.max() + 1, np.int64)
    np.maximum.at(largest, table.rows, table.counts)
    return float(largest.sum() / table.counts.sum())


def entropy(table: Pairs) -> float:
    """The entropy of the classes within a cluster, weighted by size, from 0 (pure) to 1."""
    clusters, classes = _margins(table)
    within = max(0.0, _entropy(table.counts) - _entropy(clusters))
    return min(1.0, within / math.log(len(classes))) if len(classes) > 1 else 0.0


def _margins(table: Pairs) -> list[Integers]:
    sums = (np.bincount(side, table.counts).astype(np.int64) for side in (table.rows, table.columns))
    return [each[each > 0] for each in sums]


def _entropy(counts: Integers) -> float:
    shares = counts / counts.sum()
    return float(-(shares * np.log(shares)).sum())


def _pairs(counts: Integers) -> int:
    return int((counts * (counts - 1) // 2).sum())
