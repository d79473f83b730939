"""`evaluate --report`."""

from typing import Any

from textcat.evaluation.evidence import Evidence, worst_first
from textcat.evaluation.figures import PRECISIONS, Figures, curve_of, nested
from textcat.metrics.classes import confusion
from textcat.metrics.confidence import reliability
from textcat.metrics.significance import SIGNIFICANT
from textcat.model.explain import whole_words
from textcat.model.models import FittedModel, Model
from textcat.options.evaluation import LOSSES
from textcat.report import wording
from textcat.report.charts import (
    CrossTable,
    Method,
    MethodsChart,
    calibration_chart,
    coverage_chart,
    heat_map,
    methods_chart,
)
from textcat.report.page import render

READABLE_CLASSES = 24
"""With more, the first heat map shows the most confused, and the whole one is folded away."""
MOST_MAPPED = 300
"""No heat map has more rows or columns."""
MOST_LISTED = 1000
"""With more classes, only the weakest are listed."""
SHOWN_ERRORS = 20


def evaluation_page(evidence: Evidence, figures: Figures, model: Model | None) -> bytes:
    name = "/".join(evidence.name.strip("/").split("/")[-2:])
    shared = {"figures": figures, "name": "" if name == "standard input" else name, "wording": wording}
    if evidence.clusters:
        return render("agreement.html", **shared, **_cluster_parts(figures))
    errors, listed = worst_first(evidence), wording.weakest(figures, MOST_LISTED)
    return render(
        "classes.html",
        **shared,
        **_confusion_maps(evidence, figures),
        coverage=coverage_chart(curve_of(evidence), PRECISIONS),
        calibration=calibration_chart(reliability(evidence.outcomes, evidence.given_scores)),
        methods=_methods(figures) if "comparison" in figures else None,
        listed={name: figures["per_class"][name] for name in listed},
        terms=top_terms(model, evidence.texts, set(listed)) if isinstance(model, FittedModel) else {},
        evidence=evidence,
        errors=errors[:SHOWN_ERRORS],
        error_count=len(errors),
        significant=SIGNIFICANT,
    )


def _methods(figures: Figures) -> MethodsChart:
    metric = figures["compared_by"]
    methods = [
        Method(
            *(row["name"], row[metric], row["std"][metric], row["per_fold"][metric]),
            worse=not row["best"] and row["p_value"] < SIGNIFICANT,
        )
        for row in figures["comparison"]
    ]
    methods.sort(key=lambda method: method.mean, reverse=metric not in LOSSES)
    return methods_chart(methods, wording.title(metric))


def _confusion_maps(evidence: Evidence, figures: Figures) -> dict[str, Any]:
    names = evidence.outcomes.classes
    table = nested(confusion(evidence.outcomes), names, names)
    sizes = {name: row["support"] for name, row in figures["per_class"].items()}
    whole = heat_map(table, names, names, sizes, square=True) if len(names) <= MOST_MAPPED else None
    if len(names) <= READABLE_CLASSES:
        return {"heat": whole, "whole_heat": None}
    worst = _most_confused(table)
    return {"heat": heat_map(table, worst, worst, sizes, square=True), "whole_heat": whole}


def _most_confused(table: CrossTable) -> list[str]:
    """List the classes of the largest errors, pair by pair, so that those lie next to the diagonal."""
    errors = sorted(
        (-n, truth, label) for truth, row in table.items() for label, n in row.items() if label != truth
    )
    return list(dict.fromkeys([*(name for error in errors for name in error[1:]), *table]))[:READABLE_CLASSES]


def _cluster_parts(figures: Figures) -> dict[str, Any]:
    """Map the largest clusters. Classes follow the clusters that they lead, so agreement is a diagonal."""
    every = figures["per_cluster"]
    largest = set(sorted(every, key=lambda name: -every[name]["size"])[:MOST_MAPPED])
    clusters = {name: cluster for name, cluster in every.items() if name in largest}
    table = {name: figures["table"][name] for name in clusters}
    leading = [cluster["main_class"] for cluster in clusters.values()]
    classes = list(dict.fromkeys([*leading, *(name for row in table.values() for name in row)]))
    sizes = {name: cluster["size"] for name, cluster in clusters.items()}
    return {
        "heat": heat_map(table, list(clusters), classes[:MOST_MAPPED], sizes, square=False),
        "listed": clusters,
    }


SHOWN = 6
_CONSIDERED = 60
_SAMPLE = 2_000_000
"""Characters of text in which to look for the words behind stems."""


def top_terms(model: FittedModel, texts: list[str] | None, classes: set[str]) -> dict[str, list[str]]:
    """Find the words that speak most for each class, as `texts` spell them, if the method weighs any."""
    spelling = {}
    if texts and model.recipe.text is not None:
        sample = "\n".join(text[: max(200, _SAMPLE // len(texts))] for text in texts)[:_SAMPLE]
        spelling = whole_words([sample], model.recipe.text)[0]
    found = {}
    for label, columns in zip(model.scorer.classes, model.scorer.top_columns(_CONSIDERED), strict=False):
        names = (name for name in map(model.space.column_name, columns) if not name.startswith("["))
        if label in classes and (
            words := [" ".join(spelling.get(term, term) for term in name.split(" ")) for name in names]
        ):
            found[label] = words[:SHOWN]
    return found
