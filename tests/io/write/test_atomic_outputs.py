import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from corpus_helpers import put, put_tree, snapshot

from textcat.errors import OutputError, TextcatError, UsageError
from textcat.io.write.atomic import check_outputs, output_file
from textcat.io.write.folders import output_folder

PRELUDE = """
import os, resource, sys
from textcat.io.write.atomic import output_file
from textcat.io.write.folders import output_folder
"""


def run(script, folder, **keywords):
    return subprocess.run(
        [sys.executable, "-c", PRELUDE + script], cwd=folder, stderr=subprocess.PIPE, **keywords
    )


def write_file(path, content):
    with output_file(str(path)) as file:
        file.write(content)


def write_folder(path, content):
    with output_folder(str(path)) as folder:
        folder.write(b"a/1", content)
        folder.write(b"a/2", content)


def test_links_modes_and_umask_are_respected(tmp_path):
    put(tmp_path / "real", "old").chmod(0o640)
    (tmp_path / "link").symlink_to("real")
    write_file(tmp_path / "link", b"new")
    assert (tmp_path / "link").is_symlink() and (tmp_path / "real").read_bytes() == b"new"
    assert (tmp_path / "real").stat().st_mode & 0o777 == 0o640
    run("with output_file('fresh'): pass", tmp_path, umask=0o002)
    assert (tmp_path / "fresh").stat().st_mode & 0o777 == 0o664


@pytest.mark.parametrize(("opener", "write"), [(output_file, write_file), (output_folder, write_folder)])
def test_an_interrupted_or_killed_writer_changes_nothing(tmp_path, opener, write):
    write(tmp_path / "out", b"old")
    before = snapshot(tmp_path)
    with pytest.raises(KeyboardInterrupt), opener(str(tmp_path / "out")):
        raise KeyboardInterrupt
    assert os.listdir(tmp_path) == ["out"]
    assert run(f"with {opener.__name__}('out'): os.kill(os.getpid(), 9)", tmp_path).returncode == -9
    assert before.items() <= snapshot(tmp_path).items() and len(os.listdir(tmp_path)) == 2
    write(tmp_path / "other", b"new")
    assert sorted(os.listdir(tmp_path)) == ["other", "out"]


def test_a_failed_write_keeps_the_old_file(tmp_path):
    put(tmp_path / "out", "old")
    script = "resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))\n"
    script += "with output_file('out') as f: f.write(b'x' * 999)"
    assert b"OutputError: cannot write out" in run(script, tmp_path).stderr
    assert snapshot(tmp_path) == {"out": b"old"}


@pytest.mark.parametrize("write", [write_file, write_folder])
def test_runs_at_once_leave_one_whole_output(tmp_path, write):
    contents = [bytes([65 + n]) * 50_000 for n in range(24)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, [tmp_path / "out"] * len(contents), contents))
    found = {content for name, content in snapshot(tmp_path).items() if "/." not in name}
    assert os.listdir(tmp_path) == ["out"] and len(found) == 1 and found <= set(contents)


def test_fifos_and_descriptors_are_written_directly(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    with ThreadPoolExecutor(1) as pool:
        received = pool.submit((tmp_path / "fifo").read_bytes)
        write_file(tmp_path / "fifo", b"through")
    assert received.result() == b"through"
    with open(put(tmp_path / "log", "old "), "ab") as log:
        run("with output_file('/dev/stdout') as f: f.write(b'new')", tmp_path, stdout=log)
    assert (tmp_path / "log").read_text() == "old new"


def test_binary_output_refuses_a_terminal():
    ends = os.openpty()
    with pytest.raises(UsageError, match="terminal"), output_file(f"/dev/fd/{ends[1]}", binary=True):
        pass
    list(map(os.close, ends))


@pytest.mark.parametrize("name", ["notes.txt", "a/1"])
def test_a_folder_is_replaced_only_if_we_wrote_all_of_it(tmp_path, name):
    write_folder(tmp_path / "out", b"old")
    write_folder(tmp_path / "out", b"new")
    put(tmp_path / "out" / name, "own")
    with pytest.raises(OutputError, match=name):
        write_folder(tmp_path / "out", b"newer")
    assert (tmp_path / "out/a/2").read_text() == "new"


@pytest.mark.parametrize(
    ("outputs", "message"),
    [
        (["data/in"], "is the input"),
        (["data"], "holds the input"),
        (["link/new"], "lies inside"),
        (["x", "./x"], "two outputs"),
        (["nowhere/x"], "no folder"),
    ],
)
def test_harmful_outputs_are_refused(tmp_path, monkeypatch, outputs, message):
    monkeypatch.chdir(put_tree(tmp_path, {"data/in/a": ""}))
    os.symlink("data/in", "link")
    check_outputs(["data/in2", None, "-", os.devnull, os.devnull], ["data/in", None, "-"])
    with pytest.raises(TextcatError, match=message):
        check_outputs(outputs, ["data/in"])
