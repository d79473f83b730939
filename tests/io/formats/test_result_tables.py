import csv
import json
from datetime import date, datetime

import numpy as np
import openpyxl
import pytest
from corpus_helpers import ODD_LABELS, documents_of, opened, put, put_tree
from hypothesis import given, settings
from hypothesis import strategies as st

from textcat.data.document import NO_LABEL
from textcat.errors import InputError
from textcat.io.formats.results import open_results
from textcat.io.write.tables import truth_cell

COLUMNS = ["id", "label", "score", "truth"]
names = st.sampled_from([*ODD_LABELS, "[1]", " a ", "@x", "x;=1"]) | st.text(min_size=1)
formats = pytest.mark.parametrize("name", ["r.tsv", "r.csv", "r.jsonl", "r.tsv.gz", "r.xlsx"])


def write(path, columns, rows, documents=None, **keywords):
    with open_results(str(path), columns, **keywords) as results:
        results.write(rows, documents)
    return path


def test_the_forms_of_a_row(tmp_path):
    rows = [["a\tb\\", None, 0.123456, "x\ny"]]
    assert (
        write(tmp_path / "r", COLUMNS, rows).read_text()
        == "id\tlabel\tscore\ttruth\na\\tb\\\\\t\t0.1235\tx\\ny\n"
    )
    record = json.loads(write(tmp_path / "r", COLUMNS, rows, as_json=True).read_text())
    assert record == {"id": "a\tb\\", "label": None, "score": 0.1235, "truth": "x\ny"}


@formats
@settings(max_examples=30)
@given(
    st.lists(st.tuples(names, st.none() | names, st.just(0.25), st.none() | names), min_size=1, max_size=4)
)
def test_results_read_back(tmp_path_factory, name, rows):
    back = opened(
        write(tmp_path_factory.getbasetemp() / name, COLUMNS, rows), results=True, encoding="latin-1"
    )
    assert (back.kind, back.multilabel, back.scores) == ("classes", False, [(0.25,)] * len(rows))
    assert back.ids == [row[0] for row in rows]
    assert back.predicted == [(row[1],) if row[1] else () for row in rows]
    assert back.truths == [(row[3],) if row[3] else () for row in rows]


@formats
def test_lists_ranks_and_clusters_read_back(tmp_path, name):
    path, rows = tmp_path / name, [["1", ODD_LABELS, [0.5] * len(ODD_LABELS), ["a\\"]], ["2", [], [], None]]
    back = opened(write(path, ["id", "labels", "scores", "truths"], rows), results=True)
    assert (back.multilabel, back.predicted, back.truths) == (True, [tuple(ODD_LABELS), ()], [("a\\",), ()])
    rows = [["1", 1, "a", 0.75], ["1", 2, "b", 0.25]]
    back = opened(write(path, ["id", "rank", "label", "score"], rows), results=True)
    assert (back.predicted, back.truths) == ([("a",)], None)
    assert back.ranked == [("a", "b")]
    rows = [["1", 3, 0.5, ["a", "b\\"]], ["2", None, 0.0, "a"]]
    back = opened(write(path, ["id", "cluster", "score", "truth"], rows), results=True)
    assert (back.kind, back.predicted, back.truths) == ("clusters", [("3",), ()], [("a", "b\\"), ("a",)])


@formats
@pytest.mark.parametrize("several", [False, True])
def test_a_document_that_no_label_fits_is_not_one_without_labels(tmp_path, name, several):
    truths = [("a",), NO_LABEL, (), ("a", "b")]
    columns, answer = (["id", "labels", "scores", "truths"], [[], []]) if several else (COLUMNS, [None, 0.5])
    rows = [["1", *answer, truth_cell(each, several)] for each in truths]
    back = opened(write(tmp_path / name, columns, rows), results=True)
    assert (back.truths, back.predicted) == (truths, [()] * 4)


CLASHING = ["id", "score", "Score", "score_2", "score:id", "truth", "rank", "text", "note", "label", "%41 "]
CLASHING += ["question", "topic", "cluster", "kids'", "a, b"]


@formats
@pytest.mark.parametrize("kept", [False, True])
@settings(max_examples=10)
@given(more=st.sets(names, max_size=3))
def test_class_columns_read_back_whatever_their_names(tmp_path_factory, name, kept, more):
    folder, classes = tmp_path_factory.getbasetemp(), sorted({*CLASHING, *ODD_LABELS, *more})
    scores = np.float32(0.3) ** np.arange(len(classes), dtype=np.float32)
    documents = documents_of(opened(put(folder / "t.csv", "text,category,note\na,q,1\n"), origins=True))
    rows = [["1", "topic", 0.5, "q", *scores]]
    path = write(folder / name, COLUMNS, rows, documents, classes=classes, keep_columns=kept)
    back = opened(path, results=True)
    assert (back.classes, back.predicted, back.truths) == (classes, [("topic",)], [("q",)])
    assert (back.scores, back.all_scores.astype(np.float32).tolist()) == ([(0.5,)], [scores.tolist()])


def test_a_class_column_is_named_after_its_class_unless_that_name_is_taken(tmp_path):
    rows = [["1", "spam", 0.5, None, *np.float32([0.5, 1e-12, 0.5])]]
    assert write(tmp_path / "r", COLUMNS, rows, classes=["id", "question", "spam"]).read_text().split() == [
        *COLUMNS,
        *["score:id", "question", "spam"],
        *["1", "spam", "0.5000", "0.5", "1e-12", "0.5"],
    ]


def test_columns_that_a_user_adds_are_no_classes(tmp_path):
    table = "text,predicted,score,target,checked\na,spam,0.5,1,0\n"
    back = opened(put(tmp_path / "r.csv", table), results=True)
    assert (back.classes, back.truths) == (None, [("1",)])
    posts = opened(put(tmp_path / "posts.csv", "id,label,score,body\n1,a,1,hello\n"))
    assert documents_of(posts)[0].text == "hello"


def test_no_csv_cell_is_a_live_formula(tmp_path):
    path = write(tmp_path / "r.csv", COLUMNS, [["=A1", "@x", -0.5, " +x"], ["-1", "\t=1", 1.0, "-2+3"]])
    with open(path, newline="") as file:
        assert list(csv.reader(file))[1:] == [
            ["'=A1", "'@x", "-0.5000", "' +x"],
            ["-1", "'\t=1", "1.0000", "'-2+3"],
        ]


@pytest.mark.parametrize("name", ["r.tsv", "r.csv", "r.jsonl"])
def test_results_cut_inside_a_row_are_refused(tmp_path, name):
    whole = write(tmp_path / name, COLUMNS, [["1", "a", 0.5, "a"], ["2", "b", 0.5, "bb"]]).read_bytes()
    for length in range(whole.rindex(b"\n", 0, -1) + 2, len(whole) - 1):
        with pytest.raises(InputError):
            opened(put(tmp_path / name, whole[:length]), results=True)


@pytest.mark.parametrize("as_json", [False, True])
def test_a_failed_writer_marks_a_pipe_and_leaves_a_file(tmp_path, as_json):
    old = put(tmp_path / "old", "old")
    with open(tmp_path / "piped", "wb") as file:
        for output in (f"/dev/fd/{file.fileno()}", str(old)):
            with pytest.raises(KeyboardInterrupt), open_results(output, COLUMNS, as_json=as_json) as results:
                results.write([["1", "a", 0.5, "a"]])
                raise KeyboardInterrupt
    assert old.read_text() == "old"
    with pytest.raises(InputError, match="failed"):
        opened(tmp_path / "piped", results=True)


def keep(source, output):
    documents = documents_of(opened(source, origins=True))
    rows = [[document.id, "p", 0.5, "unused"] for document in documents]
    return write(output, COLUMNS, rows, documents, keep_columns=True)


@pytest.mark.parametrize(
    ("name", "table", "output", "expected"),
    [
        (
            "t.csv",
            '\ufeffText;Label;Score\n"a;b";q;=1\n',
            "o.csv",
            '\ufeffText;Label;Score;predicted;score_2\n"a;b";q;\'=1;p;0.5000\n',
        ),
        ("t.csv", "text,label,,\na,q,1,2\n", "o", "text,label,,,predicted,score\na,q,1,2,p,0.5000\n"),
        ("t.tsv", 'text\tlabel\n"a" b\tq\n', "o", 'text\tlabel\tpredicted\tscore\n"a" b\tq\tp\t0.5000\n'),
        (
            "t.jsonl",
            '{"text":"a","label":"q","n":[1]}\n',
            "o",
            '{"text":"a","label":"q","n":[1],"predicted":"p","score":0.5}\n',
        ),
        (
            "t.jsonl",
            '{"text":"a","label":"q","n":[1]}\n',
            "o.csv",
            "text,label,n,predicted,score\na,q,[1],p,0.5000\n",
        ),
        ("d/q/1", "a\nb", "o", "id\tlabel\ttext\tpredicted\tscore\nq/1\tq\ta b\tp\t0.5000\n"),
    ],
)
def test_kept_columns_are_the_users_table_with_answers(tmp_path, name, table, output, expected):
    path = keep(put_tree(tmp_path, {name: table}) / name.split("/")[0], tmp_path / output)
    assert path.read_text() == expected
    back = opened(path, results=True)
    assert (back.predicted, back.scores, back.truths) == ([("p",)], [(0.5,)], [("q",)])


def sheet_of(path):
    return [[cell.value for cell in row] for row in openpyxl.load_workbook(path).active]


def test_a_workbook_of_results_has_numbers_for_scores_and_clusters(tmp_path):
    path = write(tmp_path / "r.xlsx", ["id", "cluster", "score"], [["007", "2", 0.123456], ["=1", None, 0.0]])
    assert sheet_of(path) == [["id", "cluster", "score"], ["007", 2, 0.1235], ["=1", None, 0]]


def test_the_numbers_and_dates_of_a_csv_are_such_in_a_workbook(tmp_path):
    cells = {
        "-12.50": -12.5,
        "3": 3,
        "2024-02-29": datetime(2024, 2, 29),
        "2024-02-29 13:05:00": datetime(2024, 2, 29, 13, 5),
    }
    texts = [
        "007",
        "+4420",
        "12E45",
        "4111111111111111",
        "2023-02-29",
        "1/2/2024",
        "2024-02-29T13:05Z",
        "=A1",
    ]
    row = ",".join(["a", "1.10", *cells, *texts])
    header = ",".join(["text", "label", *(f"c{n}" for n in range(len(cells) + len(texts)))])
    path = keep(put(tmp_path / "t.csv", f"{header}\n{row}\n"), tmp_path / "o.xlsx")
    assert sheet_of(path)[1] == ["a", "1.10", *cells.values(), *texts, "p", 0.5]


def test_a_workbooks_own_cells_come_back(tmp_path):
    book, when = openpyxl.Workbook(), datetime(2024, 2, 29, 13, 5)
    book.active.append(["text", "code", "amount", "day", "when", "paid", "lookup"])
    book.active.append(["a", "12", 0.123456789, date(2024, 2, 29), when, True, "#N/A"])
    book.save(tmp_path / "t.xlsx")
    row = sheet_of(keep(tmp_path / "t.xlsx", tmp_path / "o.xlsx"))[1]
    assert row == ["a", "12", 0.123456789, datetime(2024, 2, 29), when, True, "#N/A", "p", 0.5]
    line = keep(tmp_path / "t.xlsx", tmp_path / "o.csv").read_text().splitlines()[1]
    assert line == "a,12,0.123456789,2024-02-29,2024-02-29 13:05:00,true,#N/A,p,0.5000"


def test_the_users_numbers_come_back_as_typed(tmp_path):
    numbers = ["123456789012345678901234567890", "0.10000000000000000001", "-Infinity", "1.10", "1e3", "2.0"]
    pairs = [f'"n{n}":{number}' for n, number in enumerate(numbers)]
    row = '{"text":"a",' + ",".join(pairs) + ',"deep":[{"x":1.50}]'
    source = put(tmp_path / "t.jsonl", row + "}\n")
    assert keep(source, tmp_path / "o").read_text() == row + ',"predicted":"p","score":0.5}\n'
    with open(keep(source, tmp_path / "o.csv"), newline="") as file:
        assert list(csv.reader(file))[1][1:-2] == [*numbers, '[{"x":1.50}]']
    assert sheet_of(keep(source, tmp_path / "o.xlsx"))[1][1:-3] == [*numbers[:3], 1.1, 1000, 2]


@pytest.mark.parametrize("output", ["o.csv", "o.xlsx"])
@pytest.mark.parametrize(
    ("table", "options"),
    [
        ("text,a,b\nx,1,1\ny,0,0\nz,,\n", {"label_column": ("a", "b")}),
        ("text,labels,labels\nx,a,b\ny,[],\nz,,\n", {}),
    ],
)
def test_the_truth_of_kept_columns_is_read_as_that_of_documents(tmp_path, table, options, output):
    back = opened(keep(put(tmp_path / "t.csv", table), tmp_path / output), results=True, **options)
    assert back.truths == [("a", "b"), NO_LABEL, ()]


def test_a_users_own_rank_column_hides_no_row(tmp_path):
    path = keep(put(tmp_path / "t.csv", "text,label,rank\na,p,1\nb,q,2\n"), tmp_path / "o.csv")
    assert opened(path, results=True).truths == [("p",), ("q",)]


@pytest.mark.parametrize("name", ["r.tsv", "r.csv"])
def test_thousands_of_class_columns_read_back(tmp_path, name):
    classes = [f"http://example.com/concept/{n}" for n in range(5000)]
    rows = [["1", classes[0], 0.5, None, *np.full(5000, 0.5, np.float32)]]
    assert opened(write(tmp_path / name, COLUMNS, rows, classes=classes), results=True).classes == classes
