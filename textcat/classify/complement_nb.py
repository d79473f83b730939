"""Complement naive Bayes (Rennie et al. 2003) on weighted rows, without normalising the weights (Kibriya et
al. 2004): the winner is the class whose complement fits the document worst."""

import numpy as np

from textcat.classify.estimator import Training, class_weights
from textcat.classify.naive_bayes import class_sums, complement, log_likelihood
from textcat.numeric.linear import Linear
from textcat.options.classifier import ClassifierOptions

from_state = Linear.from_state


def fit(training: Training, options: ClassifierOptions, _seed: int) -> Linear:
    rows, targets, _ = training
    members = targets.members
    if options.class_weight != "none":
        rows = rows.scale_rows(
            members.dot(class_weights(targets, options.class_weight)[:, None])[:, 0] / members.lengths()
        )
    weights = -log_likelihood(complement(class_sums(rows, members), rows), options.alpha)
    weights -= weights.mean(axis=1, keepdims=True)  # changes no ranking, and makes documents comparable
    return Linear.of(weights, np.zeros(members.width))
