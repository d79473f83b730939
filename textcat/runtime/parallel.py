"""The one parallel map: threads on this machine, or a Dask cluster.

Callers cut their work into blocks that do not depend on the number of workers, and results come back
in order, so `--jobs` and `--scheduler` never change a result.
"""

import os
import queue
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from contextvars import Context, ContextVar, copy_context
from functools import partial
from typing import Any, NamedTuple

Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]


class Threads(ThreadPoolExecutor):
    """So many threads, counting the caller, that start when first needed. Inside tasks, maps are serial.

    The caller runs tasks while it would wait. A further thread would compete with it for a core and the GIL.
    """

    def __init__(self, count: int) -> None:
        super().__init__(max(1, count - 1))
        self._ahead = count + 2

    def __exit__(self, *_: object) -> None:
        self.shutdown(wait=False, cancel_futures=True)

    def results[Item, Result](
        self, function: Callable[[Item], Result], items: Iterable[Item], live: bool
    ) -> Iterator[Result]:
        unstarted: deque[tuple[Future[Result], Item]] = deque()

        def run_next() -> bool:
            try:
                task, item = unstarted.popleft()
            except IndexError:
                return False
            _fulfil(task, partial(Context().run, function, item))
            return True

        def start() -> Iterator[Future[Result]]:
            """A failure to get an item takes its turn among the results."""
            try:
                for item in items:
                    unstarted.append((task := Future[Result](), item))
                    self.submit(run_next)
                    yield task
            except Exception as error:
                yield _failed(error)

        with closing((_fed if live else _pulled)(start(), self._ahead)) as tasks:
            for task in tasks:
                while not task.done() and run_next():
                    pass
                yield task.result()


class Workers(NamedTuple):
    threads: Threads | None = None
    remote: Map | None = None


ONE_BLAS_THREAD = dict.fromkeys(
    ["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)
"""For the environment, since BLAS on several threads changes the last bits of a result."""

_ALONE = Workers()
_workers: ContextVar[Workers] = ContextVar("workers", default=_ALONE)
os.register_at_fork(after_in_child=lambda: _workers.set(_ALONE))  # a pool's threads stay with the parent


def usable_cores() -> int:
    return os.process_cpu_count() or 1


@contextmanager
def workers(jobs: int | None = None, remote: Map | None = None) -> Iterator[None]:
    """Set who runs the maps inside the block. Outside any such block, and inside a task, maps are serial."""
    with ExitStack() as stack:
        jobs = jobs or usable_cores()
        threads = stack.enter_context(Threads(jobs)) if jobs > 1 else None
        stack.callback(_workers.reset, _workers.set(Workers(threads, remote)))
        yield


def parallel_map[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], *, portable: bool = False, live: bool = False
) -> Iterator[Result]:
    """Yield `function(item)` for each item, in order and as soon as it is ready, reading few items ahead.

    `portable` says that the function can be pickled and works by its return value alone, so that it may
    run on a cluster. `live` says that the next item may be a line that nobody has typed yet.
    """
    threads, remote = _workers.get()
    if isinstance(items, list | tuple | range) and len(items) < 2:
        return map(function, items)
    if portable and remote:
        return remote(function, items)
    return threads.results(function, items, live) if threads else map(function, items)


def run_all[Item](function: Callable[[Item], object], items: Iterable[Item]) -> None:
    """Run a function that works by filling in its own part of a shared array."""
    for _ in parallel_map(function, items):
        pass


def alongside[Result](function: Callable[[], Result]) -> Callable[[], Result]:
    """Start a second line of work, with maps of its own. Call what this returns to get its result."""
    if _workers.get().threads is None:
        return function
    future: Future[Result] = Future()
    threading.Thread(target=copy_context().run, args=(_fulfil, future, function), daemon=True).start()
    return future.result


def spans(total: int, size: int) -> list[tuple[int, int]]:
    """Cut `range(total)` into consecutive (start, stop) blocks of at most `size`."""
    return [(start, min(start + size, total)) for start in range(0, total, size)]


def _fulfil[Result](future: Future[Result], function: Callable[[], Result]) -> None:
    """Give a future the function's result or error. Ctrl-C does not wait for its turn."""
    try:
        future.set_result(function())
    except BaseException as error:
        future.set_exception(error)
        if isinstance(error, KeyboardInterrupt):
            raise


def _failed(error: BaseException) -> Future[Any]:
    failure: Future[Any] = Future()
    failure.set_exception(error)
    return failure


def _pulled[Result](tasks: Iterator[Future[Result]], ahead: int) -> Generator[Future[Result]]:
    """The caller gets the items itself. Python runs faster on one thread than passed between several."""
    pending: deque[Future[Result]] = deque()
    for task in tasks:
        pending.append(task)
        if len(pending) > ahead:
            yield pending.popleft()
    while pending:
        yield pending.popleft()


def _fed[Result](tasks: Iterator[Future[Result]], ahead: int) -> Generator[Future[Result]]:
    """A thread of its own gets the items, so that no result waits for a later one."""
    pending: queue.Queue[Future[Result] | None] = queue.Queue(ahead - 1)
    abandoned = threading.Event()

    def feed() -> None:
        try:
            for task in tasks:
                pending.put(task)
                if abandoned.is_set():
                    return
            pending.put(None)
        except BaseException as error:
            pending.put(_failed(error))

    threading.Thread(target=copy_context().run, args=(feed,), daemon=True).start()
    try:
        yield from iter(pending.get, None)
    finally:
        abandoned.set()
        while not pending.empty():  # lets a blocked feeder go on
            pending.get_nowait()
