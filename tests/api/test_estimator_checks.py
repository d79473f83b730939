"""scikit-learn's own estimator checks, on text.

They feed an estimator tables of numbers, and run nothing at all on one that takes strings. So each estimator
gets a subclass here that spells every row of numbers as a text, and that checks the table's width.
"""

import warnings
from functools import partial, wraps
from unittest import SkipTest

import numpy as np
import pytest
from sklearn.utils import estimator_checks

import textcat

NUMBERS = "it is about the validation of a table of numbers"
INAPPLICABLE = {
    "check_array_api_input": "texts live in no array library",
    "check_class_weight_classifiers": "class_weight takes the command's names, not a dict",
    "check_complex_data": NUMBERS,
    "check_dtype_object": NUMBERS,
    "check_estimator_sparse_array": NUMBERS,
    "check_estimator_sparse_matrix": NUMBERS,
    "check_estimator_sparse_tag": NUMBERS,
    "check_estimators_empty_data_messages": "it wants a message about 0 features",
    "check_estimators_nan_inf": NUMBERS,
    "check_fit1d": "texts are one-dimensional",
    "check_fit2d_1sample": "it wants the error for a single sample in scikit-learn's words",
    "check_fit2d_predict1d": "texts are one-dimensional",
    "check_n_features_in": "a text has no number of features, so there is no n_features_in_",
    "check_n_features_in_after_fitting": "as for check_n_features_in",
    "check_positive_only_tag_during_fit": NUMBERS,
    "check_supervised_y_2d": "it wants a warning for a column of labels, which we take in silence",
}
IDLE = {
    "check_classifiers_multilabel_output_format_decision_function": "there is no decision_function",
    "check_classifiers_one_label_sample_weights": "there is no sample_weight",
    "check_decision_proba_consistency": "there is no decision_function",
    "check_estimators_partial_fit_n_features": "there is no partial_fit",
    "check_mixin_order": "there are no mixins",
    "check_non_transformer_estimators_n_iter": "there is no max_iter",
    "check_transformer_n_iter": "there is no max_iter",
}
"""These would pass without checking anything."""


def spelled(table):
    """A text for each row, whose words say in which coarse and fine intervals its numbers lie."""
    return [
        " ".join(
            f"c{column}s{steps}at{int(np.floor(value * steps))}".replace("-", "minus")
            for column, value in enumerate(row)
            for steps in (1, 2, 4)
        )
        for row in np.asarray(table, float)
    ]


class OnNumbers:
    """Spells the input of every method. As a table has a width, it refuses another than it was fitted on."""

    def __init_subclass__(cls):
        super().__init_subclass__()
        for name in "fit", "fit_predict", "fit_transform", "predict", "predict_proba", "score", "transform":
            if hasattr(cls, name):
                setattr(cls, name, cls._spelling(getattr(cls, name)))

    @staticmethod
    def _spelling(method):
        @wraps(method)
        def spelling(self, X, *rest, **keywords):
            if not (isinstance(X, list) and isinstance(X[0], str)):
                width = np.asarray(X).shape[1]
                if not method.__name__.startswith("fit") and width != getattr(self, "_width", width):
                    raise ValueError("the table has another width")
                self._width, X = width, spelled(X)
            return method(self, X, *rest, **keywords)

        return spelling

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = True
        return tags


class Classifier(OnNumbers, textcat.TextClassifier):
    pass


class Vectorizer(OnNumbers, textcat.TextVectorizer):
    pass


class Clusterer(OnNumbers, textcat.TextClusterer):
    pass


def name_of(check):
    return name_of(check.func) if isinstance(check, partial) else check.__name__


def all_checks():
    for estimator in Classifier(jobs=1), Vectorizer(jobs=1), Clusterer(k=3, jobs=1):
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*does not inherit from")
            checks = list(estimator_checks.estimator_checks_generator(estimator))
        yield from checks
    # scikit-learn picks these by a base class, or runs them on its own estimators only
    for estimator, check in (
        (Clusterer(k=3, jobs=1), estimator_checks.check_clustering),
        (Clusterer(k=3, jobs=1), estimator_checks.check_get_feature_names_out_error),
        (Vectorizer(jobs=1), estimator_checks.check_get_feature_names_out_error),
    ):
        yield estimator, partial(check, type(estimator).__name__)


@pytest.mark.parametrize(
    ("estimator", "check"),
    [
        pytest.param(estimator, check, id=f"{type(estimator).__name__}-{name_of(check)}")
        for estimator, check in all_checks()
        if name_of(check) not in INAPPLICABLE | IDLE
    ],
)
def test_check(estimator, check):
    try:
        check(estimator)
    except SkipTest as skipped:
        pytest.fail(f"a skipped check shows nothing: {skipped}")
