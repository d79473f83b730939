"""An evaluation's figures and errors as the rows of a table."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from textcat.data.document import NO_LABEL
from textcat.evaluation.evidence import Evidence, worst_first
from textcat.evaluation.figures import Figures
from textcat.io.write.tables import truth_cell


class Sheet(NamedTuple):
    columns: list[str]
    rows: list[Sequence[Any]]


def main_sheet(figures: Figures) -> Sheet:
    """Make a row for each method of a comparison; else one for each class or cluster."""
    if "comparison" in figures:
        return _comparison_sheet(figures["comparison"])
    unit = "cluster" if figures["task"] == "clusters" else "class"
    records = figures[f"per_{unit}"]
    return Sheet(
        [unit, *next(iter(records.values()))], [[name, *row.values()] for name, row in records.items()]
    )


def errors_sheet(evidence: Evidence) -> Sheet:
    """List the errors, with labels as `predict` spells them, and the text where there is one."""
    several, texts = evidence.several_answers, evidence.texts
    rows: list[Sequence[Any]] = [
        [
            evidence.ids[n],
            truth_cell(evidence.truths[n] or NO_LABEL, several),
            list(evidence.labels[n]) if several else truth_cell(evidence.labels[n]),
            confidence,
            *([texts[n]] if texts else []),
        ]
        for n, confidence in worst_first(evidence)
    ]
    names = ["truths", "labels"] if several else ["truth", "label"]
    return Sheet(["id", *names, "confidence", *(["text"] if texts else [])], rows)


def _comparison_sheet(comparison: list[Figures]) -> Sheet:
    options = list(dict.fromkeys(name for row in comparison for name in row["options"]))
    metrics = [name for name in comparison[0]["std"] if all(name in row for row in comparison)]
    rows: list[Sequence[Any]] = [
        [
            *(str(row["options"].get(name, "")) for name in options),
            *(value for name in metrics for value in (row[name], row["std"][name])),
            *(row["seconds"], None if row["best"] else np.float32(row["p_value"]), row["best"]),
        ]
        for row in comparison
    ]
    columns = [column for name in metrics for column in (name, f"{name}_std")]
    return Sheet([*options, *columns, "seconds", "p_value", "best"], rows)
