"""95% confidence intervals for the luck of the draw of the test documents.

Accuracy gets Wilson's interval. An F1 gets Wilson's too, at the number of trials that would give it its
jackknife variance. That takes one pass and no seed, and stays inside 0 to 1.
"""

import math

import numpy as np

from textcat.metrics.classes import Contingency, Floats, Outcomes, ratio

Z = 1.959963984540054


def intervals(outcomes: Outcomes, scores: dict[str, float]) -> dict[str, tuple[float, float]]:
    """The intervals around `scores`, which may be means over folds."""
    found = {"accuracy": wilson(scores["accuracy"], outcomes.documents)}
    for name, left_out in ("micro_f1", micro_f1_without_each), ("macro_f1", macro_f1_without_each):
        score, variance = scores[name], outcomes.documents * float(left_out(outcomes).var())
        varies = variance > 1e-20 and 0 < score < 1
        found[name] = wilson(score, score * (1 - score) / variance if varies else outcomes.documents)
    return found


def wilson(share: float, trials: float) -> tuple[float, float]:
    pull = Z * Z / trials
    centre, reach = share + pull / 2, math.sqrt(pull * share * (1 - share) + pull * pull / 4)
    low, high = (centre - reach) / (1 + pull), (centre + reach) / (1 + pull)
    return max(0.0, min(low, share)), min(1.0, max(high, share))


def trials_needed(shares: Floats, target: float) -> Floats:
    """The trials from which Wilson's interval around each share lies above `target`; inf if it never does."""
    needed = ratio(Z * Z * target * (1 - target), np.square(shares - target))
    return np.where(shares > target, needed, np.inf)


def micro_f1_without_each(outcomes: Outcomes) -> Floats:
    hits, marks = outcomes.hits, outcomes.marks
    return ratio(2 * (hits.sum() - hits), marks.sum() - marks)


def macro_f1_without_each(outcomes: Outcomes) -> Floats:
    """Over the same classes: a document changes only those that it has or is given."""
    table, truth, given = Contingency.of(outcomes), outcomes.truth, outcomes.given
    f1, marks = table.scores()["f1"], table.given + table.support
    less_a_hit = ratio(2 * (table.hits - 1), marks - 2) - f1
    less_an_error = ratio(2 * table.hits, marks - 1) - f1
    changes = outcomes.per_document(
        truth.rows, np.where(truth.shared, less_a_hit[truth.classes], less_an_error[truth.classes])
    ) + outcomes.per_document(given.rows, np.where(given.shared, 0, less_an_error[given.classes]))
    return (f1.sum() + changes) / len(f1)
