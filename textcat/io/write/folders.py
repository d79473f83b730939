"""Output folders that appear whole or not at all, and never take the place of a user's own files."""

import errno
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from textcat.errors import OutputError
from textcat.io.write.atomic import draft, inherit_access, write_errors
from textcat.io.write.names import FOLDER, check_name

_INVENTORY = b".textcat-files"
_FILE_MANAGERS_LITTER = (b".DS_Store", b"Thumbs.db", b"desktop.ini")
_AT_FDCWD, _RENAME_EXCHANGE = -100, 2


class Folder:
    """A folder being written. Paths are relative bytes, so that they do not depend on the locale."""

    def __init__(self, root: str) -> None:
        self.root = os.fsencode(root)
        self.checksums: dict[bytes, int] = {}
        self.folders = {b""}

    def is_free(self, path: bytes) -> bool:
        return path not in self.checksums and path not in self.folders

    def make_folder(self, path: bytes) -> None:
        if path not in self.folders:
            self.make_folder(path.rpartition(b"/")[0])
            with suppress(FileExistsError):  # the disk may take Spam and spam for one name
                os.mkdir(self.root + b"/" + path)
            self.folders.add(path)

    def write(self, path: bytes, content: bytes) -> None:
        self.make_folder(path.rpartition(b"/")[0])
        with open(self.root + b"/" + path, "xb") as file:
            file.write(content)
        self.checksums[path] = zlib.crc32(content)

    def seal(self) -> None:
        """List what was written, by which a later run knows that it may replace the folder."""
        if _INVENTORY not in self.checksums:
            self.write(_INVENTORY, b"".join(_entry(*item) + b"\0" for item in self.checksums.items()))


@contextmanager
def output_folder(path: str) -> Iterator[Folder]:
    """Write a folder that takes the place of `path` if the block ends well."""
    check_name(path, FOLDER)
    target = os.path.realpath(path)
    with write_errors(path):
        if os.path.ismount(target) or (os.path.isdir(target) and os.path.samefile(target, ".")):
            raise OutputError(f"cannot replace {path}, which is in use as it is; name a new folder inside it")
        _refuse_foreign(path, target)
        with draft(os.path.dirname(target), folder=True) as (name, _):
            inherit_access(name, target)
            folder = Folder(name)
            yield folder
            folder.seal()
            try:
                os.rename(name, target)
            except OSError as error:
                if error.errno not in (errno.ENOTEMPTY, errno.EEXIST):
                    raise
                _refuse_foreign(path, target)
                _exchange(name, target)


def _entry(path: bytes, checksum: int) -> bytes:
    return b"%08x %s" % (checksum, path)


def _refuse_foreign(path: str, target: str) -> None:
    if os.path.exists(target) and not os.path.isdir(target):
        raise OutputError(f"{path} is a file, and this output is a folder; give another name")
    while os.path.exists(target):
        held = os.open(target, os.O_RDONLY)  # so that no new folder is given its inode number meanwhile
        try:
            foreign = _first_foreign(os.fsencode(target))
            replaced = not os.path.samestat(os.fstat(held), os.stat(target))
        finally:
            os.close(held)
        if foreign is None:
            return
        if not replaced:
            raise OutputError(
                f"{path} holds {os.fsdecode(foreign)}, which textcat did not write as it is; "
                "give a new or empty folder"
            )


def _first_foreign(root: bytes) -> bytes | None:
    ours: set[bytes] = set()
    with suppress(FileNotFoundError), open(os.path.join(root, _INVENTORY), "rb") as inventory:
        ours = set(inventory.read().split(b"\0"))
    for parent, folders, files in os.walk(root):
        links = [name for name in folders if os.path.islink(os.path.join(parent, name))]
        for name in files + links:
            full = os.path.join(parent, name)
            path = full[len(root) + 1 :]
            if path != _INVENTORY and name not in _FILE_MANAGERS_LITTER and not _is_ours(full, path, ours):
                return path
    return None


def _is_ours(full: bytes, path: bytes, ours: set[bytes]) -> bool:
    if ours and os.path.isfile(full):
        with suppress(OSError), open(full, "rb") as file:
            return _entry(path, zlib.crc32(file.read())) in ours
    return False


def _exchange(new: str, old: str) -> None:
    """Put `new` in the place of `old`: in one step where the system can, else in two."""
    import ctypes

    swap = getattr(ctypes.CDLL(None), "renameat2", None)
    if swap and swap(_AT_FDCWD, os.fsencode(new), _AT_FDCWD, os.fsencode(old), _RENAME_EXCHANGE) == 0:
        return
    with draft(os.path.dirname(old), folder=True) as (holder, _):
        aside = os.path.join(holder, "old")
        try:
            os.rename(old, aside)
            os.rename(new, old)
        finally:
            if not os.path.exists(old):
                os.rename(aside, old)
