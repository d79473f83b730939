"""All that `train` does between its input and its output: check the options, tune, fit, add the rules."""

from dataclasses import replace

from textcat.io.read.reader import Documents, MatrixInput
from textcat.model.corpus import Corpus, open_corpus
from textcat.model.dataset import Dataset, count_corpus, read_dataset
from textcat.model.fit import recipe_for, train
from textcat.model.models import ClassifierModel
from textcat.model.rules import require_raw, rules_alone
from textcat.options.idle import check_classifiers
from textcat.options.presets import TRAINING_PRESET
from textcat.options.run import SeedOption, TuneOptions
from textcat.options.spec import Typed, build


def learn(opened: Documents | MatrixInput, typed: Typed, rules: str | None) -> ClassifierModel:
    """Train on an opened input. `rules` is the path of a rules file."""
    check_classifiers([typed])
    source = None if rules is None else rules_alone(rules, {}).source
    if source is not None:
        require_raw(opened)
    if isinstance(opened, MatrixInput):
        return learn_from(read_dataset(opened, typed, TRAINING_PRESET), typed)
    return replace(learn_from(open_corpus(opened, typed, TRAINING_PRESET), typed), rules_source=source)


def learn_from(given: Corpus | Dataset, typed: Typed) -> ClassifierModel:
    tuning, seed = build(TuneOptions, typed), build(SeedOption, typed).seed
    if tuning.tune:
        from textcat.evaluation.tuning import tune

        dataset, typed = tune(given, typed, tuning.time_budget, seed)
    else:
        dataset = given if isinstance(given, Dataset) else count_corpus(given, typed)
    return train(dataset, recipe_for(dataset, typed), seed)
