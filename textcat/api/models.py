"""`Model`: what the commands save, and all that can be asked of it."""

import os
from typing import TYPE_CHECKING, Any

from textcat.api.arguments import (
    LABELLING,
    Path,
    Texts,
    open_texts,
    parse_options,
    read_texts,
)
from textcat.api.labels import Reasons, read_target
from textcat.api.running import running
from textcat.model import models
from textcat.model.answers import Answers
from textcat.model.predict import predict
from textcat.options.run import AnswerOptions, JobsOption, SeedOption
from textcat.options.spec import build, options_of

if TYPE_CHECKING:
    from textcat.evaluation.evidence import Evidence

_NAME = "the model"
_ANSWERING = options_of(AnswerOptions, JobsOption)
_TESTING = [*LABELLING, *options_of(JobsOption)]


class Model:
    """A trained classifier, rules, or saved clusters. Its labels are strings."""

    def __init__(self, fitted: models.Model) -> None:
        self._fitted = fitted

    def __repr__(self) -> str:
        return f"<textcat.Model of {len(self.classes):,} classes>"

    @property
    def classes(self) -> list[str]:
        return list(self._fitted.classes)

    @property
    def multilabel(self) -> bool:
        """Whether it may give a text several labels."""
        return self._fitted.multilabel

    @property
    def card(self) -> dict[str, Any] | None:
        """What a classifier was trained on, and how it did on held-out texts, as `inspect --json` says."""
        from textcat.tasks.inspect import card_of

        return card_of(self._fitted)

    def predict(
        self,
        texts: Texts,
        *,
        top: int | None = None,
        min_score: float | None = None,
        min_labels: int | None = None,
        jobs: int | None = None,
    ) -> list[Any]:
        """Give each text its label, or None to abstain; a list of labels if multi-label or given `top`."""
        answered = answer(self, texts, top=top, min_score=min_score, min_labels=min_labels, jobs=jobs)
        found = [labels for answers in answered for labels in answers.labels]
        if self.multilabel or top is not None:
            return list(map(list, found))
        return [labels[0] if labels else None for labels in found]

    def scores(
        self,
        texts: Texts,
        *,
        top: int | None = None,
        min_score: float | None = None,
        min_labels: int | None = None,
        jobs: int | None = None,
    ) -> list[dict[str, float]]:
        """Give each text the labels of `predict` with their scores, best first."""
        return [
            dict(zip(labels, scores, strict=False))
            for answers in answer(self, texts, top=top, min_score=min_score, min_labels=min_labels, jobs=jobs)
            for labels, scores in zip(answers.labels, answers.scores, strict=True)
        ]

    def explain(self, texts: Texts, *, jobs: int | None = None) -> list[str]:
        """Name the words, neighbours or rule behind each text's best label, as `predict --explain` does."""
        answered = answer(self, texts, explain=True, jobs=jobs)
        return [why for answers in answered for why in answers.explanations or ()]

    def inspect(self, top: int = 10) -> dict[str, Any]:
        """Describe the model as `inspect --json` does, with the `top` terms of each class."""
        from textcat.tasks.inspect import describe

        return describe(self._fitted, top, in_full=True)

    def evaluate(
        self,
        texts: Texts,
        labels: Any,
        *,
        baseline: Model | None = None,
        why: Reasons | None = None,
        label_separator: str | None = None,
        exact_labels: bool = False,
        jobs: int | None = None,
    ) -> dict[str, Any]:
        """Test the model on labelled texts. The figures are those of `evaluate --model --json`."""
        from textcat.evaluation.evidence import from_model
        from textcat.tasks.evaluate import judge

        options = {"label_separator": label_separator, "exact_labels": exact_labels, "jobs": jobs}
        typed = parse_options(options, _TESTING)
        texts, truths = read_texts(texts), read_target(labels, typed, why=why).labels

        def answers_of(model: models.Model, name: str) -> Evidence:
            return from_model(model, name, open_texts(texts, truths), with_texts=False)

        name, old = (None, None) if baseline is None else ("the baseline", baseline._fitted)
        with running(typed):
            return judge(self._fitted, _NAME, answers_of, None, name, old, exact_labels=exact_labels)[1]

    def drift(self, texts: Texts, *, seed: int | None = None, jobs: int | None = None) -> dict[str, Any]:
        """Compare texts with the training ones. The figures are those of `evaluate --drift --json`.

        A new topic's `ids` count the texts from "1".
        """
        from textcat.tasks.drift import examine

        typed = parse_options({"seed": seed, "jobs": jobs}, options_of(SeedOption, JobsOption))
        with running(typed):
            return examine(self._fitted, _NAME, open_texts(texts), build(SeedOption, typed).seed).figures

    def save(self, path: Path) -> None:
        """Write the file that the commands read. It is replaced whole or not at all."""
        models.save_model(self._fitted, os.fspath(path))


def answer(model: Model, texts: Texts, **options: Any) -> list[Answers]:
    """Answer in batches, given the options of `textcat predict`."""
    typed, opened = parse_options(options, _ANSWERING), open_texts(texts)
    with running(typed):
        batches = predict(model._fitted, _NAME, opened, build(AnswerOptions, typed)).batches
        return [each.answers for each in batches]
