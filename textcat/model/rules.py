"""Make a model from a file of rules."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from textcat.data.labels import unify_spellings
from textcat.errors import InputError, UsageError
from textcat.io.read.reader import Documents, MatrixInput
from textcat.model.corpus import raw_corpus
from textcat.model.models import RuleModel
from textcat.options.classifier import ClassifierOptions
from textcat.options.idle import check_classifiers
from textcat.options.presets import TRAINING_PRESET
from textcat.options.spec import Typed

NO_RULES = "--classifier rules needs --rules FILE"


def require_raw(opened: Documents | MatrixInput) -> Documents:
    if isinstance(opened, MatrixInput) or opened.recipe is not None:
        raise UsageError(f"--rules needs raw text, and {opened.name} is not")
    return opened


def rules_alone(path: str | None, typed: Typed, sample: Documents | MatrixInput | None = None) -> RuleModel:
    """Read and check the rules at `path`. A `sample` of documents only tells the language."""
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
    recipe = replace(
        raw_corpus(path, batches, typed, TRAINING_PRESET).recipe, classifier=ClassifierOptions("rules")
    )
    model = RuleModel(recipe, source, path)
    _ = model.parsed  # a syntax error shows now, and not in predict
    return model


def respelled(rules: RuleModel, classes: Collection[str], typed: Typed) -> RuleModel:
    """Spell the labels of the rules as the `classes` do, or else as most of the rules do."""
    from textcat.classify.rules import with_labels

    if "exact_labels" in typed:
        return rules
    labels = unify_spellings([(rule.label,) for rule in rules.parsed.rules], rules.name, classes)
    return replace(rules, source=with_labels(rules.source, rules.parsed, [label for (label,) in labels]))


def rules_in_front(path: str) -> RuleModel:
    """Read and check rules that are to answer before a classifier."""
    model = rules_alone(path, {})
    if model.parsed.ends_in_else:
        raise UsageError(
            f"{path} ends in 'else', which would leave no document to the classifier; "
            "remove it, or give --classifier rules"
        )
    return model
