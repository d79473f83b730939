from dataclasses import replace

import click

from textcat.cli.common import PATH, Run, command, json_option, output_option
from textcat.errors import UsageError
from textcat.io.write.names import SHEET
from textcat.notices import log, plural
from textcat.options.features import FeatureOptions
from textcat.options.learning import ExtrasOptions
from textcat.options.run import PresetOption, SeedOption
from textcat.options.sampling import SampleOptions
from textcat.options.text import TextOptions


@command(
    SampleOptions,
    ExtrasOptions,
    PresetOption,
    TextOptions,
    FeatureOptions,
    SeedOption,
    usual="-o -n --labels --classes --encoder --random-share --json "
    "--text-column --label-column --format --encoding",
    trains=True,
)
@output_option("the sheet, in the format that its name asks for", SHEET)
@json_option
@click.option(
    "--documents", type=PATH, metavar="INPUT", help="For a matrix or terms, the original rows to show."
)
def sample(run: Run, output: str | None, as_json: bool, documents: str | None) -> None:
    """Choose the documents that are most worth labelling, and write them as a sheet to fill in.

    \b
      textcat sample tickets.xlsx -n 100 -o first.xlsx
      textcat sample tickets.xlsx --labels first.xlsx -n 100 -o second.xlsx
      textcat train tickets.xlsx --labels first.xlsx --labels second.xlsx -o model.joblib

    The first sheet covers the corpus. Once there are labels or --classes, it picks varied documents that the
    model is unsure of. The rows marked random tell evaluate --folds how good the model is.
    """
    from textcat.io.read.reader import open_input
    from textcat.io.read.sheets import RANDOM
    from textcat.io.write.sheets import refuse_filled_sheet, write_sheet
    from textcat.tasks.extras import read_extras
    from textcat.tasks.sample import choose

    run.check_outputs(output, also_read=[documents, *run.typed.get("unlabelled", ())])
    source, shown = run.source, None
    refuse_filled_sheet(output, source.options)
    if documents == "-" and "-" in (run.paths or "-"):
        raise UsageError("standard input can be read only once")
    if documents is not None:
        shown = open_input(replace(source, paths=(documents,)), origins=True)
    chosen = choose(
        open_input(source, origins=True, compares=True), run.typed, read_extras(run.typed, source), shown
    )
    write_sheet(output, *chosen, source.options, as_json=as_json)
    drawn = sum(row.why == RANDOM for row in chosen.rows)
    log.info("Chose %s to label, %s of them at random.", plural(len(chosen.rows), "document"), f"{drawn:,}")
