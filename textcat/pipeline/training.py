"""Fit a classifier, and calibrate it on documents that a second fit never saw."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from textcat.classify.calibration import Softmax
from textcat.classify.classifier import Classifier
from textcat.classify.decider import Decider, Training
from textcat.classify.focus import Focused, column_scales, focus
from textcat.classify.thresholds import Thresholds
from textcat.counts import Counts, Targets
from textcat.errors import InputError, UsageError
from textcat.features.scores import class_concentration
from textcat.features.space import Fitted, fit_space
from textcat.native.kernel import F32x2
from textcat.notices import log, some
from textcat.options.classifier import CLASSIFIERS, ClassifierOptions
from textcat.options.features import FeatureOptions
from textcat.options.presets import classifier_defaults
from textcat.options.spec import Typed, build
from textcat.parallel import alongside, parallel_map
from textcat.pipeline.dataset import Dataset
from textcat.pipeline.model import Model, rows_for
from textcat.recipe import Recipe
from textcat.sparse import Index
from textcat.splits import deal, identical_rows

FOLDS = 5
ENOUGH_HELD_OUT = 1000
MOST_HELD_OUT = 4500
MOST_FOLD_DOCUMENTS = 100_000
_MANY_VALUES = 3_000_000
_PLENTY_PER_CLASS = 150
_TOO_MANY_FOR_TWO_FITS = 30_000_000
"""Values in the matrix, from which the two fits take turns so as to share memory."""


class Fold(NamedTuple):
    train: Index
    test: Index


def recipe_for(dataset: Dataset, typed: Typed) -> Recipe:
    """The dataset's recipe, with the classifier's options settled."""
    method = build(ClassifierOptions, typed).classifier
    if method in ("nb", "complement-nb") and dataset.features.signed:
        raise UsageError(
            f"{method} takes values as counts, but --representation {dataset.features.representation} "
            "gives negative ones; use svm, logistic, centroid or knn"
        )
    if "min_labels" in typed and not dataset.counts.targets.multilabel:
        raise UsageError(f"--min-labels does nothing: no document of {dataset.name} has two labels")
    defaults = classifier_defaults(dataset.recipe.preset, method, dataset.traits)
    return replace(dataset.recipe, classifier=build(ClassifierOptions, defaults, typed))


def train(dataset: Dataset, recipe: Recipe, seed: int) -> Model:
    """`recipe` comes from `recipe_for`."""
    dataset.require_labels()
    assert recipe.classifier is not None
    calibration: Callable[[], Softmax | Thresholds]
    calibration = partial(calibrate, dataset.counts, dataset.features, recipe.classifier, seed)
    if len(dataset.counts.matrix.data) < _TOO_MANY_FOR_TWO_FITS:
        calibration = alongside(calibration)
    fitted = dataset.fit(seed)
    decider = fit_decider(fitted, recipe.classifier, seed)
    return Model(recipe, fitted.space, Classifier(dataset.counts.targets.classes, decider, calibration()))


def warn_of_tiny_classes(targets: Targets) -> None:
    if not targets.multilabel and (tiny := np.flatnonzero(targets.sizes == 1).tolist()):
        names = some([targets.classes[n] for n in tiny])
        listed = any(mark in targets.classes[n] for n in tiny for mark in ",;|")
        hint = "; if these are several labels each, give --label-separator" if listed else ""
        log.warning("one document is too few to learn or calibrate a class well: %s%s", names, hint)


def fit_decider(fitted: Fitted, options: ClassifierOptions, seed: int) -> Decider:
    counts = fitted.counts
    method, rows = CLASSIFIERS[options.classifier].load(), rows_for(options, fitted.space, counts)
    if not options.focuses or not rows.sparse.width:
        return method.fit(Training(rows, counts.targets, counts.ids), options, seed)
    concentrations = class_concentration(rows.sparse, counts.targets)
    scales = column_scales(concentrations, rows.sparse.doc_freq, options.class_scaling)
    return Focused(
        scales, method.fit(Training(focus(rows, scales), counts.targets, counts.ids), options, seed)
    )


def score_held_out(
    fitted: Fitted, test: Counts, options: ClassifierOptions, classes: list[str], seed: int
) -> F32x2:
    """Uncalibrated scores of `test`, already narrowed, for `classes`; -inf for one that `fitted` lacks."""
    scores = fit_decider(fitted, options, seed).scores(rows_for(options, fitted.space, test))
    return for_all_classes(scores, fitted.counts.targets.classes, classes)


def for_all_classes(scores: F32x2, met: list[str], classes: list[str]) -> F32x2:
    """Widen a fold's scores from the classes that it `met` to the corpus's, with -inf for the rest."""
    known, widened = set(met), np.full((len(scores), len(classes)), -np.inf, np.float32)
    widened[:, [name in known for name in classes]] = scores
    return widened


def calibrate(
    counts: Counts, features: FeatureOptions, options: ClassifierOptions, seed: int
) -> Softmax | Thresholds:
    """A large corpus lends as little as a third of its documents: the curve hardly depends on how many."""
    plenty = len(counts) // (_PLENTY_PER_CLASS * len(counts.targets.classes))
    thinning = (
        min(3, plenty) if len(counts.matrix.data) > _MANY_VALUES and not counts.targets.multilabel else 1
    )
    folds = stratified_folds(counts, ENOUGH_HELD_OUT, seed, thinning)
    scored = parallel_map(partial(score_fold, counts, features, options, seed), folds, portable=True)
    return fit_calibration(counts.targets, *held_out(folds, scored, len(counts.targets.classes)))


def fit_calibration(targets: Targets, rows: Index, scores: F32x2) -> Softmax | Thresholds:
    if targets.multilabel:
        return Thresholds.fit(scores, targets.members.take(rows), targets.sizes)
    return Softmax.fit(scores, targets.members.indices[rows])


def held_out(folds: list[Fold], scored: Iterable[F32x2 | None], classes: int) -> tuple[Index, F32x2]:
    """The rows that the folds test, and their scores from `score_fold`."""
    usable = [(fold.test, scores) for fold, scores in zip(folds, scored, strict=True) if scores is not None]
    rows = np.concatenate([np.empty(0, np.int64), *(test for test, _ in usable)])
    return rows, np.concatenate([np.empty((0, classes), np.float32), *(scores for _, scores in usable)])


def stratified_folds(counts: Counts, enough: int, seed: int, thinning: int = 1) -> list[Fold]:
    """As many of five folds as it takes to test `enough` documents. Training takes one in `thinning`."""
    places = deal(counts.targets, identical_rows(counts.matrix), seed)
    rounds, parts = np.divmod(places, FOLDS)
    per_fold = len(counts) / FOLDS
    training = rounds % max(thinning, math.ceil(len(counts) / MOST_FOLD_DOCUMENTS)) == 0
    testing = rounds % math.ceil(per_fold / max(enough, MOST_HELD_OUT)) == 0
    return [
        Fold(np.flatnonzero(training & (parts != part)), np.flatnonzero(testing & (parts == part)))
        for part in range(min(FOLDS, math.ceil(enough / per_fold)))
    ]


def score_fold(
    counts: Counts, features: FeatureOptions, options: ClassifierOptions, seed: int, fold: Fold
) -> F32x2 | None:
    """Uncalibrated scores, or None if so little is left to learn from that the fold says nothing."""
    training = counts.take(fold.train)
    if len(training.targets.classes) < 2 or not len(fold.test):
        return None
    try:
        fitted = fit_space(training, features, seed)
    except InputError:
        return None
    return score_held_out(
        fitted, fitted.narrow(counts.take(fold.test)), options, counts.targets.classes, seed
    )
