import logging
import os
import stat
from typing import TYPE_CHECKING

import click

from textcat.cli.common import PATH, Run, command, output_option
from textcat.io.write.names import MODEL
from textcat.notices import log, plural
from textcat.options.classifier import ClassifierOptions, method_of
from textcat.options.features import FeatureOptions
from textcat.options.learning import ExtrasOptions
from textcat.options.run import PresetOption, SchedulerOption, SeedOption, TuneOptions
from textcat.options.text import TextOptions

if TYPE_CHECKING:
    from textcat.model.models import Model


@command(
    ExtrasOptions,
    ClassifierOptions,
    TuneOptions,
    PresetOption,
    TextOptions,
    FeatureOptions,
    SeedOption,
    SchedulerOption,
    usual="-o --labels --classes --unlabelled --encoder --classifier --class-weight "
    "--tune --text-column --label-column --encoding --seed",
    trains=True,
)
@output_option("the model", MODEL, required=True)
@click.option("--rules", type=PATH, metavar="FILE", help="Rules that answer first; without INPUT, alone.")
def train(run: Run, output: str, rules: str | None) -> None:
    """Learn a classifier from documents or a matrix, labelled in whole or in part.

    \b
      textcat train mail/ -o model.joblib
      textcat train train.npz --classifier knn -k 10 -o model.joblib
      textcat train tickets.xlsx --classes teams.txt --encoder minilm -o model.joblib
      textcat train tickets.csv --tune -o model.joblib

    On raw text the preset is accurate, which chooses features and parameters by the corpus. inspect shows
    what it chose.
    """
    from textcat.io.read.reader import Documents, open_input
    from textcat.io.read.source import Part
    from textcat.io.write.atomic import is_direct
    from textcat.model.models import FittedModel, save_model
    from textcat.model.rules import rules_alone
    from textcat.tasks.extras import read_extras
    from textcat.tasks.train import learn

    run.check_outputs(output, also_read=[rules, *run.typed.get("unlabelled", ())])
    model: Model
    unchosen = rules and "classifier" not in run.typed
    if not method_of(run.typed).learns or (unchosen and not run.paths and not _input_is_piped()):
        run.refuse(TuneOptions, ExtrasOptions, because="for rules alone")
        model = rules_alone(rules, run.typed, open_input(run.source) if run.paths else None)
    else:
        without_input = (
            "classes" in run.typed and not run.paths and ("unlabelled" in run.typed or not _input_is_piped())
        )
        source = run.source_of(os.devnull) if without_input else run.source
        opened = Documents("the classes", Part([])) if without_input else open_input(source)
        model = learn(opened, run.typed, rules, read_extras(run.typed, source))
    save_model(model, output)
    if "tune" in run.typed:
        from textcat.evaluation.axes import as_options

        click.echo(as_options(model.recipe, run.typed), err=is_direct(output))
    columns = f" and {plural(model.space.width, 'column')}" if isinstance(model, FittedModel) else ""
    log.info("Saved a model of %s%s to %s.", plural(len(model.classes), "class"), columns, output)
    if log.isEnabledFor(logging.INFO):
        _show_card(model)


def _show_card(model: Model) -> None:
    from textcat.report.card import held_out_lines
    from textcat.tasks.inspect import card_of

    if card := card_of(model):
        log.info("%s", "\n".join(held_out_lines(card, multilabel=model.multilabel, rules=bool(model.rules))))


def _input_is_piped() -> bool:
    """Whether standard input is a file with something in it, or a pipe that does not end at once."""
    import select

    status = os.fstat(0)
    if not stat.S_ISFIFO(status.st_mode):
        return stat.S_ISREG(status.st_mode) and status.st_size > 0
    waiting = select.poll()
    waiting.register(0, select.POLLIN)
    return bool(waiting.poll()[0][1] & select.POLLIN)
