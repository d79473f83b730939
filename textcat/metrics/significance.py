"""Whether two methods differ by more than chance, on the same documents or folds."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from textcat.metrics.classes import Contingency, Floats, Outcomes, document_scores

SIGNIFICANT = 0.05
_ROUNDING = 1e-9
_TERMS = {"precision": (1, 1, 0), "recall": (1, 0, 1), "f1": (2, 1, 1)}
"""Each is a * hits / (b * given + c * support)."""


def sign_test(differences: Floats) -> float:
    """The two-sided p-value, if each document's difference might as well have had the other sign.

    For differences of 1, 0 and -1 this is McNemar's exact test. Others count as the number of equal steps
    that has the same sum of sizes and the same variance.
    """
    from scipy.special import betainc

    sizes = np.abs(differences)
    if sizes.max(initial=0) < _ROUNDING:
        return 1.0
    step = np.square(sizes).sum() / sizes.sum()
    fewer, more = sorted(sizes[side].sum() / step for side in (differences > 0, differences < 0))
    return min(1.0, 2 * float(betainc(more, fewer + 1, 0.5)))


def corrected_t_test(differences: Floats, test_share: float) -> float:
    """The two-sided p-value for the differences on k folds (Nadeau and Bengio 2003).

    Training sets overlap, so the variance is scaled by 1/k + `test_share`, the test size over the training
    size, and not by 1/k.
    """
    from scipy.special import stdtr

    k = len(differences)
    mean, error = float(differences.mean()), math.sqrt((1 / k + test_share) * differences.var(ddof=1))
    if error == 0:
        return float(mean == 0)
    return 2 * float(stdtr(k - 1, -abs(mean) / error))


def fold_test(differences: list[Floats], test_share: float) -> float:
    """The p-value for each fold's differences by document: the larger of the two tests'.

    The t-test sees how a method varies with its training set. But a few folds can agree by luck, so the
    documents must bear it out too.
    """
    by_fold = np.array([each.mean() for each in differences])
    return max(corrected_t_test(by_fold, test_share), sign_test(np.concatenate(differences)))


def document_differences(one: Outcomes, other: Outcomes, metric: str) -> Floats:
    """Share out the lead of `one` in a metric of `overall_scores`: the mean over the documents is that lead.

    A document with the same answer from both gets 0. For a ratio, x/y - x'/y' is exactly
    ((x - x') mean(y, y') - mean(x, x') (y - y')) / (y y'), and x - x' and y - y' are sums over documents.
    """
    how, _, what = metric.partition("_")
    if what not in _TERMS:
        return document_scores(one)[metric] - document_scores(other)[metric]
    (per_hit, per_given, per_support), sides = _TERMS[what], (one, other)
    names = sorted({*one.classes, *other.classes})
    number = {name: n if how == "macro" else 0 for n, name in enumerate(names)}
    places = [np.array([number[name] for name in side.classes], np.int64) for side in sides]
    width = len(names) if how == "macro" else 1

    def totals(side: Outcomes, place: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
        hits, given, support = (np.bincount(place, column, width) for column in Contingency.of(side))
        return per_hit * hits, (per_given * given + per_support * support).clip(1)

    (x, y), (other_x, other_y) = map(totals, sides, places, strict=True)
    scale = one.documents / (2 * y * other_y * width)
    gain, cost = per_hit * (y + other_y) * scale, per_given * (x + other_x) * scale

    def credit(side: Outcomes, place: NDArray[Any]) -> Floats:
        given = place[side.given.classes]
        return side.per_document(side.given.rows, side.given.shared * gain[given] - cost[given])

    return credit(one, places[0]) - credit(other, places[1])
