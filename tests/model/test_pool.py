"""Learning from unlabelled text, and from descriptions of the classes."""

import json
import logging

import numpy as np
import pytest
import scipy.sparse
from encoder_helpers import make_encoder, topic_texts

import textcat
from textcat.data.rows import Rows
from textcat.numeric import spreading
from textcat.tasks.extras import read_classes


def topics(count, seed, sizes=(1, 1, 1, 1)):
    """Texts of six words from a topic's 150, and four from 300 that all topics share."""
    random = np.random.default_rng(seed)
    truth = random.choice(len(sizes), count, p=np.divide(sizes, sum(sizes)))
    own, common = random.integers(0, 150, (count, 6)), random.integers(0, 300, (count, 4))
    texts = [
        " ".join([*(chr(0x4E00 + 150 * k + n) for n in a), *(chr(0x6000 + n) for n in b)])
        for k, a, b in zip(truth, own, common, strict=True)
    ]
    return texts, np.array([f"topic {k}" for k in truth])


def few_of(labels, each):
    kept = {n for label in set(labels) for n in np.flatnonzero(labels == label)[:each]}
    return [str(label) if n in kept else None for n, label in enumerate(labels)]


def accuracy(model, texts, truth):
    return np.mean(np.array(model.predict(texts)) == truth)


def alone(texts, labels):
    return textcat.train(*zip(*[pair for pair in zip(texts, labels, strict=True) if pair[1]], strict=True))


def test_diffusion_reaches_the_solution_of_its_equation(monkeypatch):
    monkeypatch.setattr(spreading, "STEPS", 200)
    random = np.random.default_rng(0)
    rows = Rows.of(random.random((40, 6)))
    spreader, start = spreading.Spreader.of(rows, rows, 0), random.random((40, 3), np.float32)
    known, truth = np.arange(3), np.eye(3, dtype=np.float32)
    walk = scipy.sparse.csr_matrix(
        (spreader.walk.data, spreader.walk.indices, spreader.walk.indptr)
    ).toarray()
    assert walk.sum(axis=1) == pytest.approx(1, abs=1e-5)
    free = np.linalg.solve(np.eye(37) - 0.8 * walk[3:, 3:], 0.8 * walk[3:, :3] @ truth + 0.2 * start[3:])
    assert spreader.diffuse(start, known, truth, 0.8) == pytest.approx(np.vstack([truth, free]), abs=1e-4)


@pytest.mark.parametrize("sizes", [(1, 1, 1, 1), (20, 4, 2, 1)])
def test_the_pool_helps_equal_and_unequal_classes(sizes):
    (texts, truth), test = topics(1500, 0, sizes), topics(600, 1, sizes)
    labels = few_of(truth, 10)
    assert accuracy(alone(texts, labels), *test) < 0.9
    assert accuracy(textcat.train(texts, labels), *test) > 0.95


def test_a_pool_that_does_harm_is_left_out(caplog):
    """The label is one small word, which the neighbours know nothing of."""
    texts, _ = topics(1200, 0)
    moods = np.array(["good", "bad"])[np.arange(1200) % 2]
    texts = [f"{text} {text} {text} {'ab'[n % 2]}" for n, text in enumerate(texts)]
    with caplog.at_level(logging.INFO, "textcat"):
        model = textcat.train(
            texts[:1000], few_of(moods[:1000], 100), classifier="centroid", preset="textbook"
        )
    assert "200 labelled documents, 800 unlabelled; by the held-out labels" in caplog.text
    plain = textcat.train(texts[:200], moods[:200], classifier="centroid", preset="textbook")
    assert model.predict(texts[1000:]) == plain.predict(texts[1000:])


def test_every_way_of_giving_the_pool_gives_the_same_answers(cli):
    texts, truth = topics(300, 0)
    cli.corpus("few.jsonl", texts[:40], truth[:40].tolist())
    cli.corpus("pool.jsonl", texts[40:], ["ignored"] * 260)
    cli.corpus("partly.jsonl", texts, truth[:40].tolist() + [[]] * 260)
    (cli.folder / "pool.txt").write_text("\n".join(texts[40:]), "utf-8")
    assert (
        "Had 40 labelled documents, 260 unlabelled, and learned"
        in cli("train", "partly.jsonl", "-o", "a", "-v").err
    )
    cli("train", "few.jsonl", "--unlabelled", "pool.jsonl", "--jobs", 1, "-o", "b")
    cli("train", "few.jsonl", "--unlabelled", "pool.txt", "-o", "c")
    cli.shell("textcat vectorize partly.jsonl --preset accurate | textcat train -o d")
    textcat.train(texts[:40], truth[:40], unlabelled=texts[40:]).save(cli.folder / "e")
    answers = [textcat.load(cli.folder / name).scores(texts[::10]) for name in "abcde"]
    assert all(each == answers[0] for each in answers)


def test_several_labels_with_a_pool():
    (first, a), (second, b) = topics(700, 0), topics(700, 1)
    texts, truth = (
        list(map(" ".join, zip(first, second, strict=True))),
        list(map(set, zip(a, b, strict=True))),
    )
    model = textcat.train(texts[:600], truth[:60] + [None] * 540)
    assert (
        np.mean([best[0] in own for best, own in zip(model.predict(texts[600:]), truth[600:], strict=True)])
        > 0.9
    )


KEYWORDS = {f"topic {k}": " ".join(chr(0x4E00 + 150 * k + n) for n in range(8)) for k in range(4)}


def test_descriptions_alone_are_enough():
    (texts, _), test = topics(1200, 0), topics(400, 1)
    assert accuracy(textcat.train([], classes=KEYWORDS), *test) < 0.6
    assert accuracy(textcat.train(texts, classes=KEYWORDS), *test) > 0.9


def test_a_described_class_without_examples_is_predicted():
    (texts, truth), (new, expected) = topics(1200, 0), topics(400, 1)
    labels = [None if label == "topic 3" else label for label in few_of(truth, 20)]
    given = np.array(textcat.train(texts, labels, classes=KEYWORDS).predict(new))
    assert np.mean(given[expected == "topic 3"] == "topic 3") > 0.8
    assert np.mean(given == expected) > 0.9


def test_labels_outweigh_descriptions():
    (texts, truth), test = topics(800, 0), topics(300, 1)
    swapped = dict(zip(KEYWORDS, reversed(KEYWORDS.values()), strict=True))
    assert accuracy(textcat.train(texts, few_of(truth, 15), classes=swapped), *test) > 0.9


def test_descriptions_through_an_encoder_and_a_matrix(cli):
    make_encoder(cli.folder / "tiny")
    cli.corpus("pool.jsonl", topic_texts(90)[0])
    (cli.folder / "classes").write_text("sea: reef, tide, ship\nfood: stew\nsky: nebula\n")
    cli("train", "pool.jsonl", "--classes", "classes", "--encoder", "tiny", "-o", "a")
    cli.shell("textcat vectorize pool.jsonl --encoder tiny | textcat train --classes classes -o b")
    texts, truth = topic_texts(30, seed=1)
    assert (
        textcat.load(cli.folder / "a").predict(texts)
        == textcat.load(cli.folder / "b").predict(texts)
        == truth
    )


def test_the_classes_file_as_people_type_it(tmp_path):
    path = tmp_path / "classes.txt"
    lines = (
        "\ufeff# teams",
        "CardLost",
        "",
        " billing : refunds: all",
        "login:password, reset",
        "DESC:def",
        "C#\tcode",
        "billing: fees",
    )
    path.write_text("\r\n".join(lines), "utf-8")
    assert {each.labels[0]: each.text for each in read_classes(str(path))} == {
        "CardLost": "card lost",
        "billing": "billing refunds: all fees",
        "login": "login password, reset",
        "DESC:def": "desc def",
        "C#": "c# code",
    }
    for content, message in ("", "names no class"), ("1\n2\n", "describe it"), (": words", "has no name"):
        path.write_text(content)
        with pytest.raises(textcat.TextcatError, match=message):
            read_classes(str(path))


def test_a_model_answers_for_the_matrix_that_it_learned_only_part_of(cli, sample_documents):
    texts, labels = (each[::4] for each in sample_documents)
    rows = [*zip(texts, labels, strict=True), *((text, None) for text in texts[:10])]  # copies take no part
    lines = (json.dumps({"text": text, "label": label}) for text, label in rows)
    (cli.folder / "in.jsonl").write_text("\n".join(lines), "utf-8")
    cli("vectorize", "in.jsonl", "--preset", "accurate", "-o", "in.npz")
    cli("train", "in.npz", "-o", "model")
    by_matrix, by_text = (cli.rows("predict", "model", name) for name in ("in.npz", "in.jsonl"))
    assert [row["label"] for row in by_matrix[:50]] == list(labels)
    assert [row["score"] for row in by_matrix] == [row["score"] for row in by_text]
