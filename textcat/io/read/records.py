"""Documents from rows with keys: JSON Lines, JSON and Parquet."""

import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, groupby, islice
from typing import Any, NamedTuple

import orjson

from textcat.data.document import BATCH_DOCUMENTS, Document
from textcat.errors import InputError
from textcat.io import limits
from textcat.io.formats.failure import cut_off
from textcat.io.read.cells import RowReader
from textcat.io.read.columns import TEXTS, find_layout, label_hint, plain
from textcat.io.read.source import Job, Part, Table, check_same_recipe
from textcat.io.read.stream import Stream, decode
from textcat.options.reading import ReadOptions

_SURROGATE = re.compile("[\ud800-\udfff]")


class Records(NamedTuple):
    """Consecutive rows, among which a blank line is None."""

    name: str
    unit: str
    first: int
    rows: list[Any]

    def place(self, row: Any) -> str:
        return f"{self.name}, {self.unit} {self.first + [other is row for other in self.rows].index(True)}"

    def objects(self) -> list[dict[str, Any]]:
        rows = self.rows
        if set(map(type, rows)) != {dict}:
            rows[:] = [{"text": row} if isinstance(row, str) else row for row in rows]
            rows = [row for row in rows if row is not None]
            for row in rows:
                if not isinstance(row, dict):
                    raise InputError(f'{self.place(row)}: a row must be an object, such as {{"text": "..."}}')
        return rows


def json_lines(stream: Stream) -> Iterator[Records]:
    first = 1
    for block in stream.blocks():
        lines = io.BytesIO(block).readlines()
        try:
            rows = [orjson.loads(line) for line in lines]  # unlike map, lets other threads in between
        except orjson.JSONDecodeError:
            rows = [_parse_line(line, stream.name, n) for n, line in enumerate(lines, first)]
        yield Records(stream.name, "line", first, rows)
        first += len(lines)


def whole_json(stream: Stream, options: ReadOptions) -> list[Records]:
    content = stream.read(limits.WHOLE_FILE_BYTES, "save it as JSON Lines, which has no limit")
    rows = _find_rows(_parse(content, stream.name, 1), options, stream.name) if content.strip() else []
    return [Records(stream.name, "row", 1, rows)]


def read_records(blocks: Iterable[Records], table: Table, job: Job, live: bool = False) -> Part:
    blocks = iter(blocks)
    first = next((block for block in blocks if block.objects()), None)
    if first is None:
        return Part([], blank=True)
    sample = first.objects()[: 1 if live else BATCH_DOCUMENTS]
    names = _keys_in(sample)
    layout = find_layout(names, job.options, first.place(sample[0]))
    label, id = (None if column is None else names[column] for column in (layout.label, layout.id))
    keys = _Keys([names[column] for column in layout.texts], label, id)
    batches = _documents(chain([first], blocks), keys, RowReader(table, job), job.options)
    return Part(batches, labelled=label is not None, hint=label_hint(names), label_column=label)


def _keys_in(rows: list[dict[str, Any]]) -> list[str]:
    """The first row's keys, and those of later rows that are not merely spelled another way."""
    known = set(map(plain, rows[0]))
    later = {plain(name): name for name in dict.fromkeys(chain.from_iterable(rows))}
    return [*rows[0], *(name for spelling, name in later.items() if spelling not in known)]


class _Keys(NamedTuple):
    texts: list[str]
    label: str | None
    id: str | None

    def of(self, names: tuple[str, ...], options: ReadOptions, block: Records, row: Any) -> "_Keys":
        """The keys for a row that need not have the same ones as the first rows."""
        if "recipe" in names and "terms" in names:
            check_same_recipe(None, {}, block.place(row))
        spelled = {plain(name): name for name in names} | {name: name for name in names}
        *texts, label, id = (
            key and spelled.get(key, spelled.get(plain(key))) for key in (*self.texts, *self[1:])
        )
        found = [key for key in texts if key is not None]
        if not found:
            raise InputError(f"{block.place(row)} has no {self.texts[0]!r}; mend it, or give --text-column")
        if label is None and options.label_column is None:
            by_name = replace(options, text_column=tuple(found), id_column=None)
            column = find_layout(names, by_name, block.name).label
            label = None if column is None else names[column]
        return _Keys(found, label, id)


def _documents(
    blocks: Iterable[Records], keys: _Keys, reader: RowReader, options: ReadOptions
) -> Iterator[list[Document]]:
    for block in blocks:
        batch: list[Document] = []
        known: dict[tuple[str, ...], _Keys] = {}
        for names, group in groupby(block.objects(), tuple):
            rows = list(group)
            if names not in known:
                known[names] = keys.of(names, options, block, rows[0])
            batch += reader.read(rows, *known[names], block.place)
        yield batch


def _parse_line(line: bytes, name: str, number: int) -> Any:
    if not line.strip():
        return None
    try:
        return _parse(line.rstrip(), name, number)
    except InputError:
        if not line.endswith(b"\n") and (not line.endswith(b"}") or line.count(b"{") > line.count(b"}")):
            raise cut_off(f"{name}, line {number}") from None
        raise


def _parse(content: bytes, name: str, line: int) -> Any:
    try:
        return orjson.loads(content)
    except orjson.JSONDecodeError as error:
        refusal = error
    # Python writes NaN, and half an emoji where a text was shortened; only its own parser takes them.
    import json

    text = decode(content, name, line)
    try:
        lenient = json.loads(text, parse_constant=lambda _: None, strict=False)
        return orjson.loads(_SURROGATE.sub("\ufffd", json.dumps(lenient, ensure_ascii=False)))
    except RecursionError:
        raise InputError(
            f"{name}, line {line}: JSON is nested deeper than {limits.JSON_DEPTH:,} levels"
        ) from None
    except ValueError:
        place = f"{name}, line {line + refusal.lineno - 1}"
        raise InputError(
            f"{place}: not valid JSON ({refusal.msg}, at column {refusal.colno}); mend it, or give --format"
        ) from None


def _find_rows(value: Any, options: ReadOptions, name: str) -> list[Any]:
    """The rows of an array, of an object around one, or of the column-wise and keyed forms of pandas."""
    if isinstance(value, list):
        return value
    if not isinstance(value, dict):
        return [value]
    wanted = set(map(plain, options.text_column)) or set(TEXTS)
    cells = list(value.values())
    if isinstance(value.get("columns"), list) and isinstance(rows := value.get("data"), list):
        names = list(map(str, value["columns"]))
        fits = all(isinstance(row, list) and len(row) == len(names) for row in rows)
        return [dict(zip(names, row, strict=True)) for row in rows] if fits else rows
    arrays = [key for key, cell in value.items() if isinstance(cell, list) and _starts_with_object(cell)]
    if any(plain(key) in wanted and key not in arrays for key in value):
        if all(isinstance(cell, dict) for cell in cells):
            return [{key: column.get(row) for key, column in value.items()} for row in cells[0]]
        if all(isinstance(cell, list) for cell in cells) and len(set(map(len, cells))) == 1:
            return [dict(zip(value, row, strict=True)) for row in zip(*cells, strict=True)]
        if not any(wanted & set(map(plain, value[key][0])) for key in arrays):
            return [value]
    if len(arrays) > 1:
        raise InputError(f"{name} holds several lists of rows ({', '.join(arrays[:5])}); save one on its own")
    if arrays:
        return list(value[arrays[0]])
    if cells and all(isinstance(cell, dict) for cell in cells):
        return [row if "id" in map(plain, row) else {"id": key, **row} for key, row in value.items()]
    return [value]


def _starts_with_object(items: list[Any]) -> bool:
    return any(isinstance(item, dict) for item in islice(items, 1))
