"""Run one contender's commands in a scratch folder, and measure them."""

import contextlib
import os
import signal
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from benchmarks.contenders import Contender
from benchmarks.inputs import Inputs
from benchmarks.quality import precisions, quality

HERE = Path(__file__).resolve().parent
ENVIRONMENT = {
    **os.environ,
    "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)]),
    "PYTHONPATH": str(HERE.parent),
    "PYTHONDONTWRITEBYTECODE": "",  # the warm-up gives a checkout the bytecode that pip gave the peers
}


@dataclass(frozen=True)
class Result:
    seconds: float | None = None
    """None if it failed. When `over_limit`, the limit."""
    megabytes: float | None = None
    metric: str | None = None
    scores: tuple[float, ...] = ()
    over_limit: bool = False
    failure: str | None = None


class CommandFailed(Exception):
    pass


def measure(contender: Contender, inputs: Inputs, limit: float, repeat: int) -> Result:
    """The run with the median time. A failure or an overrun ends the repeats."""
    try:
        with tempfile.TemporaryDirectory(dir=inputs.folder) as name:
            folder = Path(name)
            _run_untimed(contender.before, inputs, folder, limit)
            results = [_run_once(contender, inputs, folder, limit) for _ in range(repeat)]
    except subprocess.TimeoutExpired:
        return Result(seconds=limit, over_limit=True)
    except (CommandFailed, OSError, ValueError, KeyError, ImportError) as error:
        return Result(failure=str(error))
    middle = statistics.median_low(result.seconds or 0 for result in results)
    return next(result for result in results if result.seconds == middle)


def _run_once(contender: Contender, inputs: Inputs, folder: Path, limit: float) -> Result:
    seconds, peak = 0.0, 0
    for command in contender.timed:
        took, memory = _run(inputs.fill(command), folder, limit - seconds)
        seconds, peak = seconds + took, max(peak, memory)
    _run_untimed(contender.after, inputs, folder, limit)
    if (own_figure := folder / "seconds.txt").exists():
        seconds = float(own_figure.read_text())
    for name, judge in ("out.tsv", quality), ("ranked.tsv", precisions):
        if (folder / name).exists():
            return Result(seconds, peak / 1e6, *judge(folder / name))
    return Result(seconds, peak / 1e6)


def _run_untimed(commands: tuple[str, ...], inputs: Inputs, folder: Path, limit: float) -> None:
    for command in commands:
        try:
            _run(inputs.fill(command), folder, limit)
        except subprocess.TimeoutExpired:
            raise CommandFailed(f"the untimed step {command!r} took over {limit:g} s") from None


def _run(stages: list[str], folder: Path, limit: float) -> tuple[float, int]:
    with subprocess.Popen(
        [sys.executable, "-S", str(HERE / "launch.py"), *stages],
        cwd=folder,
        env=ENVIRONMENT,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        errors="replace",
        start_new_session=True,
    ) as launcher:
        try:
            figures, messages = launcher.communicate(timeout=limit)
        except BaseException:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(launcher.pid, signal.SIGKILL)
            raise
    seconds, peak, status = figures.split()
    if int(status):
        raise CommandFailed(f"exit {status}: {' '.join(messages.strip().splitlines()[-2:])}")
    return float(seconds), int(peak)
