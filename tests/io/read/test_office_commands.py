"""Folders of mixed formats through the real commands."""

import json
import textwrap

import pytest
from corpus_helpers import put, put_tree, snapshot
from office_files import WRITERS, locked_pdf, pdf, word

UNREADABLE = {"a/cut.pdf": pdf(["x"])[:99], "a/locked.pdf": locked_pdf(), "b/scan.pdf": pdf([])}
CAUSES = ["cut.pdf is damaged", "locked.pdf is encrypted", "scan.pdf holds no text"]


def test_mixed_formats_give_what_their_plain_texts_give(cli, sample_documents):
    writers = WRITERS | {"html": lambda lines: f"<html><body><p>{'<br>'.join(lines)}</p></body></html>"}
    writers["txt"] = "\n".join
    texts = sample_documents[0][::4]
    texts += texts[:6]
    shift = [0] * (len(texts) - 6) + [1 - len(texts) + 6] * 6  # a copy is in the next format
    for number, text in enumerate(texts):
        format, write = list(writers.items())[(number + shift[number]) % len(writers)]
        put(
            cli.folder / f"mixed/{number:02}.{format}", write(textwrap.wrap(text, 90, break_on_hyphens=False))
        )
        put(cli.folder / f"plain/{number:02}.txt", text)
    sorted_into, groups = {}, {}
    for folder in ("mixed", "plain"):
        cli("cluster", folder, "-k", 4, "--copy-to", f"{folder}-sorted")
        sorted_into[folder] = {name.split(".")[0] for name in snapshot(cli.folder / f"{folder}-sorted")}
        groups[folder] = {int(row["id"][:2]): row["group"] for row in cli.rows("similar", folder, "--groups")}
    assert sorted_into["mixed"] == sorted_into["plain"] and len(sorted_into["mixed"]) == len(texts)
    assert groups["mixed"] == groups["plain"] and len(set(groups["mixed"].values())) == 6
    assert all(groups["mixed"][n] == groups["mixed"][len(texts) - 6 + n] for n in range(6))
    copies = {name.split("/")[1]: content for name, content in snapshot(cli.folder / "mixed-sorted").items()}
    assert copies == snapshot(cli.folder / "mixed")


@pytest.mark.parametrize("command", [["cluster"], ["similar"], ["vectorize", "-o", "m.npz"]])
def test_a_lone_file_of_lines_is_refused(cli, command):
    message = cli.fails(*command, put(cli.folder / "five.txt", "a sentence\n" * 5))
    assert "--format lines" in message and "--format document" in message


def test_predict_and_cluster_answer_for_unreadable_documents_too(cli, sample, sample_documents):
    texts = sample_documents[0][::20]
    put_tree(cli.folder / "in", UNREADABLE | {f"a/{n}.txt": text for n, text in enumerate(texts)})
    cli("train", sample, "-o", "m.joblib", "--preset", "textbook")
    for command, column in [(("predict", "m.joblib"), "label"), (("cluster", "-k", 2), "cluster")]:
        done = cli(*command, "in", "--json", "--copy-to", column)
        answers = {row["id"]: row[column] for row in map(json.loads, done.out.splitlines())}
        assert {id for id, answer in answers.items() if answer in (None, "")} == set(UNREADABLE)
        assert all(cause in done.err for cause in CAUSES) and len(done.err.splitlines()) == len(CAUSES)
        assert snapshot(cli.folder / column / "_abstained") == UNREADABLE
    cli("predict", "m.joblib", "--copy-to", "piped", stdin=(content := word(texts[:1])))
    assert [path.read_bytes() for path in (cli.folder / "piped").glob("*/1.docx")] == [content]
    refusal = cli("train", "in", "-o", "other.joblib", code=1).err
    assert all(cause in refusal for cause in CAUSES)


@pytest.mark.parametrize("content", [b"refund\0\0\0\0", "Привет, мир".encode("utf-16-le")])
def test_a_text_file_with_binary_content_is_not_skipped_as_a_picture(cli, content):
    files = {"a/1.txt": "invoice", "b/2.txt": "password", "a/3.TXT": content, "a/4.bin": content}
    put_tree(cli.folder / "in", files)
    assert "3.TXT is damaged, or UTF-16" in cli("train", "in", "-o", "m.joblib", code=1).err
    cli("train", "in", "-o", "m.joblib", "--skip-unreadable")
    answers = {row["id"]: row["label"] for row in cli.rows("predict", "m.joblib", "in")}
    assert answers == {"a/1.txt": "a", "a/3.TXT": None, "b/2.txt": "b"}
