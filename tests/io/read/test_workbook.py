import zipfile
from datetime import datetime

import openpyxl
import pytest
import xlsxwriter
from corpus_helpers import documents_of, opened, put, put_workbook, read, refusal

HEADER = ["text", "label"]


def test_a_workbook_is_read_from_the_sheet_with_the_header(tmp_path):
    rows = [["Report"], [], ["ID", "Text", "Label"], [10, "a", 1], [], [11, 5, "007"]]
    path = put_workbook(tmp_path / "t.xlsx", notes=[["read me first"]], data=rows)
    assert read(path) == [("10", ("1",), "a"), ("11", ("007",), "5")]
    assert "cell A2" in refusal(put_workbook(path, data=[["id", "text"], [12345678901234567, "a"]]))
    assert "not a readable workbook" in refusal(put(path, path.read_bytes()[:900]))


def test_a_merged_label_belongs_to_each_of_its_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in [[], [None, "label", "text"], [None, "x", "a"], [None, None, "b"]]:
        book.active.append(row)
    book.active.merge_cells("B3:B4")
    book.save(tmp_path / "t.xlsx")
    assert read(tmp_path / "t.xlsx") == [("1", ("x",), "a"), ("2", ("x",), "b")]


def test_several_sheets_are_refused_until_they_are_named(tmp_path):
    path = put_workbook(tmp_path / "t.xlsx", Jan=[HEADER, ["a", "x"]], Feb=[HEADER[::-1], ["y", "b"]])
    assert "('Jan', 'Feb'); name one with --sheet" in refusal(path)
    assert read(path, sheet="feb") == [("1", ("y",), "b")]
    assert read(path, sheet=["Jan", "Feb"]) == [("Jan:1", ("x",), "a"), ("Feb:1", ("y",), "b")]
    assert "no sheet 'Mar'" in refusal(path, sheet="Mar")
    assert "--sheet" in refusal(put_workbook(path, Jan=[HEADER, ["a", "x"]], More=[["b", "y"]]))


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (["#NAME?", "x"], "cell A3: the text is the error #NAME?"),
        (["b", "#N/A"], "cell B3: the label is the error #N/A"),
        (["=C3&D3", "x"], "cell A3: the text is a formula"),
        (["b", "=C3"], "cell B3: the label is a formula"),
        (["=C3"], "cell A3: the text is a formula"),
    ],
)
def test_a_text_or_label_without_a_value_is_refused_by_cell(tmp_path, row, message):
    assert message in refusal(put_workbook(tmp_path / "t.xlsx", data=[HEADER, ["a", "x"], row]))


def test_a_formula_is_read_by_its_result_unless_that_is_a_placeholder(tmp_path):
    def saved(*result):
        with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, HEADER)
            sheet.write(1, 0, "a")
            sheet.write_formula(1, 1, "=C2", None, *result)
        return tmp_path / "t.xlsx"

    assert read(saved("x")) == [("1", ("x",), "a")]
    assert "cell B2: the label is a formula" in refusal(saved())


def test_other_cells_pass_through_with_their_types(tmp_path):
    row = ["a", "#DIV/0!", "=1+1", datetime(2024, 2, 1, 9, 30), 7, 0.5]
    path = put_workbook(tmp_path / "t.xlsx", data=[["text", *"bcdef"], row])
    cells = documents_of(opened(path, origins=True))[0].origin.cells
    assert cells == row and type(cells[4]) is int


def ods(path, *rows):
    """Each cell is its text, or its attributes and its text."""
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )

    def cell(given):
        attributes, text = given if isinstance(given, tuple) else ('office:value-type="string"', given)
        return f"<table:table-cell {attributes}>{text and f'<text:p>{text}</text:p>'}</table:table-cell>"

    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content {spaces} xmlns:calcext="calcext"><office:body><office:spreadsheet>'
            f'<table:table table:name="S">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return path


def test_an_ods_file_is_read_as_a_workbook_is(tmp_path):
    merged = ('office:value-type="string" table:number-rows-spanned="2"', "x")
    path = ods(tmp_path / "t.ods", HEADER, ["a", merged], ["b", ("", "")])
    assert read(path) == [("1", ("x",), "a"), ("2", ("x",), "b")]
    error = 'table:formula="of:=NA()" office:value-type="string" calcext:value-type="error"'
    assert "cell B2: the label is the error #N/A" in refusal(ods(path, HEADER, ["a", (error, "#N/A")]))
    assert "cell A2: the text is a formula" in refusal(
        ods(path, HEADER, [('table:formula="of:=1"', ""), "x"])
    )
