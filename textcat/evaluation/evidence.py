"""Answers beside the truth, from a file of results or from a model."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import chain, compress

import numpy as np

from textcat.data.document import Labels
from textcat.errors import InputError
from textcat.io.read.reader import Documents, MatrixInput, Results
from textcat.metrics.classes import Floats, Outcomes, ratio
from textcat.model.models import ClusterModel, Model
from textcat.model.predict import predict
from textcat.notices import log, plural, some
from textcat.options.run import AnswerOptions
from textcat.runtime.lazy import cached_property

_GIVE_TRUTH = "give labelled documents, --labels FILE or --truth INPUT"


@dataclass(frozen=True, eq=False)
class Evidence:
    """Each list has one entry a document, as in `Answers`."""

    name: str
    ids: list[str]
    truths: list[Labels]
    labels: list[Labels]
    scores: list[tuple[float, ...]]
    texts: list[str] | None = None
    clusters: bool = False
    several_answers: bool = False
    """The model may give a document several labels."""
    truth_scores: list[float] | None = None
    """The probability of the true label, where that is known."""

    @cached_property
    def multilabel(self) -> bool:
        return self.several_answers or any(len(each) > 1 for each in self.truths)

    @cached_property
    def outcomes(self) -> Outcomes:
        return Outcomes.of(self.truths, self.labels)

    @cached_property
    def given_scores(self) -> Floats:
        """One for each label that was given."""
        return np.fromiter(chain.from_iterable(compress(self.scores, self.labels)), np.float64)

    def keep(self, wanted: list[bool]) -> "Evidence":
        lists = {name: value for name, value in vars(self).items() if isinstance(value, list)}
        return replace(self, **{name: list(compress(value, wanted)) for name, value in lists.items()})  # type: ignore[arg-type]


def from_results(results: Results) -> Evidence:
    for id, labels, scores in zip(results.ids, results.predicted, results.scores, strict=True):
        if labels and len(labels) != len(scores):
            raise InputError(f"{results.name}: the row of {id!r} does not have one score for each label")
    truths = results.truths or [()] * len(results.ids)
    return Evidence(
        *(results.name, results.ids, truths, results.predicted, results.scores),
        clusters=results.kind == "clusters",
        several_answers=results.multilabel,
    )


def from_model(model: Model, path: str, opened: Documents | MatrixInput, *, in_detail: bool) -> Evidence:
    """`in_detail` keeps what a list of errors needs: the texts, and the true labels' own scores."""
    clusters = isinstance(model, ClusterModel)
    ranked = in_detail and not model.multilabel and not clusters
    found = Evidence(
        *(opened.name, [], [], [], []),
        texts=[] if in_detail and isinstance(opened, Documents) else None,
        clusters=clusters,
        several_answers=model.multilabel,
        truth_scores=[] if ranked else None,
    )
    options, kept = (AnswerOptions(top=len(model.classes)), 1) if ranked else (AnswerOptions(), None)
    for documents, answers in predict(model, path, opened, options).batches:
        truths = [document.labels for document in documents]
        found.ids.extend(document.id for document in documents)
        found.truths.extend(truths)
        found.labels.extend(each[:kept] for each in answers.labels)
        found.scores.extend(each[:kept] for each in answers.scores)
        if found.texts is not None:
            found.texts.extend(document.text for document in documents)
        if found.truth_scores is not None:
            found.truth_scores.extend(map(_score_of, truths, answers.labels, answers.scores))
    return found


def _score_of(truth: Labels, labels: Labels, scores: tuple[float, ...]) -> float:
    return sum(scores[labels.index(label)] for label in truth if label in labels)


def judged(evidence: Evidence, *, warn: bool = True) -> Evidence:
    """The documents that can be judged. Among sets of labels the empty set is a truth like any other."""
    name, total = evidence.name, len(evidence.ids)
    if not total:
        raise InputError(f"{name} holds no documents")
    if not any(evidence.truths):
        raise InputError(f"{name} holds no true labels to compare with; {_GIVE_TRUTH}")
    if evidence.multilabel and not evidence.clusters:
        odd, fate = [not each for each in evidence.truths], "without a label, so any label given is an error"
    else:
        odd = [len(each) != 1 for each in evidence.truths]
        fate = f"left out for having {'several labels or none' if evidence.multilabel else 'no label'}"
    if all(odd):
        raise InputError(f"{name}: clusters are judged on documents with one label each, and there are none")
    if warn and (ids := list(compress(evidence.ids, odd))):
        log.warning(f"{name}: {len(ids):,} of {plural(total, 'document')} {fate} ({some(ids, 3)})")
    if any(odd) and (evidence.clusters or not evidence.multilabel):
        return evidence.keep([not each for each in odd])
    return evidence


def worst_first(evidence: Evidence) -> list[tuple[int, float]]:
    """Each document that is not exactly right, with the confidence that speaks against its true label.

    That is the best score of a wrong answer: 0 for a document that only lacks a label, as an abstention does.
    Where the true label's own score is known, it is the answer's share of the two.
    """
    outcomes = evidence.outcomes
    wrong, confidence = ~outcomes.given.shared, np.zeros(outcomes.documents)
    np.maximum.at(confidence, outcomes.given.rows[wrong], evidence.given_scores[wrong])
    if evidence.truth_scores is not None:
        doubt = np.array(evidence.truth_scores) * _mix_ups(evidence)
        confidence = ratio(confidence, confidence + doubt)
    errors = np.flatnonzero(~outcomes.right)
    errors = errors[np.argsort(-confidence[errors], kind="stable")]
    return list(zip(errors.tolist(), confidence[errors].tolist(), strict=True))


def _mix_ups(evidence: Evidence) -> Floats:
    """For each document, how many have its two labels, either way round.

    Between classes that the model often confuses, a confident error is more likely the model's own.
    """
    pairs = [
        frozenset(truth + answer) for truth, answer in zip(evidence.truths, evidence.labels, strict=True)
    ]
    counts = Counter(pairs)
    return np.array([counts[pair] for pair in pairs], np.float64)
