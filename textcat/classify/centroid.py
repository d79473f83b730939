"""Nearest centroid: the cosine to each class's normalised sum."""

import numpy as np

from textcat.classify.estimator import Estimator, Training
from textcat.data.rows import Rows
from textcat.numeric.sparse_linear import SparseLinear, read_linear
from textcat.numeric.sparse_products import product
from textcat.options.classifier import ClassifierOptions

from_state = read_linear


def fit(training: Training, _options: ClassifierOptions, _seed: int) -> Estimator:
    sums = product(training.targets.members.transpose(), training.rows.to_csr())
    return training.finish(SparseLinear.of(Rows.of(sums).unit().sparse, np.zeros(len(sums))))
