"""All that `train` does between its input and its output: check the options, tune, fit, add the rules."""

from dataclasses import replace
from pathlib import Path

from textcat.corpus.reader import Documents, MatrixInput
from textcat.errors import InputError, UsageError
from textcat.options.classifier import ClassifierOptions
from textcat.options.idle import check_classifiers
from textcat.options.run import SeedOption, TuneOptions
from textcat.options.spec import Typed, build
from textcat.pipeline.dataset import Dataset, count_corpus, read_dataset
from textcat.pipeline.model import Model, read_rules
from textcat.pipeline.preprocessing import Corpus, open_corpus, raw_corpus
from textcat.pipeline.training import recipe_for, train, warn_of_tiny_classes

PRESET = "accurate"
NO_RULES = "--classifier rules needs --rules FILE"


def learn(opened: Documents | MatrixInput, typed: Typed, rules: str | None) -> Model:
    """`rules` is the path of a rules file."""
    check_classifiers([typed])
    source = None if rules is None else rules_alone(rules, {}).rules_source
    if source is not None:
        require_raw(opened)
    if isinstance(opened, MatrixInput):
        return learn_from(read_dataset(opened, typed, PRESET), typed)
    return replace(learn_from(open_corpus(opened, typed, PRESET), typed), rules_source=source)


def learn_from(given: Corpus | Dataset, typed: Typed) -> Model:
    tuning, seed = build(TuneOptions, typed), build(SeedOption, typed).seed
    if tuning.tune:
        from textcat.evaluation.tuning import tune

        dataset, typed = tune(given, typed, tuning.time_budget, seed)
    else:
        dataset = given if isinstance(given, Dataset) else count_corpus(given, typed)
    model = train(dataset, recipe_for(dataset, typed), seed)
    warn_of_tiny_classes(dataset.counts.targets)
    return model


def require_raw(opened: Documents | MatrixInput) -> Documents:
    if isinstance(opened, MatrixInput) or opened.recipe is not None:
        raise UsageError(f"--rules needs raw text, and {opened.name} is not")
    return opened


def rules_alone(path: str | None, typed: Typed, sample: Documents | MatrixInput | None = None) -> Model:
    """A `sample` of documents only tells the language."""
    if path is None:
        raise UsageError(NO_RULES)
    check_classifiers([{**typed, "classifier": "rules"}])
    try:
        source = Path(path).read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot read the rules {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: the rules are not UTF-8; save them as UTF-8") from None
    batches = [] if sample is None else require_raw(sample).batches()
    recipe = replace(raw_corpus(path, batches, typed, PRESET).recipe, classifier=ClassifierOptions("rules"))
    assert recipe.text is not None
    read_rules(source, path, recipe.text.language)
    return Model(recipe, None, None, source)
