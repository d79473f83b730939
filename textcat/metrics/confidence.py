"""What scores are worth: precision against coverage, and calibration."""

from typing import NamedTuple

import numpy as np

from textcat.metrics.classes import Floats, Integers, Outcomes, ratio

BINS = 15
STEPS = 10_000
"""Results files round scores to one part in this many."""


class Cut(NamedTuple):
    min_score: float
    precision: float
    coverage: float
    documents: int


class Curve(NamedTuple):
    """What is kept from each distinct score upwards, highest first. Scores are whole numbers of `STEPS`."""

    scores: Integers
    below: Integers
    """The next lower score, which a cut here must shut out."""
    precision: Floats
    covered: Integers
    documents: int

    def cut(self, precision: float) -> Cut | None:
        """The cut that covers the most documents at this precision or better."""
        reached = np.flatnonzero(self.precision >= precision)
        if not len(reached):
            return None
        at = reached[-1]
        limit, covered = _between(int(self.below[at]), int(self.scores[at])), int(self.covered[at])
        return Cut(limit, float(self.precision[at]), covered / self.documents, covered)


class Reliability(NamedTuple):
    """For each bin of scores that is not empty: its answers, their mean score and the share that is right."""

    counts: Integers
    scores: Floats
    right: Floats

    @property
    def error(self) -> float:
        """The expected calibration error."""
        return float(ratio((self.counts * abs(self.scores - self.right)).sum(), self.counts.sum()))


def precision_curve(outcomes: Outcomes, scores: Floats, unseen: float | None = None) -> Curve:
    """`scores` go with the given labels. Up to the score `unseen`, the model may have held answers back."""
    floor = -STEPS if unseen is None else round(unseen * STEPS)
    falling, groups = np.unique(-np.rint(scores * STEPS).astype(np.int64), return_inverse=True)
    answers, right, covered = (
        np.bincount(groups[kept], minlength=len(falling)).cumsum()
        for kept in (slice(None), outcomes.given.shared, outcomes.firsts)
    )
    below, seen = np.append(-falling, floor)[1:].clip(floor), -falling > floor
    return Curve(-falling[seen], below[seen], (right / answers)[seen], covered[seen], outcomes.documents)


def reliability(outcomes: Outcomes, scores: Floats) -> Reliability:
    scores = np.rint(scores * STEPS) / STEPS  # so that a model and its results file agree
    bins = np.searchsorted(np.linspace(0, 1, BINS + 1)[1:-1], scores)
    counts = np.bincount(bins, minlength=BINS)
    sums = (np.bincount(bins, weights, BINS)[counts > 0] for weights in (scores, outcomes.given.shared))
    return Reliability(counts[counts > 0], *(each / counts[counts > 0] for each in sums))


def _between(below: int, score: int) -> float:
    """A short number that parts two rounded scores, whatever they were before they were rounded."""
    for unit in 100, 10, 1:
        if (limit := max(score - 1, 0) // unit * unit) > below:
            return limit / STEPS
    return (2 * score - 1) / (2 * STEPS)
