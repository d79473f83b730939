"""Where records are written: a file that appears whole, or a pipe that shows when its writer failed."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any, BinaryIO

from textcat.io.formats.failure import mark_failed
from textcat.io.read.stream import COMPRESSORS
from textcat.io.write.atomic import is_direct, output_file


class Sink:
    """Writes records so that a reader can tell when the writer was killed, which leaves no failure record.

    Unless answers are awaited one by one, the end of the last record is kept back until the next is ready.
    """

    def __init__(self, file: BinaryIO, direct: bool, live: bool) -> None:
        self._file, self._direct = file, direct
        self._holds_back = direct and not live and not file.isatty()
        self._held = b""

    def write(self, records: bytes) -> None:
        if not records:
            return
        cut = len(records) - 2 * self._holds_back
        held, self._held = self._held, records[cut:]
        self._file.write(held + records[:cut])
        if self._direct:
            self._file.flush()

    def finish(self) -> None:
        held, self._held = self._held, b""
        self._file.write(held)
        self._file.flush()


@contextmanager
def open_sink(output: str | None, *, live: bool = True) -> Iterator[Sink]:
    with stage_output(output) as file:
        sink = Sink(file, is_direct(output), live)
        try:
            yield sink
        except BaseException:
            with suppress(OSError):
                sink.finish()
            raise
        sink.finish()


@contextmanager
def stage_output(output: str | None, *, binary: bool = False) -> Iterator[BinaryIO]:
    """Open a file, compressed if its name says so, or a pipe that gets the failure record on an error."""
    with output_file(output, binary=binary) as file:
        if not is_direct(output):
            with compressed(file, str(output)) as packed:
                yield packed
            return
        try:
            yield file
        except BaseException as error:
            if not isinstance(error, BrokenPipeError):
                mark_failed(file.fileno())
            raise


@contextmanager
def report_file(output: str | None) -> Iterator[BinaryIO]:
    """Open a file, compressed if its name says so, or a pipe that gets no failure record."""
    with (
        output_file(output) as file,
        compressed(file, "" if is_direct(output) else str(output)) as packed,
    ):
        yield packed


@contextmanager
def compressed(file: BinaryIO, path: str) -> Iterator[BinaryIO]:
    """Put the file behind the compressor that the path's suffix names."""
    compressor = COMPRESSORS.get(os.path.splitext(path)[1].lower())
    if compressor is None:
        yield file
        return
    module: Any = import_module(compressor)
    with (
        module.GzipFile("", "wb", 6, file, mtime=0)
        if compressor == "gzip"
        else module.open(file, "wb") as packed
    ):
        yield packed
