"""Held-out scores: fit on part of a dataset and score the rest, for calibration, tuning and evaluation."""

import math
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from textcat.classify.calibration import Softmax, Thresholds
from textcat.classify.classifier import ColumnScaled, column_scales, scale_columns
from textcat.classify.estimator import Estimator, Training
from textcat.classify.kernel_ridge import KernelRidge, with_class_names
from textcat.data.counts import Counts, Targets
from textcat.data.rows import Rows
from textcat.data.scores import Decisions
from textcat.data.sparse import Index
from textcat.errors import InputError
from textcat.features.scores import class_concentration
from textcat.model.dataset import Dataset
from textcat.model.models import rows_for
from textcat.numeric.duplicates import near_duplicates
from textcat.numeric.splits import stratify
from textcat.options.classifier import ClassifierOptions
from textcat.options.presets import MANY_CLASSES

FOLDS = 5
MOST_HELD_OUT = 4500
MOST_FOLD_DOCUMENTS = 100_000
_FEWEST_TESTED = 30
"""Where a sample of a fold is tested, a rare class still gives this many documents, if it has them."""


def has_many_classes(rows: Rows, counts: Counts, options: ClassifierOptions, classes: int) -> bool:
    """Whether the model is to be sparse. Dense columns and kernels always score every class."""
    sparse = not rows.dense.shape[1] and counts.vectors is None and options.used_kernel == "linear"
    return sparse and max(classes, len(counts.targets.classes)) > MANY_CLASSES


def fit_estimator(
    rows: Rows, counts: Counts, options: ClassifierOptions, seed: int, classes: int = 0
) -> Estimator:
    """Fit the chosen method on `rows`, whose labels and ids are those of `counts`.

    A part of a corpus gives the number of `classes` in the whole, so as to get the same kind of model.
    """
    method = options.method.load()
    training = Training(rows, counts.targets, counts.ids, has_many_classes(rows, counts, options, classes))
    if not options.scales_columns or not rows.sparse.width:
        return method.fit(training, options, seed)
    concentrations = class_concentration(rows.sparse, counts.targets)
    scales = column_scales(concentrations, rows.sparse.doc_freq, options.class_scaling)
    return ColumnScaled(
        scales, method.fit(training._replace(rows=scale_columns(rows, scales)), options, seed)
    )


def fit_ridge(counts: Counts, seed: int) -> KernelRidge | None:
    return None if counts.vectors is None else KernelRidge.fit(*with_class_names(counts), seed)


def words_of(rows: Rows, counts: Counts) -> Rows:
    """The part of the rows that the chosen method reads: all but an encoder's vectors."""
    return rows if counts.vectors is None else Rows.of(rows.sparse)


class Fold(NamedTuple):
    train: Index
    test: Index


class FittedFold:
    """A space learned from a fold's training documents, in which any classifier can score its test ones."""

    def __init__(self, training: Dataset, test: Counts, seed: int, classes: int = 0) -> None:
        """`classes` is as in `fit_estimator`."""
        self.training, self._seed, self._classes = training, seed, classes
        self.fitted = training.fit(seed)
        self.test = self.fitted.narrow(test)
        self._rows: dict[bool, tuple[Rows, Rows]] = {}

    def rows(self, options: ClassifierOptions) -> tuple[Rows, Rows]:
        """The training and test rows, made once for all the classifiers that read them."""
        space, kind = self.fitted.space, options.method.reads_counts
        if kind not in self._rows:
            self._rows[kind] = (
                rows_for(options, space, self.fitted.counts),
                rows_for(options, space, self.test),
            )
        return self._rows[kind]

    def scores(self, options: ClassifierOptions) -> Decisions:
        """The method's uncalibrated scores, for the classes of the training documents."""
        rows, test_rows = (words_of(each, self.test) for each in self.rows(options))
        estimator = fit_estimator(rows, self.fitted.counts, options, self._seed, self._classes)
        return Decisions.of(estimator.scores(test_rows))

    @cached_property
    def vector_scores(self) -> Decisions | None:
        """The scores from an encoder's vectors, which are the same beside every method."""
        ridge, test = fit_ridge(self.training.counts, self._seed), self.test.vectors
        return None if ridge is None or test is None else Decisions(ridge.scores(test.values))

    def widen(self, scores: Decisions, classes: list[str]) -> Decisions:
        """Renumber scores for all of the corpus's `classes`. One that the fold has not met gets -inf."""
        met = set(self.training.counts.targets.classes)
        numbers = np.flatnonzero([name in met for name in classes]).astype(np.int32)
        if scores.candidates is not None:
            return Decisions(scores.values, numbers[scores.candidates])
        wide = np.full((len(scores.values), len(classes)), -np.inf, np.float32)
        wide[:, numbers] = scores.values
        return Decisions(wide)


def stratified_folds(counts: Counts, enough: int, seed: int) -> list[Fold]:
    """As many of five folds as it takes to test `enough` documents.

    Among many classes every document counts, so training takes all, and no class is tested more than others.
    """
    duplicates, per_fold = near_duplicates(counts), len(counts) / FOLDS
    parts = stratify(counts.targets, duplicates, [1 / FOLDS] * FOLDS, seed)
    draws = np.random.default_rng(seed).permutation(len(counts))[duplicates]
    step, members = math.ceil(per_fold / max(enough, MOST_HELD_OUT)), counts.targets.members
    if members.width > MANY_CLASSES:
        training, testing = np.full(len(counts), True), draws % step == 0
    else:
        training = draws % math.ceil(len(counts) / MOST_FOLD_DOCUMENTS) == 0
        tested = min(_FEWEST_TESTED, MOST_HELD_OUT / members.width)
        rarest = members.reduce_rows(counts.targets.sizes[members.indices], np.minimum)
        testing = draws % np.where(rarest, (rarest / FOLDS // tested).clip(1, step), step) == 0
    return [
        Fold(np.flatnonzero(training & (parts != part)), np.flatnonzero(testing & (parts == part)))
        for part in range(min(FOLDS, math.ceil(enough / per_fold)))
    ]


TrainingOf = Callable[[Fold], Dataset]
"""Gives what a fold learns from, in the corpus's vocabulary and with none but its classes."""


def fit_fold(
    dataset: Dataset, seed: int, fold: Fold, training_of: TrainingOf | None = None
) -> FittedFold | None:
    """Learn the fold's space. None if the fold leaves too little to learn from."""
    training = dataset.take(fold.train) if training_of is None else training_of(fold)
    targets = training.counts.targets
    if not targets.classes or len(targets.classes) + targets.some_have_none < 2 or not len(fold.test):
        return None
    try:
        return FittedFold(training, dataset.counts.take(fold.test), seed, len(dataset.counts.targets.classes))
    except InputError:
        return None


def score_fold(dataset: Dataset, options: ClassifierOptions, seed: int, fold: Fold) -> Decisions | None:
    """The method's uncalibrated scores for all classes, if the fold can be fitted."""
    fitted = fit_fold(dataset, seed, fold)
    return None if fitted is None else fitted.widen(fitted.scores(options), dataset.counts.targets.classes)


def held_out(folds: list[Fold], scored: Iterable[Decisions | None], classes: int) -> tuple[Index, Decisions]:
    """Join the rows that the folds test, and their scores from `score_fold`."""
    usable = [(fold.test, scores) for fold, scores in zip(folds, scored, strict=True) if scores is not None]
    if not usable:
        return np.empty(0, np.int64), Decisions(np.empty((0, classes), np.float32))
    # A fold that has met fewer classes than a document has candidates cannot stand beside the others.
    width = max(scores.values.shape[1] for _, scores in usable)
    tests, parts = zip(*(each for each in usable if each[1].values.shape[1] == width), strict=True)
    values, candidates = zip(*parts, strict=True)
    joined = Decisions(np.concatenate(values), None if candidates[0] is None else np.concatenate(candidates))
    return np.concatenate(tests), joined


def fit_calibration(targets: Targets, rows: Index, scores: Decisions) -> Softmax | Thresholds:
    if targets.multilabel:
        return Thresholds.fit(scores, targets.members.take(rows), targets.sizes)
    return Softmax.fit(scores, targets.members.indices[rows])
