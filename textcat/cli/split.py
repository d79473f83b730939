import click

from textcat.cli.common import Output, Run, command
from textcat.errors import InputError
from textcat.io.write.names import PART
from textcat.notices import log, plural
from textcat.options.evaluation import SplitColumns, SplitOptions
from textcat.options.run import SeedOption


@command(
    SplitOptions,
    SplitColumns,
    SeedOption,
    usual="--train --test --test-size --group-column --time-column --seed --text-column "
    "--label-column --encoding",
)
@click.option("--train", type=Output(PART), required=True, help="Write the documents to train on here.")
@click.option("--test", type=Output(PART), required=True, help="Write the held-out documents here.")
def split(run: Run, train: str, test: str) -> None:
    """Hold out a share of every class, in the input's own format.

    \b
      textcat split mail/ --train train/ --test held-out/
      textcat split tickets.csv --train train.csv --test test.csv --test-size 0.3
      textcat split tickets.csv --train train.csv --test test.csv --time-column opened

    Copies and near-copies of a text stay on one side.
    """
    from textcat.io.read.reader import Documents, open_input
    from textcat.io.write.subsets import write_subsets
    from textcat.tasks.split import split_documents

    run.check_outputs(train, test)
    opened = open_input(run.source, origins=True)
    if not isinstance(opened, Documents):
        raise InputError(f"{opened.name} is a matrix; split the documents, or use evaluate --folds")
    kept, held = split_documents(opened, run.typed)
    write_subsets(opened, [(train, kept), (test, held)], recoded=run.source.options.encoding != "utf-8")
    log.info("Wrote %s to %s and %s to %s.", plural(len(kept), "document"), train, f"{len(held):,}", test)
