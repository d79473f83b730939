"""The entry point: set the process up, find the command, and turn every ending into an exit code."""

import contextlib
import gc
import importlib
import logging
import os
import signal
import sys
from collections.abc import Iterator
from typing import Any, NoReturn

import click

from textcat import __version__
from textcat.errors import CheckFailed, TextcatError, UsageError
from textcat.notices import log
from textcat.runtime.parallel import ONE_BLAS_THREAD

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_STOP_SIGNALS = signal.SIGINT, signal.SIGTERM, signal.SIGHUP
_INTERRUPTED = 130
_NO_MEMORY = "failed to map segment from shared object", "can't start new thread"
"""What an ImportError or a RuntimeError says when the address space is used up."""

COMMANDS = (
    "preprocess",
    "vectorize",
    "sample",
    "train",
    "predict",
    "cluster",
    "evaluate",
    "split",
    "similar",
    "inspect",
)
_STAGES = ("preprocess", "vectorize", "sample", "train", "predict", "cluster", "similar")
"""The commands whose output another may be reading."""


def _load(name: str) -> click.Command:
    command: click.Command = getattr(importlib.import_module(f"textcat.cli.{name}"), name)
    return command


class _Commands(click.Group):
    def list_commands(self, _context: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, _context: click.Context, name: str) -> click.Command | None:
        return _load(name) if name in COMMANDS else None


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(__version__, prog_name="textcat")
def textcat() -> None:
    """Classify and cluster text.

    \b
      textcat train mail/ -o model.joblib
      textcat predict model.joblib inbox/
      textcat cluster news/

    Every command takes raw text or an earlier command's output, from paths or standard input.
    """


def main() -> NoReturn:
    _prepare()
    code = _INTERRUPTED
    with contextlib.suppress(KeyboardInterrupt):  # a second one, while the first is reported
        code = _run()
        if code:
            with contextlib.suppress(Exception):  # only the first failure is reported
                _mark_failure(sys.argv[1:])
        for stream in sys.stdout, sys.stderr:
            with contextlib.suppress(OSError, AttributeError):
                stream.flush()
    os._exit(code)  # tearing down takes longer than a small run, and a thread may be waiting for input


def _prepare() -> None:
    os.environ.update(ONE_BLAS_THREAD)
    _reuse_freed_memory()
    gc.set_threshold(200_000, 50, 50)
    sys.setswitchinterval(0.0003)  # a thread that is back from a kernel should not wait long for the GIL
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter())
    handler.addFilter(_NoRepeats())
    log.addHandler(handler)
    log.propagate = False


@contextlib.contextmanager
def _interruptible() -> Iterator[None]:
    """Raise KeyboardInterrupt on a signal, also where an import turns that into another error."""
    received = []

    def interrupt(number: int, _frame: object) -> None:
        received.append(number)
        raise KeyboardInterrupt

    def unraisable(event: Any) -> None:  # Python drops what a finalizer raises, and every import runs one
        if event.exc_type is KeyboardInterrupt:
            signal.setitimer(signal.ITIMER_REAL, 0.001)
        else:
            sys.__unraisablehook__(event)

    sys.unraisablehook = unraisable
    for number in *_STOP_SIGNALS, signal.SIGALRM:
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, interrupt)
    try:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOP_SIGNALS)
        yield
    except Exception:
        if received:
            raise KeyboardInterrupt from None
        raise


def _reuse_freed_memory() -> None:
    """Have glibc keep a batch's scratch memory for the next, in place of faulting it in again."""
    import ctypes

    if set_option := getattr(ctypes.CDLL(None), "mallopt", None):
        set_option(_M_MMAP_THRESHOLD, 8 << 20)
        set_option(_M_TRIM_THRESHOLD, 24 << 20)


class _NoRepeats:
    """Several fits of one run may have the same warning to give."""

    def __init__(self) -> None:
        self._given: set[str] = set()

    def filter(self, record: logging.LogRecord) -> bool:
        repeated = record.getMessage() in self._given
        if record.levelno == logging.WARNING:
            self._given.add(record.getMessage())
        return not repeated


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        prefix = f"textcat: {record.levelname.lower()}: " if record.levelno >= logging.WARNING else ""
        return prefix + record.getMessage()


def _run() -> int:
    try:
        with _interruptible():
            if "_TEXTCAT_COMPLETE" in os.environ:
                textcat.main(prog_name="textcat")
            with textcat.make_context("textcat", sys.argv[1:]) as context:
                textcat.invoke(context)
    except click.exceptions.Exit as stop:
        return stop.exit_code
    except BrokenPipeError:
        return 0
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return 2
    except click.UsageError as error:
        return _fail(
            f"{error.format_message()} See {error.ctx.command_path if error.ctx else 'textcat'} --help.", 2
        )
    except TextcatError as error:
        return _fail(
            str(error), 2 if isinstance(error, UsageError) else 3 if isinstance(error, CheckFailed) else 1
        )
    except KeyboardInterrupt:
        return _fail("interrupted", _INTERRUPTED)
    except MemoryError:
        return _fail("out of memory; try --min-df, --max-features or fewer documents", 1)
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), 1)
    except Exception as error:
        if cause := next((each for each in _NO_MEMORY if each in str(error)), None):
            return _fail(
                f"too little memory to run ({cause}); raise the limit (ulimit -v), or lower --jobs", 1
            )
        if log.isEnabledFor(logging.DEBUG):
            raise
        return _fail(f"a fault in textcat: {error!r}; run again with -v and report the traceback", 1)
    return 0


def _mark_failure(arguments: list[str]) -> None:
    """Tell the next stage, also when this one failed before its options were understood."""
    if not arguments or arguments[0] not in _STAGES:
        return
    from textcat.io.formats.failure import mark_output
    from textcat.io.write.atomic import check_outputs

    command = _load(arguments[0])
    typed = command.make_context(None, arguments[1:], resilient_parsing=True, ignore_unknown_options=True)
    if output := typed.params.get("output") or (None if arguments[0] == "train" else "-"):
        with contextlib.suppress(TextcatError):
            named = [each.partition("=")[2] if each.startswith("--") else each for each in arguments]
            check_outputs([output], ["-", *named])  # no mark may land in an input
            mark_output(output)


def _fail(message: str, code: int) -> int:
    log.error("%s", message)
    return code
