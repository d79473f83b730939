"""Workbooks (.xlsx, .xls, .ods), read by calamine."""

from typing import Any, BinaryIO

from textcat.io import limits
from textcat.io.read.columns import header_row
from textcat.io.read.delimited import Rows
from textcat.io.read.source import Job, Part, Table
from textcat.io.read.stream import Stream
from textcat.io.read.tables import Grid, library_errors, read_grid
from textcat.notices import log, some


def read_workbook(stream: Stream, job: Job) -> Part:
    """The first visible sheet that has a known header, else the first that has anything."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    grids, is_ods = {}, b"opendocument" in stream.peek(128)[:128]
    with stream.seekable() as file, library_errors(stream.name, "workbook"):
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


def _check_unpacked_size(file: BinaryIO, name: str) -> None:
    import zipfile

    if zipfile.is_zipfile(file):
        size = sum(member.file_size for member in zipfile.ZipFile(file).infolist())
        if size > limits.WHOLE_FILE_BYTES:
            raise limits.too_large(f"{name}, unpacked,", limits.WHOLE_FILE_BYTES, "save it as CSV")
    file.seek(0)
