"""Where compiled kernels are kept between runs. A missing, damaged or unwritable cache only costs time."""

import contextlib
import ctypes
import functools
import hashlib
import os
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from textcat.notices import log

_DIGEST_SIZE = hashlib.sha256().digest_size
_ENTRY = ctypes.PYFUNCTYPE(ctypes.c_double, ctypes.py_object)
_loading = threading.Lock()


def load(function: Callable[..., Any], parameters: tuple[tuple[str, int], ...]) -> Callable[[Any], float]:
    """The function's `entry`, compiled for this processor and linked into this process."""
    with _loading:
        return _link(function, parameters)


@functools.cache
def _link(function: Callable[..., Any], parameters: tuple[tuple[str, int], ...]) -> Any:
    import llvmlite.binding as llvm

    key = f"{_toolchain()} {_digest(function.__code__.co_filename)} {parameters}"
    name = f"{function.__name__.strip('_')}-{hashlib.sha256(key.encode()).hexdigest()[:20]}"
    if (code := _find(name)) is None:
        _announce()
        from textcat.runtime.native.compiler import compile_kernel

        code = compile_kernel(function, parameters, _target_machine(), name)
        _keep(name, _seal(name, code) + code)
    _engine().add_object_file(llvm.ObjectFileRef.from_data(code))
    _engine().finalize_object()
    return _ENTRY(_engine().get_function_address(name))


def _find(name: str) -> bytes | None:
    for folder in _folders():
        with contextlib.suppress(OSError):
            content = (folder / f"{name}.bin").read_bytes()
            digest, code = content[:_DIGEST_SIZE], content[_DIGEST_SIZE:]
            if digest == _seal(name, code):
                return code
    return None


@functools.cache
def _engine() -> Any:
    import llvmlite.binding as llvm

    return llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target_machine())


def _target_machine() -> Any:
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    cpu, features = _processor()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(cpu=cpu, features=features, opt=3, jit=True)


@functools.cache
def _processor() -> tuple[str, str]:
    import llvmlite.binding as llvm

    try:
        return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot list the features on every system
        return llvm.get_host_cpu_name(), ""


@functools.cache
def _toolchain() -> str:
    import llvmlite

    sources = [_digest(str(path)) for path in sorted(Path(__file__).parent.glob("*.py"))]
    return f"{llvmlite.__version__} {_processor()} {sources}"


@functools.cache
def _digest(path: str) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


def _seal(name: str, code: bytes) -> bytes:
    return hashlib.sha256(name.encode() + code).digest()


@functools.cache
def _announce() -> None:
    log.info("Compiling for this processor; later runs skip this.")


def _folders() -> Iterator[Path]:
    if chosen := os.environ.get("TEXTCAT_CACHE_DIR"):
        yield Path(chosen)
        return
    yield Path(__file__).parent / "__pycache__"
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    if os.path.isabs(home):
        yield Path(home, "textcat")


def _keep(name: str, content: bytes) -> None:
    for folder in _folders():
        draft = folder / f"{name}.{os.getpid()}"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(content)
            draft.replace(folder / f"{name}.bin")
            return
        except OSError as error:
            log.debug("cannot cache compiled code in %s: %s", folder, error)
        finally:
            with contextlib.suppress(OSError):
                draft.unlink()
