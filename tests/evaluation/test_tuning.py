import json
import shlex
from types import SimpleNamespace

import numpy as np
import pytest

from textcat.data.recipe import Recipe
from textcat.evaluation import axes, tuning
from textcat.options.classifier import ClassifierOptions
from textcat.options.features import FeatureOptions
from textcat.text.counting import CorpusCounter


@pytest.fixture
def word_order(cli):
    """Only phrases tell the classes apart."""
    random = np.random.default_rng(0)
    orders = ["red green", "green red"]
    texts = [f"w{random.integers(9)} {orders[n % 2]} w{random.integers(99)}" for n in range(120)]
    return cli.corpus("order.jsonl", texts, ["a", "b"] * 60)


def test_the_winner_can_be_pasted(cli, word_order):
    options = shlex.split(cli("train", word_order, "--preset", "textbook", "--tune", "-o", "tuned").out)
    assert options[options.index("--ngrams") + 1] != "1"
    cli("train", word_order, *options, "-o", "pasted")
    assert (cli.folder / "pasted").read_bytes() == (cli.folder / "tuned").read_bytes()


@pytest.mark.parametrize("method", ["nb", "knn", "centroid"])
def test_typed_options_stay(cli, word_order, method):
    winner = cli("train", word_order, "--tune", "--ngrams", 1, "--classifier", method, "-o", "m").out
    assert "--ngrams 1" in winner and (" -k " in winner) == (method == "knn")
    cli("train", word_order, *shlex.split(winner), "-o", "pasted")


def test_a_matrix_keeps_its_features(cli, word_order):
    cli("vectorize", word_order, "-o", "m.npz")
    winner = shlex.split(cli("train", "m.npz", "--tune", "-o", "tuned").out)
    cli("train", "m.npz", *winner, "-o", "pasted")
    assert (
        cli.json("inspect", "tuned")["recipe"]["features"]
        == cli.json("inspect", "m.npz")["recipe"]["features"]
    )


def test_the_time_budget_stops_the_search(cli, word_order):
    done = cli("train", word_order, "--preset", "textbook", "--tune", "--time-budget", 1e-9, "-o", "m", "-v")
    assert "too short for a trial" in done.err and "--ngrams 1" in done.out
    assert "--tune" in cli.fails("train", word_order, "--time-budget", 5, "-o", "m", code=2)


def test_words_are_counted_once(sample_documents, monkeypatch):
    import textcat

    made, start = [], CorpusCounter.__init__
    monkeypatch.setattr(CorpusCounter, "__init__", lambda *arguments: made.append(start(*arguments)))
    monkeypatch.setattr(tuning, "MOST_ROUNDS", 1)
    textcat.train(*(each[::4] for each in sample_documents), tune=True)
    assert len(made) == 1


@pytest.mark.parametrize("typed", ["--representation csa", "--classifier centroid --seed 3"])
def test_the_winner_can_be_pasted_with_a_representation_or_seed(cli, word_order, typed):
    winner = cli("train", word_order, "--tune", *typed.split(), "-o", "tuned").out
    cli("train", word_order, *shlex.split(winner), "-o", "pasted")
    assert (cli.folder / "pasted").read_bytes() == (cli.folder / "tuned").read_bytes()


def test_folds_tune_the_weighting_of_text_but_not_of_a_matrix(cli, word_order):
    cli("vectorize", word_order, "-o", "m.npz")
    options = "--folds", 2, "--tune", "--classifier", "centroid", "-v"
    assert "tf binary" in cli("evaluate", word_order, *options).err
    tried = cli("evaluate", "m.npz", *options).err
    assert "class_scaling" in tried and "tf binary" not in tried


def test_a_number_moves_one_step_past_what_did_no_harm():
    recipe = Recipe("textbook", None, FeatureOptions(), ClassifierOptions(C=0.7))
    wanted = {"C": (0.1, 0.2, 0.5, 1, 3, 10, 30), "k": (1, 3), "tf": ("raw", "log", "binary")}
    found = list(axes.changes(recipe, wanted, {("C", 1), ("C", 3), ("C", 0.1)}))
    assert found == [("C", 0.5), ("C", 1), ("C", 3), ("C", 10), ("tf", "raw"), ("tf", "binary")]


def test_a_short_budget_still_keeps_a_gain(word_order, cli, monkeypatch):
    import textcat

    rows = [json.loads(line) for line in (cli.folder / word_order).read_text().splitlines()]
    texts, labels, fits, score = (
        [r["text"] for r in rows],
        [r["labels"][0] for r in rows],
        [],
        tuning.score_fold,
    )
    monkeypatch.setattr(tuning, "score_fold", lambda *arguments: fits.append(1) or score(*arguments))
    monkeypatch.setattr(tuning, "time", SimpleNamespace(time=lambda: len(fits)))
    model = textcat.train(texts, labels, preset="textbook", tune=True, time_budget=12, jobs=1)
    assert model.predict(texts) == labels
    assert len(fits) <= 12


@pytest.mark.parametrize("budget", [0.2, 0.7, 2.5, 9, 30])
def test_the_search_ends_within_its_budget_however_long_a_fit_takes(monkeypatch, budget):
    """The clock counts the documents fitted, and a whole fold is 1."""
    import textcat

    random, fits, score = np.random.default_rng(0), [], tuning.score_fold
    texts = [f"about{n % 4} w{random.integers(999)} v{random.integers(999)}" for n in range(400)]
    monkeypatch.setattr(tuning, "FEWEST_PROBED", 10)
    monkeypatch.setattr(
        tuning, "score_fold", lambda *given: fits.append(len(given[3].train)) or score(*given)
    )
    monkeypatch.setattr(tuning, "time", SimpleNamespace(time=lambda: sum(fits) / 320))
    textcat.train(
        texts, [n % 4 for n in range(400)], preset="textbook", tune=True, time_budget=budget, jobs=1
    )
    assert budget / 4 < sum(fits) / 320 <= budget


@pytest.mark.parametrize("typed", ["--kernel rbf", "--classifier nb --representation bow+dor"])
def test_the_search_does_not_depend_on_the_threads(cli, word_order, typed):
    for jobs in 1, 3:
        cli("train", word_order, "--tune", *typed.split(), "--jobs", jobs, "-o", f"m{jobs}")
    assert (cli.folder / "m1").read_bytes() == (cli.folder / "m3").read_bytes()
