"""Extracts the text of office documents in worker processes, one for each thread that --jobs allows.

Readers put an `OfficeFile` where a document's text will be, and `extract` replaces it. A process shields
the run from a library that crashes, hangs or takes all memory on one file, and lets PDFium use all cores.
"""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from itertools import chain
from typing import Any

from textcat.data.document import Document, Unreadable, batched
from textcat.errors import InputError, TextcatError
from textcat.io import limits
from textcat.io.read.office import office_text
from textcat.io.read.stream import Stream
from textcat.io.read.unreadable import Rejected, holds
from textcat.runtime.parallel import run_all, spans

_WINDOW = 256
"""How many documents are extracted before any is passed on."""


class OfficeFile(str):
    """The empty text of an office document that is yet to be extracted."""

    name: str
    source: str | bytes
    """Its path or, from a pipe, its content."""

    @staticmethod
    def at(source: str | bytes, name: str) -> OfficeFile:
        text = OfficeFile()
        text.source, text.name = source, name
        return text


def extract(batches: Iterable[list[Document]], live: bool) -> Iterator[list[Document]]:
    """Pass the batches on, with each `OfficeFile` replaced by its text or by `Unreadable`."""
    batches = iter(batches)
    for first in batches:
        if not holds(first, OfficeFile):
            yield first
            continue
        with closing(_Pool()) as pool:
            windows = (
                b[start:stop] for b in chain([first], batches) for start, stop in spans(len(b), _WINDOW)
            )
            yield from batched(map(pool.extract, windows), live=live)


class _Pool:
    """Worker processes, started as threads need them."""

    def __init__(self) -> None:
        self._idle: list[_Worker] = []
        self._started: list[_Worker] = []
        self._waiting: list[tuple[int, OfficeFile]] = []

    def extract(self, window: list[Document]) -> list[Document]:
        files = [(n, d.text) for n, d in enumerate(window) if isinstance(d.text, OfficeFile)]
        self._waiting = files[::-1]
        run_all(lambda _: self._drain(window), range(len(files)))
        return window

    def _drain(self, window: list[Document]) -> None:
        """Take files until none is left, so that no thread waits for another's long one."""
        while waiting := _pop(self._waiting):
            if (worker := _pop(self._idle)) is None:
                self._started.append(worker := _Worker())
            number, file = waiting
            window[number] = window[number]._replace(text=worker.text_of(file))
            if worker.process.returncode is None:
                self._idle.append(worker)

    def close(self) -> None:
        self._waiting.clear()
        for worker in self._started:
            worker.stop()


def _pop(shared: list[Any]) -> Any:
    with suppress(IndexError):
        return shared.pop()


class _Worker:
    """A process that runs `serve`. It has a session of its own, so that Ctrl-C is not taken for a crash."""

    def __init__(self) -> None:
        from subprocess import DEVNULL, PIPE, Popen

        process: Any = Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
            stdin=PIPE,
            stdout=PIPE,
            stderr=DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            start_new_session=True,
        )
        self.process = process
        if not self.process.stdout.read(1):
            self.stop()
            raise TextcatError(f"cannot start {sys.executable} to read PDF and office documents")

    def text_of(self, file: OfficeFile) -> str:
        import pickle
        import signal

        try:
            pickle.dump(file, self.process.stdin)
            self.process.stdin.flush()
            answer: str | TextcatError = pickle.load(self.process.stdout)
        except EOFError, OSError, pickle.UnpicklingError:
            self.stop()
            slow = self.process.returncode == -signal.SIGPROF
            return _past_time(file.name) if slow else _past_memory(file.name)
        if isinstance(answer, TextcatError):
            raise answer
        return answer

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()
        with suppress(OSError):
            self.process.stdin.close()


def serve() -> None:
    """Answer each pickled `OfficeFile` on standard input with its pickled text."""
    import pickle
    import queue
    import resource
    import signal
    import threading

    requests: queue.SimpleQueue[OfficeFile] = queue.SimpleQueue()

    def listen() -> None:
        """End the process as soon as its parent is gone, however that ended, also in the middle of a file."""
        try:
            while True:
                requests.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # a lower limit holds already, or the system has none
        resource.setrlimit(resource.RLIMIT_AS, (limits.EXTRACTION_BYTES, limits.EXTRACTION_BYTES))
    with open(os.dup(1), "wb") as answers:
        os.dup2(2, 1)  # what a library prints must not get among the answers
        answers.write(b"\n")
        while True:
            answers.flush()
            file = requests.get()
            signal.setitimer(signal.ITIMER_PROF, limits.EXTRACTION_SECONDS)
            pickle.dump(_answer(file), answers)


def _answer(file: OfficeFile) -> str | TextcatError:
    try:
        content = file.source if isinstance(file.source, bytes) else read_whole(Stream(file.source))
        return office_text(content, file.name)
    except InputError as error:
        return Rejected.by(error)
    except MemoryError:
        return _past_memory(file.name)
    except ImportError as error:
        return TextcatError(f"cannot read {file.name}: {error}; install textcat again")


def read_whole(stream: Stream) -> bytes:
    """Read an office document, which with its pictures may be larger than a text."""
    return stream.read(limits.WHOLE_FILE_BYTES, "cut it into smaller documents")


def _past_time(name: str) -> Unreadable:
    return Unreadable.because(f"{name} takes longer to read than the limit of {limits.EXTRACTION_SECONDS} s")


def _past_memory(name: str) -> Unreadable:
    """A library that runs out of memory may abort, which looks like any other crash."""
    limit = limits.EXTRACTION_BYTES // limits.MEGABYTE
    return Unreadable.because(f"{name} is damaged, or needs more memory than the limit of {limit:,} MB")
