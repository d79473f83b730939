import csv
import json

import pytest
from corpus_helpers import ODD_LABELS, documents_of, opened, put, put_tree
from hypothesis import given
from hypothesis import strategies as st

from textcat.errors import InputError
from textcat.io.formats.results import open_results

COLUMNS = ["id", "label", "score", "truth"]
names = st.sampled_from([*ODD_LABELS, "[1]", " a ", "@x", "x;=1"]) | st.text(min_size=1)
formats = pytest.mark.parametrize("name", ["r.tsv", "r.csv", "r.jsonl", "r.tsv.gz"])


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
    path, rows = tmp_path / name, [["1", ODD_LABELS, [0.5] * len(ODD_LABELS), ["a\\"]], ["2", [], [], []]]
    back = opened(write(path, ["id", "labels", "scores", "truths"], rows), results=True)
    assert (back.multilabel, back.predicted, back.truths) == (True, [tuple(ODD_LABELS), ()], [("a\\",), ()])
    rows = [["1", 1, "a", 0.75], ["1", 2, "b", 0.25]]
    back = opened(write(path, ["id", "rank", "label", "score"], rows), results=True)
    assert (back.predicted, back.truths) == ([("a",)], None)
    rows = [["1", 3, 0.5, ["a", "b\\"]], ["2", None, 0.0, "a"]]
    back = opened(write(path, ["id", "cluster", "score", "truth"], rows), results=True)
    assert (back.kind, back.predicted, back.truths) == ("clusters", [("3",), ()], [("a", "b\\"), ("a",)])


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
