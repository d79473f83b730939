import bz2
import gzip
import io
import lzma
import os
import random

import numpy as np
import pytest
from corpus_helpers import opened, put, put_tree, read, refusal
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from textcat.errors import InputError
from textcat.io.formats.failure import refuse_failed
from textcat.io.read.reader import Source, open_input
from textcat.io.read.stream import Stream
from textcat.options.reading import ReadOptions


def test_a_folder_gives_ids_and_labels_and_skips_litter(tmp_path, caplog):
    files = {
        "b/deep/2.txt": "\ufefftwo",
        "a/1.txt": "one",
        "a/3.txt.gz": gzip.compress(b"three"),
        "a/empty": "",
        "loose.txt": "loose",
        "a/photo.jpg": b"\xff\xd8\xff\xe0\0\x10JFIF\0",
        **dict.fromkeys(
            [".git/config", "a/.DS_Store", "a/Thumbs.db", "__MACOSX/a/1.txt", "a/1.txt~"], "litter"
        ),
    }
    os.symlink(put_tree(tmp_path, files), tmp_path / "b/loop")
    os.mkfifo(tmp_path / "a/fifo")
    assert read(tmp_path) == [
        ("a/1.txt", ("a",), "one"),
        ("a/3.txt.gz", ("a",), "three"),
        ("a/empty", ("a",), ""),
        ("b/deep/2.txt", ("b",), "two"),
        ("loose.txt", (), "loose"),
    ]
    assert "a/photo.jpg" in caplog.text and "a/fifo" in caplog.text


def test_odd_names_large_files_and_bad_bytes(tmp_path):
    put_tree(tmp_path, {os.fsdecode(b"caf\xe9/a\nb"): "x" * 200_000})
    assert read(tmp_path) == [("caf\\xe9/a\nb", ("caf\\xe9",), "x" * 200_000)]
    put(tmp_path / "z/old.txt", b"fine\ncaf\xe9")
    assert "z/old.txt, line 2" in refusal(tmp_path) and "--encoding" in refusal(tmp_path)
    assert read(tmp_path, encoding="latin-1")[1][2] == "fine\ncafé"
    put(tmp_path / "z/old.txt", "wide".encode("utf-16"))
    assert "--encoding" in refusal(tmp_path)


def test_train_and_test_are_no_classes(tmp_path):
    put_tree(tmp_path, {"train/a/1": "x", "test/a/1": "y"})
    assert f"give {tmp_path}/train or {tmp_path}/test" in refusal(tmp_path)
    assert len(read(tmp_path, any_tree=True)) == 2


@pytest.mark.parametrize(
    ("train", "test", "advice"),
    [
        ("train.csv", "test.csv", "train.csv"),
        ("Train.csv", "Valid.csv", "Train.csv"),
        ("X_train.csv", "X_test_with_labels.csv", "X_train.csv"),
        ("drugsTrain_raw.csv", "drugsTest_raw.csv", "drugsTrain_raw.csv"),
        ("data/train-00000-of-00002-9a7c.csv", "data/validation-00000-of-00001.csv", "data/train-*"),
        ("plain_text/train/0000.csv", "plain_text/test/0000.csv", "plain_text/train"),
        ("train/part.csv", "test/part.csv", "train"),
        ("split=train/part.csv", "split=test/part.csv", "split=train"),
        ("imdb/train/pos/1.txt", "imdb/test/pos/1.txt", "imdb/train"),
        ("pos/train/1.txt", "pos/test/1.txt", "pos/train"),
    ],
)
def test_a_split_is_refused_however_it_is_laid_out(tmp_path, train, test, advice):
    put_tree(tmp_path, dict.fromkeys([train, test], "text,label\nword,x\n") | {"README.md": "About"})
    assert f"give {tmp_path}/{advice} or " in refusal(tmp_path)
    assert len(read(tmp_path, any_tree=True)) == 3


@pytest.mark.parametrize(
    "names",
    [
        ["trains.csv", "contest.csv"],
        ["restraint.csv", "latest.csv"],
        ["rail/train.csv", "health/test.csv"],
        ["words/train.txt", "words/test.txt"],
        ["work/Training/1.txt", "work/Dev/1.txt", *(f"home/{n}.txt" for n in range(5))],
    ],
)
def test_names_that_only_look_like_a_split(tmp_path, names):
    assert len(read(put_tree(tmp_path, dict.fromkeys(names, "text,label\nword,x\n")))) == len(names)


def test_a_tree_is_kept_for_files_but_not_for_tables(tmp_path):
    put_tree(tmp_path, {"files/train/a/1": "x", "files/test/a/1": "y"})
    put_tree(tmp_path, dict.fromkeys(["rows/train.csv", "rows/test.csv"], "text\nx\n"))
    assert open_input(Source((str(tmp_path / "files"),)), keeps_tree=True).total == 2
    with pytest.raises(InputError, match="holds a split"):
        open_input(Source((str(tmp_path / "rows"),)), keeps_tree=True)


def test_key_value_folders_are_columns(tmp_path):
    parts = ["year=2020/label=R%26D", "year=2021/label=__HIVE_DEFAULT_PARTITION__", "year=2021/label=pos"]
    for name, content in {"p.csv": "text\nword\n", "1.txt": "word"}.items():
        root = put_tree(tmp_path / name[-3:], {f"{part}/{name}": content for part in parts})
        assert [labels for _, labels, _ in read(root)] == [("R&D",), (), ("pos",)]
        assert [labels for _, labels, _ in read(root, label_column="year")] == [
            ("2020",),
            ("2021",),
            ("2021",),
        ]
    put_tree(tmp_path / "years", {f"year={year}/p.csv": "text\nword\n" for year in (2020, 2021)})
    assert not opened(tmp_path / "years").labelled


def test_a_guessed_label_column_does_not_beat_class_folders(tmp_path):
    put_tree(tmp_path, {"ham/1.csv": "text\na\n", "spam/1.csv": "text,topic\nb,pills\n"})
    assert "--label-column 'topic', or --label-column none" in refusal(tmp_path, skip_unreadable=True)
    assert [labels for _, labels, _ in read(tmp_path, label_column="none")] == [("ham",), ("spam",)]
    put(tmp_path / "ham/1.csv", "text,topic\na,lunch\n")
    assert [labels for _, labels, _ in read(tmp_path, label_column="topic")] == [("lunch",), ("pills",)]
    put(tmp_path / "one/data/1.csv", "text,topic\na,lunch\n")
    assert read(tmp_path / "one")[0][1] == ("lunch",)


def test_another_encoding_and_a_stray_table_stop_the_run_unless_skipped(tmp_path, caplog):
    bad = {
        "a/old.txt": b"caf\xe9",
        "a/wide.txt": "wide text".encode("utf-16-le"),
        "b/n.csv": "x,y\n1,2\n3,4\n",
    }
    put_tree(tmp_path, bad | {"a/1.txt": "one", "b/2.txt": "two"})
    with pytest.raises(InputError, match=r"3 documents cannot be read.*--skip-unreadable") as caught:
        read(tmp_path)
    assert all(name in str(caught.value) for name in bad) and "utf-16-le" in str(caught.value)
    with pytest.raises(InputError, match="--skip-unreadable"):
        list(open_input(Source((str(tmp_path),)), answers=True).batches())
    assert read(tmp_path, skip_unreadable=True) == [("a/1.txt", ("a",), "one"), ("b/2.txt", ("b",), "two")]
    assert all(name in caplog.text for name in bad)
    named = read(*sorted(tmp_path.glob("*/*")), skip_unreadable=True)
    assert [text for *_, text in named] == ["one", "two"]


def test_a_document_of_an_unread_format_is_no_picture(tmp_path):
    put_tree(tmp_path, {"a/old.DOC": b"\xd0\xcf\x11\xe0\0\0\0\0", "a/read.doc": "plain"})
    assert "old.DOC is in a format that is not read" in refusal(tmp_path)
    assert read(tmp_path, skip_unreadable=True) == [("a/read.doc", ("a",), "plain")]


@pytest.mark.parametrize("text", ["some text", "hello", "Is this and/or that? Yes.", "two\nlines " * 99])
def test_a_text_in_place_of_a_path_is_told_apart(text):
    assert "on standard input" in refusal(text)
    assert "cannot read my tickets.csv" in refusal("my tickets.csv")


@pytest.mark.parametrize("module", [gzip, bz2, lzma])
@given(
    parts=st.lists(
        st.tuples(st.sampled_from([0, 1, 70_000]), st.sampled_from([0, 4, 70_000])), min_size=1, max_size=3
    )
)
@settings(max_examples=10)
def test_compressed_streams_with_padding_are_read_whole(tmp_path_factory, module, parts):
    level = {"preset": 0} if module is lzma else {"compresslevel": 1}
    texts = [random.Random(n).randbytes(size).hex().encode() for n, (size, _) in enumerate(parts)]
    content = b"".join(
        module.compress(t, **level) + bytes(pad) for t, (_, pad) in zip(texts, parts, strict=True)
    )
    suffix = {gzip: "gz", bz2: "bz2", lzma: "xz"}[module]
    path = put(tmp_path_factory.getbasetemp() / f"padded.{suffix}", content)
    assert Stream(str(path)).read(1 << 30) == b"".join(texts)


@pytest.mark.parametrize("module", [gzip, bz2, lzma])
def test_damage_in_a_later_stream_is_refused(tmp_path, module):
    whole = module.compress(b'{"text":"a"}\n' * 100)
    flipped = [whole[:n] + bytes([whole[n] ^ 0xFF]) + whole[n + 1 :] for n in (0, len(whole) // 2)]
    for later in [*flipped, whole[:-5], b"garbage"]:
        assert "cut short or damaged" in refusal(
            put(tmp_path / "t.jsonl", whole + later + whole[: len(whole) * (later in flipped)])
        )


@pytest.mark.parametrize(
    ("name", "start"), [("t.csv", "text\na\n"), ("t.jsonl", '{"text":"a"}\n'), ("t.json", ""), ("t.txt", "a")]
)
@pytest.mark.parametrize("end", ["", "\n", "\nmore\n"])
def test_a_failure_record_is_refused_in_every_format(tmp_path, name, start, end):
    assert "wrote this input failed" in refusal(put(tmp_path / name, start + '{"textcat_failed":true}' + end))


def test_a_failure_record_is_found_across_chunks():
    content = b'one\n{"textcat_failed":true}\ntwo\n'
    for size in range(1, len(content)):
        with pytest.raises(InputError):
            list(refuse_failed((content[n : n + size] for n in range(0, len(content), size)), "pipe"))


def test_classes_may_be_called_train_and_test(tmp_path):
    assert [labels for _, labels, _ in read(put_tree(tmp_path, {"train/1": "", "test/1": ""}))] == [
        ("test",),
        ("train",),
    ]


def test_a_folder_of_parts_gives_their_rows(tmp_path):
    files = {
        "0.csv": "",
        "1.jsonl": '{"id":"k","text":"a","label":"x"}\n',
        "2.csv": "text,label\nb,y\n",
        "_SUCCESS": "",
    }
    assert read(put_tree(tmp_path, files)) == [("k", ("x",), "a"), ("2.csv:1", ("y",), "b")]
    assert opened(tmp_path).labelled


def test_with_several_paths_ids_begin_with_the_path(tmp_path, monkeypatch):
    monkeypatch.chdir(put_tree(tmp_path, {"d/a/1": "x", "t.csv": "text\ny\n", "one.txt": "z"}))
    assert read("d", "t.csv", "one.txt") == [
        ("d/a/1", ("a",), "x"),
        ("t.csv:1", (), "y"),
        ("one.txt", (), "z"),
    ]
    assert "missing" in refusal("d", "missing")


def test_a_lone_file_of_many_lines_warns(tmp_path, caplog):
    path = put(tmp_path / "t.txt", "a line\r\n" * 20 + "\r\n")
    assert read(path, format="lines")[-2:] == [("20", (), "a line"), ("21", (), "")]
    assert len(read(path, format="document")) == 1 and not caplog.text
    assert len(read(path)) == 1
    assert "--format lines" in caplog.text and "--format document" in caplog.text


def test_a_lone_file_of_several_lines_cannot_be_compared(tmp_path):
    path = str(put(tmp_path / "t.txt", "one\n\ntwo\n"))
    with pytest.raises(InputError, match=r"--format lines .* --format document"):
        open_input(Source((path,)), compares=True)
    assert open_input(Source((path,), ReadOptions(format="document")), compares=True).total == 1


def test_fasttext_labels_never_stay_in_the_text(tmp_path):
    path = put(tmp_path / "t.txt", "__label__a __label__b one two\n\nthree __label__c\nx__label__y\n")
    assert read(path) == [("1", ("a", "b"), "one two"), ("3", ("c",), "three"), ("4", (), "x__label__y")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("l.txt", "a/1 x y\n./2 z\n"),
        ("l.tsv", "a/1\tx\na/1\ty\n2\tz\n"),
        ("l.csv", "id,label\na/1,x,y\n2,z\n"),
    ],
)
def test_a_file_of_labels_overrides_folders(tmp_path, name, content):
    put_tree(tmp_path, {"a/1": "", "2": "", name: content})
    assert read(tmp_path, labels=tmp_path / name) == [("2", ("z",), ""), ("a/1", ("x", "y"), "")]
    assert "lists none" in refusal(tmp_path / "a", labels=tmp_path / name)


def test_a_matrix_comes_as_a_seekable_file_with_its_labels(tmp_path):
    content = io.BytesIO()
    sparse.save_npz(content, sparse.csr_matrix(np.eye(2)))
    path = put(tmp_path / "m.npz.gz", gzip.compress(content.getvalue()))
    matrix = opened(path, labels=put(tmp_path / "l.txt", "R&D, Europe\na\tb\n"))
    with matrix.file:
        assert sparse.load_npz(matrix.file).shape == (2, 2)
    assert matrix.label_files[0].by_row == [("R&D, Europe",), ("a", "b")]
    with pytest.raises(InputError, match="only input"):
        opened(path, tmp_path / "l.txt")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("m", b"\x80\x04\x95abc", "is a model"),
        ("p.tsv", "id\tlabel\tscore\n1\ta\t0.5\n", "results of predict"),
        ("a.png", b"\x89PNG\r\n", "binary file"),
        ("m.npz", "", "not a matrix"),
        ("t.csv.gz", gzip.compress(b"text\nabc\n", mtime=0)[:-6], "cut short"),
    ],
)
def test_a_file_of_the_wrong_kind_is_named(tmp_path, name, content, message):
    assert message in refusal(put(tmp_path / name, content))


@pytest.mark.parametrize("table", ["id,label,annotator\na.txt,x,first\n", "Category,File\nx,a.txt\n"])
def test_the_header_of_a_labels_file_says_which_columns_count(tmp_path, table):
    put_tree(tmp_path, {"in/a.txt": "text", "labels.csv": table})
    assert read(tmp_path / "in", labels=str(tmp_path / "labels.csv")) == [("a.txt", ("x",), "text")]


def test_only_our_own_escapes_in_a_folders_name_are_decoded(tmp_path):
    put_tree(tmp_path, {"50%25/1": "a", "a%20b/1": "b", "a%2Fb/1": "c"})
    assert [labels for _, labels, _ in read(tmp_path)] == [("50%25",), ("a%20b",), ("a/b",)]
