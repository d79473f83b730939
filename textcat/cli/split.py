import os
from itertools import chain

import click

from textcat.cli.common import PATH, Run, command
from textcat.errors import InputError
from textcat.notices import log, plural
from textcat.options.evaluation import SplitOptions
from textcat.options.run import SeedOption
from textcat.options.spec import build


@command(SplitOptions, SeedOption)
@click.option("--train", type=PATH, required=True, help="Write the documents to train on here.")
@click.option("--test", type=PATH, required=True, help="Write the held-out documents here.")
def split(run: Run, train: str, test: str) -> None:
    """Hold out a share of every class, in the input's own format.

    \b
      textcat split mail/ --train train/ --test held-out/
      textcat split tickets.csv --train train.csv --test test.csv --test-size 0.3

    Identical texts stay on one side.
    """
    from textcat.io.read.reader import Documents, open_input
    from textcat.io.write.subsets import write_subsets
    from textcat.tasks.split import hold_out

    run.check_outputs(train, test)
    opened = open_input(run.source, origins=True)
    if not isinstance(opened, Documents):
        raise InputError(f"{opened.name} is a matrix; split the documents, or use evaluate --folds")
    documents, size = list(chain.from_iterable(opened.batches())), build(SplitOptions, run.typed).test_size
    kept, held = hold_out(documents, opened.name, size, run.seed, opened.label_hint)
    write_subsets(opened, [(train, kept), (test, held)])
    encoding = run.source.options.encoding
    if encoding != "utf-8" and opened.recipe is None and not os.path.isdir(train):
        log.warning("the parts are written as UTF-8, not %s; read them without --encoding", encoding)
    log.info("Wrote %s to %s and %s to %s.", plural(len(kept), "document"), train, f"{len(held):,}", test)
