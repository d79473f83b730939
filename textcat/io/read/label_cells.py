"""What the cells of a label column mean, in every format and in the Python API."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain, compress
from typing import Any

from textcat.data.document import NO_LABEL, Labels, named
from textcat.errors import InputError
from textcat.io.read.cells import (
    CellError,
    Column,
    Unknown,
    as_name,
    check_known,
    convert_cells,
    spelled_list,
)
from textcat.io.read.columns import find_labels, last_named, listing, original_name, plain
from textcat.io.read.sheets import marked_by_reason
from textcat.notices import some
from textcat.options.reading import ReadOptions

_BITS = {0: False, 1: True, "0": False, "1": True, "0.0": False, "1.0": True}
_FLAG_WORDS = (("1", "0"), ("yes", "no"), ("y", "n"), ("t", "f"))
_TICKS = ("x", "✓", "✔")
_FLAGS = {word: word == yes for yes, no in _FLAG_WORDS for word in (yes, no)} | dict.fromkeys(_TICKS, True)
_NUMBER = re.compile(r"-?[0-9]+(?:[.,][0-9]+)?(?:e[+-][0-9]+)?")
_BARE_VECTOR = re.compile(r"[01](?:, ?|[ ;|])[01](?:(?:, ?|[ ;|])[01])+")
_BRACKETED = re.compile(r"\[[^][]*+\]|\{[^{}]*+\}")
_SHEET_ERRORS = frozenset(("#N/A", "#NAME?", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!"))
_WRAPPERS = ("choices", "labels", "cats", "name")
"""The keys under which Label Studio, spaCy and issue trackers put labels."""
_VERDICTS = {"accept", "reject", "ignore"}


def read_labels(given: Any, separator: str | None = None, exact: bool = False) -> list[Labels]:
    """Read the labels of a Python caller: a cell for each document, a 0/1 matrix, or a DataFrame."""
    options = ReadOptions(label_separator=separator, exact_labels=exact)
    try:
        if hasattr(given, "columns") and hasattr(given, "iloc"):
            names = list(map(str, given.columns))
            labels = LabelColumns(names, options, "the labels", numbers=range(len(names)))
            return labels.read(lambda n: list(map(_from_python, given.iloc[:, n].tolist())))
        rows = given.toarray() if hasattr(given, "toarray") else given
        cells = rows.tolist() if hasattr(rows, "tolist") else rows
        return LabelCells(options).read(list(map(_from_python, cells)))
    except CellError as error:
        raise InputError(f"the labels of text {error.row + 1:,}: {error}") from None


def joined(parts: Iterable[Labels]) -> Labels:
    """Join the labels that several cells give one document."""
    parts = list(parts)
    return tuple(dict.fromkeys(chain.from_iterable(map(named, parts)))) or (NO_LABEL if any(parts) else ())


class LabelCells:
    """Reads one column of labels, a batch at a time.

    A blank cell is not labelled, and an empty list says that no label fits. `[0, 1]` may be a 0/1 vector or
    two class numbers: the first batch with lists decides for the column, and later cells must agree.
    """

    def __init__(self, options: ReadOptions, typed_by_hand: bool = False, column: int | None = None) -> None:
        self._separator, self._exact = options.label_separator, options.exact_labels
        self._typed_by_hand, self._column = typed_by_hand, column
        self._positions: list[str] | None = None
        """The labels that a vector's positions stand for. Empty where lists hold labels."""

    def read(self, cells: list[Any]) -> list[Labels]:
        """Convert each distinct cell once. Only strings stand for themselves, as 1 == True."""
        try:
            return self._read(cells, cells if set(map(type, cells)) == {str} else list(map(repr, cells)))
        except RecursionError:
            raise CellError("a label from here on is nested too deeply; choose another column") from None

    def _read(self, cells: list[Any], keys: list[str]) -> list[Labels]:
        distinct = dict(zip(keys, cells, strict=True))
        try:
            values = convert_cells(list(distinct.values()), self._parse, self._column)
            if self._positions is None:
                self._positions = _vector_positions(values)
            labels = dict(zip(distinct, convert_cells(values, self._labels, self._column), strict=True))
        except CellError as error:
            error.row = keys.index(list(distinct)[error.row])
            raise
        return list(map(labels.__getitem__, keys))

    def _parse(self, cell: Any) -> Any:
        """Reduce a cell to a plain value, a list of them, or an object of labels and flags."""
        if isinstance(cell, str):
            check_known(cell, "label")
            cell = self._parse_text(cell)
        return _unwrapped(cell)

    def _parse_text(self, cell: str) -> Any:
        text = cell.strip()
        if self._typed_by_hand or not self._exact:
            if (value := spelled_list(text)) is not text:
                return value
            cell = text if self._typed_by_hand or not text else cell
        if self._separator:
            inner = text[1:-1] if _BRACKETED.fullmatch(text) and not self._exact else text
            return [name for name in map(str.strip, inner.split(self._separator)) if name] or None
        if self._exact:
            return cell
        if text in _SHEET_ERRORS:
            check_known(Unknown(text), "label")
        if _BRACKETED.fullmatch(text) and ("," in text or " ... " in text):
            raise CellError(
                f"the label {text[:40]!r} looks like a list, but is cut short or lacks quotes; "
                "give --label-separator , to split it, or --exact-labels if it is one label"
            )
        return re.findall("[01]", text) if _BARE_VECTOR.fullmatch(text) else cell

    def _labels(self, value: Any) -> Labels:
        if not self._positions and _are_names(value):  # the usual list, which needs no more checks
            return tuple(dict.fromkeys(filter(None, value)))
        if isinstance(value, dict):
            return _labels_of_object(value)
        if value == []:
            return NO_LABEL
        if value is None or value == "" or value != value:
            return ()
        items = value if isinstance(value, list) else [value]
        if self._positions:
            if len(items) != len(self._positions) or (bits := _bits(items)) is None:
                raise CellError(
                    f"{_shown(value)} is no vector of {len(self._positions):,} zeros and ones, as other "
                    "labels of its column are; write them all alike"
                )
            return tuple(compress(self._positions, bits)) or NO_LABEL
        if len(items) > 1 and _is_vector(items):
            raise CellError(f"{_shown(value)} is a 0/1 vector among lists of labels; write them all alike")
        if len(items) > 1 and any(isinstance(item, float) and 0 < item < 1 for item in items):
            raise _scores_refused(value)
        return tuple(dict.fromkeys(filter(None, map(as_name, items))))


class LabelColumns:
    """Reads the labels of a table's rows. It is false for a table without a label column.

    Several columns hold either a flag each, and then their names are the labels, or more labels.
    """

    def __init__(
        self,
        names: Sequence[str],
        options: ReadOptions,
        place: str,
        typed_by_hand: bool = False,
        numbers: Sequence[int] | None = None,
    ) -> None:
        """`numbers` are the label columns, where they are known already."""
        self.numbers = tuple(find_labels(names, options, place) if numbers is None else numbers)
        self._names = [names[n].strip() or str(n + 1) for n in self.numbers]
        self._cells = [LabelCells(options, typed_by_hand, n) for n in self.numbers]
        self._flags = None if len(set(map(original_name, self._names))) > 1 else False
        answers = (n for n, name in enumerate(names) if plain(name) == "answer" and n not in self.numbers)
        self._answer = next(answers, None)
        why = last_named("why", names)
        self._why = None if why in self.numbers else why

    def __bool__(self) -> bool:
        return bool(self.numbers)

    def read(self, column: Column) -> list[Labels]:
        labels = self._read(column)
        return labels if self._why is None else marked_by_reason(labels, column(self._why))

    def _read(self, column: Column) -> list[Labels]:
        columns = list(map(column, self.numbers))
        if self._answer is not None:
            columns = _accepted_only(columns, column(self._answer))
        if self._flags is None:
            self._flags = self._hold_flags(columns)
        if self._flags:
            flags = [_flags_in(cells, n) for cells, n in zip(columns, self.numbers, strict=True)]
            return [
                tuple(compress(self._names, row)) or (NO_LABEL if False in row else ())
                for row in zip(*flags, strict=True)
            ]
        found = [reader.read(cells) for reader, cells in zip(self._cells, columns, strict=True)]
        return found[0] if len(found) == 1 else list(map(joined, zip(*found, strict=True)))

    def hint(self, names: Sequence[str], sample: Column) -> str:
        """Say what to do about rows without a label. `sample` gives the first rows."""
        if not any(names[n] for n in self.numbers):
            return _flags_hint(names, sample)
        if self._answer is not None and _are_verdicts(_words(sample(self._answer))):
            return "a row counts as labelled only if its answer is accept; remove the others"
        return f"fill in their {some(list(dict.fromkeys(self._names)), 3)}, or {_flags_hint(names, sample)}"

    def _hold_flags(self, columns: list[list[Any]]) -> bool | None:
        """Whether the columns are meant as flags, though a cell may be amiss; None if all are blank.

        Besides columns that are all flags, those are where a row has a flag twice, which it would not do
        with a label, and columns of unlike names that hold numbers or flags.
        """
        words = list(map(_words, columns))
        distinct = set(chain.from_iterable(words)) - {""}
        if not distinct or _are_flags(distinct):
            return bool(distinct) or None
        flags = distinct.intersection(_FLAGS)
        if any(row.count(flag) > 1 for row in zip(*words, strict=True) for flag in flags):
            return True
        alike = len({plain(name).rstrip("0123456789._") for name in self._names}) == 1
        return not alike and (any(map(_NUMBER.fullmatch, distinct)) or any(map(_are_flags, words)))


def _flags_hint(names: Sequence[str], column: Column) -> str:
    """Say how to name the labels of a table, offering its 0/1 columns if it has several."""
    flags = [n for n in range(len(names)) if _are_flags(_words(column(n)))]
    shown = names if names[-1:] != [""] else names[:-1]
    hint = f"name the column of labels with --label-column (the columns are {listing(shown)})"
    if len(flags) < 2:
        return hint
    from shlex import quote

    offered = [names[n] or str(n + 1) for n in flags]
    if flags[-1] - flags[0] == len(flags) - 1:
        offered = [f"{offered[0]}..{offered[-1]}"]
    typed = " ".join(f"--label-column {quote(name)}" for name in offered[:20])
    return f"if each 0/1 column is a label, give {typed}; else {hint}"


def _from_python(cell: Any) -> Any:
    """Turn what numpy, pandas and Python hold into what JSON does."""
    cell = cell.tolist() if hasattr(cell, "tolist") else cell
    if isinstance(cell, set | frozenset):
        cell = sorted(cell, key=str)
    if isinstance(cell, list | tuple):
        return list(map(_from_python, cell))
    return None if type(cell).__name__ == "NAType" else cell


def _unwrapped(value: Any) -> Any:
    if isinstance(value, list) and dict in map(type, value):
        inner = [_unwrapped(item) if isinstance(item, dict) else item for item in value]
        return list(chain.from_iterable(item if isinstance(item, list) else [item] for item in inner))
    if isinstance(value, dict):
        for key in _WRAPPERS:
            if isinstance(value.get(key), list | dict | str) and _bits([value[key]]) is None:
                return _unwrapped(value[key])
    return value


def _labels_of_object(value: dict[Any, Any]) -> Labels:
    """Read an object such as spaCy's `{"billing": 1.0, "login": 0.0}`."""
    known = {key: flag for key, flag in value.items() if flag is not None}
    if (bits := _bits(list(known.values()))) is not None:
        return tuple(map(as_name, compress(known, bits))) or (NO_LABEL if known else ())
    if all(isinstance(flag, int | float) for flag in known.values()):
        raise _scores_refused(value)
    raise CellError(f"{_shown(value)} holds no labels; choose another column, or --label-column none")


def _bits(items: list[Any]) -> list[bool | None] | None:
    """The truth of each item, if all are 0 or 1."""
    try:
        bits = list(map(_BITS.get, items))
    except TypeError:
        return None
    return None if None in bits else bits


def _are_names(value: Any) -> bool:
    return type(value) is list and set(map(type, value)) == {str} and value[0] not in _BITS


def _is_vector(items: list[Any]) -> bool:
    """Whether a list can only be a 0/1 vector, since class numbers are not repeated."""
    bits = _bits(items)
    return bits is not None and (len(set(bits)) < len(bits) or isinstance(items[0], bool))


def _vector_positions(values: list[Any]) -> list[str] | None:
    """The labels of a column's vectors; none if its lists hold labels, and None if it has not shown."""
    lists = [value for value in values if isinstance(value, list) and value]
    if not lists:
        return None
    width = next((len(items) for items in lists if _is_vector(items)), 0)
    filled = [value for value in values if value not in (None, "", []) and value == value]
    if all(isinstance(value, list) and len(value) == 2 and _bits(value) for value in filled):
        width = 2
    return list(map(str, range(width)))


def _word(cell: Any) -> str:
    """Spell a cell as flags are compared: in lower case, and 1.00 or True as 1."""
    if isinstance(cell, list | dict):
        return "?"
    word = "" if cell is None or cell != cell else str(cell).strip().casefold()
    if _NUMBER.fullmatch(word) and (number := float(word.replace(",", "."))) in (0, 1):
        return str(int(number))
    return {"true": "1", "false": "0"}.get(word, word)


def _words(cells: list[Any]) -> list[str]:
    """`_word` of each cell, found once for each value."""
    try:
        words = {cell: _word(cell) for cell in set(cells)}
    except TypeError:
        return list(map(_word, cells))
    return list(map(words.__getitem__, cells))


def _are_flags(words: Iterable[str]) -> bool:
    filled = set(words) - {""}
    return bool(filled) and any(filled.issubset(kind) for kind in (*_FLAG_WORDS, _TICKS))


def _flags_in(cells: list[Any], column: int) -> list[bool | None]:
    """Read a column of flags, in which a blank cell is None."""
    words = _words(cells)
    if others := set(words).difference(_FLAGS, [""]):
        row = next(n for n, word in enumerate(words) if word in others)
        error = CellError(
            f"{_shown(cells[row])} is not 0 or 1, and with several --label-column each says whether "
            "its label fits; mend the cell, or leave its column out"
        )
        error.row, error.column = row, column
        raise error
    return list(map(_FLAGS.get, words))


def _are_verdicts(words: list[str]) -> bool:
    return any(words) and _VERDICTS.issuperset(filter(None, words))


def _accepted_only(columns: list[list[Any]], answers: list[Any]) -> list[list[Any]]:
    """Blank the labels of the rows that an annotator rejected or skipped, as Prodigy records it."""
    words = _words(answers)
    if not _are_verdicts(words):
        return columns
    accepted = [word == "accept" for word in words]
    return [[cell if ok else None for cell, ok in zip(cells, accepted, strict=True)] for cells in columns]


def _scores_refused(value: Any) -> CellError:
    return CellError(f"{_shown(value)} holds scores, not labels; round each to 0 or 1")


def _shown(value: Any) -> str:
    text = repr(value)
    return text if len(text) <= 40 else text[:37] + "..."
