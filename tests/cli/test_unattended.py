"""Cron's world: no terminal, no home, a broken cache, a full disk, signals, and two runs at once."""

import os
import pty
import signal
import subprocess
import sys

import pytest

LOADED = """
import os, sys
from textcat.cli import main
leave = os._exit
os._exit = lambda code: (os.write(2, " ".join(sys.modules).encode()), leave(code))
main.main()
"""


def modules_loaded(cli, *arguments):
    command = [sys.executable, "-c", LOADED, *map(str, arguments)]
    for _ in range(2):  # the first run may compile
        done = subprocess.run(command, cwd=cli.folder, capture_output=True, check=True)
    return set(done.stderr.decode().split())


def on_a_terminal(cli, *arguments, env=None):
    """The exit code, and what the terminal shows."""
    ours, theirs = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    running = subprocess.Popen([*cli.command, *map(str, arguments)], cwd=cli.folder, env=env, **streams)
    os.close(theirs)
    shown = b""
    with open(ours, "rb", buffering=0) as screen:
        try:
            while more := screen.read(4096):
                shown += more
        except OSError:  # how Linux says that the other side has closed
            pass
    return running.wait(), shown.decode()


@pytest.mark.parametrize("command", [[], ["train"], ["cluster"], ["evaluate"]])
def test_help_loads_no_numpy(cli, command):
    loaded = modules_loaded(cli, *command, "--help")
    assert "click" in loaded and "numpy" not in loaded


def test_the_main_commands_load_nothing_slow(cli, sample):
    for arguments in ["preprocess"], ["vectorize"], ["train", "-o", "m"], ["predict", "m"]:
        loaded = modules_loaded(cli, *arguments, sample)
        assert "numpy" in loaded and not loaded & {"numba", "scipy", "joblib", "sklearn", "tqdm"}


def test_silent_off_a_terminal_and_brief_on_one(cli, sample):
    done = cli("train", sample, "-o", "m")
    assert (done.out, done.err) == ("", "")
    assert "5 classes" in on_a_terminal(cli, "train", sample, "-o", "m")[1]
    assert on_a_terminal(cli, "train", sample, "-o", "m", "-q") == (0, "")


def test_long_work_shows_progress_on_a_terminal(cli):
    os.mkfifo(cli.folder / "slow")
    # The writer pauses only once more than a pipe holds has been read, so the pause falls within the work.
    trickle = "{ yes whale | head -n 200000; sleep 1; echo ship; } > slow"
    with subprocess.Popen(["sh", "-c", trickle], cwd=cli.folder):
        code, shown = on_a_terminal(
            cli, "preprocess", "slow", "--language", "en", "--jobs", 1, "-o", "t.jsonl"
        )
    assert code == 0 and " documents [" in shown


def test_a_terminal_is_neither_waited_on_nor_sent_binary(cli, sample):
    code, shown = on_a_terminal(cli, "preprocess")
    assert code == 2 and "Usage:" in shown
    code, shown = on_a_terminal(cli, "vectorize", sample)
    assert code == 2 and "terminal" in shown


def test_any_state_of_the_compile_cache(cli, sample):
    expected, cache = cli("preprocess", sample).stdout, cli.folder / "cache"
    bare = {"LC_ALL": "C", "TEXTCAT_CACHE_DIR": str(cache)}
    assert "Compiling" in on_a_terminal(cli, "preprocess", sample, "-o", "clean", env=bare)[1]
    assert "Compiling" not in on_a_terminal(cli, "preprocess", sample, "-o", "clean", env=bare)[1]
    for n, path in enumerate(sorted(cache.iterdir())):
        path.write_bytes([b"", path.read_bytes()[:-9], path.read_bytes()[:-1] + b"?"][n % 3])
    for folder in cache, "/dev/null/unwritable":
        command = [*cli.command, "preprocess", sample]
        done = subprocess.run(command, env={**bare, "TEXTCAT_CACHE_DIR": str(folder)}, capture_output=True)
        assert (done.returncode, done.stdout, done.stderr) == (0, expected, b"")


@pytest.mark.parametrize("command", ["train", "vectorize"])
def test_a_failed_write_leaves_the_old_file(cli, sample, command):
    (cli.folder / "out").write_text("last night")
    cli(command, sample, "-o", "/dev/null")
    done = cli.shell(f"ulimit -f 8; textcat {command} {sample} -o out", code=1)
    assert "cannot write out" in done.stderr
    assert [(path.name, path.read_text()) for path in cli.folder.iterdir()] == [("out", "last night")]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize("command", ["train", "vectorize"])
def test_a_signal_leaves_the_old_file(cli, sample, command, stop):
    (cli.folder / "out").write_text("last night")
    with subprocess.Popen(
        [*cli.command, command, "-o", "out"], cwd=cli.folder, stdin=subprocess.PIPE, stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as running:  # fmt: skip
        running.stdin.write(b"__label__a whale and ship\n" * 200_000)  # more than a pipe holds: it is reading
        running.stdin.flush()
        running.send_signal(stop)
        assert running.wait() == (-stop if stop == signal.SIGKILL else 130)
    assert (cli.folder / "out").read_text() == "last night"
    if stop == signal.SIGKILL:
        cli(command, sample, "-o", "out")  # sweeps up
    assert [path.name for path in cli.folder.iterdir()] == ["out"]


INTERRUPTING = """
import os, runpy, signal, sys

def interrupt():
    os.kill(os.getpid(), signal.SIGINT)
    sum(range(9))

def disguise():  # as numpy's extension does
    try:
        interrupt()
    except KeyboardInterrupt:
        raise ImportError("the C extensions failed") from None

class swallow:
    __del__ = lambda _: interrupt()

class Finder:
    def find_spec(self, name, *_):
        if name == {module!r}:
            sys.meta_path.remove(self)
            {how}()

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.meta_path.insert(0, Finder())
runpy.run_module("textcat", run_name="__main__")
"""


@pytest.mark.parametrize(
    ("module", "how"),
    [("click", "interrupt"), ("numpy", "interrupt"), ("numpy", "disguise"), ("numpy", "swallow")],
)
def test_a_signal_during_an_import(cli, sample, module, how):
    cli.command = (sys.executable, "-c", INTERRUPTING.format(module=module, how=how))
    assert cli.fails("train", sample, "-o", "m", code=130) == "textcat: error: interrupted\n"
    assert not list(cli.folder.iterdir())


CRAMPED = """
import resource, {loaded}
size = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize() + ({spare} << 20)
resource.setrlimit(resource.RLIMIT_AS, (size, size))
textcat.cli.main.main()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize(
    ("loaded", "spare", "cause"),
    [
        ("textcat.cli.main", 16, "too little memory"),
        ("textcat.cli.main, textcat.api", 60, "cannot load LLVM"),
    ],
)
def test_too_little_memory_for_a_library(cli, sample, loaded, spare, cause):
    cli.command = (sys.executable, "-c", CRAMPED.format(loaded=loaded, spare=spare))
    message = cli.fails("train", sample, "-o", "m", "--jobs", 1)
    assert cause in message and "ulimit -v" in message


def test_two_runs_on_one_output(cli, sample):
    cli.shell(f"""
        textcat train {sample} -o a && textcat train {sample} --classifier nb -o b
        textcat train {sample} -o m & first=$!
        textcat train {sample} --classifier nb -o m && wait $first
        cmp -s m a || cmp m b
    """)
    assert sorted(path.name for path in cli.folder.iterdir()) == ["a", "b", "m"]


def test_a_failed_first_stage_stops_the_whole_pipe(cli, sample):
    cli("train", sample, "-o", "m")
    before = (cli.folder / "m").read_bytes()
    for rest in "textcat vectorize | textcat train -o m", "textcat predict m -o answers.tsv":
        done = cli.shell(f"set +o pipefail; textcat preprocess missing | {rest}", code=1)
        assert "failed" in done.stderr
    assert [path.read_bytes() for path in cli.folder.iterdir()] == [before]


def test_shell_completion(cli):
    def offered(line):
        env = {"_TEXTCAT_COMPLETE": "bash_complete", "COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
        return cli(env=env).out.split()

    assert offered("textcat pre") == ["plain,preprocess", "plain,predict"]
    assert offered("textcat train --classifier c") == ["plain,complement-nb", "plain,centroid"]
    assert "complete" in cli(env={"_TEXTCAT_COMPLETE": "bash_source"}).out
