"""Sentences that the terminal and the page share."""

from textcat.evaluation.figures import Figures
from textcat.notices import plural
from textcat.options.evaluation import LOSSES

HEADLINE = {"accuracy": "accuracy", "micro_f1": "micro F1", "macro_f1": "macro F1"}
RANKING = {
    "precision_at_1": "precision at 1",
    "precision_at_3": "precision at 3",
    "precision_at_5": "precision at 5",
    "ndcg_at_5": "nDCG at 5",
}
PROBABILITY = {"roc_auc": "ROC AUC", "average_precision": "average precision", "log_loss": "log loss"}
_VERDICTS = {
    "worse": "Significantly worse than",
    "better": "Significantly better than",
    "same": "No significant difference from",
}


def scope_sentence(figures: Figures) -> str:
    parts = [
        plural(figures["documents"], "document") + " drawn at random" * figures.get("drawn_at_random", 0)
    ]
    if figures["task"] == "clusters":
        parts += [plural(figures["clusters"], "cluster"), plural(figures["classes"], "class")]
        parts += [f"{figures['unclustered']:,} in no cluster and not scored"] * bool(figures["unclustered"])
    else:
        parts.append(plural(len(figures["per_class"]), "class" if figures["task"] == "classes" else "label"))
        parts += [f"{figures['abstained']:,} abstained"] * bool(figures["abstained"])
        parts += [f"{figures['folds']}-fold cross-validation"] if "folds" in figures else []
        parts += [f"grouped by {figures['group_column']}"] if "group_column" in figures else []
        parts += [f"in order of {figures['time_column']}"] if "time_column" in figures else []
        if "labelled" in figures:
            parts.append(
                f"with {figures['labelled']:,} labelled and {figures['unlabelled']:,} unlabelled in all"
            )
    return ", ".join(parts)


def overlap_sentence(figures: Figures) -> str:
    return (
        f"The model was trained on {figures['training_overlap']:.0%} of these documents, "
        "so the figures do not tell how it does on new ones."
    )


def title(metric: str) -> str:
    """Name a metric, and say so if lower is better."""
    name = (HEADLINE | RANKING | PROBABILITY).get(metric, metric.replace("_", " "))
    return f"{name} (lower is better)" if metric in LOSSES else name


def further_metrics(figures: Figures) -> list[str]:
    """List the metrics to show after the headline: the ranking's only for several labels."""
    return [
        name
        for name in [*(RANKING if figures["task"] == "multi-label" else ()), *PROBABILITY]
        if name in figures
    ]


def weakest(figures: Figures, most: int) -> list[str]:
    """List the classes of lowest F1, and among equals the largest."""
    classes = figures["per_class"]
    return sorted(classes, key=lambda name: (classes[name]["f1"], -classes[name]["support"]))[:most]


def advice_text(advice: Figures) -> str:
    """Spell the --min-score for a precision, or why there is none."""
    if advice["min_score"] is not None:
        return f"{advice['min_score']:g}"
    more = advice["more_documents"]
    return "out of reach" if more is None else f"needs about {plural(more, 'more test document')}"


def baseline_sentence(baseline: Figures) -> str:
    if baseline["verdict"] == "missing":
        return f"There is no baseline {baseline['model']} yet, so the model passes."
    metric = "macro_f1" if baseline["compared_by"] == "macro_f1" else "accuracy"
    return (
        f"{_VERDICTS[baseline['verdict']]} the baseline {baseline['model']} "
        f"({HEADLINE[metric]} {baseline[metric]:.3f}): "
        f"better on {plural(baseline['better'], 'document')}, worse on {baseline['worse']:,}, "
        f"p = {baseline['p_value']:.2g}{' for macro F1' * (metric == 'macro_f1')}."
    )


def compared_metrics(figures: Figures) -> dict[str, str]:
    """Give the columns of a comparison with their titles, the deciding one first."""
    others = [name for name in HEADLINE if name != "micro_f1" or figures["task"] == "multi-label"]
    return {name: title(name) for name in (figures["compared_by"], *others)}


def p_text(p_value: float) -> str:
    return "< 0.001" if p_value < 0.001 else f"{p_value:.3f}"
