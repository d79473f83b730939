"""Matrix files: the `.npz` that `scipy.sparse.load_npz` opens, with textcat's own state in further arrays."""

import zipfile
from collections.abc import Mapping
from typing import Any, BinaryIO

import numpy as np
import orjson
from numpy.typing import NDArray

from textcat.data.sparse import Csr
from textcat.errors import InputError
from textcat.io.formats.versions import check_stamp, refusing_damage, stamp

MOST_FOREIGN_COLUMNS = MOST_FOREIGN_ROWS = 1 << 25
_STATE = "textcat"
_ARRAY = "$array"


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
                entry.write(array.reshape(-1).view(np.uint8).data)


def read_matrix(file: BinaryIO, name: str) -> Mapping[str, Any] | Csr:
    """The state of one of our files, or the matrix in one that SciPy wrote."""
    with refusing_damage(name, "matrix"), np.load(file, allow_pickle=False) as archive:
        if not any(entry.startswith(_STATE) for entry in archive.files):
            file.seek(0)
            return _read_foreign(file)
        arrays = dict(archive)  # reading an entry checks its CRC
        Csr.checked(arrays["indptr"], arrays["indices"], arrays["data"], arrays["shape"][1])

        def put_back(value: Any) -> Any:
            if not isinstance(value, dict):
                return value
            return arrays[value[_ARRAY]] if _ARRAY in value else {k: put_back(v) for k, v in value.items()}

        state = put_back(orjson.loads(arrays[_STATE].data))
    check_stamp(state, "matrix", name)
    return state


def _read_foreign(file: BinaryIO) -> Csr:
    from scipy.sparse import load_npz

    matrix = load_npz(file)
    if matrix.shape[0] > MOST_FOREIGN_ROWS or matrix.shape[1] > MOST_FOREIGN_COLUMNS:
        raise InputError(f"it has more than {MOST_FOREIGN_COLUMNS:,} rows or columns")
    if hasattr(matrix, "check_format"):
        matrix.check_format(full_check=True)
    matrix = matrix.tocsr()
    if matrix.dtype.kind not in "biuf" or not np.abs(matrix.data).max(initial=0) < 1e15:
        raise InputError("it holds values that are not finite real numbers below 1e15")
    matrix = matrix.astype(np.float32)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    return Csr.from_scipy(matrix)


class _Stream:
    """Hides `seek` from zipfile, so that a file and a pipe get the same bytes."""

    def __init__(self, file: BinaryIO) -> None:
        self.write, self.flush = file.write, file.flush
