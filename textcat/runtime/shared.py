"""A cache that threads take turns to use."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from weakref import WeakSet


class Shared[Value]:
    """Holds what `make` returns, and makes it anew once it is `too_large`, or was left in mid-use."""

    def __init__(self, make: Callable[[], Value], too_large: Callable[[Value], bool]) -> None:
        self._make, self._too_large = make, too_large
        self._lock = threading.Lock()
        self._value: Value | None = make()
        _instances.add(self)

    @contextmanager
    def borrow(self) -> Iterator[Value]:
        """Take the value out for one use, so that no error or fork leaves a half-changed one behind."""
        with self._lock:
            value, self._value = self._value, None
            if value is None or self._too_large(value):
                del value  # so that the old one goes before the new is made
                value = self._make()
            yield value
            self._value = value


_instances: WeakSet[Shared[Any]] = WeakSet()


def _renew_locks() -> None:
    """The thread that holds a lock at a fork does not exist in the child, and would never release it."""
    for shared in _instances:
        shared._lock = threading.Lock()


os.register_at_fork(after_in_child=_renew_locks)
