"""Parquet files, read and written by pyarrow."""

import io
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import orjson

from textcat.errors import InputError, OutputError
from textcat.io.read.cells import Nanoseconds
from textcat.io.read.records import Records, read_records
from textcat.io.read.source import Job, Part, Table
from textcat.io.read.stream import Stream
from textcat.io.read.tables import library_errors

_ROWS_AT_ONCE = 1024


def read_parquet(stream: Stream, job: Job) -> Part:
    file = open_parquet(stream)
    part = read_records(parquet_records(file, stream.name), Table("parquet", schema=file.schema_arrow), job)
    part.total = file.metadata.num_rows
    return part


def open_parquet(stream: Stream) -> Any:
    parquet = _parquet_library()
    with library_errors(stream.name, "Parquet file"):
        return parquet.ParquetFile(stream.seekable())


def parquet_records(file: Any, name: str) -> Iterator[Records]:
    """Read the rows, with the names of classes in place of their numbers."""
    first = 1
    with library_errors(name, "Parquet file"):
        classes = {key: dict(enumerate(names)) for key, names in _class_names(file.schema_arrow).items()}
        for batch in file.iter_batches(_ROWS_AT_ONCE, use_threads=False):
            columns = dict(zip(batch.schema.names, map(_cells, batch.columns), strict=True))
            for key, names in classes.items():
                columns[key] = _translated(columns[key], names | {-1: None})
            rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
            yield Records(name, "row", first, rows)
            first += len(batch)
    file.close(force=True)


def parquet_bytes(records: list[dict[str, Any]], schema: Any) -> bytes:
    """Write rows. With the `schema` that they were read by, they get back its types and class numbers."""
    parquet, content = _parquet_library(), io.BytesIO()
    import pyarrow

    names = dict.fromkeys(name for record in records for name in record)
    columns = {name: [record.get(name) for record in records] for name in names}
    own = schema if schema is not None and set(schema.names) <= set(names) else pyarrow.schema([])
    for key, classes in _class_names(own).items():
        columns[key] = _translated(
            columns[key], {name: n for n, name in enumerate(classes)} | {None: -1}, own.field(key).type
        )
    try:
        for field in own:
            cells = [cell.ticks if isinstance(cell, Nanoseconds) else cell for cell in columns[field.name]]
            columns[field.name] = pyarrow.array(cells, field.type)
        parquet.write_table(pyarrow.table(columns, metadata=own.metadata), content)
    except (pyarrow.ArrowException, OverflowError) as error:
        raise OutputError(f"these rows do not fit Parquet ({error}); write JSON Lines instead") from None
    return content.getvalue()


def _parquet_library() -> Any:
    try:
        from pyarrow import parquet
    except ImportError:
        raise InputError("Parquet needs the parquet extra; add it with: pip install pyarrow") from None
    return parquet


def _class_names(schema: Any) -> dict[str, list[str]]:
    """Read the names that Hugging Face's `datasets` stores for columns of class numbers."""
    found = {}
    with suppress(KeyError, TypeError, AttributeError, IndexError, orjson.JSONDecodeError):
        for key, feature in orjson.loads(schema.metadata[b"huggingface"])["info"]["features"].items():
            inner = feature[0] if isinstance(feature, list) else feature.get("feature", feature)
            if key in schema.names and isinstance(inner, dict) and inner.get("_type") == "ClassLabel":
                found[key] = list(map(str, inner["names"]))
    return found


def _translated(cells: list[Any], table: dict[Any, Any], type: Any = None) -> list[Any]:
    """Look up each cell or item of a list. A missing cell of a `type` of lists stays missing."""
    lists = hasattr(type, "value_type")
    return [
        _translated(cell, table) if isinstance(cell, list) else cell if lists else table.get(cell, cell)
        for cell in cells
    ]


def _cells(column: Any) -> list[Any]:
    """Convert a column to Python values. pyarrow alone refuses times with nanoseconds."""
    import pyarrow

    if getattr(column.type, "unit", None) != "ns":
        return list(
            column.view(_with_ticks(column.type)).to_pylist()
            if "[ns" in str(column.type)
            else column.to_pylist()
        )
    if pyarrow.types.is_timestamp(column.type):
        coarse = pyarrow.timestamp("us", column.type.tz)
    else:
        coarse = pyarrow.duration("us") if pyarrow.types.is_duration(column.type) else pyarrow.time64("us")
    cells = column.cast(coarse, safe=False).to_pylist()
    texts, ticks = column.cast(pyarrow.string()).to_pylist(), column.view(pyarrow.int64()).to_pylist()
    for n, count in enumerate(ticks):
        if count is not None and count % 1000:
            fine = Nanoseconds(texts[n])
            fine.value, fine.ticks, cells[n] = cells[n], count, fine
    return list(cells)


def _with_ticks(type: Any) -> Any:
    """The type of a nested column, with whole numbers in place of its times in nanoseconds."""
    import pyarrow

    fields = [type.field(n).with_type(_with_ticks(type.field(n).type)) for n in range(type.num_fields)]
    if pyarrow.types.is_struct(type):
        return pyarrow.struct(fields)
    if fields:
        return (pyarrow.large_list if pyarrow.types.is_large_list(type) else pyarrow.list_)(fields[0])
    return pyarrow.int64() if getattr(type, "unit", None) == "ns" else type
