"""`--scheduler`, with a real scheduler and worker processes that listen on 127.0.0.1 only."""

import itertools
import json
import os
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import distributed
import numpy as np
import pytest
from encoder_helpers import make_encoder, topic_texts
from threadpoolctl import threadpool_info

import textcat
from textcat.errors import InputError, TextcatError
from textcat.notices import log
from textcat.runtime import remote

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
unpacked = 0


class Cluster:
    def __init__(self, folder):
        self.processes, file = [], folder / "scheduler.json"
        self.scheduler = self.start("scheduler", "--port", "0", "--scheduler-file", file)
        until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def start(self, role, *arguments):
        folders = os.pathsep.join(map(str, Path(__file__).parents[:2]))  # this module, and its helpers
        env = {**os.environ, "PYTHONPATH": folders, "OPENBLAS_NUM_THREADS": "2"}
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *LOOPBACK, *map(str, arguments)]
        self.processes.append(subprocess.Popen(command, env=env, stderr=subprocess.DEVNULL))
        return self.processes[-1]

    def fill(self, workers):
        """Start workers until this many are alive."""
        for _ in range(workers + 1 - sum(process.poll() is None for process in self.processes)):
            self.start("worker", self.address, "--no-nanny", "--nthreads", 1)
        with self.client() as client:
            until(lambda: len(client.nthreads()) == workers)

    def client(self):
        return distributed.Client(self.address, set_as_default=False)


@contextmanager
def running(folder):
    cluster = Cluster(folder)
    try:
        yield cluster
    finally:
        for process in cluster.processes:
            process.kill()
            process.wait()


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with running(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster


@pytest.fixture
def cluster(shared):
    shared.fill(2)
    return shared


@pytest.fixture
def own_cluster(tmp_path):
    with running(tmp_path) as cluster:
        yield cluster


class Heavy:
    def __init__(self):
        self.ballast = np.ones(1 << 20)

    def __setstate__(self, state):
        global unpacked
        unpacked += 1


def describe(_heavy, item):
    time.sleep(0.02)
    return item, os.getpid(), unpacked, {pool["num_threads"] for pool in threadpool_info()}


def complain(item):
    if item == 2:
        raise InputError("line 2 is broken")
    log.warning("item %d is odd", item)


def die_once(marker, item):
    if item == 10 and not marker.exists():
        marker.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return item * item


def test_a_function_is_unpacked_once_on_each_worker_and_then_withdrawn(cluster):
    with remote.connect(cluster.address) as run, cluster.client() as client:
        items, pids, unpackings, blas = zip(*run(partial(describe, Heavy()), range(40)), strict=True)
        plugins = client.run(lambda dask_worker: list(dask_worker.plugins))
    assert items == tuple(range(40))
    assert len(set(pids)) == 2 and os.getpid() not in pids
    assert set(unpackings) == {1} and set().union(*blas) == {1}
    assert "textcat" not in str(plugins)


def test_maps_stream_and_may_run_side_by_side(cluster):
    with remote.connect(cluster.address) as run, ThreadPoolExecutor(3) as pool:
        endless = itertools.count()
        assert list(itertools.islice(run(str, endless), 3)) == ["0", "1", "2"]
        assert next(endless) < 15
        powers = list(pool.map(lambda base: list(run(partial(pow, base), range(20))), [2, 3, 5]))
    assert powers == [[base**n for n in range(20)] for base in (2, 3, 5)]


def test_errors_and_warnings_come_back(cluster, caplog):
    with remote.connect(cluster.address) as run, pytest.raises(InputError, match=r"^line 2 is broken$"):
        list(run(complain, range(3)))
    assert sorted(caplog.messages) == ["item 0 is odd", "item 1 is odd"]


def test_a_task_whose_worker_dies_runs_again(cluster, tmp_path):
    with remote.connect(cluster.address) as run:
        assert list(run(partial(die_once, tmp_path / "died"), range(30))) == [n * n for n in range(30)]
    assert (tmp_path / "died").exists()


def test_commands_give_the_local_bytes(cluster, cli, sample_documents):
    texts, labels = sample_documents
    corpus = cli.corpus("c.jsonl", [f"{text * 10} n{n}" for n in range(3) for text in texts], labels * 3)
    commands = [
        ["vectorize", corpus],
        ["train", corpus, "--preset", "textbook"],
        ["predict", "train.local", corpus, "--explain"],
        ["train", corpus, "--tune", "--preset", "textbook", "--classifier", "nb", "-o", "-"],
        ["evaluate", corpus, "--folds", 3, "--preset", "textbook", "--classifier", "knn", "--json"],
    ]
    for command in commands:
        cli(*command, "-o", f"{command[0]}.local")
        with cluster.client() as client, distributed.get_task_stream(client) as stream:
            assert cli(*command, "-o", "spread", "--scheduler", cluster.address).err == ""
        assert len(stream.data) > 1
        assert (cli.folder / "spread").read_bytes() == (cli.folder / f"{command[0]}.local").read_bytes()


def test_predict_goes_on_when_a_worker_is_lost(cluster, cli, sample, sample_documents):
    cli("train", sample, "-o", "model")
    lines = [" ".join(text.split()).encode() + b"\n" for text in sample_documents[0]]
    command = [*cli.command, "predict", "model", "--json", "--scheduler", cluster.address]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command, cwd=cli.folder, bufsize=0, **pipes) as process:
        process.stdin.write(lines[0])
        first = process.stdout.readline()
        process.stdin.write(b"".join(lines[1:100]))
        cluster.processes[-1].kill()
        cluster.processes[-1].wait()
        rest, errors = process.communicate(b"".join(lines[100:]), timeout=120)
    assert (process.returncode, errors) == (0, b"")
    assert first + rest == cli("predict", "model", "--json", stdin=b"".join(lines)).stdout


def test_a_killed_run_leaves_nothing_on_the_cluster(cluster):
    program = f"""
import itertools, os
from textcat.runtime.remote import connect
with connect({cluster.address!r}) as run:
    results = run(str, itertools.count())
    print(next(results), flush=True)
    input()
"""
    pipes = dict.fromkeys(["stdin", "stdout"], subprocess.PIPE)
    with cluster.client() as client, subprocess.Popen([sys.executable, "-c", program], **pipes) as process:

        def parcels():
            held = client.run(lambda dask_worker: list(dask_worker.plugins))
            stored = client.run_on_scheduler(lambda dask_scheduler: list(dask_scheduler.worker_plugins))
            return str([held, stored]).count("textcat")

        assert process.stdout.readline() == b"0\n"
        assert parcels() == 3
        process.kill()
        until(lambda: parcels() == 0)


def test_a_scheduler_with_another_version_of_dask(own_cluster):
    def claim_another_version(dask_scheduler):
        report = distributed.versions.get_versions()
        report["packages"]["distributed"] = "2020.1.0"
        dask_scheduler.handlers["versions"] = lambda packages=None: report

    own_cluster.fill(1)
    with own_cluster.client() as client:
        client.run_on_scheduler(claim_another_version)
    message = f"scheduler has dask 2020.1.0; install dask {distributed.__version__}"
    with pytest.raises(TextcatError, match=message), remote.connect(own_cluster.address):
        pass


def test_a_scheduler_that_does_not_understand_the_client(monkeypatch):
    def refuse(*_, **__):  # as dask 2025.1 answered later clients
        raise TypeError("identity() got an unexpected keyword argument")

    monkeypatch.setattr(distributed, "Client", refuse)
    message = f"scheduler.* another version.*; install dask {distributed.__version__}"
    with pytest.raises(TextcatError, match=message), remote.connect("tcp://127.0.0.1:0"):
        pass


def test_an_unreachable_scheduler(cli, sample):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # ours, and not listening
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        message = cli.fails("train", sample, "-o", "model", "--scheduler", address)
    assert f"cannot reach a Dask scheduler at {address}" in message
    assert not (cli.folder / "model").exists()


def test_a_missing_extra(cli, sample):
    (cli.folder / "distributed.py").write_text("raise ImportError")
    env = {"PYTHONPATH": str(cli.folder)}
    assert "[dask]" in cli.fails("train", sample, "-o", "model", "--scheduler", "127.0.0.1:0", env=env)


def test_no_workers_another_version_and_a_lost_scheduler(own_cluster, monkeypatch):
    monkeypatch.setattr(remote, "WORKER_SECONDS", 0.5)
    with pytest.raises(TextcatError, match="no workers"), remote.connect(own_cluster.address):
        pass
    own_cluster.fill(1)
    with remote.connect(own_cluster.address) as run:
        with monkeypatch.context() as patch:
            patch.setattr(remote, "__version__", "99")
            differs = f"has textcat {textcat.__version__}; install textcat 99"
            with pytest.raises(TextcatError, match=differs), remote.connect(own_cluster.address):
                pass
            with pytest.raises(TextcatError, match=differs):  # as for a worker that joins later
                list(run(str, range(3)))
        results = run(time.sleep, itertools.repeat(0.05))
        next(results)
        own_cluster.scheduler.kill()
        with pytest.raises(TextcatError, match="lost the Dask scheduler"):
            list(results)


def test_a_task_that_dask_gives_up_is_an_error(tmp_path, monkeypatch):
    monkeypatch.setenv("DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES", "0")
    with running(tmp_path) as cluster:
        cluster.fill(1)
        with remote.connect(cluster.address) as run, pytest.raises(TextcatError, match="--memory-limit"):
            list(run(os._exit, [1]))


def test_encoding_goes_to_the_workers(cluster, cli):
    make_encoder(cli.folder / "tiny")
    corpus = cli.corpus("c.jsonl", *topic_texts(900))
    for command in (
        ["vectorize", corpus, "--encoder", "tiny"],
        ["train", corpus, "--encoder", "tiny"],
        ["predict", "train.local", corpus],
    ):
        cli(*command, "-o", f"{command[0]}.local")
        with cluster.client() as client, distributed.get_task_stream(client) as stream:
            assert cli(*command, "-o", "spread", "--scheduler", cluster.address).err == ""
        assert len(stream.data) > 3
        assert (cli.folder / "spread").read_bytes() == (cli.folder / f"{command[0]}.local").read_bytes()
