"""--labels: labels kept in a file of their own."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import dropwhile, repeat
from typing import Any, NamedTuple

from textcat.data.document import Document, Labels, mark_of, marked
from textcat.errors import InputError
from textcat.io.read.cells import CellError, as_name, as_string, convert_cells
from textcat.io.read.columns import (
    ALL_LABELS,
    IDS,
    KNOWN,
    LABELS,
    TEXTS,
    find_id,
    find_labels,
    listing,
    matching,
    plain,
    sheet_column,
)
from textcat.io.read.delimited import EXCEL_SEPARATOR, find_dialect, read_rows
from textcat.io.read.detect import SUFFIXES, decide, suffix_of
from textcat.io.read.header import SAMPLE_ROWS, TITLE_ROWS, may_be_name, recurs
from textcat.io.read.label_cells import LabelCells, LabelColumns, joined
from textcat.io.read.plain import split_lines
from textcat.io.read.records import Records, json_records, keys_in
from textcat.io.read.sheets import TextCheck
from textcat.io.read.source import Job, documents
from textcat.io.read.stream import Stream
from textcat.io.write.tables import restore
from textcat.notices import log, plural, some
from textcat.options.reading import NO_COLUMN, ReadOptions, run_ends

Row = list[Any]

_ID_NAMES = (*IDS, "file", "filename", "file_name", "path")
_ID_MARKS = re.compile(r"\d|\w[./]\w")


class ById(NamedTuple):
    labels: dict[str, Labels]
    columns: ReadOptions
    """Holds the typed --label-column and --id-column, as far as they name columns of this file."""
    headed: bool
    sheet: dict[str, dict[str, str]]
    """Of a sheet from `sample` or `--drift`, the labelled rows' cells by id."""


class LabelFile:
    """One file of --labels. It is read when first needed, and once."""

    def __init__(self, path: str, options: ReadOptions) -> None:
        self.path, self._options = path, options

    @cached_property
    def _tables(self) -> list[list[Row]]:
        return _tables(self.path, self._options)

    @cached_property
    def by_id(self) -> ById:
        """The labels of each id. An id may come up on several rows, and one with no label is not listed."""
        found = ById({}, _without_columns(self._options), False, {})
        for table in self._tables:
            rows = [row for row in table if any(cell != "" and cell is not None for cell in row)]
            header, own = _find_header(rows, self._options)
            found = found._replace(columns=own, headed=header is not None)
            if header is None:
                names, rows = ["id", "label"], [row[:1] + _as_one_cell(row[1:], own) for row in rows]
            else:
                names, rows = _names(rows[header]), [row for row in rows[header + 1 :] if row != rows[header]]
            is_sheet = sheet_column("why", names) is not None or "new_topic" in names
            pairs = _ids_and_labels(rows, names, own, f"--labels {self.path}")
            for (id, labels), row in zip(pairs, rows, strict=True):
                if id and labels and is_sheet:
                    id, labels = restore(id), marked(tuple(map(restore, labels)), mark_of(labels))
                    found.sheet[id] = dict(zip(map(plain, names), _names(row), strict=False))
                if id and labels:
                    earlier = found.labels.get(id, ())
                    found.labels[id] = (
                        _with_marks(joined([earlier, labels]), earlier, labels) if earlier else labels
                    )
        return found

    @cached_property
    def by_row(self) -> list[Labels]:
        """The labels of a matrix: a line for each row, or the label column of a table."""
        path, options = self.path, self._options
        try:
            if suffix_of(path) in SUFFIXES:
                rows = [row for table in self._tables for row in table]
                names = _names(rows[0]) if rows else []
                labels = LabelColumns(names, options, path, typed_by_hand=True)
                if labels and (len(names) > 1 or options.label_column or plain(names[0]) in LABELS):
                    return labels.read(lambda n: _column(rows[1:], n))
                if SUFFIXES[suffix_of(path)] not in ("csv", "tsv"):
                    raise InputError(
                        f"--labels {path}: give --label-column; its columns are {listing(names)}"
                    )
            stream = Stream(path)
            stream.as_text(options)
            cells = [
                _as_one_cell(line.split("\t"), options)[0]
                for _, lines in split_lines(stream)
                for line in lines
            ]
            return LabelCells(options, typed_by_hand=True).read(cells)
        except CellError as error:
            raise InputError(f"--labels {path}, label {error.row + 1:,}: {error}") from None

    def for_matrix(self, ids: list[str], own: list[Labels], name: str, *, ours: bool) -> list[Labels]:
        """Label a matrix's rows by id where the file is meant so, and else line by line.

        Only a matrix of `ours` has ids of its own; another's rows are numbered from 1.
        """
        found = None
        if os.path.isfile(self.path):  # a pipe cannot be read both ways
            with suppress(InputError):
                found = self.by_id
        known = found is not None and bool(found.labels) and found.labels.keys() <= set(ids)
        by_id = found is not None and (found.sheet or (known and ours and found.headed))
        if not by_id and len(self.by_row) == len(ids):
            return self.by_row
        if not (by_id or (ours and found is not None and (known or found.headed))):
            raise InputError(f"{name} has {len(ids):,} rows, but --labels has {len(self.by_row):,} lines")
        rows = documents(ids, own, repeat(""))
        return [row.labels for batch in relabel([rows], [self], None) for row in batch]


def label_files(options: ReadOptions) -> list[LabelFile]:
    return [LabelFile(path, options) for path in options.labels]


def labels_by_id(options: ReadOptions) -> dict[str, Labels]:
    return _merged(label_files(options))


def for_documents(files: Sequence[LabelFile], job: Job) -> Job:
    """Make the columns that were found in these files optional for the documents."""
    if not files:
        return job
    options, shared = job.options, _without_columns(job.options)
    if any(file.by_id.columns.label_column for file in files):
        shared = replace(shared, label_column=options.label_column)
        options = replace(options, label_column=(NO_COLUMN,))
    if any(file.by_id.columns.id_column for file in files):
        shared, options = replace(shared, id_column=options.id_column), replace(options, id_column=None)
    return job._replace(options=options, shared_columns=shared)


def relabel(
    batches: Iterable[list[Document]], files: Sequence[LabelFile], text_columns: Sequence[str] | None
) -> Iterator[list[Document]]:
    """Give documents the labels of their ids. One that no file lists keeps those that it has.

    `text_columns` are None unless the documents are raw text, which can be held against the sheets'.
    """
    labels, met, example = _merged(files), set[str](), None
    checks = [] if text_columns is None else [TextCheck(f.path, f.by_id.sheet, text_columns) for f in files]
    for batch in batches:
        ids = [document.id.removeprefix("./") for document in batch]
        example = example or next(iter(ids), None)
        met.update(labels.keys() & ids)
        for check in checks:
            check.see(batch)
        yield [
            d._replace(labels=_with_marks(labels[id], labels[id], d.labels)) if id in labels else d
            for d, id in zip(batch, ids, strict=True)
        ]
    for check in checks:
        check.finish()
    for file in files if example is not None else ():
        _check_ids(file, met, str(example))


def _check_ids(file: LabelFile, met: set[str], example: str) -> None:
    name, listed = f"--labels {file.path}", file.by_id.labels
    if not listed and not met:
        raise InputError(f"{name} holds no labels; give each id, such as {example!r}, its label")
    if not listed:
        log.warning(f"{name} holds no labels")
    elif met.isdisjoint(listed):
        raise InputError(
            f"{name} lists none of the documents: it must give an id such as "
            f"{example!r}, not {next(iter(listed))!r}"
        )
    elif lost := [id for id in file.by_id.sheet if id not in met]:
        log.warning(
            f"{name}: no document has the id of {plural(len(lost), 'labelled row')} ({some(lost, 3)})"
        )


def _merged(files: Sequence[LabelFile]) -> dict[str, Labels]:
    """The later file wins, but a correction does not change how a document was chosen."""
    labels = dict(files[0].by_id.labels)
    for file in files[1:]:
        labels |= {id: _with_marks(new, new, labels.get(id, ())) for id, new in file.by_id.labels.items()}
    return labels


def _with_marks(labels: Labels, *of: Labels) -> Labels:
    return marked(labels, *map(mark_of, of))


def _find_header(rows: list[Row], options: ReadOptions) -> tuple[int | None, ReadOptions]:
    """Find the row of names, and keep those of the typed columns that are this file's."""
    sample = list(map(_names, rows[:SAMPLE_ROWS]))
    bare = _without_columns(options)
    for number, names in enumerate(sample[:TITLE_ROWS]):
        own = _own_columns(names, options, by_number=False)
        known = set(map(plain, names))
        has_id = own.id_column or known & set(_ID_NAMES)
        has_label = own.label_column or known & set(ALL_LABELS) or sheet_column("why", names)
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


def _ids_and_labels(
    rows: list[Row], names: list[str], options: ReadOptions, place: str
) -> Iterable[tuple[str, Labels]]:
    id, numbers = find_id(names, options, place, _ID_NAMES), find_labels(names, options, place)
    if guess := sheet_column("guess", names):  # its own id, and before the guess the user's label column
        id = id if (added := sheet_column("id", names)) is None else added
        numbers = numbers or (guess - 1,) * (guess - 1 != id and plain(names[guess - 1]) not in TEXTS)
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


def _tables(path: str, options: ReadOptions) -> list[list[Row]]:
    """Read the file's rows, header included. Each sheet of a workbook is a table of its own."""
    stream = Stream(path)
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
    first = stream.first_line().decode(errors="replace")
    if format == "csv" or (format == "tsv" and sheet_column("why", first.replace('"', "").split("\t"))):
        blocks = read_rows(stream.texts(), find_dialect(stream, format, job.options), stream.name)
        rows = [row for block in blocks for row in block.rows]
        return [rows[1:] if EXCEL_SEPARATOR.match(first) else rows]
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
