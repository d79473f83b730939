"""How options are shown: the usual ones under `-h`, all under `--help`, and in a shell's completion."""

from typing import Any

import click
from click.shell_completion import CompletionItem

from textcat.options.features import FeatureOptions, RepresentationOptions
from textcat.options.reading import ReadOptions
from textcat.options.spec import SWITCH, Option, options_of
from textcat.options.text import TextOptions

Records = list[tuple[str, str]]

OWN = "Options"
BY_PRESET = "set by --preset"
_SECTIONS = {
    TextOptions: "Text options",
    FeatureOptions: "Feature options",
    RepresentationOptions: "Representation options",
    ReadOptions: "Input options",
}
_REPRESENTATION = {each.name for each in options_of(RepresentationOptions)}


class Declared(click.Option):
    """The click option for a declaration. `by_preset` says that the command's preset replaces its default."""

    def __init__(self, declared: Option, group: type, *, by_preset: bool) -> None:
        kind, switch = declared.kind, declared.kind is SWITCH
        shown = not switch and declared.default not in (None, (), "")
        default = BY_PRESET if by_preset else declared.default if shown else None
        super().__init__(
            [declared.flag, declared.name],
            is_flag=switch or None,
            metavar=f"[{kind.metavar}]" if "|" in kind.metavar else kind.metavar or None,
            multiple=declared.repeatable,
            help=declared.help + ("" if default is None else f"  [default: {default}]"),
        )
        self.name, self._kind = declared.name, kind  # click would lower the case of -C
        self.section = _SECTIONS.get(RepresentationOptions if self.name in _REPRESENTATION else group, OWN)

    def shell_complete(self, _context: Any, start: str) -> list[CompletionItem]:
        if "FILE" in self._kind.metavar:
            return [CompletionItem(start, type="file")]
        return [CompletionItem(name) for name in self._kind.choices if name.startswith(start)]


class SectionedCommand(click.Command):
    """Lists the command's own options first, then those of each stage. `-h` lists only the `usual` flags."""

    def __init__(self, *arguments: Any, usual: list[str], **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self._usual = usual
        self._short_help = click.Option(
            ["-h"],
            is_flag=True,
            is_eager=True,
            expose_value=False,
            callback=self._show_usual,
            help="Show the usual options and exit.",
        )

    def get_help_option_names(self, _context: click.Context) -> list[str]:
        return ["--help"]

    def get_params(self, context: click.Context) -> list[click.Parameter]:
        return [*super().get_params(context), self._short_help]

    def sections(self, context: click.Context) -> dict[str, Records]:
        found: dict[str, Records] = {title: [] for title in (OWN, *_SECTIONS.values())}
        for parameter in self.get_params(context):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(context)):
                found[getattr(parameter, "section", OWN)].append(record)
        return {title: records for title, records in found.items() if records}

    def format_options(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        for title, records in self.sections(context).items():
            with formatter.section(title):
                formatter.write_dl(records)

    def _show_usual(self, context: click.Context, _option: click.Parameter, wanted: bool) -> None:
        if not wanted or context.resilient_parsing:
            return
        formatter = context.make_formatter()
        by_flag = {flag: each for each in self.params for flag in each.opts}
        records = (by_flag[flag].get_help_record(context) for flag in self._usual)
        self.format_usage(context, formatter)
        self.format_help_text(context, formatter)
        with formatter.section(OWN):
            formatter.write_dl([*filter(None, records), ("--help", "Show all options.")])
        click.echo(formatter.getvalue().rstrip())
        context.exit()
