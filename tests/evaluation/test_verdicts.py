"""Verdicts that could mislead: training documents, other spellings, few documents and unequal classes."""

import json
from pathlib import Path

import numpy as np
import pytest

import textcat
from textcat.data.document import NO_LABEL
from textcat.data.sparse import Csr
from textcat.evaluation.evidence import Evidence, judged
from textcat.evaluation.figures import figures_of
from textcat.evaluation.gates import against_baseline
from textcat.model.fingerprints import MOST_KEPT, TrainingSample, fingerprints

CASES = Path(__file__).parent.parent / "cases"


def evidence(truths, answers, scores=None):
    truths, answers = (
        [(each,) if isinstance(each, str) else each for each in side] for side in (truths, answers)
    )
    scores = [(0.9,)] * len(truths) if scores is None else [(each,) for each in scores]
    return Evidence("these", list(map(str, range(len(truths)))), truths, answers, scores)


def one_word_each(words):
    return Csr(np.arange(len(words) + 1), np.array(words, np.int32), np.ones(len(words), np.float32), 10**7)


def test_a_model_knows_its_training_documents_in_any_form(cli, sample):
    cli("split", sample, "--train", "train", "--test", "test")
    cli("train", "train", "-o", "model")
    cli("preprocess", "train", "--like", "model", "-o", "train.jsonl")
    cli("vectorize", "train", "--like", "model", "-o", "train.npz")
    for source in "train.jsonl", "train.npz":
        assert cli.json("evaluate", source, "--model", "model")["training_overlap"] == 1
    done = cli("evaluate", sample, "--model", "model", "--report", "r.html")
    assert "trained on 80% of these documents" in done.out
    assert "trained on 80% of these documents" in (cli.folder / "r.html").read_text()
    assert "trained on 100%" in cli.fails(
        "evaluate", "train", "--model", "model", "--fail-under", "accuracy=0.5"
    )
    assert not cli("evaluate", "test", "--model", "model", "--fail-under", "accuracy=0.5").err
    cli("train", "test", "-o", "old")
    assert "old was trained on" in cli.fails("evaluate", "test", "--model", "model", "--baseline", "old")


def test_a_bounded_sample_tells_training_documents_from_chance_copies():
    def overlap(training, test):
        sample = TrainingSample.of(fingerprints(one_word_each(training)))
        assert len(sample.lowest) <= MOST_KEPT
        return sample.overlap(fingerprints(one_word_each(test)))

    many, random = np.arange(200_000), np.random.default_rng(0)
    assert overlap(many, many[:300]) == 1
    assert overlap(many, np.arange(190_000, 210_000)) == pytest.approx(0.5, abs=0.05)
    assert overlap(many, np.arange(198_500, 208_500)) is None
    assert overlap(many[:100], [5, 1000, 1001]) is None
    repetitive = random.zipf(1.5, (2, 5000)) % 10**7
    assert np.isin(*repetitive).mean() > 0.9
    assert overlap(*repetitive) is None
    assert overlap(repetitive[0], repetitive[0]) == 1


def test_a_fingerprint_is_what_saved_models_expect():
    assert fingerprints(one_word_each([0, 7])).tolist() == [484407814, 3308773150]


def test_labels_meet_across_spellings_and_strangers_are_refused(cli):
    cli("train", CASES / "float-labels-train.csv", "-o", "model")
    test = CASES / "int-labels-test.csv"
    answers = cli("predict", "model", test).stdout
    assert cli.json("evaluate", test, "--model", "model")["accuracy"] == 1
    assert cli.json("evaluate", stdin=answers)["accuracy"] == 1
    assert "no true label" in cli.fails("evaluate", "--exact-labels", stdin=answers)
    message = cli.fails("evaluate", CASES / "hidden-labels-minus-one.jsonl", "--model", "model")
    assert "('-1')" in message
    assert "classes of model ('0" in message


def test_a_baseline_may_spell_its_classes_otherwise_but_must_have_some(cli):
    texts = [f"about{n % 2} word{n}" for n in range(40)]
    for name, classes in ("new", "ab"), ("old", "AB"), ("other", "xy"):
        textcat.train(texts[:20], list(classes * 10), preset="textbook").save(cli.folder / name)
    test = cli.corpus("test.jsonl", [f"{text} about{n % 2}" for n, text in enumerate(texts[20:])], "ab" * 10)
    baseline = cli.json("evaluate", test, "--model", "new", "--baseline", "old")["baseline"]
    assert (baseline["verdict"], baseline["accuracy"]) == ("same", 1)
    assert "classes of other ('x', 'y')" in cli.fails(
        "evaluate", test, "--model", "new", "--baseline", "other"
    )


def test_split_stratifies_by_label_and_keeps_each_spelling(cli):
    labels = ["Billing", "billing", "BILLING", "billing ", "login", "Login"] * 2
    cli.corpus("all.jsonl", [f"word{n} other{n}" for n in range(12)], labels)
    done = cli("split", "all.jsonl", "--train", "a.jsonl", "--test", "b.jsonl", "--test-size", 3)
    rows = [[json.loads(line) for line in (cli.folder / f"{n}.jsonl").read_text().splitlines()] for n in "ab"]
    assert sorted(row["labels"][0].strip().lower() for row in rows[1]) == ["billing", "billing", "login"]
    assert sorted(row["labels"][0] for part in rows for row in part) == sorted(labels)
    assert "has no document" not in done.err


def test_a_document_that_no_label_fits_is_judged_and_an_unlabelled_one_is_not():
    found = evidence([("a", "b"), NO_LABEL, NO_LABEL, ()], ["a", (), "b", "b"])
    figures = figures_of(judged(found, None, exact_labels=False))
    assert (figures["documents"], figures["accuracy"], figures["micro_precision"]) == (3, 1 / 3, 0.5)
    assert list(figures["per_class"]) == ["a", "b"]


def test_advice_waits_for_enough_documents():
    def advice(times):
        found = evidence("a" * 40 * times, ("a" * 12 + "ba" * 14) * times, ([0.95] * 12 + [0.6] * 28) * times)
        return figures_of(found)["automation"][2]

    assert (advice(1)["min_score"], advice(1)["more_documents"]) == (None, 1228)
    assert advice(31)["min_score"] is None
    assert (advice(32)["min_score"], advice(32)["documents"]) == (0.94, 384)


def test_advice_seldom_falls_short_on_new_documents():
    """The scores are true probabilities, spread evenly from 0.6 to 1: above s, precision is (s + 1) / 2."""
    random, limits = np.random.default_rng(0), []
    for scores in random.uniform(0.6, 1, (200, 600)):
        answers = np.where(random.random(600) < scores, "a", "b").tolist()
        limits.append(figures_of(evidence("a" * 600, answers, scores))["automation"][0]["min_score"])
    advised = np.array([limit for limit in limits if limit is not None])
    assert len(advised) > 150
    assert np.mean(advised < 0.8) <= 0.05


def test_a_baseline_among_very_unequal_classes_is_judged_by_macro_f1():
    truths = "r" * 100 + "c" * 9900
    blind, seeing = evidence(truths, "c" * 10_000), evidence(truths, "r" * 60 + "c" * 9820 + "r" * 120)
    assert blind.overall["accuracy"] > seeing.overall["accuracy"]
    assert against_baseline(blind, seeing.outcomes, "old")["verdict"] == "worse"
    assert against_baseline(seeing, blind.outcomes, "old")["verdict"] == "better"


def test_a_comparison_does_not_crown_the_method_that_misses_a_rare_class(cli):
    """The rare class always has a sign, which twice as many common documents have too."""
    random = np.random.default_rng(0)
    texts = [
        f"{'sign' if n < 60 else 'plain'} w{random.integers(40)} v{random.integers(40)}" for n in range(1000)
    ]
    cli.corpus("c.jsonl", texts, ["rare"] * 20 + ["common"] * 980)
    options = "--preset", "textbook", "-C", 0.01, "--class-weight", "none,balanced"
    figures = cli.json("evaluate", "c.jsonl", "--folds", 3, *options)
    blind, seeing = figures["comparison"]
    assert blind["accuracy"] > seeing["accuracy"]
    assert (figures["compared_by"], figures["best"]) == ("macro_f1", "--class-weight balanced")
