"""Preprocessed corpora, copies and the parts of a split."""

import json
import mailbox
import os

import openpyxl
import pytest
from corpus_helpers import ODD_LABELS, documents_of, opened, put, put_tree, read, refusal, snapshot
from hypothesis import given
from hypothesis import strategies as st

from textcat.data.document import NO_LABEL, Document
from textcat.errors import InputError, OutputError
from textcat.io.formats.corpus import write_corpus
from textcat.io.write.copies import open_copies
from textcat.io.write.subsets import write_subsets

RECIPE = {"stemmer": "snowball"}
names = st.sampled_from(
    [*ODD_LABELS, "a", "a/x.csv", "/etc", "x" * 300, "_abstained", "cur", "Thumbs.db"]
) | st.text(min_size=1)
terms = st.lists(st.sampled_from(["run", 'q"', "é", "\\", "机"]), max_size=3).map(" ".join)
corpora = st.lists(
    st.builds(Document, names, st.lists(names, max_size=2, unique=True).map(tuple), terms, st.none()),
    min_size=1,
    max_size=6,
)


@pytest.mark.parametrize("name", ["clean", "clean.jsonl", "clean.jsonl.gz"])
@given(corpora)
def test_a_corpus_reads_back_as_written(tmp_path_factory, name, documents):
    folder = tmp_path_factory.mktemp("corpus")
    assert write_corpus(str(folder / name), RECIPE, [documents]) == len(documents)
    back = opened(folder / name, encoding="latin-1")
    assert (back.recipe, documents_of(back)) == (RECIPE, documents)
    assert os.listdir(folder) == [name]


def test_a_corpus_directory_is_the_same_tree_and_known_from_within(tmp_path):
    documents = [Document("train/b/1.txt", ("train",), "x y"), Document("train/a/2.csv", ("train",), "z")]
    write_corpus(str(tmp_path / "c"), RECIPE, [documents])
    assert (tmp_path / "c/train/b/1.txt").read_text() == "x y\n"
    assert read(tmp_path / "c/train") == [("b/1.txt", ("b",), "x y"), ("a/2.csv", ("a",), "z")]
    for path in ("c/train/a", "c/train/a/2.csv", "."):
        assert opened(tmp_path / path).recipe == RECIPE
    put(tmp_path / "c/train/a/raw.txt", "Raw text")
    assert "raw.txt" in refusal(tmp_path / "c")


def test_recipes_do_not_mix(tmp_path):
    one, two, raw = tmp_path / "1.jsonl", tmp_path / "2.jsonl", put(tmp_path / "raw.jsonl", '{"text":"a"}\n')
    write_corpus(str(one), RECIPE, [[Document("1", (), "a b")]])
    write_corpus(str(two), {"stemmer": "none"}, [[Document("1", (), "a")]])
    assert json.loads(one.read_text())["terms"] == ["a", "b"]
    for first, second, message in [
        (one, two, "another stemmer"),
        (one, raw, "not mix"),
        (raw, one, "not mix"),
    ]:
        assert message in refusal(first, second)
        assert message in refusal(put(tmp_path / "cat", first.read_text() + second.read_text()))
    assert "another version" in refusal(put(two, one.read_text().replace('"version":1', '"version":2')))


@pytest.mark.parametrize("written", [0, 2])
def test_a_failed_stream_is_no_short_corpus(tmp_path, written):
    def batches():
        yield [Document("1", (), "a")] * written
        raise InputError("broken")

    with open(tmp_path / "piped", "wb") as file, pytest.raises(InputError):
        write_corpus(f"/dev/fd/{file.fileno()}", RECIPE, batches(), live=False)
    assert "failed" in refusal(tmp_path / "piped")


def test_a_stream_is_cut_off_until_its_writer_is_done(tmp_path):
    def batches():
        for _ in range(2):
            yield [Document("1", (), "a")]
            assert "cut off" in refusal(put(tmp_path / "so-far.jsonl", (tmp_path / "piped").read_bytes()))

    with open(tmp_path / "piped", "wb") as file:
        write_corpus(f"/dev/fd/{file.fileno()}", RECIPE, batches(), live=False)
    assert len(read(tmp_path / "piped")) == 2


def copy(source, target, labels):
    with open_copies(str(target)) as copies:
        for document, label in zip(documents_of(opened(source, origins=True)), labels, strict=True):
            copies.add(document, label)


def test_copies_keep_paths_and_overwrite_nothing(tmp_path):
    inbox, out = put_tree(tmp_path / "in", {"x/1.txt": "one", "2.txt": "two"}), tmp_path / "out"
    for _ in range(2):
        copy(inbox, out, [None, "a"])
        assert snapshot(out) == {"a/x/1.txt": b"one", "_abstained/2.txt": b"two"}
    put(inbox / "x/1.txt", "changed")
    copy(inbox, out, [None, "a"])
    assert read(out) == [
        ("_abstained/2.txt", (), "two"),
        ("a/x/1-2.txt", ("a",), "changed"),
        ("a/x/1.txt", ("a",), "one"),
    ]
    before = snapshot(out)
    with pytest.raises(ValueError, match="shorter"):
        copy(inbox, out, ["b"])
    assert snapshot(out) == before and sorted(os.listdir(out)) == ["_abstained", "a"]


def test_no_label_or_id_leaves_the_folder(tmp_path):
    rows = put(tmp_path / "t.json", json.dumps([{"id": "../../x", "text": label} for label in ODD_LABELS]))
    copy(rows, tmp_path / "out", ODD_LABELS)
    assert sorted(os.listdir(tmp_path)) == ["out", "t.json"]
    back = {text: label for _, (label,), text in read(tmp_path / "out")}
    assert len(set(back.values())) == len(ODD_LABELS)
    assert all(back[label] == label for label in ODD_LABELS)


def test_copies_of_mail_and_of_terms_stay_what_they_were(tmp_path):
    put_tree(tmp_path / "box", {"cur/1": "Subject: a\n\nb", "new/2": "Subject: c\n\nd"})
    copy(tmp_path / "box", tmp_path / "mail", ["x", "y"])
    assert read(tmp_path / "mail") == [("x/cur/1", ("x",), "a\nb"), ("y/new/2", ("y",), "c\nd")]
    write_corpus(str(tmp_path / "c.jsonl"), RECIPE, [[Document("1", (), "a")]])
    copy(tmp_path / "c.jsonl", tmp_path / "terms", ["x"])
    assert opened(tmp_path / "terms").recipe == RECIPE and read(tmp_path / "terms") == [("1", ("x",), "a")]


def split(source, first, second, **options):
    documents = opened(source, origins=True, **options)
    found = documents_of(documents)
    write_subsets(documents, [(str(first), found[:1]), (str(second), found[1:])])
    return [document[1:3] for document in found]


@pytest.mark.parametrize(
    ("name", "header", "rows"),
    [
        ("t.csv", "\ufeffnote;text;label\n", ['x;"a;b";p\n', "y;c;q\n"]),
        ("t.tsv", "label\ttext\n", ['p\t"a" b\n', "q\tc\n"]),
        ("t.txt", "", ["__label__p  a\n", "__label__q b\n"]),
        ("t.jsonl", "", ['{"text":"a","label":1,"more":{"x":[1]}}\n', '{"text":"b","label":2}\n']),
    ],
)
def test_a_split_keeps_the_inputs_form(tmp_path, name, header, rows):
    split(put(tmp_path / name, header + "".join(rows)), tmp_path / f"1{name}", tmp_path / f"2{name}")
    assert [(tmp_path / f"{n}{name}").read_text() for n in (1, 2)] == [header + row for row in rows]


@pytest.mark.parametrize("suffix", ["", ".csv", ".tsv.gz", ".jsonl", ".json", ".xlsx", ".parquet"])
@pytest.mark.parametrize("source", ["d", "t.csv", "t.jsonl"])
def test_the_outputs_suffix_may_name_another_format(tmp_path, source, suffix):
    if suffix == ".parquet":
        pytest.importorskip("pyarrow")
    files = {"d/007/1": '=a <&\n"b"', "d/q/2": "c", "t.csv": "text,label\na,007\nb,q\n"}
    put_tree(tmp_path, files | {"t.jsonl": '{"text":"a","labels":["p","q"]}\n{"text":"b","labels":["q"]}\n'})
    parts = tmp_path / f"1{suffix}", tmp_path / f"2{suffix}"
    assert split(tmp_path / source, *parts) == [document[1:] for document in read(*parts)]
    if suffix == ".xlsx":
        assert {cell.data_type for row in openpyxl.load_workbook(parts[0]).active for cell in row} == {"s"}


def test_a_split_of_an_mbox_or_a_corpus_keeps_labels_and_recipe(tmp_path):
    box = put(tmp_path / "m.mbox", "From a Mon Jan  1 10:00:00 2024\nSubject: s\n\n>From me\n\n" * 3)
    expected = split(
        box, tmp_path / "1.mbox", tmp_path / "2.mbox", labels=put(tmp_path / "l", "1 p\n2 q\n3 r\n")
    )
    assert [d[1:] for d in read(tmp_path / "2.mbox", labels=tmp_path / "2.mbox.labels")] == expected[1:]
    assert len(mailbox.mbox(tmp_path / "2.mbox")) == 2
    write_corpus(str(tmp_path / "c"), RECIPE, [[Document("1", ("p",), "a"), Document("2", ("q",), "b")]])
    split(tmp_path / "c", tmp_path / "c1", tmp_path / "c2.jsonl")
    assert opened(tmp_path / "c1", tmp_path / "c2.jsonl").recipe == RECIPE


def test_a_split_writes_both_parts_or_neither(tmp_path):
    put_tree(tmp_path, {"d/a/1": "x", "d/b/2": "y", "taken/own": "z"})
    with pytest.raises(OutputError):
        split(tmp_path / "d", tmp_path / "first", tmp_path / "taken")
    assert sorted(os.listdir(tmp_path)) == ["d", "taken"]


@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".xlsx"])
def test_parts_keep_that_no_label_fits_a_document(tmp_path, suffix):
    table, labels = put(tmp_path / "t.csv", "text\na\nb\nc\n"), put(tmp_path / "l", "1\tp\n2\t[]\n3\tq\n")
    parts = tmp_path / f"1{suffix}", tmp_path / f"2{suffix}"
    split(table, *parts, labels=labels)
    assert [labels for _, labels, _ in read(*parts)] == [("p",), NO_LABEL, ("q",)]


def test_a_number_that_parquet_would_round_is_refused(tmp_path):
    table = put(tmp_path / "t.jsonl", '{"text":"a","label":"p","ref":[123456789012345678901234567890]}\n' * 2)
    with pytest.raises(OutputError, match="too long for Parquet"):
        split(table, tmp_path / "1.parquet", tmp_path / "2.jsonl")
