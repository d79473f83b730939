"""Office documents through the reader, its worker processes and the commands."""

import gzip
import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from corpus_helpers import put, put_tree, read, refusal
from office_files import WRITERS, edited, locked_pdf, pdf, word

from textcat.errors import InputError
from textcat.io.read import extraction
from textcat.runtime.parallel import workers

UNREADABLE = {"a/cut.pdf": pdf(["x"])[:99], "a/locked.pdf": locked_pdf(), "b/scan.pdf": pdf([])}
CAUSES = ["cut.pdf is damaged", "locked.pdf is encrypted", "scan.pdf holds no text"]


@pytest.fixture
def started(monkeypatch):
    """The processes that the test starts."""
    processes, start = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: processes.append(p := start(*a, **k)) or p)
    return processes


def test_any_name_in_a_folder_or_on_its_own(tmp_path):
    files = {}
    for format, write in WRITERS.items():
        content = write([format])
        files |= {f"{format}/A.{format.upper()}": content, f"{format}/b.{format}.gz": gzip.compress(content)}
        files |= {f"{format}/c": content, f"{format}/d.txt": format}
    put_tree(tmp_path, files)
    assert read(tmp_path) == [(name, (name.split("/")[0],), name.split("/")[0]) for name in sorted(files)]
    assert [text for *_, text in read(*(tmp_path / name for name in files))] == [
        n.split("/")[0] for n in files
    ]


def test_from_pipes():
    pipes = [os.pipe() for _ in WRITERS]

    def send(pipe, write):
        with open(pipe[1], "wb") as file:
            file.write(write(["one", "two"]))

    with ThreadPoolExecutor(1) as pool:
        pool.map(send, pipes, WRITERS.values())
        found = read(*(f"/dev/fd/{reading}" for reading, _ in pipes))
    assert [text for *_, text in found] == ["one\ntwo"] * len(WRITERS)
    for reading, _ in pipes:
        os.close(reading)


@pytest.mark.parametrize("jobs", [1, 2])
def test_jobs_sets_the_number_of_processes_and_none_is_left(tmp_path, started, jobs):
    put_tree(tmp_path, {f"{n:03}.pdf": pdf([str(n)]) for n in range(300)})
    with workers(jobs):
        assert [text for *_, text in read(tmp_path)] == list(map(str, range(300)))
    assert len(started) == jobs and None not in [process.poll() for process in started]


def test_a_crash_costs_one_document(tmp_path, started, monkeypatch, caplog):
    ask = extraction._Worker.text_of

    def crash_on_the_second(worker, file):
        if file.name.endswith("1.pdf"):
            worker.process.send_signal(signal.SIGSEGV)
        return ask(worker, file)

    monkeypatch.setattr(extraction._Worker, "text_of", crash_on_the_second)
    put_tree(tmp_path, {f"{n}.pdf": pdf([str(n)]) for n in range(3)})
    assert [text for *_, text in read(tmp_path, skip_unreadable=True)] == ["0", "2"]
    assert "1.pdf is damaged" in caplog.text and len(started) == 2


def test_a_busy_worker_ends_with_its_parent(tmp_path):
    import pickle

    os.mkfifo(endless := tmp_path / "endless.pdf")
    worker = extraction._Worker()
    pickle.dump(extraction.OfficeFile.at(str(endless), "endless"), worker.process.stdin)
    worker.process.stdin.flush()
    with open(endless, "wb"):
        worker.process.stdin.close()
        assert worker.process.wait(60) == 0
    worker.stop()


def test_a_package_that_unpacks_past_the_limit_is_refused(tmp_path):
    path = put(tmp_path / "big.docx", edited(word(["HERE"]), "word/document.xml", "HERE", "a" * (65 << 20)))
    assert "limit of 64 MB" in refusal(path)


def test_learning_refuses_with_all_causes_at_once(tmp_path, caplog):
    put_tree(tmp_path, UNREADABLE | {"a/fine.pdf": pdf(["fine"]), "b/photo.png": b"\x89PNG"})
    with pytest.raises(InputError, match="--skip-unreadable") as caught:
        read(tmp_path)
    assert all(cause in str(caught.value) for cause in CAUSES) and "photo" not in str(caught.value)
    assert read(tmp_path, skip_unreadable=True) == [("a/fine.pdf", ("a",), "fine")]
    assert all(cause in caplog.text for cause in CAUSES)
