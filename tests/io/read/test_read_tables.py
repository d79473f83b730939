import bz2
import csv
import gzip
import io
import json
import lzma
from datetime import UTC, datetime

import pytest
from corpus_helpers import documents_of, opened, put, read, refusal
from hypothesis import given
from hypothesis import strategies as st

from textcat.data.document import BATCH_BYTES, BATCH_DOCUMENTS
from textcat.errors import InputError
from textcat.io.read.columns import column_values
from textcat.io.read.delimited import read_rows
from textcat.io.read.detect import decide, read_part
from textcat.io.read.source import Job, Table
from textcat.io.read.stream import Stream
from textcat.options.reading import ReadOptions

CLEAN = [("1", ("food",), "Café, please"), ("2", ("sport",), 'a "goal"')]
CSV = 'text,label\n"Café, please",food\n"a ""goal""",sport\n'
JSONL = '{"text": "Café, please", "label": "food"}\n{"text": "a \\"goal\\"", "label": "sport"}\n'
RECORDS = [json.loads(line) for line in JSONL.splitlines()]
COLUMNS = {key: [record[key] for record in RECORDS] for key in ("text", "label")}

SAVED = {
    "plain.csv": CSV,
    "bom.csv": "\ufeff" + CSV,
    "crlf.CSV": CSV.replace("\n", "\r\n"),
    "cr.csv": CSV.replace("\n", "\r"),
    "doubled-cr.csv": CSV.replace("\n", "\r\r\n"),
    "no-last-newline.csv": CSV.rstrip(),
    "blank-rows.csv": "\n,\n" + CSV.replace("food\n", "food\n\n,\n  \n") + ",\n",
    "title.csv": "Feedback,\nExported today,\n,\n" + CSV,
    "comments.csv": "# made by a script, on Monday, again\n" + CSV,
    "groups.csv": "Input,Output\n" + CSV,
    "joined.csv": 'text,label\n"Café, please",food\n\ufefftext,label\n"a ""goal""",sport\n',
    "semicolons.csv": ' TEXT ;Category\nCafé, please;food\n"a ""goal""";sport\n',
    "declared.csv": 'sep=;\ntext;label\nCafé, please;food\n"a ""goal""";sport\n',
    "padded.csv": 'text, label\n"Café, please" , food \n"a ""goal""", "sport"\n',
    "trailing.csv": 'text,label,\n"Café, please",food\n"a ""goal""",sport,,\n',
    "pandas-index.csv": ',text,label\n0,"Café, please",food\n1,"a ""goal""",sport\n',
    "tabs.csv": 'text\tlabel\nCafé, please\tfood\na "goal"\tsport\n',
    "quoted.tsv": '"text"\t"label"\n"Café, please"\t"food"\n"a ""goal"""\t"sport"\n',
    "no-suffix": CSV,
    "plain.jsonl": JSONL,
    "gaps.ndjson": "\ufeff\n" + JSONL.replace("\n", "\r\n\r\n"),
    "lines.json": JSONL,
    "array.json": json.dumps(RECORDS, indent=1),
    "array.jsonl": json.dumps(RECORDS),
    "wrapped.json": json.dumps({"description": "two rows", "data": RECORDS}),
    "columns.json": json.dumps(COLUMNS),
    "pandas.json": json.dumps({key: dict(enumerate(cells)) for key, cells in COLUMNS.items()}),
    "split.json": json.dumps({"columns": ["text", "label"], "data": [list(r.values()) for r in RECORDS]}),
    "packed.csv.gz": gzip.compress(CSV.encode()),
    "packed.jsonl.bz2": bz2.compress(JSONL.encode()),
    "packed.json.xz": lzma.compress(json.dumps(RECORDS).encode()),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_table_saved_any_way_gives_the_same_documents(tmp_path, name):
    assert read(put(tmp_path / name, SAVED[name])) == CLEAN
    assert opened(tmp_path / name).labelled


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-be"])
def test_other_encodings_are_named_not_guessed(tmp_path, encoding):
    path = put(tmp_path / "t.csv", CSV.encode(encoding))
    assert "--encoding" in refusal(path)
    assert read(path, encoding=encoding) == CLEAN


def test_bad_bytes_are_placed_or_replaced(tmp_path):
    path = put(tmp_path / "t.csv", CSV.encode("latin-1"))
    assert "t.csv, line 2: byte 0xe9" in refusal(path)
    assert read(path, encoding_errors="replace")[0][2] == "Caf\ufffd, please"


@given(
    st.lists(st.lists(st.text('ab ,;\t"\r\né', max_size=6), min_size=2, max_size=4), max_size=6),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.integers(1, 5),
)
def test_cells_are_those_that_csv_wrote_however_the_text_arrives(rows, delimiter, quoting, lines_a_block):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, quoting=quoting).writerows(rows)
    lines = io.StringIO(text.getvalue()).readlines()
    texts = [(n + 1, "".join(lines[n : n + lines_a_block])) for n in range(0, len(lines), lines_a_block)]
    blocks = read_rows(texts, Table("csv", None, delimiter), "t")
    assert [row for block in blocks for row in block.rows] == rows


def test_a_cell_of_many_lines_or_megabytes_is_one_document(tmp_path):
    long = 'a "line"\n' * 300_000
    path = put(tmp_path / "t.csv", 'label,text\na,"one\ntwo"\nb,"' + long.replace('"', '""') + '"\nc,end\n')
    assert [text for *_, text in read(path)] == ["one\ntwo", long, "end"]
    put(path, path.read_text() + "d,too,many\n")
    assert "line 300006: 3 cells" in refusal(path)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ('"a\nb",x\nc,y,z\n', "line 4: 3 cells"),
        ("a,x\nb\n", "line 3: 1 cell"),
        ('a,x\n"b,y\nc,z\n', "line 3: a cell opens"),
        ('a,x\n"b,y\n"c",z\n', "line 3: a cell that starts"),
    ],
)
def test_no_row_is_dropped_or_merged(tmp_path, rows, message):
    assert f"t.csv, {message}" in refusal(put(tmp_path / "t.csv", "text,label\n" + rows))


@pytest.mark.parametrize(
    "texts", [['"Hi," he said', '"open', 'shut"'], ['"never shut', "plain"], ['5" nail', '"whole"']]
)
def test_quotation_marks_in_a_tsv_are_text(tmp_path, texts):
    path = put(tmp_path / "t.tsv", "label\ttext\n" + "".join(f"a\t{text}\n" for text in texts))
    assert [text for *_, text in read(path)] == texts


def test_a_spreadsheets_tsv_keeps_its_quoted_cells(tmp_path):
    path = put(tmp_path / "t.tsv", 'label\ttext\na\t"one\ntwo"\nb\t"x\ty"\n')
    assert [text for *_, text in read(path)] == ["one\ntwo", "x\ty"]


def test_a_tsv_that_reads_both_ways_asks(tmp_path):
    path = put(tmp_path / "t.tsv", 'label\ttext\na\t"one\nb\ttwo"\n')
    assert "--quote none" in refusal(path)
    assert (len(read(path, quote="none")), len(read(path, quote='"'))) == (2, 1)


@pytest.mark.parametrize("form", ["{}\t{}\n", "{};'{}; it''s so'\n", '{},"{}, then"\n'])
def test_a_table_without_a_header_keeps_its_first_row(tmp_path, form):
    labels = ["question", "spam", "question", "spam"]
    path = put(
        tmp_path / "t.csv", "".join(form.format(x, f"some long words here {n}") for n, x in enumerate(labels))
    )
    found = read(path)
    assert [label for _, (label,), _ in found] == labels
    assert found[0][2].startswith("some long words here 0")


def test_unclear_columns_are_listed_with_the_option(tmp_path):
    path = put(tmp_path / "t.csv", "3,Head one,Body one\n3,Head two,Body two\n")
    assert "--text-column" in refusal(path) and "2 'Head one'" in refusal(path)
    assert read(path, text_column=["2", "3"], label_column="1")[0] == ("1", ("3",), "Head one\nBody one")
    put(path, "Art,Beschreibung\na,ein langer Text\nb,noch ein Text\n")
    assert "--no-header" in refusal(path)
    assert read(path, text_column="2", label_column="1") == read(
        path, text_column="beschreibung", label_column="Art"
    )
    assert len(read(path, text_column="2", no_header=True)) == 3
    assert "no column 'txt'" in refusal(path, text_column="txt")
    assert "--text-column" in refusal(put(path, "id,label,amount\n1,a,2\n"))
    assert "--label-column" in refusal(put(path, "text,topic,category\nx,a,b\n"))


def test_a_known_word_further_down_is_no_header(tmp_path):
    path = put(tmp_path / "t.csv", "the first of several lines\ncomment\nthe last line\n")
    assert "--no-header" in refusal(path)


def test_subject_and_body_are_joined(tmp_path):
    assert read(put(tmp_path / "t.csv", "ID,Body,Subject\nx,b,s\n")) == [("x", (), "s\nb")]


def test_labels_are_strings_kept_exactly(tmp_path):
    path = put(
        tmp_path / "t.csv", 'text,label\na,NA\nb,007\nc,"R&D, Europe"\nd,\ne,"[""x"", ""y""]"\nf,[\'z\']\n'
    )
    assert [labels for _, labels, _ in read(path)] == [
        ("NA",),
        ("007",),
        ("R&D, Europe",),
        (),
        ("x", "y"),
        ("z",),
    ]
    assert read(path, label_separator=",")[2][1] == ("R&D", "Europe")
    path = put(
        tmp_path / "t.json", json.dumps([{"text": "", "label": x} for x in (1, "1", 1.0, True, None, [2])])
    )
    assert [labels for _, labels, _ in read(path)] == [("1",), ("1",), ("1",), ("true",), (), ("2",)]


def test_json_rows_may_differ_in_their_keys(tmp_path):
    path = put(tmp_path / "t.jsonl", '{"text":"a"}\n{"Label":"x","TEXT":"b","id":7}\n{"text":NaN}\n')
    assert read(path) == [("1", (), "a"), ("7", ("x",), "b"), ("3", (), "")]
    assert "line 2 has no 'text'" in refusal(put(path, '{"text":"a"}\n{"label":"b"}\n'))
    assert "line 2: not valid JSON" in refusal(put(path, '{"text":"a"}\n{"text":b}\n'))
    assert "line 2: the last record is cut off" in refusal(put(path, '{"text":"a"}\n{"text":"b'))


def test_half_an_emoji_is_replaced(tmp_path):
    assert read(put(tmp_path / "t.jsonl", '{"text":"a \\ud83d"}\n'))[0][2] == "a \ufffd"


def test_spaces_before_a_bare_cell_are_kept_and_around_a_quoted_one_dropped(tmp_path):
    path = put(tmp_path / "t.csv", 'label,text\na,  bare\nb, "x, ""y"" , z" \nc,"one, "\n')
    assert [text for *_, text in read(path)] == ["  bare", 'x, "y" , z', "one, "]


NUMBERS = ["123456789012345678901234567890", "0.10000000000000000001", "1.10", "1E3", "1e999", "Infinity"]


@pytest.mark.parametrize("name", ["t.jsonl", "t.json"])
@pytest.mark.parametrize("typed", NUMBERS)
def test_an_origin_keeps_a_number_as_typed(tmp_path, name, typed):
    row = f'{{"text": "\\ud83d\\ude00", "label": 1.50, "n": {typed}, "deep": [{{"n": {typed}}}], "i": 7}}'
    path = put(tmp_path / name, f"[{row}]" if name == "t.json" else row)
    (document,) = documents_of(opened(path, origins=True))
    cells = document.origin.cells
    assert (cells["n"].typed, cells["deep"][0]["n"].typed, cells["i"]) == (typed, typed, 7)
    assert cells["n"].exact == (typed in ("1.10", "1E3"))
    assert [document[:3]] == read(path) == [("1", ("1.5",), "\U0001f600")]


def test_a_named_column_is_taken_from_the_origins(tmp_path):
    def values(name, content, column):
        found = documents_of(opened(put(tmp_path / name, content), origins=True))
        return column_values(found, column, "--group-column", name)

    assert values("t.csv", "text,Customer No\na,7\nb,\n", "customer_no") == ["7", ""]
    assert values("t.csv", "text,who\na,7\n", "2") == ["7"]
    assert values("t.jsonl", '{"text":"a"}\n{"who":7,"text":"b"}\n', "who") == [None, 7]
    mbox = "From a Mon Jan  1 10:00:00 2024\nFrom: Al <A@x.org>\ndate: 2 Jan 2024 09:30 +0000\n\nhi\n"
    assert values("t.mbox", mbox, "from") == ["a@x.org"]
    assert values("t.mbox", mbox, "Date") == [datetime(2024, 1, 2, 9, 30, tzinfo=UTC)]
    for name, content, message in [
        ("t.csv", "text,x\na,b\n", "no column 'who' for --group-column"),
        ("t.jsonl", '{"text":"a"}\n', "no column 'who' for --group-column"),
        ("t.txt", "plain", "--group-column needs a table"),
    ]:
        with pytest.raises(InputError, match=message):
            values(name, content, "who")


def part_of(path, **job):
    stream = Stream(str(path))
    return read_part(stream, decide(stream, ReadOptions()), Job(ReadOptions(), **job))


@pytest.mark.parametrize(
    ("name", "content", "text", "columns"),
    [
        ("t.csv", "text,NOTE\nother,mine\n", "mine", ("NOTE",)),
        ("t.csv", "Export;\nNr;Note\n1;mine\n", "mine", ("Note",)),
        ("t.jsonl", '{"text":"other","note":"mine"}\n', "mine", ("note",)),
        ("t.csv", "subject,body\ns,b\n", "s\nb", ("subject", "body")),
    ],
)
def test_remembered_text_columns_hold_where_a_table_has_them(tmp_path, name, content, text, columns):
    part = part_of(put(tmp_path / name, content), remembered_texts=("Note",))
    assert [document.text for batch in part.batches for document in batch] == [text]
    assert part.text_columns == columns


@pytest.mark.parametrize(
    ("name", "content"), [("t.csv", "text,year\na,1999\n"), ("t.jsonl", '{"text":"a","year":"1999"}\n')]
)
def test_constant_columns_join_the_rows_but_yield_to_their_own(tmp_path, name, content):
    constants = (("year", "2020"), ("label", "neg"))
    part = part_of(put(tmp_path / name, content), origins=True, constants=constants)
    found = [document for batch in part.batches for document in batch]
    assert [document[:3] for document in found] == [("1", ("neg",), "a")]
    assert [column_values(found, key, "", "") for key, _ in constants] == [["1999"], ["neg"]]


def test_batches_are_bounded(tmp_path):
    path = put(tmp_path / "t.csv", "text\n" + "a\n" * 10_000 + ("b" * 100_000 + "\n") * 30)
    batches = list(opened(path).batches())
    assert len(batches[0]) == BATCH_DOCUMENTS and sum(map(len, batches)) == 10_030
    assert max(sum(len(d.text) for d in batch) for batch in batches) < BATCH_BYTES + 100_000
