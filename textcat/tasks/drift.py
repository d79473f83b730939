"""`evaluate --drift`: compare a batch that has no labels with what a model saw in training."""

from collections import Counter
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from textcat.cluster.geometry import measure
from textcat.cluster.search import Found
from textcat.cluster.task import Task
from textcat.data.document import Labels
from textcat.data.rows import Rows
from textcat.data.sparse import Index
from textcat.errors import InputError, UsageError
from textcat.evaluation.choices import Replay
from textcat.evaluation.figures import Figures
from textcat.evaluation.new_topics import find_topics, word_novelty
from textcat.features.space import fit_space
from textcat.io.read.reader import Documents, MatrixInput
from textcat.metrics.classes import Floats
from textcat.metrics.intervals import wilson
from textcat.model.card import Card
from textcat.model.familiarity import FAMILIAR_SHARE, Familiarity
from textcat.model.models import ClassifierModel, Model
from textcat.model.predict import predict
from textcat.notices import log, plural
from textcat.options.cluster import ClusterOptions
from textcat.options.features import FeatureOptions
from textcat.options.run import AnswerOptions
from textcat.runtime.native.kernel import F32
from textcat.tasks.cluster import Clustering, read_input
from textcat.tasks.cluster_summary import summarize

FEWEST_JUDGED = 50
"""A smaller batch is too small to judge."""


class Topic(NamedTuple):
    rows: Index
    """Its documents' places in the batch, most typical first."""
    words: list[str]


class Drift(NamedTuple):
    name: str
    figures: Figures
    topics: list[Topic]
    texts: list[str]
    """Of the whole batch. A matrix has none."""


def examine(model: Model, name: str, opened: Documents | MatrixInput, seed: int) -> Drift:
    """Answer for the batch, and look for new topics in it. `name` is the model's, for messages."""
    model, card, familiarity = _with_reference(model, name)
    replay, ids, labels = Replay(opened), list[str](), list[Labels]()
    scored, familiar = [np.empty(0, np.float32)], [np.empty(0, np.bool_)]
    for documents, answers in predict(model, name, replay.open(), AnswerOptions()).batches:
        assert answers.margins is not None and answers.known is not None
        ids += [document.id for document in documents]
        labels += answers.labels
        scored.append(answers.best_scores())
        familiar.append(answers.known & (answers.margins >= familiarity.scale.familiar_from))
    scores, known, topics = np.concatenate(scored), np.concatenate(familiar), []
    if too_small := len(ids) < FEWEST_JUDGED:
        log.warning(
            "%s is too small to judge: %s, of the %d needed",
            opened.name,
            plural(len(ids), "document"),
            FEWEST_JUDGED,
        )
    else:
        topics = _new_topics(model, card, familiarity, replay.open(), _ranks(scores, card.usual_scores), seed)
    placed = np.ones(len(ids), np.bool_)
    for topic in topics:
        placed[topic.rows] = False
    shares = {"familiar": known & placed, "estimated_accuracy": None}
    if card.held_out is not None:
        shares["estimated_accuracy"] = card.held_out.chances(scores) * placed
    means = {key: float(each.mean()) if each is not None and ids else None for key, each in shares.items()}
    figures = {
        "task": "drift",
        "documents": len(ids),
        "too_small": too_small,
        **means,
        "intervals": {key: wilson(mean, len(ids)) for key, mean in means.items() if mean is not None},
        "in_training": {
            "familiar": FAMILIAR_SHARE,
            "estimated_accuracy": card.held_out and card.held_out.scores["accuracy"],
        },
        "class_shares": _class_shares(model, card, labels),
        "new_topics": [
            {"size": len(rows), "words": words, "ids": [ids[n] for n in rows.tolist()]}
            for rows, words in topics
        ],
    }
    return Drift(opened.name, figures, topics, [document.text for document in replay.documents])


def _with_reference(model: Model, name: str) -> tuple[ClassifierModel, Card, Familiarity]:
    """Refuse a model that does not know what its training documents were like."""
    if not isinstance(model, ClassifierModel):
        raise UsageError(f"--drift needs a trained classifier, and {name} holds clusters or rules alone")
    if model.card is None:
        raise InputError(
            f"{name} is from an earlier textcat, and has no card to compare with; train it again"
        )
    if model.familiarity is None:
        raise InputError(
            f"{name} does not know what its documents were like; train it again on ten raw texts or more, "
            "or on a matrix that this textcat made of them"
        )
    return model, model.card, model.familiarity


def _ranks(scores: F32, usual: F32) -> Floats:
    """Rank each score from 0 to 1 among the `usual` ones or among its batch, whichever puts it lower.

    The usual ones come from a fit on fewer documents, and so may be on the low side. The batch's own are
    no yardstick where most of it is new.
    """

    def among(rising: F32) -> Floats:
        below, up_to = np.searchsorted(rising, scores), np.searchsorted(rising, scores, "right")
        return (below + up_to + 1) / (2 * len(rising) + 2)

    return np.minimum(among(usual), among(np.sort(scores)))


def _new_topics(
    model: ClassifierModel,
    card: Card,
    familiarity: Familiarity,
    opened: Documents | MatrixInput,
    ranks: Floats,
    seed: int,
) -> list[Topic]:
    """Search the batch in a vocabulary of its own, since the telling words may be new to the model."""
    typed = {}
    if isinstance(opened, Documents) and opened.recipe is None:
        shared = "language", "stemmer", "markup", "select", "stop_words"
        typed = {key: value for key in shared if (value := getattr(model.recipe.text, key))}
        if typed["stop_words"] == "none":  # they would name every topic
            del typed["stop_words"]
    try:
        dataset, excerpts, _ = read_input(
            opened, {**typed, "exact_labels": True}, excerpts=True, documents=False
        )
        counts = replace(dataset.counts, vectors=None)
        fitted = fit_space(counts.keep(np.arange(counts.vocabulary.word_columns)), FeatureOptions(), seed)
    except InputError:  # the input has been read before, so it only lacks words
        return []
    weighted = fitted.space.weighted(fitted.counts)
    trained = dict(
        zip(model.space.vocabulary.words.tolist(), familiarity.profile.documents.tolist(), strict=True)
    )
    trained_freq = np.array([trained.get(word, 0) for word in fitted.space.vocabulary.words.tolist()])
    novelty = word_novelty(weighted, trained_freq, card.documents + card.machine_labelled)
    if not (groups := find_topics(weighted, ranks, novelty, seed)):
        return []
    clusters = np.full(len(ranks), len(groups))
    for number, members in enumerate(groups):
        clusters[members] = number
    rows = Rows.of(weighted)
    geometry, task = measure(rows, clusters), Task(rows, None, ClusterOptions(), seed)
    clustering = Clustering(
        dataset.recipe,
        fitted.space,
        fitted.counts,
        np.arange(len(rows)),
        task,
        Found(clusters, None, []),
        geometry,
    )
    return [
        Topic(
            members[np.argsort(-geometry.cosines[members], kind="stable")],
            each.distinguishing or each.describing,
        )
        for members, each in zip(groups, summarize(clustering, excerpts).clusters, strict=False)
    ]


def _class_shares(model: ClassifierModel, card: Card, labels: list[Labels]) -> Figures:
    """Each class's share of the training documents, and of the batch by the model's answers."""
    sizes = card.class_sizes if card.machine_sizes is None else card.class_sizes + card.machine_sizes
    shares = sizes / max(1, card.documents + card.machine_labelled)
    then, now = (
        dict(zip(model.scorer.classes, shares.tolist(), strict=True)),
        Counter(chain.from_iterable(labels)),
    )
    return {
        name: {"then": then.get(name, 0.0), "now": now[name] / max(1, len(labels))} for name in model.classes
    }
