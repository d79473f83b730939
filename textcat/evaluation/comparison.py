"""The rows of a comparison: each method's scores fold by fold, and whether it is worse than the best."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from textcat.data.sparse import offsets
from textcat.errors import UsageError
from textcat.evaluation.choices import Choice
from textcat.evaluation.evidence import Evidence
from textcat.evaluation.figures import Figures, require_metric
from textcat.metrics.classes import Floats, Outcomes
from textcat.metrics.significance import document_differences, fold_test
from textcat.model.folds import Fold
from textcat.options.evaluation import LOSSES


@dataclass(frozen=True, eq=False)
class Row:
    choice: Choice
    scores: dict[str, Floats]
    """Each metric that all folds have, fold by fold."""
    metric: str
    """The one that decides."""
    by_document: list[Floats | Outcomes]
    """For each fold, what lies behind that metric."""
    seconds: float

    @staticmethod
    def of(choice: Choice, evidence: Evidence, folds: list[Fold], metric: str, seconds: float) -> Row:
        """Score `evidence`, which holds the answers fold after fold."""
        ends = offsets(np.array([len(fold.test) for fold in folds]))
        parts = [evidence.take(np.arange(*span)) for span in pairwise(ends)]
        names = [name for name in parts[0].overall if all(name in part.overall for part in parts)]
        scores = {name: np.array([part.overall[name] for part in parts]) for name in names}
        if not evidence.multilabel:
            del scores["precision_at_1"]
            if metric == "precision_at_1":
                raise UsageError(
                    "--compare-by precision_at_1 needs documents with several labels; use accuracy"
                )
        require_metric(scores, metric, "--compare-by")
        return Row(choice, scores, metric, [p.per_document.get(metric, p.outcomes) for p in parts], seconds)

    @property
    def means(self) -> dict[str, float]:
        return {name: float(each.mean()) for name, each in self.scores.items()}

    @property
    def merit(self) -> float:
        """Higher is better."""
        return self.means[self.metric] * (-1 if self.metric in LOSSES else 1)

    def spread(self) -> Figures:
        return {
            "std": {name: float(each.std(ddof=1)) for name, each in self.scores.items()},
            "per_fold": {name: each.tolist() for name, each in self.scores.items()},
        }

    def differences(self, other: Row) -> list[Floats]:
        """Share out each fold's lead over the other row among its documents."""
        found = []
        for ours, theirs in zip(self.by_document, other.by_document, strict=True):
            if isinstance(ours, Outcomes) and isinstance(theirs, Outcomes):
                found.append(document_differences(ours, theirs, self.metric))
            else:
                found.append(np.subtract(ours, theirs))  # type: ignore[arg-type]
        return found


def comparison_figures(rows: list[Row], best: Row, folds: list[Fold]) -> Figures:
    test_share = sum(len(fold.test) for fold in folds) / sum(len(fold.train) for fold in folds)
    comparison = [
        {
            "name": row.choice.name,
            "options": {declared.name: value for declared, value in row.choice.varied.items()},
            "best": row is best,
            **row.means,
            "p_value": None if row is best else fold_test(row.differences(best), test_share),
            "seconds": round(row.seconds, 3),
            **row.spread(),
        }
        for row in rows
    ]
    return {"compared_by": best.metric, "best": best.choice.name, "comparison": comparison}
