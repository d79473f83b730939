"""What runs on a Dask worker or scheduler. Only `remote` imports it."""

import asyncio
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


class Sweeper(distributed.SchedulerPlugin):
    """Withdraws the parcels of a client that has gone, so that a killed run leaves no data on the cluster."""

    name, idempotent = "textcat-sweeper", True

    def __init__(self) -> None:
        self._running: set[asyncio.Task[Any]] = set()

    def remove_client(self, scheduler: Any, client: str) -> None:
        for name in [name for name in scheduler.worker_plugins if name.startswith(parcel_prefix(client))]:
            task = asyncio.create_task(scheduler.unregister_worker_plugin(None, name))
            self._running.add(task)
            task.add_done_callback(self._running.discard)


def parcel_prefix(client: str) -> str:
    return f"textcat-{client}-"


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
        check_version(worker.address, "textcat", __version__, version)
        parcel: Any = worker.plugins[name]
        return pack((parcel.function()(pickle.loads(item)), None, notices))
    except Exception as error:
        return pack((None, error, notices))
    finally:
        log.removeFilter(collect)


def check_version(machine: str, package: str, theirs: str | None, ours: str) -> None:
    if theirs != ours:
        raise TextcatError(
            f"in the Dask cluster, {machine} has {f'{package} {theirs}' if theirs else f'no {package}'}; "
            f"install {package} {ours} on the scheduler and on every worker"
        )


def _keep_blas_on_one_thread() -> None:
    """Both in the libraries that are loaded, and in those that will be."""
    from threadpoolctl import threadpool_limits

    os.environ.update(ONE_BLAS_THREAD)
    threadpool_limits(1)


def pack(value: Any) -> bytes:
    return pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
