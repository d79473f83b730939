"""The values that a table's cells hold, and their conversion to texts, ids and names."""

import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import orjson

Column = Callable[[int], list[Any]]
"""Gives the cells of some rows in the column with that number."""

EXACT_FLOATS = 2**53

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ITEM = rf"{_QUOTED}|-?\d++(?:\.\d*+)?(?:e[+-]\d++)?|True|False|np\.True_|np\.False_|None|nan"
_ITEMS = rf"\s*+(?:(?:{_ITEM}|np\.\w++\((?:{_ITEM})\))(?:\s*+,\s*+|\s++|(?=[])}}])))*+"
_SPELLED_LIST = re.compile(
    rf"(?:array|tensor)\(\[({_ITEMS})\][^()]*+\)|\[({_ITEMS})\]|\{{({_ITEMS})\}}|(?:c|(?=.*,))\(({_ITEMS})\)"
)
_LIST_STARTS = ("[", "{", "(", "c(", "array(", "tensor(")
_CONSTANTS = {"True": True, "False": False, "np.True_": True, "np.False_": False, "None": None, "nan": None}


class CellError(ValueError):
    """A value that cannot be what its column is for. `row` and `column` count from 0."""

    row = 0
    column: int | None = None


class Number(float):
    """A JSON number that remembers how it was typed, so that it can be written back unchanged."""

    typed: str

    def __new__(cls, typed: str) -> Number:
        number = super().__new__(cls, typed)
        number.typed = typed
        return number

    def __getnewargs__(self) -> tuple[Any]:
        return (self.typed,)

    def __str__(self) -> str:
        return self.typed

    @property
    def exact(self) -> bool:
        """Whether the float keeps every typed digit."""
        from decimal import Decimal

        return math.isfinite(self) and (not self or Decimal(self.typed) == Decimal(repr(self)))


class Unknown(str):
    """A worksheet's cell without a value: an error such as #N/A, or a formula that was never computed."""


class Nanoseconds(str):
    """A time too fine for `datetime`, as text with all its digits."""

    value: Any
    """The same time, cut to microseconds."""
    ticks: int


def convert_cells[Value](
    cells: Sequence[Any], convert: Callable[[Any], Value], column: int | None = None
) -> list[Value]:
    """Convert each cell, and note in a CellError which one it was."""
    converted: list[Value] = []
    try:
        converted.extend(map(convert, cells))
    except CellError as error:
        error.row, error.column = len(converted), column
        raise
    return converted


def as_text(cell: Any) -> str:
    """Convert a cell to a document's text. A list is its words."""
    if isinstance(cell, list) and not any(isinstance(item, list | dict) for item in cell):
        return " ".join(map(as_text, cell))
    if isinstance(cell, list | dict):
        raise CellError("the text is a nested list or object; choose another --text-column")
    check_known(cell, "text")
    return as_string(_untyped(cell))


def as_name(cell: Any) -> str:
    """Convert a cell to an id, or to the name of one label."""
    if isinstance(cell, list | dict):
        raise CellError(
            "a label or an id holds a nested list or object; choose another column, or --label-column none"
        )
    cell = _untyped(cell)
    if isinstance(cell, float) and abs(cell) > EXACT_FLOATS:
        raise CellError(f"the number {cell:.6g} is too long to be read exactly; store it as text")
    return as_string(cell)


def as_string(cell: Any) -> str:
    """Spell a plain value as people write it: 1 and not 1.0, and nothing for a missing one."""
    if cell is None or cell != cell:
        return ""
    if isinstance(cell, bool):
        return "true" if cell else "false"
    if type(cell) is float and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, bytes):
        return cell.decode("utf-8", "backslashreplace")
    return str(cell)


def spelled_list(cell: str) -> Any:
    """Parse a list or an object as JSON, Python, numpy or R prints it. Other text comes back as it is."""
    if cell in ("()", "set()"):
        return []
    if not cell.startswith(_LIST_STARTS):
        return cell
    with suppress(orjson.JSONDecodeError):
        return orjson.loads(cell)
    from ast import literal_eval

    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        if match := _SPELLED_LIST.fullmatch(cell):
            items = re.findall(rf"(?<![\w.])(?:{_ITEM})", match[match.lastindex or 0])
            return [_item(item, literal_eval) for item in items]
        if cell.startswith(("{'", "[{'")):
            return orjson.loads(orjson.dumps(literal_eval(cell)))
    return cell


def check_known(cell: Any, role: str) -> None:
    if isinstance(cell, Unknown) and cell.startswith("="):
        raise CellError(
            f"the {role} is a formula whose result was never saved; open the workbook in a spreadsheet "
            "program and save it, or store the cell as text"
        )
    if isinstance(cell, Unknown):
        raise CellError(f"the {role} is the error {cell}; mend the cell, or empty it")


def _item(token: str, unquote: Callable[[str], str]) -> Any:
    if token[0] in "'\"":
        return unquote(token).encode(errors="replace").decode() if "\\" in token else token[1:-1]
    if token in _CONSTANTS:
        return _CONSTANTS[token]
    return token if token.lstrip("-").isdecimal() else float(token)


def _untyped(cell: Any) -> Any:
    """A number gives the same text or label whether or not its spelling was kept."""
    if isinstance(cell, Number):
        return float(cell) if math.isfinite(cell) else None
    return cell
