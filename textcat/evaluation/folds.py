"""One fold's work: learn everything from its training documents, and answer for the rest."""

import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from textcat.classify.calibration import Softmax
from textcat.data.counts import Targets
from textcat.data.recipe import Recipe
from textcat.data.sparse import Index
from textcat.errors import InputError
from textcat.metrics.classes import Floats
from textcat.model.answers import Answers, choose_labels
from textcat.model.dataset import Dataset
from textcat.model.fit import recipe_for
from textcat.model.folds import MOST_HELD_OUT, FittedFold, Fold, calibrate
from textcat.notices import log, plural, some
from textcat.numeric.splits import identical_rows, stratify
from textcat.options.classifier import ClassifierOptions
from textcat.options.run import AnswerOptions, TuneOptions
from textcat.options.spec import Typed, build
from textcat.runtime.native.kernel import F32x2


class Tested(NamedTuple):
    """A method's answers for a fold's test documents."""

    answers: Answers
    raw: F32x2 | None
    """A single-label method's uncalibrated scores for all the corpus's classes; -inf for one not met."""
    seconds: float


def make_folds(dataset: Dataset, count: int, seed: int) -> list[Fold]:
    targets, duplicates = dataset.counts.targets, identical_rows(dataset.counts.matrix)
    if (distinct := len(np.unique(duplicates))) < count:
        raise InputError(
            f"{dataset.name} has {plural(distinct, 'distinct document')}, too few for --folds {count}"
        )
    if small := [targets.classes[n] for n in np.flatnonzero(targets.sizes < count)]:
        log.warning(f"fewer documents than the {count} folds, so their figures are rough: {some(small, 10)}")
    parts = stratify(targets, duplicates, [1 / count] * count, seed)
    return [Fold(np.flatnonzero(parts != n), np.flatnonzero(parts == n)) for n in range(count)]


def run_fold(dataset: Dataset, choices: Sequence[Typed], seed: int, fold: Fold) -> list[Tested]:
    """Test each choice on one fold. They differ in their classifier only, so they share a space."""
    start, classes = time.thread_time(), dataset.counts.targets.classes
    training, test = dataset.take(fold.train), dataset.counts.take(fold.test)
    if len(met := training.counts.targets.classes) < 2:
        return [Tested(Answers([tuple(met)] * len(test), [(0.0,)] * len(test)), None, 0.0) for _ in choices]
    if (tuning := build(TuneOptions, choices[0])).tune:
        from textcat.evaluation.tuning import tune

        (typed,) = choices
        training, typed = tune(training, typed, tuning.time_budget, seed)
        choices = [typed]
    fitted, tested = FittedFold(training, test, seed), []
    for typed in choices:  # now, so that the first method alone does not pay for the rows
        fitted.rows(build(ClassifierOptions, typed))
    shared = time.thread_time() - start
    for typed in choices:
        start = time.thread_time()
        answers, raw = _answer(fitted, recipe_for(training, typed), classes, seed)
        tested.append(Tested(answers, raw, shared + time.thread_time() - start))
    return tested


def _answer(fold: FittedFold, recipe: Recipe, classes: list[str], seed: int) -> tuple[Answers, F32x2 | None]:
    """The answers and `Tested.raw`. Multi-label answers need thresholds, which are learned as in `train`."""
    assert recipe.classifier is not None
    targets, options = fold.training.counts.targets, recipe.classifier
    calibration = calibrate(fold.training, options, seed) if targets.multilabel else Softmax()
    raw = fold.scores(options)
    scores = calibration.apply(raw).only(fold.test.has_words())
    answers = choose_labels(
        scores, targets.classes, calibration.threshold, options.min_labels, AnswerOptions()
    )
    return answers, None if targets.multilabel else fold.widen(raw, classes)


def gather(folds: Sequence[Fold], tested: Sequence[Tested]) -> Answers:
    places = np.argsort(np.concatenate([fold.test for fold in folds])).tolist()
    labels = [labels for each in tested for labels in each.answers.labels]
    scores = [scores for each in tested for scores in each.answers.scores]
    return Answers([labels[n] for n in places], [scores[n] for n in places])


def probabilities(folds: Sequence[Fold], tested: Sequence[Tested], targets: Targets) -> tuple[Floats, Floats]:
    """Of each document's answer and of its true label, for one label a document.

    The odd folds are calibrated on the even folds' held-out scores, and the reverse, which takes no new fits.
    """
    truth = targets.members.indices
    halves = [_fit(folds[half::2], tested[half::2], truth) for half in (1, 0)]
    of_answer, of_truth = np.zeros(len(truth)), np.zeros(len(truth))
    for n, (fold, each) in enumerate(zip(folds, tested, strict=True)):
        if each.raw is not None:
            met, shown = np.isfinite(each.raw).any(axis=0), np.zeros_like(each.raw)
            shown[:, met] = halves[n % 2].apply(each.raw[:, met]).shown
            has_known_term = np.ravel(each.answers.scores) > 0
            of_answer[fold.test] = shown.max(axis=1) * has_known_term
            of_truth[fold.test] = shown[np.arange(len(shown)), truth[fold.test]]
    return of_answer, of_truth


def _fit(folds: Sequence[Fold], tested: Sequence[Tested], truth: Index) -> Softmax:
    scored = [(fold.test, each.raw) for fold, each in zip(folds, tested, strict=True) if each.raw is not None]
    if not scored:
        return Softmax()
    step = -(-sum(len(rows) for rows, _ in scored) // MOST_HELD_OUT)
    return Softmax.fit(
        np.concatenate([raw[::step] for _, raw in scored]),
        np.concatenate([truth[rows[::step]] for rows, _ in scored]),
    )
