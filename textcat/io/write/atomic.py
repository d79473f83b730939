"""Outputs that appear whole or not at all: written beside the target, then renamed over it."""

import fcntl
import os
import re
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

from textcat.errors import OutputError, UsageError

_DRAFT = ".textcat-draft-"
_DESCRIPTOR = re.compile(r"/(?:dev|proc/self)/fd/(\d+)")


@contextmanager
def output_file(path: str | None, *, binary: bool = False) -> Iterator[BinaryIO]:
    """Open `path`, or standard output for None or "-". A file is replaced only if the block ends well."""
    with write_errors(path):
        if path is None or is_direct(path):
            with _closing(_open_direct(path)) as file:
                if binary and file.isatty():
                    raise UsageError("binary output cannot go to a terminal; give -o FILE, or a pipe")
                yield file
            return
        target = os.path.realpath(path)
        if os.path.isdir(target) or path.endswith("/"):
            raise OutputError(f"{path} is a folder; give the name of a file")
        if os.path.exists(target) and not os.access(target, os.W_OK):
            raise OutputError(f"{path} is write-protected; give another name")
        with draft(os.path.dirname(target)) as (name, descriptor):
            inherit_access(name, target)
            with _closing(open(descriptor, "wb", closefd=False)) as file:
                yield file
            os.fsync(descriptor)
            os.replace(name, target)


def is_direct(path: str | None) -> bool:
    """Whether this output cannot be renamed into place: standard output, a device or a FIFO."""
    if path is None or descriptor_of(path) is not None:
        return True
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)


def is_fifo(path: str) -> bool:
    return os.path.exists(path) and stat.S_ISFIFO(os.stat(path).st_mode)


def check_outputs(outputs: Iterable[str | None], inputs: Iterable[str | None]) -> None:
    """Refuse, before any work, outputs that would harm an input or each other, or have nowhere to go."""
    sources = ["/dev/stdin" if path == "-" else path for path in inputs if path is not None]
    real_sources = {os.path.realpath(path): path for path in sources if os.path.exists(path)}
    taken: set[str | int] = set()
    for output in outputs:
        if output is None or output == os.devnull:
            continue
        if not output:
            raise UsageError("an output's name is empty")
        target = os.path.realpath("/dev/stdout" if output == "-" else output)
        identity = descriptor_of(output) or target
        if identity in taken:
            raise UsageError(f"two outputs would both go to {output}; give each a name of its own")
        taken.add(identity)
        direct, name = is_direct(output), "standard output" if output == "-" else f"the output {output}"
        for real, source in real_sources.items():
            relation = _relation(target, real)
            if relation == "is" and os.path.isfile(real) if direct else relation:  # as with `>> input`
                raise OutputError(f"{name} {relation} the input {source}; write it elsewhere")
        if not direct and not os.path.isdir(os.path.dirname(target)):
            raise OutputError(f"cannot write {output}: there is no folder {os.path.dirname(target)}")


@contextmanager
def write_errors(path: str | None) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        name = "standard output" if path in (None, "-") else path
        raise OutputError(f"cannot write {name}: {error.strerror or error}") from None


@contextmanager
def draft(parent: str, *, folder: bool = False) -> Iterator[tuple[str, int]]:
    """Make a hidden file or folder in `parent`, yield its name and descriptor, and remove it at the end.

    A draft is locked while its process lives, so a later run can tell and sweep up what a killed one left.
    """
    _sweep(parent)
    while True:
        name, descriptor = os.path.join(parent, _DRAFT + os.urandom(8).hex()), None
        try:
            descriptor = _create(name, folder)
            if descriptor is not None and _lock(descriptor, name):
                yield name, descriptor
                return
        finally:
            _remove(name)
            if descriptor is not None:
                os.close(descriptor)


def inherit_access(name: str, target: str) -> None:
    """Give a draft the owner and mode of what it will replace, as far as we may."""
    with suppress(OSError):
        old = os.stat(target)
        for owner in (-1, old.st_uid):
            with suppress(OSError):
                os.chown(name, owner, old.st_gid)
        os.chmod(name, stat.S_IMODE(old.st_mode))


def _create(name: str, folder: bool) -> int | None:
    if not folder:
        return os.open(name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666)
    os.mkdir(name)
    with suppress(FileNotFoundError):  # another run swept it up before it was locked
        return os.open(name, os.O_RDONLY)
    return None


def _lock(descriptor: int, name: str) -> bool:
    with suppress(OSError):  # where there are no locks, nothing is swept either
        fcntl.flock(descriptor, fcntl.LOCK_EX)
    return os.path.exists(name)


def _sweep(parent: str) -> None:
    with suppress(OSError):
        for name in [os.path.join(parent, name) for name in os.listdir(parent) if name.startswith(_DRAFT)]:
            with suppress(OSError):
                descriptor = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
                try:
                    fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    _remove(name)
                finally:
                    os.close(descriptor)


def _remove(name: str) -> None:
    if os.path.isdir(name):
        import shutil

        shutil.rmtree(name, ignore_errors=True)
    else:
        with suppress(OSError):
            os.unlink(name)


@contextmanager
def _closing(file: BinaryIO) -> Iterator[BinaryIO]:
    """Close the file without letting a second failure hide the first."""
    try:
        yield file
    except BaseException:
        with suppress(OSError):
            file.close()
        raise
    file.close()


def descriptor_of(path: str) -> int | None:
    if match := _DESCRIPTOR.fullmatch(path):
        return int(match[1])
    return {"-": 1, "/dev/stdout": 1, "/dev/stderr": 2}.get(path)


def _open_direct(path: str | None) -> BinaryIO:
    descriptor = descriptor_of(path or "-")
    if descriptor is None:
        return open(str(path), "wb")
    if sys.stdout is None and descriptor == 1:
        raise OutputError("cannot write standard output: it is closed")
    return open(descriptor, "wb", closefd=False)  # opening it anew would empty a file given with >>


def _relation(target: str, source: str) -> str:
    if os.path.exists(target) and os.path.exists(source) and os.path.samefile(target, source):
        return "is"
    if source.startswith(os.path.join(target, "")):
        return "holds"
    return "lies inside" if target.startswith(os.path.join(source, "")) else ""
