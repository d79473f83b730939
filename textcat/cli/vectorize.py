import click

from textcat.cli.common import PATH, Run, command, output_option
from textcat.notices import log, plural
from textcat.options.features import FeatureOptions
from textcat.options.run import PresetOption, SchedulerOption, SeedOption
from textcat.options.text import TextOptions


@command(PresetOption, TextOptions, FeatureOptions, SeedOption, SchedulerOption)
@output_option("the .npz matrix")
@click.option(
    "--like", type=PATH, metavar="FILE", help="Use the columns and weights of this matrix or model."
)
def vectorize(run: Run, output: str | None, like: str | None) -> None:
    """Turn documents into a weighted sparse matrix.

    \b
      textcat vectorize mail/ -o train.npz
      textcat vectorize held-out/ --like train.npz -o test.npz
    """
    from textcat.io.read.reader import open_input
    from textcat.io.write.sink import stage_output
    from textcat.model.dataset import read_dataset
    from textcat.model.matrices import save_matrix
    from textcat.tasks.inputs import load_like

    run.check_outputs(output, also_read=[like])
    source = run.source
    with stage_output(output, binary=True) as file:
        if like is None:
            dataset = read_dataset(open_input(source), run.typed, "textbook")
            counts, recipe, fitted = dataset.counts, dataset.recipe, dataset.fit(run.seed)
        else:
            pattern = load_like(like)
            pattern.recipe.check_typed(run.typed, like)
            fitted = pattern.fitted(open_input(source))
            counts, recipe = fitted.counts, pattern.recipe
        matrix = save_matrix(counts, recipe, fitted, file)
    log.info("Vectorized %s into %s.", plural(len(matrix), "document"), plural(matrix.width, "column"))
