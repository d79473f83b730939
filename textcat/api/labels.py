"""A Python caller's labels: read into the strings that models hold, and given back in their own type."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from textcat.api.arguments import name_of
from textcat.data.document import NO_LABEL, Labels, marked
from textcat.data.sparse import Index, offsets
from textcat.errors import UsageError
from textcat.io.read.label_cells import read_labels
from textcat.io.read.sheets import RANDOM, REASONS
from textcat.notices import some
from textcat.options.spec import Typed

Reasons = Iterable[str | None]
"""For each text, why `sample` chose it."""

_SEVERAL = list | tuple | set | frozenset | np.ndarray
_NUMBERS = (bool, int, float)


@dataclass(frozen=True, eq=False)
class Target:
    """The labels of each document, and the form that they came in."""

    labels: list[Labels]
    values: dict[str, Any] = field(default_factory=dict)
    """The caller's label for each name that was no plain string. Of a matrix, every column in order."""
    dtype: Any = None
    """That of the caller's array, or of a matrix's cells."""
    matrix: bool = False
    sparse: bool = False

    @property
    def continuous(self) -> bool:
        numbers = (each for each in self.values.values() if isinstance(each, float | np.floating))
        return not self.matrix and not all(each.is_integer() for each in numbers)


def read_target(given: Any, typed: Typed, missing: Any = None, why: Reasons | None = None) -> Target:
    """Read a label or a list of them for each document, or a 0/1 matrix. `missing` is read as None is."""
    if isinstance(given, str | bytes | Mapping) or not (
        isinstance(given, Iterable) or hasattr(given, "__array__")
    ):
        raise UsageError(f"give a list with a label for each text, not a {type(given).__name__}")
    if not hasattr(given, "shape"):
        given = list(given) if isinstance(given, Iterable) else np.asarray(given)
    target = _read_matrix(given, missing) or _read_cells(given, typed, missing)
    return target if why is None else replace(target, labels=_marked(target.labels, why))


def _marked(labels: list[Labels], why: Reasons) -> list[Labels]:
    """Mark labels as drawn at random or as picked, as the column `why` of a sheet does."""
    reasons = [each if isinstance(each, str) else "" for each in why]
    if len(reasons) != len(labels) or not set(reasons) <= {"", *REASONS}:
        raise UsageError(f"why needs an item for each text: None, or one of {', '.join(REASONS)}")
    marks = (reason and ("random" if reason == RANDOM else "picked") for reason in reasons)
    return list(map(marked, labels, marks, strict=True))


def _read_cells(given: Any, typed: Typed, missing: Any) -> Target:
    if getattr(given, "shape", ())[1:] == (1,):
        given = given.iloc[:, 0] if hasattr(given, "iloc") else np.asarray(given)[:, 0]
    is_table = hasattr(given, "columns")  # its cells are read as a file's, so they give strings
    cells = [] if is_table else given.tolist() if hasattr(given, "tolist") else list(given)
    labels = read_labels(given, typed.get("label_separator"), "exact_labels" in typed)
    items = chain.from_iterable(cell if isinstance(cell, _SEVERAL) else (cell,) for cell in cells)
    distinct = dict.fromkeys(item for item in items if type(item) is not str and isinstance(item, Hashable))
    if missing is not None:
        blank = (name_of(missing),)
        labels = [() if each == blank else each for each in labels]
    names = set(chain.from_iterable(labels))
    values = {name: item for item in distinct if _is_known(item) and (name := name_of(item)) in names}
    dtype = getattr(given, "dtype", None)
    return Target(labels, values, dtype if isinstance(dtype, np.dtype) else None)


def _is_known(item: Any) -> bool:
    return type(item).__name__ != "NAType"  # pandas.NA is neither equal nor unequal to itself


def _read_matrix(given: Any, missing: Any) -> Target | None:
    """Read documents by labels, in which a row of missing values is not labelled. None if it is not that."""
    if sparse := hasattr(given, "tocsr"):
        cells = given.tocsr(copy=True)
        cells.sum_duplicates()
        if not np.isin(cells.data, (0, 1)).all():
            raise UsageError("the sparse matrix of labels holds values other than 0 and 1")
        blank, (rows, columns) = np.zeros(cells.shape[0], bool), cells.nonzero()
    else:
        cells = _numbers(given)
        if cells is None or cells.ndim != 2 or cells.shape[1] < 2:
            return None
        unknown = (cells != cells) | (cells == missing)
        if not (unknown | (cells == 0) | (cells == 1)).all():
            return None
        blank, (rows, columns) = unknown.all(axis=1), np.nonzero(cells == 1)
    headings = list(getattr(given, "columns", range(cells.shape[1])))
    values = {name_of(heading).strip() or str(n + 1): heading for n, heading in enumerate(headings)}
    if len(values) < len(headings):
        raise UsageError("two columns of the labels have the same name; give each label one column")
    names = np.array(list(values), object)[columns].tolist()
    ends = pairwise(offsets(np.bincount(rows, minlength=len(blank))).tolist())
    labels = [() if no else tuple(names[a:b]) or NO_LABEL for no, (a, b) in zip(blank, ends, strict=True)]
    return Target(labels, values, cells.dtype, True, sparse)


def _numbers(given: Any) -> NDArray[Any] | None:
    """A table, an array or a list of equally long lists as an array, if it holds numbers alone."""
    if isinstance(given, list) and not (given and isinstance(given[0], _SEVERAL)):
        return None
    try:
        cells = np.asarray(given)
    except ValueError:
        return None
    if cells.dtype == object and cells.ndim == 2:
        flat = [cell if cell is not None and _is_known(cell) else np.nan for cell in cells.ravel().tolist()]
        return np.array(flat).reshape(cells.shape) if set(map(type, flat)) <= set(_NUMBERS) else None
    return cells if cells.dtype.kind in "biuf" else None


@dataclass(frozen=True, eq=False)
class Classes:
    """A model's classes as the caller's own labels: sorted, or in the order of a matrix's columns."""

    values: NDArray[Any]
    places: dict[str, int]
    """Where each of the model's names stands among `values`."""
    matrix_dtype: Any = None
    sparse: bool = False

    @staticmethod
    def of(names: list[str], target: Target, described: Iterable[Any] = ()) -> Classes:
        """`described` are further labels of the caller's, which no document need have."""
        if target.matrix:
            if strangers := sorted(set(names).difference(target.values)):
                raise UsageError(f"the matrix of labels has no column for {some(strangers)}")
            values = target.values
        else:
            known = {name_of(label): label for label in described} | target.values
            values = {name: known.get(name, name) for name in names}
            with suppress(TypeError):  # labels that have no order keep that of their names
                values = dict(sorted(values.items(), key=lambda pair: pair[1]))
        places = {name: n for n, name in enumerate(values)}
        if target.matrix:
            return Classes(_as_array(list(values.values()), None), places, target.dtype, target.sparse)
        return Classes(_as_array(list(values.values()), target.dtype), places)

    def numbers(self, names: Iterable[str]) -> Index:
        return np.fromiter(map(self.places.__getitem__, names), np.int64)

    def restore(self, answers: Sequence[Labels], several: bool) -> Any:
        """Give answers as a matrix if the labels were one; else as lists if `several`, or as an array."""
        numbers, ends = (
            self.numbers(chain.from_iterable(answers)),
            offsets(np.fromiter(map(len, answers), int)),
        )
        if self.matrix_dtype is not None:
            from scipy.sparse import csr_matrix

            ones = np.ones(len(numbers), self.matrix_dtype)
            matrix = csr_matrix((ones, numbers, ends), (len(answers), len(self.values)))
            return matrix.sorted_indices() if self.sparse else matrix.toarray()
        found = self.values[numbers]
        if several:
            return [found[start:stop].tolist() for start, stop in pairwise(ends.tolist())]
        if len(found) == len(answers):
            return found
        with_gaps = np.full(len(answers), None)
        with_gaps[np.diff(ends) > 0] = found
        return with_gaps


def _as_array(values: list[Any], dtype: Any) -> NDArray[Any]:
    """Put labels into an array of numbers or strings where they came in one, and else of objects."""
    kind = "" if dtype is None else dtype.kind
    if all(type(each) in _NUMBERS or isinstance(each, np.number | np.bool_) for each in values):
        array = np.array(values)
        return array.astype(dtype) if kind in ("b", "i", "u", "f") else array
    if kind == "U":
        return np.array(values, str)
    return np.fromiter(values, object, len(values))
