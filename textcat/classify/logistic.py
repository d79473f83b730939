"""L2-regularised logistic regression, one against the rest."""

from textcat.classify.estimator import Estimator, Training
from textcat.classify.svm import fit_linear
from textcat.numeric.sparse_linear import read_linear
from textcat.options.classifier import ClassifierOptions

from_state = read_linear


def fit(training: Training, options: ClassifierOptions, seed: int) -> Estimator:
    return fit_linear(training, options, seed, logistic=True)
