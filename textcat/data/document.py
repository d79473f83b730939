"""The unit of input, and its batches."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate
from operator import itemgetter
from typing import Any, NamedTuple

Labels = tuple[str, ...]
"""Empty for a document that nobody has labelled."""
NO_LABEL: Labels = ("",)
"""The labels of a document that was labelled, and that no label fits."""

DESCRIPTION_ID = "(class) "
"""Starts the id of a document that is a class's description, from --classes."""

BATCH_BYTES = 1 << 20
BATCH_DOCUMENTS = 8192


class Drawn(Labels):
    """The labels of a document that `sample` drew at random. A figure may rest on them."""


class Picked(Labels):
    """The labels of a document that `sample` picked. They are learned from, and never tested on."""


MARKS = {"random": Drawn, "picked": Picked}
"""By their names in our files."""


def mark_of(labels: Labels) -> str | None:
    return "random" if type(labels) is Drawn else "picked" if type(labels) is Picked else None


def marked(labels: Labels, *marks: str | None) -> Labels:
    """The labels with one of these marks, if any. A document that was once drawn at random stays so."""
    return next((kind(labels) for name, kind in MARKS.items() if labels and name in marks), labels)


def drawn_rows(labels: Iterable[Labels]) -> list[int]:
    return [n for n, each in enumerate(labels) if type(each) is Drawn]


def named(labels: Labels) -> Labels:
    """The labels that are classes, without any mark: none for `NO_LABEL`."""
    return () if labels == NO_LABEL else labels[:]


class Unreadable(str):
    """The empty text of a file that could not be read."""

    cause: str

    @staticmethod
    def because(cause: str) -> Unreadable:
        text = Unreadable()
        text.cause = cause
        return text


class Document(NamedTuple):
    """A text with its id and labels. In a preprocessed corpus the text is the terms, joined by spaces."""

    id: str
    labels: Labels
    text: str
    origin: Any = None
    """The file or row it came from. Only `textcat.io` looks inside, and fills it in only on request."""


def batched(groups: Iterable[list[Document]], *, live: bool = False) -> Iterator[list[Document]]:
    """Regroup documents into batches of about `BATCH_BYTES`. If `live`, none is held back."""
    held: list[Document] = []
    size = 0
    for group in groups:
        ends = list(accumulate(map(len, map(itemgetter(2), group)), initial=0))
        start = 0
        while start < len(group):
            full = bisect_left(ends, ends[start] + BATCH_BYTES - size, start + 1)
            stop = min(full, start + BATCH_DOCUMENTS - len(held), len(group))
            held += group[start:stop]
            size, start = size + ends[stop] - ends[start], stop
            if live or size >= BATCH_BYTES or len(held) == BATCH_DOCUMENTS:
                yield held
                held, size = [], 0
    if held:
        yield held


def pieces[Item](items: list[Item], size: Callable[[Item], int], most: int) -> Iterator[list[Item]]:
    """Cut a list into consecutive pieces, each ending with the item that brings its size to `most`."""
    ends, start = list(accumulate(map(size, items), initial=0)), 0
    while start < len(items):
        stop = bisect_left(ends, ends[start] + most, start + 1)
        yield items[start:stop]
        start = stop
