"""The one reader: from paths and options to documents, a matrix or a table of results."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import BinaryIO, NamedTuple, overload

from textcat.data.document import Document, Labels, batched
from textcat.data.labels import separated, spelling_key
from textcat.errors import InputError, UsageError
from textcat.io import limits
from textcat.io.formats.corpus import read_corpus, read_corpus_file
from textcat.io.formats.results import Results, read_results, read_workbook_results, result_columns
from textcat.io.read.columns import fit_to_first_line
from textcat.io.read.detect import decide, read_part, suffix_of
from textcat.io.read.directory import Directory
from textcat.io.read.extraction import extract
from textcat.io.read.label_files import LabelFile, for_documents, label_files, relabel
from textcat.io.read.source import FileOrigin, Job, Part, Source, check_same_recipe
from textcat.io.read.stream import Stream, display_name
from textcat.io.read.tree import scan, split_folders, split_tables
from textcat.io.read.unreadable import Rejected, screen
from textcat.notices import log, some
from textcat.options.reading import ReadOptions

__all__ = ["Documents", "MatrixInput", "Results", "Source", "open_input"]

_MANY_LINES = 10
_FILLED_LINE = re.compile(rb"\S.*")
_LIKE_A_PATH = re.compile(r"\.[^\W\d]\w{0,6}$|/$|^\S*/")
_MARKUP = (".html", ".htm", ".xhtml", ".xml", ".sgm", ".sgml")


@dataclass
class MatrixInput:
    name: str
    file: BinaryIO
    label_files: Sequence[LabelFile] = ()
    label_separator: str | None = None


class Use(NamedTuple):
    """What a command does with its input, which decides what it admits."""

    origins: bool = False
    """It writes documents out again, and needs `Document.origin`."""
    results: bool = False
    """It reads what `predict` and `cluster` wrote."""
    any_tree: bool = False
    """It takes no folders for classes and tests nothing, so a folder may hold a split."""
    keeps_tree: bool = False
    """It writes the same tree again, so a folder may hold a split of files, though not of tables."""
    compares: bool = False
    """It compares documents with each other, so a lone file of many lines cannot be meant as one."""
    answers: bool = False
    """It answers for every document, so one that cannot be read stays, with an `Unreadable` text."""


class Documents:
    """An opened input. Its attributes are those of `Part`, and known before any document is read."""

    def __init__(self, name: str, part: Part) -> None:
        self.name, self._batches = name, part.batches
        self.recipe, self.labelled, self.total, self.live = part.recipe, part.labelled, part.total, part.live
        self.outside_labels, self.table, self.text_columns = (
            part.outside_labels,
            part.table,
            part.text_columns,
        )
        self.label_hint = part.hint or "give --labels, or documents in a folder per class or in a table"

    def batches(self) -> Iterator[list[Document]]:
        """Read the documents, once only. From a pipe, a batch is what has arrived."""
        return iter(self._batches)


@overload
def open_input(
    source: Source,
    *,
    origins: bool = False,
    any_tree: bool = False,
    keeps_tree: bool = False,
    compares: bool = False,
    answers: bool = False,
) -> Documents | MatrixInput: ...
@overload
def open_input(source: Source, *, results: bool) -> Documents | MatrixInput | Results: ...
def open_input(source: Source, **purposes: bool) -> Documents | MatrixInput | Results:
    """Open a command's input. The keywords are the fields of `Use`."""
    use, options = Use(**purposes), source.options
    paths = source.paths or ("-",)
    job = Job(
        options, use.origins, table_options=source.table_options, remembered_texts=source.remembered_texts
    )
    if [*paths, *options.labels].count("-") > 1:
        raise UsageError("standard input can be read only once")
    files = label_files(options)

    def open_path(path: str) -> Part | MatrixInput | Results:
        return _open_path(path, job, use, files, alone=len(paths) == 1)

    part = open_path(paths[0]) if len(paths) == 1 else _join(paths, open_path, options, use)
    if not isinstance(part, Part):
        return part
    name = display_name(paths[0]) + (f" and {len(paths) - 1:,} more" if len(paths) > 1 else "")
    if (separator := options.label_separator) and (part.recipe is not None or not part.text_columns):
        part.batches = ([d._replace(labels=separated(d.labels, separator)) for d in b] for b in part.batches)
    if files:
        batches = relabel(part.batches, files, part.text_columns if part.recipe is None else None)
        hint = f"add their ids to {options.labels[-1]}"
        part = replace(part, batches=batches, labelled=True, outside_labels=True, hint=hint)
    texts = extract(batched(part.batches, live=part.live), part.live)
    part.batches = screen(texts, keep=use.answers, skip=options.skip_unreadable)
    return Documents(name, part)


def _open_path(
    path: str, job: Job, use: Use, files: Sequence[LabelFile], *, alone: bool
) -> Part | MatrixInput | Results:
    if path != "-":
        if os.path.isdir(path):
            return _open_folder(path, for_documents(files, job), use)
        if os.path.isfile(path) and (part := read_corpus_file(path, job)):
            return part
        _refuse_text_as_path(path)
    stream, results = Stream(path), use.results and alone
    job = fit_to_first_line(job, stream.first_line())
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
    if format == "xlsx" and results:
        return read_workbook_results(stream, options)
    if format == "matrix" and alone:
        return MatrixInput(stream.name, stream.seekable(), files, options.label_separator)
    if alone and format == "document" != options.format and suffix_of(path) not in _MARKUP:
        _check_lines(stream, use)
    return read_part(stream, format, for_documents(files, job))


def _refuse_text_as_path(path: str) -> None:
    """Say that INPUT is a path, if it names nothing and does not look like one."""
    folder = os.path.dirname(path)
    if not os.path.lexists(path) and not os.path.isdir(folder) and not _LIKE_A_PATH.search(path):
        shown = display_name(path) if len(path) <= 60 else display_name(path)[:57] + "..."
        raise InputError(
            f"no such file or folder: {shown!r}; INPUT is a path, so give a text itself on standard input, "
            "as in echo 'some text' | textcat predict MODEL"
        )


def _open_folder(path: str, job: Job, use: Use) -> Part:
    tree, labels = scan(path), job.options.labels
    if labels:
        root = os.path.realpath(tree.root)
        own = {os.path.relpath(os.path.realpath(os.fsencode(file)), root) for file in labels}
        tree.files = [file for file in tree.files if file not in own]
    directory = Directory(tree, job)
    folders = split_folders(tree, directory.tables)
    files_may_mix = not directory.tables and (use.keeps_tree or bool(labels))
    if not use.any_tree and (split := split_tables(directory.tables) or (not files_may_mix and folders)):
        train, test = (display_name(tree.root + part).removesuffix("/") for part in split)
        raise InputError(f"{display_name(path)} holds a split, not one corpus; give {train} or {test}")
    return read_corpus(tree, job) or directory.read(folder_labels=not (folders and labels))


def _check_lines(stream: Stream, use: Use) -> None:
    """Point out a lone text file that may hold a document a line."""
    start = stream.peek(limits.DOCUMENT_BYTES if use.compares else limits.SAMPLE_BYTES)
    lines = sum(1 for _ in islice(_FILLED_LINE.finditer(start), _MANY_LINES))
    advice = "give --format lines for one document a line, or --format document for the whole file as one"
    if use.compares and lines > 1:
        raise InputError(f"{stream.name} is one file of several lines; {advice}")
    if lines == _MANY_LINES:
        log.warning(f"{stream.name} has many lines and is read as one document; {advice}")


def _join(paths: Sequence[str], open_path: Callable[[str], object], options: ReadOptions, use: Use) -> Part:
    """Read several paths as one input.

    Files are looked at now and opened again in their turn, since a shell may name thousands.
    """

    def open_part(path: str) -> Part:
        skip = options.skip_unreadable and os.path.isfile(path)
        try:
            part = open_path(path)
            assert isinstance(part, Part)
            return replace(part, batches=list(part.batches)) if skip and part.total == 1 else part
        except InputError as error:
            if not skip:
                raise
            origin = FileOrigin(os.fsencode(path), os.fsencode(os.path.basename(path)))
            return Part([[Document(display_name(path), (), Rejected.by(error), origin)]], total=1)

    parts = {}
    for path in dict.fromkeys(paths):
        part = open_part(path)
        parts[path] = replace(part, batches=()) if path != "-" and os.path.isfile(path) else part
    filled = {path: part for path, part in parts.items() if not part.blank}
    first = next(iter(filled.values()), Part([]))
    for path, part in filled.items():
        check_same_recipe(first.recipe, part.recipe, display_name(path))

    def batches() -> Iterator[list[Document]]:
        repeats = None if use.answers or use.any_tree else _Repeats(options.exact_labels)
        for path, part in filled.items():
            own = part.batches or open_part(path).batches
            yield from _prefixed(map(partial(repeats.without, path), own) if repeats else own, path)

    totals = [part.total for part in filled.values()]
    return replace(
        first,
        batches=batches(),
        labelled=any(part.labelled for part in filled.values()),
        total=None if None in totals else sum(filter(None, totals)),
        live=any(part.live for part in filled.values()),
        outside_labels=any(part.outside_labels for part in filled.values()),
    )


class _Repeats:
    """Finds a labelled document that an earlier input holds too, with the same id and text.

    Unrelated tables share ids such as 1, 2 and 3, so an id alone does not tell.
    """

    def __init__(self, exact_labels: bool) -> None:
        self._key = str if exact_labels else spelling_key
        self._seen: dict[int, tuple[str, Labels]] = {}

    def without(self, path: str, batch: list[Document]) -> list[Document]:
        """Drop such documents, and refuse one whose labels differ."""
        return [document for document in batch if not document.labels or self._is_new(path, document)]

    def _is_new(self, path: str, document: Document) -> bool:
        if not (
            text := "".join(document.text.lstrip("'").split())
        ):  # also a file whose text is still to be extracted
            return True
        first, labels = self._seen.setdefault(hash((document.id, text)), (path, document.labels))
        if first != path and set(map(self._key, labels)) != set(map(self._key, document.labels)):
            raise InputError(
                f"document {document.id!r} is {some(labels)} in {display_name(first)}, but "
                f"{some(document.labels)} in {display_name(path)}; mend one, or give corrections as --labels"
            )
        return first == path


def _prefixed(batches: Iterable[list[Document]], path: str) -> Iterator[list[Document]]:
    name = "-" if path == "-" else display_name(path)
    prefix = os.path.join(name, "") if os.path.isdir(path) else f"{name}:"
    for batch in batches:
        yield [d if d.id == name else Document(prefix + d.id, *d[1:]) for d in batch]
