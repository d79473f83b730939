"""From a table's cells, of whatever type, to documents."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import repeat
from operator import itemgetter
from typing import Any

import orjson

from textcat.data.document import Document, Labels
from textcat.errors import InputError
from textcat.io.read.source import Job, RowOrigin, Table, documents

_QUOTED = r"""'[^'\\]*'|"[^"\\]*\""""
_PYTHON_LIST = re.compile(rf"\[\s*(?:(?:{_QUOTED})\s*,?\s*)*+\]")
_EXACT_FLOATS = 2**53


class CellError(ValueError):
    """A value that cannot be what its column is for."""


class RowReader:
    """Turns one table's rows, which are all lists or all dicts, into documents."""

    def __init__(self, table: Table, job: Job) -> None:
        self._table, self._job, self._done = table, job, 0
        self._typed_by_hand = table.format in ("csv", "tsv", "xlsx")

    def read(
        self, rows: Sequence[Any], texts: Sequence[Any], label: Any, id: Any, place: Callable[[Any], str]
    ) -> list[Document]:
        """`texts`, `label` and `id` are keys into a row, and `place` says where a row is, for a message."""
        try:
            found = self._convert(rows, texts, label, id)
        except CellError:
            for row in rows:
                try:
                    self._convert([row], texts, label, id)
                except CellError as error:
                    raise InputError(f"{place(row)}: {error}") from None
            raise
        self._done += len(rows)
        return found

    def _convert(self, rows: Sequence[Any], texts: Sequence[Any], label: Any, id: Any) -> list[Document]:
        columns = [_strings(list(map(itemgetter(key), rows)), as_text) for key in texts]
        return documents(
            self._ids(rows, id),
            repeat(()) if label is None else self._labels(list(map(itemgetter(label), rows))),
            columns[0] if len(columns) == 1 else map("\n".join, zip(*columns, strict=True)),
            map(RowOrigin, repeat(self._table), rows) if self._job.origins else None,
        )

    def _ids(self, rows: Sequence[Any], key: Any) -> list[str]:
        if key is None:
            return self._job.numbers(self._done, len(rows))
        ids = _strings(list(map(itemgetter(key), rows)), as_name)
        if self._typed_by_hand:
            ids = list(map(str.strip, ids))
        if all(ids):
            return ids
        return [id or number for id, number in zip(ids, self._ids(rows, None), strict=True)]

    def _labels(self, cells: list[Any]) -> list[Labels]:
        """Each distinct cell is converted once. Only strings stand for themselves, as 1 == True."""
        keys = cells if set(map(type, cells)) == {str} else list(map(repr, cells))
        separator = self._job.options.label_separator
        distinct = dict(zip(keys, cells, strict=True))
        labels = {key: as_labels(cell, separator, self._typed_by_hand) for key, cell in distinct.items()}
        return list(map(labels.__getitem__, keys))


def as_labels(cell: Any, separator: str | None = None, typed_by_hand: bool = False) -> Labels:
    """In a cell typed by hand, padding is no part of a label, and a list may be spelled out."""
    if typed_by_hand and isinstance(cell, str):
        cell = spelled_list(cell.strip())
    if isinstance(cell, list):
        names = list(map(as_name, cell))
    else:
        names = [name.strip() for name in as_name(cell).split(separator)] if separator else [as_name(cell)]
    return tuple(dict.fromkeys(filter(None, names)))


def spelled_list(cell: str) -> str | list[Any]:
    """The list in a cell such as `["a", "b"]` or, from pandas, `['a', 'b']`; else the cell."""
    if cell.startswith("["):
        with suppress(orjson.JSONDecodeError):
            return list(orjson.loads(cell))
        if _PYTHON_LIST.fullmatch(cell):
            return [quoted[1:-1] for quoted in re.findall(_QUOTED, cell)]
    return cell


def as_name(cell: Any) -> str:
    """An id or a label."""
    if isinstance(cell, list | dict):
        raise CellError(
            "a label or an id holds a nested list or object; choose another column, or --label-column none"
        )
    if isinstance(cell, float) and abs(cell) > _EXACT_FLOATS:
        raise CellError(f"the number {cell:.6g} is too long to be read exactly; store it as text")
    return as_string(cell)


def as_text(cell: Any) -> str:
    if isinstance(cell, list) and not any(isinstance(item, list | dict) for item in cell):
        return " ".join(map(as_string, cell))
    if isinstance(cell, list | dict):
        raise CellError("the text is a nested list or object; choose another --text-column")
    return as_string(cell)


def as_string(cell: Any) -> str:
    """A plain value as people write it: 1 and not 1.0, and nothing for a missing one."""
    if cell is None or cell != cell:
        return ""
    if isinstance(cell, bool):
        return "true" if cell else "false"
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, bytes):
        return cell.decode("utf-8", "backslashreplace")
    return str(cell)


def _strings(cells: list[Any], convert: Callable[[Any], str]) -> list[str]:
    return cells if set(map(type, cells)) == {str} else list(map(convert, cells))
