"""A folder of raw documents: a file is a document, unless it is a table or a mailbox."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from textcat.data.document import Document, Labels, Unreadable
from textcat.errors import InputError
from textcat.io import limits
from textcat.io.read.columns import ALL_LABELS, LABELS, plain
from textcat.io.read.detect import SUFFIXES, decide, read_part, suffix_of
from textcat.io.read.extraction import OfficeFile
from textcat.io.read.mail import holds_several, label_headers, parse_mail, starts_as_mail
from textcat.io.read.office import OFFICE_SUFFIXES, is_office
from textcat.io.read.plain import file_text, is_binary
from textcat.io.read.source import FileOrigin, Job, Part, check_same_recipe
from textcat.io.read.stream import COMPRESSORS, Stream, display_name, unreadable
from textcat.io.read.tree import POOL_FOLDERS, UNLABELLED, Tree, partitions
from textcat.io.read.unreadable import Rejected
from textcat.io.write.placing import folder_label
from textcat.notices import log, plural, some

_SPECIAL = tuple(suffix.encode() for suffix in (*SUFFIXES, *OFFICE_SUFFIXES, *COMPRESSORS))
_OTHER_DOCUMENTS = (".doc", ".ppt", ".pps", ".msg", ".epub", ".pages", ".xps", ".djvu", ".wpd")
"""Binary files with these suffixes are documents, so they are not skipped as pictures are."""
_TEXT_DOCUMENTS = (".txt", ".text", ".md", ".rst", ".html", ".htm", ".xml")
"""A binary file with one of these is a damaged document."""
_FIRST_READ = 1 << 16
_FILES_AT_ONCE = 128
_BARE_UTF16 = re.compile(rb"\0?(?:[\t\n\r -~]\0){8}")


def read_file(path: bytes) -> bytes:
    """Read a file that is one document. Most cost three system calls."""
    try:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            start = os.read(descriptor, _FIRST_READ)
            return _read_large(descriptor, start, path) if len(start) == _FIRST_READ else start
        finally:
            os.close(descriptor)
    except OSError as error:
        raise unreadable(path, error) from None


def _read_large(descriptor: int, start: bytes, path: bytes) -> bytes:
    if os.fstat(descriptor).st_size > limits.DOCUMENT_BYTES:
        if is_binary(start, ""):
            return start  # enough to be skipped by
        raise limits.too_large(display_name(path), limits.DOCUMENT_BYTES)
    with open(descriptor, "rb", closefd=False) as file:
        return start + file.read()


def in_lists(documents: Iterable[Document]) -> Iterator[list[Document]]:
    """Collect documents a few at a time, which `batched` regroups much faster than single ones."""
    held = []
    for document in documents:
        held.append(document)
        if len(held) == _FILES_AT_ONCE or len(document.text) >= _FIRST_READ:
            yield held
            held = []
    yield held


class Directory:
    """A scanned folder, with each file's kind known."""

    def __init__(self, tree: Tree, job: Job) -> None:
        self._tree, self._job, self._options = tree, job, job.options
        self._name, self._skipped = display_name(tree.root), list(tree.skipped)
        self._runs = [(kind, list(paths)) for kind, paths in groupby(tree.files, self._kind)]
        self.tables = [path for kind, paths in self._runs if kind == "rows" for path in paths]
        """The files that hold many documents."""
        self._classes: dict[bytes, Labels] = {}

    def read(self, folder_labels: bool) -> Part:
        self._classes = {top: self._class_of(top) for top in self._tree.tops if folder_labels}
        classes = any(self._classes.values())
        part = Part([], total=len(self._tree.files), blank=not self._tree.files)
        part.labelled = classes or (not self.tables and bool(label_headers(self._options)))
        part.hint = "give the folder that holds a folder for each class, or give --labels"
        if self.tables:
            first = self._first_table()
            classes = any(map(self._table_class, self.tables)) or (
                classes and len(self.tables) < len(self._tree.files)
            )
            part.labelled, part.recipe = classes or first.labelled, first.recipe
            part.total, part.hint, part.text_columns = None, first.hint or part.hint, first.text_columns
            part.outside_labels = classes and not first.labelled
        part.batches = self._batches(part)
        return part

    def _kind(self, path: bytes) -> str:
        """Say how a file is read: as "text", "mail", "office", "packed" text or mail, or as "rows"."""
        format = self._options.format
        if self._tree.mail_folders and self._in_maildir(path):
            return "mail"
        if format == "auto" and not path.lower().endswith(_SPECIAL):
            return "text"
        name = os.fsdecode(path)
        suffix = suffix_of(name)
        if format in ("auto", "document") and suffix in OFFICE_SUFFIXES:
            return "office"
        if format == "auto":
            format = SUFFIXES.get(suffix, "document")
        if format not in ("document", "mail"):
            return "rows"
        if format == "mail" and suffix != ".eml" and (suffix == ".mbox" or holds_several(self._stream(path))):
            return "rows"
        kind = "text" if format == "document" else "mail"
        return f"packed {kind}" if name.lower().endswith(tuple(COMPRESSORS)) else kind

    def _in_maildir(self, path: bytes) -> bool:
        return path[: path.rfind(b"/") + 1] in self._tree.mail_folders

    def _stream(self, path: bytes) -> Stream:
        return Stream(os.fsdecode(self._tree.root + path))

    def _class_of(self, top: bytes) -> Labels:
        """Return the label that a top folder, given with its slash, stands for."""
        if not top or top in self._tree.mail_folders or top[:-1].lower() in (UNLABELLED, *POOL_FOLDERS):
            return ()
        return (display_name(folder_label(top[:-1])),)

    def _file_class(self, path: bytes) -> Labels:
        """Return the label of a `key=value` folder whose key is a label column, else the top folder's."""
        if columns := partitions(path):
            values = {plain(key): value for key, value in columns.items()}
            for name in map(plain, self._options.label_column or ALL_LABELS):
                if name in values:
                    return (values[name],) if values[name] else ()
        return self._classes.get(path[: path.find(b"/") + 1], ())

    def _table_class(self, path: bytes) -> Labels:
        """Return the label of a table's top folder, unless that is one of its columns."""
        top = path[: path.find(b"/") + 1]
        return (
            () if partitions(top) and suffix_of(os.fsdecode(path)) != ".mbox" else self._classes.get(top, ())
        )

    def _batches(self, whole: Part) -> Iterator[list[Document]]:
        for kind, paths in self._runs:
            if kind == "rows":
                for path in paths:
                    yield from self._rows(path, whole)
            else:
                check_same_recipe(whole.recipe, None, self._name + display_name(paths[0]))
                yield from in_lists(self._documents(paths, kind))
        if self._skipped:
            log.warning(
                f"{self._name}: skipped {plural(len(self._skipped), 'file')} with binary or no content: "
                f"{some(list(map(display_name, self._skipped)))}"
            )

    def _documents(self, paths: list[bytes], kind: str) -> Iterator[Document]:
        for path, id in zip(paths, display_name(b"\0".join(paths)).split("\0"), strict=True):
            try:
                headed, text = self._read(path, self._name + id, kind)
            except InputError as error:
                headed, text = None, Rejected.by(error)
            if text is None:
                self._skipped.append(path)
            else:
                yield Document(
                    id, self._file_class(path) if headed is None else headed, text, self._origin(path)
                )

    def _origin(self, path: bytes) -> FileOrigin | None:
        return FileOrigin(self._tree.root + path, path, self._in_maildir(path)) if self._job.origins else None

    def _read(self, path: bytes, name: str, kind: str) -> tuple[Labels | None, str | None]:
        """Return the labels that a mail's header gives, if one was named, and the text, if there is any.

        A delivered mail or an office document is read as one whatever its name, as it is outside a folder.
        """
        options, whole_path = self._options, self._tree.root + path
        if kind == "office":
            return None, OfficeFile.at(os.fsdecode(whole_path), name)
        content = (
            read_file(whole_path)
            if kind in ("text", "mail")
            else self._stream(path).read(limits.DOCUMENT_BYTES)
        )
        if kind.endswith("mail") or (options.format == "auto" and starts_as_mail(content)):
            labels, text = parse_mail(content, name, options)
            return labels if label_headers(options) else None, text
        if is_office(content):
            return None, OfficeFile.at(os.fsdecode(whole_path), name)
        if not is_binary(content, options.encoding):
            return None, file_text(content, name, options)
        if _BARE_UTF16.match(content):
            raise InputError(f"{name} is UTF-16; give --encoding utf-16-{'le' if content[0] else 'be'}")
        if suffix_of(name) in _OTHER_DOCUMENTS:
            return None, Unreadable.because(f"{name} is in a format that is not read; save it as PDF or text")
        if suffix_of(name) in _TEXT_DOCUMENTS:
            return None, Unreadable.because(f"{name} is damaged, or UTF-16; if UTF-16, give --encoding")
        return None, None

    def _open_table(self, path: bytes) -> Part:
        stream = self._stream(path)
        job = self._job._replace(prefix=f"{display_name(path)}:", constants=tuple(partitions(path).items()))
        return read_part(stream, decide(stream, job.options), job)

    def _first_table(self) -> Part:
        """Open the first table that has rows."""
        failed = False
        for path in self.tables:
            try:
                if not (part := self._open_table(path)).blank:
                    return part
            except InputError:
                failed = True
        # Reading on gives the real cause, which "no labels" must not hide.
        return Part([], labelled=failed and not self._options.skip_unreadable)

    def _rows(self, path: bytes, whole: Part) -> Iterator[list[Document]]:
        labels, name = self._table_class(path), display_name(path)
        try:
            part = self._open_table(path)
        except InputError as error:
            yield [Document(name, labels, Rejected.by(error), self._origin(path))]
            return
        if not part.blank:
            check_same_recipe(whole.recipe, part.recipe, self._name + name)
        if labels and part.label_column:
            self._check_rival_labels(part.label_column, self._name + name)
        for batch in part.batches:
            yield [row._replace(labels=labels) for row in batch] if labels and not part.labelled else batch

    def _check_rival_labels(self, column: str, name: str) -> None:
        """Refuse a column that was only guessed to hold labels, where folders may be the classes."""
        if (
            self._options.label_column
            or plain(column) in LABELS
            or sum(map(bool, self._classes.values())) < 2
        ):
            return
        raise InputError(
            f"{name}: both its folder and its column {column!r} may be the labels; "
            f"give --label-column {column!r}, or --label-column none for the folders"
        )
