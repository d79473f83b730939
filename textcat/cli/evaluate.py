from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

import click

from textcat.cli.common import PATH, Output, Run, command, json_option, output_option
from textcat.errors import UsageError
from textcat.io.write.names import PAGE, TABLE
from textcat.options.evaluation import DRIFT_METRICS, LISTED, FoldOptions, GateOptions, SplitColumns
from textcat.options.features import MovedEncoderOption
from textcat.options.learning import ExtrasOptions
from textcat.options.run import SchedulerOption, SeedOption, TuneOptions
from textcat.options.spec import build, options_of

if TYPE_CHECKING:
    from textcat.cli.evaluation_files import Outputs
    from textcat.model.models import Model


@command(
    FoldOptions,
    ExtrasOptions,
    SplitColumns,
    GateOptions,
    *LISTED,
    TuneOptions,
    SeedOption,
    SchedulerOption,
    lists=LISTED,
    usual="--model --folds --drift --fail-under --baseline --report --errors "
    "--labels --group-column --time-column -o --json",
    trains=True,
)
@output_option("the figures, as a table for x.csv or x.xlsx", TABLE)
@json_option
@click.option("--model", type=PATH, metavar="FILE", help="Test this model on labelled INPUT.")
@click.option("--drift", is_flag=True, help="Compare unlabelled INPUT with what --model was trained on.")
@click.option("--baseline", type=PATH, metavar="MODEL", help="Exit 3 if --model is significantly worse.")
@click.option("--truth", type=PATH, metavar="INPUT", help="Take the true labels from here, by id.")
@click.option("--errors", type=Output(TABLE), metavar="FILE", help="List the errors, most confident first.")
@click.option("--report", type=Output(PAGE), metavar="FILE", help="Write a self-contained HTML page.")
@click.option("--rules", type=PATH, metavar="FILE", help="With --folds, rules that answer first.")
def evaluate(
    run: Run,
    output: str | None,
    as_json: bool,
    model: str | None,
    drift: bool,
    baseline: str | None,
    truth: str | None,
    errors: str | None,
    report: str | None,
    rules: str | None,
) -> None:
    """Score answers, test a model, compare methods, or check for drift.

    \b
      textcat predict model.joblib held-out/ | textcat evaluate --fail-under macro_f1=0.85
      textcat evaluate held-out/ --model new.joblib --baseline old.joblib --report report.html
      textcat evaluate this-week.csv --model live.joblib --drift --fail-under familiar=0.9
      textcat evaluate mail/ --folds 10 --classifier nb,knn,svm --tf raw,log
      textcat evaluate tickets.csv --folds 5 --group-column customer

    With --folds, the options of train apply, and take comma lists.
    """
    from textcat.cli.evaluation_files import Outputs, write_evaluation
    from textcat.evaluation.figures import require_metric
    from textcat.evaluation.gates import enforce
    from textcat.io.read.reader import Documents, open_input
    from textcat.model.models import load_model
    from textcat.tasks.evaluate import judge_model, judge_results, read_truth

    if drift:
        _check_drift_usage(run, model, {"--baseline": baseline, "--truth": truth, "--errors": errors})
    _check_usage(run, model, baseline, truth, rules)
    run.check_outputs(
        output, errors, report, also_read=[model, baseline, truth, rules, *run.typed.get("unlabelled", ())]
    )
    source, gates = run.source, build(GateOptions, run.typed)
    loaded = None if model is None else load_model(model, build(MovedEncoderOption, run.typed).encoder)
    if drift and model is not None and loaded is not None:
        _drift(run, loaded, model, gates, Outputs(output, as_json, errors, report))
        return
    labels = None if truth is None else read_truth(run.source_of(truth))
    if "folds" in run.typed:
        from textcat.evaluation.choices import choices_of
        from textcat.evaluation.crossvalidation import cross_validate
        from textcat.tasks.extras import matrix_with_extras, read_extras, with_extras

        choices = choices_of(run.typed)
        opened = open_input(source, origins=build(SplitColumns, run.typed).given)
        extras = read_extras(run.typed, source)
        opened = with_extras(opened, extras) if isinstance(opened, Documents) else opened
        extend = partial(matrix_with_extras, extras=extras)
        evidence, figures = cross_validate(opened, choices, rules, run.seed, extend)
    elif model is not None and loaded is not None:
        with_texts = bool(errors or report)
        evidence, figures = judge_model(loaded, model, source, labels, baseline, gates, with_texts=with_texts)
    else:
        evidence, figures = judge_results(source, labels)
    for floor in gates.floors:
        require_metric(figures, floor.metric, "--fail-under")
    with suppress(BrokenPipeError):  # a reader that stops early must not turn a missed check into a pass
        write_evaluation(evidence, figures, loaded, Outputs(output, as_json, errors, report))
    enforce(figures, gates.floors)


def _drift(run: Run, model: Model, path: str, gates: GateOptions, to: Outputs) -> None:
    from textcat.cli.evaluation_files import write_drift
    from textcat.evaluation.gates import enforce
    from textcat.tasks.drift import examine

    found = examine(model, path, run.open_for_answers(model.recipe, origins=False), run.seed)
    unknown = found.figures["in_training"]["estimated_accuracy"] is None
    if unknown and any(floor.metric == "estimated_accuracy" for floor in gates.floors):
        raise UsageError(
            f"--fail-under: {path} has no held-out accuracy to estimate from; "
            "label the random rows of a sheet from textcat sample, and train again"
        )
    with suppress(BrokenPipeError):
        write_drift(found, to)
    enforce(found.figures, gates.floors)


def _check_drift_usage(run: Run, model: str | None, others: dict[str, str | None]) -> None:
    if model is None:
        raise UsageError("--drift needs --model, the model whose training documents INPUT is compared with")
    for flag, value in others.items():
        if value is not None:
            raise UsageError(f"{flag} does nothing with --drift, which reads no labels")
    for floor in build(GateOptions, run.typed).floors:
        if floor.metric not in DRIFT_METRICS:
            raise UsageError(
                f"--fail-under: --drift has no {floor.metric}; choose from {', '.join(DRIFT_METRICS)}"
            )


def _check_usage(
    run: Run, model: str | None, baseline: str | None, truth: str | None, rules: str | None
) -> None:
    if baseline is not None and model is None:
        raise UsageError("--baseline needs --model, the model that is to replace it")
    if baseline is None and "allow_missing_baseline" in run.typed:
        raise UsageError("--allow-missing-baseline does nothing without --baseline")
    if truth == "-" and "-" in (run.paths or "-"):
        raise UsageError("standard input can be read only once")
    if "folds" not in run.typed:
        for declared in options_of(*LISTED, FoldOptions, ExtrasOptions, SplitColumns, TuneOptions):
            if declared.name in run.typed and not (declared.name == "encoder" and model is not None):
                raise UsageError(f"{declared.flag} does nothing without --folds")
        if rules is not None:
            raise UsageError(
                "--rules does nothing without --folds; train a model with them, and give --model"
            )
    elif model is not None:
        raise UsageError("--model tests a saved model and --folds trains new ones; give one of the two")
    elif truth is not None:
        raise UsageError("--truth does nothing with --folds; give labelled INPUT, or --labels FILE")
