"""Complement naive Bayes (Rennie et al. 2003) on weighted rows, without normalising the weights (Kibriya et
al. 2004): the winner is the class whose complement fits the document worst."""

from dataclasses import replace

import numpy as np

from textcat.classify.estimator import Estimator, Training, class_weights
from textcat.classify.naive_bayes import class_sums, complement_log_likelihood
from textcat.numeric.sparse_linear import SparseLinear, read_linear
from textcat.options.classifier import ClassifierOptions

from_state = read_linear


def fit(training: Training, options: ClassifierOptions, _seed: int) -> Estimator:
    rows, targets = training.rows, training.targets
    members = targets.members
    if options.class_weight != "none":
        rows = rows.scale_rows(
            members.dot(class_weights(targets, options.class_weight)[:, None])[:, 0] / members.lengths()
        )
    own, by_class, _ = complement_log_likelihood(class_sums(rows, members), rows, options.alpha)
    # Each term's weights get a mean of 0, which changes no ranking and makes documents comparable.
    means = (np.bincount(own.indices, own.data, own.width) / len(own)).astype(np.float32)
    model = SparseLinear.of(own.with_data(-own.data), np.zeros(len(own)), base=by_class.mean() - by_class)
    return training.finish(replace(model, shared=means))
