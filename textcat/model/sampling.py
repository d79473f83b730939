"""Choose the documents to label next: a share at random, and the rest so that they cover what is in doubt.

Picks greedily maximise the sum over documents of a weight times the cosine to the nearest labelled or picked
one (facility location; Minoux's lazy evaluation). Without labels every weight is 1, and the picks are typical
documents. With labels, a document weighs more where the model is unsure or guesses a class with few examples.
"""

import heapq
import math
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from textcat.data.document import drawn_rows
from textcat.data.rows import Rows
from textcat.data.scores import Scores
from textcat.data.sparse import Index
from textcat.io.read.sheets import RANDOM, RARE, TYPICAL, UNSURE
from textcat.model.dataset import Dataset
from textcat.model.fit import recipe_for
from textcat.model.pool import Pool, first_guess, pool_rows
from textcat.numeric.duplicates import near_duplicates
from textcat.numeric.neighbors.products import Products
from textcat.numeric.neighbors.search import nearest
from textcat.options.classifier import ClassifierOptions
from textcat.options.presets import MANY_CLASSES
from textcat.options.spec import Typed
from textcat.runtime.native.kernel import F32, F32x2
from textcat.runtime.parallel import spans

MOST_CONSIDERED = 20_000
"""Of a larger corpus, so many random documents are considered, or five for each pick."""
_COMPARED, _PICKS_AT_ONCE = 3000, 500
"""So many documents are compared with each other, for so many picks."""
_DOUBT = 0.3
_LEAST_WEIGHT = 0.02
_RARE_WEIGHT = 2
"""For a class with under half the mean number of examples."""


class Sample(NamedTuple):
    rows: list[int]
    reasons: list[str]
    guesses: list[str | None]


class _Opinions(NamedTuple):
    """What the labels so far say of each document."""

    guesses: NDArray[np.object_]
    weights: F32
    reasons: NDArray[np.object_]

    @staticmethod
    def none(count: int) -> _Opinions:
        return _Opinions(np.full(count, None), np.ones(count, np.float32), np.full(count, TYPICAL, object))


def draw_sample(
    dataset: Dataset, offered: int, size: int, random_share: float, typed: Typed, seed: int
) -> Sample:
    """Choose up to `size` of the first `offered` documents: none labelled, and none a copy of another.

    The best picks come first, with the random documents evenly among them, so that a sheet may be left
    unfinished.
    """
    drawing, picking = np.random.default_rng(seed).spawn(2)
    free = _free_rows(dataset, offered, drawing)
    size, known = min(size, len(free)), dataset.labelled_rows
    if not size:
        return Sample([], [], [])
    drawn = math.ceil(round(size * random_share, 9))
    more = picking.permutation(np.arange(offered, len(dataset.counts)))
    others = np.concatenate([picking.permutation(free[drawn:]), more[~np.isin(more, known)]])
    rows = np.concatenate([known, free[:drawn], others[: max(MOST_CONSIDERED, 5 * size)]])
    considered, first = dataset.take(rows), len(known) + drawn
    opinions = _opinions(dataset, considered, typed, seed)
    candidates = first + np.flatnonzero(rows[first:] < offered)
    picks = _cover(considered, candidates, opinions.weights, size - drawn, picking, seed)
    chosen = np.concatenate([np.arange(len(known), first), picks])
    opinions.reasons[chosen[:drawn]] = RANDOM
    places = np.concatenate([(np.arange(count) + 0.5) / max(count, 1) for count in (drawn, len(picks))])
    chosen = chosen[np.argsort(places, kind="stable")]
    return Sample(rows[chosen].tolist(), opinions.reasons[chosen].tolist(), opinions.guesses[chosen].tolist())


def _free_rows(dataset: Dataset, offered: int, random: np.random.Generator) -> Index:
    """The documents that may be chosen, in random order. Of each group of copies the first to come stays."""
    groups, order = near_duplicates(dataset.counts), random.permutation(offered)
    order = order[dataset.counts.has_words()[order] & ~np.isin(groups[order], groups[dataset.examples])]
    return order[np.sort(np.unique(groups[order], return_index=True)[1])]


def _steering(dataset: Dataset) -> Index:
    """The labelled rows that the picks may depend on: not those drawn at random, unless they are most.

    Picks would avoid a random document's neighbours. Held out, it would then be harder than a new document.
    """
    others = np.setdiff1d(dataset.labelled_rows, drawn_rows(dataset.counts.labels))
    enough = (
        2 * len(others) >= len(dataset.labelled_rows) and len(dataset.counts.take(others).targets.classes) > 1
    )
    return others if enough else dataset.labelled_rows


def _opinions(whole: Dataset, considered: Dataset, typed: Typed, seed: int) -> _Opinions:
    found, targets = _Opinions.none(len(considered.counts)), whole.counts.targets
    if len(targets.classes) < 2:
        return found
    whole.require_labels()
    options = recipe_for(whole, typed).classifier
    assert options is not None
    judge = _by_neighbours if len(targets.classes) <= MANY_CLASSES else _by_labels_alone
    rows, best, doubt = judge(considered, options, seed)
    sizes = targets.members.take(whole.examples).doc_freq
    rare = (2 * sizes < sizes.mean())[best]
    found.guesses[rows] = np.array(targets.classes, object)[best]
    found.weights[:] = _LEAST_WEIGHT
    found.weights[rows] = (doubt + _LEAST_WEIGHT) * np.where(rare, _RARE_WEIGHT, 1)
    found.reasons[rows] = np.where(rare, RARE, np.where(doubt > np.median(doubt), UNSURE, TYPICAL))
    return found


def _by_neighbours(dataset: Dataset, options: ClassifierOptions, seed: int) -> tuple[Index, Index, F32]:
    """The rows that are judged, the likeliest class of each, and the doubt about it, from 0 to 1."""
    pool = Pool.of(dataset, options, seed)
    shares = pool.shares(np.arange(pool.labelled), _DOUBT)[1]
    best, steering = shares.argmax(axis=1), _steering(pool.dataset)
    if len(steering) < pool.labelled:
        shares = pool.shares(steering, _DOUBT)[1]
    return pool.rows, best, (1 - shares.max(axis=1)).clip(0)


def _by_labels_alone(dataset: Dataset, options: ClassifierOptions, seed: int) -> tuple[Index, Index, F32]:
    """The same among too many classes for a pool. Doubt falls with the best class's lead over the next."""
    rows, steering = dataset.unlabelled_rows, _steering(dataset)
    guess = partial(first_guess, counts=dataset.counts.take(rows), options=options, seed=seed)
    scores, candidates = guess(dataset.take(dataset.labelled_rows))
    best = Scores(scores, scores, candidates).best()[0]
    if len(steering) < len(dataset.labelled_rows):
        scores = guess(dataset.take(steering)).values
    second, first = np.partition(scores, -2)[:, -2:].T
    return rows, best, np.exp(second - first)


def _cover(
    dataset: Dataset, candidates: Index, weights: F32, count: int, random: np.random.Generator, seed: int
) -> Index:
    """Pick `count` of the candidates, a block at a time, each from a fresh draw of them."""
    picks = np.empty(0, np.int64)
    if not count:
        return picks
    rows = pool_rows(dataset, seed)[1].unit()
    labelled = np.intersect1d(dataset.examples, _steering(dataset))
    for start, stop in spans(count, _PICKS_AT_ONCE):
        left = candidates[~np.isin(candidates, picks)]
        places, stands_for = _draw_by_weight(weights[left], random)
        compared, settled = rows.take(left[places]), np.concatenate([labelled, picks])
        cosines = Products(compared).of(compared)[:, : len(places)]
        np.fill_diagonal(cosines, 0)  # a document that is like no other teaches little
        best = facility_location(
            cosines, stands_for, _nearest_cosines(rows.take(settled), compared), stop - start
        )
        picks = np.concatenate([picks, left[places[best]]])
    return picks


def _draw_by_weight(weights: F32, random: np.random.Generator) -> tuple[Index, F32]:
    """Draw `_COMPARED` places, each with its weight divided by its chance of being drawn."""
    if len(weights) <= _COMPARED:
        return np.arange(len(weights)), weights
    arrivals = random.exponential(size=len(weights)) / weights
    order = np.argsort(arrivals)
    kept = weights[order[:_COMPARED]]
    return order[:_COMPARED], (kept / -np.expm1(-kept * arrivals[order[_COMPARED]])).astype(np.float32)


def _nearest_cosines(settled: Rows, rows: Rows) -> F32:
    return nearest(settled, rows, 1).scores[:, 0].clip(0) if len(settled) else np.zeros(len(rows), np.float32)


def facility_location(cosines: F32x2, weights: F32, covered: F32, count: int) -> list[int]:
    """Pick, `count` times, the row that most raises the weighted sum of each column's best cosine so far."""

    def gain(row: int) -> float:
        return float((np.maximum(cosines[row] - covered, 0) * weights).sum())

    bounds, picks = sorted((-gain(row), row) for row in range(len(cosines))), list[int]()
    while len(picks) < count:  # a gain only falls, so one that beats every old bound is the best
        row = heapq.heappop(bounds)[1]
        if (fresh := (-gain(row), row)) <= min(bounds[:1], default=fresh):
            picks.append(row)
            covered = np.maximum(covered, cosines[row])
        else:
            heapq.heappush(bounds, fresh)
    return picks
