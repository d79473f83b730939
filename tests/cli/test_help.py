"""`-h`, `--help` and `-v`."""

import re

import pytest
from click.testing import CliRunner

from textcat.cli.main import COMMANDS, textcat


def options_in(*arguments):
    """Each option's text, by its last flag."""
    done = CliRunner().invoke(textcat, arguments, terminal_width=1000, max_content_width=1000)
    assert done.exit_code == 0
    entries = re.findall(
        r"^  (?:-\w, )?(--?[\w-]+)(.*(?:\n {4,}.*)?)", done.output.partition("Options:")[2], re.M
    )
    return dict(entries)


@pytest.mark.parametrize("command", COMMANDS)
def test_the_short_help_has_a_dozen_of_the_long_ones_options(command):
    short, long = options_in(command, "-h"), options_in(command, "--help")
    assert 8 <= len(short) <= 13 and set(short) < set(long)


@pytest.mark.parametrize(
    ("command", "arguments"),
    [
        ("train", ["-o", "made"]),
        ("vectorize", ["-o", "made"]),
        ("cluster", ["-k", 2, "--save-model", "made"]),
    ],
)
def test_every_default_that_is_shown_is_used(cli, sample, command, arguments):
    cli(command, sample, *arguments)
    stages = [each for each in cli.json("inspect", "made")["recipe"].values() if isinstance(each, dict)]
    used = {name: str(value) for stage in stages for name, value in stage.items()}
    shown = {
        flag.lstrip("-").replace("-", "_"): default[1]
        for flag, text in options_in(command, "--help").items()
        if (default := re.search(r"\[default: (.*)\]", text))
        and default[1] not in ("auto", "set by --preset")
    }
    assert len(shown.keys() & used.keys()) > 15
    assert {name: used[name] for name in shown.keys() & used.keys()}.items() <= shown.items()


def test_verbose_reports_each_stage_once(cli, sample):
    lines = cli("train", sample, "-o", "m", "-v").err.splitlines()
    timed = [line.split()[0] for line in lines if re.search(r"\(\d+\.\d s\)\.$", line)]
    assert timed == ["Counted", "Fitted", "Calibrated"] and len(lines) < 12
