"""Tables for a terminal."""

import unicodedata
from bisect import bisect_left
from collections.abc import Collection, Iterable, Sequence

import numpy as np

Cell = str | int | float | np.float32 | None

_ESCAPED = ("Cc", "Cs", "Zl", "Zp")
_REORDERING = frozenset("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")


def draw_table(
    header: Sequence[str], rows: Iterable[Sequence[Cell]], *, right: Collection[int] = (), widest: int = 60
) -> list[str]:
    """Draw the lines of a table, and of its header if any. Longer text than `widest` is cut short.

    Columns that hold a number, and those numbered in `right`, are aligned to the right.
    """
    return Layout(right, widest).draw([header, *rows] if header else rows)


class Layout:
    """The columns of a table that is drawn a few rows at a time. A column widens when it must."""

    def __init__(self, right: Collection[int] = (), widest: int = 60) -> None:
        self.widths: dict[int, int] = {}
        self._right, self._widest = set(right), widest

    def draw(self, rows: Iterable[Sequence[Cell]]) -> list[str]:
        return ["  ".join(line).rstrip() for line in self.pad(rows)]

    def pad(self, rows: Iterable[Sequence[Cell]]) -> list[list[str]]:
        """Spell each cell, and fill it to its column's width."""
        rows = list(rows)
        self._right |= {n for row in rows for n, cell in enumerate(row) if not isinstance(cell, str | None)}
        lines = [[clip(_spell(cell), self._widest) for cell in row] for row in rows]
        for n, column in enumerate(zip(*lines, strict=True)):
            self.widths[n] = max(self.widths.get(n, 0), *map(width, column))
        return [[self._fill(n, text) for n, text in enumerate(line)] for line in lines]

    def _fill(self, column: int, text: str) -> str:
        room = " " * (self.widths[column] - width(text))
        return room + text if column in self._right else text + room


def start_of(text: str, columns: int) -> str:
    """The start of a text, on one line of at most so many columns."""
    line = printable(" ".join(text.split(maxsplit=columns)[:columns])[: 4 * columns])
    if width(line) <= columns:
        return line
    return line[: bisect_left(range(len(line)), columns, key=lambda n: width(line[: n + 1]))] + "…"


def printable(text: str) -> str:
    """Escape each character that would steer a terminal."""
    if text.isprintable():
        return text
    return "".join(
        ascii(c)[1:-1] if unicodedata.category(c) in _ESCAPED or c in _REORDERING else c for c in text
    )


def width(text: str) -> int:
    """Count the columns that printable text takes."""
    if text.isascii():
        return len(text)
    spacing = (c for c in text if unicodedata.category(c) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in spacing)


def clip(text: str, widest: int) -> str:
    """Cut text to `widest` columns. The middle goes, since names often differ only at the end."""
    if width(text) <= widest:
        return text
    start, end = text[: widest * 2 // 3], text[len(text) - widest // 3 :]
    while width(start) + width(end) >= widest:
        start, end = (start[:-1], end) if len(start) > 2 * len(end) else (start, end[1:])
    return f"{start}…{end}"


def _spell(cell: Cell) -> str:
    if isinstance(cell, str):
        return printable(cell)
    return "" if cell is None else f"{cell:,}" if isinstance(cell, int) else f"{cell:.3f}"
