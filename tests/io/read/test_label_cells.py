"""What a label cell means, in every format and from Python."""

import csv
import json

import numpy as np
import pytest
import scipy.sparse
from corpus_helpers import opened, put, put_workbook, read, refusal
from hypothesis import given
from hypothesis import strategies as st

from textcat.data.document import NO_LABEL, Document
from textcat.errors import InputError
from textcat.io.formats.term_stream import term_lines
from textcat.io.read.label_cells import LabelCells, read_labels
from textcat.options.reading import ReadOptions

A, B, AB = ("a",), ("b",), ("a", "b")


def table(folder, format, rows):
    """Save a header and rows. Formats that hold only text get lists and objects as JSON."""
    path = folder / f"t.{format}"
    if format == "jsonl":
        return put(path, "".join(json.dumps(dict(zip(rows[0], row, strict=True))) + "\n" for row in rows[1:]))
    rows = [[json.dumps(cell) if isinstance(cell, list | dict) else cell for cell in row] for row in rows]
    if format == "xlsx":
        return put_workbook(path, data=rows)
    with open(path, "w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter="," if format == "csv" else "\t").writerows(rows)
    return path


def column(folder, format, cells):
    return table(folder, format, [["text", "label"], *(["words", cell] for cell in cells)])


def labels_of(path, **options):
    return [labels for _, labels, _ in read(path, **options)]


MEANINGS = [
    ([[1, 0, 0], [0, 1, 1], [0, 0, 0], None], [("0",), ("1", "2"), NO_LABEL, ()]),
    ([[1, 0], [0, 1]], [("0",), ("1",)]),
    ([[0, 1], [1, 1]], [("1",), ("0", "1")]),
    ([[0, 1], [1], [2, 0]], [("0", "1"), ("1",), ("2", "0")]),
    ([[0, 1], 1], [("0", "1"), ("1",)]),
    ([[1.0, 0.0, 0.0], [False, True, False], ["0", "0", "1"]], [("0",), ("1",), ("2",)]),
    (["[1. 0. 0.]", "[False  True False]", "(0, 0, 1)", "1 0 1"], [("0",), ("1",), ("2",), ("0", "2")]),
    (
        ["array([1, 0], dtype=int8)", "tensor([0., 1.])", "[np.int64(1), np.int64(1)]"],
        [("0",), ("1",), ("0", "1")],
    ),
    (["[0]", "[0 1]", "[ 2 10\n 11]"], [("0",), ("0", "1"), ("2", "10", "11")]),
    (["['a' 'b']", "('a',)", "{'b'}", 'c("a", "b")', "[np.str_('a')]"], [AB, A, B, AB, A]),
    ([r"""['it\'s', "x, y"]"""], [("it's", "x, y")]),
    ([[], "[]", "()", "set()", None, "", " ", [None]], [NO_LABEL] * 4 + [()] * 4),
    (["a", {"choices": ["a", "b"]}, "{'choices': ['b']}", {"choices": []}], [A, AB, B, NO_LABEL]),
    ([{"a": 1.0, "b": 0.0}, {"a": True, "b": 1}, {"a": 0, "b": None}, {}], [A, AB, NO_LABEL, ()]),
    ([{"name": 1, "choices": 0}], [("name",)]),
    ([[{"id": 5, "name": "a"}, {"id": 6, "name": "b"}]], [AB]),
    (
        ["[urgent]", "(1)", "[0, 5)", "007", "NA", "101"],
        [("[urgent]",), ("(1)",), ("[0, 5)",), ("007",), ("NA",), ("101",)],
    ),
]


@pytest.mark.parametrize(("cells", "expected"), MEANINGS)
def test_a_cell_means_the_same_everywhere(tmp_path, cells, expected):
    assert read_labels(cells) == expected
    for format in "csv", "tsv", "jsonl", "xlsx":
        assert labels_of(column(tmp_path, format, cells)) == expected, format


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([[1, 0, 0], [1, 0]], "is no vector of 3"),
        ([[1, 0, 0], [2, 0, 0]], "is no vector of 3"),
        ([[1, 0, 0], "a"], "is no vector of 3"),
        ([["a"], [0.9, 0.1]], "holds scores"),
        (["a", {"a": 0.7, "b": 0.3}], "holds scores"),
        (["a", [{"start": 0, "end": 4}]], "nested list or object"),
        (["a", {"colour": "red"}], "holds no labels"),
        (["a", "[a, b]"], "--label-separator"),
        (["a", "[0 0 0 ... 0 1 0]"], "cut short"),
        (["a", "#N/A"], "the error #N/A"),
    ],
)
@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_an_unclear_cell_is_refused_with_its_line(tmp_path, format, cells, message):
    found = refusal(column(tmp_path, format, cells))
    assert message in found and f"line {3 if format == 'csv' else 2}:" in found
    with pytest.raises(InputError, match="text 2"):
        read_labels(cells)


def test_the_options_that_a_refusal_names_settle_it(tmp_path):
    path = column(tmp_path, "csv", ["[a, b]", "{b}", "#N/A"])
    assert labels_of(path, label_separator=",") == [AB, B, ("#N/A",)]
    assert labels_of(path, exact_labels=True) == [("[a, b]",), ("{b}",), ("#N/A",)]
    assert labels_of(column(tmp_path, "csv", ["1|0", "1|1"]), label_separator="|") == [("0",), ("0", "1")]


def test_a_deeply_nested_label_is_refused(tmp_path):
    row = '{"text":"w","label":' + '{"cats":' * 1000 + "1" + "}" * 1001
    assert "nested too deeply" in refusal(put(tmp_path / "t.jsonl", row))


def test_a_later_batch_is_read_as_the_first_decided():
    vectors, lists = LabelCells(ReadOptions()), LabelCells(ReadOptions())
    assert vectors.read([[1, 1]]) + vectors.read([[0, 1]]) == [("0", "1"), ("1",)]
    assert lists.read([[2]]) + lists.read([[0, 1]]) == [("2",), ("0", "1")]
    with pytest.raises(ValueError, match="a 0/1 vector among lists"):
        lists.read([[0, 0, 1]])


MATRICES = st.integers(2, 40).flatmap(
    lambda width: st.lists(st.lists(st.booleans(), min_size=width, max_size=width), min_size=1, max_size=5)
)


@given(MATRICES, st.sampled_from([int, float, bool]))
def test_positions_are_the_labels_of_any_matrix_however_it_is_printed(rows, kind):
    matrix = np.array(rows, kind)
    expected = [tuple(map(str, np.flatnonzero(row))) or NO_LABEL for row in matrix]
    printed = [[spell(row) for row in matrix] for spell in (str, repr, lambda row: str(list(row)))]
    for form in matrix, list(matrix), scipy.sparse.csr_array(matrix), *printed:
        assert read_labels(form) == expected


def test_what_python_callers_hold():
    assert read_labels(np.array([1.0, np.nan, 0.0])) == [("1",), (), ("0",)]
    assert read_labels(iter([np.int8(3), True, {"b", "a"}, ("a",)])) == [("3",), ("true",), AB, A]
    pandas = pytest.importorskip("pandas")
    assert read_labels(pandas.Series([1, None], dtype="Int64")) == [("1",), ()]
    assert read_labels(pandas.DataFrame({"a": [1, 1, 0], "b": [False, True, False]})) == [A, AB, NO_LABEL]
    assert read_labels(pandas.DataFrame({"label": ["a", "b"]})) == [A, B]


@pytest.mark.parametrize("format", ["csv", "jsonl", "xlsx"])
@pytest.mark.parametrize(
    ("yes", "no"), [(1, 0), (1.0, 0.0), (True, False), ("Yes", "no"), ("Y", "N"), ("1,00", "0E+00")]
)
def test_each_column_of_flags_is_a_label(tmp_path, format, yes, no):
    rows = [
        ["text", "a", "b", "c"],
        ["w", yes, no, no],
        ["w", yes, yes, None],
        ["w", no, no, no],
        ["w", *[None] * 3],
    ]
    path = table(tmp_path, format, rows)
    assert "give --label-column a..c;" in opened(path).label_hint
    for typed in ["a", "b", "c"], "a..c", "2..4", ["A..B", "4"]:
        assert labels_of(path, label_column=typed) == [A, AB, NO_LABEL, ()]


def test_ticks_are_flags_and_other_numbers_are_refused(tmp_path):
    path = put(tmp_path / "t.csv", "a,text,b c\nx,w,\n,w,X\n,w,\n")
    assert "--label-column a --label-column 'b c';" in opened(path).label_hint
    assert labels_of(path, label_column=["a", "b c"]) == [A, ("b c",), ()]
    assert "both --text-column and --label-column" in refusal(path, label_column="a..b c", text_column="text")
    for cell in "0.4", "-1", "?":
        put(path, f"text,a,b\nw,1,0\nw,0,{cell}\n")
        assert f"line 3: '{cell}' is not 0 or 1" in refusal(path, label_column="a..b")


@pytest.mark.parametrize(
    ("header", "typed"),
    [
        ("Labels,Labels", ()),
        ("Labels,Labels.1", ()),
        ("Team,Team", "Team"),
        ("first,second", "first..second"),
    ],
)
def test_several_columns_may_hold_names(tmp_path, header, typed):
    path = put(tmp_path / "t.csv", f"text,{header}\nw,a,\nw,a,b\nw,b,b\nw,,\nw,[],\n")
    assert labels_of(path, label_column=typed) == [A, AB, B, (), NO_LABEL]


@pytest.mark.parametrize("content", ["text,l1,l2\nw,0,0\nw,1,2\n", "text,a,b\nw,Y,N\nw,N,?\n"])
def test_a_stray_cell_does_not_turn_flags_into_labels(tmp_path, content):
    assert "line 3" in refusal(put(tmp_path / "t.csv", content), label_column="2..3")


def test_columns_of_like_names_may_hold_class_numbers(tmp_path):
    path = put(tmp_path / "t.csv", "text,tag1,tag2,Q1,Q1.1,R..x\nw,0,1,a,b,c\nw,2,,a,b,c\n")
    assert labels_of(path, label_column="tag1..tag2") == [("0", "1"), ("2",)]
    assert labels_of(path, label_column="Q1") == [A, A]
    assert labels_of(path, label_column="R..x") == [("c",), ("c",)]
    assert labels_of(put(path, "text,label,label\nw,0,0\nw,1,1\n")) == [("0",), ("1",)]


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_only_accepted_rows_are_labelled(tmp_path, format):
    answers = ["accept", "reject", "ignore", None]
    path = table(tmp_path, format, [["text", "label", "answer"], *(["w", "a", each] for each in answers)])
    assert labels_of(path) == [A, (), (), ()]
    assert "its answer is accept" in opened(path).label_hint
    assert labels_of(path, label_column="answer") == [("accept",), ("reject",), ("ignore",), ()]
    choices = [
        ["text", "accept", "answer"],
        ["w", ["a", "b"], "accept"],
        ["w", [], "accept"],
        ["w", ["a"], "reject"],
    ]
    assert labels_of(table(tmp_path, format, choices)) == [AB, NO_LABEL, ()]
    quiz = [["text", "label", "answer"], ["w", "a", "reject"], ["w", "b", "Paris"]]
    assert labels_of(table(tmp_path, format, quiz)) == [A, B]


def test_the_exports_of_spacy_and_label_studio(tmp_path):
    assert labels_of(put(tmp_path / "t.jsonl", '{"text":"w","cats":{"a":0.0,"b":1.0}}\n')) == [B]
    chosen = {"result": [{"type": "choices", "value": {"choices": ["a", "b"]}}], "was_cancelled": False}
    skipped = {"result": [], "was_cancelled": True}
    tasks = [
        {"id": 10 + n, "data": {"text": "w"}, "annotations": annotations}
        for n, annotations in enumerate([[chosen, skipped], [skipped], []])
    ]
    assert read(put(tmp_path / "t.json", json.dumps(tasks))) == [
        ("10", AB, "w"),
        ("11", (), "w"),
        ("12", (), "w"),
    ]


def test_term_streams_mix_whatever_their_text_columns_were(tmp_path):
    def joined(*recipes):
        lines = (term_lines([Document("1", A, "w")], recipe, labelled=True) for recipe in recipes)
        return put(tmp_path / "t.jsonl", b"".join(lines))

    assert labels_of(joined({"n": 1, "text_columns": ["x"]}, {"n": 1})) == [A, A]
    assert "another n than" in refusal(joined({"n": 1, "text_columns": ["x"]}, {"n": 2}))


def test_a_term_stream_keeps_labels_as_they_are(tmp_path):
    labels = [NO_LABEL, (), ("1", "0"), ("[]",)]
    lines = term_lines([Document(str(n), each, "w") for n, each in enumerate(labels)], {}, labelled=True)
    assert labels_of(put(tmp_path / "t.jsonl", lines)) == labels
    assert json.loads(lines.splitlines()[0])["labels"] == []


def test_a_model_learns_the_names_of_flag_columns(cli):
    rows = ["refund my invoice {},1,0", "reset my password {},0,1", "invoice and password {},1,1"]
    table = "Note,billing,login\n" + "".join(row.format(f"w{n}") + "\n" for n in range(8) for row in rows)
    options = ("--text-column", "Note", "-o", "m.joblib")
    assert "--label-column billing..login" in cli("train", *options, stdin=table, code=1).err
    cli("train", *options, "--label-column", "billing..login", stdin=table)
    answer = cli("predict", "m.joblib", "--json", stdin="text,Note\nrefund invoice,reset password\n").out
    assert json.loads(answer)["labels"] == ["login"]
