"""Pipes, limits, and bytes of any kind."""

import gzip
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from corpus_helpers import documents_of, opened, put, read, refusal
from hypothesis import given, settings
from hypothesis import strategies as st

from textcat.errors import TextcatError
from textcat.io.read.reader import Documents

PIECES = [
    *(
        b"text",
        b"label",
        b"id",
        b"score",
        b"a",
        b"1",
        b" ",
        b",",
        b";",
        b"\t",
        b"\n",
        b"\n",
        b"\r",
        b'"',
        b"'",
    ),
    *(
        b"{",
        b"}",
        b"[",
        b"]",
        b":",
        b"null",
        b'"text"',
        b"\\ud800",
        b"\xff",
        b"\0",
        b"\xef\xbb\xbf",
        b"\x1f\x8b",
    ),
    *(
        b"text,label\n",
        b"text\tlabel\n",
        b'{"text":"a"}\n',
        b'{"text":',
        b"__label__",
        b"sep=;\n",
        b"PK\x03\x04",
    ),
    *(
        b"id\tlabel\tscore\n",
        b"text,predicted,score\n",
        b'{"id":1,"label":"a","score":',
        b'{"columns":[],"data":',
    ),
    *(b'{"terms":[],"version":1,"recipe":{}', b"From a 10:00\n", b"Subject: =?", b"?b?", b"?=", b"utf-7"),
    *(b"Content-Type: multipart/mixed; boundary=a\n", b"--a\n", b"Content-Type: text/html; charset="),
]
NAMES = ["t", "t.csv", "t.tsv", "t.jsonl", "t.json", "t.eml", "t.mbox", "t.xlsx", "t.txt.gz", "t.xz"]
OPTIONS = [
    *({}, {}, {"no_header": True}, {"text_column": "1"}, {"label_column": "2"}, {"quote": "none"}),
    *({"encoding": "utf-16"}, {"encoding_errors": "replace"}, {"format": "fasttext"}, {"format": "lines"}),
    *({"results": True}, {"delimiter": " "}),
]


@pytest.mark.parametrize("name", NAMES)
@settings(max_examples=150)
@given(
    content=st.lists(st.sampled_from(PIECES), max_size=14).map(b"".join) | st.binary(max_size=40),
    options=st.sampled_from(OPTIONS),
)
def test_any_bytes_give_documents_or_our_own_error(tmp_path_factory, name, content, options):
    path = put(tmp_path_factory.getbasetemp() / "anything" / name / name, content)
    for target in (path, path.parent):
        with suppress(TextcatError):
            found = opened(target, **options)
            for id, labels, text, _ in documents_of(found) if isinstance(found, Documents) else ():
                assert "".join([id, *labels, text]).encode()


@pytest.mark.parametrize(
    ("first", "second", "texts"),
    [
        ("hello\n", "\n", ["hello", ""]),
        ("\n", "x\n", ["", "x"]),
        ("question, anyone\n", "text\n", ["question, anyone", "text"]),
        ('{"text":"a"}\n', '{"text":"b"}\n', ["a", "b"]),
        ("__label__x a\n", "__label__y b\n", ["a", "b"]),
        ("id,text\n1,a\n", '2,"b\nc"\n', ["a", "b\nc"]),
        ("Ticket no,Description\n1,a\n", "2,b\n", ["a", "b"]),
        ("text\tlabel\na\tx\n", "b\ty\n", ["a", "b"]),
    ],
)
def test_a_pipe_yields_what_has_arrived(first, second, texts):
    reading, writing = os.pipe()
    with ThreadPoolExecutor(1) as pool:
        try:
            os.write(writing, first.encode())
            batches = pool.submit(opened, f"/dev/fd/{reading}").result(20).batches()
            found = pool.submit(next, batches).result(20)
            os.write(writing, second.encode())
            found += pool.submit(next, batches).result(20)
        finally:
            os.close(writing)
    assert [document.text for document in found] == texts
    assert list(batches) == []
    os.close(reading)


@pytest.mark.parametrize("name", ["t.csv", "t.jsonl", "t.json", "t.mbox"])
def test_an_empty_file_has_no_documents(tmp_path, name):
    assert read(put(tmp_path / name, "")) == []


def test_json_nested_past_the_limit(tmp_path):
    assert "deeper than 1,024" in refusal(
        put(tmp_path / "t.jsonl", '{"text":"a","x":' + "[" * 100_000 + "\n")
    )


CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
from textcat.io.read.reader import Source, open_input
from textcat.errors import InputError
try:
    list(open_input(Source((sys.argv[1],))).batches())
except InputError as error:
    print(error, "numpy" in sys.modules)
"""


@pytest.mark.parametrize(
    ("name", "start", "filler"),
    [
        ("t.txt.gz", b"", b"a"),
        ("d/t.txt.gz", b"", b"a\n"),
        ("t.jsonl.gz", b'{"text":"a"}\n', b"a"),
        ("t.csv.gz", b'text\n"', b"aaaaaaa\n"),
    ],
)
def test_a_document_past_the_limit_is_refused_under_a_memory_cap(tmp_path, name, start, filler):
    put(tmp_path / name, gzip.compress(start) + gzip.compress(filler * ((1 << 20) // len(filler))) * 4096)
    done = subprocess.run(
        [sys.executable, "-c", CAPPED, tmp_path / name.split("/")[0]], capture_output=True, text=True
    )
    assert "limit of 64 MB" in done.stdout and done.stdout.endswith("False\n"), done.stderr
