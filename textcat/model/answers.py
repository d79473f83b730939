"""From scores to the labels that a user gets."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from textcat.data.document import Labels
from textcat.data.scores import Scores
from textcat.metrics.classes import Floats
from textcat.metrics.ranking import DEPTH
from textcat.model.familiarity import discounted, trust
from textcat.model.fingerprints import Fingerprints
from textcat.options.run import AnswerOptions
from textcat.runtime.native.kernel import F32, F32x2


class Answers(NamedTuple):
    """For each document its labels, best first, and their scores. No label means that it abstains."""

    labels: list[Labels]
    scores: list[tuple[float, ...]]
    """A single-label answer that abstains keeps the score that it would have had."""
    explanations: list[str] | None = None
    all_scores: F32x2 | None = None
    """Documents by the model's `classes`, for --all-scores."""
    fingerprints: Fingerprints | None = None
    """Beside those, what tells whether a document is one that the model was trained on."""
    ranked: list[Labels] | None = None
    """In place of `all_scores` where the model has too many classes for those: the `best_labels`."""
    margins: Floats | None = None
    """How familiar each document is; see `familiarity`."""
    known: NDArray[np.bool_] | None = None
    """Whether the answer rests on anything: a word that the model knows, a vector or a rule."""

    def best_scores(self) -> F32:
        """Each document's highest score, or 0."""
        return np.array([each[0] if each else 0 for each in self.scores], np.float32)


def answer_scores(
    plain: Scores,
    margins: Floats,
    known: NDArray[np.bool_],
    classes: list[str],
    threshold: float | None,
    min_labels: int,
    options: AnswerOptions,
) -> tuple[Answers, Scores]:
    """Choose labels by a scorer's `plain` scores, and lower those of unfamiliar documents.

    Also gives every class's lowered score. An answer shows 0 unless its document has a `known` word.
    """
    trusted = trust(margins)
    scores = discounted(plain, trusted, multilabel=threshold is not None)
    thresholds = None if threshold is None else threshold * trusted.astype(np.float32)[:, None]
    answers = choose_labels(scores.only(known), classes, thresholds, min_labels, options)
    return answers._replace(margins=margins, known=known.copy()), scores


def choose_labels(
    scores: Scores, classes: list[str], threshold: F32x2 | None, min_labels: int, options: AnswerOptions
) -> Answers:
    """A multi-label scorer has a `threshold` for each document, and gives at least `min_labels`."""
    width = scores.shown.shape[1]
    if threshold is None or options.top is not None:
        counts = np.full(len(scores.shown), min(options.top or 1, width))
    elif options.min_score is None:
        counts = (scores.shown >= threshold).sum(axis=1).clip(min(min_labels, width))
    else:
        counts = (scores.shown >= options.min_score).sum(axis=1)
    best = _best_first(scores, max(int(counts.max(initial=0)), min(options.min_labels or 1, width)))
    shown = np.take_along_axis(scores.shown, best, axis=1)
    if options.min_score is not None:
        counts = np.minimum(counts, (shown >= options.min_score).sum(axis=1))
    counts = counts.clip(options.min_labels or 0)
    kept = counts.clip(int(threshold is None))
    names = [[classes[n] for n in row] for row in scores.classes_at(best).tolist()]
    return Answers(
        [tuple(row[:n]) for row, n in zip(names, counts.tolist(), strict=True)],
        [tuple(row[:n]) for row, n in zip(shown.tolist(), kept.tolist(), strict=True)],
    )


def best_labels(classes: list[str], scores: Scores) -> list[Labels]:
    """Rank each document's best labels. One that scores 0, as all do beside a rule's answer, is left out."""
    options = AnswerOptions(top=DEPTH, min_score=float(np.finfo(np.float32).tiny))
    return choose_labels(scores, classes, None, 0, options).labels


def _best_first(scores: Scores, most: int) -> np.ndarray:
    ranking = scores.ranking
    if most * 8 > ranking.shape[1] and most > 1:
        return np.argsort(-ranking, axis=1, kind="stable")[:, :most]
    ranking, rows = ranking.copy(), np.arange(len(ranking))
    best = np.empty((len(ranking), most), np.int64)
    for rank in range(most):  # a few passes cost less than sorting hundreds of labels
        best[:, rank] = ranking.argmax(axis=1)
        ranking[rows, best[:, rank]] = -np.inf
    return best
