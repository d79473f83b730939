"""Workbooks and Parquet files, through the libraries that know them."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from textcat.errors import InputError, OutputError, TextcatError
from textcat.io import limits
from textcat.io.read.columns import header_row
from textcat.io.read.delimited import Rows
from textcat.io.read.records import Records, read_records
from textcat.io.read.source import Job, Part, Table
from textcat.io.read.stream import Stream
from textcat.io.read.tables import Grid, read_grid
from textcat.notices import log, some

_PARQUET_ROWS = 1024


def read_workbook(stream: Stream, job: Job) -> Part:
    """The first visible sheet that has a known header, else the first that has anything."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    grids, is_ods = {}, b"opendocument" in stream.peek(128)[:128]
    with stream.seekable() as file, _damage(stream.name, "workbook"):
        _check_unpacked_size(file, stream.name)
        book = CalamineWorkbook.from_filelike(file)
        for sheet in book.sheets_metadata:
            if sheet.visible == SheetVisibleEnum.Visible:
                rows = _sheet_rows(book.get_sheet_by_name(sheet.name, load_merged_cells=not is_ods))
                grid = Grid([Rows(1, rows)], Table("xlsx"), stream.name, job.options, live=False)
                if grid.sample:
                    grids[sheet.name] = grid
    names = [name for name, grid in grids.items() if header_row(grid.sample, job.options) is not None]
    names = names or list(grids)
    if len(names) > 1:
        log.warning(f"{stream.name}: reading only the sheet {names[0]!r}, and not {some(names[1:])}")
    return read_grid(grids[names[0]], job) if names else Part([], blank=True)


def _sheet_rows(sheet: Any) -> list[list[Any]]:
    """A cell that is merged down several rows, as labels often are, belongs to each that has anything."""
    rows = sheet.to_python(skip_empty_area=False)
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            if column < len(row) and any(cell != "" for cell in row):
                row[column] = rows[top][column]
    return list(rows)


def read_parquet(stream: Stream, job: Job) -> Part:
    parquet = _parquet_library()
    with _damage(stream.name, "Parquet file"):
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
    with _damage(name, "Parquet file"):
        for batch in file.iter_batches(_PARQUET_ROWS, use_threads=False):
            yield Records(name, "row", first, batch.to_pylist())
            first += len(batch)
    file.close(force=True)


def _check_unpacked_size(file: BinaryIO, name: str) -> None:
    import zipfile

    if zipfile.is_zipfile(file):
        size = sum(member.file_size for member in zipfile.ZipFile(file).infolist())
        if size > limits.WHOLE_FILE_BYTES:
            raise limits.too_large(f"{name}, unpacked,", limits.WHOLE_FILE_BYTES, "save it as CSV")
    file.seek(0)


@contextmanager
def _damage(name: str, kind: str) -> Iterator[None]:
    """These libraries raise errors of every class on bad bytes, and Rust's panic is not even an Exception."""
    try:
        yield
    except (TextcatError, MemoryError, KeyboardInterrupt, SystemExit, GeneratorExit):
        raise
    except BaseException as error:
        cause = " ".join(str(error).split())[:200]
        raise InputError(f"{name} is not a readable {kind} ({cause}); save it again, or as CSV") from None
