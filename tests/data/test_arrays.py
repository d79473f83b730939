"""Our sparse arithmetic against numpy's dense one."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_matrix

from textcat.data.rows import Rows
from textcat.data.sparse import Csr, side_by_side
from textcat.errors import InputError


@st.composite
def matrices(draw):
    random = np.random.default_rng(draw(st.integers(0, 999)))
    shape = draw(st.integers(1, 9)), draw(st.integers(1, 9))
    dense = (random.integers(-3, 4, shape) * (random.random(shape) < draw(st.floats(0, 1)))).astype(
        np.float32
    )
    return dense, Csr.from_scipy(csr_matrix(dense)), random


@given(matrices())
def test_rearranging(case):
    dense, matrix, random = case
    rows = random.integers(0, len(dense), 5)
    columns = random.permutation(dense.shape[1])[: random.integers(0, dense.shape[1] + 1)]
    assert np.array_equal(matrix.take(rows).to_dense(), dense[rows])
    assert np.array_equal(matrix.keep(columns).to_dense(), dense[:, columns])
    assert np.array_equal(matrix.transpose().to_dense(), dense.T)
    assert np.array_equal(side_by_side([matrix, matrix]).to_dense(), np.hstack([dense, dense]))
    assert np.array_equal(matrix.doc_freq, (dense != 0).sum(axis=0))


@given(matrices(), st.sampled_from([1, 3, 4, 7, 16, 21, 40]), st.sampled_from([np.float32, np.int8]))
def test_products(case, k, dtype):
    dense, matrix, random = case
    tail = random.integers(-2, 3, (len(dense), random.integers(0, 3))).astype(np.float32)
    rows, whole = Rows(matrix, tail), np.hstack([dense, tail])
    weights = random.integers(-127, 128, (rows.width, k)).astype(dtype)
    assert np.array_equal(rows.dot(weights), whole @ weights)
    assert np.array_equal(rows.sum_by(matrix), whole.T @ dense)
    assert np.array_equal(rows.to_csr().to_dense(), whole)
    assert np.allclose(rows.unit().squares(), whole.any(axis=1))


@pytest.mark.parametrize(
    ("indptr", "indices"),
    [([0, 2], [0, 3]), ([0, 2], [0, -1]), ([0, 3], [0, 1]), ([1, 2], [0, 1]), ([0, 5, 2], [0, 1])],
)
def test_bad_indices_never_reach_a_kernel(indptr, indices):
    with pytest.raises(InputError, match="out of range"):
        Csr.checked(np.array(indptr), np.array(indices), np.ones(2), 3)
