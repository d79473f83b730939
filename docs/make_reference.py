"""Print reference/commands.md from the commands' own help. `make reference` runs this."""

import inspect
import textwrap
from collections.abc import Iterator

import click

from textcat.cli.help import OWN, Records, SectionedCommand
from textcat.cli.main import COMMANDS, textcat

INTRODUCTION = """\
# Command reference

Generated from `--help` by `make reference`. `INPUT` is one or more paths; `-` or none is standard input.
`-h` shows a command's usual options. The [preset](classifiers.md#presets) `accurate`, which `train`, `sample`
and `evaluate --folds` use on raw text, replaces some defaults of the text and feature options.
"""


def table(records: Records) -> Iterator[str]:
    yield "| option | meaning | default |\n|---|---|---|"
    for names, help in records:
        meaning, _, default = help.partition("  [")
        cells = f"`{names}`", meaning, default.removeprefix("default: ").partition("]")[0]
        yield "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"
    yield ""


def page() -> Iterator[str]:
    yield INTRODUCTION
    shared: dict[str, Records] = {}
    root = click.Context(textcat, info_name="textcat", **textcat.context_settings)
    for name in COMMANDS:
        command = textcat.get_command(root, name)
        assert isinstance(command, SectionedCommand)
        context = click.Context(command, root, name)
        yield f"## {name}\n\n`textcat {name} {' '.join(command.collect_usage_pieces(context))}`\n"
        for paragraph in inspect.cleandoc(command.help or "").split("\n\n"):
            examples = textwrap.dedent(paragraph.removeprefix("\b\n"))
            yield f"```text\n{examples}\n```\n" if paragraph.startswith("\b") else f"{paragraph}\n"
        sections = command.sections(context)
        yield from table(sections.pop(OWN))
        links = [f"[{title.lower()}](#{title.lower().replace(' ', '-')})" for title in sections]
        yield f"It also takes the {', '.join(links)}.\n"
        shared |= sections
    for title, records in shared.items():
        yield f"## {title}\n"
        yield from table(records)


if __name__ == "__main__":
    print("\n".join(page()).rstrip())
