"""Give documents paths inside an output folder, which no label or id can leave."""

import os
import re
import zlib
from collections.abc import Callable, Iterator
from itertools import count

from textcat.data.document import Document
from textcat.io.read.office import PipedFile
from textcat.io.read.source import FileOrigin, MailOrigin
from textcat.io.read.stream import COMPRESSORS, unreadable
from textcat.io.read.tree import MAILDIR, POOL_FOLDERS, UNLABELLED, is_ignored
from textcat.io.write.folders import Folder

_UNSAFE = re.compile(rb"[/\\\x00-\x1f\x7f]")
_ESCAPE = re.compile(rb"%([0-9A-F]{2})")
_LONGEST_NAME = 240
_LONGEST_PATH = 800
_DEEPEST = 32


def safe_name(name: bytes) -> bytes:
    """Percent-encode or cut a name that a path cannot hold, or that the reader would pass over."""
    safe = _UNSAFE.sub(lambda match: b"%%%02X" % match[0][0], name)
    if not safe or is_ignored(safe):
        safe = b"".join(
            b"%%%02X" % byte if n in (0, len(safe) - 1) else bytes([byte]) for n, byte in enumerate(safe)
        )
    if len(safe) > _LONGEST_NAME:
        safe = b"%s-%08x" % (safe[: _LONGEST_NAME - 9].decode(errors="ignore").encode(), zlib.crc32(name))
    return safe or b"%"


def folder_label(name: bytes) -> bytes:
    """Read a class folder's label: its name, decoded only if it is just what we would have written."""
    label = _ESCAPE.sub(lambda match: bytes.fromhex(match[1].decode()), name)
    return label if _label_name(label) == name else name


def _label_name(label: bytes) -> bytes:
    if label.lower() in POOL_FOLDERS:  # it must read back as a class
        return b"%%%02X%s" % (label[0], label[1:])
    return safe_name(_ESCAPE.sub(rb"%25\1", label))


def safe_path(id: str) -> bytes:
    """Turn an id into a relative path. One that climbs, or is very long, becomes a single name."""
    names = id.encode().split(b"/")
    if {b"", b".", b".."} & set(names) or len(names) > _DEEPEST:
        return safe_name(id.encode())
    path = b"/".join(map(safe_name, names))
    return path if len(path) <= _LONGEST_PATH else safe_name(id.encode())


def other_names(path: bytes) -> Iterator[bytes]:
    """Yield `a.txt`, `a-2.txt`, `a-3.txt` and so on."""
    yield path
    stem, suffix = os.path.splitext(path)
    if os.fsdecode(suffix).lower() in COMPRESSORS:
        stem, inner = os.path.splitext(stem)
        suffix = inner + suffix
    yield from (b"%s-%d%s" % (stem, number, suffix) for number in count(2))


class Placer:
    """Writes files into a folder, each under a name of its own."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self._label_folders: dict[str, bytes] = {}
        self._taken = {UNLABELLED}
        self._names: dict[bytes, Iterator[bytes]] = {}

    def label_folder(self, label: str) -> bytes:
        if label not in self._label_folders:
            name = self._first(_label_name(label.encode()), lambda name: name not in self._taken)
            self._label_folders[label] = name
            self._taken.add(name)
        return self._label_folders[label]

    def write(self, path: bytes, content: bytes) -> bytes:
        """Write a file at `path` or, if that is taken, beside it. Returns the path that it got."""
        *folders, name = path.split(b"/")
        parent = b""
        for folder in folders:
            parent = next(p for p in other_names(parent + folder) if p not in self.folder.checksums) + b"/"
        path = self._first(parent + name, self.folder.is_free)
        self.folder.write(path, content)
        return path

    def copy(self, document: Document, parent: bytes) -> bytes:
        """Write a raw document below `parent`, in a form that reads back as the same text."""
        origin = document.origin
        if isinstance(origin, FileOrigin):
            path = parent + origin.relative
            return self.write(self._as_mail(path) if origin.in_maildir else path, _file_content(origin.path))
        path = parent + safe_path(document.id)
        if isinstance(origin, MailOrigin):
            return self.write(path + b".eml", origin.message)
        if isinstance(origin, PipedFile):
            return self.write(path + origin.suffix, origin.content)
        return self.write(as_text_file(path), document.text.encode())

    def _as_mail(self, path: bytes) -> bytes:
        """Make a Maildir around the path or, where it is not in cur/ or new/, give it a suffix."""
        maildir, folder = os.path.split(os.path.dirname(path))
        if folder not in MAILDIR:
            return path + b".eml"
        for sibling in MAILDIR:
            self.folder.make_folder(os.path.join(maildir, sibling))
        return path

    def _first(self, path: bytes, is_free: Callable[[bytes], bool]) -> bytes:
        if is_free(path):
            return path
        return next(filter(is_free, self._names.setdefault(path, other_names(path))))


def as_text_file(path: bytes) -> bytes:
    return path if path.endswith(b".txt") else path + b".txt"


def _file_content(path: bytes) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise unreadable(path, error) from None
