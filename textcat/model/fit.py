"""Fit a classifier, and calibrate it on documents that a second fit never saw."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from textcat.classify.blend import Blend
from textcat.classify.calibration import without_unmet
from textcat.classify.classifier import Classifier
from textcat.data.counts import Targets
from textcat.data.recipe import Recipe
from textcat.errors import UsageError
from textcat.model.calibrate import Calibrated, calibrate
from textcat.model.dataset import Dataset
from textcat.model.fingerprints import TrainingSample
from textcat.model.folds import fit_estimator, fit_ridge, words_of
from textcat.model.models import ClassifierModel, rows_for
from textcat.notices import log, some
from textcat.options.classifier import ClassifierOptions
from textcat.options.spec import Typed, build
from textcat.runtime.parallel import alongside

_ENOUGH_TO_MISS = 6
"""With so many held-out documents of a class and no hit, the model is said never to find it."""
_TOO_MANY_FOR_TWO_FITS = 30_000_000
"""Values in the matrix, from which the two fits take turns so as to share memory."""


def recipe_for(dataset: Dataset, typed: Typed) -> Recipe:
    """The dataset's recipe, with the classifier's options settled."""
    wanted = build(ClassifierOptions, typed)
    if wanted.method.non_negative and dataset.features.signed:
        raise UsageError(
            f"{wanted.classifier} takes values as counts, but --representation "
            f"{dataset.features.representation} gives negative ones; use svm, logistic, centroid or knn"
        )
    if "min_labels" in typed and not dataset.counts.targets.multilabel:
        raise UsageError(f"--min-labels does nothing: no document of {dataset.name} has two labels")
    if "encoder_share" in typed and not dataset.features.encodes:
        raise UsageError("--encoder-share does nothing without --encoder")
    defaults = wanted.method.accurate(dataset.traits) if dataset.recipe.preset == "accurate" else {}
    if dataset.counts.targets.some_have_none:
        defaults = {**defaults, "min_labels": 0}
    return replace(dataset.recipe, classifier=build(ClassifierOptions, defaults, typed))


def train(dataset: Dataset, recipe: Recipe, seed: int) -> ClassifierModel:
    """Fit the model that a recipe from `recipe_for` describes."""
    dataset.require_labels()
    assert recipe.classifier is not None
    calibration: Callable[[], Calibrated] = partial(calibrate, dataset, recipe.classifier, seed)
    if len(dataset.counts.matrix.data) < _TOO_MANY_FOR_TWO_FITS:
        calibration = alongside(calibration)
    fitted, targets = dataset.fit(seed), dataset.counts.targets
    rows = words_of(rows_for(recipe.classifier, fitted.space, fitted.counts), fitted.counts)
    estimator, ridge = (
        fit_estimator(rows, fitted.counts, recipe.classifier, seed),
        fit_ridge(fitted.counts, seed),
    )
    sample, calibrated = TrainingSample.of(fitted.counts.matrix), calibration()
    if calibrated.mix is not None:
        estimator = Blend(estimator, ridge, calibrated.mix)
    _warn_of_weak_classes(targets, calibrated, recipe.classifier)
    scorer = Classifier(targets.classes, estimator, calibrated.curve)
    return ClassifierModel(recipe, fitted.space, scorer, training_sample=sample)


def _warn_of_weak_classes(targets: Targets, calibrated: Calibrated, options: ClassifierOptions) -> None:
    if not targets.multilabel and (tiny := np.flatnonzero(targets.sizes == 1).tolist()):
        named = some([targets.classes[n] for n in tiny])
        listed = any(mark in targets.classes[n] for n in tiny for mark in ",;|")
        hint = "; if these are several labels each, give --label-separator" if listed else ""
        log.warning("one document is too few to learn or calibrate a class well: %s%s", named, hint)
    truth, scores = (
        targets.members.take(calibrated.rows),
        calibrated.curve.apply(without_unmet(calibrated.scores)),
    )
    rows = truth.row_numbers()
    given = scores.ranking.argmax(axis=1)[rows] == truth.indices
    if calibrated.curve.threshold is not None:
        given |= scores.shown[rows, truth.indices] >= calibrated.curve.threshold
    missed = (truth.doc_freq >= _ENOUGH_TO_MISS) & (np.bincount(truth.indices, given, truth.width) == 0)
    if names := [targets.classes[n] for n in np.flatnonzero(missed)]:
        advice = "" if options.class_weight == "balanced" else ", or try --class-weight balanced"
        log.warning(f"the model found none of the held-out documents of {some(names)}; label more{advice}")
