"""Result tables, written and read back: TSV, CSV, JSON Lines or .xlsx, alone or beside a user's columns."""

import csv
import math
import re
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, count
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import quote, unquote

from textcat.data.document import BATCH_DOCUMENTS, NO_LABEL, Document, Labels
from textcat.data.labels import separated
from textcat.errors import InputError
from textcat.io import limits
from textcat.io.formats.failure import cut_off
from textcat.io.read.cells import CellError, as_name, spelled_list
from textcat.io.read.columns import TEXTS, find_id, plain
from textcat.io.read.delimited import DELIMITERS, split_header
from textcat.io.read.detect import first_object
from textcat.io.read.label_cells import LabelColumns
from textcat.io.read.plain import split_lines
from textcat.io.read.records import json_lines
from textcat.io.read.source import Job, RowOrigin, Table
from textcat.io.read.stream import Stream
from textcat.io.read.tables import Grid, open_grid
from textcat.io.write.atomic import is_direct
from textcat.io.write.sink import Sink, open_sink
from textcat.io.write.tables import (
    OwnRows,
    defuse,
    delimited_lines,
    distinct_keys,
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

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from textcat.io.write.workbook import Sheet

Row = Sequence[Any]

MOST_SCORES = 20_000_000
"""Past this many cells, the columns of --all-scores are not read back."""

_BESIDE_OWN_COLUMNS = {"label": "predicted", "labels": "predicted", "scores": "score"}
_IN_OWN_COLUMNS = ("id", "truth", "truths")
_RESERVED = re.compile(
    r"(id|text|labels?|predicted|cluster|scores?|truths?|rank|runners_up|runner_up_scores|explanation)(_\d+)?"
)
_CLASS_PREFIX = re.compile(r"score(_\d+)?:")
_UNFIT_FOR_A_HEADER = re.compile(r"""^[\s']|[\s']$|[\x00-\x1f"\\]""")


class ResultWriter:
    """Writes rows that hold a cell for each of `columns`, and then one for each of `classes`."""

    def __init__(
        self,
        sink: Sink,
        sheet: Sheet | None,
        format: str | None,
        columns: Sequence[str],
        classes: Sequence[str],
    ) -> None:
        self._sink, self._sheet, self._format = sink, sheet, format
        self._columns, self._classes = list(columns), tuple(classes)
        self._header = [*columns, *_class_columns(self._classes, ())]
        self._started = False

    def write(self, rows: Iterable[Row], documents: Sequence[Document] | None = None) -> None:
        """`documents`, one for each row, are needed for --keep-columns only."""
        if rows := list(rows):
            self._write(rows, documents or ())
            self._started = True

    def write_header_if_empty(self, _own: Table | None = None) -> None:
        if not self._started:
            ResultWriter._write(self, [], ())
            self._started = True

    def _write(self, rows: list[Row], _documents: Sequence[Document]) -> None:
        header = [] if self._started else [self._header]
        if self._sheet:
            self._sheet.add(chain(header, map(self._workbook_row, rows)))
        elif self._format == "jsonl":
            self._sink.write(
                json_lines_of([dict(zip(self._header, map(rounded, row), strict=True)) for row in rows])
            )
        else:
            spell = _csv_column if self._format == "csv" else _tsv_column
            table = [*map(list, map(spell, header)), *zip(*map(spell, zip(*rows, strict=True)), strict=True)]
            self._sink.write(delimited_lines(table) if self._format == "csv" else _tsv_lines(table))

    def _workbook_row(self, row: Row) -> list[Any]:
        cells = list(map(rounded, row))
        if self._columns[:2] == ["id", "cluster"] and cells[1]:
            cells[1] = int(cells[1])
        return cells


class _KeptColumnsWriter(ResultWriter):
    _own: OwnRows

    def write_header_if_empty(self, own: Table | None = None) -> None:
        if self._started or own is None or own.names is None or self._format == "jsonl":
            super().write_header_if_empty()
            return
        self._start([Document("", (), "", RowOrigin(own, own.names))])
        self._write_table([])

    def _write(self, rows: list[Row], documents: Sequence[Document]) -> None:
        if not self._started:
            self._start(documents)
        rows = list(map(self._workbook_row, rows)) if self._sheet else rows
        pairs = [
            (document, [row[n] for n in self._kept]) for row, document in zip(rows, documents, strict=True)
        ]
        if self._format == "jsonl":
            self._sink.write(json_lines_of([self._record(*pair) for pair in pairs]))
        else:
            self._write_table(pairs)

    def _write_table(self, pairs: list[tuple[Document, list[Any]]]) -> None:
        own, first = self._own, not self._started
        header = [[*own.names, *self._names_beside(own.names)]] if own.has_header and first else []
        if self._sheet:
            self._sheet.add(
                chain(header, ([*own.typed_cells(document), *added] for document, added in pairs))
            )
            return
        dialect = own.dialect(self._format)
        if dialect.format == "tsv":  # a file's text goes on one line, for the tools that read TSV by lines
            pairs = [(d._replace(text=" ".join(d.text.split())), added) for d, added in pairs]
        table = header + [[*own.cells(document), *map(result_cell, added)] for document, added in pairs]
        self._sink.write(table_lines(table, dialect, first=first, defused=dialect.format == "csv"))

    def _start(self, documents: Sequence[Document]) -> None:
        self._own = OwnRows(documents, labelled=bool({"truth", "truths"} & set(self._columns)))
        self._kept = [n for n, name in enumerate(self._header) if name not in _IN_OWN_COLUMNS]
        self._added = tuple(_BESIDE_OWN_COLUMNS.get(n, n) for n in self._columns if n not in _IN_OWN_COLUMNS)
        if self._format is None and self._own.table.format in ("json", "jsonl"):
            self._format = "jsonl"

    def _names_beside(self, own: Iterable[str]) -> list[str]:
        own = tuple(own)
        return _free_names(self._added, own) + _class_columns(self._classes, own)

    def _record(self, document: Document, added: list[Any]) -> dict[str, Any]:
        record = self._own.record(document)
        return record | dict(zip(self._names_beside(record), map(rounded, added), strict=True))


@contextmanager
def open_results(
    output: str | None,
    columns: Sequence[str],
    *,
    classes: Sequence[str] = (),
    as_json: bool = False,
    keep_columns: bool = False,
    live: bool = True,
    own: Table | None = None,
) -> Iterator[ResultWriter]:
    """Open a table, in the format that its name asks for.

    With `live=False` (the input's own `live`), a reader can tell even when this writer was killed.
    `own` is the input's table, whose header --keep-columns writes even if it has no rows.
    """
    format = "jsonl" if as_json or format_of(output) == "json" else format_of(output)
    with open_sink(output, live=live) as sink, ExitStack() as scratch:
        sheet = None
        if format == "xlsx":
            from textcat.io.write.workbook import open_sheet

            sheet = scratch.enter_context(open_sheet())
        writer = (_KeptColumnsWriter if keep_columns else ResultWriter)(sink, sheet, format, columns, classes)
        yield writer
        if sheet or not is_direct(output):
            writer.write_header_if_empty(own)
        if sheet:
            sink.write(sheet.finish())


def _tsv_lines(table: Iterable[Iterable[str]]) -> bytes:
    return "\n".join([*map("\t".join, table), ""]).encode()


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


@lru_cache(maxsize=16)
def _free_names(added: tuple[str, ...], own: tuple[str, ...]) -> list[str]:
    """Name the added columns `predicted` and `score` or, where those are taken, `predicted_2` and so on."""
    taken = set(map(plain, own))
    return [
        next(free for n in count(1) if (free := f"{name}_{n}" if n > 1 else name) not in taken)
        for name in added
    ]


@lru_cache(maxsize=16)
def _class_columns(classes: tuple[str, ...], own: tuple[str, ...]) -> list[str]:
    """Name a column after each class: `NAME`, or `score:NAME` where that would pass for another column."""
    taken = set(map(plain, own))

    def column(name: str) -> str:
        if (
            _UNFIT_FOR_A_HEADER.search(name)
            or _CLASS_PREFIX.match(name)
            or _RESERVED.fullmatch(plain(name))
            or plain(name) in taken
        ):
            spelled = _UNFIT_FOR_A_HEADER.sub(lambda match: quote(match[0]), name.replace("%", "%25"))
            prefixed = (f"score_{n}:{spelled}" if n > 1 else f"score:{spelled}" for n in count(1))
            return next(free for free in prefixed if plain(free) not in taken)
        return name

    return list(map(column, classes))


def _class_of(column: str) -> str:
    return unquote(column[prefix.end() :]) if (prefix := _CLASS_PREFIX.match(column)) else column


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
    ranked: list[Labels] | None = None
    """For one label a document and --top: each document's labels, best first."""
    classes: list[str] | None = None
    all_scores: NDArray[Any] | None = None
    """Documents by `classes`, from --all-scores."""


class Columns(NamedTuple):
    names: list[str]
    delimiter: str | None
    """None for JSON Lines and workbooks."""
    answer: str
    score: str
    kept: bool
    """The answers were added to the user's own table."""


def result_columns(stream: Stream) -> Columns | None:
    """Find the columns, if the first line is that of a result table."""
    if (record := first_object(stream)) is not None:
        return _recognise(list(record), None, lambda: list(record.values()))
    line = stream.first_line()[: limits.SAMPLE_BYTES].decode(errors="replace")

    def recognise(delimiter: str) -> Columns | None:
        def first_row() -> list[str]:
            below = stream.peek(2 * limits.SAMPLE_BYTES).lstrip().partition(b"\n")[2].partition(b"\n")[0]
            start = below[: limits.SAMPLE_BYTES].decode(errors="replace").partition("\r")[0]
            return next(csv.reader([start], delimiter=delimiter))

        return _recognise(split_header(line, delimiter), delimiter, first_row)

    return next(filter(None, map(recognise, filter(line.__contains__, DELIMITERS))), None)


def read_results(stream: Stream, columns: Columns, options: ReadOptions) -> Results:
    stream.as_text(ReadOptions(encoding_errors=options.encoding_errors))
    if columns.delimiter is None:
        return _collect(_json_rows(stream), stream.name, columns, options, spelled=False)
    if columns.delimiter == "\t" and not columns.kept:
        header = stream.first_line().decode(errors="replace")  # whole, since classes may make it very long
        rows = _escaped_rows(stream, header.split("\t"))
    else:
        quote = options.quote if columns.kept else '"'
        dialect = ReadOptions(text_column=(columns.score,), delimiter=columns.delimiter, quote=quote)
        grid, read = open_grid(stream, "csv", dialect), str if columns.delimiter == "\t" else restore
        columns = columns._replace(names=[read(name.strip()) for name in grid.sample[0]])
        rows = _grid_rows(grid, read)
    return _collect(_unless_cut_off(rows, stream), stream.name, columns, options, spelled=True)


def read_workbook_results(stream: Stream, options: ReadOptions) -> Results:
    from textcat.io.read.workbook import workbook_grids

    grids = workbook_grids(stream, Job(options))
    sample = grids[0].sample if grids else []
    if not sample or not (
        columns := _recognise([name.strip() for name in sample[0]], None, lambda: sample[-1])
    ):
        raise InputError(
            f"{stream.name} holds no results of predict or cluster; "
            "to evaluate labelled documents, give --model FILE or --folds N"
        )
    rows = chain.from_iterable(_grid_rows(grid, lambda cell: cell) for grid in grids)
    return _collect(rows, stream.name, columns, options, spelled=True)


def _collect(
    rows: Iterator[PlacedRow], name: str, columns: Columns, options: ReadOptions, *, spelled: bool
) -> Results:
    """Gather the rows. Where lists are `spelled`, a cell holds them as JSON."""
    first = next(rows, None)
    classes = _classes_in(first[0], columns, options) if first else []
    results = Results(name, "clusters" if columns.answer.startswith("cluster") else "classes")
    truths = _Truths(columns, classes, options, name, spelled)
    rank = None if columns.kept else _last("rank", columns.names)
    runners_up = _last(r"runners_up(_\d+)?", columns.names[columns.names.index(columns.answer) :])
    ranked: list[Labels] = []
    all_scores = array("d")
    for row, place in chain([first] if first else [], rows):
        try:
            if rank and as_name(row[rank]) not in ("1", ""):
                ranked[-1:] = [each + _labels(row[columns.answer]) for each in ranked[-1:]]
                continue
            score = _unspelled(row[columns.score], spelled)
            many = isinstance(score, list)
            results.multilabel |= many
            results.scores.append(tuple(map(_score, score if many else [score] * (score not in ("", None)))))
            results.predicted.append(labels := _labels(_unspelled(row[columns.answer], spelled and many)))
            results.ids.append(as_name(row.get(truths.id)) if truths.id else str(len(results.ids) + 1))
            if rank or runners_up:
                ranked.append(labels + (_labels(_unspelled(row[runners_up], spelled)) if runners_up else ()))
            truths.add(row, place)
            if classes and len(all_scores) <= MOST_SCORES:
                all_scores.extend(map(_score, map(row.__getitem__, classes)))
        except (KeyError, CellError) as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else error
            raise InputError(f"{place} is no proper row of results: {cause}") from None
    results.truths, results.ranked = truths.read(), ranked or None
    if classes and len(all_scores) <= MOST_SCORES:
        import numpy as np

        results.classes = list(map(_class_of, classes))
        results.all_scores = np.frombuffer(all_scores).reshape(-1, len(classes))
    return results


def _last(pattern: str, names: Sequence[str]) -> str | None:
    return next((name for name in reversed(names) if re.fullmatch(pattern, name)), None)


def _recognise(names: list[str], delimiter: str | None, first_row: Callable[[], Row]) -> Columns | None:
    answer, score = _last(r"(predicted|cluster)(_\d+)?", names), _last(r"score(_\d+)?|scores", names)
    if score is None:
        return None
    own = _last("labels?|cluster", names)
    if own and answer in (None, own) and names[0] == "id" and names.index(own) < 3:
        texts = [n for n, name in enumerate(names) if plain(name) in TEXTS]
        # A class may be called `question` too, but then its column holds numbers.
        may_be_classes = "text" not in names and all(n > names.index(score) for n in texts)
        if not texts or (
            may_be_classes and all(_is_score(c) for n, c in enumerate(first_row()) if n in texts)
        ):
            return Columns(names, delimiter, own, score, kept=False)
    return Columns(names, delimiter, answer, score, kept=True) if answer else None


def _classes_in(row: dict[str, Any], columns: Columns, options: ReadOptions) -> list[str]:
    """Find the columns of --all-scores: those of scores that follow ours, if the answer is among them."""
    names, told = list(row), set(map(plain, options.named_columns if columns.kept else ()))
    after = names[names.index(columns.score) + 1 :] if columns.score in row else []
    found = [
        n for n in after if not _RESERVED.fullmatch(plain(n)) and plain(n) not in told and _is_score(row[n])
    ]
    answer = _unspelled(row.get(columns.answer), isinstance(_unspelled(row.get(columns.score), True), list))
    with suppress(CellError):
        if len(found) > 1 and set(_labels(answer)) <= set(map(_class_of, found)):
            return found
    return []


def _unspelled(cell: Any, spelled: bool) -> Any:
    return spelled_list(cell) if spelled and isinstance(cell, str) else cell


def _labels(cell: Any) -> Labels:
    """Read labels that textcat wrote, which are taken as they stand."""
    return tuple(filter(None, map(as_name, cell if isinstance(cell, list) else [cell])))


class _Truths:
    """Finds and gathers the true labels: in the `truth` that textcat wrote, or in the user's own columns."""

    def __init__(
        self, columns: Columns, classes: list[str], options: ReadOptions, place: str, spelled: bool
    ) -> None:
        self.id: str | None = "id"
        """The key of a row's id."""
        self._spelled, self._keys = spelled, distinct_keys(tuple(columns.names))
        self._truth = None if columns.kept else _last("truths?", columns.names)
        self._separator = options.label_separator
        self._own: LabelColumns | None = None
        self._labels: list[Labels] = []
        self._rows: list[PlacedRow] = []
        if columns.kept:
            skipped = set(classes)
            names = ["" if name in skipped else name for name in columns.names]
            id = find_id(names, options, place)
            self.id = None if id is None else self._keys[id]
            self._own = LabelColumns(names, options, place, spelled)

    def add(self, row: dict[str, Any], place: str) -> None:
        if self._truth:
            cell = row.get(self._truth)
            cell = _unspelled(cell, self._spelled and _holds_list(self._truth, str(cell)))
            self._labels.append(NO_LABEL if cell == [] else separated(_labels(cell), self._separator))
        elif self._own:
            self._rows.append((row, place))
            if len(self._rows) == BATCH_DOCUMENTS:
                self.read()

    def read(self) -> list[Labels] | None:
        """Give the labels so far; None if the table has no column of them."""
        rows, self._rows = self._rows, []
        if self._own and rows:
            try:
                self._labels += self._own.read(lambda n: [row.get(self._keys[n]) for row, _ in rows])
            except CellError as error:
                raise InputError(f"{rows[error.row][1]}: {error}") from None
        return self._labels if self._truth or self._own else None


def _holds_list(column: str, cell: str) -> bool:
    """Whether a cell is JSON. That of `truth` is for a document with several labels, or that none fits."""
    return column in ("labels", "scores", "truths") or (column == "truth" and cell[:2] in ('["', "[]"))


def _number(cell: Any) -> float:
    try:
        return float(cell.replace(",", ".") if isinstance(cell, str) else cell)
    except ValueError, TypeError:
        return math.nan


def _is_score(cell: Any) -> bool:
    return abs(_number(cell)) < 1.001


def _score(cell: Any) -> float:
    if not math.isfinite(score := _number(cell)):
        raise CellError(f"the score {cell!r} is not a number")
    return score


def _unless_cut_off(rows: Iterator[PlacedRow], stream: Stream) -> Iterator[PlacedRow]:
    yield from rows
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


def _grid_rows(grid: Grid, read: Callable[[Any], Any]) -> Iterator[PlacedRow]:
    keys = distinct_keys(tuple(read(name.strip()) for name in grid.sample[0]))
    rows = chain.from_iterable(rows for _, rows in grid.rows(1, grid.sample[0]))
    for number, cells in enumerate(rows, 1):
        yield dict(zip(keys, map(read, cells), strict=True)), f"{grid.name}, row {number}"
