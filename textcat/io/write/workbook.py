"""Write rows as an .xlsx workbook. Text stays text: no cell is a formula or a link."""

import datetime
import io
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from decimal import Decimal
from tempfile import TemporaryDirectory
from typing import Any

from textcat.errors import OutputError
from textcat.io.read.cells import Nanoseconds, Number
from textcat.io.write.atomic import write_errors
from textcat.io.write.tables import is_float32, own_cell

ROWS, COLUMNS, CELL_LENGTH = 1_048_576, 16_384, 32_767
"""Excel's limits. It counts a cell's length in UTF-16 units."""
_FORMATS = {
    datetime.date: "yyyy-mm-dd",
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}
_WIDEST, _MEASURED_ROWS = 60, 100
_CREATED = datetime.datetime(1980, 1, 1)


class Sheet:
    """One sheet, filled row by row. The rows wait in the folder `scratch`, not in memory."""

    def __init__(self, scratch: str) -> None:
        from xlsxwriter import Workbook

        self._content, self._rows = io.BytesIO(), 0
        self._book = Workbook(self._content, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        self._book.set_properties({"created": _CREATED})  # so that every run gives the same bytes
        self._sheet = self._book.add_worksheet()
        self._formats = {kind: self._book.add_format({"num_format": form}) for kind, form in _FORMATS.items()}
        self._widths: dict[int, int] = {}
        self._asked: int | None = None
        self._text: Any = None

    def ask_for(self, column: int, rows: int, choices: Sequence[str]) -> None:
        """Lay the sheet out for filling in a column. Its drop-down offers `choices`, and allows others."""
        self._asked = column
        self._sheet.freeze_panes(1, 0)
        self._text = self._book.add_format({"text_wrap": True, "valign": "top"})
        self._widths[column] = max([20, *map(len, choices)])
        if choices:
            hidden = self._book.add_worksheet("classes")
            hidden.hide()
            for row, choice in enumerate(choices):
                hidden.write_string(row, 0, choice)
            source = f"=classes!$A$1:$A${len(choices)}"
            self._sheet.data_validation(
                1, column, rows, column, {"validate": "list", "source": source, "show_error": False}
            )

    def add(self, rows: Iterable[Sequence[Any]]) -> None:
        for row in rows:
            if self._rows == ROWS:
                raise _too_large(f"{ROWS:,} rows, and this table has more")
            if len(row) > COLUMNS:
                raise _too_large(f"{COLUMNS:,} columns, and this table has {len(row):,}")
            for column, value in enumerate(row):
                self._write(column, value)
                if self._rows < _MEASURED_ROWS:  # a date in too narrow a column shows as ####
                    self._widths[column] = max(self._widths.get(column, 10), len(str(value)))
            self._rows += 1

    def _write(self, column: int, value: Any) -> None:
        value = value.value if isinstance(value, Nanoseconds) and _is_time(value.value) else value
        if isinstance(value, bool):
            self._sheet.write_boolean(self._rows, column, value)
        elif (number := _number(value)) is not None:
            self._sheet.write_number(self._rows, column, number)
        elif _is_time(value):
            self._sheet.write_datetime(self._rows, column, value, self._formats[type(value)])
        elif text := own_cell(value):
            if len(text) > CELL_LENGTH // 2 and len(text.encode("utf-16-le")) // 2 > CELL_LENGTH:
                place = f"row {self._rows + 1:,}, column {column + 1}"
                raise _too_large(f"{CELL_LENGTH:,} characters in a cell, and {place} has more")
            self._sheet.write_string(self._rows, column, text, self._text)

    def finish(self) -> bytes:
        """Return the workbook's bytes."""
        from xlsxwriter.exceptions import FileCreateError

        for column, width in self._widths.items():  # what is typed stays as typed: 007 is not 7
            typed = (
                self._book.add_format({"num_format": "@", "valign": "top"}) if column == self._asked else None
            )
            self._sheet.set_column(column, column, min(width, _WIDEST) + 1, typed)
        try:
            self._book.close()
        except FileCreateError as error:  # it wraps the OSError of a full disk
            raise error.args[0] from None
        return self._content.getvalue()

    def close(self) -> None:
        for sheet in self._book.worksheets():
            sheet.row_data_fh.close()


@contextmanager
def open_sheet() -> Iterator[Sheet]:
    with TemporaryDirectory(prefix="textcat-") as scratch, closing(Sheet(scratch)) as sheet:
        yield sheet


def workbook_bytes(rows: Iterable[Sequence[Any]]) -> bytes:
    with write_errors("a workbook"), open_sheet() as sheet:
        sheet.add(rows)
        return sheet.finish()


def fitted_to_cell(value: Any) -> Any:
    """Cut a text that is too long for a cell."""
    if not isinstance(value, str) or len(units := value.encode("utf-16-le")) <= 2 * CELL_LENGTH:
        return value
    return units[: 2 * CELL_LENGTH - 2].decode("utf-16-le", "ignore") + "…"


def _number(value: Any) -> float | None:
    """Take the value as a number, unless Excel, which keeps 15 digits, would make it another."""
    if isinstance(value, Number):
        return float(value) if value.exact else None
    if is_float32(type(value)):
        value = float(str(value))
    elif isinstance(value, int | Decimal):
        return float(value) if -1e15 < value < 1e15 and Decimal(f"{float(value):.15g}") == value else None
    return value if isinstance(value, float) and math.isfinite(value) else None


def _is_time(value: Any) -> bool:
    """Whether Excel can show it. It has no time zones, no negative durations and no day before 1900."""
    if isinstance(value, datetime.timedelta):
        return value.days >= 0
    return (
        type(value) in _FORMATS
        and not getattr(value, "tzinfo", None)
        and getattr(value, "year", 1900) >= 1900
    )


def _too_large(limit: str) -> OutputError:
    return OutputError(f"a workbook holds at most {limit}; write .csv or .jsonl instead")
