"""Multinomial naive Bayes. With several labels to a document, each label stands against the rest."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from textcat.classify.estimator import Estimator, Training, class_weights
from textcat.data.rows import Rows
from textcat.data.sparse import Csr
from textcat.errors import UsageError
from textcat.numeric.sparse_linear import SparseLinear, read_linear
from textcat.numeric.sparse_products import product
from textcat.options.classifier import ClassifierOptions
from textcat.runtime.native.kernel import F32, F64

from_state = read_linear


class LogLikelihood(NamedTuple):
    """log P(term given class) = own + by_class + by_term."""

    own: Csr
    """Classes by terms, for the terms that a class has seen."""
    by_class: F64
    by_term: F32


def fit(training: Training, options: ClassifierOptions, _seed: int) -> Estimator:
    rows, targets = training.rows, training.targets
    weight = class_weights(targets, options.class_weight)
    sums, sizes = class_sums(rows, targets.members), targets.sizes * weight
    inside = log_likelihood(sums.scale_rows(weight), options.alpha)
    if not targets.multilabel:
        return training.finish(SparseLinear.of(inside.own, np.log(sizes / sizes.sum()), base=inside.by_class))
    outside = complement_log_likelihood(sums, rows, options.alpha)
    prior_odds = sizes / np.maximum(len(rows) - targets.sizes, 0.5)
    own = sums.with_data(inside.own.data - outside.own.data)
    model = SparseLinear.of(own, np.log(prior_odds), base=inside.by_class - outside.by_class)
    return training.finish(replace(model, shared=-outside.by_term))


def class_sums(rows: Rows, members: Csr) -> Csr:
    if rows.sparse.data.min(initial=0) < 0 or rows.dense.min(initial=0) < 0:
        raise UsageError("naive Bayes takes values as counts, but some are negative; use svm or logistic")
    return product(members.transpose(), rows.to_csr())


def log_likelihood(sums: Csr, alpha: float) -> LogLikelihood:
    totals = sums.reduce_rows(sums.data.astype(np.float64)) + alpha * sums.width
    return LogLikelihood(
        sums.with_data(np.log1p(sums.data / alpha)), np.log(alpha / totals), np.zeros(sums.width, np.float32)
    )


def complement_log_likelihood(sums: Csr, rows: Rows, alpha: float) -> LogLikelihood:
    """The same for the rows outside each class."""
    matrix = rows.to_csr()
    everyone = np.bincount(matrix.indices, matrix.data, matrix.width)
    totals = (everyone.sum() - sums.reduce_rows(sums.data.astype(np.float64))).clip(0) + alpha * sums.width
    seen = everyone[sums.indices]
    own = np.log(((seen - sums.data).clip(0) + alpha) / (seen + alpha))
    return LogLikelihood(sums.with_data(own), -np.log(totals), np.log(everyone + alpha).astype(np.float32))
