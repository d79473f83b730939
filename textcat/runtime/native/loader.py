"""Link a kernel's object code into this process: from the cache, or else from the compiler.

The compiler is a child process, because numba takes settings from `NUMBA_*` variables and the working
folder, some of them only at import. So none reaches the cached code, and the caller's numba is left alone.
"""

import atexit
import ctypes
import functools
import hashlib
import os
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from textcat.errors import TextcatError
from textcat.notices import log
from textcat.runtime.native import cache
from textcat.runtime.native.request import Parameter, Request, Source

_FOLDER = Path(__file__).parent
_ENTRY = ctypes.PYFUNCTYPE(ctypes.c_double, ctypes.py_object)
_MORE_MEMORY = "if memory is limited (ulimit -v, a container), allow at least 1 GB"
_loading = threading.Lock()


def load(function: Callable[..., Any], parameters: tuple[Parameter, ...]) -> Callable[[Any], float]:
    """The function's entry, compiled for this processor. It takes a tuple of the arguments."""
    with _loading:
        return _link(function, parameters, os.environ.get("TEXTCAT_CHECK_BOUNDS") == "1")


@functools.cache
def _link(function: Callable[..., Any], parameters: tuple[Parameter, ...], check_bounds: bool) -> Any:
    key = f"{_toolchain()} {_digest(function.__code__.co_filename)} {parameters} {check_bounds}"
    name = f"{function.__name__.strip('_')}-{hashlib.sha256(key.encode()).hexdigest()[:20]}"
    if (code := cache.find(name)) is None:
        returns_number = bool(function.__annotations__["return"])
        code = _compiler.compile(Request(name, Source.of(function), parameters, returns_number, check_bounds))
        cache.keep(name, code)
    _engine().add_object_file(_llvm().ObjectFileRef.from_data(code))
    _engine().finalize_object()
    return _ENTRY(_engine().get_function_address(name))


class _Compiler:
    """The child process. It starts when first needed, and ends when this process hangs up."""

    def __init__(self) -> None:
        self._process: Any = None
        self._connection: Any = None

    def compile(self, request: Request) -> bytes:
        try:
            if self._process is None:
                self._start()
            self._connection.send(request)
            answer: bytes | str = self._connection.recv()
        except (EOFError, OSError) as error:
            self.stop()
            answer = f"the compiler under {sys.executable} ended ({error!r}); {_MORE_MEMORY}"
        except BaseException:  # the next request must not get this one's answer
            self.stop()
            raise
        if isinstance(answer, str):
            raise TextcatError(f"cannot compile {request.name.partition('-')[0]}: {answer}")
        return answer

    def _start(self) -> None:
        import subprocess
        from multiprocessing import Pipe

        log.info("Compiling for this processor; later runs skip this.")
        environment = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
        environment["NUMBA_DISABLE_INTEL_SVML"] = "1"  # a library that later runs would not load
        environment["PYTHONPATH"] = os.pathsep.join(
            map(os.path.abspath, [*sys.path, str(_FOLDER.parents[2])])
        )
        self._connection, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", f"from {__name__} import _serve; _serve()"],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd=_FOLDER,
                env=environment,
            )

    def stop(self) -> None:
        if self._process is not None:
            self._process.kill()
            self._process.wait()
        self.forget()

    def forget(self) -> None:
        if self._connection is not None:
            self._connection.close()
        self._process = self._connection = None


def _serve() -> None:
    """In the child: answer each request with object code, or with the reason why there is none."""
    import signal
    from multiprocessing.connection import Connection

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # what Ctrl-C means is up to the parent
    with Connection(0) as connection:
        while True:
            request = connection.recv()
            try:
                from textcat.runtime.native.compiler import compile_kernel

                connection.send(compile_kernel(request, _target_machine()))
            except (ImportError, MemoryError, OSError) as error:
                connection.send(f"numba does not load ({error!r}); {_MORE_MEMORY}; otherwise reinstall numba")
            except Exception as error:
                connection.send(str(error))


def _after_fork() -> None:
    _compiler.forget()
    _loading.release()


_compiler = _Compiler()
atexit.register(_compiler.stop)
# A fork waits until no thread is inside LLVM, whose locks and state the child inherits.
os.register_at_fork(before=_loading.acquire, after_in_parent=_loading.release, after_in_child=_after_fork)


@functools.cache
def _llvm() -> Any:
    try:
        import llvmlite.binding as llvm
    except (OSError, MemoryError) as error:  # llvmlite blames a missing file, whatever the system said
        cause = str(error.__context__ or error).rpartition(": ")[2] or "out of memory"
        raise TextcatError(
            f"cannot load LLVM ({cause}); {_MORE_MEMORY}; otherwise reinstall llvmlite"
        ) from None
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm


@functools.cache
def _engine() -> Any:
    return _llvm().create_mcjit_compiler(_llvm().parse_assembly(""), _target_machine())


def _target_machine() -> Any:
    cpu, features = _processor()
    target = _llvm().Target.from_triple(_llvm().get_process_triple())
    return target.create_target_machine(cpu=cpu, features=features, opt=3, jit=True)


@functools.cache
def _processor() -> tuple[str, str]:
    try:
        return _llvm().get_host_cpu_name(), _llvm().get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot list the features on every system
        return _llvm().get_host_cpu_name(), ""


@functools.cache
def _toolchain() -> str:
    import llvmlite

    sources = [_digest(str(path)) for path in sorted(_FOLDER.glob("*.py"))]
    return f"{llvmlite.__version__} {_processor()} {sources}"


@functools.cache
def _digest(path: str) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()
