"""`evaluate --report`."""

from typing import Any

from textcat.evaluation.evidence import Evidence, worst_first
from textcat.evaluation.figures import PRECISIONS, Figures, curve_of, nested
from textcat.metrics.classes import confusion
from textcat.metrics.confidence import reliability
from textcat.metrics.significance import SIGNIFICANT
from textcat.model.explain import whole_words
from textcat.model.models import FittedModel, Model
from textcat.report import wording
from textcat.report.charts import CrossTable, calibration_chart, coverage_chart, heat_map
from textcat.report.page import render

READABLE_CLASSES = 24
"""With more, the first heat map shows the most confused, and the whole one is folded away."""
SHOWN_ERRORS = 20


def evaluation_page(evidence: Evidence, figures: Figures, model: Model | None) -> bytes:
    name = "/".join(evidence.name.strip("/").split("/")[-2:])
    shared = {"figures": figures, "name": "" if name == "standard input" else name, "wording": wording}
    if evidence.clusters:
        return render("agreement.html", **shared, **_cluster_parts(figures))
    errors = worst_first(evidence)
    return render(
        "classes.html",
        **shared,
        **_confusion_maps(evidence, figures),
        coverage=coverage_chart(curve_of(evidence), PRECISIONS),
        calibration=calibration_chart(reliability(evidence.outcomes, evidence.given_scores)),
        terms=top_terms(model, evidence.texts) if isinstance(model, FittedModel) else {},
        evidence=evidence,
        errors=errors[:SHOWN_ERRORS],
        error_count=len(errors),
        significant=SIGNIFICANT,
    )


def _confusion_maps(evidence: Evidence, figures: Figures) -> dict[str, Any]:
    names = evidence.outcomes.classes
    table = nested(confusion(evidence.outcomes), names, names)
    sizes = {name: row["support"] for name, row in figures["per_class"].items()}
    whole = heat_map(table, names, names, sizes, square=True)
    if len(names) <= READABLE_CLASSES:
        return {"heat": whole, "whole_heat": None}
    worst = _most_confused(table)
    return {"heat": heat_map(table, worst, worst, sizes, square=True), "whole_heat": whole}


def _most_confused(table: CrossTable) -> list[str]:
    """The classes of the largest errors, pair by pair, so that those errors lie next to the diagonal."""
    errors = sorted(
        (-n, truth, label) for truth, row in table.items() for label, n in row.items() if label != truth
    )
    return list(dict.fromkeys([*(name for error in errors for name in error[1:]), *table]))[:READABLE_CLASSES]


def _cluster_parts(figures: Figures) -> dict[str, Any]:
    """Classes stand in the order of the clusters that they lead, so that agreement looks like a diagonal."""
    clusters, table = figures["per_cluster"], figures["table"]
    leading = [cluster["main_class"] for cluster in clusters.values()]
    classes = list(dict.fromkeys([*leading, *(name for row in table.values() for name in row)]))
    sizes = {name: cluster["size"] for name, cluster in clusters.items()}
    return {"heat": heat_map(table, list(clusters), classes, sizes, square=False)}


SHOWN = 6
_CONSIDERED = 60
_SAMPLE = 2_000_000
"""Characters of text in which to look for the words behind stems."""


def top_terms(model: FittedModel, texts: list[str] | None) -> dict[str, list[str]]:
    """The words that speak most for each class, as `texts` spell them. Empty if the method weighs none."""
    spelling = {}
    if texts and model.recipe.text is not None:
        sample = "\n".join(text[: max(200, _SAMPLE // len(texts))] for text in texts)[:_SAMPLE]
        spelling = whole_words([sample], model.recipe.text)[0]
    found = {}
    for label, columns in zip(model.scorer.classes, model.scorer.top_columns(_CONSIDERED), strict=False):
        names = (name for name in map(model.space.column_name, columns) if not name.startswith("["))
        if words := [" ".join(spelling.get(term, term) for term in name.split(" ")) for name in names]:
            found[label] = words[:SHOWN]
    return found
