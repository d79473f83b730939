import click

from textcat.cli.common import PATH, Run, command, json_option, output_option
from textcat.errors import UsageError
from textcat.io.write.names import TABLE
from textcat.notices import log, plural
from textcat.options.features import FeatureOptions
from textcat.options.run import PresetOption, SchedulerOption, SeedOption
from textcat.options.similar import SimilarOptions
from textcat.options.spec import build
from textcat.options.text import TextOptions

TEXT_WIDTH = 80


@command(
    SimilarOptions,
    PresetOption,
    TextOptions,
    FeatureOptions,
    SeedOption,
    SchedulerOption,
    usual="-o --groups --top --query --min-score --encoder --json --text-column --format --encoding",
)
@click.option(
    "--query",
    type=PATH,
    multiple=True,
    metavar="INPUT",
    help="Find the neighbours of these documents instead.",
)
@output_option("the table: TSV, or as x.csv or x.xlsx", TABLE)
@json_option
def similar(run: Run, query: tuple[str, ...], output: str | None, as_json: bool) -> None:
    """Find nearest documents, or sets of near-duplicates.

    \b
      textcat similar mail/ --top 3
      textcat similar mail/ --query new.txt
      textcat similar mail/ --groups
    """
    from textcat.io.formats.results import open_results
    from textcat.io.read.reader import Documents, open_input
    from textcat.report.tables import start_of
    from textcat.tasks.similar import (
        RowBatches,
        fit_for_comparing,
        group_rows,
        neighbor_rows,
        query_source,
        read_for_comparing,
    )

    options, source = build(SimilarOptions, run.typed), run.source
    if query and options.groups:
        raise UsageError("--query does nothing with --groups; give both sets of documents as INPUT")
    if "-" in query and "-" in (source.paths or "-"):
        raise UsageError("standard input can be read only once; give INPUT or --query as a path")
    run.check_outputs(output, also_read=query)
    opened = open_input(source, any_tree=True, compares=True)
    asking = open_input(query_source(query, source), any_tree=True) if query else None
    dataset, starts = read_for_comparing(opened, run.typed, options)
    fitted = fit_for_comparing(dataset, run.typed, run.seed, queried=bool(query))
    if options.groups:
        columns, groups = ["id", "group", "score", "text"], group_rows(dataset, fitted, starts, options)
        table: RowBatches = ([(*row, start_of(text, TEXT_WIDTH)) for *row, text in rows] for rows in groups)
    else:
        columns, table = ["id", "neighbor", "score"], neighbor_rows(dataset, fitted, asking, options)
    live, written = isinstance(asking, Documents) and asking.live, 0
    with open_results(output, columns, as_json=as_json, live=live) as results:
        for rows in table:
            results.write(rows)
            written += len(rows)
        results.write_header_if_empty()
    log.info("Found %s.", plural(written, "grouped document" if options.groups else "pair"))
