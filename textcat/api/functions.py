"""`train`, `load`, `cross_validate` and `sample`: the commands as functions."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, Unpack

from textcat.api.arguments import (
    SAMPLING,
    TRAINING,
    Descriptions,
    Path,
    Texts,
    name_of,
    open_texts,
    parse_options,
    read_extras,
    require_known,
)
from textcat.api.labels import Reasons, Target, read_target
from textcat.api.models import Model
from textcat.api.running import running
from textcat.api.signatures import SamplingKeywords, TrainingKeywords
from textcat.errors import InputError, UsageError
from textcat.model import models
from textcat.options.classifier import method_of
from textcat.options.evaluation import LISTED, FoldOptions
from textcat.options.features import MovedEncoderOption
from textcat.options.run import SeedOption
from textcat.options.spec import Typed, build, options_of
from textcat.tasks.extras import with_extras
from textcat.tasks.train import learn


def train(
    texts: Texts,
    labels: Any = None,
    *,
    why: Reasons | None = None,
    unlabelled: Texts | None = None,
    classes: Descriptions | None = None,
    rules: Path | None = None,
    **options: Unpack[TrainingKeywords],
) -> Model:
    """Train as `textcat train` does. Labels are strings, whole numbers, lists of them, or a 0/1 matrix.

    A text whose label is None helps as the `unlabelled` ones do. `classes` are names, a dict from names to
    descriptions, or the path of a file of them. `why` has each text's reason from `sample`, or None.
    Options have the command line's names with underscores: `classifier="knn", k=10, min_df=2`.
    """
    typed = parse_options(options, TRAINING)
    target = None if labels is None else read_target(labels, typed, why=why)
    return train_on(texts, target, typed, unlabelled, classes, rules)


def train_on(
    texts: Texts,
    target: Target | None,
    typed: Typed,
    unlabelled: Texts | None,
    classes: Descriptions | None,
    rules: Path | None,
) -> Model:
    if not method_of(typed).learns:
        raise UsageError("rules are not trained; make that model with textcat train --rules, and load it")
    opened = open_texts(texts, None if target is None else target.labels)
    if not opened.total and classes is None:
        raise InputError("there are no texts to train on")
    with running(typed):
        extras = read_extras(unlabelled, classes)
        return Model(learn(opened, typed, _path(rules), extras))


def load(path: Path, encoder: Path | None = None) -> Model:
    """Open a model file. No code in it is run. `encoder` says where its encoder is, if that has moved."""
    return Model(models.load_model(os.fspath(path), build(MovedEncoderOption, {"encoder": encoder}).encoder))


def cross_validate(
    texts: Texts,
    labels: Any,
    *,
    folds: int = 5,
    compare: Mapping[str, Iterable[Any]] | None = None,
    compare_by: str | None = None,
    why: Reasons | None = None,
    unlabelled: Texts | None = None,
    classes: Descriptions | None = None,
    rules: Path | None = None,
    **options: Unpack[TrainingKeywords],
) -> dict[str, Any]:
    """Test a method on each of `folds` parts in turn. The figures are those of `evaluate --folds --json`.

    `compare` stands for the command's comma lists: `{"classifier": ["nb", "svm"]}`.
    """
    from textcat.evaluation import crossvalidation
    from textcat.evaluation.choices import choices_of

    given = {**options, "folds": folds, "compare_by": compare_by}
    typed = parse_options(given, [*TRAINING, *options_of(FoldOptions)])
    opened, listed = open_texts(texts, read_target(labels, typed, why=why).labels), options_of(*LISTED)
    lists = {each.name: [typed[each.name]] for each in listed if each.name in typed}
    require_known(compare or (), (each.name for each in listed))
    for name, values in (compare or {}).items():
        several = list(values) if isinstance(values, Iterable) and not isinstance(values, str) else []
        if name in lists or not several:
            raise UsageError(f"give {name} either as an option, or in compare with a list of values")
        lists[name] = several
    with running(typed):
        choices, seed = choices_of({**typed, **lists}), build(SeedOption, typed).seed
        opened = with_extras(opened, read_extras(unlabelled, classes))
        return crossvalidation.cross_validate(opened, choices, _path(rules), seed)[1]


def _path(path: Path | None) -> str | None:
    return None if path is None else os.fspath(path)


def sample(
    texts: Texts,
    labels: Any = None,
    *,
    unlabelled: Texts | None = None,
    classes: Descriptions | None = None,
    **options: Unpack[SamplingKeywords],
) -> list[dict[str, Any]]:
    """Choose the `size` texts that are most worth labelling, as `textcat sample` does.

    Each comes with its `index` among the texts, the model's `guess`, and `why` it was chosen.
    """
    from textcat.tasks.sample import choose

    typed = parse_options(options, SAMPLING)
    target = None if labels is None else read_target(labels, typed)
    opened = open_texts(texts, None if target is None else target.labels)
    with running(typed):
        rows = choose(opened, typed, read_extras(unlabelled, classes)).rows
    own: dict[str | None, Any] = (
        {name_of(each): each for each in classes} if isinstance(classes, Mapping) else {}
    )
    own.update(target.values.items() if target else ())
    return [
        {"index": int(each.id) - 1, "text": each.text, "guess": own.get(guess, guess), "why": why}
        for each, guess, why in rows
    ]
