"""The one path from a table's rows to documents, and the grid of rows that CSV, TSV and worksheets share."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain, repeat
from operator import itemgetter
from typing import Any, NamedTuple

from textcat.data.document import Document
from textcat.errors import InputError, TextcatError
from textcat.io.read.cells import CellError, Column, as_name, as_string, as_text, convert_cells
from textcat.io.read.columns import Layout, fit_to_columns, listing, plain
from textcat.io.read.delimited import EXCEL_SEPARATOR, Rows, find_dialect, read_rows
from textcat.io.read.header import SAMPLE_ROWS, TITLE_ROWS, find_start, header_row
from textcat.io.read.label_cells import LabelColumns
from textcat.io.read.source import Job, Part, RowOrigin, Table, documents
from textcat.io.read.stream import Stream
from textcat.notices import plural
from textcat.options.reading import ReadOptions


class Block(NamedTuple):
    """Consecutive rows of data, as lists or as dicts."""

    rows: list[Any]
    column: Column
    place: Callable[[Any, int | None], str]
    """Says where a row is, or its cell in a column."""


def read_table(
    blocks: Iterable[Block], table: Table, names: Sequence[str], layout: Layout, job: Job, sample: Column
) -> Part:
    """Turn a table of any format into documents. `sample` gives the first rows, for a hint."""
    typed_by_hand = table.format in ("csv", "tsv", "xlsx")
    labels = LabelColumns(names, job.options, "", typed_by_hand, layout.labels)

    def convert(block: Block, done: int) -> list[Document]:
        texts = [_strings(block.column, n, as_text) for n in layout.texts]
        ids = [""] if layout.id is None else _strings(block.column, layout.id, as_name)
        ids = list(map(str.strip, ids)) if typed_by_hand else ids
        if not all(ids):
            numbers = job.numbers(done, len(block.rows))
            ids = numbers if layout.id is None else [a or b for a, b in zip(ids, numbers, strict=True)]
        return documents(
            ids,
            labels.read(block.column) if labels else repeat(()),
            texts[0] if len(texts) == 1 else map("\n".join, zip(*texts, strict=True)),
            map(RowOrigin, repeat(table), block.rows) if job.origins else None,
        )

    def batches() -> Iterator[list[Document]]:
        done = 0
        for block in blocks:
            try:
                batch = convert(block, done)
            except CellError as error:
                raise InputError(f"{block.place(block.rows[error.row], error.column)}: {error}") from None
            yield batch
            done += len(batch)

    text_columns = tuple(dict.fromkeys(names[n] for n in layout.texts))
    return Part(
        batches(),
        labelled=bool(labels),
        hint=labels.hint(names, sample),
        label_column=(names[layout.labels[0]] or None) if labels else None,
        text_columns=text_columns if all(text_columns) else (),
        table=table,
    )


def constants_for(names: Iterable[str], job: Job) -> dict[str, str]:
    """The job's constant columns, except those that the table has itself."""
    own = set(map(plain, names))
    return {key: value for key, value in job.constants if plain(key) not in own}


def cells_of(rows: Sequence[Any], key: Any) -> list[Any]:
    return list(map(itemgetter(key), rows))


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

    def fit(self, job: Job) -> Job:
        """Apply the job's preferred columns, if one of the first rows names them."""
        fitted = (fit_to_columns(job, row) for row in self.sample[:TITLE_ROWS])
        return next((each for each in fitted if each.options != job.options), job)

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

    def place(self, block: Rows, row: list[Any], column: int | None = None) -> str:
        if self.table.format != "xlsx":
            return f"{self.name}, line {block.line_of(row)}"
        number = block.line + [other is row for other in block.rows].index(True)
        return (
            f"{self.name}, row {number}"
            if column is None
            else f"{self.name}, cell {_letters(column)}{number}"
        )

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
    job = grid.fit(job)
    header = header_row(grid.sample, job.options)
    constants = constants_for(() if header is None else grid.sample[header], job)
    start = find_start(grid.sample, job.options, grid.name, list(constants))
    names = [*(start.names or [""] * len(grid.sample[0])), *constants]
    grid.table.names = start.names and names

    def blocks() -> Iterator[Block]:
        for block, rows in grid.rows(start.skip, start.names):
            for row in rows if constants else ():
                row += constants.values()
            yield Block(rows, partial(cells_of, rows), partial(grid.place, block))

    def sample(n: int) -> list[str]:
        return [row[n] for row in grid.sample[start.skip :] if n < len(row)]

    part = read_table(blocks(), grid.table, names, start.layout, job, sample)
    if start.names is None:
        part.hint = f"give the number of the labels' column as --label-column ({listing(grid.sample[0])})"
    return part


@contextmanager
def library_errors(name: str, kind: str) -> Iterator[None]:
    """Turn whatever a library raises on bad bytes into an InputError. Rust's panic is no Exception."""
    try:
        yield
    except TextcatError, MemoryError, KeyboardInterrupt, SystemExit, GeneratorExit:
        raise
    except BaseException as error:
        cause = " ".join(str(error).split())[:200]
        raise InputError(f"{name} is not a readable {kind} ({cause}); save it again, or as CSV") from None


def _strings(column: Column, number: int, convert: Callable[[Any], str]) -> list[str]:
    cells = column(number)
    return cells if set(map(type, cells)) == {str} else convert_cells(cells, convert, number)


def _letters(column: int) -> str:
    """Name a column as a spreadsheet does: 0 is A, and 26 is AA."""
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)
