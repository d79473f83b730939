"""Model files: a pickle of plain data that `joblib.load` opens, followed by a checksum that it ignores."""

import io
import os
import pickle
import sys
import zlib
from collections.abc import Mapping
from typing import Any, BinaryIO

import numpy as np

from textcat.errors import InputError
from textcat.io.formats.versions import check_stamp, refusing_damage, stamp

_SEAL = b"textcat crc32 %08x\n"
_SEAL_SIZE = len(_SEAL % 0)
_BLOCK = 1 << 18
_PICKLE_START = b"\x80"


def write_model(state: Mapping[str, Any], file: BinaryIO) -> None:
    sealing = _Sealing(file)
    _Pickler(sealing, protocol=5).dump(_canonical({**stamp("model"), **state}))
    file.write(_SEAL % sealing.checksum)


def is_model(path: str) -> bool:
    """Whether a regular file starts as a model does, and as no UTF-8 text can."""
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return file.read(1) == _PICKLE_START


def read_model(path: str) -> Mapping[str, Any]:
    """Runs no code that the file names: anything but plain data and numeric arrays is refused."""
    try:
        with open(path, "rb") as opened:
            if not opened.peek(1).startswith(_PICKLE_START):
                raise InputError(f"{path} is not a textcat model; make one with textcat train")
            file = opened if opened.seekable() else io.BytesIO(opened.read())
            with refusing_damage(path, "model"):
                sealed = _is_sealed(file)
                file.seek(0)
                state = _Unpickler(file).load() if sealed else _load_saved_by_joblib(file)
    except OSError as error:
        raise InputError(f"cannot read the model {path}: {error.strerror}") from None
    check_stamp(state, "model", path)
    return state


def _is_sealed(file: BinaryIO) -> bool:
    size, checksum = file.seek(0, os.SEEK_END) - _SEAL_SIZE, 0
    file.seek(0)
    for start in range(0, size, _BLOCK):
        checksum = zlib.crc32(file.read(min(_BLOCK, size - start)), checksum)
    return file.read() == _SEAL % checksum


class _Sealing:
    def __init__(self, file: BinaryIO) -> None:
        self.file, self.checksum = file, 0

    def write(self, data: Any) -> None:
        self.checksum = zlib.crc32(data, self.checksum)
        self.file.write(data)


def _canonical(value: Any) -> Any:
    """A copy whose pickle depends on its values alone, not on which of them are one object."""
    if isinstance(value, Mapping):
        return {sys.intern(key): _canonical(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_canonical(item) for item in value]
    if isinstance(value, np.ndarray):
        return np.require(value, requirements=["C", "W"]).view()
    if isinstance(value, np.generic):
        return _canonical(value.item())
    return sys.intern(value) if isinstance(value, str) else value


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """Arrays go through numpy's public constructor, which no numpy release moves."""
        if not isinstance(value, np.ndarray):
            return NotImplemented
        return np.ndarray, (
            value.shape,
            value.dtype.str,
            pickle.PickleBuffer(value.reshape(-1).view(np.uint8).data),
        )


def _numeric(*arguments: Any) -> np.dtype[Any]:
    dtype = np.dtype(*arguments)
    if dtype.kind not in "biuf":
        raise InputError("it holds an array of something other than numbers")
    return dtype


def _numeric_array(shape: tuple[int, ...], dtype: str, buffer: bytearray) -> Any:
    return np.frombuffer(buffer, _numeric(dtype)).reshape(shape)


def _look_up(allowed: Mapping[str, Any], module: str, name: str) -> Any:
    if f"{module}.{name}" not in allowed:
        raise InputError(f"it names {f'{module}.{name}'[:80]!r}, and a model holds only plain data")
    return allowed[f"{module}.{name}"]


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        return _look_up({"numpy.ndarray": _numeric_array}, module, name)


def _load_saved_by_joblib(file: BinaryIO) -> Any:
    """A model's dict that `joblib.dump` wrote again: it has no checksum, and arrays of joblib's kind."""
    from joblib.numpy_pickle import NumpyArrayWrapper, NumpyUnpickler

    class Wrapper(NumpyArrayWrapper):
        """What the file may alter in place of joblib's own class."""

    allowed = {
        "joblib.numpy_pickle.NumpyArrayWrapper": Wrapper,
        "numpy.dtype": lambda *arguments: _numeric(*arguments),
        "numpy.ndarray": None,  # joblib only names it; our own files call it, and so fail here
    }

    class Unpickler(NumpyUnpickler):
        def find_class(self, module: str, name: str) -> Any:
            return _look_up(allowed, module, name)

    return Unpickler("", file, ensure_native_byte_order=True).load()
