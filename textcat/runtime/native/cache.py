"""The cache of compiled kernels. A missing, damaged, untrusted or unwritable one only costs time.

Cached code runs with the user's rights, so whatever another user could have written is passed over.
"""

import contextlib
import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

from textcat.notices import log

_DIGEST_SIZE = hashlib.sha256().digest_size
_PRIVATE, _READABLE = 0o700, 0o755


def find(name: str) -> bytes | None:
    """The object code that was kept under this name, if it is whole."""
    for path, _ in _folders():
        with contextlib.suppress(OSError), _trusted(path) as folder, _trusted(f"{name}.bin", folder) as found:
            with open(found, "rb", closefd=False) as file:
                digest, code = file.read(_DIGEST_SIZE), file.read()
            if digest == _checksum(name, code):
                return code
    return None


def keep(name: str, code: bytes) -> None:
    """Write object code to the first folder that takes it."""
    for path, mode in _folders():
        try:
            _make_folder(path, mode)
            with _trusted(path) as folder:
                _write(folder, f"{name}.bin", _checksum(name, code) + code, mode & 0o666)
            return
        except OSError as error:
            log.debug("cannot cache compiled code in %s: %s", path, error)


def _folders() -> Iterator[tuple[Path, int]]:
    """Each place with its mode. The package's own is readable, for an image that another user will run."""
    home = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))
    places = [(Path(__file__).parent / "__pycache__", _READABLE), (home / "textcat", _PRIVATE)]
    if chosen := os.environ.get("TEXTCAT_CACHE_DIR"):
        places = [(Path(chosen).absolute(), _PRIVATE)]
    for path, mode in places:
        if path.is_absolute():
            yield path, mode
            yield path / f"textcat-{os.geteuid()}", _PRIVATE  # for a place that others can write to


@contextlib.contextmanager
def _trusted(path: Path | str, folder: int | None = None) -> Iterator[int]:
    """Open a file or folder that only this user, root or the owner of textcat's own code can write to."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK, dir_fd=folder)
    try:
        status = os.fstat(descriptor)
        if status.st_mode & 0o022 or status.st_uid not in (os.geteuid(), 0, os.stat(__file__).st_uid):
            raise PermissionError("another user can write to it")
        yield descriptor
    finally:
        os.close(descriptor)


def _make_folder(path: Path, mode: int) -> None:
    if not path.parent.exists():
        _make_folder(path.parent, mode)
    path.mkdir(mode, exist_ok=True)


def _write(folder: int, name: str, content: bytes, mode: int) -> None:
    draft = f"{name}.{os.urandom(8).hex()}"
    try:
        with open(draft, "xb", opener=lambda path, flags: os.open(path, flags, mode, dir_fd=folder)) as file:
            file.write(content)
        os.replace(draft, name, src_dir_fd=folder, dst_dir_fd=folder)
    finally:
        with contextlib.suppress(OSError):
            os.unlink(draft, dir_fd=folder)


def _checksum(name: str, code: bytes) -> bytes:
    return hashlib.sha256(name.encode() + code).digest()
