"""What scores are worth: precision against coverage, and calibration."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from textcat.metrics.classes import Floats, Integers, Outcomes, ratio
from textcat.metrics.intervals import trials_needed

BINS = 15
STEPS = 10_000
"""Results files round scores to one part in this many."""
MOST_MORE_DOCUMENTS = 100_000
"""A precision that takes more than this to show is out of reach."""


class Advice(NamedTuple):
    """The `--min-score` for a target precision, and what it gave on the evaluated documents."""

    target: float
    min_score: float | None = None
    precision: float | None = None
    coverage: float = 0.0
    documents: int = 0
    more_documents: int | None = None
    """Without a `min_score`: how many more like these it takes to advise one. None if it is out of reach."""


class Curve(NamedTuple):
    """What is kept from each distinct score upwards, highest first. Scores are whole numbers of `STEPS`."""

    scores: Integers
    below: Integers
    """The next lower score, which a cut here must shut out."""
    precision: Floats
    answers: Integers
    covered: Integers
    documents: int

    def advice(self, target: float) -> Advice:
        """Find the widest cut whose precision's 95% interval lies wholly at or above the target."""
        shortfall = trials_needed(self.precision, target) / self.answers
        if len(supported := np.flatnonzero(shortfall <= 1)):
            at = supported[-1]
            limit, covered = _between(int(self.below[at]), int(self.scores[at])), int(self.covered[at])
            return Advice(target, limit, float(self.precision[at]), covered / self.documents, covered)
        more = self.documents * (float(shortfall.min(initial=np.inf)) - 1)
        return Advice(target, more_documents=math.ceil(more) if more <= MOST_MORE_DOCUMENTS else None)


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
    """Trace precision against the given labels' `scores`. Up to `unseen`, answers may have been held back."""
    floor = -STEPS if unseen is None else round(unseen * STEPS)
    falling, groups = np.unique(-np.rint(scores * STEPS).astype(np.int64), return_inverse=True)
    answers, right, covered = (
        np.bincount(groups[kept], minlength=len(falling)).cumsum()
        for kept in (slice(None), outcomes.given.shared, outcomes.firsts)
    )
    below, seen = np.append(-falling, floor)[1:].clip(floor), -falling > floor
    columns = -falling, below, right / answers, answers, covered
    return Curve._make([*(column[seen] for column in columns), outcomes.documents])


def least_shown(scores: Sequence[tuple[float, ...]]) -> float:
    """Find the score below which a multi-label model may have kept labels back, given each document's scores.

    Its threshold is at most a half. A --min-score may have been higher, but no higher than any label that
    was given beyond the few that every document gets.
    """
    fewest = min(map(len, scores))
    return max(0.5, min((each[-1] for each in scores if len(each) > fewest), default=0))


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
