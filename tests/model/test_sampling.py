"""Which documents `sample` chooses."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from textcat.data.document import Document
from textcat.io.read.reader import Documents
from textcat.io.read.source import Part
from textcat.model import sampling
from textcat.model.dataset import read_dataset
from textcat.model.sampling import draw_sample, facility_location


def dataset_of(texts, labels):
    documents = [
        Document(str(n), (label,) * bool(label), text)
        for n, (text, label) in enumerate(zip(texts, labels, strict=True))
    ]
    return read_dataset(Documents("it", Part([documents])), {}, "accurate")


def draw(dataset, size, share=0.2, seed=0):
    return draw_sample(dataset, len(dataset.counts), size, share, {}, seed)


def topics(sizes):
    """Texts of five words from their topic's own thirty."""
    random, names = np.random.default_rng(0), [f"t{n}" for n, size in enumerate(sizes) for _ in range(size)]
    return [
        " ".join(f"{name}w{word}" for word in random.choice(30, 5, replace=False)) for name in names
    ], names


@given(st.integers(0, 1000), st.integers(1, 12))
def test_lazy_picks_are_those_of_plain_greedy_search(seed, count):
    random = np.random.default_rng(seed)
    cosines, weights, covered = (
        random.integers(0, 8, shape).astype(np.float32) for shape in ((12, 12), 12, 12)
    )
    expected = []
    for _ in range(count):
        worth = {
            n: np.max([covered, *cosines[[*expected, n]]], axis=0) @ weights
            for n in range(12)
            if n not in expected
        }
        expected.append(max(worth, key=worth.get))
    assert facility_location(cosines, weights, covered, count) == expected


def test_a_first_sheet_covers_every_topic():
    texts, names = topics([30] * 12)
    sample = draw(dataset_of(texts, [None] * len(texts)), 12, share=0)
    assert len({names[n] for n in sample.rows}) == 12
    assert (set(sample.reasons), set(sample.guesses)) == ({"typical"}, {None})


def test_a_later_sheet_goes_where_labels_are_lacking():
    texts, names = topics([100, 100, 20, 20])
    labels = [name if n < 30 or 100 <= n < 130 or n == 200 else None for n, name in enumerate(names)]
    sample = draw(dataset_of(texts, labels), 10, share=0)
    picked = [names[n] for n in sample.rows]
    assert "t3" in picked
    assert picked.count("t2") + picked.count("t3") >= 7
    rare = [n for n, why in enumerate(sample.reasons) if why == "rare class"]
    assert rare == [n for n, guess in enumerate(sample.guesses) if guess == "t2"]
    assert {picked[n] for n in rare} == {"t2"}


def test_no_labelled_document_and_no_copy_is_chosen(sample_documents):
    texts, labels = (each[::8] for each in sample_documents)
    copies = [f"Fwd: {text} Sent from my phone" for text in texts] + [text.upper() for text in texts]
    known = [label if n % 2 else None for n, label in enumerate(labels)]
    sample = draw(dataset_of([*texts, *copies, ""], known + [None] * 51), 100)
    assert sorted(n % 25 for n in sample.rows) == list(range(0, 25, 2))


@pytest.mark.parametrize(("size", "share", "drawn"), [(15, 0.2, 3), (1, 0.2, 1), (9, 1, 9), (9, 0, 0)])
def test_the_stated_share_is_random(size, share, drawn):
    texts, _ = topics([20, 20])
    sample = draw(dataset_of(texts, [None] * 40), size, share)
    assert (len(set(sample.rows)), sample.reasons.count("random")) == (size, drawn)


def test_random_rows_are_uniform_and_spread_through_the_sheet():
    texts, _ = topics([90, 10])
    dataset = dataset_of(texts, [None] * 100)
    samples = [draw(dataset, 20, 0.5, seed) for seed in range(60)]
    drawn = [n for each in samples for n, why in zip(*each[:2], strict=True) if why == "random"]
    assert np.mean(np.array(drawn) >= 90) == pytest.approx(0.1, abs=0.035)
    assert samples[0].reasons[:10].count("random") == 5
    assert draw(dataset, 20, 0.5, 0) == samples[0] != samples[1]


def test_a_large_sheet_from_a_large_corpus(monkeypatch):
    for name, value in {"_COMPARED": 40, "_PICKS_AT_ONCE": 8, "MOST_CONSIDERED": 50}.items():
        monkeypatch.setattr(sampling, name, value)
    texts, names = topics([100] * 4)
    sample = draw(dataset_of(texts, [name if n % 50 == 0 else None for n, name in enumerate(names)]), 30)
    assert len(set(sample.rows)) == 30
    assert sum(names[n] == guess for n, guess in zip(sample.rows, sample.guesses, strict=True)) >= 27


def test_among_too_many_classes_for_a_pool_the_labels_alone_guess():
    known = [(f"w{n}a w{n}b w{n}{end}", f"c{n}") for n in range(1010) for end in "xy"]
    clear = [f"w{n}a w{n}b" for n in range(500, 520)]
    torn = [f"w{n}a w{n + 1}a" for n in range(0, 40, 2)]
    texts, labels = zip(*known, *((text, None) for text in clear + torn), strict=True)
    sample = draw(dataset_of(texts, labels), 40, share=0)
    found = {texts[n]: each for n, *each in zip(*sample, strict=True)}
    assert [found[text] for text in clear] == [["typical", f"c{n}"] for n in range(500, 520)]
    assert {found[text][0] for text in torn} == {"unsure"}
