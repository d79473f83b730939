"""The support vector machine: one against the rest, with the squared hinge."""

from textcat.classify import dual, hard_negatives
from textcat.classify.estimator import Estimator, Training
from textcat.data.state import State
from textcat.numeric.sparse_linear import read_linear
from textcat.options.classifier import ClassifierOptions


def fit_linear(training: Training, options: ClassifierOptions, seed: int, *, logistic: bool) -> Estimator:
    if training.many_classes:
        return hard_negatives.solve(training, options, seed, logistic=logistic)
    return dual.solve(training.rows, training.targets, options, seed, logistic=logistic)


def fit(training: Training, options: ClassifierOptions, seed: int) -> Estimator:
    if options.kernel == "linear":
        return fit_linear(training, options, seed, logistic=False)
    from textcat.classify.kernel_svm import KernelMachine

    return KernelMachine.fit(training, options, seed)


def from_state(state: State, options: ClassifierOptions, width: int, classes: int) -> Estimator:
    if options.kernel == "linear":
        return read_linear(state, options, width, classes)
    from textcat.classify.kernel_svm import KernelMachine

    return KernelMachine.from_state(state, options, width, classes)
