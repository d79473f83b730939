"""`--baseline` and `--fail-under`: whether a model may be let through."""

from collections.abc import Iterator

import numpy as np

from textcat.errors import CheckFailed, InputError
from textcat.evaluation.evidence import Evidence
from textcat.evaluation.figures import Figures, deciding_metric
from textcat.metrics.classes import Contingency, Outcomes, document_f1, overall_scores
from textcat.metrics.significance import SIGNIFICANT, document_differences, sign_test
from textcat.notices import plural
from textcat.options.evaluation import LOSSES, Floor

_ROUNDING = 1e-12


def refuse_training_documents(evidence: Evidence, path: str) -> None:
    if evidence.overlap is not None:
        raise InputError(
            f"{path} was trained on {evidence.overlap:.0%} of the documents of {evidence.name}, so "
            "--fail-under and --baseline would prove nothing; give held-out documents (see textcat split)"
        )


def against_baseline(new: Evidence, before: Outcomes | None, path: str) -> Figures:
    """Compare two models' answers for the same documents. `before` is None if there is no baseline yet.

    The documents that each does better on decide. Among very unequal classes macro F1 does instead, where
    it is the clearer evidence or points the other way.
    """
    if before is None:
        return {"model": path, "verdict": "missing"}
    signs = np.sign(document_f1(new.outcomes) - document_f1(before))
    basis, lead, p_value = "documents", signs.sum(), sign_test(signs)
    if deciding_metric(Contingency.of(new.outcomes).support, new.multilabel) == "macro_f1":
        differences = document_differences(new.outcomes, before, "macro_f1")
        if (own := sign_test(differences)) < p_value or differences.sum() * lead < 0:
            basis, lead, p_value = "macro_f1", differences.sum(), own
        p_value = min(1.0, 2 * p_value)  # Bonferroni, for having looked twice
    scores = overall_scores(before)
    return {
        "model": path,
        "verdict": "same" if p_value >= SIGNIFICANT else "better" if lead > 0 else "worse",
        "compared_by": basis,
        **{name: scores[name] for name in ("accuracy", "micro_f1", "macro_f1")},
        "better": int((signs > 0).sum()),
        "worse": int((signs < 0).sum()),
        "p_value": p_value,
    }


def enforce(figures: Figures, floors: list[Floor]) -> None:
    if misses := [*_missed_floors(figures, floors), *_missed_baseline(figures)]:
        raise CheckFailed("; ".join(misses))


def _missed_floors(figures: Figures, floors: list[Floor]) -> Iterator[str]:
    for metric, worst in floors:
        value = figures[metric]
        if figures.get("too_small") and figures["intervals"].get(metric, (0, 1))[1] >= worst:
            continue  # a few documents fail only if their whole interval does
        if metric in LOSSES and value > worst + _ROUNDING:
            yield f"{metric} is {_apart(value, worst)}, over {worst:g} (lower is better)"
        elif metric not in LOSSES and value < worst - _ROUNDING:
            yield f"{metric} is {_apart(value, worst)}, under {worst:g}"


def _missed_baseline(figures: Figures) -> Iterator[str]:
    if (baseline := figures.get("baseline")) and baseline["verdict"] == "worse":
        how = (
            f"macro F1 is {figures['macro_f1']:.3f} against {baseline['macro_f1']:.3f}"
            if baseline["compared_by"] == "macro_f1"
            else f"worse on {plural(baseline['worse'], 'document')}, better on {baseline['better']:,}"
        )
        path, p_value = baseline["model"], baseline["p_value"]
        yield f"the model is significantly worse than {path}: {how} (p = {p_value:.2g})"


def _apart(value: float, limit: float) -> str:
    """Spell the value with enough digits to show on which side of the limit it lies."""
    spellings = (f"{value:.{digits}f}" for digits in range(4, 17))
    return next(shown for shown in spellings if (float(shown) - limit) * (value - limit) > 0)
