import click

from textcat.cli.common import PATH, Run, command, output_option, terminal_width
from textcat.io.write.names import MATRIX
from textcat.notices import log, plural
from textcat.options.features import FeatureOptions
from textcat.options.run import PresetOption, SchedulerOption, SeedOption
from textcat.options.text import TextOptions


@command(
    PresetOption,
    TextOptions,
    FeatureOptions,
    SeedOption,
    SchedulerOption,
    usual="-o --like --preset --encoder --ngrams --tf --idf "
    "--min-df --max-features --text-column --label-column --format",
)
@output_option("the .npz matrix, or a table for x.tsv, x.csv or x.xlsx", MATRIX)
@click.option(
    "--like", type=PATH, metavar="FILE", help="Use the columns and weights of this matrix or model."
)
def vectorize(run: Run, output: str | None, like: str | None) -> None:
    """Turn documents into a weighted sparse matrix.

    \b
      textcat vectorize mail/ -o train.npz
      textcat vectorize held-out/ --like train.npz -o test.npz
      textcat vectorize sentences.txt --format lines -o weights.tsv

    A table has the columns id, term, count and weight. A terminal shows a small corpus as documents by terms.
    """
    from textcat.io.formats.results import open_results
    from textcat.io.write.sink import stage_output
    from textcat.io.write.tables import format_of
    from textcat.model.matrices import save_matrix
    from textcat.report.inspection import render_weights
    from textcat.tasks import vectorize as task

    run.check_outputs(output, also_read=[like])
    counts, recipe, fitted = task.vectorize(run.source, run.typed, like, run.seed)
    if width := terminal_width(output):
        click.echo(render_weights(fitted, width))
    elif format_of(output):
        with open_results(output, task.COLUMNS, live=False) as table:
            for rows in task.term_rows(fitted):
                table.write(rows)
    else:
        with stage_output(output, binary=True) as file:
            save_matrix(counts, recipe, fitted, file)
    log.info("Vectorized %s into %s.", plural(len(counts), "document"), plural(fitted.space.width, "column"))
