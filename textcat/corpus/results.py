"""Writes result tables: TSV, CSV or JSON Lines, alone or added to the user's own columns."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from typing import Any

from textcat.corpus.columns import plain
from textcat.corpus.parts import RowOrigin, Table
from textcat.corpus.rows_out import OwnRows, format_of, json_lines_of, table_lines
from textcat.corpus.sink import Sink, open_sink
from textcat.corpus.spelling import defuse, escape, needs_escape, quoter, result_cell, result_column, rounded
from textcat.document import Document
from textcat.errors import UsageError
from textcat.store.atomic import is_direct

Row = Sequence[Any]

_BESIDE_OWN_COLUMNS = {"label": "predicted", "labels": "predicted", "scores": "score"}
_IN_OWN_COLUMNS = ("id", "truth", "truths")


class ResultWriter:
    def __init__(self, sink: Sink, columns: Sequence[str], format: str | None) -> None:
        self._sink, self._columns, self._format = sink, list(columns), format
        self._started = False

    def write(self, rows: Iterable[Row], documents: Sequence[Document] | None = None) -> None:
        """`documents`, one for each row, are needed for --keep-columns only."""
        if rows := list(rows):
            self._sink.write(self._lines(rows, documents or ()))
            self._started = True

    def write_header_if_empty(self, _own: Table | None = None) -> None:
        if not self._started:
            self._sink.write(ResultWriter._lines(self, [], ()))

    def _lines(self, rows: list[Row], documents: Sequence[Document]) -> bytes:
        if self._format == "jsonl":
            return json_lines_of([dict(zip(self._columns, map(rounded, row), strict=True)) for row in rows])
        delimiter, spell = (",", _csv_column) if self._format == "csv" else ("\t", _tsv_column)
        lines = [] if self._started else [delimiter.join(spell(self._columns))]
        lines += map(delimiter.join, zip(*map(spell, zip(*rows, strict=True)), strict=True))
        return "\n".join([*lines, ""]).encode()


class _KeptColumnsWriter(ResultWriter):
    _own: OwnRows

    def write_header_if_empty(self, own: Table | None = None) -> None:
        if self._started or own is None or own.names is None or self._format == "jsonl":
            super().write_header_if_empty()
            return
        self._start([Document("", (), "", RowOrigin(own, own.names))])
        self._sink.write(self._table([]))

    def _lines(self, rows: list[Row], documents: Sequence[Document]) -> bytes:
        if not self._started:
            self._start(documents)
        pairs = [
            (document, [row[n] for n in self._kept]) for row, document in zip(rows, documents, strict=True)
        ]
        if self._format == "jsonl":
            return json_lines_of([self._record(*pair) for pair in pairs])
        return self._table(pairs)

    def _table(self, pairs: list[tuple[Document, list[Any]]]) -> bytes:
        dialect = self._own.dialect(self._format)
        if dialect.format == "tsv":  # a file's text goes on one line, for the tools that read TSV by lines
            pairs = [(d._replace(text=" ".join(d.text.split())), added) for d, added in pairs]
        table = [[*self._own.cells(document), *map(result_cell, added)] for document, added in pairs]
        if self._own.has_header and not self._started:
            table.insert(0, [*self._own.names, *_free_names(self._added, tuple(self._own.names))])
        return table_lines(table, dialect, first=not self._started, defused=dialect.format == "csv")

    def _start(self, documents: Sequence[Document]) -> None:
        self._own = OwnRows(documents, labelled=bool({"truth", "truths"} & set(self._columns)))
        self._kept = [n for n, name in enumerate(self._columns) if name not in _IN_OWN_COLUMNS]
        self._added = tuple(_BESIDE_OWN_COLUMNS.get(self._columns[n], self._columns[n]) for n in self._kept)
        if self._format is None and self._own.table.format in ("json", "jsonl"):
            self._format = "jsonl"

    def _record(self, document: Document, added: list[Any]) -> dict[str, Any]:
        record = self._own.record(document)
        return record | dict(zip(_free_names(self._added, tuple(record)), map(rounded, added), strict=True))


def result_format(output: str | None, as_json: bool = False) -> str | None:
    """Ask before long work, since it refuses a name that promises another kind of file."""
    format = "jsonl" if as_json or format_of(output) == "json" else format_of(output)
    if format not in (None, "csv", "tsv", "jsonl"):
        raise UsageError(
            f"results cannot be written as {output}; give a name that ends in .csv, .tsv or .jsonl"
        )
    return format


@contextmanager
def open_results(
    output: str | None,
    columns: Sequence[str],
    *,
    as_json: bool = False,
    keep_columns: bool = False,
    live: bool = True,
    own: Table | None = None,
) -> Iterator[ResultWriter]:
    """With `live=False` (the input's own `live`), a reader can tell even when this writer was killed.

    `own` is the input's table, whose header --keep-columns writes even if it has no rows.
    """
    format = result_format(output, as_json)
    with open_sink(output, live=live) as sink:
        writer = (_KeptColumnsWriter if keep_columns else ResultWriter)(sink, columns, format)
        yield writer
        if not is_direct(output):
            writer.write_header_if_empty(own)


def _tsv_column(cells: Sequence[Any]) -> Iterable[str]:
    """JSON has escaped its own tabs and line ends, and stays JSON."""
    spelled = result_column(cells)
    if not needs_escape("".join(spelled)):
        return spelled
    return [
        text if isinstance(cell, list | tuple) else escape(text)
        for cell, text in zip(cells, spelled, strict=True)
    ]


def _csv_column(cells: Sequence[Any]) -> Iterable[str]:
    spelled, quote = result_column(cells), quoter(",", '"')
    safe = {text: quote(defuse(text)) for text in set(spelled)}
    return map(safe.__getitem__, spelled)


def _free_names(added: tuple[str, ...], own: tuple[str, ...]) -> list[str]:
    """`predicted` and `score`, or `predicted_2` and `score_2` where the user has such columns already."""
    taken = set(map(plain, own))
    return [
        next(free for n in count(1) if (free := f"{name}_{n}" if n > 1 else name) not in taken)
        for name in added
    ]
