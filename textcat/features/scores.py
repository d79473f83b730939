"""Term scores, for `--rank-by` and `--weight-by`.

All count documents: `a` have the term and the class, `b` the term only, `c` the class only, `d` neither.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from textcat.data.counts import Targets
from textcat.data.rows import reciprocal
from textcat.data.sparse import Csr, Index
from textcat.numeric.sparse_products import highest_in_rows, product, where
from textcat.runtime.parallel import parallel_map

Cell = NDArray[np.float64]
Score = Callable[[Cell, Cell, Cell, Cell], Cell]

BNS_CLIP = 0.0005
ENTROPY_SMOOTHING = 0.5
"""Imagined documents with the term, spread evenly over the classes."""


def chi2(a: Cell, b: Cell, c: Cell, d: Cell) -> Cell:
    return (a + b + c + d) * (a * d - b * c) ** 2 * reciprocal((a + b) * (c + d) * (a + c) * (b + d))


def mutual_information(a: Cell, b: Cell, c: Cell, d: Cell) -> Cell:
    with np.errstate(divide="ignore"):
        return np.log2(a * (a + b + c + d) * reciprocal((a + b) * (a + c)))


def log_odds(a: Cell, b: Cell, c: Cell, d: Cell) -> Cell:
    """A table with an empty cell gets a half added to each (Haldane and Anscombe)."""
    half = 0.5 * (a * b * c * d == 0)
    return np.log((a + half) * (d + half) / ((b + half) * (c + half)))


def bi_normal_separation(a: Cell, b: Cell, c: Cell, d: Cell) -> Cell:
    return np.abs(_quantile(a * reciprocal(a + c)) - _quantile(b * reciprocal(b + d)))


def relevance_frequency(a: Cell, b: Cell, _c: Cell, _d: Cell) -> Cell:
    return np.log2(2 + a / np.maximum(1, b))


PER_CLASS: dict[str, Score] = {
    "chi2": chi2,
    "mi": mutual_information,
    "odds": log_odds,
    "bns": bi_normal_separation,
    "rf": relevance_frequency,
}


def term_scores(name: str, counts: Csr, targets: Targets) -> Cell:
    """Each column's score; for a score of one class, the greatest over the classes."""
    if name == "df":
        return counts.doc_freq.astype(np.float64)
    if name == "ig":
        return information_gain(counts, targets)
    if name == "entropy":
        return class_concentration(counts, targets)
    return _by_term(counts, targets, partial(_best_class, PER_CLASS[name], targets.sizes, len(counts)))


def _best_class(score: Score, sizes: Index, documents: int, inside: Csr, doc_freq: Cell) -> Cell:
    """Of the classes that lack a term, only the smallest or the largest can have the greatest score."""

    def scored(a: Cell, doc_freq: Cell, size: Index) -> Cell:
        return score(a, doc_freq - a, size - a, documents - doc_freq - size + a)

    held = scored(
        inside.data.astype(np.float64), np.repeat(doc_freq, inside.lengths()), sizes[inside.indices]
    )
    best = inside.reduce_rows(held, np.maximum).clip(0)
    lacking = np.flatnonzero(inside.lengths() < inside.width)
    for order in np.argsort(sizes), np.argsort(-sizes):
        ranks = inside.keep(order).transpose().transpose()  # in rising order
        leading = ranks.indices == np.arange(len(ranks.data)) - np.repeat(ranks.indptr[:-1], ranks.lengths())
        first = order[ranks.reduce_rows(leading.astype(np.int32))[lacking]]
        best[lacking] = np.maximum(
            best[lacking], scored(np.zeros(len(first)), doc_freq[lacking], sizes[first])
        )
    return best


def information_gain(counts: Csr, targets: Targets) -> Cell:
    """H(class) - H(class given presence), in bits. A document with several labels counts once for each."""
    total = np.array(float(targets.sizes.sum()))

    def gain(inside: Csr, _doc_freq: Cell) -> Cell:
        a, size = inside.data.astype(np.float64), targets.sizes[inside.indices]
        present, joint = (
            inside.reduce_rows(a),
            inside.reduce_rows(_x_log_x(a) + _x_log_x(size - a) - _x_log_x(size)),
        )
        return np.maximum(
            0, (joint - _x_log_x(present) - _x_log_x(total - present) + _x_log_x(total)) / total
        )

    return _by_term(counts, targets, gain)


def class_concentration(counts: Csr, targets: Targets) -> Cell:
    """sqrt(1 - H(class given term) / log classes), as if all classes were the same size."""
    classes = len(targets.classes)
    if classes < 2:
        return np.ones(counts.width)
    prior, weights = np.array(ENTROPY_SMOOTHING / classes), targets.sizes.mean() / targets.sizes

    def concentration(inside: Csr, _doc_freq: Cell) -> Cell:
        shares = inside.data * weights[inside.indices]
        total = ENTROPY_SMOOTHING + inside.reduce_rows(shares)
        spread = classes * _x_log_x(prior) + inside.reduce_rows(_x_log_x(shares + prior) - _x_log_x(prior))
        return np.sqrt(np.maximum(0, 1 - (np.log2(total) - spread / total) / np.log2(classes)))

    return _by_term(counts, targets, concentration)


def favoured_classes(counts: Csr, targets: Targets) -> Index:
    """The class that each term correlates with most (the phi coefficient), or -1 where it favours none."""

    def favoured(inside: Csr, doc_freq: Cell) -> Index:
        size = targets.sizes[inside.indices].astype(np.float64)
        lift = inside.data.astype(np.float64) * len(counts) - np.repeat(doc_freq, inside.lengths()) * size
        lift /= (
            np.maximum(1, size * (len(counts) - size)) ** 0.5
        )  # the rest of phi is the same for every class
        best, classes = highest_in_rows(where(inside.with_data(lift), lift > 0), 1), np.full(len(inside), -1)
        classes[best.row_numbers()] = best.indices
        return classes

    return _by_term(counts, targets, favoured)


def _by_term(counts: Csr, targets: Targets, function: Callable[[Csr, Cell], NDArray[Any]]) -> NDArray[Any]:
    """Give a function blocks of terms by classes, which count documents, and those terms' totals."""
    inside = product(targets.members.transpose(), counts.with_data(np.ones_like(counts.data))).transpose()
    doc_freq = counts.doc_freq.astype(np.float64)
    blocks = inside.tasks() or [(0, 0)]
    return np.concatenate(
        list(parallel_map(lambda span: function(inside.span(*span), doc_freq[slice(*span)]), blocks))
    )


def _x_log_x(x: NDArray) -> Cell:
    return x * np.log2(np.where(x > 0, x, 1))


def _quantile(rates: Cell) -> Cell:
    from statistics import NormalDist

    distinct, places = np.unique(rates.clip(BNS_CLIP, 1 - BNS_CLIP), return_inverse=True)
    return np.array([NormalDist().inv_cdf(rate) for rate in distinct.tolist()])[places]
