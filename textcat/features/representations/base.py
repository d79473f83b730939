"""What every representation is given and must offer."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from textcat.counts import Counts
from textcat.errors import InputError
from textcat.lazy import cached_property
from textcat.native.kernel import I32
from textcat.rows import Rows
from textcat.sparse import Csr
from textcat.state import State, array, require
from textcat.vocabulary import Vocabulary

MOST_VALUES = 2**31
"""In one dense array: 8 GiB."""


@dataclass(frozen=True, eq=False)
class Bag:
    """Documents, in the basis: the terms that a representation is built from."""

    counts: Counts
    basis: I32
    all_weighted: Csr

    @cached_property
    def weighted(self) -> Csr:
        return self.all_weighted.keep(self.basis)


class Representation(ABC):
    @property
    @abstractmethod
    def width(self) -> int: ...

    @abstractmethod
    def rows(self, bag: Bag) -> Rows:
        """The vectors before `--norm`. Each depends on its own document alone."""

    def column_name(self, column: int) -> str:
        """By default its heading in `summary` and its first terms, as in `topic4:star/sky/moon`."""
        return self._names[column]

    @cached_property
    def _names(self) -> list[str]:
        return [f"{heading.replace(' ', '')}:{'/'.join(terms)}" for heading, terms in self.summary(3).items()]

    @abstractmethod
    def state(self) -> dict[str, Any]: ...

    def summary(self, top: int) -> dict[str, list[str]]:
        """The top terms of each column, where they say something."""
        return {}


def check_size(count: int, things: str, width: int) -> None:
    if count * width > MOST_VALUES:
        raise InputError(
            f"{count:,} {things} in {width:,} dense columns would take {count * width / 2**28:,.0f} GiB, and "
            f"{MOST_VALUES // 2**28} is the limit; lower --dimensions, or use fewer {things}"
        )


def best_columns(worth: NDArray[Any], most: int) -> I32:
    """In rising order. A tie goes to the earlier."""
    return np.sort(np.argsort(-worth, kind="stable")[:most]).astype(np.int32)


def read_columns(state: State, key: str, terms: Vocabulary) -> I32:
    """Read back what `best_columns` gave."""
    columns = array(state, key, np.int32, None)
    rising = (np.diff(columns, prepend=-1, append=len(terms)) > 0).all()
    require(len(columns) and rising, f"its array {key!r} is out of range")
    return columns


def top_terms(scores: NDArray[Any], terms: Vocabulary, top: int) -> list[str]:
    """The terms with the highest positive scores."""
    least = np.partition(scores, -min(top, len(scores)))[-min(top, len(scores))]
    best = np.flatnonzero((scores >= least) & (scores > 0))
    return [terms.term(n) for n in best[np.argsort(-scores[best], kind="stable")[:top]]]
