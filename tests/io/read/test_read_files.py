import base64
import gzip
import io
import mailbox
import os
from email.message import EmailMessage

import numpy as np
import pytest
from corpus_helpers import opened, put, put_tree, read, refusal
from scipy import sparse

from textcat.errors import InputError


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
    assert matrix.labels == [("R&D, Europe",), ("a", "b")]
    with pytest.raises(InputError, match="only input"):
        opened(path, tmp_path / "l.txt")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("m", b"\x80\x04\x95abc", "is a model"),
        ("p.tsv", "id\tlabel\tscore\n1\ta\t0.5\n", "results of predict"),
        ("a.pdf", "%PDF-1.4\n", "binary file"),
        ("m.npz", "", "not a matrix"),
        ("t.csv.gz", gzip.compress(b"text\nabc\n", mtime=0)[:-6], "cut short"),
    ],
)
def test_a_file_of_the_wrong_kind_is_named(tmp_path, name, content, message):
    assert message in refusal(put(tmp_path / name, content))


def mail(subject, body, **keywords):
    message = EmailMessage()
    message["Subject"], message["From"] = subject, "sender@example.org"
    message.set_content(body, **keywords)
    return message


@pytest.mark.parametrize("cte", ["base64", "quoted-printable", "8bit"])
@pytest.mark.parametrize("charset", ["utf-8", "latin-1"])
def test_mail_is_its_subject_and_decoded_body(tmp_path, cte, charset):
    message = mail("Grüße aus Köln", "schöne Tage", cte=cte, charset=charset)
    message.add_alternative("<p>the same again</p>", subtype="html")
    message.add_attachment("not this", filename="notes.txt")
    assert read(put(tmp_path / "m.eml", bytes(message)))[0][2] == "Grüße aus Köln\nschöne Tage\n"


def test_html_mail_is_its_visible_text(tmp_path):
    message = mail("Hi", "<style>p{color:red}</style><p>one<br>two</p>", subtype="html")
    assert read(put(tmp_path / "m.eml", bytes(message)))[0][2].split() == ["Hi", "one", "two"]


@pytest.mark.parametrize("charset", ["us-ascii", "no-such-charset", "hex"])
def test_a_wrong_charset_does_not_stop_the_run(tmp_path, charset):
    head = (
        f"Subject: Grüße\nContent-Type: text/plain; charset={charset}\nContent-Transfer-Encoding: base64\n\n"
    )
    assert (
        read(put(tmp_path / "m.eml", head.encode() + base64.b64encode("schön".encode())))[0][2]
        == "Grüße\nschön"
    )


def test_mail_nested_past_the_limit_is_read_as_text(tmp_path, caplog):
    nested = "".join(f"Content-Type: multipart/mixed; boundary=b{n}\n\n--b{n}\n" for n in range(5000))
    assert read(put(tmp_path / "m.eml", nested + "\ncore"))[0][2].endswith("core")
    assert "deeper than 50" in caplog.text


def test_an_mbox_of_many_blocks(tmp_path):
    box, bodies = (
        mailbox.mbox(tmp_path / "spam"),
        [f"{n}\nFrom here on\n" + "word word\n" * 9000 for n in range(30)],
    )
    for body in bodies:
        box.add(mail("s", body))
    box.close()
    expected = [f"s\n{body}".strip() for body in bodies]
    assert [text.strip() for *_, text in read(tmp_path / "spam")] == expected
    assert [text.strip() for *_, text in read(tmp_path, format="mail")] == expected


def test_cur_and_new_are_no_labels(tmp_path):
    files = {"ham/cur/1:2,S": bytes(mail("a", "b")), "ham/new/2": bytes(mail("c", "d")), "ham/tmp/3": "half"}
    put_tree(tmp_path, files | {"ham/dovecot-uidlist": "3 V1"})
    assert read(tmp_path) == [("ham/cur/1:2,S", ("ham",), "a\nb\n"), ("ham/new/2", ("ham",), "c\nd\n")]
    assert [labels for _, labels, _ in read(tmp_path / "ham")] == [(), ()]
    assert read(tmp_path / "ham/new") == [("2", (), "c\nd\n")]


@pytest.mark.parametrize(
    ("declared", "sent", "text"),
    [
        ("GB2312", "gbk", "朱镕基"),
        ("ks_c_5601-1987", "cp949", "똠방"),
        ("Shift_JIS", "cp932", "髙橋①"),
        ("ISO-8859-1", "cp1252", "cœur"),
        ("ISO-8859-1", "utf-8", "café"),
        ("ISO-8859-1", "latin-1", "café"),
    ],
)
def test_mail_sent_in_a_wider_charset_than_it_declares(tmp_path, declared, sent, text):
    mail = f"Subject: a\nContent-Type: text/plain; charset={declared}\n\n{text}".encode(sent)
    assert read(put(tmp_path / "m.eml", mail))[0][2] == f"a\n{text}"


@pytest.mark.parametrize("first", ["Return-Path: <a@b>\r\n", "From a@b Mon Jan  4 12:00:00 2027\n"])
def test_a_delivered_mail_is_mail_in_a_folder_too(tmp_path, first):
    mail = first + "Subject: hi\nContent-Transfer-Encoding: base64\n\naGVsbG8="
    put_tree(tmp_path, {"spam/1": mail, "spam/2": "From here on"})
    assert [text for *_, text in read(tmp_path)] == ["hi\nhello", "From here on"]
    assert read(tmp_path / "spam/1")[0][2] == "hi\nhello"
    assert read(tmp_path, format="document")[0][2] == mail


@pytest.mark.parametrize("table", ["id,label,annotator\na.txt,x,first\n", "Category,File\nx,a.txt\n"])
def test_the_header_of_a_labels_file_says_which_columns_count(tmp_path, table):
    put_tree(tmp_path, {"in/a.txt": "text", "labels.csv": table})
    assert read(tmp_path / "in", labels=str(tmp_path / "labels.csv")) == [("a.txt", ("x",), "text")]


def test_only_our_own_escapes_in_a_folders_name_are_decoded(tmp_path):
    put_tree(tmp_path, {"50%25/1": "a", "a%20b/1": "b", "a%2Fb/1": "c"})
    assert [labels for _, labels, _ in read(tmp_path)] == [("50%25",), ("a%20b",), ("a/b",)]
