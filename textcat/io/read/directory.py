"""A folder of raw documents: a file is a document, unless it is a table or a mailbox."""

import os
from collections.abc import Iterator, Sequence
from itertools import groupby

from textcat.data.document import Document, Labels
from textcat.io import limits
from textcat.io.read.columns import LABELS, plain
from textcat.io.read.detect import SUFFIXES, decide, read_part, suffix_of
from textcat.io.read.mail import holds_several, mail_text, starts_as_mail
from textcat.io.read.plain import file_texts, is_binary
from textcat.io.read.source import FileOrigin, Job, Part, check_same_recipe, documents
from textcat.io.read.stream import COMPRESSORS, Stream, display_name, unreadable
from textcat.io.read.tree import UNLABELLED, Tree
from textcat.io.write.placing import folder_label
from textcat.notices import log, plural, some

_SPECIAL = tuple(suffix.encode() for suffix in (*SUFFIXES, *COMPRESSORS))
_FIRST_READ = 1 << 16
_FILES_AT_ONCE = 128


def read_directory(tree: Tree, job: Job, folder_labels: bool) -> Part:
    return _Directory(tree, job, folder_labels).part()


def read_files(root: bytes, paths: Sequence[bytes]) -> Iterator[tuple[Sequence[bytes], list[bytes]]]:
    """Read files, and yield a few paths with their contents at a time. Most cost three system calls."""
    start, contents = 0, []
    open_file, read, close = os.open, os.read, os.close
    for stop, path in enumerate(paths, 1):
        try:
            descriptor = open_file(root + path, os.O_RDONLY)
            try:
                content = read(descriptor, _FIRST_READ)
                if len(content) == _FIRST_READ:
                    content = _read_large(descriptor, content, root + path)
            finally:
                close(descriptor)
        except OSError as error:
            raise unreadable(root + path, error) from None
        contents.append(content)
        if stop % _FILES_AT_ONCE == 0 or len(content) >= _FIRST_READ or stop == len(paths):
            yield paths[start:stop], contents
            start, contents = stop, []


def path_ids(paths: Sequence[bytes]) -> list[str]:
    return display_name(b"\0".join(paths)).split("\0") if paths else []


def _read_large(descriptor: int, start: bytes, path: bytes) -> bytes:
    if os.fstat(descriptor).st_size > limits.DOCUMENT_BYTES:
        if is_binary(start, ""):
            return start  # enough to be skipped by
        raise limits.too_large(display_name(path), limits.DOCUMENT_BYTES)
    with open(descriptor, "rb", closefd=False) as file:
        return start + file.read()


class _Directory:
    def __init__(self, tree: Tree, job: Job, folder_labels: bool) -> None:
        self._tree, self._job, self._folder_labels = tree, job, folder_labels
        self._skipped = list(tree.skipped)
        self._runs = [(kind, list(paths)) for kind, paths in groupby(tree.files, self._kind)]

    def part(self) -> Part:
        classes = any(map(self._labels, self._tree.tops))
        part = Part([], labelled=classes, total=len(self._tree.files), blank=not self._tree.files)
        part.hint = "give the folder that holds a folder for each class, or give --labels"
        tables = [path for kind, paths in self._runs if kind == "rows" for path in paths]
        if tables:
            first = next((table for table in map(self._open_rows, tables) if not table.blank), Part([]))
            part.labelled, part.recipe = classes or first.labelled, first.recipe
            part.total, part.hint = None, first.hint or part.hint
            part.outside_labels = classes and not first.labelled
            if classes and first.label_column and self._job.options.label_column is None:
                self._warn_of_rival_labels(first.label_column)
        part.batches = self._batches(part)
        return part

    def _warn_of_rival_labels(self, column: str) -> None:
        if plain(column) not in LABELS:
            log.warning(
                f"{display_name(self._tree.root)}: labels come from the column {column!r}, not from the "
                "folders; name it with --label-column, or give --label-column none to use the folders"
            )

    def _kind(self, path: bytes) -> str:
        """How a file is read: as "text", "mail", "packed" text or mail, or "rows" of many documents."""
        format = self._job.options.format
        if self._tree.mail_folders and self._in_maildir(path):
            return "mail"
        if format == "auto" and not path.lower().endswith(_SPECIAL):
            return "text"
        name = os.fsdecode(path)
        suffix = suffix_of(name)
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

    def _labels(self, top: bytes) -> Labels:
        """The label that a top folder, given with its slash, stands for."""
        if not top or not self._folder_labels or top in self._tree.mail_folders or top[:-1] == UNLABELLED:
            return ()
        return (display_name(folder_label(top[:-1])),)

    def _batches(self, part: Part) -> Iterator[list[Document]]:
        root = self._tree.root
        for kind, paths in self._runs:
            if kind == "rows":
                for path in paths:
                    yield from self._rows(path, part)
                continue
            check_same_recipe(part.recipe, None, display_name(root + paths[0]))
            if kind.startswith("packed"):
                for path in paths:
                    content = self._stream(path).read(limits.DOCUMENT_BYTES)
                    yield self._documents([path], [content], kind.endswith("mail"))
            else:
                for some_paths, contents in read_files(root, paths):
                    yield self._documents(some_paths, contents, kind == "mail")
        if self._skipped:
            log.warning(
                f"{display_name(root)}: skipped {plural(len(self._skipped), 'file')} with binary or no "
                f"content: {some(path_ids(self._skipped))}"
            )

    def _documents(self, paths: Sequence[bytes], contents: list[bytes], mail: bool) -> list[Document]:
        options, root = self._job.options, self._tree.root
        binary = {n for n, content in enumerate(contents) if is_binary(content, options.encoding)}
        if binary and not mail:
            self._skipped += [paths[n] for n in sorted(binary)]
            paths = [path for n, path in enumerate(paths) if n not in binary]
            contents = [content for n, content in enumerate(contents) if n not in binary]
        ids = path_ids(paths)
        texts = self._texts(contents, ids, mail)
        tops = [path[: path.find(b"/") + 1] for path in paths]
        labels = {top: self._labels(top) for top in set(tops)}
        origins = (FileOrigin(root + path, path, self._in_maildir(path)) for path in paths)
        return documents(ids, map(labels.__getitem__, tops), texts, origins if self._job.origins else None)

    def _texts(self, contents: list[bytes], ids: list[str], all_mail: bool) -> list[str]:
        """A delivered mail is read as one whatever its name, as it is outside a folder."""
        options, folder = self._job.options, display_name(self._tree.root)
        if not all_mail and not (options.format == "auto" and any(map(starts_as_mail, contents))):
            return file_texts(contents, folder, ids, options)
        return [
            mail_text(content, folder + id, options.encoding)
            if all_mail or starts_as_mail(content)
            else file_texts([content], folder, [id], options)[0]
            for content, id in zip(contents, ids, strict=True)
        ]

    def _open_rows(self, path: bytes) -> Part:
        stream = self._stream(path)
        job = self._job._replace(prefix=f"{display_name(path)}:")
        return read_part(stream, decide(stream, job.options), job)

    def _rows(self, path: bytes, whole: Part) -> Iterator[list[Document]]:
        part, labels = self._open_rows(path), self._labels(path[: path.find(b"/") + 1])
        if not part.blank:
            check_same_recipe(whole.recipe, part.recipe, display_name(self._tree.root + path))
        for batch in part.batches:
            yield [row._replace(labels=labels) for row in batch] if labels and not part.labelled else batch
