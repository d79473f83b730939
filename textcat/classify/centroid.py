"""Nearest centroid: the cosine to each class's normalised sum."""

from textcat.classify.estimator import Training
from textcat.numeric.groups import nearest_centre
from textcat.numeric.linear import Linear
from textcat.options.classifier import ClassifierOptions

from_state = Linear.from_state


def fit(training: Training, _options: ClassifierOptions, _seed: int) -> Linear:
    return nearest_centre(training.rows, training.targets.members)
