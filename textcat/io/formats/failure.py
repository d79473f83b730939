"""The record with which a writer that fails ends its output, so that it cannot pass for a short one."""

import errno
import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress

from textcat.errors import InputError
from textcat.io.write.atomic import descriptor_of, is_fifo

FAILURE_KEY = "textcat_failed"

_RECORD = re.compile(rb'\{"%s": ?true\}\r?$' % FAILURE_KEY.encode(), re.MULTILINE)
_READER_WAIT_SECONDS = 2
_marked: set[tuple[int, int]] = set()


def failure_record() -> bytes:
    return b'{"%s":true}\n' % FAILURE_KEY.encode()


def mark_failed(descriptor: int = 1) -> None:
    """End standard output (or another pipe) with the failure record, once, unless a person is reading it."""
    with suppress(OSError):
        if not os.isatty(descriptor) and (pipe := _identity(descriptor)) not in _marked:
            _marked.add(pipe)
            os.write(descriptor, failure_record())


def mark_output(output: str) -> None:
    """Mark a descriptor or FIFO that may never have been opened, lest its reader wait or take it as empty."""
    if (descriptor := descriptor_of(output)) is not None:
        mark_failed(descriptor)
    elif is_fifo(output) and _identity(output) not in _marked:
        with suppress(OSError), open(_open_when_read(output), "wb") as fifo:
            mark_failed(fifo.fileno())


def _identity(file: int | str) -> tuple[int, int]:
    status = os.stat(file)
    return status.st_dev, status.st_ino


def _open_when_read(fifo: str) -> int:
    """Open a FIFO for writing once it has a reader, who may still be starting, or may never come."""
    deadline = time.monotonic() + _READER_WAIT_SECONDS
    while True:
        try:
            return os.open(fifo, os.O_WRONLY | os.O_NONBLOCK)
        except OSError as error:
            if error.errno != errno.ENXIO or time.monotonic() > deadline:
                raise
        time.sleep(0.02)


def refuse_failed(chunks: Iterator[bytes], place: str) -> Iterator[bytes]:
    """Pass the chunks on, and raise at a line that ends with the failure record."""
    key, tail, overlap = FAILURE_KEY.encode(), b"", len(failure_record()) + 1
    for chunk in chunks:
        if (key in chunk and _RECORD.search(chunk)) or _RECORD.search(tail + chunk[:overlap]):
            raise InputError(
                f"{place}: the command that wrote this input failed, so it is not whole; see its error"
            )
        tail = (tail + chunk[-overlap:])[-overlap:]
        yield chunk


def cut_off(place: str) -> InputError:
    return InputError(f"{place}: the last record is cut off; the command that wrote it may have been killed")
