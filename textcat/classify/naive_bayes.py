"""Multinomial naive Bayes. With several labels to a document, each label stands against the rest."""

import numpy as np

from textcat.classify.estimator import Training, class_weights
from textcat.data.rows import Rows
from textcat.data.sparse import Csr
from textcat.errors import UsageError
from textcat.numeric.linear import Linear
from textcat.options.classifier import ClassifierOptions
from textcat.runtime.native.kernel import F32x2

from_state = Linear.from_state


def fit(training: Training, options: ClassifierOptions, _seed: int) -> Linear:
    rows, targets, _ = training
    weight = class_weights(targets, options.class_weight)
    inside = class_sums(rows, targets.members)
    sizes = targets.sizes * weight
    if not targets.multilabel:
        inside *= weight.astype(np.float32)
        return Linear.of(log_likelihood(inside, options.alpha), np.log(sizes / sizes.sum()))
    outside = log_likelihood(complement(inside, rows), options.alpha)
    inside *= weight.astype(np.float32)
    prior_odds = sizes / np.maximum(len(rows) - targets.sizes, 0.5)
    return Linear.of(log_likelihood(inside, options.alpha) - outside, np.log(prior_odds))


def class_sums(rows: Rows, members: Csr) -> F32x2:
    if rows.sparse.data.min(initial=0) < 0 or rows.dense.min(initial=0) < 0:
        raise UsageError("naive Bayes takes values as counts, but some are negative; use svm or logistic")
    return rows.sum_by(members)


def complement(sums: F32x2, rows: Rows) -> F32x2:
    """For each class, the sum of the rows outside it."""
    everyone = Csr(np.arange(len(rows) + 1), np.zeros(len(rows), np.int32), np.ones(len(rows), np.float32), 1)
    return np.maximum(rows.sum_by(everyone) - sums, 0)


def log_likelihood(sums: F32x2, alpha: float) -> F32x2:
    """log P(term given class), written over `sums`."""
    totals = sums.sum(axis=0, dtype=np.float64) + alpha * len(sums)
    sums += np.float32(alpha)
    sums /= totals.astype(np.float32)
    return np.log(sums, out=sums)
