"""What the loader asks the compiler for."""

import marshal
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

Parameter = tuple[str, int]
"""A parameter's element type and number of dimensions; for `Lanes`, "lanes" and the width."""


class Source(NamedTuple):
    """A function in a form that can be pickled: its bytecode, and the globals that it names."""

    code: bytes
    values: dict[str, Any]
    modules: dict[str, str]

    @classmethod
    def of(cls, function: Any) -> Source:
        source = cls(marshal.dumps(function.__code__), {}, {})
        for name in function.__globals__.keys() & function.__code__.co_names:
            value = function.__globals__[name]
            if isinstance(value, ModuleType):
                source.modules[name] = value.__name__
            else:
                inline = isinstance(value, FunctionType) and hasattr(value, "inline")
                source.values[name] = cls.of(value) if inline else value
        return source


class Request(NamedTuple):
    """One variant of a kernel, for the compiler. `name` is that of its entry and of its file in the cache."""

    name: str
    source: Source
    parameters: tuple[Parameter, ...]
    returns_number: bool
    check_bounds: bool
