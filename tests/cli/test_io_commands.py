"""Input and output through the real command."""

import csv
import io
import os
import shlex
import signal
import subprocess
import time

import pytest
from corpus_helpers import put, read, snapshot

MAIL = "Subject: Telescope\nContent-Transfer-Encoding: base64\n\ncGxhbmV0IG9yYml0IHN0YXJzIGdhbGF4eQ==\n"


@pytest.fixture(scope="module")
def model(module_cli, sample):
    module_cli("train", sample, "-o", "m.joblib")
    return module_cli.folder / "m.joblib"


@pytest.fixture
def table(cli, sample_documents):
    with open(cli.folder / "t.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("Text", "Category"), *zip(*sample_documents, strict=True)])
    return "t.csv"


def test_a_file_a_pipe_and_a_fifo_give_the_same_model(cli, table):
    cli.shell(
        """textcat train t.csv -o file.joblib
        gzip < t.csv | textcat train -o pipe.joblib
        textcat train <(dd if=t.csv bs=100 status=none) -o fifo.joblib
        cmp file.joblib pipe.joblib; cmp file.joblib fifo.joblib"""
    )


def test_answers_come_back_in_the_users_table_and_in_folders(cli, model, table, sample_documents):
    cli("predict", model, table, "--keep-columns", "-o", "out.csv", "--copy-to", "sorted")
    with open(cli.folder / "out.csv", newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert list(rows[0]) == ["Text", "Category", "predicted", "score"]
    assert [row["Text"] for row in rows] == sample_documents[0]
    copies = sorted((label, text) for _, (label,), text in read(cli.folder / "sorted"))
    assert copies == sorted((row["predicted"], row["Text"]) for row in rows)
    right = sum(row["predicted"] == row["Category"] for row in rows)
    assert cli.json("evaluate", "out.csv")["accuracy"] == pytest.approx(right / len(rows))


def test_one_mail_on_standard_input(cli, model):
    assert [row["label"] for row in cli.rows("predict", model, "--format", "mail", stdin=MAIL)] == [
        "astronomy"
    ]


def test_a_quiet_night_is_silent_and_a_failed_stage_is_not(cli, model):
    quiet = cli("predict", model)
    assert quiet.out == quiet.err == ""
    put(cli.folder / "old.tsv", "old")
    put(cli.folder / "late.jsonl", '{"text": "stars and planets"}\n' * 100_000 + "broken\n")
    for source in ("missing", "late.jsonl"):
        done = cli.shell(
            f"textcat preprocess {source} --like {model} | textcat predict {model} -o old.tsv",
            code=1,
        )
        assert "the command that wrote this input failed" in done.stderr
    assert (cli.folder / "old.tsv").read_text() == "old"


def test_a_killed_stage_is_no_short_corpus(cli):
    put(cli.folder / "big.jsonl", '{"text": "stars and planets"}\n' * 200_000)
    command = [*cli.command, "preprocess", "big.jsonl"]
    with subprocess.Popen(command, cwd=cli.folder, stdout=subprocess.PIPE) as writer:
        start = writer.stdout.read(io.DEFAULT_BUFFER_SIZE)
        writer.kill()
        written = start + writer.stdout.read()
    assert "cut off" in cli.fails("vectorize", "-o", "m.npz", stdin=written)
    assert not (cli.folder / "m.npz").exists()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_no_litter(cli, model, stop):
    put(cli.folder / "old.tsv", "old")
    command = [*cli.command, "predict", model, "-o", "old.tsv", "--copy-to", "sorted"]
    with subprocess.Popen(
        command, cwd=cli.folder, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as writer:
        writer.stdin.write(b"stars and planets\n")
        writer.stdin.flush()
        while writer.poll() is None and not list(cli.folder.glob(".*/*/1.txt")):
            time.sleep(0.02)
        writer.send_signal(stop)
        assert writer.wait(60) in (130, 143)
    assert os.listdir(cli.folder) == ["old.tsv"] and snapshot(cli.folder) == {"old.tsv": b"old"}


def test_a_reader_that_stops_early_is_no_failure(cli, model):
    put(cli.folder / "big.jsonl", '{"text": "stars and planets"}\n' * 200_000)
    done = cli.shell(f"textcat predict {model} big.jsonl | head -1")
    assert (done.stdout, done.stderr) == ("id\tlabel\tscore\n", "")


def test_names_do_not_depend_on_the_locale(cli):
    put(cli.folder / "in/café/é.txt", "the coffee")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    cli("preprocess", "in", "-o", "clean", env=ascii_only)
    assert read(cli.folder / "clean") == [("café/é.txt", ("café",), "coffe")]


@pytest.mark.parametrize(
    "first",
    ["preprocess --bogus |", "preprocess missing -o /dev/stdout |", "vectorize missing -o fifo & <fifo"],
)
def test_a_stage_that_fails_before_it_writes_is_no_quiet_night(cli, model, first):
    put(cli.folder / "answers.tsv", "old")
    done = cli.shell(f"mkfifo fifo; textcat {first} textcat predict {model} -o answers.tsv", code=1)
    assert "the command that wrote this input failed" in done.stderr
    assert (cli.folder / "answers.tsv").read_text() == "old"


@pytest.mark.parametrize("stage", ["preprocess", "vectorize", "train"])
def test_a_failed_stage_wakes_the_reader_of_its_fifo(cli, stage):
    done = cli.shell(f"mkfifo fifo; cat fifo & textcat {stage} missing -o fifo || wait")
    assert done.stdout == '{"textcat_failed":true}\n'


def test_a_failed_stage_gives_up_on_a_fifo_that_nobody_reads(cli):
    cli.shell("mkfifo fifo; textcat preprocess missing -o fifo", code=1)


def test_wrong_usage_leaves_standard_output_alone_when_the_output_is_a_file(cli):
    assert cli("preprocess", "--bogus", "-o", "x.jsonl", code=2).out == ""


def test_a_compressed_matrix_reads_back(cli):
    cli("vectorize", "-o", "m.npz.gz", stdin="comet\norbit\n")
    assert cli.json("inspect", "m.npz.gz")["ids"] == ["1", "2"]


def test_no_home_no_locale_and_no_standard_streams(cli, model):
    put(cli.folder / "é.txt", "The telescope found a planet")
    bare = f"env -i LC_ALL=C {shlex.join(cli.command)}"
    cli.shell(f"{bare} predict {model} é.txt -o answers.tsv <&- >&- 2>&-")
    assert "é.txt\tastronomy" in (cli.folder / "answers.tsv").read_text(encoding="utf-8")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize(
    ("redirect", "cause"),
    [("<&-", "cannot read standard input"), (">&-", "it is closed"), (">/dev/full", "No space left")],
)
def test_a_closed_or_full_standard_stream_is_named(cli, model, redirect, cause):
    assert cause in cli.shell(f"echo orbit | textcat predict {model} {redirect}", code=1).stderr
