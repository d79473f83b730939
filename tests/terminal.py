"""Run the real command with a pseudo-terminal for its output."""

import os
import subprocess
import termios
from contextlib import contextmanager, suppress
from itertools import islice


@contextmanager
def on_a_terminal(cli, *arguments, columns=80, code=0):
    """Yield the process, whose input is a pipe, and the screen to read."""
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (24, columns))
    command = [*cli.command, *map(str, arguments)]
    with (
        subprocess.Popen(
            command, cwd=cli.folder, stdin=subprocess.PIPE, stdout=theirs, stderr=theirs
        ) as running,
        open(ours, encoding="utf-8") as screen,
    ):
        os.close(theirs)
        yield running, screen
        assert running.wait() == code


def read_lines(screen, count=None):
    lines = []
    with suppress(OSError):  # how Linux ends a terminal that nobody has open
        lines.extend(line.rstrip("\n") for line in islice(screen, count))
    return lines


def screen_of(cli, *arguments, stdin="", **keywords):
    with on_a_terminal(cli, *arguments, **keywords) as (running, screen):
        running.stdin.write(stdin.encode())
        running.stdin.close()
        return read_lines(screen)
