"""The way into compiled code: arguments, errors, variants and the cache."""

import os
import subprocess
import sys

import numpy as np
import pytest

from textcat.runtime.native.kernel import I32, F32x2, Lanes, Weights, kernel
from textcat.runtime.native.primitives import lane_sum, load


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


def test_cached_code_needs_no_numba_and_damaged_code_is_compiled_again(tmp_path):
    program = (
        "import sys, numpy as np; from textcat.data.sparse import count_values;"
        "counts = np.zeros(3, np.int32);"
        "count_values(np.int32([2, 0, 2]), counts); print(*counts, 'numba' in sys.modules)"
    )

    def run():
        environment = {**os.environ, "TEXTCAT_CACHE_DIR": str(tmp_path)}
        return subprocess.check_output([sys.executable, "-c", program], env=environment, text=True).strip()

    assert [run(), run()] == ["1 0 2 True", "1 0 2 False"]
    (cached,) = tmp_path.iterdir()
    cached.write_bytes(cached.read_bytes()[:-1])
    assert [run(), run()] == ["1 0 2 True", "1 0 2 False"]
