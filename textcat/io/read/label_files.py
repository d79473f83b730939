"""--labels: labels kept in a file of their own."""

from collections.abc import Iterable, Iterator

from textcat.data.document import Document, Labels
from textcat.errors import InputError
from textcat.io.read.cells import as_labels
from textcat.io.read.columns import ALL_LABELS, IDS, plain
from textcat.io.read.delimited import find_dialect, read_rows
from textcat.io.read.detect import suffix_of
from textcat.io.read.plain import split_lines
from textcat.io.read.stream import Stream
from textcat.options.reading import ReadOptions

_ID_NAMES = (*IDS, "file", "filename", "file_name", "path")


def labels_by_row(options: ReadOptions) -> list[Labels]:
    """For a matrix: a line is one label, or several between tabs or --label-separator."""
    lines = [line for _, block in split_lines(_open(options)) for line in block]
    return [as_labels(line, options.label_separator or "\t", typed_by_hand=True) for line in lines]


def labels_by_id(options: ReadOptions) -> dict[str, Labels]:
    """An id may come up on several lines. Tabs, where a line has them, let ids and labels hold spaces."""
    labels: dict[str, Labels] = {}
    for id, *cells in _below_header(filter(None, _rows(_open(options), options))):
        id = id.strip().removeprefix("./")
        found = (label for cell in cells for label in as_labels(cell, options.label_separator, True))
        labels[id] = tuple(dict.fromkeys((*labels.get(id, ()), *found)))
    return labels


def relabel(
    batches: Iterable[list[Document]], labels: dict[str, Labels], name: str
) -> Iterator[list[Document]]:
    """A document that the file does not list keeps the labels that it has."""
    example, matched = None, False
    for batch in batches:
        ids = [document.id.removeprefix("./") for document in batch]
        example = example or next(iter(ids), None)
        matched = matched or any(id in labels for id in ids)
        yield [d._replace(labels=labels.get(id, d.labels)) for d, id in zip(batch, ids, strict=True)]
    if example is not None and not matched:
        raise InputError(
            f"--labels {name} lists none of the documents: its lines must start with an id such as "
            f"{example!r}, not {next(iter(labels), '')!r}"
        )


def _below_header(rows: Iterator[list[str]]) -> Iterator[list[str]]:
    """An id and its labels. A header that names both says where they are, and other columns are no labels."""
    first = next(rows, [])
    names = list(map(plain, first))
    id = next((names.index(name) for name in _ID_NAMES if name in names), None)
    label = next((names.index(name) for name in ALL_LABELS if name in names), None)
    if id is None or label is None:
        if first and not (len(names) == 2 and names[1] in ALL_LABELS[:3]):
            yield first
        yield from rows
        return
    stop = None if label == len(names) - 1 else label + 1
    yield from ([row[id], *row[label:stop]] for row in rows if len(row) > id)


def _open(options: ReadOptions) -> Stream:
    stream = Stream(str(options.labels))
    stream.as_text(options)
    return stream


def _rows(stream: Stream, options: ReadOptions) -> Iterator[list[str]]:
    if suffix_of(stream.path) == ".csv":
        for block in read_rows(stream.texts(), find_dialect(stream, "csv", ReadOptions()), stream.name):
            yield from block.rows
        return
    for _, lines in split_lines(stream):
        for line in filter(str.strip, lines):
            yield line.split("\t") if "\t" in line else line.split(None, 1 if options.label_separator else -1)
