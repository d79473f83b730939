"""The linear methods against scikit-learn on the same matrices."""

import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import ComplementNB, MultinomialNB
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from textcat.classify import dual
from textcat.classify.estimator import Training
from textcat.data.counts import Targets
from textcat.data.rows import Rows
from textcat.data.sparse import Csr
from textcat.numeric.linear import Linear
from textcat.options.classifier import CLASSIFIERS, ClassifierOptions


@pytest.fixture(scope="module")
def data(sample_documents):
    texts, labels = (each[25:] for each in sample_documents)  # the first class is then the smallest
    counts = CountVectorizer().fit_transform(texts)
    return counts, TfidfTransformer().fit_transform(counts), np.array(labels)


def rows_of(matrix):
    return Rows.of(Csr.from_scipy(matrix))


def fit(rows, labels, **options):
    chosen, targets = ClassifierOptions(**options), Targets.of([(str(label),) for label in labels])
    return CLASSIFIERS[chosen.classifier].load().fit(Training(rows, targets, []), chosen, 0)


@pytest.mark.parametrize("classes", [2, 5, 11, 30])
@pytest.mark.parametrize("options", [{}, {"C": 0.1}, {"class_weight": "balanced"}])
def test_svm(data, classes, options):
    _, matrix, labels = data
    labels = (
        labels if classes == 5 else np.char.mod("%02d", (np.arange(len(labels)) // 4).clip(max=classes - 1))
    )
    theirs = LinearSVC(tol=1e-6, max_iter=10_000, **options).fit(matrix, labels).decision_function(matrix)
    ours = fit(rows_of(matrix), labels, **options).scores(rows_of(matrix))
    assert np.allclose(ours[:, 1] if classes == 2 else ours, theirs, atol=0.01)


@pytest.mark.parametrize("cost", [1.0, 50.0])
def test_logistic(data, cost):
    _, matrix, labels = data
    theirs = OneVsRestClassifier(LogisticRegression(C=cost, solver="liblinear", tol=1e-8)).fit(matrix, labels)
    ours = fit(rows_of(matrix), labels, classifier="logistic", C=cost, tolerance=1e-4)
    assert np.allclose(ours.scores(rows_of(matrix)), theirs.decision_function(matrix), atol=0.02)


def test_columns_of_very_different_scales_reach_the_optimum(caplog):
    matrix, labels = load_wine(return_X_y=True)
    theirs = LinearSVC(dual=False, tol=1e-10, max_iter=10_000).fit(matrix, labels).decision_function(matrix)
    assert np.allclose(fit(Rows.of(matrix), labels).scores(Rows.of(matrix)), theirs, atol=0.2)
    assert not caplog.records


def test_dense_columns_give_what_sparse_ones_do(data):
    _, matrix, labels = data
    mixed = Rows(Csr.from_scipy(matrix[:, :-50]), matrix[:, -50:].toarray().astype(np.float32))
    assert np.allclose(fit(mixed, labels).weights, fit(rows_of(matrix), labels).weights, atol=0.005)


def test_class_scaling_is_an_svm_on_columns_scaled_by_log_count_ratios(data):
    _, matrix, labels = data
    ours = fit(rows_of(matrix), labels, class_scaling=0.7).scores(rows_of(matrix))
    present, energy = matrix.toarray() > 0, np.square(matrix.toarray()).sum(axis=0)
    for k, name in enumerate(np.unique(labels)):
        p, q = 1 + present[labels == name].sum(axis=0), 1 + present[labels != name].sum(axis=0)
        squares = np.log(p / p.sum() / (q / q.sum())) ** 2
        scaled = matrix.toarray() * np.sqrt(0.3 + 0.7 * squares / np.average(squares, weights=energy))
        theirs = LinearSVC(tol=1e-6).fit(scaled, labels == name).decision_function(scaled)
        assert np.allclose(ours[:, k], theirs, atol=0.01)


@pytest.mark.parametrize("alpha", [1.0, 0.05])
def test_naive_bayes(data, alpha):
    counts, _, labels = data
    theirs = MultinomialNB(alpha=alpha).fit(counts, labels).predict_joint_log_proba(counts)
    ours = fit(rows_of(counts), labels, classifier="nb", alpha=alpha)
    assert np.allclose(ours.scores(rows_of(counts)), theirs, rtol=1e-5)


def test_complement_naive_bayes(data):
    _, matrix, labels = data
    theirs = ComplementNB().fit(matrix, labels).predict_joint_log_proba(matrix)
    ours = fit(rows_of(matrix), labels, classifier="complement-nb").scores(rows_of(matrix))
    assert np.allclose(ours, theirs - theirs.mean(axis=1, keepdims=True), atol=1e-4)


def test_centroid(data):
    _, matrix, labels = data
    centres = normalize([matrix[labels == name].toarray().sum(axis=0) for name in np.unique(labels)])
    ours = fit(rows_of(matrix), labels, classifier="centroid").scores(rows_of(matrix))
    assert np.allclose(ours, matrix @ centres.T, atol=1e-5)


def test_compact_weights_are_within_half_a_step(data, monkeypatch):
    _, matrix, labels = data
    monkeypatch.setattr(dual, "MOST_EXACT_WEIGHTS", 100)
    full, compact = (fit(rows_of(matrix), labels, precision=each) for each in ("full", "compact"))
    assert compact.weights.dtype == np.int8
    assert (np.abs(compact.weights * compact.steps - full.weights) <= 0.501 * compact.steps).all()
    assert np.allclose(compact.scores(rows_of(matrix)), full.scores(rows_of(matrix)), atol=0.03)


def test_mostly_zero_weights_are_saved_by_position():
    weights = np.zeros((1000, 30), np.float32)
    weights[[3, 999], [0, 29]] = 0.5, -2
    state = Linear.of(weights, np.ones(30)).state()
    assert state["weights"].size == 2
    assert np.array_equal(Linear.from_state(state, None, 1000, 30).weights, weights)
