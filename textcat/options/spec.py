"""How an option is declared, and how typed values become a frozen group of options."""

import importlib
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from types import ModuleType
from typing import Any, NamedTuple

from textcat.errors import UsageError

Typed = Mapping[str, Any]
"""The options that the user gave, by field name. An option left out is absent, never None."""


class Kind(NamedTuple):
    """The values that an option takes. `parse` accepts text or the value itself, or raises ValueError."""

    metavar: str
    parse: Callable[[Any], Any]
    choices: tuple[str, ...] = ()


class Option(NamedTuple):
    """One option, as the command line and the reference page show it."""

    name: str
    default: Any
    kind: Kind
    help: str
    flag: str
    repeatable: bool


@dataclass(frozen=True)
class Method:
    """A line in a table of methods: the module that implements it, and the options that only it reads."""

    module: str
    takes: tuple[str, ...] = ()

    def load(self) -> ModuleType:
        return importlib.import_module(self.module)


def option(default: Any, kind: Kind, help: str, *, flag: str = "", repeatable: bool = False) -> Any:
    """Declare a field of an options dataclass. The flag is `--field-name` unless given."""
    return field(
        default=default, metadata={"kind": kind, "help": help, "flag": flag, "repeatable": repeatable}
    )


def options_of(*groups: type) -> list[Option]:
    return [
        Option(f.name, f.default, **{**f.metadata, "flag": f.metadata["flag"] or long_flag(f.name)})
        for group in groups
        for f in fields(group)
        if f.metadata
    ]


def long_flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def parse(declared: Option, value: Any) -> Any:
    """Check one value against its declaration. Parsing a parsed value changes nothing."""
    if declared.repeatable:
        single = declared._replace(repeatable=False)
        return tuple(parse(single, each) for each in (value if isinstance(value, list | tuple) else [value]))
    try:
        return declared.kind.parse(value)
    except (ValueError, TypeError) as error:
        raise UsageError(f"{declared.flag} {value}: {error}") from None


def build[Group](group: type[Group], *layers: Typed) -> Group:
    """Make a group from layers of values: a later layer wins, and other groups' names are passed over."""
    values = {name: value for layer in layers for name, value in layer.items() if value is not None}
    return group(**{o.name: parse(o, values[o.name]) for o in options_of(group) if o.name in values})


def spell(declared: Option, value: Any) -> str:
    """The option as a user would type it."""
    if declared.kind is SWITCH:
        return declared.flag if value else f"no {declared.flag}"
    if value is None:
        return f"no {declared.flag}"
    if isinstance(value, tuple):
        return f"{declared.flag} ({len(value)} words)"
    return f"{declared.flag} {value}"


def choice(*names: str) -> Kind:
    def parse_choice(value: Any) -> str:
        name = str(value).strip().lower()
        if name not in names:
            raise ValueError(f"choose from {', '.join(names)}")
        return name

    return Kind("|".join(names), parse_choice, names)


def integer(low: int, high: int = 2**31 - 1) -> Kind:
    def parse_integer(value: Any) -> int:
        if not str(value).strip().lstrip("+-").isdecimal() or not low <= int(value) <= high:
            raise ValueError(f"give a whole number from {low} to {high:,}")
        return int(value)

    return Kind("N", parse_integer)


def number(low: float, high: float, *, above: bool = False) -> Kind:
    """A finite number from `low` (or, with `above`, greater than it) to `high`."""

    def parse_number(value: Any) -> float:
        try:
            parsed = float(value)
        except ValueError:
            parsed = math.nan
        if not low <= parsed <= high or math.isinf(parsed) or (above and parsed == low):
            start = f"above {low:g}" if above else f"from {low:g}"
            raise ValueError(f"give a number {start}" + ("" if math.isinf(high) else f" up to {high:g}"))
        return parsed

    return Kind("X", parse_number)


def text(metavar: str) -> Kind:
    return Kind(metavar, str)


SWITCH = Kind("", bool)
