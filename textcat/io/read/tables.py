"""Documents from rows of cells: CSV, TSV and worksheets."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import Any

from textcat.data.document import Document
from textcat.errors import InputError, TextcatError
from textcat.io.read.cells import RowReader, as_string
from textcat.io.read.columns import SAMPLE_ROWS, Start, find_start, header_row, label_hint
from textcat.io.read.delimited import EXCEL_SEPARATOR, Rows, find_dialect, read_rows
from textcat.io.read.source import Job, Part, Table
from textcat.io.read.stream import Stream
from textcat.notices import plural
from textcat.options.reading import ReadOptions


class Grid:
    """A table whose first rows have been looked at."""

    def __init__(self, blocks: Iterable[Rows], table: Table, name: str, options: ReadOptions, live: bool):
        self.table, self.name = table, name
        self.sample: list[list[str]] = []
        blocks, seen = iter(blocks), []
        for block in blocks:
            seen.append(block)
            for row in self._filled(block.rows):
                self.sample.append(list(map(as_string, row)))
                if len(self.sample) == SAMPLE_ROWS:
                    break
            settled = options.no_header and options.text_column
            if len(self.sample) == SAMPLE_ROWS or (live and self.sample and settled):
                break
            if live and header_row(self.sample, options) is not None:
                break
        self._blocks = chain(seen, blocks)

    def rows(self, skip: int, names: Sequence[str] | None) -> Iterator[tuple[Rows, list[list[Any]]]]:
        """Each block with its rows of data, all of one width."""
        width = len(names or self.sample[0])
        for block in self._blocks:
            rows = self._filled(block.rows)
            rows, skip = rows[skip:], max(0, skip - len(rows))
            if set(map(len, rows)) - {width}:
                for row in rows:
                    self._fit(row, width, names, block)
            if names and width > 1 and names in rows:  # tables joined by `cat` repeat their header
                rows = [row for row in rows if row != names]
            yield block, rows

    def place(self, block: Rows, row: list[Any]) -> str:
        if self.table.format == "xlsx":
            return f"{self.name}, row {block.line + [other is row for other in block.rows].index(True)}"
        return f"{self.name}, line {block.line_of(row)}"

    def _filled(self, rows: list[list[Any]]) -> list[list[Any]]:
        """Without the rows of padding. In a table of one column, a quoted empty cell is a document."""
        return [row for row in rows if row and (str(row[0]).strip() or self._counts(row))]

    def _counts(self, row: list[Any]) -> bool:
        lone = row == [""] and self.sample and len(self.sample[0]) == 1
        return bool(lone) or any(str(cell).strip() for cell in row)

    def _fit(self, row: list[Any], width: int, names: Sequence[str] | None, block: Rows) -> None:
        """Forgive empty cells at the end of a row or of the header, and nothing else."""
        if not "".join(row[width:]).strip() and not "".join((names or "?" * width)[len(row) :]).strip():
            row[:] = row[:width] + [""] * (width - len(row))
            return
        raise InputError(
            f"{self.place(block, row)}: {plural(len(row), 'cell')} where the table has {width}, with "
            f"{self.table.delimiter!r} between them; mend the row, or give --delimiter or --quote"
        )


def open_grid(stream: Stream, format: str, options: ReadOptions) -> Grid:
    table = find_dialect(stream, format, options)
    return Grid(
        read_rows(_below_separator(stream), table, stream.name), table, stream.name, options, stream.live
    )


def _below_separator(stream: Stream) -> Iterator[tuple[int, str]]:
    for line, text in stream.texts():
        if line == 1 and EXCEL_SEPARATOR.match(text[: text.find("\n")]):
            line, text = 2, text.partition("\n")[2]
        if text:
            yield line, text


def read_grid(grid: Grid, job: Job) -> Part:
    if not grid.sample:
        return Part([], blank=True)
    start = find_start(grid.sample, job.options, grid.name)
    grid.table.names = start.names
    hint = label_hint(start.names or grid.sample[0])
    label = start.layout.label
    part = Part(_documents(grid, start, job), labelled=label is not None, hint=hint, table=grid.table)
    part.label_column = start.names[label] if start.names and label is not None else None
    return part


def _documents(grid: Grid, start: Start, job: Job) -> Iterator[list[Document]]:
    reader = RowReader(grid.table, job)
    for block, rows in grid.rows(start.skip, start.names):
        yield reader.read(rows, *start.layout, lambda row: grid.place(block, row))  # noqa: B023


@contextmanager
def library_errors(name: str, kind: str) -> Iterator[None]:
    """Turn whatever a library raises on bad bytes into an InputError. Rust's panic is no Exception."""
    try:
        yield
    except (TextcatError, MemoryError, KeyboardInterrupt, SystemExit, GeneratorExit):
        raise
    except BaseException as error:
        cause = " ".join(str(error).split())[:200]
        raise InputError(f"{name} is not a readable {kind} ({cause}); save it again, or as CSV") from None
