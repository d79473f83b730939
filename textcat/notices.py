"""What a run says beside its results: warnings, a summary and progress.

`log.warning` is always shown, `log.info` on a terminal, and `log.debug` with `-v`.
"""

import logging
import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

log = logging.getLogger("textcat")

BAR_DELAY = 0.7
"""Seconds of work before a bar appears, so that a short run never loads tqdm."""

_START = time.monotonic()
_bars_wanted = False
_silent = ContextVar("silent", default=False)
log.addFilter(lambda _: not _silent.get())


@contextmanager
def silenced() -> Iterator[None]:
    """Drop this thread's notices."""
    with _silent.set(True):
        yield


def stage(message: str, *values: object) -> None:
    """Under `-v`, report a finished stage, with the time since the start."""
    log.debug(f"{message} (%.1f s).", *values, time.monotonic() - _START)


def show_progress_bars(wanted: bool) -> None:
    global _bars_wanted
    _bars_wanted = wanted


def progress[Item](
    items: Iterable[Item], unit: str, total: int | None = None, size: Callable[[Item], int] = lambda _: 1
) -> Iterator[Item]:
    """Pass `items` through, drawing a bar if bars are wanted and the work turns out to be long."""
    start, done, bar = time.monotonic(), 0, None
    try:
        for item in items:
            yield item
            done += size(item)
            if bar is not None:
                bar.update(done - bar.n)
            elif _bars_wanted and time.monotonic() - start > BAR_DELAY:
                bar = _new_bar(unit, total, done)
    finally:
        if bar is not None:
            bar.close()


def _new_bar(unit: str, total: int | None, done: int) -> Any:
    from tqdm import tqdm

    columns, lines = os.get_terminal_size(2)  # some terminals say 0, and tqdm would draw nothing
    return tqdm(
        total=total, initial=done, unit=f" {unit}", leave=False, ncols=(columns or 80) - 1, nrows=lines or 24
    )


def plural(count: int, noun: str) -> str:
    """`plural(1200, "class")` is "1,200 classes"."""
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('s') else 's'}"


def some(names: Sequence[str], most: int = 5) -> str:
    """The first few names for a message, quoted so that it stays on one line."""
    shown = ", ".join(map(repr, names[:most]))
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"
