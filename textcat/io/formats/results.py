"""Result tables, written and read back: TSV, CSV or JSON Lines, alone or beside the user's own columns."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from typing import Any, NamedTuple

from textcat.data.document import Document, Labels
from textcat.errors import InputError, UsageError
from textcat.io import limits
from textcat.io.formats.failure import cut_off
from textcat.io.read.cells import CellError, as_labels, as_name, spelled_list
from textcat.io.read.columns import TEXTS, find_label_and_id, plain
from textcat.io.read.delimited import DELIMITERS, split_header
from textcat.io.read.detect import first_object
from textcat.io.read.plain import split_lines
from textcat.io.read.records import json_lines
from textcat.io.read.source import RowOrigin, Table
from textcat.io.read.stream import Stream
from textcat.io.read.tables import open_grid
from textcat.io.write.atomic import is_direct
from textcat.io.write.sink import Sink, open_sink
from textcat.io.write.tables import (
    OwnRows,
    defuse,
    delimited_lines,
    escape,
    format_of,
    json_lines_of,
    needs_escape,
    restore,
    result_cell,
    result_column,
    rounded,
    table_lines,
    unescape,
)
from textcat.options.reading import ReadOptions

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
        spell = _csv_column if self._format == "csv" else _tsv_column
        header = [] if self._started else [list(spell(self._columns))]
        table = [*header, *zip(*map(spell, zip(*rows, strict=True)), strict=True)]
        if self._format == "csv":
            return delimited_lines(table)
        return "\n".join([*map("\t".join, table), ""]).encode()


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
    return map(defuse, result_column(cells))


def _free_names(added: tuple[str, ...], own: tuple[str, ...]) -> list[str]:
    """`predicted` and `score`, or `predicted_2` and `score_2` where the user has such columns already."""
    taken = set(map(plain, own))
    return [
        next(free for n in count(1) if (free := f"{name}_{n}" if n > 1 else name) not in taken)
        for name in added
    ]


PlacedRow = tuple[dict[str, Any], str]
"""Cells by name, and where they were found."""


@dataclass
class Results:
    name: str
    kind: str = "classes"
    multilabel: bool = False
    ids: list[str] = field(default_factory=list)
    predicted: list[Labels] = field(default_factory=list)
    scores: list[tuple[float, ...]] = field(default_factory=list)
    truths: list[Labels] | None = None


class Columns(NamedTuple):
    names: list[str]
    delimiter: str | None
    """None for JSON Lines."""
    answer: str
    score: str
    kept: bool
    """The answers were added to the user's own table."""


def result_columns(stream: Stream) -> Columns | None:
    """The columns, if the first line is that of a result table."""
    if (record := first_object(stream)) is not None:
        return _recognise(list(record), None)
    line = stream.first_line()[: limits.SAMPLE_BYTES].decode(errors="replace")
    found = (
        _recognise(split_header(line, delimiter), delimiter) for delimiter in DELIMITERS if delimiter in line
    )
    return next(filter(None, found), None)


def read_results(stream: Stream, columns: Columns, options: ReadOptions) -> Results:
    stream.as_text(ReadOptions(encoding_errors=options.encoding_errors))
    results = Results(stream.name, "clusters" if columns.answer.startswith("cluster") else "classes")
    id, truth = _id_and_truth(columns, options, stream.name)
    results.truths = None if truth is None else []
    ranked = "rank" in (
        columns.names[columns.names.index(columns.answer) - 1 :] if columns.kept else columns.names
    )
    spelled = columns.delimiter is not None
    for row, place in _rows(stream, columns, options):
        try:
            if ranked and as_name(row["rank"]) not in ("1", ""):
                continue
            score = spelled_list(row[columns.score]) if spelled else row[columns.score]
            many = isinstance(score, list)
            results.multilabel |= many
            results.scores.append(tuple(map(_score, score if many else [score] * (score not in ("", None)))))
            results.predicted.append(as_labels(row[columns.answer], None, spelled and many))
            results.ids.append(as_name(row.get(id)) if id else str(len(results.ids) + 1))
            if truth and results.truths is not None:
                separator = options.label_separator if columns.kept else None
                listed = spelled and (columns.kept or _holds_list(truth, row[truth]))
                results.truths.append(as_labels(row.get(truth), separator, listed))
        except (KeyError, CellError) as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else error
            raise InputError(f"{place} is no proper row of results: {cause}") from None
    return results


def _recognise(names: list[str], delimiter: str | None) -> Columns | None:
    def last(pattern: str) -> str | None:
        return next((name for name in reversed(names) if re.fullmatch(pattern, name)), None)

    answer, score = last(r"(predicted|cluster)(_\d+)?"), last(r"score(_\d+)?|scores")
    if score is None:
        return None
    own = last("labels?|cluster")
    textless = not set(map(plain, names)) & set(TEXTS)
    if own and answer in (None, own) and names[0] == "id" and names.index(own) < 3 and textless:
        return Columns(names, delimiter, own, score, kept=False)
    return Columns(names, delimiter, answer, score, kept=True) if answer else None


def _id_and_truth(columns: Columns, options: ReadOptions, name: str) -> tuple[str | None, str | None]:
    if not columns.kept:
        return "id", next((truth for truth in ("truth", "truths") if truth in columns.names), None)
    label, id = find_label_and_id(columns.names, options, name)
    return (None if id is None else columns.names[id], None if label is None else columns.names[label])


def _holds_list(column: str, cell: str) -> bool:
    """`truth` holds one where a document has several labels though the model gives one."""
    return column in ("labels", "scores", "truths") or (column == "truth" and cell.startswith('["'))


def _score(cell: Any) -> float:
    try:
        score = float(cell.replace(",", ".") if isinstance(cell, str) else cell)
    except (ValueError, TypeError):
        score = math.nan
    if not math.isfinite(score):
        raise CellError(f"the score {cell!r} is not a number")
    return score


def _rows(stream: Stream, columns: Columns, options: ReadOptions) -> Iterator[PlacedRow]:
    if columns.delimiter is None:
        yield from _json_rows(stream)
        return
    if columns.delimiter == "\t" and not columns.kept:
        yield from _escaped_rows(stream, columns.names)
    else:
        yield from _quoted_rows(stream, columns, options)
    if stream.unfinished:
        raise cut_off(stream.name)


def _json_rows(stream: Stream) -> Iterator[PlacedRow]:
    for block in json_lines(stream):
        for number, record in enumerate(block.objects(), block.first):
            yield record, f"{stream.name}, line {number}"


def _escaped_rows(stream: Stream, names: Sequence[str]) -> Iterator[PlacedRow]:
    for first, lines in split_lines(stream):
        if stream.unfinished:
            return
        for number, line in enumerate(lines, first):
            cells = line.split("\t")
            if not line.strip() or cells == names:
                continue
            if len(cells) != len(names):
                raise InputError(f"{stream.name}, line {number}: {len(cells)} cells, not {len(names)}")
            if "\\" in line:
                cells = [
                    c if _holds_list(name, c) else unescape(c) for name, c in zip(names, cells, strict=True)
                ]
            yield dict(zip(names, cells, strict=True)), f"{stream.name}, line {number}"


def _quoted_rows(stream: Stream, columns: Columns, options: ReadOptions) -> Iterator[PlacedRow]:
    quote = options.quote if columns.kept else '"'
    dialect = ReadOptions(text_column=(columns.score,), delimiter=columns.delimiter, quote=quote)
    grid = open_grid(stream, "csv", dialect)
    names = [restore(name.strip()) for name in grid.sample[0]]
    number = 0
    for _, rows in grid.rows(1, grid.sample[0]):
        for cells in rows:
            number += 1
            restored = cells if columns.delimiter == "\t" else map(restore, cells)
            yield dict(zip(names, restored, strict=True)), f"{stream.name}, row {number}"
