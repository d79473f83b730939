"""The table of clustering methods, and their options."""

from dataclasses import dataclass
from typing import Any

from textcat.options.spec import Kind, Method, choice, integer, option


@dataclass(frozen=True)
class ClusterMethod(Method):
    """A clustering method's module has `fit(task, k)`."""

    reads_amounts: bool = False
    """It models the amounts of words, where the rows are a bag of words."""
    unit_rows: bool = True
    """It scales the rows to length 1."""


METHODS = {
    "topics": ClusterMethod("textcat.cluster.topics", reads_amounts=True),
    "spherical": ClusterMethod("textcat.cluster.spherical"),
    "kmeans": ClusterMethod("textcat.cluster.kmeans", unit_rows=False),
    "bisect": ClusterMethod("textcat.cluster.bisection"),
    "agglomerative": ClusterMethod("textcat.cluster.agglomerative", ("linkage",)),
    "spectral": ClusterMethod("textcat.cluster.spectral"),
}
MOST_CLUSTERS = 5000


def _parse_k(value: Any) -> int | str:
    try:
        return "auto" if str(value).strip().lower() == "auto" else integer(1, MOST_CLUSTERS).parse(value)
    except ValueError as error:
        raise ValueError(f"{error}, or auto") from None


@dataclass(frozen=True)
class ClusterOptions:
    k: int | str = option("auto", Kind("N|auto", _parse_k), "The number of clusters.", flag="-k")
    method: str = option("topics", choice(*METHODS), "The clustering method.")
    linkage: str = option(
        "ward", choice("ward", "average"), "How agglomerative merges: Ward on distance, average on cosine."
    )
