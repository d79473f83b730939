"""The way into compiled code: arguments, errors, variants and the cache."""

import os
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest

from textcat.errors import TextcatError
from textcat.runtime.native import cache, loader
from textcat.runtime.native.kernel import I32, F32x2, Lanes, Weights, inline, kernel
from textcat.runtime.native.primitives import lane_sum, load
from textcat.runtime.native.request import Request, Source


@kernel
def weighted_sum(zero: Lanes, table: Weights, rows: I32, factor: float, offset: int) -> float:
    total = zero
    for row in rows:
        total += load(table, row * table.shape[1], zero)
    return lane_sum(total) * factor + offset


@kernel
def mark_last_column(table: F32x2, refuse: int) -> None:
    if refuse:
        raise ValueError
    for row in range(len(table)):
        table[row][table.shape[1] - 1] = row + 1


@pytest.mark.parametrize(
    ("dtype", "lanes", "size"), [(np.float32, 4, 6), (np.int8, 4, 6), (np.int8, 8, 9000)]
)
def test_each_variant_gets_its_arguments(dtype, lanes, size):
    table = np.random.default_rng(0).integers(-9, 9, (size, 8)).astype(dtype)
    table.flags.writeable = False
    rows = np.int32([5, 0, 5])
    assert (
        weighted_sum(lanes, table, rows, np.float32(0.5), np.int64(2**40))
        == table[rows, :lanes].sum(dtype=float) / 2 + 2**40
    )
    assert weighted_sum(lanes, table, rows[:0], 2, True) == 1


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ((np.zeros((2, 3)), 0), TypeError),
        ((np.zeros((2, 3), ">f4"), 0), TypeError),
        ((np.zeros(3, np.float32), 0), TypeError),
        ((np.zeros((2, 3), np.float32).T, 0), ValueError),
        ((np.zeros((2, 3), np.float32), 0.5), TypeError),
        ((np.zeros((2, 3), np.float32), 2**70), OverflowError),
        ((np.zeros((2, 3), np.float32), 0, 0), ValueError),
        ((np.zeros((2, 3), np.float32), 1), SystemError),
        ((np.zeros((200, 300), np.float32), 1), SystemError),
    ],
)
def test_a_bad_call_raises_and_lets_go_of_its_arrays(arguments, error):
    good = np.zeros((2, 3), np.float32)
    mark_last_column(good, 0)
    assert good.tolist() == [[0, 0, 1], [0, 0, 2]]
    references = sys.getrefcount(arguments[0])
    with pytest.raises(error):
        mark_last_column(*arguments)
    after = sys.getrefcount(arguments[0])
    assert after == references
    assert not arguments[0].any()


@inline
def element(values: I32, index: int) -> int:
    return values[index]


def pick(zero: Lanes, values: I32, index: int, table: F32x2, offset: int) -> float:
    return element(values, index) + lane_sum(load(table, offset, zero))


def test_bounds_checks_catch_an_index_and_a_vector_out_of_range(monkeypatch):
    values, table = np.arange(9, dtype=np.int32)[2:5], np.ones((4, 4), np.float32)[1:3]
    monkeypatch.setenv("TEXTCAT_CHECK_BOUNDS", "0")
    assert kernel(pick)(4, values, 3, table, 5) == 5 + 4  # what lies behind the views
    monkeypatch.setenv("TEXTCAT_CHECK_BOUNDS", "1")
    checked = kernel(pick)
    assert checked(4, values, 2, table, 4) == 4 + 4
    for index, offset in (3, 0), (-1, 0), (0, 5), (0, -1):
        with pytest.raises(SystemError):
            checked(4, values, index, table, offset)


def test_a_kernel_that_cannot_be_compiled_is_named():
    @kernel
    def allocate(size: int) -> float:
        return np.ones(size).sum()

    with pytest.raises(TextcatError, match="cannot compile allocate"):
        allocate(3)


@pytest.mark.parametrize("change", ["argument", "fields"])
def test_another_calling_convention_is_refused(monkeypatch, change):
    from textcat.runtime.native import compiler, lowering

    if change == "argument":
        passed = compiler._Entry._array
        monkeypatch.setattr(compiler._Entry, "_array", lambda *arguments: passed(*arguments)[1:])
    else:
        monkeypatch.setattr(lowering, "ARRAY_FIELDS", lowering.ARRAY_FIELDS[::-1])
    array = ("int32" if change == "argument" else "int16", 1)  # numba lays out each type once
    request = Request("entry", Source.of(element), (array, ("int64", 0)), True, False)
    with pytest.raises(Exception, match="install the numba that textcat requires"):
        compiler.compile_kernel(request, loader._target_machine())


PROGRAM = """
import logging, sys, numpy as np
from textcat.runtime.native.kernel import F32, kernel

@kernel
def double(values: F32) -> None:
    for n in range(len(values)):
        values[n] *= 2

logging.basicConfig(level=logging.INFO, stream=sys.stdout)
values = np.float32([1, 2])
double(values)
assert values.tolist() == [2, 4] and "numba" not in sys.modules
"""


def test_numba_settings_do_not_reach_the_cache_and_cached_code_is_used(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)

    def compiles(folder, **settings):
        environment = {**os.environ, "TEXTCAT_CACHE_DIR": folder, **settings}
        return b"Compiling" in subprocess.check_output(
            [sys.executable, "program.py"], env=environment, cwd=tmp_path
        )

    assert [compiles("plain"), compiles("plain")] == [True, False]
    (tmp_path / ".numba_config.yaml").write_text("loop_vectorize: 0\nboundscheck: 1\n")
    assert compiles("set", NUMBA_OPT="0", NUMBA_DISABLE_JIT="1", NUMBA_CPU_NAME="generic")
    (plain,), (other,) = (tmp_path / "plain").iterdir(), (tmp_path / "set").iterdir()
    assert (plain.name, plain.read_bytes()) == (other.name, other.read_bytes())


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A cache of one entry, made under the most generous umask."""
    monkeypatch.setenv("TEXTCAT_CACHE_DIR", str(tmp_path / "new" / "cache"))
    before = os.umask(0)
    cache.keep("name", b"code")
    os.umask(before)
    assert cache.find("name") == b"code"
    return tmp_path / "new" / "cache"


def test_the_cache_is_private(folder):
    modes = [path.stat().st_mode & 0o777 for path in (folder.parent, folder, *folder.iterdir())]
    assert modes == [0o700, 0o700, 0o600]


@pytest.mark.parametrize("part", ["", "name.bin"])
@pytest.mark.parametrize("exposure", ["group", "others", "owner"])
def test_code_that_another_user_could_have_written_is_replaced(folder, part, exposure):
    if exposure != "owner":
        (folder / part).chmod(0o720 if exposure == "group" else 0o702)
    elif os.geteuid() == 0:
        os.chown(folder / part, 54321, -1)
    else:
        pytest.skip("only root can give a file away")
    assert cache.find("name") is None
    cache.keep("name", b"new code")
    assert cache.find("name") == b"new code"


def test_damaged_or_renamed_code_is_not_loaded(folder):
    content = (folder / "name.bin").read_bytes()
    (folder / "other.bin").write_bytes(content)
    (folder / "name.bin").write_bytes(content[:-1])
    assert cache.find("name") is None and cache.find("other") is None


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_fork_while_another_thread_compiles(tmp_path, monkeypatch):
    @kernel
    def negate(number: int) -> int:
        return -number

    @kernel
    def square(number: int) -> int:
        return number * number

    monkeypatch.setenv("TEXTCAT_CACHE_DIR", str(tmp_path))
    inside, found = threading.Event(), []
    monkeypatch.setattr(cache, "find", lambda _: inside.set())
    thread = threading.Thread(target=lambda: found.append(negate(3)))
    thread.start()
    inside.wait()
    if not (child := os.fork()):
        try:
            signal.alarm(120)
            os._exit(square(3) + negate(2))
        finally:
            os._exit(1)
    assert square(4) == 16
    thread.join()
    assert (found, os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])) == ([-3], 7)
