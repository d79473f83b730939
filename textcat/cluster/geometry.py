"""The clusters' centres, each document's cosine to its own, and the silhouette by cosine distance.

The silhouette is exact and takes linear time: for unit rows, the mean cosine to the documents of a cluster
is the dot product with their mean, so no pair of documents is ever compared.
"""

from typing import NamedTuple

import numpy as np

from textcat.data.rows import Rows
from textcat.data.sparse import ROWS_PER_TASK, Index
from textcat.numeric.groups import cluster_sums
from textcat.numeric.neighbors.products import Products
from textcat.runtime.native.kernel import F32, F64, F32x2
from textcat.runtime.parallel import parallel_map, spans


class Geometry(NamedTuple):
    centres: Rows
    """Of length 1."""
    cosines: F32
    """Of each document to its centre."""
    silhouette: float | None


def measure(rows: Rows, labels: Index, *, unit_first: bool = True) -> Geometry:
    """A centre is the mean of the unit rows or, without `unit_first`, of the rows as they are."""
    sizes, unit = np.bincount(labels), rows.unit()
    sums = cluster_sums(unit, labels, len(sizes))
    centres = (sums if unit_first else cluster_sums(rows, labels, len(sizes))).unit()
    with_centres, lengths = Products(centres), np.sqrt(sums.squares())
    with_sums = with_centres if unit_first else Products(sums.unit())
    defined = 1 < len(sizes) < len(rows)

    def measure_span(span: tuple[int, int]) -> tuple[F32, F64]:
        part, own = unit.span(*span), labels[slice(*span)]
        near = cosines(with_centres, part)
        products = (near if unit_first else cosines(with_sums, part)) * lengths
        return near[np.arange(len(own)), own], silhouettes(products, own, sizes) if defined else np.zeros(
            len(own)
        )

    near, fits = zip(*parallel_map(measure_span, spans(len(rows), ROWS_PER_TASK)), strict=True)
    return Geometry(centres, np.concatenate(near), float(np.concatenate(fits).mean()) if defined else None)


def cosines(centres: Products, unit: Rows) -> F32x2:
    return centres.of(unit)[:, : centres.size].clip(-1, 1)


def silhouettes(products: F32x2, labels: Index, sizes: Index) -> F64:
    """Each document's (b - a) / max(a, b), or 0 if it is alone in its cluster.

    `products` holds, for any of the unit rows, the dot product with the sum of each of two or more clusters.
    """
    own, others = (np.arange(len(labels)), labels), sizes[labels] - 1
    inside = (1 - (products[own] - 1) / others.clip(1)).clip(0)
    distances = (1 - products / sizes).clip(0)
    distances[own] = np.inf
    outside = distances.min(axis=1)
    scale = np.maximum(inside, outside)
    return np.divide(outside - inside, scale, out=np.zeros(len(labels)), where=(others > 0) & (scale > 0))
