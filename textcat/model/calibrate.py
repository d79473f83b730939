"""What held-out documents decide: the mix of words and vectors, and the curve that gives probabilities."""

from functools import partial
from typing import NamedTuple

import numpy as np

from textcat.classify.blend import Mix
from textcat.classify.calibration import Softmax, Thresholds, without_unmet
from textcat.data.scores import Decisions, Scores
from textcat.data.sparse import Index
from textcat.model.dataset import Dataset
from textcat.model.folds import (
    FittedFold,
    Fold,
    TrainingOf,
    fit_calibration,
    fit_fold,
    held_out,
    stratified_folds,
)
from textcat.options.classifier import ClassifierOptions
from textcat.options.presets import MANY_CLASSES
from textcat.runtime.parallel import parallel_map

ENOUGH_HELD_OUT = 1000


class Calibrated(NamedTuple):
    mix: Mix | None
    curve: Softmax | Thresholds
    rows: Index
    """The documents that were held out."""
    scores: Decisions
    """Theirs, after the mix and before the curve; -inf for a class that their fold had not met."""

    @property
    def held_out(self) -> Scores:
        """The scores that a user would see for the documents of `rows`."""
        return self.curve.apply(without_unmet(self.scores))


def calibrate(
    dataset: Dataset,
    options: ClassifierOptions,
    seed: int,
    folds: list[Fold] | None = None,
    training_of: TrainingOf | None = None,
) -> Calibrated:
    """Fit again without part of the documents, and learn from the scores that those get."""
    counts, targets = dataset.counts, dataset.counts.targets
    if folds is None:
        folds = stratified_folds(counts, ENOUGH_HELD_OUT, seed)
    scored = list(
        parallel_map(partial(_score, dataset.unfitted(), options, seed, training_of), folds, portable=True)
    )
    (rows, scores), mix = held_out(folds, (each[0] for each in scored), len(targets.classes)), None
    if _mixes(dataset, options):
        vectors = None
        if counts.vectors is not None:
            vectors = held_out(folds, (each[1] for each in scored), len(targets.classes))[1]
        mix = Mix.fit(scores.values, vectors and vectors.values, targets.members.take(rows), targets, options)
        scores = mix.apply(scores, vectors)
    return Calibrated(mix, fit_calibration(targets, rows, scores), rows, scores)


def decide_fold(
    fold: FittedFold, options: ClassifierOptions, seed: int, *, with_curve: bool = False
) -> tuple[Decisions, Softmax | Thresholds]:
    """Score a fold's test documents as the model from `train` would, and give the curve for those scores.

    A single-label curve changes no answer, so it is fitted only `with_curve`, or beside a mix.
    """
    scores = fold.scores(options)
    if not (with_curve or _mixes(fold.training, options) or fold.training.counts.targets.multilabel):
        return scores, Softmax()
    mix, curve, *_ = calibrate(fold.training, options, seed)
    return scores if mix is None else mix.apply(scores, fold.vector_scores), curve


def _mixes(dataset: Dataset, options: ClassifierOptions) -> bool:
    targets = dataset.counts.targets
    shifted = options.class_weight == "balanced" and not targets.multilabel and np.ptp(targets.sizes) > 0
    return bool(shifted and len(targets.classes) <= MANY_CLASSES) or dataset.counts.vectors is not None


def _score(
    dataset: Dataset, options: ClassifierOptions, seed: int, training_of: TrainingOf | None, fold: Fold
) -> list[Decisions | None]:
    """The fold's scores by the method, and by the vectors."""
    if (fitted := fit_fold(dataset, seed, fold, training_of)) is None:
        return [None, None]
    both = fitted.scores(options), fitted.vector_scores
    return [None if each is None else fitted.widen(each, dataset.counts.targets.classes) for each in both]
