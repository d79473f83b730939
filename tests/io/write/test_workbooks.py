import io
import time

import openpyxl
import pytest
from python_calamine import CalamineWorkbook

from textcat.errors import OutputError
from textcat.io.write import workbook
from textcat.io.write.workbook import workbook_bytes


def cells(rows):
    return [cell for row in openpyxl.load_workbook(io.BytesIO(workbook_bytes(rows))).active for cell in row]


def test_text_stays_text():
    texts = ["=1+1", "{=A1}", "mailto:a", "https://example.com", "007", " a\n", "<r><t>a</t></r>", "<r>&</r>"]
    assert [(c.value, c.data_type, c.hyperlink) for c in cells([texts])] == [(t, "s", None) for t in texts]
    odd = ["a\x01\r", "_x0041_"]
    book = CalamineWorkbook.from_filelike(io.BytesIO(workbook_bytes([odd])))
    assert book.get_sheet_by_index(0, load_merged_cells=False).to_python() == [odd]


def test_a_number_is_a_number_unless_excel_would_round_it():
    row = [1, 0.25, True, None, 12345678901234567]
    assert [cell.value for cell in cells([row])] == [1, 0.25, True, None, "12345678901234567"]


def test_the_bytes_do_not_depend_on_the_clock(monkeypatch):
    first, later = workbook_bytes([["a", 1]]), time.time() + 86400
    monkeypatch.setattr(time, "time", lambda: later)
    assert workbook_bytes([["a", 1]]) == first
    assert openpyxl.load_workbook(io.BytesIO(first)).properties.created.year == 1980


def test_what_excel_cannot_hold_is_refused(monkeypatch):
    monkeypatch.setattr(workbook, "ROWS", 2)
    assert cells([["a" * 32767], ["b"]])[0].value == "a" * 32767
    for rows, cause in [
        ([["a"]] * 3, "2 rows"),
        ([[1] * 16385], "16,384 columns"),
        ([["a"], ["b", "a" * 32768]], "row 2, column 2"),
        ([["😀" * 16384]], "32,767 characters"),
    ]:
        with pytest.raises(OutputError, match=cause):
            workbook_bytes(rows)
