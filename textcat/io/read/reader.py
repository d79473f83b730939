"""The one reader: from paths and options to documents, a matrix or a table of results."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import BinaryIO, overload

from textcat.data.document import Document, Labels, batched
from textcat.errors import InputError, UsageError
from textcat.io import limits
from textcat.io.formats.corpus import read_corpus, read_corpus_file
from textcat.io.formats.results import Results, read_results, result_columns
from textcat.io.read.columns import names_text_column
from textcat.io.read.detect import decide, read_part, suffix_of
from textcat.io.read.directory import read_directory
from textcat.io.read.label_files import labels_by_id, labels_by_row, relabel
from textcat.io.read.source import Job, Part, Source, check_same_recipe
from textcat.io.read.stream import Stream, display_name
from textcat.io.read.tree import scan, split_folders, split_tables
from textcat.notices import log

__all__ = ["Documents", "MatrixInput", "Results", "Source", "open_input"]

_MANY_LINES = 10
_MARKUP = (".html", ".htm", ".xhtml", ".xml", ".sgm", ".sgml")


@dataclass
class MatrixInput:
    name: str
    file: BinaryIO
    labels: list[Labels] | None


class Documents:
    """An opened input. Its attributes are those of `Part`, and known before any document is read."""

    def __init__(self, name: str, part: Part) -> None:
        self.name, self._batches = name, part.batches
        self.recipe, self.labelled, self.total, self.live = part.recipe, part.labelled, part.total, part.live
        self.outside_labels, self.table = part.outside_labels, part.table
        self.label_hint = part.hint or "give --labels, or documents in a folder per class or in a table"

    def batches(self) -> Iterator[list[Document]]:
        """Read the documents, once only. From a pipe, a batch is what has arrived."""
        return batched(self._batches, live=self.live)


@overload
def open_input(
    source: Source, *, origins: bool = False, any_tree: bool = False
) -> Documents | MatrixInput: ...
@overload
def open_input(source: Source, *, results: bool) -> Documents | MatrixInput | Results: ...
def open_input(
    source: Source, *, origins: bool = False, results: bool = False, any_tree: bool = False
) -> Documents | MatrixInput | Results:
    """`origins` fills in `Document.origin`; `results` admits what `predict` and `cluster` wrote; `any_tree`
    admits a folder that holds train/ and test/, for a command that does not take them for classes."""
    paths, job = source.paths or ("-",), Job(source.options, origins, table_options=source.table_options)
    if [*paths, source.options.labels].count("-") > 1:
        raise UsageError("standard input can be read only once")
    if len(paths) > 1:
        name, part = f"{display_name(paths[0])} and {len(paths) - 1:,} more", _join(paths, job, any_tree)
    else:
        opened = _open_path(paths[0], job, any_tree, alone=True, results=results)
        if not isinstance(opened, Part):
            return opened
        name, part = display_name(paths[0]), opened
    if source.options.labels is not None:
        batches = relabel(part.batches, labels_by_id(source.options), source.options.labels)
        hint = f"add their ids to {source.options.labels}"
        part = replace(part, batches=batches, labelled=True, outside_labels=True, hint=hint)
    return Documents(name, part)


def _open_path(
    path: str, job: Job, any_tree: bool, *, alone: bool = False, results: bool = False
) -> Part | MatrixInput | Results:
    if path != "-" and os.path.isdir(path):
        return _open_folder(path, job, any_tree)
    if path != "-" and os.path.isfile(path) and (part := read_corpus_file(path, job)):
        return part
    stream = Stream(path)
    if job.table_options and names_text_column(stream.first_line(), job.table_options):
        job = job._replace(options=job.table_options)
    options = job.options
    columns = result_columns(stream) if options.format not in ("lines", "document") else None
    if columns and results:
        return read_results(stream, columns, options)
    if columns and not columns.kept and not options.text_column:
        raise InputError(
            f"{stream.name} holds the results of predict or cluster, which only evaluate reads; "
            "give documents, or name a --text-column"
        )
    format = decide(stream, options)
    if format == "matrix" and alone:
        return MatrixInput(stream.name, stream.seekable(), labels_by_row(options) if options.labels else None)
    if alone and format == "document" != options.format and suffix_of(path) not in _MARKUP:
        _warn_of_lines(stream)
    return read_part(stream, format, job)


def _open_folder(path: str, job: Job, any_tree: bool) -> Part:
    tree, labels = scan(path), job.options.labels
    if labels is not None:
        own = os.path.relpath(os.path.realpath(os.fsencode(labels)), os.path.realpath(tree.root))
        tree.files = [file for file in tree.files if file != own]
    splits = split_folders(tree)
    if splits and not any_tree and labels is None:
        train, test = (display_name(tree.root + folder) for folder in splits)
        raise InputError(f"{display_name(path)} holds a split, not classes; give {train} or {test}")
    if not any_tree and (tables := split_tables(tree)):
        log.warning(
            f"{display_name(path)} holds both {tables[0]} and {tables[1]}, and they are read as one corpus"
        )
    return read_corpus(tree, job) or read_directory(tree, job, folder_labels=not (splits and labels))


def _warn_of_lines(stream: Stream) -> None:
    start = stream.peek(limits.SAMPLE_BYTES)
    if len(list(filter(bytes.strip, start.split(b"\n", 10 * _MANY_LINES)))) >= _MANY_LINES:
        log.warning(
            f"{stream.name} has many lines and is read as one document; "
            "give --format lines for one a line, or --format document if that is what you want"
        )


def _join(paths: Sequence[str], job: Job, any_tree: bool) -> Part:
    """Files are looked at now and opened again in their turn, since a shell may name thousands."""

    def open_part(path: str) -> Part:
        part = _open_path(path, job, any_tree)
        assert isinstance(part, Part)
        return part

    parts = {}
    for path in dict.fromkeys(paths):
        part = open_part(path)
        parts[path] = replace(part, batches=()) if path != "-" and os.path.isfile(path) else part
    filled = {path: part for path, part in parts.items() if not part.blank}
    first = next(iter(filled.values()), Part([]))
    for path, part in filled.items():
        check_same_recipe(first.recipe, part.recipe, display_name(path))

    def batches() -> Iterator[list[Document]]:
        for path, part in filled.items():
            yield from _prefixed(part.batches or open_part(path).batches, path)

    totals = [part.total for part in filled.values()]
    return replace(
        first,
        batches=batches(),
        labelled=any(part.labelled for part in filled.values()),
        total=None if None in totals else sum(filter(None, totals)),
        live=any(part.live for part in filled.values()),
        outside_labels=any(part.outside_labels for part in filled.values()),
    )


def _prefixed(batches: Iterable[list[Document]], path: str) -> Iterator[list[Document]]:
    name = "-" if path == "-" else display_name(path)
    prefix = os.path.join(name, "") if os.path.isdir(path) else f"{name}:"
    for batch in batches:
        yield [d if d.id == name else Document(prefix + d.id, *d[1:]) for d in batch]
