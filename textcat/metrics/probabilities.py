"""ROC AUC, average precision and log loss, from every class's score for every document."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from textcat.data.counts import Targets
from textcat.data.document import Labels
from textcat.metrics.classes import Floats

_LEAST = float(np.finfo(np.float64).eps)
"""A probability is kept this far from 0 and 1, as in scikit-learn."""


class ScoreTable(NamedTuple):
    classes: list[str]
    scores: NDArray[Any]
    """Documents by classes."""


class ProbabilityScores(NamedTuple):
    per_document: dict[str, Floats]
    """For each metric, values whose mean is the overall figure."""
    per_class: dict[str, dict[str, float | None]]
    """For each metric, each class against the rest. None for a class that all documents have, or none."""


def probability_scores(table: ScoreTable, truths: Sequence[Labels], multilabel: bool) -> ProbabilityScores:
    """Score the table. A true class that it lacks has a score of 0 in every document.

    The overall ROC AUC and average precision are macro averages. The overall log loss is that of the true
    class, or for several labels the mean of the labels' own.
    """
    targets, documents = Targets.of(truths), len(truths)
    by_class = targets.members.transpose()
    members = dict(zip(targets.classes, np.split(by_class.indices, by_class.indptr[1:-1]), strict=False))
    columns = dict(zip(table.classes, table.scores.T, strict=True))
    areas, precisions, losses = np.zeros((3, documents))
    per_class: dict[str, dict[str, float | None]] = {"roc_auc": {}, "average_precision": {}, "log_loss": {}}
    names, ranked = sorted({*columns, *members}), 0
    for name in names:
        scores = np.ascontiguousarray(columns[name]) if name in columns else np.zeros(documents)
        rows = members.get(name, by_class.indices[:0])
        loss = _log_losses(scores, rows)
        counted = slice(None) if multilabel else rows
        losses[counted] += loss[counted]
        per_class["log_loss"][name] = float(loss.mean())
        per_class["roc_auc"][name] = per_class["average_precision"][name] = None
        if 0 < len(rows) < documents:
            area, precision = _placements(scores, rows)
            areas[rows] += area / len(rows)
            precisions[rows] += precision / len(rows)
            per_class["roc_auc"][name] = float(area.mean())
            per_class["average_precision"][name] = float(precision.mean())
            ranked += 1
    overall = {"roc_auc": areas, "average_precision": precisions} if ranked else {}
    overall = {name: values * documents / ranked for name, values in overall.items()}
    return ProbabilityScores(overall | {"log_loss": losses / len(names) if multilabel else losses}, per_class)


def _log_losses(scores: NDArray[Any], members: NDArray[Any]) -> Floats:
    of_truth = 1 - scores.astype(np.float64)
    of_truth[members] = scores[members]
    return -np.log(of_truth.clip(_LEAST, 1 - _LEAST))


def _placements(scores: NDArray[Any], members: NDArray[Any]) -> tuple[Floats, Floats]:
    """For each member, the share of the rest that it outscores (a tie is half), and the precision there."""
    own = scores[members]
    (below, up_to), (members_below, members_up_to) = (
        (np.searchsorted(rising, own, "left"), np.searchsorted(rising, own, "right"))
        for rising in (np.sort(scores), np.sort(own))
    )
    beaten = (below - members_below + up_to - members_up_to) / 2
    return beaten / (len(scores) - len(own)), (len(own) - members_below) / (len(scores) - below)
