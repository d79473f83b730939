"""The truncated singular value decomposition of a sparse matrix, and the products of tall arrays."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from textcat.data.rows import reciprocal
from textcat.data.sparse import ROWS_PER_TASK, Csr
from textcat.runtime.memory import aligned
from textcat.runtime.native.kernel import F32, F32x2
from textcat.runtime.parallel import parallel_map, run_all, spans

Product = Callable[[F32x2], F32x2]

SPARE_VECTORS = 10
EXACT_UP_TO = 512
"""A matrix with no more rows, or no more columns, than this is decomposed whole."""
NEGLIGIBLE = 3e-4
"""A singular value below this share of the greatest is lost in float32's rounding, and counts as zero."""
_COLUMNS_PER_TASK = 32


def truncated_svd(rows: Csr, k: int, seed: int, steps: int = 4) -> tuple[F32x2, F32, F32x2]:
    """The `min(k, documents, columns)` greatest singular values `s` and their vectors: rows ~ u * s @ vt.

    Beyond the matrix's rank, values and vectors are zero. The greatest entry of each row of `vt`, by size,
    is positive. The method is `steps` of subspace iteration from a random start on the smaller of the two
    Gram matrices, shifted by half of the least eigenvalue found so far.
    """
    columns = rows.transpose()
    if len(rows) <= rows.width:
        u, s, v = _decompose(columns.dot, rows.dot, len(rows), k, seed, steps)
    else:
        v, s, u = _decompose(rows.dot, columns.dot, rows.width, k, seed, steps)
    signs = np.where(v.max(axis=0, initial=0) >= -v.min(axis=0, initial=0), np.float32(1), np.float32(-1))
    u *= signs
    v *= signs
    return u, s, v.T


def _decompose(
    out: Product, back: Product, size: int, k: int, seed: int, steps: int
) -> tuple[F32x2, F32, F32x2]:
    """The SVD through the Gram matrix of the short side, as (short vectors, values, long vectors).

    `out` multiplies from the short side, which has this size, to the long one, and `back` the other way.
    """

    def gram(basis: F32x2) -> F32x2:
        return by_columns(lambda block: back(out(block)), basis, _COLUMNS_PER_TASK)

    basis = _leading_subspace(gram, size, k, seed, steps)
    short = rotated(basis, np.linalg.eigh(inner(basis, gram(basis)))[1][:, ::-1][:, :k])
    long = out(short)
    values = np.sqrt(np.einsum("ij,ij->j", long, long, dtype=np.float64)).astype(np.float32)
    values = np.minimum.accumulate(np.where(values > NEGLIGIBLE * values.max(initial=0), values, 0))
    long *= reciprocal(values)
    return short * (values > 0), values, long


def _leading_subspace(gram: Product, size: int, k: int, seed: int, steps: int) -> F32x2:
    """Orthonormal columns, and zero ones past the rank, that about span the first k eigenvectors."""
    if size <= max(EXACT_UP_TO, k + SPARE_VECTORS):
        return np.eye(size, dtype=np.float32)
    basis = np.random.default_rng(seed).standard_normal((size, k + SPARE_VECTORS), np.float32)
    shift = 0.0
    for step in range(steps):
        product = gram(basis) - np.float32(shift) * basis
        squares, rotation = np.linalg.eigh(inner(product, product))
        lengths = np.sqrt(np.where(squares > NEGLIGIBLE**4 * squares[-1], squares, 0))
        basis = rotated(product, rotation * reciprocal(lengths))
        if step:  # the random start is not orthonormal, so its lengths say nothing
            shift = max(shift, (shift + lengths[0]) / 2)
    return basis


def by_columns(function: Product, basis: F32x2, width: int) -> F32x2:
    """Apply a function that keeps the shape to so many columns at a time, which then stay in the cache."""
    result = np.empty_like(basis)

    def apply(span: tuple[int, int]) -> None:
        block = aligned(len(basis), span[1] - span[0], np.empty)
        block[:] = basis[:, slice(*span)]
        result[:, slice(*span)] = function(block)

    run_all(apply, spans(basis.shape[1], width))
    return result


def rotated(basis: F32x2, rotation: NDArray[Any]) -> F32x2:
    """basis @ rotation, on all threads."""
    result, rotation = np.empty((len(basis), rotation.shape[1]), np.float32), rotation.astype(np.float32)
    parts = [slice(*span) for span in spans(len(basis), ROWS_PER_TASK)]
    run_all(lambda part: np.matmul(basis[part], rotation, out=result[part]), parts)
    return result


def inner(left: F32x2, right: F32x2) -> NDArray[Any]:
    """left.T @ right, in double precision."""

    def multiply(span: tuple[int, int]) -> NDArray[Any]:
        part = left[slice(*span)].astype(np.float64)
        return part.T @ (part if right is left else right[slice(*span)].astype(np.float64))

    return sum(parallel_map(multiply, spans(len(left), ROWS_PER_TASK)), np.zeros((left.shape[1],) * 2))
