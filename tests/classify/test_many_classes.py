"""Sparse models for many classes: against dense formulas, and through the commands."""

import json
import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from sklearn.svm import LinearSVC

import textcat
from textcat.classify import hard_negatives
from textcat.classify.class_scales import ClassScales
from textcat.classify.estimator import Training
from textcat.data.counts import Targets
from textcat.data.rows import Rows
from textcat.data.scores import MOST_CANDIDATES
from textcat.data.sparse import Csr
from textcat.errors import InputError, UsageError
from textcat.numeric.sparse_products import product
from textcat.options.classifier import ClassifierOptions

CLASSES = 1050
METHODS = ["svm", "logistic", "nb", "complement-nb", "centroid", "knn"]
PLAIN = {"char_ngrams": "none", "stemmer": "none", "language": "english"}


def catalogue(classes, each, seed=0):
    """Texts that name their family, mostly their product too, and two common words."""
    random, numbers = np.random.default_rng(seed), np.arange(classes).repeat(each)
    named, common = random.random(len(numbers)) < 0.85, random.integers(0, 200, (len(numbers), 2))
    texts = [
        f"f{n // 10}x {f'p{n}x' * int(has)} c{a}x c{b}x"
        for n, has, (a, b) in zip(numbers, named, common, strict=True)
    ]
    return texts, [f"item{n:05}" for n in numbers]


def random_training(classes, labels_each):
    random = np.random.default_rng(0)
    matrix = sparse.random(600, 300, 0.02, "csr", np.float32, random)
    labels = [
        (f"{n % classes:03}", *(f"{k:03}" for k in random.integers(0, classes, labels_each - 1)))
        for n in range(600)
    ]
    return matrix, Training(Rows.of(Csr.from_scipy(matrix)), Targets.of(labels), list(map(str, range(600))))


@pytest.mark.parametrize("labels_each", [1, 3])
@pytest.mark.parametrize("method", ["nb", "complement-nb", "centroid", "knn"])
def test_candidates_are_the_best_of_the_dense_scores(method, labels_each):
    _, training = random_training(150, labels_each)
    options, queries = ClassifierOptions(classifier=method), training.rows.span(0, 80)
    module = options.method.load()
    dense = module.fit(training, options, 0)
    fitted = module.fit(training._replace(many_classes=True), options, 0)
    read = module.from_state(fitted.state(), options, 300, 150)
    every, (values, candidates) = dense.scores(queries), read.scores(queries)
    assert values == pytest.approx(-np.sort(-every)[:, :MOST_CANDIDATES], abs=1e-4)
    assert values == pytest.approx(np.take_along_axis(every, candidates, axis=1), abs=1e-4)
    if method == "centroid":
        assert read.top_columns(3) == dense.top_columns(3)
        ours, theirs = (each.reasons(queries, candidates[:, 0], 3) for each in (read, dense))
        assert [dict(each) for each in ours] == [pytest.approx(dict(each), abs=1e-5) for each in theirs]


def test_a_class_that_sees_every_document_gets_the_svm_with_a_fixed_bias(monkeypatch):
    """With a bias of 0, the reference is LinearSVC on the class's own columns and the mean row."""
    monkeypatch.setattr(hard_negatives, "_HINGE", hard_negatives._HINGE._replace(bias=0.0))
    monkeypatch.setattr(hard_negatives, "_LEAST_WEIGHT", 0)
    matrix, training = random_training(20, 1)
    weights = hard_negatives.solve(training, ClassifierOptions(), 0, logistic=False).dense().weights
    rows = np.vstack([matrix.toarray(), np.asarray(matrix.sum(axis=0)) / 600**0.5])
    for k in 0, 7, 19:
        inside = np.append(np.arange(600) % 20 == k, False)
        own = rows[inside].any(axis=0)
        theirs = LinearSVC(fit_intercept=False, tol=1e-8, max_iter=10_000).fit(rows[:, own], inside)
        assert weights[own, k] == pytest.approx(theirs.coef_[0], abs=0.02)
        assert not weights[~own, k].any()


def test_class_scales_are_those_of_the_dense_solver():
    _, training = random_training(16, 2)
    matrix, members = training.rows.sparse, training.targets.members
    cells = np.zeros((matrix.width + 1, 32), np.float32)
    ClassScales.of(matrix, 0.5, False).fill(members, cells)
    inside = product(members.transpose(), matrix.with_data(np.ones_like(matrix.data)))
    ours = hard_negatives._Scales.of(matrix, 0.5).within(inside)
    assert ours == pytest.approx(cells[inside.indices, 16 + inside.row_numbers()], rel=1e-3)


def test_damaged_weights_are_refused():
    _, training = random_training(150, 1)
    options = ClassifierOptions(precision="compact")
    module = options.method.load()
    state = module.fit(training._replace(many_classes=True), options, 0).state()
    for damage in (
        {"indices": state["indices"] + np.int32(1)},
        {"indices": np.zeros_like(state["indices"])},
        {"indptr": state["indptr"][::-1]},
        {"weights": state["weights"][1:]},
    ):
        with pytest.raises(InputError):
            module.from_state(state | damage, options, 300, 150)


@pytest.mark.parametrize(
    "options", [*({"classifier": name} for name in METHODS), {"representation": "csa"}], ids=str
)
def test_every_method_stays_sparse_and_calibrated(options, tmp_path):
    (texts, labels), (new, truth) = catalogue(CLASSES, 5), catalogue(CLASSES, 1, seed=1)
    options = options | ({"stemmer": "none"} if "representation" in options else PLAIN)
    model = textcat.train(texts, labels, jobs=1, **options)
    scores = model.scores(new)
    right = np.mean([label in each for each, label in zip(scores, truth, strict=True)])
    assert right > 0.6
    assert np.mean([max(each.values()) for each in scores]) == pytest.approx(right, abs=0.1)
    assert [model.scores([text])[0] for text in new[:3]] == scores[:3]
    assert list(model.scores([""])[0].values()) == [0]
    model.save(tmp_path / "a")
    assert (tmp_path / "a").stat().st_size < 3_000_000
    assert textcat.load(tmp_path / "a").scores(new[:50]) == scores[:50]


def test_memory_grows_with_the_corpus_and_not_with_classes_times_terms():
    peaks = []
    for classes in CLASSES, 4 * CLASSES:
        texts, labels = catalogue(classes, 3)
        tracemalloc.start()
        textcat.train(texts, labels, jobs=1, **PLAIN).predict(texts[::3])
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 5 * peaks[0]


def test_several_labels_through_the_commands(cli):
    for name, each, seed in ("train.jsonl", 4, 0), ("test.jsonl", 1, 1):
        texts, labels = catalogue(CLASSES, each, seed)
        cli.corpus(name, texts, [[label, f"family{label[4:-1]}"] for label in labels])
    for jobs in "1", "2":
        cli("train", "train.jsonl", "--char-ngrams", "none", "--jobs", jobs, "-o", jobs)
    assert (cli.folder / "1").read_bytes() == (cli.folder / "2").read_bytes()

    (row,) = cli.rows("predict", "1", "--top", "2", "--explain", stdin="f10x p107x c3x\n")
    assert set(row["labels"]) == {"family0010", "item00107"}
    assert {"f10x", "p107x"} & set(json.dumps(row["explanation"]).strip('"').split(", "))
    figures = cli.json("evaluate", "test.jsonl", "--model", "1")
    assert figures["precision_at_1"] > 0.95 and figures["micro_f1"] > 0.85
    assert (
        cli.json("evaluate", "train.jsonl", "--folds", "2", "--char-ngrams", "none")["precision_at_1"] > 0.9
    )
    assert "best 100" in cli.fails("predict", "1", "test.jsonl", "--all-scores", code=2)
    assert "lower --top" in cli.fails("predict", "1", "test.jsonl", "--top", "101", code=2)


@pytest.mark.parametrize(
    ("classes", "options", "reason"),
    [
        (CLASSES, {"kernel": "rbf"}, "at most 1,000 classes"),
        (5001, {"representation": "lsi"}, "5,000 classes"),
    ],
)
def test_what_cannot_scale_is_refused(classes, options, reason):
    with pytest.raises(UsageError, match=reason):
        textcat.train(*catalogue(classes, 2), stemmer="none", **options)
