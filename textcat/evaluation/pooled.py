"""One fold's work where labels are few: run the whole of `train`, pool included, and answer for the rest."""

import time
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from textcat.evaluation.folds import Plan, Tested
from textcat.model.answers import answer_scores, best_labels
from textcat.model.dataset import Dataset
from textcat.model.familiarity import margins_of
from textcat.model.fit import fit_model
from textcat.model.folds import Fold
from textcat.notices import silenced
from textcat.options.run import AnswerOptions, TuneOptions
from textcat.options.spec import Typed, build


def run_pooled_fold(dataset: Dataset, choices: Sequence[Typed], plan: Plan, fold: Fold) -> list[Tested]:
    """Test each choice on one fold, as `run_fold` does for a corpus that is labelled throughout."""
    with silenced():  # each fold would say the same again, of a model that nobody keeps
        return [_test(dataset, typed, plan, fold) for typed in choices]


def _test(dataset: Dataset, typed: Typed, plan: Plan, fold: Fold) -> Tested:
    start, training = time.thread_time(), dataset.take(fold.train)
    if not (met := training.counts.targets).classes or len(met.classes) + met.some_have_none < 2:
        return Tested.constant(tuple(met.classes), len(fold.test), plan)
    if (tuning := build(TuneOptions, typed)).tune:
        from textcat.evaluation.tuning import tune

        tuned, typed = tune(training.take(training.examples), typed, tuning.time_budget, plan.seed)
        training = replace(training, recipe=tuned.recipe)
    model, fitted = fit_model(training, typed, plan.seed)
    test, scorer = fitted.narrow(dataset.counts.take(fold.test)), model.scorer
    plain, margins = scorer.score(model.rows(test)), margins_of(model.familiarity, test)
    answers, scores = answer_scores(
        plain,
        margins,
        test.has_words(),
        scorer.classes,
        scorer.threshold,
        model.options.min_labels,
        AnswerOptions(),
    )
    wide = None
    if plan.keeps_scores:
        wide = np.zeros((len(test), len(plan.classes)), np.float32)
        wide[:, np.searchsorted(np.array(plan.classes, object), scorer.classes)] = scores.shown
    return Tested(answers, best_labels(scorer.classes, scores), time.thread_time() - start, wide)
