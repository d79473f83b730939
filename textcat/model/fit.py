"""Fit a classifier, and calibrate it on documents that a second fit never saw."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from textcat.classify.calibration import Softmax, Thresholds
from textcat.classify.classifier import Classifier
from textcat.data.counts import Targets
from textcat.data.recipe import Recipe
from textcat.errors import UsageError
from textcat.model.dataset import Dataset
from textcat.model.folds import calibrate, fit_estimator
from textcat.model.models import ClassifierModel, rows_for
from textcat.notices import log, some
from textcat.options.classifier import ClassifierOptions
from textcat.options.spec import Typed, build
from textcat.runtime.parallel import alongside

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
    defaults = wanted.method.accurate(dataset.traits) if dataset.recipe.preset == "accurate" else {}
    return replace(dataset.recipe, classifier=build(ClassifierOptions, defaults, typed))


def train(dataset: Dataset, recipe: Recipe, seed: int) -> ClassifierModel:
    """Fit the model that a recipe from `recipe_for` describes."""
    dataset.require_labels()
    assert recipe.classifier is not None
    calibration: Callable[[], Softmax | Thresholds] = partial(calibrate, dataset, recipe.classifier, seed)
    if len(dataset.counts.matrix.data) < _TOO_MANY_FOR_TWO_FITS:
        calibration = alongside(calibration)
    fitted = dataset.fit(seed)
    rows = rows_for(recipe.classifier, fitted.space, fitted.counts)
    estimator = fit_estimator(rows, fitted.counts, recipe.classifier, seed)
    scorer = Classifier(dataset.counts.targets.classes, estimator, calibration())
    return ClassifierModel(recipe, fitted.space, scorer)


def warn_of_tiny_classes(targets: Targets) -> None:
    if not targets.multilabel and (tiny := np.flatnonzero(targets.sizes == 1).tolist()):
        names = some([targets.classes[n] for n in tiny])
        listed = any(mark in targets.classes[n] for n in tiny for mark in ",;|")
        hint = "; if these are several labels each, give --label-separator" if listed else ""
        log.warning("one document is too few to learn or calibrate a class well: %s%s", names, hint)
