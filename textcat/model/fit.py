"""Fit a classifier, and calibrate it on documents that a second fit never saw."""

from dataclasses import replace

import numpy as np

from textcat.classify.blend import Blend
from textcat.classify.classifier import Classifier
from textcat.data.recipe import Recipe
from textcat.errors import UsageError
from textcat.features.space import Fitted
from textcat.model.calibrate import Calibrated
from textcat.model.dataset import Dataset
from textcat.model.fingerprints import TrainingSample
from textcat.model.folds import fit_estimator, fit_ridge, words_of
from textcat.model.limits import check_dense_columns, check_kernel
from textcat.model.models import ClassifierModel, rows_for
from textcat.model.training_set import settle_training_set
from textcat.notices import log, some
from textcat.options.classifier import ClassifierOptions
from textcat.options.spec import Typed, build

_ENOUGH_TO_MISS = 6
"""With so many held-out documents of a class and no hit, the model is said never to find it."""


def recipe_for(dataset: Dataset, typed: Typed) -> Recipe:
    """The dataset's recipe, with the classifier's options settled."""
    wanted = build(ClassifierOptions, typed)
    classes, terms = (
        len(dataset.counts.targets.classes),
        dataset.counts.matrix.width * dataset.features.keeps_bag,
    )
    check_kernel(wanted, classes)
    check_dense_columns(dataset.features, classes, max(len(dataset.counts), terms))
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


def train(dataset: Dataset, typed: Typed, seed: int) -> ClassifierModel:
    """Fit a classifier with the typed options, and the preset's for the rest."""
    return fit_model(dataset, typed, seed)[0]


def fit_model(dataset: Dataset, typed: Typed, seed: int) -> tuple[ClassifierModel, Fitted]:
    """As `train`, with what brings other rows of the dataset's counts into the model's vocabulary."""
    dataset.require_labels()
    recipe = recipe_for(dataset, typed)
    assert recipe.classifier is not None
    training, options, calibration, known, machine_labelled = settle_training_set(
        dataset, recipe.classifier, seed, own_cost="C" in typed
    )
    fitted = training.fit(seed)
    rows = words_of(rows_for(options, fitted.space, fitted.counts), fitted.counts)
    estimator, ridge = fit_estimator(rows, fitted.counts, options, seed), fit_ridge(fitted.counts, seed)
    sample = TrainingSample.of(fitted.counts.matrix.span(0, len(rows) - machine_labelled))
    if (calibrated := calibration()).mix is not None:
        estimator = Blend(estimator, ridge, calibrated.mix)
    if known is not None:
        _warn_of_weak_classes(known, calibrated, options)
    scorer = Classifier(training.counts.targets.classes, estimator, calibrated.curve)
    model = ClassifierModel(replace(recipe, classifier=options), fitted.space, scorer, training_sample=sample)
    return model, fitted


def _warn_of_weak_classes(known: Dataset, calibrated: Calibrated, options: ClassifierOptions) -> None:
    targets = known.counts.targets
    if (
        known.plainly_labelled
        and not targets.multilabel
        and (tiny := np.flatnonzero(targets.sizes == 1).tolist())
    ):
        named = some([targets.classes[n] for n in tiny])
        listed = any(mark in targets.classes[n] for n in tiny for mark in ",;|")
        hint = "; if these are several labels each, give --label-separator" if listed else ""
        log.warning("one document is too few to learn or calibrate a class well: %s%s", named, hint)
    truth, scores = targets.members.take(calibrated.rows), calibrated.held_out
    rows = truth.row_numbers()
    given = scores.best()[0][rows] == truth.indices
    if calibrated.curve.threshold is not None:
        given |= scores.shown_for(rows, truth.indices) >= calibrated.curve.threshold
    missed = (truth.doc_freq >= _ENOUGH_TO_MISS) & (np.bincount(truth.indices, given, truth.width) == 0)
    if names := [targets.classes[n] for n in np.flatnonzero(missed)]:
        advice = "" if options.class_weight == "balanced" else ", or try --class-weight balanced"
        log.warning(f"the model found none of the held-out documents of {some(names)}; label more{advice}")
