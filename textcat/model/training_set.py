"""Settle what a classifier is fitted on: the labelled documents, and the pool too unless that does harm."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from textcat.data.counts import Counts
from textcat.model.calibrate import ENOUGH_HELD_OUT, Calibrated, calibrate
from textcat.model.dataset import Dataset
from textcat.model.folds import MOST_FOLD_DOCUMENTS, Fold, stratified_folds
from textcat.model.pool import DESCRIBED_SHARE, Pool
from textcat.notices import log, plural
from textcat.numeric.duplicates import copy_groups
from textcat.options.classifier import ClassifierOptions
from textcat.options.presets import MANY_CLASSES
from textcat.runtime.parallel import alongside

ENOUGH_TO_JUDGE = 10
"""With fewer labelled documents, none is held out."""
ENOUGH_RANDOM = 40
"""With so many documents drawn at random, only those are held out, and every picked one is learned from."""
TOLERATED_ERRORS = 3
"""The pool is left out if it costs more held-out documents than this."""
NOISY_COST = 0.3
"""What -C is multiplied by, where every label is the machine's."""
_USUAL_DOUBT = 0.4
_TOO_MANY_FOR_TWO_FITS = 30_000_000
"""Values in the matrix."""
_POOL_IN_FOLD = 3000
"""A fold is fitted on about so many of the pool's documents, or on as many as it has labelled ones."""


class TrainingSet(NamedTuple):
    dataset: Dataset
    options: ClassifierOptions
    calibration: Callable[[], Calibrated]
    """It may still be running, beside the main fit."""
    known: Dataset | None
    """The labelled documents, of which `calibration` holds some out. None if it rests on no real label."""
    machine_labelled: int = 0
    """So many documents at the dataset's end are from the pool."""


def settle_training_set(
    dataset: Dataset, options: ClassifierOptions, seed: int, *, own_cost: bool
) -> TrainingSet:
    """With `own_cost`, -C stays as it is even where most labels are the machine's."""
    if dataset.plainly_labelled:
        dealt = alongside(partial(stratified_folds, dataset.counts, ENOUGH_HELD_OUT, seed))

        def calibration() -> Calibrated:
            return calibrate(dataset, options, seed, dealt())

        started = calibration if _fits_take_turns(dataset.counts) else alongside(calibration)
        return TrainingSet(dataset, options, started, dataset)
    known = dataset.take(dataset.labelled_rows)
    folds, alone = _folds(known, seed), options
    if known.features.encodes and not len(known.examples) and options.encoder_share is None:
        alone = replace(options, encoder_share=DESCRIBED_SHARE)
    plain = TrainingSet(known, alone, cache(alongside(partial(calibrate, known, alone, seed, folds))), known)
    spreads = len(known.counts.targets.classes) <= MANY_CLASSES  # it takes a table of documents by classes
    pool = Pool.of(dataset, options, seed) if spreads and len(dataset.unlabelled_rows) else None
    if not spreads and len(dataset.unlabelled_rows):
        log.warning(
            f"unlabelled text helps up to {MANY_CLASSES:,} classes, so only the labelled is learned from"
        )
    settled = _with_pool(plain, pool, folds, own_cost=own_cost) if pool and pool.size else plain
    log.info("%s", _summary(dataset, settled, bool(pool and pool.size)))
    return settled


def _fits_take_turns(counts: Counts) -> bool:
    """Whether two fits at once would take much memory. Among many classes, each document has its rivals."""
    many_rivals = len(counts.targets.classes) > MANY_CLASSES and len(counts) > MOST_FOLD_DOCUMENTS
    return many_rivals or len(counts.matrix.data) >= _TOO_MANY_FOR_TWO_FITS


def _with_pool(plain: TrainingSet, pool: Pool, folds: list[Fold], *, own_cost: bool) -> TrainingSet:
    """The training set with the pool in it, or `plain` if held-out labels say that this would not help."""
    known, options, before = plain.dataset, pool.options, plain.calibration()
    errors = _errors(known, before)
    if len(before.rows) and not _beats_chance(known, len(before.rows), errors):
        return plain
    label = partial(
        pool.labelled_by, plain=before, doubt=errors / len(before.rows) if len(before.rows) else _USUAL_DOUBT
    )
    labelling = alongside(partial(label, np.arange(pool.labelled)))
    if not own_cost and "C" in options.method.takes:
        options = replace(options, C=options.C * (1 - (1 - NOISY_COST) * pool.size / len(pool.rows)))
    if not len(before.rows):
        whole = labelling()
        return TrainingSet(
            whole, options, alongside(partial(_by_agreement, pool, whole, options)), None, pool.size
        )
    step = max(1, pool.size // max(_POOL_IN_FOLD, pool.labelled))
    after = calibrate(known, options, pool.seed, folds, partial(_fold_with_pool, label, step))
    pooled = TrainingSet(labelling(), options, lambda: after, known, pool.size)
    return plain if _errors(known, after) > errors + TOLERATED_ERRORS else pooled


def _summary(dataset: Dataset, settled: TrainingSet, tried: bool) -> str:
    described, unlabelled = len(dataset.labelled_rows) - len(dataset.examples), len(dataset.unlabelled_rows)
    had = f"{plural(len(dataset.examples), 'labelled document')}, {unlabelled:,} unlabelled"
    had += f" and {plural(described, 'description')}" if described else ""
    if settled.machine_labelled:
        return f"Had {had}, and learned from {settled.machine_labelled:,} of the unlabelled too."
    return f"Had {had}" + ("; by the held-out labels, the unlabelled would not help." if tried else ".")


def _folds(known: Dataset, seed: int) -> list[Fold]:
    """Folds that test the examples: only the random ones, if there are enough. All else is learned from."""
    tested = known.fair_rows if known.random_ids and len(known.fair_rows) >= ENOUGH_RANDOM else known.examples
    if len(tested) < ENOUGH_TO_JUDGE:
        return []
    groups = copy_groups(known.counts)
    tests = (tested[fold.test] for fold in stratified_folds(known.counts.take(tested), ENOUGH_HELD_OUT, seed))
    return [Fold(np.flatnonzero(~np.isin(groups, groups[test])), test) for test in tests]


def _fold_with_pool(label: Callable[..., Dataset], step: int, fold: Fold) -> Dataset:
    return label(fold.train, step=step)


def _errors(known: Dataset, calibrated: Calibrated) -> int:
    """The held-out documents whose best class is none of their labels."""
    truth = known.counts.targets.members.take(calibrated.rows)
    best, _ = calibrated.held_out.best()
    return int(
        np.count_nonzero(truth.lengths()) - np.count_nonzero(best[truth.row_numbers()] == truth.indices)
    )


def _beats_chance(known: Dataset, tested: int, errors: int) -> bool:
    """Whether the labels teach anything that could be spread: more than one and a half standard errors."""
    chance = min(1.0, float(np.square(known.counts.targets.sizes / len(known.counts)).sum()))
    return tested - errors > tested * chance + 1.5 * math.sqrt(tested * chance * (1 - chance))


def _by_agreement(pool: Pool, whole: Dataset, options: ClassifierOptions) -> Calibrated:
    """Calibrate without labels: a score is then the chance of agreeing with the descriptions' own guess.

    The two err on different documents, so such scores are on the low side. No figure rests on them.
    """
    classes, first = whole.counts.targets.classes, pool.guess(np.arange(pool.labelled))[1].argmax(axis=1)
    guessed = whole.counts.labels[: pool.labelled] + [(classes[n],) for n in first[pool.labelled :].tolist()]
    tested = np.arange(pool.labelled, len(guessed))[::5]
    fold = Fold(np.setdiff1d(np.arange(len(guessed)), tested), tested)
    judge = replace(whole, counts=replace(whole.counts, labels=guessed))
    return calibrate(judge, options, pool.seed, [fold], partial(_part, whole))


def _part(whole: Dataset, fold: Fold) -> Dataset:
    return whole.take(fold.train)
