"""The threads of one call, and the process's settings while it runs."""

import functools
import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from threadpoolctl import ThreadpoolController

from textcat.options.run import JobsOption
from textcat.options.spec import Typed, build
from textcat.runtime.parallel import workers

_blas = functools.cache(ThreadpoolController)


class _Settings:
    """Holds BLAS to one thread from the first call that starts until the last that ends.

    If each call put back what it found, two that overlap would leave the limit in place for good.
    """

    def __init__(self) -> None:
        self._lock, self._calls, self._undo = threading.Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._calls:
                self._undo.enter_context(_blas().limit(limits=1, user_api="blas"))
            self._calls += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._calls -= 1
            if not self._calls:
                self._undo.close()

    def after_fork(self) -> None:
        """Forget the calls of other threads, which the child does not have."""
        self._lock, self._calls = threading.Lock(), 0
        self._undo.close()


_settings = _Settings()
os.register_at_fork(after_in_child=_settings.after_fork)


@contextmanager
def running(typed: Typed) -> Iterator[None]:
    with _settings, workers(build(JobsOption, typed).jobs):
        yield
