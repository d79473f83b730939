"""Precision at k and nDCG, from each document's labels in order of score."""

import numpy as np

from textcat.metrics.classes import Floats, Outcomes, ratio

DEPTH = 5
"""No metric looks further down a ranking."""


def ranking_scores(ranked: Outcomes, depth: int) -> dict[str, Floats]:
    """Each document's own scores, of those metrics that a ranking of `depth` labels settles.

    A document that no label fits scores 0.
    """
    given = ranked.given
    places = np.arange(len(given.rows)) - np.searchsorted(given.rows, given.rows)
    scores = {
        f"precision_at_{k}": ranked.per_document(given.rows[given.shared & (places < k)]) / k
        for k in (3, DEPTH)
        if k <= depth
    }
    if depth >= DEPTH:
        discounts, found = 1 / np.log2(np.arange(DEPTH) + 2), given.shared & (places < DEPTH)
        ideal = np.append(0, discounts.cumsum())[ranked.per_document(ranked.truth.rows).clip(max=DEPTH)]
        gains = ranked.per_document(given.rows[found], discounts[places[found]])
        scores[f"ndcg_at_{DEPTH}"] = ratio(gains, ideal)
    return scores
