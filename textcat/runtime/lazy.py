"""`cached_property` without a lock, as it is from Python 3.12 on.

Python 3.11's holds one lock for all instances of a class. A thread that waits for the pool inside such a
property would then hang, if the pool's threads wait for that lock.
"""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class cached_property(Generic[Value]):
    """Two threads may both compute the value, and both get the first."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self._compute = compute

    def __get__(self, instance: Any, _owner: type | None = None) -> Value:
        if instance is None:
            return self  # type: ignore[return-value]
        return vars(instance).setdefault(self._compute.__name__, self._compute(instance))
