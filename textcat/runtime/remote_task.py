"""What runs on a Dask worker. Only `remote` imports it."""

import logging
import os
import pickle
import threading
from collections.abc import Callable
from typing import Any

import distributed

from textcat import __version__
from textcat.errors import TextcatError
from textcat.notices import log
from textcat.runtime.parallel import ONE_BLAS_THREAD


class Parcel(distributed.WorkerPlugin):
    """A pickled function, which each worker unpacks once."""

    def __init__(self, packed: bytes) -> None:
        self._packed = packed

    def setup(self, worker: Any) -> None:
        self._lock = threading.Lock()

    def function(self) -> Callable[[Any], Any]:
        with self._lock:
            if self._packed:
                _keep_blas_on_one_thread()
                self._function, self._packed = pickle.loads(self._packed), b""
        return self._function


def run_task(name: str, version: str, item: bytes) -> bytes:
    """On a worker: the pickled result, error and warnings of one item."""
    notices: list[str] = []
    thread, worker = threading.get_ident(), distributed.get_worker()

    def collect(record: logging.LogRecord) -> bool:
        if record.thread == thread and record.levelno >= logging.WARNING:
            notices.append(record.getMessage())
        return True

    log.addFilter(collect)
    try:
        check_version(worker.address, __version__, version)
        parcel: Any = worker.plugins[name]
        return pack((parcel.function()(pickle.loads(item)), None, notices))
    except Exception as error:
        return pack((None, error, notices))
    finally:
        log.removeFilter(collect)


def check_version(machine: str, theirs: str | None, ours: str) -> None:
    if theirs != ours:
        raise TextcatError(
            f"in the Dask cluster, {machine} has {f'textcat {theirs}' if theirs else 'no textcat'}; "
            f"install textcat {ours} on the scheduler and on every worker"
        )


def _keep_blas_on_one_thread() -> None:
    """Both in the libraries that are loaded, and in those that will be."""
    from threadpoolctl import threadpool_limits

    os.environ.update(ONE_BLAS_THREAD)
    threadpool_limits(1)


def pack(value: Any) -> bytes:
    return pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
