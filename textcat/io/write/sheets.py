"""Write the sheet that `sample` hands out: an id, the user's own columns, and label, guess and why."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from textcat.data.document import Document
from textcat.errors import InputError, OutputError
from textcat.io.read.cells import as_string
from textcat.io.read.columns import find_labels, last_named
from textcat.io.read.label_files import LabelFile
from textcat.io.read.source import RowOrigin
from textcat.io.write.atomic import is_direct, write_errors
from textcat.io.write.sink import open_sink
from textcat.io.write.subsets import table_bytes
from textcat.io.write.tables import OwnRows, format_of, table_lines
from textcat.io.write.workbook import fitted_to_cell, open_sheet
from textcat.options.reading import ReadOptions


class SheetRow(NamedTuple):
    document: Document
    guess: str | None
    why: str


def refuse_filled_sheet(output: str | None, options: ReadOptions) -> None:
    """Refuse to overwrite a sheet that somebody has labelled."""
    if output is None or is_direct(output) or not os.path.isfile(output):
        return
    with suppress(InputError):
        if LabelFile(output, replace(options, sheet=())).by_id.sheet:
            raise OutputError(
                f"{output} is a sheet with labels in it; give it as --labels, and name a new one"
            )


def write_sheet(
    output: str | None,
    rows: Sequence[SheetRow],
    classes: Sequence[str],
    text_name: str | None,
    options: ReadOptions,
    *,
    as_json: bool = False,
) -> None:
    """`classes` fill a workbook's drop-down. `text_name` heads the text of input that is no table."""
    documents, label = _as_table(rows, text_name, options, "" if format_of(output) == "parquet" else None)
    own = OwnRows(documents, labelled=False)
    format = "jsonl" if as_json else format_of(output) or ("jsonl" if "json" in own.table.format else None)
    if format == "xlsx":
        with write_errors("a workbook"), open_sheet() as sheet:
            sheet.ask_for(own.names.index(label), len(rows), classes)
            sheet.add([own.names, *(list(map(fitted_to_cell, own.typed_cells(each))) for each in documents)])
            content = sheet.finish()
    elif format in (None, "csv", "tsv"):
        table = [own.names, *map(own.cells, documents)]
        content = table_lines(table, replace(own.dialect(format), quote='"'), first=True, defused=True)
    else:
        content = table_bytes(own, documents, str(format))
    with open_sink(output, live=False) as sink:
        sink.write(content)


def _as_table(
    rows: Sequence[SheetRow], text_name: str | None, options: ReadOptions, blank: str | None
) -> tuple[list[Document], str]:
    """Make each document a row of the sheet, and name the column to fill in.

    That is the input's own label column, if it has one, so that the same options read both. In Parquet the
    `blank` is text, since a column of nulls would have a type that takes no label.
    """
    documents = [row.document for row in rows]
    own = OwnRows(documents, labelled=False)
    records = list(map(own.record, documents))
    if not all(isinstance(document.origin, RowOrigin) for document in documents):
        records = [{"id": each.id} | ({text_name: each.text} if text_name else {}) for each in documents]
    names = list(dict.fromkeys(name for record in records for name in record))
    id, labels = last_named("id", names), list[str]()
    has_id = id is not None and all(
        as_string(record.get(names[id])).strip() == each.id
        for record, each in zip(records, documents, strict=True)
    )
    with suppress(InputError):  # a typed column may be one of the --labels file's
        labels = [names[n] for n in find_labels(names, options, "")] if own.has_header else []
    label = labels[0] if len(labels) == 1 else _new_name("label", names)
    id_name, guess, why = (_new_name(stem, names) for stem in ("id", "guess", "why"))
    table = replace(own.table, names=None, schema=None)

    def as_row(row: SheetRow, record: dict[str, Any]) -> Document:
        cells: dict[str, Any] = {} if has_id else {id_name: row.document.id}
        cells |= {name: record.get(name) for name in names if name != label}
        return row.document._replace(
            origin=RowOrigin(table, cells | {label: blank, guess: row.guess or blank, why: row.why})
        )

    return list(map(as_row, rows, records, strict=True)), label


def _new_name(stem: str, names: Sequence[str]) -> str:
    """`stem`, or `stem_2` and so on: the name that `last_named` finds."""
    if (taken := last_named(stem, names)) is None:
        return stem
    number = names[taken].strip()[len(stem) + 1 :]
    return f"{stem}_{int(number) + 1 if number.isdecimal() else 2}"
