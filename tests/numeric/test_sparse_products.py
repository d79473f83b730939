"""Sparse products and row maxima, against scipy and sorting."""

import numpy as np
import pytest
from scipy import sparse

from textcat.data.sparse import Csr
from textcat.numeric import sparse_products
from textcat.numeric.sparse_products import highest_in_rows, product, where


def random_matrix(rows, columns, seed):
    """Small whole numbers of both signs, so that there are ties."""
    random = np.random.default_rng(seed)
    values = random.integers(-3, 4, (rows, columns)) * (
        random.random((rows, columns)) < random.random((rows, 1)) ** 3
    )
    return sparse.csr_matrix(values.astype(np.float32))


@pytest.mark.parametrize("shape", [(0, 3, 4), (1, 1, 1), (60, 40, 25), (200, 5, 3)])
def test_product(shape, monkeypatch):
    monkeypatch.setattr(sparse_products, "_VALUES_PER_BLOCK", 1)
    left, right = random_matrix(*shape[:2], 0), random_matrix(*shape[1:], 1)
    assert np.array_equal(
        product(Csr.from_scipy(left), Csr.from_scipy(right)).to_dense(), (left @ right).toarray()
    )


@pytest.mark.parametrize("k", [1, 4, 100])
def test_highest_in_rows(k):
    matrix = random_matrix(50, 70, k)
    kept = highest_in_rows(Csr.from_scipy(matrix), k)
    for n, row in enumerate(matrix):
        ours = kept.span(n, n + 1)
        assert (
            list(zip(-ours.data, ours.indices, strict=True))
            == sorted(zip(-row.data, row.indices, strict=True))[:k]
        )


def test_where():
    matrix = Csr.from_scipy(random_matrix(50, 70, 0))
    assert np.array_equal(where(matrix, matrix.data > 0).to_dense(), matrix.to_dense().clip(0))
