"""The geometry of the pages' charts. The templates draw them as SVG."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from textcat.metrics.confidence import Curve, Reliability
from textcat.report.tables import clip, width

LEFT, TOP, WIDTH, HEIGHT = 52, 14, 430, 240
MOST_POINTS = 300


class Axis(NamedTuple):
    title: str
    ticks: Sequence[float]
    """Rising; the first and last are the axis's ends."""
    spelling: str = "{:.0%}"

    def share(self, value: float) -> float:
        low, high = self.ticks[0], self.ticks[-1]
        return min(1.0, max(0.0, (value - low) / (high - low)))


class Dot(NamedTuple):
    x: float
    y: float
    radius: float
    note: str
    caption: str = ""


class Chart(NamedTuple):
    """Points are in the axes' own units."""

    across: Axis
    up: Axis
    line: list[tuple[float, float]]
    dots: list[Dot]
    diagonal: bool = False

    def x(self, value: float) -> float:
        return round(LEFT + WIDTH * self.across.share(value), 1)

    def y(self, value: float) -> float:
        return round(TOP + HEIGHT * (1 - self.up.share(value)), 1)


def coverage_chart(curve: Curve, precisions: Sequence[float]) -> Chart:
    """Draw precision against coverage. The first hundredth of the answers is too few to draw."""
    coverage = curve.covered / curve.documents
    steady = np.flatnonzero(coverage >= 0.01 * coverage.max(initial=0))
    drawn = steady[np.unique(np.linspace(0, len(steady) - 1, min(len(steady), MOST_POINTS)).astype(int))]
    line = list(zip(coverage[drawn].tolist(), curve.precision[drawn].tolist(), strict=True))
    cuts = {advice.min_score: advice for advice in map(curve.advice, precisions)}
    dots = [
        Dot(cut.coverage, cut.precision, 4.5, f"--min-score {cut.min_score:g}", f"{cut.target:.0%}")
        for cut in cuts.values()
        if cut.precision is not None
    ]
    lowest = min([0.96, *(precision for _, precision in line)])
    return Chart(Axis("coverage", ticks(0, 1)), Axis("precision", ticks(lowest, 1)), line, dots)


def calibration_chart(bins: Reliability) -> Chart:
    most = bins.counts.max(initial=1)
    dots = [
        Dot(
            score,
            right,
            round(2.5 + 7 * math.sqrt(count / most), 1),
            f"{count:,} at {score:.2f}: {right:.1%} right",
        )
        for count, score, right in zip(*(column.tolist() for column in bins), strict=True)
    ]
    axes = Axis("score", ticks(0, 1), "{:.1f}"), Axis("share that is right", ticks(0, 1))
    return Chart(*axes, [], dots, diagonal=True)


def candidates_chart(scores: dict[int, float], chosen: int) -> Chart:
    dots = [
        Dot(k, score, 6 if k == chosen else 3, f"{k}: {score:.3f}", str(k) if k == chosen else "")
        for k, score in scores.items()
    ]
    across = Axis("clusters", ticks(0, max(5, *scores)), "{:g}")
    return Chart(
        across,
        Axis("score", ticks(min(scores.values()), max(scores.values())), "{:g}"),
        list(scores.items()),
        dots,
    )


MOST_METHODS = 30
_LONGEST_METHOD = 64


class Method(NamedTuple):
    name: str
    mean: float
    deviation: float
    folds: list[float]
    worse: bool


class MethodsChart(NamedTuple):
    """A line for each method. Its marks are in the axis's own units."""

    across: Axis
    methods: list[Method]
    left: int
    """The room for the names."""

    def x(self, value: float) -> float:
        return round(self.left + (1010 - self.left) * self.across.share(value), 1)


def methods_chart(methods: list[Method], title: str) -> MethodsChart:
    """Draw the first few methods, which come best first."""
    shown = [each._replace(name=clip(each.name, _LONGEST_METHOD)) for each in methods[:MOST_METHODS]]
    values = [value for each in shown for value in each.folds]
    low, high = min(values), max(values)
    across = Axis(title, ticks(low if low < high else max(0, low - 0.1), high), "{:g}")
    return MethodsChart(across, shown, 24 + 8 * max(width(each.name) for each in shown))


def ticks(low: float, high: float) -> list[float]:
    """Choose about five round numbers that enclose the range."""
    high = high if high > low else low + 1
    power = 10.0 ** math.floor(math.log10((high - low) / 5))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor * 5.001 >= high - low)
    first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
    return [round(n * step, 12) for n in range(first, max(last, first + 1) + 1)]


CrossTable = Mapping[str, Mapping[str, int]]

MOST_CELLS = 3000
_GRID = 460
_LONGEST_NAME = 26


class Cell(NamedTuple):
    x: int
    y: int
    documents: int
    strength: float
    agrees: bool
    note: str


class HeatMap(NamedTuple):
    rows: list[str]
    columns: list[str]
    cells: list[Cell]
    side: int
    font: int
    left: int
    top: int

    @property
    def size(self) -> tuple[int, int]:
        """With room for the last column's slanting name."""
        return self.left + self.side * len(self.columns) + self.top // 2, self.top + self.side * len(
            self.rows
        ) + 2


def heat_map(
    table: CrossTable, rows: Sequence[str], columns: Sequence[str], sizes: Mapping[str, int], *, square: bool
) -> HeatMap:
    """Lay out a table. Colour goes by a cell's share of its row. A `square` one has classes on both sides."""
    side = min(76, max(13, _GRID // max(len(columns), len(rows) // 2, 1)))
    font, places = min(13, max(10, side * 3 // 5)), {name: n for n, name in enumerate(columns)}
    row_names, column_names = ([clip(name, _LONGEST_NAME) for name in names] for names in (rows, columns))
    left = 12 + round(0.62 * font * max(map(width, row_names)))
    top = 20 + round(0.54 * font * max(map(width, column_names)))
    cells = [
        Cell(
            left + side * places[column],
            top + side * n,
            count,
            round(0.1 + 0.9 * math.sqrt(min(1, count / sizes[row])), 2),
            row == column or not square,
            f"{clip(row, 80)} → {clip(column, 80)}: {count:,}",
        )
        for n, row in enumerate(rows)
        for column, count in table.get(row, {}).items()
        if column in places
    ]
    return HeatMap(
        row_names,
        column_names,
        sorted(cells, key=lambda cell: -cell.documents)[:MOST_CELLS],
        side,
        font,
        left,
        top,
    )
