"""The options that `--tune` may change, and the values that it tries.

`train --tune`: change one option at a time, and keep a change that cross-validation clearly favours.

Most changes do harm, and one fold shows it. So a round tries every change on one fold, and then takes the
promising ones, best first, through the other folds for as long as they keep ahead.
"""

import math
import shlex
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from textcat.classify.calibration import without_unmet
from textcat.data.recipe import Recipe
from textcat.errors import InputError
from textcat.model.corpus import Corpus
from textcat.model.dataset import Dataset, dataset_from, tally_corpus
from textcat.model.fit import recipe_for
from textcat.model.folds import Fold, fit_calibration, held_out, score_fold, stratified_folds
from textcat.notices import log, plural, progress
from textcat.options.idle import check_features, idle_options
from textcat.options.presets import LONG_DOCUMENT
from textcat.options.run import SeedOption
from textcat.options.spec import Typed, options_of
from textcat.runtime.native.kernel import F64, F32x2
from textcat.runtime.parallel import parallel_map

Axes = dict[str, tuple[Any, ...]]
Change = tuple[str, Any]

COUNTING_AXES: Axes = {
    "ngrams": (1, 2, 3),
    "char_ngrams": ("none", "2-4", "3-5"),
    "pair_weight": (0.0, 1.2),
}
WEIGHTING_AXES: Axes = {
    "idf": ("smooth", "none"),
    "tf": ("log", "binary", "bm25"),
    "weight_by": ("none", "entropy"),
    "char_weight": (0.5, 1.0, 1.4, 2.5),
}
METHOD_AXES: Axes = {
    "class_scaling": (0.0, 0.25, 0.6, 0.9),
    "C": (0.2, 0.5, 1.0, 3.0, 10.0, 30.0),
    "gamma": (0.25, 0.5, 1.0, 2.0),
    "alpha": (0.003, 0.01, 0.03, 0.1, 0.3, 1.0),
    "k": (1, 3, 5, 10, 20, 40, 80),
    "vote": ("majority", "weighted"),
    "class_weight": ("none", "sqrt", "balanced"),
}


def changes(recipe: Recipe, axes: Axes, harmless: set[Change]) -> Iterator[Change]:
    """Each other choice of an option; for a number, the next either way and those beyond a harmless one."""
    settings, possible = _settings(recipe), open_axes(recipe)
    for name, values in axes.items():
        if name not in possible:
            continue
        now = settings[name]
        if not isinstance(now, int | float):
            yield from ((name, value) for value in values if value != now)
            continue
        for further in [each for each in values[::-1] if each < now], [each for each in values if each > now]:
            for value in further:
                yield name, value
                if (name, value) not in harmless:
                    break


def changed(recipe: Recipe, change: Change) -> Recipe:
    name, value = change
    stage = "classifier" if name in METHOD_AXES else "features"
    return replace(recipe, **{stage: replace(getattr(recipe, stage), **{name: value})})


def as_options(recipe: Recipe, typed: Typed) -> str:
    """The tuned and typed options of `recipe`, ready to paste after `textcat train INPUT`."""
    names = {*open_axes(recipe), *typed, "classifier"}
    settings = recipe.settings() | dict.fromkeys(options_of(SeedOption), typed.get("seed"))
    return " ".join(
        f"{declared.flag} {shlex.quote(str(value))}"
        for declared, value in settings.items()
        if declared.name in names and isinstance(value, str | int | float)
        if recipe.text is not None or declared.name not in COUNTING_AXES
    )


def open_axes(recipe: Recipe) -> set[str]:
    """The axes that make a difference to this recipe."""
    return {*COUNTING_AXES, *WEIGHTING_AXES, *METHOD_AXES} - idle_options(_settings(recipe))


def _settings(recipe: Recipe) -> dict[str, Any]:
    return {declared.name: value for declared, value in recipe.settings().items()}


ENOUGH_HELD_OUT = 10_000
HURDLES = {1: -0.5, 3: 0.5}
"""After so many folds, a change must have lowered the loss by so many standard errors to go on."""
EVIDENCE = 1.0
"""The same after all folds, for the change to stay."""
MOST_ROUNDS = 5
MOST_TRIES = 2
"""A change that did no harm is tried again once another has been made."""


@dataclass
class Trial:
    """Some options, and their held-out scores on the first few folds, as `score_fold` gives them."""

    typed: Typed
    recipe: Recipe
    scores: list[F32x2 | None] = field(default_factory=list)
    outcomes: dict[int, tuple[F64, float]] = field(default_factory=dict)


def tune(
    given: Corpus | Dataset, typed: Typed, time_budget: float | None, seed: int
) -> tuple[Dataset, Typed]:
    """The winning options, which include `typed`, and the dataset that they give."""
    deadline = time.monotonic() + (time_budget or math.inf)
    dataset_for, axes = _datasets(given, typed)
    search = _Search(dataset_for, typed, deadline, seed)
    losses, before = search.outcome(search.best)
    if len(losses) < 2:
        log.warning("%s has too few distinct documents to hold any out, so nothing is tuned", given.name)
        return search.dataset, typed
    for _ in range(MOST_ROUNDS):
        search.run_round({name: values for name, values in axes.items() if name not in typed})
    log.info(
        "In %s, cross-validated accuracy went from %.1f%% to %.1f%%.",
        plural(len(search.tried), "trial"), 100 * before, 100 * search.outcome(search.best)[1],
    )  # fmt: skip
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
        self._folds = stratified_folds(self.dataset.counts, ENOUGH_HELD_OUT, seed)
        self.best = Trial(typed, recipe_for(self.dataset, typed))
        self._extend(self.best, self.dataset, len(self._folds))
        self.tried = {self.best.recipe}
        self._tries: Counter[Change] = Counter()
        self._harmless: set[Change] = set()

    def run_round(self, axes: Axes) -> None:
        start = self.best
        wanted = [
            change
            for change in changes(start.recipe, axes, self._harmless)
            if self._tries[change] < (MOST_TRIES if change in self._harmless else 1)
            and changed(start.recipe, change) not in self.tried
        ]
        screened = dict(progress(self._screen_all(wanted), "trials", len(wanted)))
        self._tries.update(wanted)
        leads = {change: self._lead(trial, change, 1) for change, trial in screened.items()}
        promising = sorted(
            (each for each in leads if leads[each] > HURDLES[1]), key=lambda each: -leads[each]
        )
        self._harmless = self._harmless - {*wanted} | {*promising}
        for change in progress(promising, "trials", len(promising)):
            still_open = change in changes(self.best.recipe, axes, self._harmless)
            if still_open and time.monotonic() < self._deadline:
                with suppress(InputError):  # such as a weighting that leaves no terms
                    self._race(screened[change] if self.best is start else self._trial(change), change)

    def outcome(self, trial: Trial, folds: int | None = None) -> tuple[F64, float]:
        """Each document's squared error of probabilities, plus 1 if it is wrong; and the accuracy."""
        folds = folds or len(self._folds)
        if folds not in trial.outcomes:
            targets = self.dataset.counts.targets
            rows, scores = held_out(self._folds[:folds], trial.scores[:folds], len(targets.classes))
            ranking, shown = fit_calibration(targets, rows, scores).apply(without_unmet(scores))
            truth = targets.members.take(rows).to_dense()
            right = truth[np.arange(len(rows)), ranking.argmax(axis=1)]
            losses = np.square(shown - truth).sum(axis=1, dtype=np.float64) + 1 - right
            trial.outcomes[folds] = losses, float(right.sum()) / max(1, len(rows))
        return trial.outcomes[folds]

    def _screen_all(self, wanted: list[Change]) -> Iterator[tuple[Change, Trial]]:
        """Each change on the first fold, for at most half of the time that is left."""
        halfway = (time.monotonic() + self._deadline) / 2

        def trials(counting: bool) -> Iterator[tuple[Change, Trial]]:
            for change in wanted:
                if (change[0] in COUNTING_AXES) == counting and time.monotonic() < halfway:
                    yield change, self._trial(change)

        screen = partial(_screen, self._folds[0], self._seed)
        counting = parallel_map(partial(screen, self._counted), trials(True))
        others = parallel_map(
            partial(screen, partial(_reweighted, self.dataset)), trials(False), portable=True
        )
        return chain(counting, others)

    def _race(self, trial: Trial, change: Change) -> None:
        dataset = self._counted(trial) if change[0] in COUNTING_AXES else _reweighted(self.dataset, trial)
        every = len(self._folds)
        for folds, hurdle in *((n, low) for n, low in HURDLES.items() if n < every), (every, EVIDENCE):
            self._extend(trial, dataset, folds)
            lead = self._lead(trial, change, folds)
            if lead <= min(hurdle, 0):
                self._harmless.discard(change)
            if lead <= hurdle:
                return
        self.best, self.dataset = trial, dataset

    def _trial(self, change: Change) -> Trial:
        trial = Trial({**self.best.typed, change[0]: change[1]}, changed(self.best.recipe, change))
        self.tried.add(trial.recipe)
        return trial

    def _counted(self, trial: Trial) -> Dataset:
        return self._dataset_for(trial.typed)

    def _extend(self, trial: Trial, dataset: Dataset, folds: int) -> None:
        work = partial(_score, dataset, trial.recipe, self._seed)
        trial.scores += parallel_map(work, self._folds[len(trial.scores) : folds], portable=True)

    def _lead(self, trial: Trial, change: Change, folds: int) -> float:
        """By how many standard errors its loss on the first folds is below the best trial's."""
        ours, theirs = self.outcome(trial, folds)[0], self.outcome(self.best, folds)[0]
        if len(ours) != len(theirs):  # a fold was left with no terms
            return -math.inf
        gains = theirs - ours
        lead = float(gains.sum() / max(gains.std() * math.sqrt(len(gains)), 1e-9)) if len(gains) else 0.0
        log.debug("%s %s: %+.1f standard errors on %s", *change, lead, plural(folds, "fold"))
        return lead


def _score(dataset: Dataset, recipe: Recipe, seed: int, fold: Fold) -> F32x2 | None:
    assert recipe.classifier is not None
    return score_fold(dataset, recipe.classifier, seed, fold)


def _reweighted(dataset: Dataset, trial: Trial) -> Dataset:
    return replace(dataset, recipe=trial.recipe.up_to("features"), stored=None)


def _screen(
    fold: Fold, seed: int, dataset_of: Callable[[Trial], Dataset], task: tuple[Change, Trial]
) -> tuple[Change, Trial]:
    change, trial = task
    with suppress(InputError):
        return change, replace(trial, scores=[_score(dataset_of(trial), trial.recipe, seed, fold)])
    return change, replace(trial, scores=[None])


def _datasets(given: Corpus | Dataset, typed: Typed) -> tuple[Callable[[Typed], Dataset], Axes]:
    """How to get the counts for some options, and the axes that this input leaves open."""
    if isinstance(given, Dataset):
        return lambda _: given, METHOD_AXES | ({} if given.from_matrix else WEIGHTING_AXES)
    check_features([typed])
    tally = tally_corpus(given, [{"ngrams": max(COUNTING_AXES["ngrams"]), **typed}])
    axes = COUNTING_AXES | WEIGHTING_AXES | METHOD_AXES
    if tally.distinct_per_document >= LONG_DOCUMENT:
        del axes["pair_weight"]  # ten pairs for each word of a long text cost too much
    return partial(dataset_from, tally, given), axes
