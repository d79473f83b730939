"""The Python interface: `textcat.train`, `textcat.load` and the model that they return."""

import functools
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import repeat
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from textcat.data.document import Document, Labels, batched
from textcat.errors import InputError, UsageError
from textcat.io.read.label_cells import read_labels
from textcat.io.read.reader import Documents
from textcat.io.read.source import Part, documents
from textcat.model import models
from textcat.model.answers import Answers
from textcat.model.predict import answer_batches
from textcat.options.classifier import ClassifierOptions, method_of
from textcat.options.features import FeatureOptions, MovedEncoderOption
from textcat.options.reading import ReadOptions
from textcat.options.run import AnswerOptions, JobsOption, PresetOption, SeedOption, TuneOptions
from textcat.options.spec import Typed, build, options_of, parse
from textcat.options.text import TextOptions
from textcat.runtime.parallel import workers
from textcat.tasks.extras import Extras, describe_classes, read_classes
from textcat.tasks.train import learn

_TRAINING = (
    PresetOption,
    TextOptions,
    FeatureOptions,
    ClassifierOptions,
    TuneOptions,
    SeedOption,
    JobsOption,
)

_LABEL_OPTIONS = ("label_separator", "exact_labels")
_COMMAND_ONLY = {"explain", "all_scores", *(each.name for each in options_of(ReadOptions))} - {
    *_LABEL_OPTIONS
}
Path = str | os.PathLike[str]


class Model:
    """A trained classifier, or saved clusters."""

    def __init__(self, fitted: models.Model) -> None:
        self._fitted = fitted

    @property
    def classes(self) -> list[str]:
        return list(self._fitted.classes)

    def predict(self, texts: Iterable[str], **options: Any) -> list[Any]:
        """For each text its label, or None to abstain; a list of labels if multi-label or given `top`.

        The options are `top`, `min_score`, `min_labels` and `jobs`.
        """
        found = [labels for answers in self._answers(texts, options) for labels in answers.labels]
        if self._fitted.multilabel or options.get("top") is not None:
            return list(map(list, found))
        return [labels[0] if labels else None for labels in found]

    def scores(self, texts: Iterable[str], **options: Any) -> list[dict[str, float]]:
        """For each text, the labels that `predict` gives with their scores, best first."""
        return [
            dict(zip(labels, scores, strict=False))
            for answers in self._answers(texts, options)
            for labels, scores in zip(answers.labels, answers.scores, strict=True)
        ]

    def save(self, path: Path) -> None:
        models.save_model(self._fitted, os.fspath(path))

    def _answers(self, texts: Iterable[str], options: Typed) -> list[Answers]:
        typed, batches = _typed(options, AnswerOptions, JobsOption), _batches(texts)
        with _running(typed):
            answered = answer_batches(self._fitted, batches, True, build(AnswerOptions, typed))
            return [each.answers for each in answered]


def train(
    texts: Iterable[str],
    labels: Any = None,
    *,
    unlabelled: Iterable[str] | None = None,
    classes: Iterable[str] | Mapping[str, str] | Path | None = None,
    **options: Any,
) -> Model:
    """Train as `textcat train` does. Labels are strings, whole numbers, lists of them, or a 0/1 matrix.

    A text whose label is None helps as the `unlabelled` ones do. `classes` are names, a dict from names to
    descriptions, or the path of a file of them. Options have the command line's names with underscores:
    `classifier="knn", k=10, min_df=2`.
    """
    typed = _typed(options, *_TRAINING, ReadOptions)
    if not method_of(typed).learns:
        raise UsageError("rules are not trained; make that model with textcat train --rules, and load it")
    given = (
        None if labels is None else read_labels(labels, typed.get("label_separator"), "exact_labels" in typed)
    )
    batches = _batches(texts, given)
    if not batches and classes is None:
        raise InputError("there are no texts to train on")
    more = [] if unlabelled is None else [Documents("the unlabelled texts", Part(_batches(unlabelled)))]
    with _running(typed):
        opened = Documents("the texts", Part(batches, hint="give labels or classes"))
        return Model(learn(opened, typed, extras=Extras(more, _classes(classes))))


def _classes(given: Iterable[str] | Mapping[str, str] | Path | None) -> list[Document]:
    if isinstance(given, str | os.PathLike):
        return read_classes(os.fspath(given))
    described = given.items() if isinstance(given, Mapping) else ((name, "") for name in given or ())
    return describe_classes([(str(name), text) for name, text in described], "the classes")


def load(path: Path, encoder: Path | None = None) -> Model:
    """Open a model file. No code in it is run. `encoder` says where its encoder is, if that has moved."""
    return Model(models.load_model(os.fspath(path), build(MovedEncoderOption, {"encoder": encoder}).encoder))


def _typed(options: Typed, *groups: type) -> Typed:
    declared = {each.name: each for each in options_of(*groups) if each.name not in _COMMAND_ONLY}
    if unknown := options.keys() - declared.keys():
        raise UsageError(f"there is no option {min(unknown)!r}; choose from {', '.join(declared)}")
    return {
        name: parse(declared[name], value)
        for name, value in options.items()
        if value is not None and value is not False
    }


def _batches(texts: Iterable[str], labels: list[Labels] | None = None) -> list[list[Document]]:
    if isinstance(texts, str | bytes | os.PathLike):
        raise UsageError("give a list of texts, not one text or a path")
    if isinstance(texts, Mapping):
        raise UsageError("give a list of texts; of a dict, that would be its keys")
    table: Any = texts
    if getattr(table, "ndim", 1) == 2:
        if table.shape[1] != 1:
            raise UsageError(f"the texts are a table of {table.shape[1]} columns; give the one with the text")
        texts = np.asarray(table)[:, 0]
    texts = list(texts)
    if labels is not None and len(labels) != len(texts):
        raise InputError(f"there are {len(texts):,} texts, but {len(labels):,} labels")
    for n, text in enumerate(texts, 1):
        if not isinstance(text, str):
            raise InputError(f"text {n} is of type {type(text).__name__}, not str")
    ids = map(str, range(1, len(texts) + 1))
    return list(batched([documents(ids, labels or repeat(()), texts)]))


@contextmanager
def _running(typed: Typed) -> Iterator[None]:
    with workers(build(JobsOption, typed).jobs), _blas().limit(limits=1):
        yield


_blas = functools.cache(ThreadpoolController)
