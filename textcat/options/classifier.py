"""The table of classifiers, and their options."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from textcat.options.presets import (
    Traits,
    distance_defaults,
    feature_defaults,
    solver_defaults,
    text_defaults,
)
from textcat.options.spec import Method, Typed, build, choice, integer, number, option
from textcat.options.text import TextOptions

_SOLVER = ("C", "class_weight", "class_scaling", "tolerance", "precision")
KERNEL_OPTIONS = {"linear": ("precision",), "poly": ("degree", "gamma"), "rbf": ("gamma",)}


@dataclass(frozen=True)
class ClassifierMethod(Method):
    """A classifier's module has `fit` and `from_state`, which return an `Estimator`."""

    accurate: Callable[[Traits], Typed] = lambda _: {}
    """The options that the preset `accurate` sets for it."""
    reads_counts: bool = False
    """It reads the raw counts, unless there is a representation."""
    non_negative: bool = False
    scales_each_class: bool = False
    """It applies --class-scaling itself, class by class."""
    learns: bool = True


_HERE = "textcat.classify."
CLASSIFIERS = {
    "svm": ClassifierMethod(
        _HERE + "svm", (*_SOLVER, "kernel", "degree", "gamma"), solver_defaults, scales_each_class=True
    ),
    "logistic": ClassifierMethod(
        _HERE + "logistic", _SOLVER, lambda traits: solver_defaults(traits, 50), scales_each_class=True
    ),
    "nb": ClassifierMethod(
        _HERE + "naive_bayes", ("alpha", "class_weight"), lambda _: {"alpha": 0.1},
        reads_counts=True, non_negative=True,
    ),
    "complement-nb": ClassifierMethod(
        _HERE + "complement_nb", ("alpha", "class_weight", "class_scaling"), lambda _: {"alpha": 0.1},
        non_negative=True,
    ),
    "centroid": ClassifierMethod(_HERE + "centroid", ("class_scaling",), distance_defaults),
    "knn": ClassifierMethod(
        _HERE + "knn", ("k", "similarity", "vote", "class_weight", "class_scaling"),
        lambda traits: {"k": 15, "vote": "weighted", **distance_defaults(traits)},
    ),
    "rules": ClassifierMethod(_HERE + "rules", learns=False),
}  # fmt: skip

_POSITIVE = number(1e-10, 1e6)


@dataclass(frozen=True)
class ClassifierOptions:
    classifier: str = option("svm", choice(*CLASSIFIERS), "The method.")
    C: float = option(1.0, _POSITIVE, "The cost of errors: higher fits more closely.", flag="-C")
    class_weight: str = option(
        "none",
        choice("none", "sqrt", "balanced"),
        "With balanced, each class counts the same; sqrt goes halfway.",
    )
    class_scaling: float = option(0.0, number(0, 1), "How far to lean on the terms that mark a class out.")
    tolerance: float = option(0.001, number(1e-5, 1), "Stop solving when the gradient has fallen to this.")
    precision: str = option(
        "full", choice("full", "compact"), "With compact, a large linear model keeps one byte for a weight."
    )
    kernel: str = option("linear", choice(*KERNEL_OPTIONS), "The SVM's kernel.")
    degree: int = option(2, integer(1, 10), "The degree of --kernel poly: (gamma x.y + 1) ^ degree.")
    gamma: float | None = option(
        None, number(0, math.inf, above=True), "The kernel's scale. By default 1 / mean squared row length."
    )
    alpha: float = option(1.0, _POSITIVE, "Naive Bayes smoothing.")
    k: int = option(5, integer(1, 10_000), "The number of neighbours that vote.", flag="-k")
    similarity: str = option("cosine", choice("cosine", "dice"), "What makes a neighbour near.")
    vote: str = option("majority", choice("majority", "weighted"), "One vote each, or by similarity.")
    encoder_share: float | None = option(
        None, number(0, 1), "The encoder's share of a score. By default, the best on held-out documents."
    )
    min_labels: int = option(1, integer(0), "The fewest labels that a multi-label model gives a document.")

    @property
    def method(self) -> ClassifierMethod:
        return CLASSIFIERS[self.classifier]

    @property
    def used_kernel(self) -> str:
        return self.kernel if "kernel" in self.method.takes else "linear"

    @property
    def scales_columns(self) -> bool:
        """Whether `class_scaling` gives one scale to a column. The linear solver has one for each class."""
        by_class = self.method.scales_each_class and self.used_kernel == "linear"
        return bool(self.class_scaling) and not by_class and "class_scaling" in self.method.takes


def method_of(typed: Typed) -> ClassifierMethod:
    return build(ClassifierOptions, typed).method


def set_by_accurate() -> set[str]:
    """Name the options whose defaults the preset `accurate` may replace, with any classifier."""
    traits = Traits(documents=1, distinct_words=1, classes=2, multilabel=False)
    return {
        *text_defaults("accurate", {}),
        *feature_defaults("accurate", traits, TextOptions(), {}),
        *(name for method in CLASSIFIERS.values() for name in method.accurate(traits)),
    }
