"""Matrix files: the `.npz` that `scipy.sparse.load_npz` opens, with textcat's own state in further arrays."""

import zipfile
from collections.abc import Callable, Mapping
from typing import Any, BinaryIO

import numpy as np
import orjson
from numpy.typing import NDArray

from textcat.data.sparse import Csr
from textcat.errors import InputError
from textcat.io.formats.versions import check_stamp, refusing_damage, stamp
from textcat.runtime.parallel import alongside, spans

MOST_FOREIGN_COLUMNS = MOST_FOREIGN_ROWS = 1 << 25
_LARGEST = 1e15
_HOW_TO_SAVE = "save one with a row for each document, by scipy.sparse.save_npz or numpy.save"
_STATE = "textcat"
_ARRAY = "$array"
_WRITTEN_AT_ONCE = 2 << 20


def write_matrix(matrix: Csr, state: Mapping[str, Any], file: BinaryIO) -> None:
    """`state` is stored as JSON, in which each array is replaced by the name of its own entry."""
    arrays: dict[str, NDArray[Any]] = {
        "format": np.array(b"csr"),
        "shape": np.array([len(matrix), matrix.width]),
        "indptr": matrix.indptr,
        "indices": matrix.indices,
        "data": matrix.data,
    }

    def set_aside(value: Any, name: str) -> Any:
        if isinstance(value, Mapping):
            return {key: set_aside(item, f"{name}.{key}") for key, item in value.items()}
        if not isinstance(value, np.ndarray):
            return value
        name = next((known for known, array in arrays.items() if array is value), name)
        arrays[name] = value
        return {_ARRAY: name}

    plain = set_aside({**stamp("matrix"), **state}, _STATE)
    arrays[_STATE] = np.frombuffer(orjson.dumps(plain, option=orjson.OPT_SERIALIZE_NUMPY), np.uint8)
    with zipfile.ZipFile(_Stream(file), "w") as archive:  # type: ignore[call-overload]
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as entry:
                array = np.require(array, requirements="C")
                np.lib.format.write_array_header_1_0(entry, np.lib.format.header_data_from_array_1_0(array))
                content = array.reshape(-1).view(np.uint8).data
                for start, stop in spans(len(content), _WRITTEN_AT_ONCE):
                    entry.write(content[start:stop])


def read_matrix(file: BinaryIO, name: str) -> Mapping[str, Any] | Csr:
    """Read the state of one of our files, or the matrix in one that SciPy or NumPy wrote."""
    dense = file.read(len(np.lib.format.MAGIC_PREFIX)) == np.lib.format.MAGIC_PREFIX
    file.seek(0)
    if dense:
        return _read_dense(file, name)
    with refusing_damage(name, "matrix"), np.load(file, allow_pickle=False) as archive:
        entries = archive.files
        state = _read_state(dict(archive)) if any(entry.startswith(_STATE) for entry in entries) else None
    if state is not None:
        check_stamp(state, "matrix", name)
        return state
    if not {"format", "shape"} & set(entries):
        raise InputError(f"{name} holds no sparse matrix; {_HOW_TO_SAVE}")
    file.seek(0)
    return _read_sparse(file, name)


def _read_state(arrays: Mapping[str, NDArray[Any]]) -> Any:
    def put_back(value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        return arrays[value[_ARRAY]] if _ARRAY in value else {k: put_back(v) for k, v in value.items()}

    Csr.checked(arrays["indptr"], arrays["indices"], arrays["data"], arrays["shape"][1])
    return put_back(orjson.loads(arrays[_STATE].data))


def _read_sparse(file: BinaryIO, name: str) -> Csr:
    from scipy.sparse import load_npz

    with refusing_damage(name, "matrix"):
        matrix = load_npz(file)
        if hasattr(matrix, "check_format"):
            matrix.check_format(full_check=True)
    _check_layout(matrix.shape, matrix.dtype, name)
    return _checked_values(matrix.tocsr(), name)


def _read_dense(file: BinaryIO, name: str) -> Csr:
    from scipy.sparse import csr_array

    npy = np.lib.format
    with refusing_damage(name, "matrix"):
        read_header = (
            npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
        )
        shape, by_column, dtype = read_header(file)
    _check_layout(shape, dtype, name)
    with refusing_damage(name, "matrix"):  # reading what is there, so a wrong header allocates nothing
        values = np.frombuffer(file.read(), dtype).reshape(shape, order="F" if by_column else "C")
    # SciPy takes neither float16 nor the other byte order.
    return _checked_values(csr_array(values.astype(np.result_type(dtype, np.float32), copy=False)), name)


def _check_layout(shape: tuple[int, ...], dtype: np.dtype[Any], name: str) -> None:
    if len(shape) != 2 or dtype.kind not in "biuf":
        raise InputError(
            f"{name} holds a {len(shape)}-d array of {dtype.name}, not a matrix of numbers; {_HOW_TO_SAVE}"
        )
    if shape[0] > MOST_FOREIGN_ROWS or shape[1] > MOST_FOREIGN_COLUMNS:
        raise InputError(f"{name} has more than {MOST_FOREIGN_COLUMNS:,} rows or columns; give a part of it")


def _checked_values(matrix: Any, name: str) -> Csr:
    """Convert SciPy's CSR matrix, whose values must be finite, and their squares too."""
    fit = (matrix.data > -_LARGEST) & (matrix.data < _LARGEST)
    if not fit.all():
        place = fit.argmin()
        row, value = np.searchsorted(matrix.indptr, place, "right"), matrix.data[place]
        fix = (
            "scale the values to below 1e15"
            if np.isfinite(value)
            else "replace such values, or drop their rows"
        )
        raise InputError(
            f"{name} holds {value:g} in row {row:,}, column {matrix.indices[place] + 1:,}; {fix}"
        )
    matrix = matrix.astype(np.float32, copy=False)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    return Csr.from_scipy(matrix)


class _Stream:
    """Hides `seek` from zipfile, so that a file and a pipe get the same bytes.

    A full slice of an array is written while zipfile takes the checksum of the next.
    """

    def __init__(self, file: BinaryIO) -> None:
        self._file, self.flush = file, file.flush
        self._finish: Callable[[], int] = int

    def write(self, data: bytes | memoryview) -> int:
        finish, self._finish = self._finish, int
        finish()
        if len(data) != _WRITTEN_AT_ONCE:
            return self._file.write(data)
        self._finish = alongside(lambda: self._file.write(data))
        return len(data)
