"""One fold's work: learn everything from its training documents, and answer for the rest."""

import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from textcat.classify.calibration import Softmax
from textcat.data.counts import Counts
from textcat.data.document import Labels
from textcat.data.recipe import Recipe
from textcat.data.scores import Decisions
from textcat.data.sparse import Index
from textcat.io.formats.results import MOST_SCORES
from textcat.metrics.classes import Floats
from textcat.model.answers import Answers, answer_scores, best_labels
from textcat.model.calibrate import decide_fold
from textcat.model.dataset import Dataset
from textcat.model.familiarity import Familiarity, discounted, margins_of, trust
from textcat.model.fingerprints import fingerprints
from textcat.model.fit import recipe_for
from textcat.model.folds import MOST_HELD_OUT, FittedFold, Fold
from textcat.options.classifier import ClassifierOptions
from textcat.options.presets import MANY_CLASSES
from textcat.options.run import AnswerOptions, TuneOptions
from textcat.options.spec import Typed, build
from textcat.runtime.native.kernel import F32x2


class Plan(NamedTuple):
    """What all folds share."""

    classes: list[str]
    seed: int
    keeps_scores: bool
    """Whether there is room for every class's score for every document."""
    pooled: bool
    """Whether the folds calibrate each other, which spares each of them a second fit."""

    @staticmethod
    def of(counts: Counts, seed: int, *, by_time: bool) -> Plan:
        targets = counts.targets
        room = len(counts) * len(targets.classes) <= MOST_SCORES and len(targets.classes) <= MANY_CLASSES
        return Plan(targets.classes, seed, room, room and not targets.multilabel and not by_time)


class Tested(NamedTuple):
    """A method's answers for a fold's test documents."""

    answers: Answers
    ranked: list[Labels]
    seconds: float
    scores: F32x2 | None = None
    """For all the corpus's classes, where the plan keeps them."""
    raw: F32x2 | None = None
    """Instead, while they wait for `calibrate_together`: uncalibrated, and -inf for a class not met."""

    @staticmethod
    def constant(labels: Labels, count: int, plan: Plan, seconds: float = 0.0) -> Tested:
        """The same answer for every document, with a score of 0."""
        scores = np.zeros((count, len(plan.classes)), np.float32) if plan.keeps_scores else None
        return Tested(Answers([labels] * count, [(0.0,)] * count), [labels] * count, seconds, scores)


def run_fold(dataset: Dataset, choices: Sequence[Typed], plan: Plan, fold: Fold) -> list[Tested]:
    """Test each choice on one fold. They differ in their classifier only, so they share a space."""
    start = time.thread_time()
    training, test = dataset.take(fold.train), dataset.counts.take(fold.test)
    if not (met := training.counts.targets).classes or len(met.classes) + met.some_have_none < 2:
        return [Tested.constant(tuple(met.classes), len(test), plan) for _ in choices]
    if (tuning := build(TuneOptions, choices[0])).tune:
        from textcat.evaluation.tuning import tune

        (typed,) = choices
        training, typed = tune(training, typed, tuning.time_budget, plan.seed)
        choices = [typed]
    fitted = FittedFold(training, test, plan.seed)
    for typed in choices:  # now, so that the first method alone does not pay for the rows
        fitted.rows(build(ClassifierOptions, typed))
    learned = fitted.fitted.counts
    margins = margins_of(Familiarity.fit(learned, fingerprints(learned.matrix)), fitted.test)
    shared = time.thread_time() - start
    return [_test(fitted, margins, recipe_for(training, typed), plan, shared) for typed in choices]


def _test(fold: FittedFold, margins: Floats, recipe: Recipe, plan: Plan, seconds: float) -> Tested:
    """Fit and answer as `train` and `predict` would. `seconds` have gone into the fold already."""
    assert recipe.classifier is not None
    start, met, options = time.thread_time(), fold.training.counts.targets.classes, recipe.classifier
    raw, curve = decide_fold(fold, options, plan.seed, with_curve=not plan.pooled)
    answers, scores = answer_scores(
        curve.apply(raw),
        margins,
        fold.test.has_words(),
        met,
        curve.threshold,
        options.min_labels,
        AnswerOptions(),
    )
    tested = Tested(answers, best_labels(met, scores), seconds + time.thread_time() - start)
    if plan.pooled:
        return tested._replace(raw=fold.widen(raw, plan.classes).values)
    return (
        tested._replace(scores=fold.widen(Decisions(scores.shown), plan.classes).values.clip(0))
        if plan.keeps_scores
        else tested
    )


def calibrate_together(folds: Sequence[Fold], tested: Sequence[Tested], truth: Index) -> list[Tested]:
    """Calibrate the odd folds on the even folds' held-out scores, and the reverse. No label changes."""
    curves = [_fit(folds[half::2], tested[half::2], truth) for half in (1, 0)]
    return [_calibrated(each, curves[n % 2]) for n, each in enumerate(tested)]


def _calibrated(tested: Tested, curve: Softmax) -> Tested:
    if tested.raw is None or tested.answers.margins is None:
        return tested
    met, shown = np.isfinite(tested.raw).any(axis=0), np.zeros_like(tested.raw)
    plain = curve.apply(Decisions(tested.raw[:, met]))
    shown[:, met] = discounted(plain, trust(tested.answers.margins), multilabel=False).shown
    of_answer = shown.max(axis=1) * (np.ravel(tested.answers.scores) > 0)
    answers = tested.answers._replace(scores=[(score,) for score in of_answer.tolist()])
    return tested._replace(answers=answers, scores=shown, raw=None)


def _fit(folds: Sequence[Fold], tested: Sequence[Tested], truth: Index) -> Softmax:
    scored = [(fold.test, each.raw) for fold, each in zip(folds, tested, strict=True) if each.raw is not None]
    if not scored:
        return Softmax()
    step = -(-sum(len(rows) for rows, _ in scored) // MOST_HELD_OUT)
    return Softmax.fit(
        Decisions(np.concatenate([raw[::step] for _, raw in scored])),
        np.concatenate([truth[rows[::step]] for rows, _ in scored]),
    )
