import click

from textcat.cli.common import Run, command, json_option, output_option, terminal_width
from textcat.io.write.names import DESCRIPTION, INSPECTION, check_name
from textcat.notices import log
from textcat.options.features import FeatureOptions
from textcat.options.run import PresetOption
from textcat.options.text import TextOptions

_FOR_TERMS = (PresetOption, TextOptions, FeatureOptions)
_TOP, _TERMS_ON_A_TERMINAL = 10, 40


@command(
    *_FOR_TERMS,
    usual="-o --terms --top --rank-by --json --text-column --label-column --format --encoding",
)
@output_option("the description, or the table of --terms", INSPECTION)
@json_option
@click.option("--terms", is_flag=True, help="List the terms, with df, idf, --rank-by score and class.")
@click.option(
    "--top",
    type=click.IntRange(1),
    metavar="N",
    help=f"Terms to list: {_TOP} by default; with --terms all, or {_TERMS_ON_A_TERMINAL} on a terminal.",
)
def inspect(run: Run, output: str | None, as_json: bool, terms: bool, top: int | None) -> None:
    """Describe a corpus, matrix or model.

    It shows the sizes, recipe, classes and top terms.

    \b
      textcat inspect model.joblib
      textcat inspect train.npz --json
      textcat inspect mail/ --terms --rank-by chi2 -o terms.xlsx

    With --terms, the options of vectorize apply.
    """
    run.check_outputs(output)
    if terms:
        _list_terms(run, output, as_json, top)
    else:
        run.refuse(*_FOR_TERMS, because="without --terms")
        check_name(output, DESCRIPTION)
        _describe(run, output, as_json, top or _TOP)


def _describe(run: Run, output: str | None, as_json: bool, top: int) -> None:
    import orjson

    from textcat.io.write.sink import report_file
    from textcat.io.write.tables import format_of
    from textcat.report.inspection import render
    from textcat.tasks.inputs import open_any
    from textcat.tasks.inspect import describe

    opened, as_json = open_any(run.source), as_json or format_of(output) in ("json", "jsonl")
    facts = describe(opened, top, in_full=as_json)
    with report_file(output) as file:
        file.write((orjson.dumps(facts) if as_json else render(facts, opened).encode()) + b"\n")


def _list_terms(run: Run, output: str | None, as_json: bool, top: int | None) -> None:
    from textcat.io.formats.results import open_results
    from textcat.report.tables import draw_table
    from textcat.tasks.inspect import TERM_COLUMNS, list_terms

    rows = list_terms(run.source, run.typed, run.seed, top)
    if as_json or not terminal_width(output):
        with open_results(output, TERM_COLUMNS, as_json=as_json, live=False) as table:
            table.write(rows)
        return
    shown = rows[: top or _TERMS_ON_A_TERMINAL]
    click.echo("\n".join(draw_table(TERM_COLUMNS, shown)))
    if len(shown) < len(rows):
        log.info("These are %s of %s terms; --top N or -o FILE gives more.", len(shown), f"{len(rows):,}")
