"""Term scores, for `--rank-by` and `--weight-by`.

All count documents: `a` have the term and the class, `b` the term only, `c` the class only, `d` neither.
"""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from textcat.data.counts import Targets
from textcat.data.rows import reciprocal
from textcat.data.sparse import Csr, Index
from textcat.runtime.parallel import parallel_map

Cell = NDArray[np.float64]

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


PER_CLASS: dict[str, Callable[[Cell, Cell, Cell, Cell], Cell]] = {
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
    best = np.zeros(counts.width)
    for size, in_class in zip(targets.sizes, _class_doc_freqs(counts, targets), strict=True):
        a = in_class.astype(np.float64)
        b, c = counts.doc_freq - a, size - a
        np.maximum(best, PER_CLASS[name](a, b, c, len(counts) - a - b - c), out=best)
    return best


def information_gain(counts: Csr, targets: Targets) -> Cell:
    """H(class) - H(class given presence), in bits. A document with several labels counts once for each."""
    total, present, joint = float(targets.sizes.sum()), np.zeros(counts.width), np.zeros(counts.width)
    for size, in_class in zip(targets.sizes, _class_doc_freqs(counts, targets), strict=True):
        present += in_class
        joint += _x_log_x(in_class) + _x_log_x(size - in_class)
    margins = _x_log_x(present) + _x_log_x(total - present) + _x_log_x(targets.sizes).sum()
    return np.maximum(0, (joint - margins + _x_log_x(np.array(total))) / total)


def class_concentration(counts: Csr, targets: Targets) -> Cell:
    """sqrt(1 - H(class given term) / log classes), as if all classes were the same size."""
    classes = len(targets.classes)
    if classes < 2:
        return np.ones(counts.width)
    prior = ENTROPY_SMOOTHING / classes
    total, spread = (
        np.full(counts.width, ENTROPY_SMOOTHING),
        np.full(counts.width, classes * _x_log_x(np.array(prior))),
    )
    for size, in_class in zip(targets.sizes, _class_doc_freqs(counts, targets), strict=True):
        seen = np.flatnonzero(in_class > 0)
        share = in_class[seen] * (targets.sizes.mean() / size)
        total[seen] += share
        spread[seen] += _x_log_x(share + prior) - _x_log_x(np.array(prior))
    return np.sqrt(np.maximum(0, 1 - (np.log2(total) - spread / total) / np.log2(classes)))


def favoured_classes(counts: Csr, targets: Targets) -> Index:
    """The class that each term correlates with most (the phi coefficient), or -1 where it favours none."""
    best, classes = np.zeros(counts.width), np.full(counts.width, -1)
    for k, (size, a) in enumerate(
        zip(targets.sizes.tolist(), _class_doc_freqs(counts, targets), strict=True)
    ):
        lift = a * float(len(counts)) - counts.doc_freq * float(size)
        lift /= max(1, size * (len(counts) - size)) ** 0.5  # the rest of phi is the same for every class
        classes[lift > best] = k
        np.maximum(best, lift, out=best)
    return classes


def _class_doc_freqs(counts: Csr, targets: Targets) -> Iterator[NDArray[np.int32]]:
    by_class = targets.members.transpose()
    return parallel_map(lambda k: counts.take(by_class.span(k, k + 1).indices).doc_freq, range(len(by_class)))


def _x_log_x(x: NDArray) -> Cell:
    return x * np.log2(np.where(x > 0, x, 1))


def _quantile(rates: Cell) -> Cell:
    from statistics import NormalDist

    distinct, places = np.unique(rates.clip(BNS_CLIP, 1 - BNS_CLIP), return_inverse=True)
    return np.array([NormalDist().inv_cdf(rate) for rate in distinct.tolist()])[places]
