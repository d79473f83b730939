"""Write rows as the bytes of a table: how cells are spelled, and the user's own columns."""

import csv
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal
from functools import lru_cache
from itertools import chain
from types import SimpleNamespace
from typing import Any

import orjson

from textcat.data.document import Document, Labels, named
from textcat.errors import OutputError
from textcat.io.read.cells import Number, as_string
from textcat.io.read.detect import SUFFIXES, suffix_of
from textcat.io.read.source import RowOrigin, Table
from textcat.io.read.stream import BOM
from textcat.notices import some

_ESCAPES = {"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"}
_UNESCAPES = {spelled: character for character, spelled in _ESCAPES.items()}
_TO_ESCAPE = re.compile(r"[\\\t\n\r]")
needs_escape = _TO_ESCAPE.search
_FORMULA = re.compile(r"'*+(?:[\t\r]|\s*+[=+\-@＝＋－＠])")
_FORMULA_WITHIN = re.compile(r"[,;\t] *+[=+\-@]")
"""A spreadsheet splits at the separator of its own locale, which lays this bare unless it is quoted."""
_NUMBER = re.compile(r"[+-]?(?:[0-9.,]*+(?:[eE][+-]?[0-9]++)?%?|inf|Infinity)")
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*+)(?:\.[0-9]++)?|-?[1-9](?:\.[0-9]++)?[eE][+-][0-9]{1,3}")
"""Not `007` or `+4420`, and not `12E45`, which are codes more often than amounts."""
_ISO_DATE = re.compile(
    r"(?:19|2[0-9])[0-9]{2}-[0-9]{2}-[0-9]{2}(?:[T ][0-9]{2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]{1,3})?)?)?"
)


def escape(cell: str) -> str:
    return _TO_ESCAPE.sub(lambda match: _ESCAPES[match[0]], cell)


def unescape(cell: str) -> str:
    return re.sub(r"\\[\\tnr]", lambda match: _UNESCAPES[match[0]], cell) if "\\" in cell else cell


def defuse(cell: str) -> str:
    """Put an apostrophe before what a spreadsheet would run, and before what looks defused already."""
    return "'" + cell if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def restore(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def delimited_lines(rows: Iterable[Sequence[str]], delimiter: str = ",", quote: str | None = '"') -> bytes:
    """Write rows as CSV. A table that had no quoting (`quote` is empty) gets it only where it must."""
    echo = SimpleNamespace(write=lambda line: line[:-2] + "\n")  # "\r\n" as the end makes csv quote both
    minimal, quoted = (
        csv.writer(echo, delimiter=delimiter, quotechar=quote or '"', quoting=quoting).writerow
        for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL)
    )
    needs_quotes = re.compile(f"[{re.escape(delimiter)}\r\n]").search

    def line(row: Sequence[str]) -> Any:
        cells = "\0".join(row)
        if delimiter != "\t" and _FORMULA_WITHIN.search(cells):
            return quoted(row)
        bare = quote == "" and cells and not needs_quotes(cells)
        return delimiter.join(row) + "\n" if bare else minimal(row)

    return "".join(map(line, rows)).encode()


def own_cell(value: Any) -> str:
    """Spell a value of the user's for a table of text."""
    return json_bytes(value).decode() if isinstance(value, list | tuple | dict | Number) else as_string(value)


def is_float32(kind: type) -> bool:
    """Whether it is numpy's, asked so that commands with no use for numpy need not load it."""
    return kind.__name__ == "float32"


def result_cell(value: Any) -> str:
    """Spell a result for a table of text. A float gets four decimals, and a float32 all its digits."""
    if isinstance(value, str):
        return value
    if is_float32(type(value)):
        return json_bytes(value).decode()
    return f"{rounded(value):.4f}" if isinstance(value, float) else own_cell(rounded(value))


def result_column(cells: Sequence[Any]) -> Sequence[str]:
    """Spell each as `result_cell` does, in one call where all are text or all are scores."""
    kinds = set(map(type, cells))
    if kinds == {float}:
        return (("%.4f " * len(cells)) % tuple(cells)).replace("-0.0000", "0.0000").split()
    if kinds == {int} or all(map(is_float32, kinds)):
        return json_bytes(cells)[1:-1].decode().split(",")
    return cells if kinds == {str} else list(map(result_cell, cells))


def rounded(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return list(map(rounded, value))
    return round(float(value), 4) + 0.0 if isinstance(value, float) else value


def json_bytes(value: Any) -> bytes:
    try:
        return orjson.dumps(value, _json_value, orjson.OPT_SERIALIZE_NUMPY)
    except orjson.JSONEncodeError as error:
        raise OutputError(f"a row cannot be written as JSON: {error}") from None


def _json_value(value: Any) -> Any:
    return orjson.Fragment(str(value)) if isinstance(value, Number | Decimal) else as_string(value)


def truth_cell(labels: Labels, several: bool = False) -> str | list[str] | None:
    """Make the cell of a document's labels: empty if it is not labelled, and `[]` if no label fits it."""
    if not labels:
        return None
    return list(named(labels)) if several or len(named(labels)) != 1 else labels[0]


def format_of(path: str | None) -> str | None:
    return SUFFIXES.get(suffix_of(path or ""))


class OwnRows:
    """The user's columns, fixed by the first documents. Input that is no table has id, label and text."""

    def __init__(self, first: Sequence[Document], labelled: bool) -> None:
        self._plain = not all(isinstance(document.origin, RowOrigin) for document in first)
        self._labelled = labelled
        self._lists = any(len(document.labels) > 1 for document in first)
        self.table = Table("tsv", [], "\t") if self._plain else first[0].origin.table
        self.has_header = self.table.names is not None or isinstance(first[0].origin.cells, dict)
        self._keys = list(dict.fromkeys(chain.from_iterable(map(self.record, first))))
        self._known = set(self._keys)
        self.names = (
            self.table.names if self.table.names and len(self.table.names) == len(self._keys) else self._keys
        )

    def record(self, document: Document) -> dict[str, Any]:
        origin = document.origin
        if self._plain or not isinstance(origin, RowOrigin):
            label = truth_cell(document.labels, self._lists)
            column = {"labels" if self._lists else "label": label} if self._labelled else {}
            return {"id": document.id, **column, "text": document.text}
        if isinstance(origin.cells, dict):
            return origin.cells
        keys = distinct_keys(tuple(origin.table.names or [""] * len(origin.cells)))
        return dict(zip(keys, origin.cells, strict=True))

    def cells(self, document: Document) -> list[Any]:
        record = self.record(document)
        if not record.keys() <= self._known:
            raise OutputError(
                f"document {document.id} has columns that the first ones lack "
                f"({some([key for key in record if key not in self._known])}); write JSON Lines instead"
            )
        return list(map(record.get, self._keys))

    def typed_cells(self, document: Document) -> list[Any]:
        """Give the cells for a workbook, with the numbers and dates that the input could only spell."""
        format = document.origin.table.format if isinstance(document.origin, RowOrigin) else None
        cells = self.cells(document)
        if self._plain or format not in ("csv", "tsv", "json", "jsonl"):
            return cells
        names, numbers = (document.id, document.text, *document.labels), format in ("csv", "tsv")
        return [_typed(cell, numbers, cell in names) if isinstance(cell, str) else cell for cell in cells]

    def dialect(self, format: str | None) -> Table:
        """Choose the table's own form, unless `format` asks for another."""
        own = self.table
        if format in (None, own.format):
            return own if own.format in ("csv", "tsv") else replace(own, delimiter="\t", format="tsv")
        return Table(str(format), None, "\t" if format == "tsv" else ",", '"', own.bom)


def _typed(cell: str, numbers: bool, is_name: bool) -> Any:
    """Read a plain number or an ISO date. An id, a label or a text must read back as the same."""
    value: Any = cell
    if (
        numbers
        and _PLAIN_NUMBER.fullmatch(cell)
        and Decimal(repr(float(cell))) == Decimal(cell)
        and abs(float(cell)) < 1e15
    ):
        value = float(cell)
    elif _ISO_DATE.fullmatch(cell):
        with suppress(ValueError):
            value = (date if len(cell) == 10 else datetime).fromisoformat(cell)
    return cell if is_name and as_string(value) != cell else value


@lru_cache(maxsize=16)
def distinct_keys(names: tuple[str, ...]) -> list[str]:
    """Give each column a key of its own. One without a name, or with an earlier one's, gets its number."""
    keys: dict[str, None] = {}
    for number, name in enumerate(names, 1):
        key = name or str(number)
        while key in keys:
            key += f".{number}"
        keys[key] = None
    return list(keys)


def table_lines(
    rows: Sequence[Sequence[Any]], dialect: Table, *, first: bool, defused: bool = False
) -> bytes:
    spell = (lambda cell: defuse(own_cell(cell))) if defused else own_cell
    lines = delimited_lines((list(map(spell, row)) for row in rows), dialect.delimiter, dialect.quote)
    return BOM * (first and dialect.bom) + lines


def json_lines_of(records: Sequence[dict[str, Any]]) -> bytes:
    return b"".join([json_bytes(record) + b"\n" for record in records])
