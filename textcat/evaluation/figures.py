"""Every figure of an evaluation, as the plain data that `--json` writes and the tables and the page show."""

from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from textcat.errors import InputError, UsageError
from textcat.evaluation.evidence import Evidence
from textcat.io.formats.results import MOST_SCORES
from textcat.metrics.classes import (
    Contingency,
    Outcomes,
    Pairs,
    confusion,
    overall_scores,
    ratio,
    very_unequal,
)
from textcat.metrics.clusters import cluster_scores
from textcat.metrics.confidence import Curve, least_shown, precision_curve, reliability
from textcat.metrics.intervals import intervals
from textcat.metrics.ranking import DEPTH
from textcat.options.evaluation import (
    CLASS_METRICS,
    CLUSTER_METRICS,
    DRIFT_METRICS,
    PROBABILITY_METRICS,
    RANKING_METRICS,
)

Figures = dict[str, Any]

PRECISIONS = (0.9, 0.95, 0.99)
MOST_CONFUSED = 15


def figures_of(evidence: Evidence) -> Figures:
    return cluster_figures(evidence) if evidence.clusters else class_figures(evidence, evidence.overall)


def class_figures(evidence: Evidence, scores: dict[str, float]) -> Figures:
    """Gather the figures of a classifier. `scores` are the overall ones, which may be means over folds."""
    outcomes, names = evidence.outcomes, evidence.outcomes.classes
    table, pairs, curve = Contingency.of(outcomes), confusion(outcomes), curve_of(evidence)
    answered, cells = int(outcomes.firsts.sum()), table.cells(outcomes.documents)
    per_class = {
        **table.scores(),
        "accuracy": (cells["tp"] + cells["tn"]) / outcomes.documents,
        "support": table.support,
        "predicted": table.given,
    }
    records = _records(names, per_class)
    for metric, by_name in evidence.probabilities.per_class.items():
        for name, record in records.items():
            record[metric] = by_name.get(name)
    return {
        "task": "multi-label" if evidence.multilabel else "classes",
        "documents": outcomes.documents,
        **{name: value for name, value in scores.items() if evidence.multilabel or name != "precision_at_1"},
        **({} if evidence.overlap is None else {"training_overlap": evidence.overlap}),
        "abstained": outcomes.documents - answered,
        "answered_accuracy": float(
            ratio(outcomes.right[outcomes.given.rows[outcomes.firsts]].sum(), answered)
        ),
        "intervals": intervals(outcomes, scores),
        "majority": _majority(evidence, names[int(table.support.argmax())]),
        "ece": reliability(outcomes, evidence.given_scores).error,
        "automation": [curve.advice(precision)._asdict() for precision in PRECISIONS],
        "per_class": records,
        "confusion": _records(names, cells) if evidence.multilabel else nested(pairs, names, names),
        "most_confused": _most_confused(pairs, names),
    }


def cluster_figures(evidence: Evidence) -> Figures:
    clustered = evidence.take(np.flatnonzero(list(map(bool, evidence.labels))))
    if not clustered.ids:
        raise InputError(f"{evidence.name}: no labelled document is in a cluster")
    clusters = sorted({each[0] for each in clustered.labels}, key=lambda name: (len(name), name))
    classes = sorted(set(chain.from_iterable(clustered.truths)))
    numbers = [{name: n for n, name in enumerate(names)} for names in (clusters, classes)]
    sides = zip(numbers, (clustered.labels, clustered.truths), strict=True)
    pairs = Pairs.of(*(np.array([number[each[0]] for each in side]) for number, side in sides))
    table = nested(pairs, clusters, classes)
    return {
        "task": "clusters",
        "documents": len(evidence.ids),
        **cluster_scores(pairs),
        "coverage": len(clustered.ids) / len(evidence.ids),
        "unclustered": len(evidence.ids) - len(clustered.ids),
        "clusters": len(clusters),
        "classes": len(classes),
        "per_cluster": {name: _cluster_record(row) for name, row in table.items()},
        "table": table,
    }


def curve_of(evidence: Evidence) -> Curve:
    """Trace precision against coverage. Its `advice(precision)` gives a --min-score."""
    unseen = least_shown(evidence.scores) if evidence.several_answers else None
    return precision_curve(evidence.outcomes, evidence.given_scores, unseen)


def deciding_metric(sizes: NDArray[Any], multilabel: bool) -> str:
    """Choose what methods are compared by, given the documents in each class."""
    return "micro_f1" if multilabel else "macro_f1" if very_unequal(sizes) else "accuracy"


def require_metric(figures: Figures, metric: str, flag: str) -> None:
    """Refuse an option that names a figure which this evaluation lacks."""
    if metric in figures:
        return
    hint = "choose from " + ", ".join(
        name for name in dict.fromkeys(CLASS_METRICS + CLUSTER_METRICS) if name in figures
    )
    if metric in DRIFT_METRICS:
        hint = "it needs --drift"
    elif "accuracy" in figures and metric in RANKING_METRICS:
        hint = f"it needs a ranking of each document's labels, from --model, --folds or predict --top {DEPTH}"
    elif "log_loss" in figures and metric in PROBABILITY_METRICS:
        hint = "it needs test documents of two classes or more, in every fold"
    elif "accuracy" in figures and metric in PROBABILITY_METRICS:
        hint = (
            "it needs every class's score, from --model, --folds or predict --all-scores, "
            f"and at most {MOST_SCORES:,} documents times classes"
        )
    raise UsageError(f"{flag}: there is no {metric} here; {hint}")


def _majority(evidence: Evidence, label: str) -> Figures:
    scores = overall_scores(Outcomes.of(evidence.truths, [(label,)] * len(evidence.truths)))
    return {"label": label, **{name: scores[name] for name in ("accuracy", "micro_f1", "macro_f1")}}


def _most_confused(pairs: Pairs, names: list[str]) -> list[Figures]:
    wrong = np.flatnonzero(pairs.rows != pairs.columns)
    worst = wrong[np.argsort(-pairs.counts[wrong], kind="stable")[:MOST_CONFUSED]]
    return [
        {"truth": names[pairs.rows[n]], "label": names[pairs.columns[n]], "documents": int(pairs.counts[n])}
        for n in worst
    ]


def _cluster_record(row: dict[str, int]) -> Figures:
    size, main = sum(row.values()), max(row, key=row.__getitem__)
    return {"size": size, "main_class": main, "purity": row[main] / size}


def _records(names: list[str], columns: dict[str, Any]) -> dict[str, Figures]:
    rows = zip(*(column.tolist() for column in columns.values()), strict=True)
    return {name: dict(zip(columns, row, strict=True)) for name, row in zip(names, rows, strict=True)}


def nested(pairs: Pairs, rows: list[str], columns: list[str]) -> dict[str, dict[str, int]]:
    table: dict[str, dict[str, int]] = {name: {} for name in rows}
    for row, column, count in zip(*(each.tolist() for each in pairs), strict=True):
        table[rows[row]][columns[column]] = count
    return table
