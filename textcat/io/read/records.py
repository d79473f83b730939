"""Tables whose rows have keys: JSON Lines and JSON, and the rows that Parquet gives."""

import io
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, groupby, islice
from typing import Any, NamedTuple

import orjson

from textcat.data.document import BATCH_DOCUMENTS
from textcat.errors import InputError
from textcat.io import limits
from textcat.io.formats.failure import cut_off
from textcat.io.read.cells import Number
from textcat.io.read.columns import TEXTS, Layout, find_labels, find_layout, fit_to_columns, plain
from textcat.io.read.header import SAMPLE_ROWS
from textcat.io.read.source import Job, Part, Table, check_same_recipe
from textcat.io.read.stream import Stream, decode
from textcat.io.read.tables import Block, cells_of, constants_for, read_table
from textcat.options.reading import ReadOptions

_SURROGATE = re.compile(r"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..", re.IGNORECASE)
"""Finds the escape of half an emoji. The group takes what must be passed over."""


class Records(NamedTuple):
    """Consecutive rows, among which a blank line is None."""

    name: str
    unit: str
    first: int
    rows: list[Any]

    def place(self, row: Any, column: int | None = None) -> str:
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


def read_json(stream: Stream, format: str, job: Job) -> Part:
    blocks = json_records(stream, format, job)
    return read_records(blocks, Table(format), job, stream.live and format == "jsonl")


def json_records(stream: Stream, format: str, job: Job) -> Iterable[Records]:
    """Read "json" or "jsonl". Numbers keep their spelling where the rows may be written again."""
    if format == "jsonl":
        return json_lines(stream, as_typed=job.origins)
    content = stream.read(limits.WHOLE_FILE_BYTES, "save it as JSON Lines, which has no limit")
    value = _parse(content, stream.name, 1, job.origins) if content.strip() else []
    texts = job.options.text_column or (*TEXTS, *job.remembered_texts)
    return [Records(stream.name, "row", 1, _find_rows(value, set(map(plain, texts)), stream.name))]


def json_lines(stream: Stream, as_typed: bool = False) -> Iterator[Records]:
    first = 1
    for block in stream.blocks():
        lines = io.BytesIO(block).readlines()
        try:
            rows = [orjson.loads(line) for line in lines]  # unlike map, lets other threads in between
        except orjson.JSONDecodeError:
            rows = [_parse_line(line, stream.name, n) for n, line in enumerate(lines, first)]
        for n, row in enumerate(rows if as_typed else ()):
            if _holds_float(row):
                rows[n] = _parse(lines[n], stream.name, first + n, as_typed)
        yield Records(stream.name, "line", first, rows)
        first += len(lines)


def read_records(blocks: Iterable[Records], table: Table, job: Job, live: bool = False) -> Part:
    blocks = map(partial(_completed, job=job), blocks)
    first = next((block for block in blocks if block.objects()), None)
    if first is None:
        return Part([], blank=True)
    sample = first.objects()[: 1 if live else BATCH_DOCUMENTS]
    names = keys_in(sample)
    job = fit_to_columns(job, names)
    layout = find_layout(names, job.options, first.place(sample[0]))
    keys = _Keys(names, layout, job.options)
    part = read_table(
        map(keys.block, chain([first], blocks)),
        table,
        keys.names,
        keys.layout,
        job,
        lambda n: [row.get(keys.names[n]) for row in sample[:SAMPLE_ROWS]],
    )
    part.labelled, part.table = bool(layout.labels), None
    return part


def keys_in(rows: list[dict[str, Any]]) -> list[str]:
    """The first row's keys, and those of later rows that are not merely spelled another way."""
    known = set(map(plain, rows[0]))
    later = {plain(name): name for name in dict.fromkeys(chain.from_iterable(rows))}
    return [*rows[0], *(name for spelling, name in later.items() if spelling not in known)]


class _Keys:
    """Finds the columns in rows that need not have the same keys as the first ones."""

    def __init__(self, names: list[str], layout: Layout, options: ReadOptions) -> None:
        self.names, self.layout, self._options = names, layout, options
        if not layout.labels and not options.label_column:  # a later row may bring labels
            self.names, self.layout = [*names, ""], layout._replace(labels=(len(names),))

    def block(self, records: Records) -> Block:
        rows = records.objects()
        known: dict[tuple[str, ...], list[str | None]] = {}
        groups = []
        for own, group in groupby(rows, tuple):
            alike = list(group)
            if own not in known:
                known[own] = self._keys(own, records, alike[0])
            groups.append((known[own], alike))

        def column(n: int) -> list[Any]:
            cells: list[Any] = []
            for keys, alike in groups:
                cells += [None] * len(alike) if keys[n] is None else cells_of(alike, keys[n])
            return cells

        return Block(rows, column, records.place)

    def _keys(self, own: tuple[str, ...], records: Records, row: Any) -> list[str | None]:
        """The key that a row has for each column, if any."""
        if "recipe" in own and "terms" in own:
            check_same_recipe(None, {}, records.place(row))
        spelled = {plain(key): key for key in own} | {key: key for key in own}
        keys = [spelled.get(name, spelled.get(plain(name))) for name in self.names]
        texts, labels, _ = self.layout
        if all(keys[n] is None for n in texts):
            raise InputError(
                f"{records.place(row)} has no {self.names[texts[0]]!r}; mend it, or give --text-column"
            )
        if not self._options.label_column and not (keys[labels[0]] and self.names[labels[0]]):
            new = [key for key in own if key not in keys]
            found = find_labels(new, ReadOptions(), records.name)
            keys[labels[0]] = new[found[0]] if found else None
        return keys


def _completed(block: Records, job: Job) -> Records:
    """Add the job's constant columns, and lay Label Studio's tasks out as rows."""
    rows = block.objects()
    if rows and isinstance(rows[0].get("data"), dict) and isinstance(rows[0].get("annotations"), list):
        for task in rows:
            try:
                task.update({**task["data"], **task, "label": _choices(task["annotations"])})
            except KeyError, TypeError, AttributeError:
                raise InputError(f"{block.place(task)} is no Label Studio task, as others are") from None
    for row in rows if job.constants else ():
        row.update(constants_for(row, job))
    return block


def _choices(annotations: list[Any]) -> list[Any] | None:
    """The choices of a task's last annotation that was not skipped, or None if it has none."""
    done = [annotation for annotation in annotations if not annotation.get("was_cancelled")]
    if not done:
        return None
    return [choice for result in done[-1]["result"] for choice in result["value"].get("choices", ())]


def _holds_float(value: Any) -> bool:
    """Whether a value has a float at any depth, which is what orjson makes of a huge integer too."""
    pending = [value]
    while pending:
        kind = type(item := pending.pop())
        if kind is float:
            return True
        if kind is dict or kind is list:
            pending += item.values() if kind is dict else item
    return False


def _parse_line(line: bytes, name: str, number: int) -> Any:
    if not line.strip():
        return None
    try:
        return _parse(line.rstrip(), name, number)
    except InputError:
        if not line.endswith(b"\n") and (not line.endswith(b"}") or line.count(b"{") > line.count(b"}")):
            raise cut_off(f"{name}, line {number}") from None
        raise


def _parse(content: bytes, name: str, line: int, as_typed: bool = False) -> Any:
    try:
        value = orjson.loads(content)
        if not (as_typed and _holds_float(value)):
            return value
    except orjson.JSONDecodeError:
        pass  # Python writes NaN, and half an emoji where a text was shortened; only its parser takes them
    import json

    text = _SURROGATE.sub(lambda match: match[1] or "\\ufffd", decode(content, name, line))
    try:
        return json.loads(text, parse_float=Number, parse_int=_integer, parse_constant=Number, strict=False)
    except RecursionError:
        raise InputError(
            f"{name}, line {line}: JSON is nested deeper than {limits.JSON_DEPTH:,} levels"
        ) from None
    except json.JSONDecodeError as error:
        raise InputError(
            f"{name}, line {line + error.lineno - 1}: not valid JSON ({error.msg}: column {error.colno}); "
            "mend it, or give --format"
        ) from None


def _integer(typed: str) -> int | Number:
    return int(typed) if len(typed) <= 20 and -(2**63) <= int(typed) < 2**64 else Number(typed)


def _find_rows(value: Any, wanted: set[str], name: str) -> list[Any]:
    """Find the rows of an array, of an object around one, or of the column-wise and keyed forms of pandas."""
    if isinstance(value, list):
        return value
    if not isinstance(value, dict):
        return [value]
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
