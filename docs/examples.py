"""Run the examples of the docs. As a script, it writes what they print into the pages: `make reference`.

A page's `sh` blocks run as one script on a terminal, and then its `python` blocks as one program, in a folder
that holds the sample data. A `text` block right after one shows what that prints. If its last line is `…`,
it shows only the start.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import termios
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
EXAMPLE = re.compile(
    r"^```(?P<language>sh|python)\n(?P<code>.*?)^```\n(?:\n```text\n(?P<shown>.*?)^```\n)?", re.M | re.S
)
_COLUMNS = 100
_MORE = "…\n"
_END = "(end of the example)"
_RUNNERS = {
    "sh": (["bash", "-euo", "pipefail", "-c"], f"echo '{_END}'\n"),
    "python": ([sys.executable, "-c"], f"print('{_END}')\n"),
}


def refreshed(page: Path, folder: Path) -> str:
    """Give the page with the outputs of a run in `folder`. Raises RuntimeError if an example fails."""
    for name in "sample_corpus", "sample_tickets":
        shutil.copytree(ROOT / name, folder / name)
    text, printed = page.read_text(encoding="utf-8"), {}
    for language, (command, mark) in _RUNNERS.items():
        if script := "".join(
            each["code"] + mark for each in EXAMPLE.finditer(text) if each["language"] == language
        ):
            printed[language] = iter(_on_a_terminal([*command, script], folder).split(f"{_END}\n"))

    def refresh(example: re.Match[str]) -> str:
        output, shown = next(printed[example["language"]]), example["shown"]
        if shown is None:
            return example[0]
        if shown.endswith(_MORE):
            output = "".join(output.splitlines(keepends=True)[: shown.count("\n") - 1]) + _MORE
        return f"{example[0][: example.start('shown') - example.start()]}{output}```\n"

    return EXAMPLE.sub(refresh, text)


def _on_a_terminal(command: list[str], folder: Path) -> str:
    """What stays on the screen, without progress bars and the notice of a first run."""
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (24, _COLUMNS))
    environment = {
        **os.environ,
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
    }
    streams = {"stdin": subprocess.DEVNULL, "stdout": theirs, "stderr": theirs}
    written = bytearray()
    with subprocess.Popen(command, cwd=folder, env=environment, **streams) as running:
        os.close(theirs)
        with suppress(OSError):  # how Linux ends a terminal that nobody has open
            while chunk := os.read(ours, 65536):
                written += chunk
        os.close(ours)
    lines = (line.rpartition("\r")[2].rstrip() for line in written.decode().split("\r\n"))
    screen = "\n".join(line for line in lines if not line.startswith("Compiling for this processor"))
    if running.returncode or "textcat: error" in screen:
        raise RuntimeError(screen)
    return screen


if __name__ == "__main__":
    for each in list(map(Path, sys.argv[1:])) or PAGES:
        with tempfile.TemporaryDirectory() as scratch:
            each.write_text(refreshed(each, Path(scratch)), encoding="utf-8")
