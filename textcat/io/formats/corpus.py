"""The corpus directory: files of terms, and a hidden manifest with their recipe, order, ids and labels."""

import os
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import orjson

from textcat.data.document import Document, Labels, mark_of, marked
from textcat.errors import InputError, UsageError
from textcat.io.formats.term_stream import VERSION, check_version, term_lines
from textcat.io.read.detect import SUFFIXES, suffix_of
from textcat.io.read.directory import in_lists, read_file
from textcat.io.read.office import OFFICE_SUFFIXES
from textcat.io.read.source import Job, Part, Recipe, TermsOrigin, check_same_recipe
from textcat.io.read.stream import decode, display_name, unreadable
from textcat.io.read.tree import MANIFEST, UNLABELLED, Tree
from textcat.io.write.atomic import is_direct
from textcat.io.write.folders import Folder, output_folder
from textcat.io.write.placing import Placer, as_text_file, safe_path
from textcat.io.write.sink import open_sink
from textcat.runtime.parallel import parallel_map


class CorpusWriter:
    def __init__(self, folder: Folder, recipe: Recipe) -> None:
        self.placer, self._recipe = Placer(folder), recipe
        self._entries: list[Any] = []

    def add(self, document: Document, parent: bytes | None = None) -> None:
        """Keep the tree where the id is a path in it; else file the document under its first label."""
        path = safe_path(document.id)
        if parent is None:
            parent = self.placer.label_folder(document.labels[0]) + b"/" if document.labels else b""
            parent = b"" if path.startswith(parent) else parent
        path = as_text_file(parent + path) if parent or suffix_of(document.id) in OFFICE_SUFFIXES else path
        name = self.placer.write(path, document.text.encode() + b"\n").decode()
        marks = [mark] if (mark := mark_of(document.labels)) else []
        plain = name == document.id and document.labels == _folder_labels(name) and not marks
        self._entries.append(name if plain else (name, document.id, list(document.labels), *marks))

    def finish(self) -> None:
        manifest = {"version": VERSION, "recipe": self._recipe, "documents": self._entries}
        self.placer.folder.write(MANIFEST, orjson.dumps(manifest) + b"\n")


class _Manifest(NamedTuple):
    recipe: Recipe
    entries: dict[bytes, tuple[str, Labels] | None]
    """By path, in order. None where the path gives the id and the label."""


def _enclosing_corpus(folder: bytes) -> bytes | None:
    """Find the nearest folder, from this one up, that holds a manifest."""
    folder = os.path.realpath(folder)
    while not os.path.isfile(os.path.join(folder, MANIFEST)):
        if folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)
    return folder


def read_corpus(tree: Tree, job: Job) -> Part | None:
    """Read a corpus directory, a part of one, or a folder of them. Return None for raw text."""
    listed: dict[bytes, tuple[str, Labels] | None] = {}
    recipe = None
    for folder in sorted({b"", *tree.corpora}):
        if (corpus := _enclosing_corpus(tree.root + folder)) is not None:
            manifest = _load(os.path.join(corpus, MANIFEST))
            recipe = manifest.recipe if recipe is None else recipe
            check_same_recipe(recipe, manifest.recipe, display_name(tree.root + folder))
            inner = os.path.join(os.path.realpath(tree.root + folder), b"")[len(corpus) :].lstrip(b"/")
            for path, entry in manifest.entries.items():
                if path.startswith(inner):
                    listed[folder + path[len(inner) :]] = entry
    if recipe is None:
        return None
    for path in tree.files:
        if path not in listed:
            raise _unlisted(tree.root + path)
    present = set(tree.files)
    names = {path: _name(path, entry) for path, entry in listed.items() if path in present}
    labelled = any(labels for _, labels in names.values())
    origin = TermsOrigin(recipe) if job.origins else None
    return Part(_batches(tree.root, names, origin), labelled=labelled, recipe=recipe, total=len(names))


def read_corpus_file(path: str, job: Job) -> Part | None:
    """Read one file of a corpus directory. Return None for any other file."""
    file = os.fsencode(path)
    real = os.path.realpath(file)
    if (corpus := _enclosing_corpus(os.path.dirname(real))) is None:
        return None
    recipe, entries = _load(os.path.join(corpus, MANIFEST))
    if os.path.relpath(real, corpus) not in entries:
        raise _unlisted(file)
    origin = TermsOrigin(recipe) if job.origins else None
    return Part(_batches(b"", {file: (display_name(file), ())}, origin), recipe=recipe, total=1)


def _unlisted(path: bytes) -> InputError:
    return InputError(
        f"{display_name(path)} is not listed among the preprocessed documents around it, and raw text "
        "does not mix with them; move it out, or preprocess the raw corpus again"
    )


def _batches(
    root: bytes, names: dict[bytes, tuple[str, Labels]], origin: TermsOrigin | None
) -> Iterator[list[Document]]:
    folder = display_name(root)
    return in_lists(
        Document(
            id, labels, decode(b" ".join(read_file(root + path).splitlines()).strip(), folder + id), origin
        )
        for path, (id, labels) in names.items()
    )


def _name(path: bytes, entry: tuple[str, Labels] | None) -> tuple[str, Labels]:
    return entry or (name := display_name(path), _folder_labels(name))


def _folder_labels(path: str) -> Labels:
    top, slash, _ = path.partition("/")
    return (top,) if slash and top != UNLABELLED.decode() else ()


def _load(path: bytes) -> _Manifest:
    try:
        status = os.stat(path)
        return _parse(path, status.st_ino, status.st_mtime_ns, status.st_size)
    except OSError as error:
        raise unreadable(path, error) from None


@lru_cache(maxsize=1)  # the shell may name each file of a corpus in turn
def _parse(path: bytes, *_state: int) -> _Manifest:
    try:
        with open(path, "rb") as file:
            content = orjson.loads(file.read())
        check_version(content, display_name(path))
        return _Manifest(dict(content["recipe"]), dict(map(_entry, content["documents"])))
    except ValueError, KeyError, TypeError, AttributeError:
        raise InputError(f"{display_name(path)} is damaged; preprocess the raw corpus again") from None


def _entry(entry: Any) -> tuple[bytes, tuple[str, Labels] | None]:
    if isinstance(entry, str):
        return entry.encode(), None
    path, id, labels, *marks = entry
    return path.encode(), (str(id), marked(tuple(map(str, labels)), *marks))


def is_stream(output: str | None) -> bool:
    """Return whether a preprocessed corpus at `output` is the stream, and not a directory."""
    suffix = suffix_of(output or "")
    if is_direct(output) or SUFFIXES.get(suffix) in ("jsonl", "json"):
        return True
    if suffix in (*SUFFIXES, ".npz", ".joblib", ".txt"):
        raise UsageError(f"preprocessed documents go to a folder or to a .jsonl file, not to {output}")
    return False


def write_corpus(
    output: str | None,
    recipe: Recipe,
    batches: Iterable[list[Document]],
    *,
    labelled: bool = False,
    live: bool = True,
) -> int:
    """Write a stream or a directory, and count its documents. `labelled` and `live` are the input's."""
    total = 0
    if is_stream(output):
        with open_sink(output, live=live) as sink:
            for size, lines in parallel_map(
                lambda batch: (len(batch), term_lines(batch, recipe, labelled)), batches, live=live
            ):
                sink.write(lines)
                total += size
        return total
    with output_folder(str(output)) as folder:
        writer = CorpusWriter(folder, recipe)
        for batch in batches:
            for document in batch:
                writer.add(document)
            total += len(batch)
        writer.finish()
    return total
