import json

import pytest
from corpus_helpers import put, put_workbook, read, refusal

from textcat.data.document import NO_LABEL
from textcat.io.read.label_files import LabelFile
from textcat.options.reading import ReadOptions

DOCUMENTS = "id,text,label\n11,a,old\n12,b,old\n13,c,old\n"
EXPECTED = [("billing",), ("old",), ("login",)]
SHEET = [
    ["Ticket", "Message", "Team"],
    [11, "pay me", "billing"],
    [12, "hello", None],
    [13, "locked", "login"],
]
COLUMNS = {"id_column": "Ticket", "label_column": "Team"}


def labels_with(file, documents=DOCUMENTS, **options):
    found = read(put(file.parent / "documents.csv", documents), labels=str(file), **options)
    return [labels for _, labels, _ in found]


def saved(path, rows):
    if path.suffix == ".xlsx":
        return put_workbook(path, data=rows)
    records = [dict(zip(rows[0], row, strict=False)) for row in rows[1:]]
    if path.suffix == ".parquet":
        table = pytest.importorskip("pyarrow").Table.from_pylist(records)
        pytest.importorskip("pyarrow.parquet").write_table(table, path)
        return path
    if path.suffix in (".json", ".jsonl"):
        return put(
            path, json.dumps(records) if path.suffix == ".json" else "\n".join(map(json.dumps, records))
        )
    between = "," if path.suffix == ".csv" else "\t"
    return put(path, "".join(between.join(str(cell or "") for cell in row) + "\n" for row in rows))


@pytest.mark.parametrize("suffix", ["csv", "tsv", "txt", "xlsx", "jsonl", "json", "parquet"])
def test_a_table_of_any_format_gives_the_named_columns_or_is_refused(tmp_path, suffix):
    file = saved(tmp_path / f"labels.{suffix}", SHEET)
    assert labels_with(file, **COLUMNS) == [("billing",), (), ("login",)]
    message = refusal(tmp_path / "documents.csv", labels=str(file))
    assert "--id-column and --label-column" in message and "3 'Team'" in message
    assert labels_with(saved(file, [["id", "text", "label"], *SHEET[1:]])) == EXPECTED


@pytest.mark.parametrize(
    "content",
    [
        "11,billing\n13,login\n",
        "Ticket,Team\n11,billing\n13,login\n",
        "Team,id\nbilling,11\nlogin,13\n",
        "sep=;\nTicket;label\n11;billing\n13;login\n",
        "Sorted on Monday\n\nlabel,note,file\nbilling,x,11\n,x,12\nlogin,x,13\n",
        "id,label,answer\n11,billing,accept\n12,login,reject\n13,login,accept\n",
    ],
)
def test_two_plain_columns_need_no_option(tmp_path, content):
    assert labels_with(put(tmp_path / "labels.csv", content)) == EXPECTED


def test_a_header_in_any_language_is_not_taken_for_labels(tmp_path):
    file = saved(tmp_path / "labels.csv", [["Bericht"], ["Nr", "Wortlaut", "Abteilung"], *SHEET[1:]])
    assert "2 'Wortlaut'" in refusal(put(tmp_path / "documents.csv", DOCUMENTS), labels=str(file))
    assert labels_with(file, id_column="1", label_column="3")[::2] == EXPECTED[::2]


def test_a_column_option_holds_wherever_its_column_is(tmp_path):
    file = saved(tmp_path / "labels.csv", SHEET)
    both = "Ticket,text,Team\n13,c,own\n12,b,own\n"
    assert labels_with(file, both, **COLUMNS) == [("login",), ("own",)]
    assert labels_with(put(file, "13,login\n"), both, **COLUMNS) == [("login",), ("own",)]
    put(file, "id,label,Team\n11,x,y\n")
    assert "no column 'Taem'" in refusal(
        put(tmp_path / "d.csv", DOCUMENTS), labels=str(file), label_column="Taem"
    )


def test_cells_mean_what_they_do_in_any_table(tmp_path):
    lines = put(tmp_path / "labels.txt", "11 a b\n12 []\n13 ['c', 'd']\n11 e\n")
    assert labels_with(lines) == [("a", "b", "e"), NO_LABEL, ("c", "d")]
    flags = put(tmp_path / "labels.csv", "id,a,b\n11,1,1\n12,0,0\n")
    assert labels_with(flags, label_column="a..b") == [("a", "b"), NO_LABEL, ()]
    assert labels_with(put(flags, "11,1,0,1\n12,0,1,0\n")) == [("0", "2"), ("1",), ("old",)]
    assert labels_with(put(flags, "11,a|b,c\n"), label_separator="|")[0] == ("a", "b", "c")


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("y.txt", "a b\n\nc\td\n", [("a b",), (), ("c", "d")]),
        ("y.txt", "1 0 0\n0\t1\t1\n", [("0",), ("1", "2")]),
        ("y.csv", "a\nb\n", [("a",), ("b",)]),
        ("y.csv", "topic\nquestion\n", [("topic",), ("question",)]),
        ("y.csv", "text,label\nw,a\nw,\n", [("a",), ()]),
        ("y.jsonl", '{"label": [1, 1]}\n', [("0", "1")]),
    ],
)
def test_the_labels_of_a_matrix(tmp_path, name, content, expected):
    assert LabelFile(str(put(tmp_path / name, content)), ReadOptions()).by_row == expected
