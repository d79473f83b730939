"""`evaluate --folds`: run one method or many over shared folds, and compare them."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from textcat.errors import UsageError
from textcat.evaluation.choices import Choice, Replay, datasets_for
from textcat.evaluation.evidence import Evidence
from textcat.evaluation.figures import Figures, class_figures
from textcat.evaluation.folds import Tested, gather, make_folds, probabilities, run_fold
from textcat.io.read.reader import Documents, MatrixInput
from textcat.metrics.classes import Floats, Outcomes, overall_scores
from textcat.metrics.significance import corrected_t_test
from textcat.model.answers import Answers
from textcat.model.dataset import Dataset
from textcat.model.fit import recipe_for
from textcat.model.folds import Fold
from textcat.model.models import RuleModel
from textcat.model.predict import apply_rules
from textcat.model.rules import NO_RULES, require_raw, rules_alone
from textcat.notices import progress
from textcat.options.evaluation import FoldOptions
from textcat.options.run import TuneOptions
from textcat.options.spec import build
from textcat.runtime.parallel import parallel_map


@dataclass(frozen=True, eq=False)
class Trial:
    choice: Choice
    dataset: Dataset
    folds: list[Fold]
    tested: list[Tested]
    ruled: Answers | None
    """The answers of the rules, which go first."""

    def fold_scores(self) -> dict[str, Floats]:
        """Each metric, fold by fold."""
        truths, labels = self.dataset.counts.labels, self._after_rules(gather(self.folds, self.tested)).labels
        tests = [fold.test.tolist() for fold in self.folds]
        scores = [overall_scores(Outcomes.of([truths[n] for n in t], [labels[n] for n in t])) for t in tests]
        return {name: np.array([each[name] for each in scores]) for name in scores[0]}

    def evidence(self, texts: list[str] | None) -> Evidence:
        """Every document's held-out answer, with a calibrated score."""
        counts, answers, of_truth = self.dataset.counts, gather(self.folds, self.tested), None
        if not counts.targets.multilabel:
            of_answer, of_truth = probabilities(self.folds, self.tested, counts.targets)
            answers = answers._replace(scores=[(score,) for score in of_answer.tolist()])
        labels, scores, *_ = self._after_rules(answers)
        return Evidence(
            *(self.dataset.name, counts.ids, counts.labels, labels, scores, texts),
            several_answers=counts.targets.multilabel,
            truth_scores=None if of_truth is None else of_truth.tolist(),
        )

    def _after_rules(self, answers: Answers) -> Answers:
        for n, labels in enumerate(self.ruled.labels if self.ruled else ()):
            if labels:
                answers.labels[n], answers.scores[n] = labels, (1.0,)
        return answers


def run_trials(
    replay: Replay, choices: list[Choice], rules: str | None, count: int, seed: int
) -> Iterator[Trial]:
    """`rules` is the path of a rules file, and `count` the number of folds."""
    source = None if rules is None else rules_alone(rules, {}).source
    folds: list[Fold] = []
    for dataset, group in datasets_for(replay, choices):
        dataset.require_labels("--folds needs")
        folds, ruled, start = folds or make_folds(dataset, count, seed), None, time.thread_time()
        if source is not None:
            ruled = _no_answers(len(dataset.counts))
            apply_rules(RuleModel(dataset.recipe, source), replay.texts or [], ruled)
        seconds = (time.thread_time() - start) / count
        for choice in group:
            if choice.rules_only:
                silence = [Tested(_no_answers(len(fold.test)), None, seconds) for fold in folds]
                yield Trial(choice, dataset, folds, silence, ruled)
        for choice, tested in _learn(dataset, [each for each in group if not each.rules_only], folds, seed):
            yield Trial(choice, dataset, folds, tested, ruled)


def _learn(
    dataset: Dataset, choices: list[Choice], folds: list[Fold], seed: int
) -> Iterator[tuple[Choice, list[Tested]]]:
    """Rows share each fold's space, unless each tunes its own."""
    for choice in choices:
        recipe_for(dataset, choice.typed)  # refuses what cannot work, before any fold runs
    shared = choices and not build(TuneOptions, choices[0].typed).tune
    for sharing in [choices] if shared else [[choice] for choice in choices]:
        work = partial(run_fold, dataset.unfitted(), [choice.typed for choice in sharing], seed)
        by_fold = list(progress(parallel_map(work, folds, portable=True), "folds", len(folds)))
        yield from zip(sharing, map(list, zip(*by_fold, strict=True)), strict=True)


def _no_answers(count: int) -> Answers:
    return Answers([()] * count, [(0.0,)] * count)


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
