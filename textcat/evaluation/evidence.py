"""Answers beside the truth, from a file of results or from a model."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from textcat.data.document import Labels, named
from textcat.data.labels import refuse_joined, unify_spellings
from textcat.data.scores import Scores
from textcat.errors import InputError
from textcat.io.formats.results import MOST_SCORES
from textcat.io.read.reader import Documents, MatrixInput, Results
from textcat.metrics.classes import Floats, Outcomes, overall_scores, ratio
from textcat.metrics.probabilities import ProbabilityScores, ScoreTable, probability_scores
from textcat.metrics.ranking import DEPTH, ranking_scores
from textcat.model.answers import best_labels
from textcat.model.fingerprints import Fingerprints, TrainingSample
from textcat.model.models import ClassifierModel, ClusterModel, Model
from textcat.model.predict import predict
from textcat.notices import log, plural, some
from textcat.options.run import AnswerOptions

_GIVE_TRUTH = "give labelled documents, --labels FILE or --truth INPUT"


@dataclass(frozen=True, eq=False)
class Evidence:
    """Each list has one entry a document, as in `Answers`."""

    name: str
    ids: list[str]
    truths: list[Labels]
    """Once `judged`, empty for a document that no label fits."""
    labels: list[Labels]
    scores: list[tuple[float, ...]]
    texts: list[str] | None = None
    clusters: bool = False
    several_answers: bool = False
    """The model may give a document several labels."""
    ranked: list[Labels] | None = None
    """The best labels, whether or not they were given."""
    depth: int = DEPTH
    """How far down `ranked` is whole."""
    table: ScoreTable | None = None
    training_sample: TrainingSample | None = None
    fingerprints: Fingerprints | None = None

    @cached_property
    def overlap(self) -> float | None:
        """The share of the documents that the model was trained on, if that is more than chance."""
        if self.training_sample is None or self.fingerprints is None:
            return None
        return self.training_sample.overlap(self.fingerprints)

    @cached_property
    def multilabel(self) -> bool:
        return self.several_answers or any(len(each) != 1 for each in self.truths)

    @cached_property
    def outcomes(self) -> Outcomes:
        return Outcomes.of(self.truths, self.labels)

    @cached_property
    def given_scores(self) -> Floats:
        """One for each label that was given."""
        return np.fromiter(chain.from_iterable(compress(self.scores, self.labels)), np.float64)

    @cached_property
    def probabilities(self) -> ProbabilityScores:
        if self.table is None:
            return ProbabilityScores({}, {})
        return probability_scores(self.table, self.truths, self.multilabel)

    @cached_property
    def per_document(self) -> dict[str, Floats]:
        """For each metric that needs a ranking or all scores, values whose mean is its figure."""
        ranking = ranking_scores(Outcomes.of(self.truths, self.ranked), self.depth) if self.ranked else {}
        return ranking | self.probabilities.per_document

    @cached_property
    def overall(self) -> dict[str, float]:
        """Every metric that can be known."""
        means = {name: float(values.mean()) for name, values in self.per_document.items()}
        return overall_scores(self.outcomes) | means

    def take(self, rows: NDArray[Any]) -> Evidence:
        numbers = rows.tolist()
        changes: dict[str, Any] = {
            name: [value[n] for n in numbers] for name, value in vars(self).items() if isinstance(value, list)
        }
        table = self.table and self.table._replace(scores=self.table.scores[rows])
        marks = None if self.fingerprints is None else self.fingerprints[rows]
        return replace(self, **changes, table=table, fingerprints=marks)


def from_results(results: Results) -> Evidence:
    for id, labels, scores in zip(results.ids, results.predicted, results.scores, strict=True):
        if labels and len(labels) != len(scores):
            raise InputError(f"{results.name}: the row of {id!r} does not have one score for each label")
    truths = results.truths or [()] * len(results.ids)
    found = Evidence(
        *(results.name, results.ids, truths, results.predicted, results.scores),
        clusters=results.kind == "clusters",
        several_answers=results.multilabel,
    )
    if found.clusters or not found.ids:
        return found
    if results.classes is not None and results.all_scores is not None:
        table = ScoreTable(results.classes, results.all_scores)
        return replace(
            found, table=table, ranked=best_labels(table.classes, Scores(table.scores, table.scores))
        )
    ranked = results.ranked or results.predicted
    depth = min(map(len, ranked))
    lists_every_class = 1 < depth == len(set(chain.from_iterable(ranked)))
    return replace(found, ranked=ranked, depth=DEPTH if lists_every_class else depth)


def from_model(model: Model, path: str, opened: Documents | MatrixInput, *, with_texts: bool) -> Evidence:
    learned, classes = isinstance(model, ClassifierModel), model.classes
    found = Evidence(
        *(opened.name, [], [], [], []),
        texts=[] if with_texts and isinstance(opened, Documents) else None,
        clusters=isinstance(model, ClusterModel),
        several_answers=model.multilabel,
        ranked=[] if learned else None,
    )
    tables, fingerprints = [], []
    for documents, answers in predict(model, path, opened, AnswerOptions(all_scores=learned)).batches:
        found.ids.extend(document.id for document in documents)
        found.truths.extend(document.labels for document in documents)
        found.labels.extend(answers.labels)
        found.scores.extend(answers.scores)
        if found.texts is not None:
            found.texts.extend(document.text for document in documents)
        if answers.fingerprints is not None:
            fingerprints.append(answers.fingerprints)
        if found.ranked is not None and answers.ranked is not None:
            found.ranked.extend(answers.ranked)
        elif found.ranked is not None and answers.all_scores is not None:
            found.ranked.extend(best_labels(classes, Scores(answers.all_scores, answers.all_scores)))
            tables.append(answers.all_scores)
            if len(found.ids) * len(classes) > MOST_SCORES:
                tables.clear()
    return replace(
        found,
        table=ScoreTable(classes, np.concatenate(tables)) if tables else None,
        training_sample=model.training_sample if isinstance(model, ClassifierModel) else None,
        fingerprints=np.concatenate(fingerprints) if fingerprints else None,
    )


def judged(evidence: Evidence, model: tuple[str, list[str]] | None, *, exact_labels: bool) -> Evidence:
    """Keep the documents that can be judged, with their true labels spelled as the model spells them.

    `model` is its name and classes. Of results, only the labels that they mention are known.
    """
    name, total = evidence.name, len(evidence.ids)
    if not total:
        raise InputError(f"{name} holds no documents")
    if not any(evidence.truths):
        raise InputError(f"{name} holds no true labels to compare with; {_GIVE_TRUTH}")
    classes = [] if evidence.clusters else model[1] if model else _mentioned(evidence)
    truths = evidence.truths
    if not exact_labels:
        refuse_joined(truths, name, classes)
        truths = list(unify_spellings(truths, name, classes))
    usable = np.array([len(named(each)) == 1 if evidence.clusters else bool(each) for each in truths])
    if not usable.any():
        raise InputError(f"{name}: clusters are judged on documents with one label each, and there are none")
    evidence = replace(evidence, truths=list(map(named, truths)))
    if ids := list(compress(evidence.ids, ~usable)):
        fate = f"left out for having {'several labels or none' if evidence.clusters else 'no label'}"
        log.warning(f"{name}: {len(ids):,} of {plural(total, 'document')} {fate} ({some(ids, 3)})")
        evidence = evidence.take(np.flatnonzero(usable))
    require_common_label(evidence, classes, f"the classes of {model[0]}" if model else "the answers")
    return evidence


def require_common_label(evidence: Evidence, classes: Collection[str], whose: str) -> None:
    true = sorted(set(chain.from_iterable(evidence.truths)))
    if true and classes and set(classes).isdisjoint(true):
        raise InputError(
            f"no true label of {evidence.name} ({some(true, 10)}) is among {whose} "
            f"({some(sorted(classes), 10)}); give documents labelled so, or name the right --label-column"
        )


def _mentioned(evidence: Evidence) -> list[str]:
    if evidence.table is not None:
        return evidence.table.classes
    return sorted(set(chain.from_iterable(evidence.ranked or evidence.labels)))


def worst_first(evidence: Evidence) -> list[tuple[int, float]]:
    """List each document that is not exactly right, with the confidence that speaks against its true label.

    That is the best score of a wrong answer: 0 for a document that only lacks a label, as an abstention does.
    Where the true label's own score is known, it is the answer's share of the two.
    """
    outcomes = evidence.outcomes
    wrong, confidence = ~outcomes.given.shared, np.zeros(outcomes.documents)
    np.maximum.at(confidence, outcomes.given.rows[wrong], evidence.given_scores[wrong])
    if evidence.table is not None and not evidence.multilabel:
        doubt = _truth_scores(evidence.table, evidence.truths) * _mix_ups(evidence)
        confidence = ratio(confidence, confidence + doubt)
    errors = np.flatnonzero(~outcomes.right)
    errors = errors[np.argsort(-confidence[errors], kind="stable")]
    return list(zip(errors.tolist(), confidence[errors].tolist(), strict=True))


def _truth_scores(table: ScoreTable, truths: list[Labels]) -> Floats:
    number = {name: n for n, name in enumerate(table.classes)}
    columns = np.array([number.get(truth, -1) for (truth,) in truths])
    return np.where(columns < 0, 0, table.scores[np.arange(len(columns)), columns])


def _mix_ups(evidence: Evidence) -> Floats:
    """Count, for each document, those that have its two labels, either way round.

    Between classes that the model often confuses, a confident error is more likely the model's own.
    """
    pairs = [
        frozenset(truth + answer) for truth, answer in zip(evidence.truths, evidence.labels, strict=True)
    ]
    counts = Counter(pairs)
    return np.array([counts[pair] for pair in pairs], np.float64)
