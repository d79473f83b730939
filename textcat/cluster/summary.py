"""What a clustering found, as plain data for people."""

from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np

from textcat.data.rows import Rows
from textcat.data.sparse import Csr, Index
from textcat.data.state import State
from textcat.numeric.groups import cluster_sums
from textcat.runtime.native.kernel import F64


@dataclass(frozen=True)
class Typical:
    """One of the documents nearest to a cluster's centre."""

    id: str
    score: float
    snippet: str
    """The start of its text on one line; empty where the input had no text."""


@dataclass(frozen=True)
class Cluster:
    number: int
    """From 1, by falling size."""
    size: int
    cohesion: float
    """The mean cosine of its documents to its centre."""
    describing: list[str]
    """The words that weigh most in it."""
    distinguishing: list[str]
    """The words that set it apart from the other documents most."""
    typical: list[Typical]


@dataclass(frozen=True)
class Candidate:
    """A number of clusters that `-k auto` weighed. The highest score wins."""

    k: int
    score: float


@dataclass(frozen=True)
class Summary:
    method: str
    documents: int
    unclustered: int
    """How many of the documents are empty, and so in no cluster."""
    silhouette: float | None
    """None where it is not defined: for one cluster, or for one cluster a document."""
    candidates: list[Candidate]
    """By rising k; empty if k was given."""
    clusters: list[Cluster]

    def state(self) -> dict[str, Any]:
        """Plain data that JSON can hold."""
        return asdict(self)

    @staticmethod
    def from_state(state: State) -> Summary:
        silhouette = state["silhouette"]
        return Summary(
            str(state["method"]),
            int(state["documents"]),
            int(state["unclustered"]),
            None if silhouette is None else float(silhouette),
            [Candidate(int(each["k"]), float(each["score"])) for each in state["candidates"]],
            [_read_cluster(each) for each in state["clusters"]],
        )


def _read_cluster(state: State) -> Cluster:
    return Cluster(
        int(state["number"]),
        int(state["size"]),
        float(state["cohesion"]),
        list(map(str, state["describing"])),
        list(map(str, state["distinguishing"])),
        [Typical(str(each["id"]), float(each["score"]), str(each["snippet"])) for each in state["typical"]],
    )


class Keywords(NamedTuple):
    """Columns, best first."""

    describing: list[int]
    distinguishing: list[int]


def keywords(bag: Csr, labels: Index, named_columns: int, most: int) -> list[Keywords]:
    """Among the first `named_columns`. Documents labelled -1 are passed over.

    A term describes by its summed weight w in the cluster's unit rows. It distinguishes by w (p - q)^2, where
    p > q are the cluster's shares of the term's whole weight and of the documents.
    """
    sizes = np.bincount(labels[labels >= 0])
    sums = cluster_sums(Rows.of(bag).unit(), labels, len(sizes)).sparse
    totals = np.bincount(sums.indices, np.abs(sums.data), sums.width)
    found = []
    for cluster, share in enumerate(sizes / sizes.sum()):
        own = sums.span(cluster, cluster + 1)
        wanted = (own.indices < named_columns) & (own.data > 0)
        columns, weights = own.indices[wanted], own.data[wanted].astype(np.float64)
        lift = weights * (weights / totals[columns] - share).clip(0) ** 2
        found.append(Keywords(_best(columns, weights, most), _best(columns, lift, most)))
    return found


def _best(columns: Index, scores: F64, most: int) -> list[int]:
    best = np.argsort(-scores, kind="stable")[:most]
    return columns[best[scores[best] > 0]].tolist()
