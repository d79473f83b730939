"""Apply a model to documents or a matrix, batch by batch."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from textcat.data.counts import Counts
from textcat.data.document import Document, Labels, Unreadable
from textcat.errors import UsageError
from textcat.io.read.reader import Documents, MatrixInput
from textcat.markup.visible import visible_texts
from textcat.model.answers import Answers, answer_scores, best_labels
from textcat.model.corpus import Batches, corpus_like
from textcat.model.explain import explain
from textcat.model.familiarity import margins_of, trust
from textcat.model.fingerprints import fingerprints
from textcat.model.limits import check_candidates
from textcat.model.matrices import Like
from textcat.model.models import ClassifierModel, ClusterModel, FittedModel, Model, RuleModel
from textcat.options.run import AnswerOptions
from textcat.runtime.native.kernel import F32x2
from textcat.runtime.parallel import parallel_map, spans
from textcat.text.words import split_words

_MATRIX_ROWS = 2048
_TRICKLE = 3000
"""Characters in a batch."""


class Answered(NamedTuple):
    documents: list[Document]
    """Those of a matrix have no text."""
    answers: Answers


class Predictions(NamedTuple):
    labelled: bool
    batches: Iterator[Answered]


def predict(model: Model, name: str, opened: Documents | MatrixInput, options: AnswerOptions) -> Predictions:
    """Answer for every document of the input. `name` is the model's, for messages."""
    if options.min_labels is not None and not model.multilabel:
        raise UsageError(f"--min-labels does nothing: {name} gives one label to a document")
    if model.many_classes:
        check_candidates(options, name)
    if model.rules is not None and (isinstance(opened, MatrixInput) or opened.recipe is not None):
        raise UsageError(f"{name} has rules, which need raw text; {opened.name} is not raw text")
    if isinstance(opened, MatrixInput):
        assert isinstance(model, FittedModel)
        counts = Like(name, model.recipe, model.space).counts(opened)
        parts = (counts.take(np.arange(*span)) for span in spans(len(counts), _MATRIX_ROWS))
        return Predictions(
            any(counts.labels), parallel_map(partial(_answer_rows, model, options), parts, portable=True)
        )
    corpus = corpus_like(opened, model.recipe, name, streaming=True, may_be_empty=True)
    return Predictions(opened.labelled, answer_batches(model, corpus.batches, corpus.raw, options))


def answer_batches(model: Model, batches: Batches, raw: bool, options: AnswerOptions) -> Iterator[Answered]:
    """Answer each batch. Lines that trickle in stay on this thread, since waking another takes as long."""
    if isinstance(model, FittedModel):
        batches = model.counter(raw).tasks(batches)  # also builds the counter before the threads ask for it
    answer, rest = partial(_answer_documents, model, raw, options), iter(batches)
    for batch in rest:
        if sum(len(document.text) + 1 for document in batch) > _TRICKLE:
            yield from parallel_map(answer, chain([batch], rest), portable=True, live=True)
            return
        yield answer(batch)


def answer_counts(
    model: FittedModel, counts: Counts, options: AnswerOptions, texts: list[str] | None = None
) -> Answers:
    """Answer for counts in the model's vocabulary. With raw `texts`, explanations show words, not stems."""
    rows = model.rows(counts)
    margins = margins_of(model.familiarity if isinstance(model, ClassifierModel) else None, counts)
    fewest = options.min_labels
    if fewest is None:
        fewest = model.options.min_labels if isinstance(model, ClassifierModel) else 0
    scorer = model.scorer
    answers, scores = answer_scores(
        scorer.score(rows), margins, counts.has_words(), scorer.classes, scorer.threshold, fewest, options
    )
    if isinstance(model, ClusterModel):  # an empty document gets no cluster
        empty = (rows.squares() == 0).tolist()
        answers = answers._replace(
            labels=[() if no else each for no, each in zip(empty, answers.labels, strict=True)]
        )
    if options.all_scores:
        answers = answers._replace(fingerprints=fingerprints(counts.matrix))
        if model.many_classes:
            answers = answers._replace(ranked=best_labels(scorer.classes, scores))
        else:
            answers = answers._replace(all_scores=_by_class(model, scores.shown))
    if options.explain:
        return answers._replace(
            explanations=explain(model, counts, rows, scores.best()[0], trust(margins), texts)
        )
    return answers


def _answer_rows(model: FittedModel, options: AnswerOptions, counts: Counts) -> Answered:
    documents = [Document(*pair, "") for pair in zip(counts.ids, counts.labels, strict=True)]
    return Answered(documents, answer_counts(model, counts, options))


def _answer_documents(model: Model, raw: bool, options: AnswerOptions, documents: list[Document]) -> Answered:
    texts = [document.text for document in documents]
    if isinstance(model, RuleModel):
        nothing = [""] * len(documents) if options.explain else None
        zeros = np.zeros((len(documents), len(model.classes)), np.float32) if options.all_scores else None
        answers = Answers([()] * len(documents), [(0.0,)] * len(documents), nothing, zeros)
    else:
        answers = answer_counts(model, model.counter(raw).count(documents), options, texts if raw else None)
    if model.rules is not None:
        apply_rules(model.rules, texts, answers, model.classes)
    for n, text in enumerate(texts):
        if isinstance(text, Unreadable):
            _overrule(answers, n, (), () if model.multilabel else (0.0,), text.cause, model.classes)
    return Answered(documents, answers)


def apply_rules(model: RuleModel, texts: list[str], answers: Answers, classes: Sequence[str] = ()) -> None:
    """Overwrite the answer wherever one of the model's rules matches the raw text.

    `classes` are the columns of `answers.all_scores`.
    """
    for n, text in enumerate(visible_texts(texts, model.text)):
        if match := model.parsed.match(split_words(text, model.text), text):
            _overrule(answers, n, (match.label,), (1.0,), match.rule, classes)


def _overrule(
    answers: Answers, n: int, labels: Labels, scores: tuple[float, ...], why: str, classes: Sequence[str]
) -> None:
    answers.labels[n], answers.scores[n] = labels, scores
    if answers.margins is not None and answers.known is not None and labels:
        answers.margins[n], answers.known[n] = np.inf, True
    if answers.explanations is not None:
        answers.explanations[n] = why
    if answers.ranked is not None:
        answers.ranked[n] = labels
    if answers.all_scores is not None:
        answers.all_scores[n] = [name in labels for name in classes]


def _by_class(model: FittedModel, shown: F32x2) -> F32x2:
    """Make room for the classes that only the rules give."""
    if model.rules is None:
        return shown
    wide = np.zeros((len(shown), len(model.classes)), np.float32)
    wide[:, np.searchsorted(np.array(model.classes, object), model.scorer.classes)] = shown
    return wide
