"""Scores allow for unfamiliar text."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import textcat
from textcat.data.document import Document
from textcat.data.scores import Scores
from textcat.model import word_profile
from textcat.model.familiarity import Scale, discounted, trust

CASES = Path(__file__).parents[1] / "cases"
OFF_TOPIC = [
    "The committee adjourned the hearing on the zoning of the harbour until the goal is clear",
    "Knit two rows, purl one, and cast off the sleeve at the interest of the shoulder",
    "Install the compiler, then rebuild the kernel with the patient flag switched on",
    "A sonnet has fourteen lines, and its last couplet shines like a star",
]


@pytest.fixture(scope="module")
def halves(sample_documents):
    """A model of half the sample, the same without familiarity, and the other half."""
    texts, labels = sample_documents
    model = textcat.train(texts[::2], labels[::2])
    return model, textcat.Model(replace(model._fitted, familiarity=None)), texts[1::2]


def best(model, texts):
    return np.array([max(each.values()) for each in model.scores(texts)])


def test_off_topic_text_loses_and_ordinary_text_hardly_does(halves):
    model, plain, ordinary = halves
    assert np.mean(best(plain, OFF_TOPIC) - best(model, OFF_TOPIC)) > 0.09
    assert 0 < np.mean(best(plain, ordinary) - best(model, ordinary)) < 0.05


def test_no_label_changes(halves):
    model, plain, ordinary = halves
    assert model.predict([*ordinary, *OFF_TOPIC], top=5) == plain.predict([*ordinary, *OFF_TOPIC], top=5)


def test_no_label_changes_among_several(sample_documents):
    texts, labels = sample_documents
    model = textcat.train(
        texts,
        [[label, "long"] if len(text) > 350 else [label] for text, label in zip(texts, labels, strict=True)],
    )
    plain = textcat.Model(replace(model._fitted, familiarity=None))
    assert model.predict(OFF_TOPIC) == plain.predict(OFF_TOPIC)
    assert best(model, OFF_TOPIC).sum() < best(plain, OFF_TOPIC).sum()


def test_a_score_does_not_depend_on_the_batch(halves):
    model, _, ordinary = halves
    assert model.scores([*ordinary, *OFF_TOPIC])[-4:] == [model.scores([text])[0] for text in OFF_TOPIC]


def test_an_explanation_says_so(halves):
    model, plain, ordinary = halves
    texts = [*ordinary, *OFF_TOPIC]
    kept = (best(model, texts) - 1 / 5) / (best(plain, texts) - 1 / 5)  # of the lead over a guess
    noted = [why.startswith("(unfamiliar text)") for why in model.explain(texts)]
    assert noted == (kept < 0.8).tolist() and sum(noted[-4:]) >= 3


def test_a_tiny_corpus_trusts_only_text_like_its_own(cli):
    cli("train", CASES / "intents.csv", "-o", "m")
    strange = cli.rows("predict", "m", CASES / "out-of-scope.txt", "--format", "lines", "--min-score", 0.85)
    assert [row["label"] for row in strange] == [None] * 6
    usual = cli.rows("predict", "m", "--min-score", 0.85, stdin="see you later\ncan i get a large salad\n")
    assert [row["label"] for row in usual] == ["bye", "order_food"]


def test_typicality_is_that_of_the_dense_formula(halves):
    fitted, texts = halves[0]._fitted, [*halves[2][:20], *OFF_TOPIC]
    profile, counts = (
        fitted.familiarity.profile,
        fitted.counter(True).count([Document("", (), t) for t in texts]),
    )
    bounds, table, df = counts.vocabulary.bounds, profile.table.to_dense().astype(float), profile.documents
    overall = word_profile._SMOOTHING * (np.append(df, 0) + word_profile._UNSEEN) / df.sum()
    in_class = (1 - word_profile._SMOOTHING) * np.vstack([table / table.sum(axis=0), np.zeros(5)])
    logs = np.log(in_class + overall[:, None])
    logs -= word_profile._COMMON_WORDS * np.log((np.append(df, 0) + 1) / df.sum())[:, None]
    expected = []
    for row, length in zip(counts.matrix.to_dense(), counts.lengths, strict=True):
        words, phrases = row[: bounds.first_phrase], row[bounds.first_phrase : bounds.first_pair].sum()
        held = np.append(words > 0, length - words.sum())  # the last stands for the unknown words
        likeliest = (held @ logs).argmax()
        usual = np.square(table[:, likeliest]) @ (words > 0) / np.square(table[:, likeliest]).sum()
        detail = word_profile._PHRASES * (phrases + 0.5) / length + word_profile._USUAL_WORDS * np.log(
            usual + 0.01
        )
        expected.append(held @ logs[:, likeliest] / held.sum() + profile.detail * detail)
    assert profile.typicality(counts) == pytest.approx(expected, abs=1e-4)


@given(st.integers(0, 999), st.floats(0.005, 0.05))
def test_ordinary_documents_lose_the_stated_trust(seed, cost):
    random = np.random.default_rng(seed)
    lengths = random.integers(1, 300, 1000)
    typicality = np.log1p(lengths) * random.normal() - random.exponential(3, 1000)
    scale = Scale.fit(typicality, lengths, cost)
    margins = scale.margins(typicality, lengths)
    assert 1 - trust(margins).mean() == pytest.approx(cost, abs=1e-3)
    assert np.mean(margins >= scale.familiar_from) == pytest.approx(0.95, abs=0.002)


@given(st.integers(0, 999), st.integers(2, 9))
def test_lowered_scores_keep_their_order_and_their_sum(seed, classes):
    random = np.random.default_rng(seed)
    shown = random.dirichlet(np.ones(classes), 20).astype(np.float32)
    lowered = discounted(Scores(shown, shown), random.uniform(0.01, 1, 20), multilabel=False).shown
    assert lowered.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert (np.diff(np.take_along_axis(lowered, shown.argsort(), 1)) >= 0).all()
    assert (lowered.max(axis=1) <= shown.max(axis=1) + 1e-6).all()
