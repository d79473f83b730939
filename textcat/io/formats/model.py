"""Model files: a pickle of plain data that `joblib.load` opens, followed by a checksum that it ignores.

joblib itself only reads what `joblib.dump` wrote, since importing it adds a fifth to a small run.
"""

import io
import os
import pickle
import re
import sys
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from typing import Any, BinaryIO

import numpy as np

from textcat.errors import InputError
from textcat.io.formats.versions import check_stamp, refusing_damage, stamp
from textcat.io.write.atomic import is_direct, output_file
from textcat.io.write.sink import compressed

_SEAL = b"textcat crc32 %08x\n"
_SEAL_SIZE = len(_SEAL % 0)
_BLOCK = 1 << 18
_PICKLE_START = b"\x80"
_DECOMPRESSORS = {
    rb"\x1f\x8b": ("gzip", "open"),
    rb"BZh": ("bz2", "open"),
    rb"\xfd7zXZ|\]\0\0": ("lzma", "open"),
    rb"x[\x01\x5e\x9c\xda]": ("joblib.compressor", "BinaryZlibFile"),
    rb"\x04\x22\x4d\x18": ("lz4.frame", "open"),
}
"""How each of `joblib.dump`'s compressed files starts, and what opens it."""


@contextmanager
def model_output(path: str | None) -> Iterator[BinaryIO]:
    """Open a file that appears whole, compressed if its name says so, or a pipe."""
    with (
        output_file(path, binary=True) as file,
        compressed(file, "" if is_direct(path) else str(path)) as packed,
    ):
        yield packed


def write_model(state: Mapping[str, Any], file: BinaryIO) -> None:
    sealing = _Sealing(file)
    _Pickler(sealing, protocol=5).dump(_canonical({**stamp("model"), **state}))
    file.write(_SEAL % sealing.checksum)


def is_model(path: str) -> bool:
    """Whether a regular file, once decompressed, starts as a model does, and as no UTF-8 text can."""
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        try:
            return _decompressed(file).read(1) == _PICKLE_START
        except Exception:  # the reader of documents says what is wrong with it
            return False


def read_model(path: str) -> Mapping[str, Any]:
    """Read a model's state. No code that the file names is run: only plain data and numeric arrays pass."""
    try:
        with open(path, "rb") as opened, refusing_damage(path, "model"):
            state = _load(opened)
    except OSError as error:
        raise InputError(f"cannot read the model {path}: {error.strerror}") from None
    if state is None:
        raise InputError(f"{path} is not a textcat model; make one with textcat train")
    check_stamp(state, "model", path)
    return state


def _load(opened: io.BufferedReader) -> Any:
    """What the file's pickle holds, or None if it is no pickle."""
    file = _decompressed(opened)
    if file.read(1) != _PICKLE_START:
        return None
    if file is not opened or not opened.seekable():
        file = io.BytesIO(_PICKLE_START + file.read())
    sealed = _is_sealed(file)
    file.seek(0)
    return _Unpickler(file).load() if sealed else _load_saved_by_joblib(file)


def _decompressed(file: io.BufferedReader) -> Any:
    for start, (module, opener) in _DECOMPRESSORS.items():
        if re.match(start, file.peek(8)):
            return getattr(import_module(module), opener)(file, "rb")
    return file


def _is_sealed(file: BinaryIO) -> bool:
    """Whether the file ends in a checksum. A wrong one is refused."""
    size, checksum = file.seek(0, os.SEEK_END) - _SEAL_SIZE, 0
    file.seek(0)
    for start in range(0, size, _BLOCK):
        checksum = zlib.crc32(file.read(min(_BLOCK, size - start)), checksum)
    seal, expected = file.read(), _SEAL % checksum
    if seal != expected and seal.startswith(_SEAL.partition(b"%")[0]):
        raise InputError("its checksum is wrong")
    return seal == expected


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


def _numeric(name: str) -> np.dtype[Any]:
    if not re.fullmatch(r"[<>|=]?[biuf][1248]", name):
        raise InputError("it holds an array of something other than numbers")
    return np.dtype(name)


def _numeric_array(shape: tuple[int, ...], dtype: str, buffer: bytearray) -> Any:
    return np.frombuffer(buffer, _numeric(dtype)).reshape(shape)


def _look_up(allowed: Mapping[str, Any], module: str, name: str) -> Any:
    if f"{module}.{name}" not in allowed:
        raise InputError(f"it names {f'{module}.{name}'[:80]!r}, and a model holds only plain data")
    return allowed[f"{module}.{name}"]


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        return _look_up({"numpy.ndarray": _numeric_array}, module, name)


class _PickledDtype:
    """Stands in for `numpy.dtype`, whose `__setstate__` can make a number's type hold objects."""

    def __init__(self, name: str, *_flags: bool) -> None:
        self.dtype = _numeric(name)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.dtype = self.dtype.newbyteorder(state[1])
        if state != self.dtype.__reduce__()[2]:
            raise InputError("the type of one of its arrays was altered")


def _load_saved_by_joblib(file: BinaryIO) -> Any:
    """Read a model's dict that `joblib.dump` wrote again: it has no checksum, and arrays of joblib's kind."""
    from joblib.numpy_pickle import NumpyArrayWrapper, NumpyUnpickler

    class Wrapper(NumpyArrayWrapper):
        """Takes only a layout from the file. joblib unpickles freely for any dtype that claims objects."""

        def __setstate__(self, state: dict[str, Any]) -> None:
            if not isinstance(state["dtype"], _PickledDtype):
                raise InputError("the type of one of its arrays was altered")
            alignment = state.get("numpy_array_alignment_bytes")
            super().__init__(
                np.ndarray, state["shape"], state["order"], state["dtype"].dtype, False, alignment
            )

    allowed = {
        "joblib.numpy_pickle.NumpyArrayWrapper": Wrapper,
        "numpy.dtype": _PickledDtype,
        "numpy.ndarray": None,  # joblib only names it; our own files call it, and so fail here
    }

    class Unpickler(NumpyUnpickler):
        def find_class(self, module: str, name: str) -> Any:
            return _look_up(allowed, module, name)

    state = Unpickler("", file, ensure_native_byte_order=True).load()
    if file.read(1):
        raise InputError("its checksum is damaged")
    return state
