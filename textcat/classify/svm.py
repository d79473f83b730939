"""The support vector machine: one against the rest, with the squared hinge."""

from textcat.classify.dual import solve
from textcat.classify.estimator import Estimator, Training
from textcat.data.state import State
from textcat.numeric.linear import Linear
from textcat.options.classifier import ClassifierOptions


def fit(training: Training, options: ClassifierOptions, seed: int) -> Estimator:
    if options.kernel == "linear":
        return solve(training.rows, training.targets, options, seed, logistic=False)
    from textcat.classify.kernel_svm import KernelMachine

    return KernelMachine.fit(training, options, seed)


def from_state(state: State, options: ClassifierOptions, width: int, classes: int) -> Estimator:
    if options.kernel == "linear":
        return Linear.from_state(state, options, width, classes)
    from textcat.classify.kernel_svm import KernelMachine

    return KernelMachine.from_state(state, options, width, classes)
