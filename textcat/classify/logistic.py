"""L2-regularised logistic regression, one against the rest."""

from textcat.classify.dual import solve
from textcat.classify.estimator import Training
from textcat.numeric.linear import Linear
from textcat.options.classifier import ClassifierOptions

from_state = Linear.from_state


def fit(training: Training, options: ClassifierOptions, seed: int) -> Linear:
    return solve(training.rows, training.targets, options, seed, logistic=True)
