"""`train --tune`: change one option at a time, and keep a change that cross-validation clearly favours.

Most changes do harm, and one fold shows it. So a round tries every change on one fold, and then takes the
promising ones, best first, through the other folds for as long as they keep ahead.
"""

import math
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from textcat.classify.calibration import without_unmet
from textcat.data.document import named
from textcat.data.recipe import Recipe
from textcat.data.scores import Decisions
from textcat.errors import InputError
from textcat.evaluation.axes import (
    COUNTING_AXES,
    METHOD_AXES,
    WEIGHTING_AXES,
    Axes,
    Change,
    changed,
    changes,
    open_axes,
)
from textcat.metrics.classes import Outcomes, overall_scores, very_unequal
from textcat.metrics.significance import document_differences
from textcat.model.corpus import Corpus
from textcat.model.dataset import Dataset, dataset_from, tally_corpus
from textcat.model.fit import recipe_for
from textcat.model.folds import Fold, fit_calibration, held_out, score_fold, stratified_folds
from textcat.notices import log, plural, progress
from textcat.options.idle import check_features
from textcat.options.presets import LONG_DOCUMENT
from textcat.options.spec import Typed
from textcat.runtime.native.kernel import F64
from textcat.runtime.parallel import parallel_map

ENOUGH_HELD_OUT = 10_000
HURDLES = {1: -0.5, 3: 0.5}
"""After so many folds, a change must have lowered the loss by so many standard errors to go on."""
EVIDENCE = 1.0
"""The same after all folds, for the change to stay."""
MOST_ROUNDS = 5
MOST_TRIES = 2
"""A change that did no harm is tried again once another has been made."""
START_SHARE = 0.25
"""The share of a time budget that the first options' folds may take. The rest is for their rivals."""
FEWEST_PROBED = 250
"""A fit on fewer documents says nothing of how long one on many takes."""


class Outcome(NamedTuple):
    squares: F64
    """Each document's squared error of probabilities."""
    best_labels: Outcomes


@dataclass
class Trial:
    """Some options, and their held-out scores on the first few folds, as `score_fold` gives them."""

    typed: Typed
    recipe: Recipe
    scores: list[Decisions | None] = field(default_factory=list)
    outcomes: dict[int, Outcome] = field(default_factory=dict)


def tune(
    given: Corpus | Dataset, typed: Typed, time_budget: float | None, seed: int
) -> tuple[Dataset, Typed]:
    """Find the best options, which include `typed`, and the dataset that they give."""
    deadline = time.time() + (time_budget or math.inf)
    dataset_for, axes = _datasets(given, typed)
    search = _Search(dataset_for, typed, deadline, seed)
    if search.start():
        if search.outcome(search.best).best_labels.documents < 2:
            log.warning("%s has too few distinct documents to hold any out, so nothing is tuned", given.name)
            return search.dataset, typed
        before = search.score()
        for _ in range(MOST_ROUNDS):
            search.run_round({name: values for name, values in axes.items() if name not in typed})
        log.info(
            "In %s, cross-validated %s went from %.1f%% to %.1f%%.",
            plural(len(search.tried), "trial"), "macro F1" if search.metric == "macro_f1" else "accuracy",
            100 * before, 100 * search.score(),
        )  # fmt: skip
    if len(search.tried) < 2 and search.cut_short:
        log.warning(
            "--time-budget %g is too short for a trial on %s, so nothing is tuned", time_budget, given.name
        )
    telling = {*typed, *open_axes(search.best.recipe)}  # a later change may have left an earlier one idle
    winner = {name: value for name, value in search.best.typed.items() if name in telling}
    return search.dataset if winner == search.best.typed else dataset_for(winner), winner


class _Search:
    def __init__(
        self, dataset_for: Callable[[Typed], Dataset], typed: Typed, deadline: float, seed: int
    ) -> None:
        self._dataset_for, self._deadline, self._seed = dataset_for, deadline, seed
        self.dataset = dataset_for(typed)
        """That of the best trial."""
        self.dataset.require_labels()
        targets = self.dataset.counts.targets
        self.metric = (
            "macro_f1" if not targets.multilabel and very_unequal(targets.sizes) else "precision_at_1"
        )
        self._folds = stratified_folds(self.dataset.counts, ENOUGH_HELD_OUT, seed)
        self.best = Trial(typed, recipe_for(self.dataset, typed))
        self.tried = {self.best.recipe}
        self.cut_short = False
        """Whether the deadline has stopped any work."""
        self._fold_seconds = 0.0
        self._tries: Counter[Change] = Counter()
        self._harmless: set[Change] = set()

    def start(self) -> bool:
        """Score the first options, on as many folds as there is time for. False if there is none.

        A fit cannot be stopped. So under a deadline, fits on a sixteenth and a quarter of the documents go
        first, and each must leave time for two of four times its size.
        """
        first, folds = self._folds[0], len(self._folds)
        if self._deadline < math.inf:
            for step in 16, 4:
                if len(first.train) // step >= FEWEST_PROBED and self._has_time_for(8):
                    started = time.time()
                    _score(
                        self.dataset, self.best.recipe, self._seed, Fold(*(rows[::step] for rows in first))
                    )
                    self._fold_seconds = time.time() - started
            if not self._has_time_for(8):
                return False
            started = time.time()
            self._extend(self.best, self.dataset, 1)
            self.outcome(self.best, 1)
            self._fold_seconds = max(time.time() - started, 1e-6)
            folds = max(1, min(folds, int(START_SHARE * (self._deadline - started) / self._fold_seconds)))
        del self._folds[folds:]
        self._extend(self.best, self.dataset, folds)
        return True

    def _has_time_for(self, folds: int) -> bool:
        enough = time.time() + folds * self._fold_seconds < self._deadline
        self.cut_short |= not enough
        return enough

    def run_round(self, axes: Axes) -> None:
        start = self.best
        wanted = [
            change
            for change in changes(start.recipe, axes, self._harmless)
            if self._tries[change] < (MOST_TRIES if change in self._harmless else 1)
            and changed(start.recipe, change) not in self.tried
        ]
        screened, leads = {}, {}
        for change, trial in progress(self._screen_all(wanted), "trials", len(wanted)):
            screened[change], leads[change] = trial, self._lead(trial, change, 1)
        self._tries.update(screened.keys())
        promising = sorted(
            (each for each in leads if leads[each] > HURDLES[1]), key=lambda each: -leads[each]
        )
        self._harmless = self._harmless - {*screened} | {*promising}
        for change in progress(promising, "trials", len(promising)):
            if change in changes(self.best.recipe, axes, self._harmless) and self._has_time_for(1):
                with suppress(InputError):  # such as a weighting that leaves no terms
                    self._race(screened[change] if self.best is start else self._trial(change), change)

    def score(self) -> float:
        return overall_scores(self.outcome(self.best).best_labels)[self.metric]

    def outcome(self, trial: Trial, folds: int | None = None) -> Outcome:
        """Calibrate a trial's scores on the first `folds`, and hold them against the truth."""
        folds = folds or len(self._folds)
        if folds not in trial.outcomes:
            targets, labels = self.dataset.counts.targets, self.dataset.counts.labels
            rows, scores = held_out(self._folds[:folds], trial.scores[:folds], len(targets.classes))
            calibrated = fit_calibration(targets, rows, scores).apply(without_unmet(scores))
            squares = calibrated.squared_errors(targets.members.take(rows))
            answers = [(targets.classes[n],) for n in calibrated.best()[0]]
            trial.outcomes[folds] = Outcome(squares, Outcomes.of([named(labels[n]) for n in rows], answers))
        return trial.outcomes[folds]

    def _screen_all(self, wanted: list[Change]) -> Iterator[tuple[Change, Trial]]:
        """Try each change on the first fold. None starts after half of the time that is to spare."""
        last_start = (time.time() + self._deadline) / 2 - self._fold_seconds
        for counting in True, False:
            tasks = [(each, self._trial(each)) for each in wanted if (each[0] in COUNTING_AXES) == counting]
            dataset_of = self._counted if counting else partial(_reweighted, self.dataset)
            screen = partial(_screen, self._folds[0], self._seed, last_start, dataset_of)
            for change, trial in parallel_map(screen, tasks, portable=not counting):
                self.cut_short |= not trial.scores
                if trial.scores:
                    self.tried.add(trial.recipe)
                    yield change, trial

    def _race(self, trial: Trial, change: Change) -> None:
        dataset = self._counted(trial) if change[0] in COUNTING_AXES else _reweighted(self.dataset, trial)
        every = len(self._folds)
        for folds, hurdle in *((n, low) for n, low in HURDLES.items() if n < every), (every, EVIDENCE):
            if folds > len(trial.scores) and not self._has_time_for(folds):
                return
            self._extend(trial, dataset, folds)
            self.tried.add(trial.recipe)
            lead = self._lead(trial, change, folds)
            if lead <= min(hurdle, 0):
                self._harmless.discard(change)
            if lead <= hurdle:
                return
        self.best, self.dataset = trial, dataset

    def _trial(self, change: Change) -> Trial:
        return Trial({**self.best.typed, change[0]: change[1]}, changed(self.best.recipe, change))

    def _counted(self, trial: Trial) -> Dataset:
        return self._dataset_for(trial.typed)

    def _extend(self, trial: Trial, dataset: Dataset, folds: int) -> None:
        work = partial(_score, dataset, trial.recipe, self._seed)
        trial.scores += parallel_map(work, self._folds[len(trial.scores) : folds], portable=True)

    def _lead(self, trial: Trial, change: Change, folds: int) -> float:
        """Measure, in standard errors, how far its loss on the first folds is below the best trial's.

        The loss is the squared error of the probabilities, less the score by `metric`.
        """
        ours, theirs = self.outcome(trial, folds), self.outcome(self.best, folds)
        if len(ours.squares) != len(theirs.squares):  # a fold was left with no terms
            return -math.inf
        gains = theirs.squares - ours.squares
        gains += document_differences(ours.best_labels, theirs.best_labels, self.metric)
        lead = float(gains.sum() / max(gains.std() * math.sqrt(len(gains)), 1e-9)) if len(gains) else 0.0
        log.debug("%s %s: %+.1f standard errors on %s", *change, lead, plural(folds, "fold"))
        return lead


def _score(dataset: Dataset, recipe: Recipe, seed: int, fold: Fold) -> Decisions | None:
    assert recipe.classifier is not None
    return score_fold(dataset, recipe.classifier, seed, fold)


def _reweighted(dataset: Dataset, trial: Trial) -> Dataset:
    return replace(dataset, recipe=trial.recipe.up_to("features"), stored=None)


def _screen(
    fold: Fold,
    seed: int,
    last_start: float,
    dataset_of: Callable[[Trial], Dataset],
    task: tuple[Change, Trial],
) -> tuple[Change, Trial]:
    change, trial = task
    if time.time() > last_start:
        return task
    with suppress(InputError):
        return change, replace(trial, scores=[_score(dataset_of(trial), trial.recipe, seed, fold)])
    return change, replace(trial, scores=[None])


def _datasets(given: Corpus | Dataset, typed: Typed) -> tuple[Callable[[Typed], Dataset], Axes]:
    """Give a function from options to their counts, and the axes that this input leaves open."""
    if isinstance(given, Dataset):
        return lambda _: given, METHOD_AXES | ({} if given.from_matrix else WEIGHTING_AXES)
    check_features([typed])
    tally = tally_corpus(given, [{"ngrams": max(COUNTING_AXES["ngrams"]), **typed}])
    axes = COUNTING_AXES | WEIGHTING_AXES | METHOD_AXES
    if tally.distinct_per_document >= LONG_DOCUMENT:
        del axes["pair_weight"]  # ten pairs for each word of a long text cost too much
    return partial(dataset_from, tally, given), axes
