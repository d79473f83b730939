"""Kernel ridge on vectors, and its mix with the words' scores."""

import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score

import textcat
from textcat.classify import kernel_ridge
from textcat.classify.blend import Mix
from textcat.classify.kernel_ridge import KernelRidge
from textcat.data.counts import Targets
from textcat.data.rows import unit_rows
from textcat.options.classifier import ClassifierOptions


def targets_of(truth):
    return Targets.of([(str(each),) for each in truth])


def test_ridge_agrees_with_its_kernel_written_out():
    random = np.random.default_rng(0)
    vectors, new = (unit_rows(random.normal(size=(n, 12)).astype(np.float32)) for n in (90, 20))
    targets = targets_of(np.arange(90) % 3)
    ridge, gamma = KernelRidge.fit(vectors, targets, 0), kernel_ridge.GAMMA

    def curved(a, b):
        cosines = a.astype(float) @ b.T
        return np.exp(-gamma) * (np.exp(gamma * cosines) - 1 - gamma * cosines)

    def kernel(a, b):
        marks = ridge.landmarks
        spanned = curved(a, marks) @ np.linalg.solve(curved(marks, marks), curved(marks, b))
        return spanned + gamma * np.exp(-gamma) * a @ b.T + 1e6  # the bias has no penalty

    alphas = np.linalg.solve(
        kernel(vectors, vectors) + kernel_ridge.RIDGE * np.eye(90), targets.members.to_dense()
    )
    expected = kernel(new, vectors) @ alphas
    assert np.sinh(ridge.scores(new)) / 3 == pytest.approx(expected, abs=2e-3)


def test_products_in_blocks_are_those_of_the_whole():
    vectors = unit_rows(np.random.default_rng(0).normal(size=(2200, 12)).astype(np.float32))
    landmarks, members = vectors[:400], targets_of(np.arange(2200) % 3).members
    gram, moments, mean = kernel_ridge._centred_products(vectors, landmarks, members)
    features = kernel_ridge._features(vectors.astype(float), landmarks)
    centred = features - features.mean(axis=0)
    assert np.allclose(mean, features.mean(axis=0), atol=1e-6)
    assert np.allclose(gram, centred.T @ centred, atol=1e-3)
    assert np.allclose(moments, centred.T @ members.to_dense(), atol=1e-3)


def test_no_landmark_is_a_document_even_among_copies():
    vectors = unit_rows(np.random.default_rng(0).normal(size=(13, 50)).astype(np.float32))
    ridge = KernelRidge.fit(vectors.repeat(4, axis=0), targets_of(np.repeat([0] * 6 + [1] * 6 + [2], 4)), 0)
    assert len(ridge.landmarks) == 4
    assert (ridge.landmarks @ vectors.T).max() < 0.8


@pytest.mark.parametrize(
    ("by_words", "by_vectors", "low", "high"), [(2, 0, 0, 0), (0, 2, 0.9, 1), (1, 1, 0.4, 0.6)]
)
def test_the_share_follows_the_evidence(by_words, by_vectors, low, high):
    random, truth = np.random.default_rng(0), np.arange(2000) % 4
    words, vectors = (
        ((random.normal(size=(2000, 4)) + signal * np.eye(4)[truth]) * scale).astype(np.float32)
        for signal, scale in ((by_words, 100), (by_vectors, 0.01))
    )
    targets = targets_of(truth)
    assert low <= Mix.fit(words, vectors, targets.members, targets, ClassifierOptions()).share <= high


def test_several_labels_may_score_unlike_each_other():
    """The words tell every label surely, though some score far higher. The vectors are level but noisy."""
    random = np.random.default_rng(0)
    truth = random.random((600, 6)) < 0.3
    truth[np.arange(600), np.arange(600) % 6] = True
    words = truth * (1 + random.exponential(5, truth.shape)) + 0.1 * random.normal(size=truth.shape)
    vectors = truth + 0.4 * random.normal(size=truth.shape)
    targets = Targets.of([tuple(map(str, np.flatnonzero(row))) for row in truth])
    mix = Mix.fit(np.float32(words), np.float32(vectors), targets.members, targets, ClassifierOptions())
    assert mix.share < 0.3


def rare_class(seed, documents, rare):
    """One word in three of the rare class's texts is from a list that the rest use less."""
    random = np.random.default_rng(seed)
    labels = np.where(np.arange(documents) < rare, "rare", "usual")
    telling = random.random((documents, 8)) < np.where(labels == "rare", 0.35, 0.08)[:, None]
    words = np.where(telling, random.integers(0, 12, telling.shape), random.integers(12, 400, telling.shape))
    return [" ".join(f"w{word}" for word in row) for row in words], labels


def test_a_class_that_is_never_found_is_named_and_balanced_finds_it(caplog):
    (texts, labels), (new, truth) = rare_class(0, 30_000, 40), rare_class(1, 2000, 1000)
    plain = textcat.train(texts, labels)
    assert "found none of the held-out documents of 'rare'" in caplog.text
    caplog.clear()
    balanced = textcat.train(texts, labels, class_weight="balanced")
    assert not caplog.text
    assert balanced_accuracy_score(truth, plain.predict(new)) < 0.55
    assert balanced_accuracy_score(truth, balanced.predict(new)) > 0.66
