import logging
from contextlib import ExitStack, suppress

import click

from textcat.cli.common import (
    Output,
    Run,
    command,
    copy_to_option,
    json_option,
    keep_columns_option,
    output_option,
)
from textcat.errors import UsageError
from textcat.io.write.names import MODEL, PAGE, TABLE
from textcat.notices import log
from textcat.options.cluster import ClusterOptions
from textcat.options.features import FeatureOptions
from textcat.options.run import AnswerOptions, PresetOption, SchedulerOption, SeedOption
from textcat.options.text import TextOptions


@command(
    ClusterOptions,
    PresetOption,
    TextOptions,
    FeatureOptions,
    SeedOption,
    SchedulerOption,
    usual="-o -k --encoder --method --keep-columns --copy-to --save-model "
    "--report --json --text-column --format --encoding",
)
@output_option("each document's cluster: TSV, or as x.csv or x.xlsx", TABLE)
@json_option
@keep_columns_option
@copy_to_option("a folder for each cluster")
@click.option(
    "--save-model", type=Output(MODEL), metavar="FILE", help="Save the clusters, for predict and inspect."
)
@click.option("--report", type=Output(PAGE), metavar="FILE", help="Write a self-contained HTML page.")
def cluster(
    run: Run,
    output: str | None,
    as_json: bool,
    keep_columns: bool,
    copy_to: str | None,
    save_model: str | None,
    report: str | None,
) -> None:
    """Group documents by topic, and describe the groups.

    \b
      textcat cluster news/ -o clusters.tsv
      textcat cluster news/ -k 8 --save-model topics.joblib --copy-to sorted/
      textcat cluster labelled/ -k 5 | textcat evaluate
    """
    from textcat.io.formats.results import open_results
    from textcat.report.answers import AnswerTable
    from textcat.tasks import cluster as clustering

    run.check_outputs(output, copy_to, save_model, report)
    if output in (None, "-") and "-" in (save_model, report):
        raise UsageError("the clusters go to standard output; give -o FILE, or a file name in place of -")
    options, whole = clustering.cluster_options(run.typed), keep_columns or bool(copy_to)
    described = bool(copy_to or save_model or report) or log.isEnabledFor(logging.INFO)
    opened = run.open_for_answers(origins=whole, compares=True)
    dataset, excerpts, documents = clustering.read_input(
        opened, run.typed, excerpts=described, documents=whole
    )
    found = clustering.cluster(dataset, options, run.seed)
    labelled = any(dataset.counts.labels)
    table = AnswerTable("cluster", AnswerOptions(), labelled, one_row_each=True)
    with suppress(BrokenPipeError), ExitStack() as files:
        results = files.enter_context(
            open_results(output, table.columns, as_json=as_json, keep_columns=keep_columns, live=False)
        )
        if described:
            from textcat.cli.cluster_files import ClusterFiles, stage_files

            summary = stage_files(
                files, ClusterFiles(save_model, report, copy_to), found, excerpts, documents
            )
        with suppress(BrokenPipeError):  # a reader that stops early must not undo the other outputs
            for batch, answers in found.answered(documents):
                results.write(table.rows(batch, answers), batch)
    if described:
        log.info("%s", summary)
