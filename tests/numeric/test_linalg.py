import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st

from textcat.data.sparse import Csr
from textcat.numeric.linalg import truncated_svd
from textcat.runtime.parallel import workers


def as_csr(matrix):
    return Csr.from_scipy(scipy.sparse.csr_matrix(matrix))


@given(st.integers(1, 9), st.integers(1, 9), st.integers(0, 9), st.integers(1, 12), st.integers(0, 99))
def test_small_matrices_of_any_rank_match_numpy(height, width, rank, k, seed):
    random = np.random.default_rng(seed)
    matrix = random.integers(-2, 3, (height, rank)) @ random.integers(0, 3, (rank, width)).astype(float)
    u, s, vt = truncated_svd(as_csr(matrix), k, seed)
    expected = np.linalg.svd(matrix, compute_uv=False)
    np.testing.assert_allclose(s, expected[:k], atol=1e-3 * expected[0])
    np.testing.assert_allclose(vt @ vt.T, np.diag(s > 0), atol=1e-2)
    assert np.linalg.norm(matrix - u * s @ vt) == pytest.approx(np.linalg.norm(expected[k:]), abs=1e-2)
    assert (vt.max(axis=1) >= -vt.min(axis=1)).all()


@pytest.mark.parametrize("shape", [(700, 900), (900, 700)])
@pytest.mark.parametrize("rank", [0, 3, 200])
def test_iteration_finds_the_leading_values(shape, rank):
    random = np.random.default_rng(0)
    matrix = (
        random.normal(size=(shape[0], rank)) / np.arange(1, rank + 1) @ random.normal(size=(rank, shape[1]))
    )
    u, s, vt = truncated_svd(as_csr(matrix), 20, 0)
    np.testing.assert_allclose(s, np.linalg.svd(matrix, compute_uv=False)[:20], rtol=2e-3, atol=1e-3)
    np.testing.assert_allclose(u.T @ u, np.diag(s > 0), atol=1e-2)
    np.testing.assert_allclose(vt @ vt.T, np.diag(s > 0), atol=1e-2)


def test_the_number_of_threads_changes_no_bit():
    rows = as_csr(scipy.sparse.random(2500, 3000, 0.01, random_state=0))
    with workers(3):
        together = truncated_svd(rows, 40, 1)
    for ours, theirs in zip(truncated_svd(rows, 40, 1), together, strict=True):
        np.testing.assert_array_equal(ours, theirs)
