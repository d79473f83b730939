"""`cluster --report`: a map of the documents, and a card for each cluster."""

from typing import BinaryIO, NamedTuple

import numpy as np

from textcat.cluster.summary import Summary
from textcat.data.sparse import Index
from textcat.report.charts import candidates_chart
from textcat.report.clusters import cluster_names
from textcat.report.page import render
from textcat.runtime.native.kernel import F32x2

MAP_SIZE = (1040, 600)
_MARGIN = 24
_COLOURS = ("#2f6fde", "#e8792b", "#1f9d72", "#d1447e", "#8458d6", "#b99a0e", "#18a0bf", "#7b6a5d")


class Patch(NamedTuple):
    """A cluster on the map: its documents with their titles, and where its number goes."""

    dots: list[tuple[float, float, str]]
    caption: tuple[float, float]


def write_cluster_page(
    file: BinaryIO, summary: Summary, points: F32x2, assignments: Index, titles: list[str]
) -> None:
    """Write the page. `points` (on any scale), `assignments` and `titles` are of a sample of documents."""
    places, patches = _placed(points), {}
    for cluster in summary.clusters:
        if len(own := np.flatnonzero(assignments == cluster.number)):
            dots = [(x, y, titles[n]) for n, (x, y) in zip(own.tolist(), places[own].tolist(), strict=True)]
            patches[cluster.number] = Patch(dots, _above(places[own]))
    scores = {candidate.k: candidate.score for candidate in summary.candidates}
    page = render(
        "clusters.html",
        summary=summary,
        names=dict(enumerate(cluster_names(summary), 1)),
        patches=patches,
        sampled=len(places),
        size=MAP_SIZE,
        colours={cluster.number: _colour(cluster.number - 1) for cluster in summary.clusters},
        candidates=candidates_chart(scores, len(summary.clusters)) if len(scores) > 1 else None,
    )
    file.write(page)


def _placed(points: F32x2) -> np.ndarray:
    """Fill the map. A few far points are drawn at its edge, so that they do not squeeze the rest together."""
    if not len(points):
        return np.empty((0, 2))
    values = np.nan_to_num(points.astype(np.float64), posinf=0, neginf=0)
    low, high = np.quantile(values, [0.002, 0.998], axis=0)
    shares = np.divide(values - low, high - low, out=np.full(values.shape, 0.5), where=high > low).clip(0, 1)
    return (_MARGIN + shares * (np.array(MAP_SIZE) - 2 * _MARGIN)).round(1)


def _above(places: np.ndarray) -> tuple[float, float]:
    """Place a caption where it hides no tight cluster, and near the middle of a loose one."""
    x, y = np.median(places, axis=0).tolist()
    return round(x, 1), round(max(float(np.quantile(places[:, 1], 0.05)), y - 50) - 13, 1)


def _colour(n: int) -> str:
    """Pick a colour: from the palette, and past it hues a golden angle apart."""
    return _COLOURS[n] if n < len(_COLOURS) else f"hsl({n * 137.508 % 360:.0f} 60% {36 + n % 3 * 8}%)"
