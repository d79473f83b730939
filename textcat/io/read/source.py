"""What the user asked to read, what every format's reader gives back, and where a document came from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import repeat
from typing import Any, NamedTuple

from textcat.data.document import Document, Labels
from textcat.errors import InputError
from textcat.options.reading import ReadOptions


@dataclass(frozen=True)
class Source:
    """No paths, or "-", is standard input."""

    paths: tuple[str, ...] = ()
    options: ReadOptions = field(default_factory=ReadOptions)
    table_options: ReadOptions | None = None
    """These hold instead for an input whose first line names their text column."""
    remembered_texts: tuple[str, ...] = ()
    """A model's text columns. They hold for a table that has them, unless --text-column is typed."""


Recipe = dict[str, Any]


class Job(NamedTuple):
    options: ReadOptions
    origins: bool = False
    prefix: str = ""
    """Goes before the number of a row that has no id."""
    table_options: ReadOptions | None = None
    remembered_texts: tuple[str, ...] = ()
    shared_columns: ReadOptions | None = None
    """The label and id columns that were found in the --labels file. A table need not have them too."""
    constants: tuple[tuple[str, str], ...] = ()
    """Columns to add to a table that lacks them, each with the value for all its rows."""

    def numbers(self, done: int, count: int) -> list[str]:
        return [f"{self.prefix}{number}" for number in range(done + 1, done + count + 1)]


@dataclass
class Part:
    """One opened path. Its batches may be of any size, also empty."""

    batches: Iterable[list[Document]]
    labelled: bool = False
    recipe: Recipe | None = None
    total: int | None = None
    live: bool = False
    """The next document may be long in coming."""
    blank: bool = False
    """It has no documents, and so is neither raw nor preprocessed."""
    outside_labels: bool = False
    """Its rows or mails take their labels from elsewhere, so their origins do not hold them."""
    hint: str = ""
    """How to give it labels."""
    label_column: str | None = None
    text_columns: tuple[str, ...] = ()
    """The names of the columns that its texts come from."""
    table: Table | None = None


@dataclass
class Table:
    """What the rows of one table share."""

    format: str
    names: list[str] | None = None
    delimiter: str = ","
    quote: str | None = '"'
    """Empty for none, and None while a TSV has not shown whether it quotes."""
    bom: bool = False
    schema: Any = None


class FileOrigin(NamedTuple):
    path: bytes
    relative: bytes
    in_maildir: bool = False


class RowOrigin(NamedTuple):
    table: Table
    cells: Sequence[Any] | dict[str, Any]


class LineOrigin(NamedTuple):
    line: str


class MailOrigin(NamedTuple):
    message: bytes


class TermsOrigin(NamedTuple):
    recipe: Recipe


_document = partial(tuple.__new__, Document)  # three times as fast as calling the class


def documents(
    ids: Iterable[str], labels: Iterable[Labels], texts: Iterable[str], origins: Iterable[Any] | None = None
) -> list[Document]:
    return list(map(_document, zip(ids, labels, texts, origins or repeat(None), strict=False)))


def check_same_recipe(first: Recipe | None, other: Recipe | None, place: str) -> None:
    """Refuse `other`, met at `place`, unless it was made as the documents before it were.

    The names of the columns that the texts came from do not matter.
    """
    first, other = (recipe and {**recipe, "text_columns": None} for recipe in (first, other))
    if first == other:
        return
    if first is None or other is None:
        kinds = ("raw", "preprocessed") if other is None else ("preprocessed", "raw")
        raise InputError(
            f"{place} is {kinds[0]} text among {kinds[1]} documents, and the two do not mix; "
            "preprocess all of them alike (--like), or none"
        )
    names = sorted(name for name in {*first, *other} if first.get(name) != other.get(name))
    raise InputError(
        f"{place} was preprocessed with another {', '.join(names) or 'recipe'} than the documents before it; "
        "preprocess it again with --like"
    )
