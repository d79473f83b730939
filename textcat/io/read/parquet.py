"""Parquet files, read and written by pyarrow."""

import io
from collections.abc import Iterator
from typing import Any

from textcat.errors import InputError, OutputError
from textcat.io.read.records import Records, read_records
from textcat.io.read.source import Job, Part, Table
from textcat.io.read.stream import Stream
from textcat.io.read.tables import library_errors

_PARQUET_ROWS = 1024


def read_parquet(stream: Stream, job: Job) -> Part:
    parquet = _parquet_library()
    with library_errors(stream.name, "Parquet file"):
        file = parquet.ParquetFile(stream.seekable())
        table = Table("parquet", schema=file.schema_arrow)
    part = read_records(_parquet_rows(file, stream.name), table, job)
    part.total = file.metadata.num_rows
    return part


def parquet_bytes(records: list[dict[str, Any]], schema: Any) -> bytes:
    parquet, content = _parquet_library(), io.BytesIO()
    import pyarrow

    names = dict.fromkeys(name for record in records for name in record)
    columns = {name: [record.get(name) for record in records] for name in names}
    try:
        own = schema is not None and schema.names == list(names)
        parquet.write_table(pyarrow.table(columns, schema=schema if own else None), content)
    except (pyarrow.ArrowException, OverflowError) as error:
        raise OutputError(f"these rows do not fit Parquet ({error}); write JSON Lines instead") from None
    return content.getvalue()


def _parquet_library() -> Any:
    try:
        from pyarrow import parquet
    except ImportError:
        raise InputError("Parquet needs the parquet extra; add it with: pip install pyarrow") from None
    return parquet


def _parquet_rows(file: Any, name: str) -> Iterator[Records]:
    first = 1
    with library_errors(name, "Parquet file"):
        for batch in file.iter_batches(_PARQUET_ROWS, use_threads=False):
            yield Records(name, "row", first, batch.to_pylist())
            first += len(batch)
    file.close(force=True)
