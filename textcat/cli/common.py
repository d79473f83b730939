"""What every command shares: options from their declarations, the input, and the state of a run."""

import functools
import logging
import os
import sys
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click
from click.exceptions import NoArgsIsHelpError

from textcat.cli.help import Declared, SectionedCommand
from textcat.errors import UsageError
from textcat.io.read.source import Source
from textcat.io.write.names import FOLDER, JSON, OutputKind, check_name
from textcat.notices import log, show_progress_bars
from textcat.options.classifier import set_by_accurate
from textcat.options.reading import ReadOptions
from textcat.options.run import JobsOption, SchedulerOption, SeedOption
from textcat.options.spec import Typed, build, options_of, parse
from textcat.runtime.parallel import Map, workers

if TYPE_CHECKING:
    from textcat.data.recipe import Recipe
    from textcat.io.read.reader import Documents, MatrixInput

Decorator = Callable[[Callable[..., Any]], Any]

PATH = click.Path(readable=False)
"""Completes as a file name, and leaves the checks to the code that opens it."""


class Output(click.Path):
    """The type of an option that names an output. Its suffix is checked before the command starts."""

    def __init__(self, kind: OutputKind) -> None:
        super().__init__(readable=False)
        self.kind = kind


class Run:
    """One invocation: the declared options that were typed, and the input."""

    def __init__(self, typed: Typed, paths: tuple[str, ...], option_files: list[str]) -> None:
        self.typed, self.paths, self._option_files = typed, paths, option_files
        self.seed = build(SeedOption, typed).seed

    @property
    def source(self) -> Source:
        """INPUT. On a terminal, a missing one shows the usage rather than wait."""
        if not self.paths and sys.stdin is not None and sys.stdin.isatty():
            raise NoArgsIsHelpError(click.get_current_context())
        return self.source_of(*self.paths)

    def source_for(self, recipe: Recipe | None) -> Source:
        """INPUT, to be read from the text columns that `recipe` was made from."""
        return replace(self.source, remembered_texts=recipe.text_columns if recipe else ())

    def source_of(self, *paths: str) -> Source:
        return Source(paths, build(ReadOptions, self.typed))

    def check_outputs(
        self, main: str | None, *others: str | None, also_read: Collection[str | None] = ()
    ) -> None:
        """Refuse outputs that would do harm. An unnamed `main` is standard output, unless that is taken."""
        from textcat.io.write.atomic import check_outputs, descriptor_of

        if main is None and not any(descriptor_of(other) == 1 for other in others if other):
            main = "-"
        check_outputs([main, *others], [*(self.paths or ["-"]), *self._option_files, *also_read])

    def open_for_answers(
        self, recipe: Recipe | None = None, *, origins: bool, compares: bool = False
    ) -> Documents | MatrixInput:
        """Open INPUT. `origins` are what --keep-columns and --copy-to need."""
        from textcat.io.read.reader import MatrixInput, open_input

        opened = open_input(self.source_for(recipe), origins=origins, answers=True, compares=compares)
        if origins and isinstance(opened, MatrixInput):
            raise UsageError(f"--keep-columns and --copy-to need documents, but {opened.name} is a matrix")
        return opened

    def refuse(self, *groups: type, because: str) -> None:
        """Refuse any typed option of these groups."""
        for declared in options_of(*groups):
            if declared.name in self.typed:
                raise UsageError(f"{declared.flag} does nothing {because}")


def command(*groups: type, usual: str, lists: Collection[type] = (), trains: bool = False) -> Decorator:
    """Make a command of `function(run, **own_options)`. `run` holds INPUT and the options of `groups`.

    `usual` lists the flags that `-h` shows. The options of the groups in `lists` may hold comma lists, and
    are left as text for the command to parse. A command that `trains` has the preset `accurate`.
    """
    groups = (*groups, ReadOptions, JobsOption)
    declared = options_of(*groups)
    unparsed = {each.name for each in options_of(*lists)}

    def decorate(function: Callable[..., None]) -> click.Command:
        @functools.wraps(function)
        def start(paths: tuple[str, ...], quiet: bool, verbose: bool, **values: Any) -> None:
            _set_volume(quiet, verbose)
            _check_names(made, values)
            given = {
                each: value for each in declared if (value := values.pop(each.name)) not in (None, (), False)
            }
            typed = {o.name: value if o.name in unparsed else parse(o, value) for o, value in given.items()}
            files = [
                path
                for each, value in given.items()
                if "FILE" in each.kind.metavar
                for path in (value if each.repeatable else [value])
            ]
            with _cluster(typed) as remote, workers(build(JobsOption, typed).jobs, remote):
                function(Run(typed, paths, files), **values)

        made = click.command(function.__name__, cls=SectionedCommand, usual=usual.split())(start)
        by_preset = set_by_accurate() if trains else set()
        made.params += [
            click.Argument(["paths"], nargs=-1, type=PATH, metavar="[INPUT]..."),
            *(
                Declared(each, group, by_preset=each.name in by_preset)
                for group in groups
                for each in options_of(group)
            ),
            click.Option(["-q", "--quiet"], is_flag=True, help="No summary, progress or warnings."),
            click.Option(["-v", "--verbose"], is_flag=True, help="Report the stages, also off a terminal."),
        ]
        return made

    return decorate


def output_option(what: str, kind: OutputKind, *, required: bool = False) -> Decorator:
    where = "" if required else "  [default: standard output]"
    return click.option(
        "-o", "--output", type=Output(kind), required=required, help=f"Where to write {what}.{where}"
    )


json_option = click.option("--json", "as_json", is_flag=True, help="Write JSON.")
keep_columns_option = click.option(
    "--keep-columns", is_flag=True, help="Write the input's own table, with the answer and score added."
)


def copy_to_option(folders: str) -> Decorator:
    return click.option(
        "--copy-to", type=Output(FOLDER), metavar="DIR", help=f"Also copy the documents into {folders}."
    )


def terminal_width(output: str | None) -> int | None:
    """The columns of the terminal that `output` goes to; None for a file or a pipe."""
    if output not in (None, "-") or not os.isatty(1):
        return None
    return os.get_terminal_size(1).columns or 80


def _check_names(made: click.Command, values: dict[str, Any]) -> None:
    for parameter in made.params:
        if isinstance(parameter.type, Output):
            as_json = parameter.name == "output" and values.get("as_json")
            check_name(values[str(parameter.name)], JSON if as_json else parameter.type.kind)


def _set_volume(quiet: bool, verbose: bool) -> None:
    terminal = sys.stderr is not None and sys.stderr.isatty()
    log.setLevel(
        logging.ERROR
        if quiet
        else logging.DEBUG
        if verbose
        else logging.INFO
        if terminal
        else logging.WARNING
    )
    show_progress_bars(terminal and not quiet)


def _cluster(typed: Typed) -> AbstractContextManager[Map | None]:
    if address := build(SchedulerOption, typed).scheduler:
        from textcat.runtime.remote import connect

        return connect(address)
    return nullcontext()
