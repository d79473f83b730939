"""Scores mean what they say, on made-up corpora whose labels are partly noise."""

import numpy as np
import pytest
from scipy.sparse import csr_matrix
from scipy.special import expit
from sklearn.metrics import f1_score

import textcat
from textcat.classify.calibration import Softmax, Thresholds
from textcat.data.scores import Decisions
from textcat.data.sparse import Csr


def noisy_corpus(seed, documents, classes=4):
    random = np.random.default_rng(seed)
    topics = np.random.default_rng(0).dirichlet(np.full(400, 3.0), classes)
    labels = random.integers(0, classes, documents)
    texts = [
        " ".join(f"w{n}" for n in random.choice(400, random.integers(3, 40), p=topics[k])) for k in labels
    ]
    return texts, labels.astype(str)


def calibration_error(scores, right):
    bins = np.minimum(scores * 10, 9).astype(int)
    return np.abs(np.bincount(bins, scores - right)).sum() / len(scores)


@pytest.mark.parametrize("method", ["svm", "logistic", "nb", "complement-nb", "centroid", "knn"])
def test_scores_are_calibrated(method):
    model = textcat.train(*noisy_corpus(1, 2500), classifier=method, char_ngrams="none")
    texts, truth = noisy_corpus(2, 3000)
    labels, scores = np.array([next(iter(each.items())) for each in model.scores(texts)]).T
    assert 0.5 < np.mean(labels == truth) < 0.95
    assert calibration_error(scores.astype(float), labels == truth) < 0.05


def test_supervised_weights_do_not_make_a_model_sure_of_noise():
    texts, labels = noisy_corpus(1, 600, classes=2)
    model = textcat.train(texts, np.random.default_rng(0).permutation(labels), weight_by="chi2")
    assert np.mean([max(each.values()) for each in model.scores(noisy_corpus(2, 300, 2)[0])]) < 0.6


def test_the_true_sharpness_is_found():
    random = np.random.default_rng(0)
    scores = random.normal(size=(20_000, 6)).astype(np.float32)
    fitted = Softmax.fit(Decisions(scores), (2.5 * scores + random.gumbel(size=scores.shape)).argmax(axis=1))
    assert (fitted.sharpness, fitted.damping) == pytest.approx((2.5, 0), abs=0.1)


def test_a_file_sorted_by_class_is_as_good_as_a_shuffled_one():
    (texts, labels), (new, truth) = noisy_corpus(1, 200, classes=2), noisy_corpus(2, 1000, classes=2)
    right = []
    for order in np.arange(200), np.argsort(labels):
        model = textcat.train([texts[n] for n in order], labels[order])
        right.append(np.mean(model.predict(new) == truth))
    assert right[0] > 0.65 and right[1] == pytest.approx(right[0], abs=0.01)


@pytest.fixture(scope="module")
def tagged():
    """Scores, the true probabilities that go with them, labels drawn from those, and the labels' sizes."""
    random, sizes = np.random.default_rng(0), np.geomspace(10, 1000, 12).astype(np.int32)
    scores = random.normal(size=(8000, 12)).astype(np.float32)
    chances = expit(2 * scores + 0.5 * np.log(sizes) - 5)
    return scores, chances, random.random(scores.shape) < chances, sizes


def thresholds_for(decisions, truth, sizes):
    return Thresholds.fit(decisions, Csr.from_scipy(csr_matrix(truth)), sizes)


def test_thresholds_find_the_true_probabilities_and_the_best_f1(tagged):
    scores, chances, truth, sizes = tagged
    fitted = thresholds_for(Decisions(scores), truth, sizes)
    shown = fitted.apply(Decisions(scores)).shown
    assert np.abs(shown - chances).max() < 0.04
    best = max(f1_score(truth.ravel(), chances.ravel() >= cut) for cut in np.linspace(0.2, 0.5, 7))
    assert f1_score(truth.ravel(), shown.ravel() >= fitted.threshold) == pytest.approx(best, abs=0.003)


def test_thresholds_are_the_same_for_candidates_in_any_order(tagged):
    scores, _, truth, sizes = tagged
    order = np.argsort(-scores, axis=1).astype(np.int32)
    listed = Decisions(np.take_along_axis(scores, order, axis=1), order)
    dense = thresholds_for(Decisions(scores), truth, sizes).apply(Decisions(scores))
    ours = thresholds_for(listed, truth, sizes).apply(listed)
    assert ours.shown == pytest.approx(np.take_along_axis(dense.shown, order, axis=1), abs=1e-4)
    members = Csr.from_scipy(csr_matrix(truth))
    assert ours.squared_errors(members) == pytest.approx(np.square(dense.shown - truth).sum(axis=1), abs=1e-3)


@pytest.mark.parametrize("labels", ["reversed", "none", "unmet"])
def test_a_higher_score_never_lowers_a_label(tagged, labels):
    scores, _, truth, sizes = tagged
    held_out = {"reversed": -scores, "none": scores, "unmet": np.where(sizes < 20, -np.inf, scores)}[labels]
    fitted = thresholds_for(Decisions(held_out), truth & (labels != "none"), sizes)
    rising = np.full((50, 12), 4, np.float32)
    rising[:, 1:] = np.linspace(-3, 3, 50)[:, None]
    assert (np.diff(fitted.apply(Decisions(rising)).ranking[:, 1:], axis=0) > 0).all()
    assert 0 < fitted.threshold <= 0.5
