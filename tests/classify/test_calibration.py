"""Scores mean what they say, on made-up corpora whose labels are partly noise."""

import numpy as np
import pytest

import textcat
from textcat.classify.calibration import Softmax
from textcat.data.scores import Decisions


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
