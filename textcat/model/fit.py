"""Fit a classifier, and calibrate it on documents that a second fit never saw."""

from dataclasses import replace
from functools import partial

import numpy as np

from textcat import __version__
from textcat.classify.blend import Blend
from textcat.classify.classifier import Classifier
from textcat.data.counts import Counts, Targets
from textcat.data.document import named
from textcat.data.recipe import Recipe
from textcat.data.sparse import Index
from textcat.errors import UsageError
from textcat.features.space import Fitted
from textcat.metrics.classes import Contingency, Outcomes
from textcat.model.answers import Answers, answer_scores
from textcat.model.card import Card, HeldOut, corpus_fingerprint, score_quantiles
from textcat.model.dataset import Dataset
from textcat.model.familiarity import Familiarity
from textcat.model.fingerprints import Fingerprints, TrainingSample, fingerprints
from textcat.model.folds import fit_estimator, fit_ridge, words_of
from textcat.model.limits import check_dense_columns, check_kernel
from textcat.model.models import ClassifierModel, rows_for
from textcat.model.training_set import ENOUGH_TO_JUDGE, TrainingSet, settle_training_set
from textcat.notices import log, plural, some, stage
from textcat.options.classifier import ClassifierOptions
from textcat.options.presets import MANY_CLASSES
from textcat.options.run import AnswerOptions
from textcat.options.spec import Typed, build
from textcat.runtime.parallel import alongside

_ENOUGH_TO_MISS = 6
"""With so many held-out documents of a class and no hit, the model is said never to find it.
Half as many will do for a class under a fiftieth of the largest."""
_FAIR_PART = 20
"""A band of rarity with one in so many of the documents shows how often they are held out."""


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
    settled = settle_training_set(dataset, recipe.classifier, seed, own_cost="C" in typed)
    options, fitted = settled.options, settled.dataset.fit(seed)
    known_by = alongside(partial(_recognise, fitted.counts, dataset.counts))
    rows = words_of(rows_for(options, fitted.space, fitted.counts), fitted.counts)
    estimator, ridge = fit_estimator(rows, fitted.counts, options, seed), fit_ridge(fitted.counts, seed)
    stage("Fitted %s on %s", options.classifier, plural(len(rows), "document"))
    marks, familiarity, fingerprint = known_by()
    sample = TrainingSample.of(marks[: len(rows) - settled.machine_labelled])
    if (calibrated := settled.calibration()).mix is not None:
        estimator = Blend(estimator, ridge, calibrated.mix)
    stage("Calibrated on %s", plural(len(calibrated.rows), "held-out document"))
    scorer = Classifier(fitted.counts.targets.classes, estimator, calibrated.curve)
    margins = np.zeros(len(calibrated.rows))
    if familiarity is not None:
        margins = familiarity.held_out(fitted.counts, calibrated.rows, marks)
    known, fewest = fitted.counts.has_words()[calibrated.rows], options.min_labels
    answers, _ = answer_scores(
        calibrated.held_out, margins, known, scorer.classes, scorer.threshold, fewest, AnswerOptions()
    )
    if settled.known is not None:
        _warn_of_weak_classes(settled.known, calibrated.rows, answers, options)
    card = _card(dataset, fingerprint, settled, calibrated.rows, answers)
    recipe = replace(recipe, classifier=options)
    return ClassifierModel(recipe, fitted.space, scorer, None, sample, familiarity, card), fitted


def _recognise(learned: Counts, given: Counts) -> tuple[Fingerprints, Familiarity | None, str]:
    """Work out what tells the training documents, text like them, and the corpus as it was given."""
    marks = fingerprints(learned.matrix)
    return marks, Familiarity.fit(learned, marks), corpus_fingerprint(given)


def _card(given: Dataset, fingerprint: str, settled: TrainingSet, rows: Index, answers: Answers) -> Card:
    """`answers` are for the `rows` of the training set that were held out."""
    counts, machine = settled.dataset.counts, settled.machine_labelled
    targets, held_out = counts.targets, None
    labelled = settled.dataset.examples[: len(given.examples)]
    if settled.known is not None and len(given.fair_rows):
        fair = _evenly_drawn(targets, rows, labelled[np.isin(given.examples, given.fair_rows)]).tolist()
        if len(fair) >= ENOUGH_TO_JUDGE:
            held_out = HeldOut.of(
                [named(counts.labels[row]) for row in rows[fair].tolist()],
                Answers([answers.labels[n] for n in fair], [answers.scores[n] for n in fair]),
                multilabel=targets.multilabel,
            )
    return Card(
        *(__version__, len(labelled), machine, targets.members.take(labelled).doc_freq),
        targets.members.span(len(counts) - machine, len(counts)).doc_freq if machine else None,
        *(fingerprint, held_out, score_quantiles(answers)),
    )


def _evenly_drawn(targets: Targets, rows: Index, fair: Index) -> Index:
    """Find the places in `rows` of an even sample of the `fair` rows.

    A large corpus has documents with rare labels held out more often. Those are thinned to the usual rate.
    """
    members, places = targets.members, np.flatnonzero(np.isin(rows, fair))
    rarity = np.log2(members.reduce_rows(targets.sizes[members.indices], np.minimum).clip(1)).astype(np.int64)
    if not len(places):
        return places
    sizes, bands = np.bincount(rarity[fair]), rarity[rows[places]]
    rates = np.bincount(bands, minlength=len(sizes)) / sizes.clip(1)
    usual = rates[sizes * _FAIR_PART >= sizes.sum()].min()
    steps = np.rint(rates / usual if usual else rates).clip(1)
    return places[rows[places] % steps[bands] == 0]


def _warn_of_weak_classes(known: Dataset, rows: Index, answers: Answers, options: ClassifierOptions) -> None:
    targets = known.counts.targets
    if (
        known.plainly_labelled
        and not targets.multilabel
        and (tiny := np.flatnonzero(targets.sizes == 1).tolist())
    ):
        spelled = some([targets.classes[n] for n in tiny])
        listed = any(mark in targets.classes[n] for n in tiny for mark in ",;|")
        hint = "; if these are several labels each, give --label-separator" if listed else ""
        log.warning("one document is too few to learn or calibrate a class well: %s%s", spelled, hint)
    outcomes = Outcomes.of([named(known.counts.labels[n]) for n in rows.tolist()], answers.labels)
    table, sizes = (
        Contingency.of(outcomes),
        targets.sizes[np.searchsorted(np.array(targets.classes, object), outcomes.classes)],
    )
    enough = np.where(sizes * 50 < targets.sizes.max(), _ENOUGH_TO_MISS // 2, _ENOUGH_TO_MISS)
    if names := [outcomes.classes[n] for n in np.flatnonzero((table.support >= enough) & (table.hits == 0))]:
        many = len(targets.classes) > MANY_CLASSES  # some are always missed, and weights do little
        advice = "" if options.class_weight == "balanced" or many else ", or try --class-weight balanced"
        say = log.info if many else log.warning
        say(f"the model found none of the held-out documents of {some(names)}; label more{advice}")
