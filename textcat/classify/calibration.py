"""From a single-label method's scores to probabilities, fitted on held-out documents.

The probabilities are a softmax of the scores times `sharpness / (1 + damping * spread)`, where the spread is
the document's best score less its mean. That factor is positive, so the order of the classes never changes.
Damping holds back documents with very strong evidence, and leaves those with little as unsure as they are.
The two numbers minimise the log loss of the claim "the best label is right", which is what users act on.

From a multi-label method's scores to probabilities and a threshold, fitted on held-out documents.

One logistic curve serves all labels, since most have too few documents for their own. It reads a label's
score, the document's best score and how rare the label is, so in effect each label has its own cut-off.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from textcat.data.scores import Decisions, Scores, membership_table
from textcat.data.sparse import Csr, Index
from textcat.data.state import State, array, require
from textcat.runtime.native.kernel import F32, I32, F32x2

DAMPINGS = (0.0, 0.5, 2.0)
"""To try, over the mean spread."""
_PRICE = 1.0
"""What damping must gain, in nats summed over the documents, for each unit of it."""
_LOWEST_LOGIT = -60


@dataclass(frozen=True)
class Softmax:
    sharpness: float = 1.0
    damping: float = 0.0
    threshold = None

    def apply(self, decisions: Decisions) -> Scores:
        odds = _odds(_gaps(decisions.values, self.damping), self.sharpness)
        return Scores(decisions.values, odds / odds.sum(axis=1, keepdims=True), decisions.candidates)

    @staticmethod
    def fit(held_out: Decisions, truth: Index) -> Softmax:
        scores, documents = held_out.values, np.arange(len(truth))
        best: Index = scores.argmax(axis=1)
        if held_out.candidates is None:
            usable = np.isfinite(scores[documents, truth])
        else:
            usable, best = np.full(len(truth), True), held_out.candidates[documents, best]
        if not usable.any():
            return Softmax()
        right, scores = (best == truth)[usable], without_unmet(held_out).values[usable]
        if not (spread := -float(_gaps(scores, 0).mean())):
            return Softmax()
        fits = []
        for damping in DAMPINGS:
            loss, sharpness = _fit_sharpness(_gaps(scores, damping / spread), right)
            fits.append((loss + _PRICE * damping / len(scores), sharpness, damping / spread))
        return Softmax(*min(fits)[1:])

    def state(self) -> dict[str, Any]:
        return dict(vars(self))

    @staticmethod
    def from_state(state: State, _classes: int) -> Softmax:
        require(
            0 < state["sharpness"] < np.inf and 0 <= state["damping"] < np.inf,
            "its calibration is out of range",
        )
        return Softmax(float(state["sharpness"]), float(state["damping"]))


def without_unmet(decisions: Decisions) -> Decisions:
    """Give a class that scores -inf the document's lowest finite score."""
    scores = decisions.values
    lowest = scores.min(axis=1, keepdims=True, where=np.isfinite(scores), initial=np.inf)
    return decisions._replace(values=np.maximum(scores, lowest))


def _gaps(scores: F32x2, damping: float) -> F32x2:
    gaps = scores - scores.max(axis=1, keepdims=True)
    return gaps / (1 - np.float32(damping) * gaps.mean(axis=1, keepdims=True))


def _odds(gaps: F32x2, sharpness: float) -> F32x2:
    """Each class's probability over the best one's."""
    logits = gaps * np.float32(sharpness)
    return np.exp(np.maximum(logits, _LOWEST_LOGIT, out=logits), out=logits)


def _fit_sharpness(gaps: F32x2, right: np.ndarray) -> tuple[float, float]:
    """The least loss, and where it is reached. One document's worth of doubt keeps that finite."""
    spread = -float(gaps.mean())
    wrong = np.where(right, 1 / (len(gaps) + 2), 1)
    rivals = np.ascontiguousarray(np.sort(gaps, axis=1)[:, :-1].T)

    def loss(log_sharpness: float) -> float:
        against = _odds(rivals, math.exp(log_sharpness)).sum(axis=0)
        return float(np.mean(np.log1p(against) - wrong * np.log(against)))

    best = golden_section(loss, math.log(0.01 / spread), math.log(300 / spread))
    return loss(best), math.exp(best)


def golden_section(function: Callable[[float], float], low: float, high: float) -> float:
    """Where a function with one valley is least, to within 0.02."""
    shrink = (math.sqrt(5) - 1) / 2
    inner = low + shrink * (high - low)
    value = function(inner)
    while abs(high - low) > 0.02:
        probe = high - shrink * (high - low)
        if (probed := function(probe)) < value:
            high, inner, value = inner, probe, probed
        else:
            low, high = high, probe
    return inner


FITTED_LABELS = 24
"""The curve is fitted on each document's best labels, where the decisions fall."""
_PRIOR = np.array([1.0, 0, 0, 0, 0, 0])
_FLATTEST = 0.05


@dataclass(frozen=True, eq=False)
class Thresholds:
    """logit = slopes * score + bend * min(score - knot, 0) + lead * (the document's best score) + offsets."""

    slopes: F32
    offsets: F32
    bend: float = 0.0
    knot: float = 0.0
    lead: float = 0.0
    threshold: float = 0.5

    def apply(self, decisions: Decisions) -> Scores:
        scores = decisions.values
        logits = np.minimum(scores - self.knot, 0)
        logits *= self.bend
        logits += scores * decisions.of_classes(self.slopes)
        logits += decisions.of_classes(self.offsets)
        logits += self.lead * scores.max(axis=1, keepdims=True)
        return Scores(logits, _sigmoid(logits), decisions.candidates)

    @staticmethod
    def fit(held_out: Decisions, members: Csr, sizes: I32) -> Thresholds:
        """`members` are the held-out documents' labels, and `sizes` count each label's documents."""
        scores, candidates = held_out
        first = max(0, scores.shape[1] - FITTED_LABELS)
        columns = np.argpartition(scores, first, axis=1)[:, first:]
        labels = columns if candidates is None else np.take_along_axis(candidates, columns, axis=1)
        best = np.take_along_axis(scores, columns, axis=1).astype(np.float64)
        usable = np.isfinite(best)
        truth = membership_table(members, labels)[usable]
        if not truth.any() or not (scale := best[usable].std()):
            return Thresholds(np.ones(len(sizes), np.float32), np.zeros(len(sizes), np.float32))
        commonness = np.log(sizes) - np.log(sizes).mean()
        score, common = best[usable] / scale, commonness[labels[usable]]
        top = np.broadcast_to(best.max(axis=1, keepdims=True), best.shape)[usable] / scale
        knot = np.sort(score[truth])[truth.sum() // 8]
        inputs = [score, score * common, np.minimum(score - knot, 0), top, common, np.ones(len(score))]
        design = np.stack(inputs, axis=1)
        slope, by_size, bend, lead, *offset = weights = _logistic_fit(design, truth)
        slopes = np.maximum(slope + by_size * commonness, _FLATTEST)  # a higher score never counts against
        return Thresholds(
            slopes=(slopes / scale).astype(np.float32),
            offsets=(offset[0] * commonness + offset[1]).astype(np.float32),
            bend=float(max(bend, _FLATTEST - slopes.min()) / scale),
            knot=float(knot * scale),
            lead=float(lead / scale),
            threshold=_best_threshold(design @ weights, truth, len(members.data)),
        )

    def state(self) -> dict[str, Any]:
        return dict(vars(self))

    @staticmethod
    def from_state(state: State, classes: int) -> Thresholds:
        slopes, offsets = (array(state, key, np.float32, classes) for key in ("slopes", "offsets"))
        numbers = [float(state[key]) for key in ("bend", "knot", "lead", "threshold")]
        require(np.isfinite(numbers).all() and 0 < numbers[-1] <= 1, "its thresholds are out of range")
        return Thresholds(slopes, offsets, *numbers)


def _sigmoid(logits: NDArray[Any]) -> NDArray[Any]:
    return 1 / (1 + np.exp(-logits.clip(-60, 60)))


def _logistic_fit(design: NDArray[np.float64], truth: NDArray[np.bool_]) -> NDArray[np.float64]:
    """Newton's method from zero, with a weak pull towards `_PRIOR` that keeps a separable fit finite."""
    weights, pull = np.zeros(len(_PRIOR)), 0.1
    for _ in range(30):
        shares = _sigmoid(design @ weights)
        curvature = (design.T * (shares * (1 - shares))) @ design + pull * np.eye(len(weights))
        step = np.linalg.solve(curvature, design.T @ (truth - shares) - pull * (weights - _PRIOR))
        weights += step / max(1, np.abs(step).max() / 2)
        if np.abs(step).max() < 1e-3:
            break
    return weights


def _best_threshold(logits: NDArray[np.float64], truth: NDArray[np.bool_], positives: int) -> float:
    """Half the best F1, which is the best cut-off for calibrated probabilities."""
    hits = np.cumsum(truth[np.argsort(-logits, kind="stable")])
    return float((hits / (np.arange(1, len(hits) + 1) + positives)).max())
