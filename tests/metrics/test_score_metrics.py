"""The metrics of rankings and of all scores, against scikit-learn."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as sk

from textcat.metrics.classes import Outcomes
from textcat.metrics.probabilities import ScoreTable, probability_scores
from textcat.metrics.ranking import ranking_scores

CLASSES = list("abcdefg")
seeds = st.integers(0, 1000)


def labels_of(members):
    return [tuple(CLASSES[n] for n in np.flatnonzero(row)) for row in members]


def overall(found):
    return {name: values.mean() for name, values in found.per_document.items()}


@given(seeds, st.integers(2, 4))
def test_one_label_with_tied_scores(seed, classes):
    random = np.random.default_rng(seed)
    truth, scores = np.arange(30) % classes, random.multinomial(6, [1 / classes] * classes, 30) / 6
    members = np.eye(classes, dtype=bool)[truth]
    found = probability_scores(ScoreTable(CLASSES[:classes], scores), labels_of(members), False)
    assert overall(found) == pytest.approx(
        {
            "roc_auc": sk.roc_auc_score(truth, scores if classes > 2 else scores[:, 1], multi_class="ovr"),
            "average_precision": sk.average_precision_score(members, scores),
            "log_loss": sk.log_loss(truth, scores),
        }
    )
    references = {"roc_auc": sk.roc_auc_score, "average_precision": sk.average_precision_score}
    for name, reference in (references | {"log_loss": sk.log_loss}).items():
        assert found.per_class[name]["b"] == pytest.approx(reference(members[:, 1], scores[:, 1]))


def test_several_labels_with_one_that_the_model_lacks_and_one_that_no_document_has():
    random = np.random.default_rng(0)
    members, scores = random.random((50, 5)) < 0.3, random.random((50, 5))
    members[:, 0] = scores[:, 4] = 0
    found = probability_scores(ScoreTable(CLASSES[:4], scores[:, :4]), labels_of(members), True)
    assert overall(found) == pytest.approx(
        {
            "roc_auc": sk.roc_auc_score(members[:, 1:], scores[:, 1:]),
            "average_precision": sk.average_precision_score(members[:, 1:], scores[:, 1:]),
            "log_loss": sk.log_loss(members.ravel(), scores.ravel()),
        }
    )
    assert (found.per_class["roc_auc"]["a"], found.per_class["roc_auc"]["e"]) == (None, 0.5)


def test_documents_of_one_class_have_no_auc():
    found = probability_scores(ScoreTable(["a", "b"], np.array([[0.5, 0.5]] * 3)), [("a",)] * 3, False)
    assert overall(found) == {"log_loss": pytest.approx(np.log(2))}


@given(seeds)
def test_rankings(seed):
    random = np.random.default_rng(seed)
    members, scores = random.random((20, 7)) < random.random((20, 1)), random.random((20, 7))
    order = np.argsort(-scores)
    ranked = Outcomes.of(labels_of(members), [tuple(CLASSES[n] for n in row) for row in order])
    found = ranking_scores(ranked, 7)
    assert found["ndcg_at_5"].mean() == pytest.approx(sk.ndcg_score(members, scores, k=5))
    for k in 3, 5:
        assert found[f"precision_at_{k}"] == pytest.approx(
            np.take_along_axis(members, order[:, :k], 1).mean(1)
        )
    assert list(ranking_scores(ranked, 4)) == ["precision_at_3"]
