"""`evaluate --folds`: one method or many, on shared folds."""

from typing import NamedTuple

from textcat.corpus.reader import Documents, MatrixInput
from textcat.errors import UsageError
from textcat.evaluation.choices import Choice
from textcat.evaluation.datasets import Replay
from textcat.evaluation.evidence import Evidence
from textcat.evaluation.figures import Figures, class_figures
from textcat.evaluation.learning import NO_RULES, require_raw
from textcat.evaluation.trials import run_trials
from textcat.metrics.outcomes import Floats
from textcat.metrics.significance import corrected_t_test
from textcat.options.evaluation import FoldOptions
from textcat.options.run import TuneOptions
from textcat.options.spec import build


class Row(NamedTuple):
    choice: Choice
    scores: dict[str, Floats]
    """Each metric, fold by fold."""
    seconds: float


def cross_validate(
    opened: Documents | MatrixInput, choices: list[Choice], rules: str | None, seed: int
) -> tuple[Evidence, Figures]:
    """The best row's held-out answers and figures; with several rows, the figures hold the comparison."""
    options = build(FoldOptions, choices[0].typed)
    _check(opened, choices, rules, options)
    replay, rows, best = Replay(opened), [], None
    for trial in run_trials(replay, choices, rules, options.folds or 0, seed):
        multilabel = trial.dataset.counts.targets.multilabel
        metric = options.compare_by or ("micro_f1" if multilabel else "accuracy")
        if metric == "precision_at_1" and not multilabel:
            raise UsageError("--compare-by precision_at_1 needs documents with several labels; use accuracy")
        rows.append(Row(trial.choice, trial.fold_scores(), sum(each.seconds for each in trial.tested)))
        merit = rows[-1].scores[metric].mean(), -choices.index(trial.choice)
        if best is None or merit > best[0]:
            best = merit, rows[-1], trial
    assert best is not None
    _, winner, trial = best
    evidence = trial.evidence(replay.texts)
    figures = class_figures(evidence, {name: float(each.mean()) for name, each in winner.scores.items()})
    shown = [name for name in winner.scores if name in figures]
    figures |= {"folds": options.folds, **_spread(winner, shown)}
    if len(rows) > 1:
        rows.sort(key=lambda row: choices.index(row.choice))
        figures |= {"compared_by": metric, "best": winner.choice.name}
        figures["comparison"] = [_compared(row, winner, metric, shown) for row in rows]
    return evidence, figures


def _check(
    opened: Documents | MatrixInput, choices: list[Choice], rules: str | None, options: FoldOptions
) -> None:
    if rules is not None:
        require_raw(opened)
    elif any(choice.rules_only for choice in choices):
        raise UsageError(NO_RULES)
    if options.compare_by and len(choices) == 1:
        raise UsageError("--compare-by does nothing without a comma list, such as --classifier nb,svm")
    if build(TuneOptions, choices[0].typed).tune and all(choice.rules_only for choice in choices):
        raise UsageError("--tune does nothing for rules alone")


def _spread(row: Row, metrics: list[str]) -> Figures:
    return {
        "std": {name: float(row.scores[name].std(ddof=1)) for name in metrics},
        "per_fold": {name: row.scores[name].tolist() for name in metrics},
    }


def _compared(row: Row, best: Row, metric: str, metrics: list[str]) -> Figures:
    return {
        "name": row.choice.name,
        "options": {declared.name: value for declared, value in row.choice.varied.items()},
        "best": row is best,
        **{name: float(row.scores[name].mean()) for name in metrics},
        "p_value": None if row is best else corrected_t_test(row.scores[metric], best.scores[metric]),
        "seconds": round(row.seconds, 3),
        **_spread(row, metrics),
    }
