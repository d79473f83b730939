"""Reading back the plain dicts and arrays that fitted things are saved as, trusting none of it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from textcat.data.rows import Rows
from textcat.data.sparse import Csr
from textcat.errors import InputError

State = Mapping[str, Any]


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise InputError(otherwise)


def array(state: State, key: str, dtype: type, *shape: int | None) -> NDArray[Any]:
    """A finite array of this type and shape, where None stands for any length."""
    value = state[key]
    require(
        isinstance(value, np.ndarray)
        and value.dtype == dtype
        and value.ndim == len(shape)
        and all(want in (None, have) for want, have in zip(shape, value.shape, strict=True)),
        f"its array {key!r} has the wrong type or shape",
    )
    require(value.dtype.kind != "f" or np.isfinite(value).all(), f"its array {key!r} is not finite")
    return np.ascontiguousarray(value)


def strings(state: State, key: str, length: int | None = None) -> list[str]:
    value = state[key]
    require(
        isinstance(value, list) and value and set(map(type, value)) == {str} and length in (None, len(value)),
        f"its list {key!r} has the wrong type or length",
    )
    return value


def csr_state(matrix: Csr) -> dict[str, Any]:
    return {"indptr": matrix.indptr, "indices": matrix.indices, "data": matrix.data, "width": matrix.width}


def read_csr(state: State, width: int, rows: int | None = None) -> Csr:
    require(state["width"] == width, "its matrix has the wrong number of columns")
    indptr = array(state, "indptr", np.int64, None if rows is None else rows + 1)
    return Csr.checked(indptr, state["indices"], array(state, "data", np.float32, None), width)


def rows_state(rows: Rows) -> dict[str, Any]:
    return {"sparse": csr_state(rows.sparse), "dense": rows.dense}


def read_rows(state: State, width: int) -> Rows:
    dense = array(state, "dense", np.float32, None, None)
    return Rows(read_csr(state["sparse"], width - dense.shape[1], len(dense)), dense)
