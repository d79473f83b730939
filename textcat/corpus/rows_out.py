"""Turns documents back into the rows that they came from, and rows into the bytes of a table."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from typing import Any

from textcat.corpus.formats import SUFFIXES, suffix_of
from textcat.corpus.parts import RowOrigin, Table
from textcat.corpus.spelling import defuse, delimited_lines, json_bytes, own_cell, quoter
from textcat.corpus.stream import BOM
from textcat.document import Document
from textcat.errors import OutputError
from textcat.notices import some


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
            labels = document.labels
            label = list(labels) if self._lists or len(labels) > 1 else labels[0] if labels else None
            column = {"labels" if self._lists else "label": label} if self._labelled else {}
            return {"id": document.id, **column, "text": document.text}
        if isinstance(origin.cells, dict):
            return origin.cells
        keys = _distinct_keys(tuple(origin.table.names or [""] * len(origin.cells)))
        return dict(zip(keys, origin.cells, strict=True))

    def cells(self, document: Document) -> list[Any]:
        record = self.record(document)
        if not record.keys() <= self._known:
            raise OutputError(
                f"document {document.id} has columns that the first ones lack "
                f"({some([key for key in record if key not in self._known])}); write JSON Lines instead"
            )
        return list(map(record.get, self._keys))

    def dialect(self, format: str | None) -> Table:
        """The table's own form, unless `format` asks for another."""
        own = self.table
        if format in (None, own.format):
            return own if own.format in ("csv", "tsv") else replace(own, delimiter="\t", format="tsv")
        return Table(str(format), None, "\t" if format == "tsv" else ",", '"', own.bom)


@lru_cache(maxsize=16)
def _distinct_keys(names: tuple[str, ...]) -> list[str]:
    """A column without a name, or with an earlier one's, goes by its number."""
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
    quote = quoter(dialect.delimiter, dialect.quote)
    spell = (lambda cell: quote(defuse(own_cell(cell)))) if defused else (lambda cell: quote(own_cell(cell)))
    return BOM * (first and dialect.bom) + delimited_lines(rows, dialect.delimiter, spell)


def json_lines_of(records: Sequence[dict[str, Any]]) -> bytes:
    return b"".join([json_bytes(record) + b"\n" for record in records])
