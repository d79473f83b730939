"""A sheet goes out, is filled in, and comes back."""

import csv
import io
from itertools import chain

import openpyxl
import pytest
from corpus_helpers import documents_of, opened, put, put_tree, read, refusal

from textcat.data.document import mark_of
from textcat.data.labels import unify_spellings
from textcat.io.formats.corpus import write_corpus
from textcat.io.write.placing import Placer, folder_label
from textcat.io.write.sheets import SheetRow, write_sheet
from textcat.io.write.subsets import write_subsets
from textcat.options.reading import ReadOptions
from textcat.options.spec import build

TEXTS = ['say "hi",\tthen\ngo', "=1+1 is a sum", "third text", "fourth text"]
SHEET = "id,text,label,guess,why\n1,a,x,y,random\n2,b,y,x,unsure\n3,c,,x,random\n"


def table(path, **columns):
    text = io.StringIO()
    csv.writer(text).writerows([columns, *zip(*columns.values(), strict=True)])
    return put(path, text.getvalue())


def hand_out(source, path, classes=("x", "y"), **options):
    documents = documents_of(opened(source, origins=True, **options))[:3]
    rows = list(map(SheetRow, documents, "ggg", ["random", "typical", "random"], strict=True))
    write_sheet(str(path), rows, classes, "text", build(ReadOptions, options))
    return path


def fill_in(path):
    """Label the first two rows of a workbook, in the column before the guess, and turn the rows over."""
    book = openpyxl.load_workbook(path)
    names, *rows = map(list, book.active.values)
    rows[0][-3], rows[1][-3] = "x", "new"
    book.active.delete_rows(2, 3)
    for row in rows[::-1]:
        book.active.append(row)
    for cell in chain.from_iterable(book.active):
        cell.data_type = cell.data_type.replace("f", "s")
    book.save(path)
    return names


def marks(*paths, **options):
    return [(*labels, mark_of(labels)) for _, labels, _ in read(*paths, **options)]


FILLED = [("x", "random"), ("new", "picked"), (None,), (None,)]


@pytest.mark.parametrize(
    ("columns", "options", "names"),
    [
        ({}, {}, "id text label guess why"),
        ({"id": ["007", "=a", "1e5", "7"]}, {}, "text id label guess why"),
        ({"id": ["a", "", "c", "d"]}, {}, "id_2 text id label guess why"),
        ({"Ticket": "4321", "id": "abcd"}, {"id_column": "Ticket"}, "id_2 text Ticket id label guess why"),
        ({"label": [""] * 4, "n": "1234"}, {}, "id text n label guess why"),
        ({"team": [""] * 4}, {"label_column": "team"}, "id text team guess why"),
        ({"category": [""] * 4}, {}, "id text category guess why"),
        (
            {"label": "abcd", "Guess": "abcd", "why": ["random"] * 4},
            {"label_column": "none"},
            "id text label Guess why label_2 guess_2 why_2",
        ),
    ],
)
def test_a_workbook_comes_back(tmp_path, columns, options, names):
    source = table(tmp_path / "in.csv", text=TEXTS, **columns)
    sheet = hand_out(source, tmp_path / "sheet.xlsx", **options)
    assert fill_in(sheet) == names.split()
    assert marks(source, labels=sheet, **options) == FILLED
    own = {} if options.get("label_column") == "none" else options
    assert marks(sheet, **own) == FILLED[2::-1]


@pytest.mark.parametrize("suffix", ["csv", "tsv", "jsonl", "json", "parquet", "xlsx", "csv.gz"])
def test_every_format_comes_back(tmp_path, suffix):
    source = table(tmp_path / "in.csv", id=["@a", "007", "c", "d"], text=TEXTS, label=[""] * 4)
    blank = hand_out(source, tmp_path / f"blank.{suffix}")
    assert marks(blank) == [(None,)] * 3
    assert "holds no labels" in refusal(source, labels=blank)
    rows = documents_of(opened(blank, origins=True))
    for row, label in zip(rows, ["x", "new"], strict=False):
        row.origin.cells["label" if isinstance(row.origin.cells, dict) else 2] = label
    sheet = tmp_path / f"sheet.{suffix}"
    write_subsets(opened(blank), [(str(sheet), rows)])
    assert marks(source, labels=sheet) == FILLED
    assert marks(sheet) == FILLED[:3]


def test_the_drop_down_is_hidden_and_allows_new_classes(tmp_path):
    source = table(tmp_path / "in.csv", text=["long " * 9000, *TEXTS])
    book = openpyxl.load_workbook(hand_out(source, tmp_path / "sheet.xlsx", classes=["=x", "a, b"]))
    (rule,) = book.active.data_validations.dataValidation
    assert (str(rule.sqref), rule.formula1, rule.showErrorMessage) == ("C2:C4", "classes!$A$1:$A$2", False)
    assert (book["classes"].sheet_state, list(book["classes"].values)) == ("hidden", [("=x",), ("a, b",)])
    assert "f" not in {cell.data_type for sheet in book for row in sheet for cell in row}
    assert len(book.active["B2"].value) == 32767


def test_the_later_file_wins_and_the_mark_stays(tmp_path):
    source, sheet = table(tmp_path / "in.csv", text="abcd"), put(tmp_path / "1.csv", SHEET)
    mended = put(tmp_path / "2.csv", "id,label\n1,z\n2,\n4,z\n")
    assert marks(source, labels=[sheet, mended]) == [("z", "random"), ("y", "picked"), (None,), ("z", None)]
    assert marks(source, labels=[mended, sheet])[0] == ("x", "random")


def test_a_sheet_is_refused_once_the_rows_have_moved(tmp_path):
    sheet = put(tmp_path / "1.csv", SHEET)
    assert "another text" in refusal(table(tmp_path / "sorted.csv", text="dabc"), labels=sheet)
    assert marks(table(tmp_path / "edited.csv", text=["a", "b, mended"]), labels=sheet)[1] == ("y", "picked")


def test_a_why_of_the_users_own_marks_nothing(tmp_path):
    source = table(tmp_path / "in.csv", text="abc", label="xyx", why=["late", "random", "rude"])
    assert marks(source) == [("x", None), ("y", None), ("x", None)]


def test_one_document_in_two_inputs(tmp_path):
    first = put(tmp_path / "1.csv", SHEET)
    assert "'2' is 'y' in" in refusal(first, put(tmp_path / "2.csv", "id,text,label\n2,b,z\n"))
    same = put(tmp_path / "3.csv", "id,text,label\n2,b,Y\n1,another text,z\n")
    assert [text for _, _, text in read(first, same)] == ["a", "b", "c", "another text"]


@pytest.mark.parametrize("name", ["terms.jsonl", "terms"])
def test_marks_outlast_preprocessing_and_respelling(tmp_path, name):
    documents = documents_of(opened(put(tmp_path / "1.csv", SHEET + "4,d,X,x,random\n")))
    write_corpus(str(tmp_path / name), {}, [documents], labelled=True)
    labels = unify_spellings([labels for _, labels, _ in read(tmp_path / name)], "it", ["x"])
    assert [(*each, mark_of(each)) for each in labels] == [
        ("x", "random"),
        ("y", "picked"),
        (None,),
        ("x", "random"),
    ]


@pytest.mark.parametrize("name", ["unsup", "Unlabelled", "UNLABELED"])
def test_a_folder_of_unlabelled_text_is_no_class(tmp_path, name):
    root = put_tree(tmp_path / "in", {"pos/1.txt": "good", f"{name}/2.txt": "so so"})
    assert {id: labels for id, labels, _ in read(root)} == {"pos/1.txt": ("pos",), f"{name}/2.txt": ()}
    assert folder_label(Placer(None).label_folder(name)) == name.encode() != Placer(None).label_folder(name)
