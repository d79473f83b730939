"""Write rows as an .xlsx workbook. Text stays text: no cell is a formula or a link."""

import datetime
import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from tempfile import TemporaryDirectory
from typing import Any

from textcat.errors import OutputError
from textcat.io.write.atomic import write_errors
from textcat.io.write.tables import own_cell

ROWS, COLUMNS, CELL_LENGTH = 1_048_576, 16_384, 32_767
"""Excel's limits. It counts a cell's length in UTF-16 units."""
_CREATED = datetime.datetime(1980, 1, 1)


class Sheet:
    """One sheet, filled row by row. The rows wait in the folder `scratch`, not in memory."""

    def __init__(self, scratch: str) -> None:
        from xlsxwriter import Workbook

        self._content, self._rows = io.BytesIO(), 0
        self._book = Workbook(self._content, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        self._book.set_properties({"created": _CREATED})  # so that every run gives the same bytes
        self._sheet = self._book.add_worksheet()

    def add(self, rows: Iterable[Sequence[Any]]) -> None:
        for row in rows:
            if self._rows == ROWS:
                raise _too_large(f"{ROWS:,} rows, and this table has more")
            if len(row) > COLUMNS:
                raise _too_large(f"{COLUMNS:,} columns, and this table has {len(row):,}")
            for column, value in enumerate(row):
                self._write(column, value)
            self._rows += 1

    def _write(self, column: int, value: Any) -> None:
        if isinstance(value, bool):
            self._sheet.write_boolean(self._rows, column, value)
        elif isinstance(value, int | float) and abs(value) < 1e15:
            self._sheet.write_number(self._rows, column, value)
        elif text := own_cell(value):
            if len(text) > CELL_LENGTH // 2 and len(text.encode("utf-16-le")) // 2 > CELL_LENGTH:
                place = f"row {self._rows + 1:,}, column {column + 1}"
                raise _too_large(f"{CELL_LENGTH:,} characters in a cell, and {place} has more")
            self._sheet.write_string(self._rows, column, text)

    def finish(self) -> bytes:
        """Return the workbook's bytes."""
        from xlsxwriter.exceptions import FileCreateError

        try:
            self._book.close()
        except FileCreateError as error:  # it wraps the OSError of a full disk
            raise error.args[0] from None
        return self._content.getvalue()

    def close(self) -> None:
        self._sheet.row_data_fh.close()


@contextmanager
def open_sheet() -> Iterator[Sheet]:
    with TemporaryDirectory(prefix="textcat-") as scratch, closing(Sheet(scratch)) as sheet:
        yield sheet


def workbook_bytes(rows: Iterable[Sequence[Any]]) -> bytes:
    with write_errors("a workbook"), open_sheet() as sheet:
        sheet.add(rows)
        return sheet.finish()


def _too_large(limit: str) -> OutputError:
    return OutputError(f"a workbook holds at most {limit}; write .csv or .jsonl instead")
