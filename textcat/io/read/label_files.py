"""--labels: labels kept in a file of their own."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import dropwhile
from typing import Any, NamedTuple

from textcat.data.document import Document, Labels
from textcat.errors import InputError
from textcat.io.read.cells import CellError, as_name, as_string, convert_cells
from textcat.io.read.columns import (
    ALL_LABELS,
    IDS,
    KNOWN,
    LABELS,
    find_id,
    find_labels,
    listing,
    matching,
    plain,
)
from textcat.io.read.delimited import EXCEL_SEPARATOR, find_dialect, read_rows
from textcat.io.read.detect import SUFFIXES, decide, suffix_of
from textcat.io.read.header import SAMPLE_ROWS, TITLE_ROWS, may_be_name, recurs
from textcat.io.read.label_cells import LabelCells, LabelColumns, joined
from textcat.io.read.plain import split_lines
from textcat.io.read.records import Records, json_records, keys_in
from textcat.io.read.source import Job
from textcat.io.read.stream import Stream
from textcat.options.reading import NO_COLUMN, ReadOptions, run_ends

Row = list[Any]

_ID_NAMES = (*IDS, "file", "filename", "file_name", "path")
_ID_MARKS = re.compile(r"\d|\w[./]\w")


class LabelFile(NamedTuple):
    labels: dict[str, Labels]
    columns: ReadOptions
    """Holds the typed --label-column and --id-column, as far as they name columns of this file."""

    def for_documents(self, job: Job) -> Job:
        """Make the columns that were found in this file optional for the documents."""
        options, shared = job.options, self.columns
        if shared.label_column:
            options = replace(options, label_column=(NO_COLUMN,))
        if shared.id_column:
            options = replace(options, id_column=None)
        return job._replace(options=options, shared_columns=shared)


def read_label_file(options: ReadOptions) -> LabelFile:
    """Read the labels of each id. An id may come up on several rows, and one with no label is not listed."""
    labels: dict[str, Labels] = {}
    own = _without_columns(options)
    for table in _tables(options):
        rows = [row for row in table if any(cell != "" and cell is not None for cell in row)]
        header, own = _find_header(rows, options)
        if header is None:
            pairs = _ids_and_labels(
                [row[:1] + _as_one_cell(row[1:], own) for row in rows], ["id", "label"], own
            )
        else:
            names = _names(rows[header])
            pairs = _ids_and_labels([row for row in rows[header + 1 :] if row != rows[header]], names, own)
        for id, found in pairs:
            if id and found:
                labels[id] = joined([labels[id], found]) if id in labels else found
    return LabelFile(labels, own)


def labels_by_id(options: ReadOptions) -> dict[str, Labels]:
    return read_label_file(options).labels


def labels_by_row(options: ReadOptions) -> list[Labels]:
    """Read the labels of a matrix: a line for each row, or the label column of a table."""
    path = str(options.labels)
    try:
        if suffix_of(path) in SUFFIXES:
            rows = [row for table in _tables(options) for row in table]
            names = _names(rows[0]) if rows else []
            labels = LabelColumns(names, options, path, typed_by_hand=True)
            if labels and (len(names) > 1 or options.label_column or plain(names[0]) in LABELS):
                return labels.read(lambda n: _column(rows[1:], n))
            if SUFFIXES[suffix_of(path)] not in ("csv", "tsv"):
                raise InputError(f"--labels {path}: give --label-column; its columns are {listing(names)}")
        stream = Stream(path)
        stream.as_text(options)
        cells = [
            _as_one_cell(line.split("\t"), options)[0] for _, lines in split_lines(stream) for line in lines
        ]
        return LabelCells(options, typed_by_hand=True).read(cells)
    except CellError as error:
        raise InputError(f"--labels {path}, label {error.row + 1:,}: {error}") from None


def relabel(
    batches: Iterable[list[Document]], labels: dict[str, Labels], name: str
) -> Iterator[list[Document]]:
    """Give documents the labels of their ids. One that the file does not list keeps those that it has."""
    example, matched = None, False
    for batch in batches:
        ids = [document.id.removeprefix("./") for document in batch]
        example = example or next(iter(ids), None)
        matched = matched or any(id in labels for id in ids)
        yield [d._replace(labels=labels.get(id, d.labels)) for d, id in zip(batch, ids, strict=True)]
    if example is not None and not labels:
        raise InputError(f"--labels {name} holds no labels; give each id, such as {example!r}, its label")
    if example is not None and not matched:
        raise InputError(
            f"--labels {name} lists none of the documents: it must give an id such as "
            f"{example!r}, not {next(iter(labels))!r}"
        )


def _find_header(rows: list[Row], options: ReadOptions) -> tuple[int | None, ReadOptions]:
    """Find the row of names, and keep those of the typed columns that are this file's."""
    sample = list(map(_names, rows[:SAMPLE_ROWS]))
    bare = _without_columns(options)
    for number, names in enumerate(sample[:TITLE_ROWS]):
        own = _own_columns(names, options, by_number=False)
        known = set(map(plain, names))
        has_id = own.id_column or known & set(_ID_NAMES)
        has_label = own.label_column or known & set(ALL_LABELS)
        if has_id and has_label and not (number and _ID_MARKS.search(names[0])):
            return number, own
    below = list(dropwhile(lambda row: sum(map(bool, row)) < 2, sample))  # titles
    if below and (_own_columns(below[0], options, by_number=False) != bare or _is_header(below)):
        return len(sample) - len(below), _own_columns(below[0], options, by_number=True)
    return None, bare


def _without_columns(options: ReadOptions) -> ReadOptions:
    return replace(options, text_column=(), label_column=(), id_column=None)


def _own_columns(names: list[str], options: ReadOptions, by_number: bool) -> ReadOptions:
    def has(typed: str) -> bool:
        return bool(matching(typed, names)) and (by_number or not typed.isdecimal())

    typed = () if options.unlabelled else options.label_column
    labels = typed if all(has(name) or all(map(has, run_ends(name))) for name in typed) else ()
    id = options.id_column if options.id_column and has(options.id_column) else None
    return replace(options, text_column=(), label_column=labels, id_column=id)


def _is_header(sample: list[list[str]]) -> bool:
    """Whether a first row names its columns, though not in the words that say where ids and labels are."""
    first, rest = sample[0], sample[1:]
    if plain(first[0]) in _ID_NAMES or (len(first) == 2 and plain(first[1]) in ALL_LABELS[:3]):
        return True
    if _ID_MARKS.search(first[0]) or any(recurs(first, n, rest) for n in range(1, len(first))):
        return False
    if len(first) == 2 and plain(first[1]) in IDS:
        return True
    numbered = bool(rest) and all(_ID_MARKS.search(row[0]) for row in rest)
    prose = any(len(cell.split()) > 4 for row in rest for cell in row[1:])
    names = all(map(may_be_name, first[1:])) and all(len(row) <= len(first) for row in rest)
    return names and (numbered or prose or (len(first) > 2 and bool(KNOWN & set(map(plain, first)))))


def _ids_and_labels(rows: list[Row], names: list[str], options: ReadOptions) -> Iterable[tuple[str, Labels]]:
    place = f"--labels {options.labels}"
    id, numbers = find_id(names, options, place, _ID_NAMES), find_labels(names, options, place)
    filled = [n for n, name in enumerate(names) if name]
    if len(filled) == 2:
        id = next((n for n in filled if n not in numbers), None) if id is None else id
        numbers = numbers or tuple(n for n in filled if n != id)
    if id is None or not numbers:
        flags = " and ".join(["--id-column"] * (id is None) + ["--label-column"] * (not numbers))
        raise InputError(f"{place}: say which columns to read with {flags}; it has {listing(names)}")
    if numbers == (len(names) - 1,):  # more labels may follow the last one
        rows = [
            row[: numbers[0]] + _as_one_cell(row[numbers[0] :], options) if len(row) > len(names) else row
            for row in rows
        ]
    ids = _column(rows, id)
    try:
        labels = LabelColumns(names, options, place, True, numbers).read(lambda n: _column(rows, n))
        return zip(
            [name.strip().removeprefix("./") for name in convert_cells(ids, as_name)], labels, strict=True
        )
    except CellError as error:
        raise InputError(f"{place}, id {as_string(ids[error.row])!r}: {error}") from None


def _as_one_cell(cells: Row, options: ReadOptions) -> Row:
    """Gather a row's labels into one cell, which is a list if there are several."""
    filled = [cell.strip() if type(cell) is str else cell for cell in cells if as_string(cell).strip()]
    if len(filled) > 1 and options.label_separator:
        return [options.label_separator.join(map(as_string, filled))]
    return [filled if len(filled) > 1 else filled[0] if filled else None]


def _column(rows: Sequence[Row], n: int) -> list[Any]:
    return [row[n] if n < len(row) else None for row in rows]


def _names(row: Row) -> list[str]:
    return [as_string(cell).strip() for cell in row]


def _tables(options: ReadOptions) -> list[list[Row]]:
    """Read the file's rows, header included. Each sheet of a workbook is a table of its own."""
    stream = Stream(str(options.labels))
    job = Job(ReadOptions(encoding=options.encoding, encoding_errors=options.encoding_errors))
    format = decide(stream, job.options)
    if format == "xlsx":
        from textcat.io.read.workbook import workbook_grids

        grids = workbook_grids(stream, Job(options))
        return [[row for _, rows in grid.rows(0, None) for row in rows] for grid in grids]
    if format == "parquet":
        from textcat.io.read.parquet import open_parquet, parquet_records

        return [_record_rows(parquet_records(open_parquet(stream), stream.name))]
    if format in ("json", "jsonl"):
        return [_record_rows(json_records(stream, format, job))]
    if format == "csv":
        blocks = read_rows(stream.texts(), find_dialect(stream, format, job.options), stream.name)
        rows = [row for block in blocks for row in block.rows]
        return [rows[1:] if EXCEL_SEPARATOR.match(stream.first_line().decode(errors="replace")) else rows]
    return [[_split(line, options) for _, lines in split_lines(stream) for line in lines]]


def _record_rows(blocks: Iterable[Records]) -> list[Row]:
    records = [record for block in blocks for record in block.objects()]
    names = keys_in(records) if records else []
    return [names, *(list(map(record.get, names)) for record in records)]


def _split(line: str, options: ReadOptions) -> Row:
    """Tabs, where a line has them, let ids and labels hold spaces."""
    if "\t" in line:
        return line.split("\t")
    cells = line.split(None, 1)
    return cells if options.label_separator or "".join(cells[1:]).startswith(("[", "{")) else line.split()
