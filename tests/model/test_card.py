"""The model card."""

import numpy as np
import pytest
from sklearn.metrics import accuracy_score, f1_score
from terminal import screen_of

import textcat
from textcat.model.answers import Answers
from textcat.model.card import HeldOut


def noisy(seed, count, classes=4):
    """Texts of twelve words, of which two in five belong to the class, from a large vocabulary."""
    random = np.random.default_rng(seed)
    labels = random.integers(classes, size=count)
    owners = np.where(
        random.random((count, 12)) < 0.4, labels[:, None], random.integers(classes, size=(count, 12))
    )
    words = owners * 1000 + random.integers(300, size=owners.shape)
    return [" ".join(f"w{word}" for word in row) for row in words], [f"c{label}" for label in labels]


def test_the_estimate_is_near_the_accuracy_on_new_documents():
    model = textcat.train(*noisy(0, 6000))
    held_out, new = model.card["held_out"], model.evaluate(*noisy(1, 6000))
    assert 0.6 < new["accuracy"] < 0.95
    assert held_out["accuracy"] == pytest.approx(new["accuracy"], abs=0.04)
    assert held_out["intervals"]["accuracy"][0] < held_out["accuracy"] < held_out["intervals"]["accuracy"][1]


def test_the_figures_are_scikit_learns():
    random = np.random.default_rng(0)
    truth = random.choice(list("abcd"), 300)
    given = np.where(
        random.random(300) < np.where(truth == "d", 0.3, 0.9), truth, random.choice(list("abc"), 300)
    )
    answers = Answers([(each,) for each in given.tolist()], [(each,) for each in random.random(300).tolist()])
    figures = HeldOut.of([(each,) for each in truth.tolist()], answers, multilabel=False).facts()
    assert figures["accuracy"] == pytest.approx(accuracy_score(truth, given))
    assert figures["macro_f1"] == pytest.approx(f1_score(truth, given, average="macro"))
    assert next(iter(figures["weakest"].items())) == (
        "d",
        pytest.approx(f1_score(truth == "d", given == "d")),
    )


def test_the_fingerprint_follows_the_texts_and_labels_alone(sample_documents):
    texts, labels = (each[::4] for each in sample_documents)

    def fingerprint(texts, labels, **options):
        return textcat.train(texts, labels, **options).card["fingerprint"]

    first = fingerprint(texts, labels)
    assert fingerprint(texts, labels, classifier="nb", seed=3) == first
    assert fingerprint(texts, labels[::-1]) != first != fingerprint(["Zebras", *texts[1:]], labels)


def test_train_prints_it_and_inspect_shows_it(cli, sample):
    printed = "\n".join(screen_of(cli, "train", sample, "-o", "m"))
    card = cli.json("inspect", "m")["card"]
    assert (card["textcat_version"], card["documents"]) == (textcat.__version__, 200)
    assert card["class_sizes"] == {folder.name: 40 for folder in sample.iterdir()}
    low, high = card["held_out"]["intervals"]["accuracy"]
    estimate = f"{card['held_out']['accuracy']:.3f} (95% interval {low:.3f} to {high:.3f})"
    for text in printed, cli("inspect", "m").out:
        assert estimate in text and "weakest" in text and "for 95% precision" in text


def test_picked_labels_give_no_figure(sample_documents):
    texts, labels = sample_documents
    few = [label if n % 5 == 0 else None for n, label in enumerate(labels)]
    card = textcat.train(texts, few).card
    assert (card["documents"], card["held_out"]) == (40, None)
