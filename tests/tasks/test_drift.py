"""`evaluate --drift`."""

from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import textcat

RELEASED = Path(__file__).parents[1] / "io" / "formats" / "version1" / "svm.joblib"
KNOWN = ["a", "b", "c", "d"]


def texts_of(seed, topics):
    """Six words of the topic's own eighty, four of another known topic's, and six that all share."""
    random = np.random.default_rng(seed)

    def words(stem, count):
        return [f"{stem}{n}" for n in (80 ** random.random(count)).astype(int)]

    return [
        " ".join([*words(topic * 2, 6), *words(random.choice(KNOWN) * 2, 4), *words("all", 6)])
        for topic in topics
    ]


@pytest.fixture(scope="module")
def model(module_cli):
    trained = textcat.train(texts_of(0, KNOWN * 500), KNOWN * 500)
    trained.save(module_cli.folder / "m.joblib")
    return trained


@pytest.fixture(scope="module")
def drifted(module_cli, model):
    """A batch of 400, whose first 40 are of a new topic and the next 20 of another."""
    module_cli.corpus("batch.jsonl", texts_of(1, ["x"] * 40 + ["y"] * 20 + KNOWN * 85))
    return "evaluate", "batch.jsonl", "--model", "m.joblib", "--drift"


def test_new_topics_come_largest_first(module_cli, drifted):
    figures = module_cli.json(*drifted)
    assert len(figures["new_topics"]) == 2
    for topic, stem, rows in zip(
        figures["new_topics"], ("xx", "yy"), (range(40), range(40, 60)), strict=True
    ):
        hits = len(set(topic["ids"]) & {f"d{n}" for n in rows})
        assert topic["size"] == len(topic["ids"]) and hits >= 0.8 * max(topic["size"], len(rows))
        assert topic["words"][0].startswith(stem)
    assert 0.75 < figures["familiar"] < 0.87


@pytest.mark.parametrize("seed", range(2, 7))
def test_a_batch_like_the_training_one(model, seed):
    truth = KNOWN * 250
    texts = texts_of(seed, truth)
    figures, answers = model.drift(texts), model.predict(texts)
    assert figures["new_topics"] == [] and figures["familiar"] > 0.9
    assert figures["estimated_accuracy"] == pytest.approx(np.mean(np.array(answers) == truth), abs=0.04)
    assert figures["class_shares"] == {
        name: {"then": 0.25, "now": n / 1000} for name, n in Counter(answers).items()
    }


def test_a_surge_of_a_known_class_is_no_new_topic(model):
    figures = model.drift(texts_of(7, ["a"] * 300 + KNOWN * 25))
    assert figures["new_topics"] == [] and figures["class_shares"]["a"]["now"] > 0.7


def test_a_missed_floor_exits_3_after_the_outputs(module_cli, drifted):
    module_cli(*drifted, "--fail-under", "familiar=0.7")
    done = module_cli(*drifted, "--fail-under", "familiar=0.9", "--report", "r.html", "-o", "new.csv", code=3)
    assert "familiar" in done.err
    assert "New topic 2" in (module_cli.folder / "r.html").read_text("utf-8")
    header, first, *_ = (module_cli.folder / "new.csv").read_text("utf-8-sig").splitlines()
    assert header == "id,new_topic,label,text" and ",1,,xx" in first


def test_a_matrix_gives_the_same_shares(module_cli, drifted):
    module_cli("vectorize", "batch.jsonl", "--like", "m.joblib", "-o", "batch.npz")
    raw, matrix = module_cli.json(*drifted), module_cli.json("evaluate", "batch.npz", *drifted[2:])
    assert matrix["class_shares"] == raw["class_shares"]
    assert matrix["familiar"] == pytest.approx(raw["familiar"], abs=0.05)


@pytest.mark.parametrize("count", [0, 20])
def test_a_small_batch_says_so(module_cli, drifted, count):
    done = module_cli(
        "evaluate", *drifted[2:], stdin="".join(f"{each}\n" for each in texts_of(8, ["x"] * count))
    )
    assert "too small to judge" in done.out and "too small to judge" in done.err


@pytest.mark.parametrize(
    ("options", "code", "message"),
    [
        (["--drift"], 2, "needs --model"),
        (["--drift", "--model", "m.joblib", "--fail-under", "accuracy=0.5"], 2, "choose from familiar"),
        (["--drift", "--model", "m.joblib", "--errors", "e.csv"], 2, "reads no labels"),
        (["--drift", "--model", RELEASED], 1, "train it again"),
    ],
)
def test_refusals(module_cli, drifted, options, code, message):
    assert message in module_cli.fails("evaluate", "batch.jsonl", *options, code=code)


def test_a_text_without_a_word_is_not_familiar(sample_documents):
    texts, labels = sample_documents
    model = textcat.train([" ".join(text.split()[:8]) for text in texts], labels)
    assert model.drift(["", "?? --"] * 30)["familiar"] == 0


def test_a_filled_sheet_labels_its_batch_and_no_other_table(cli, model):
    model.save(cli.folder / "m")
    tables = {"old.csv": texts_of(0, KNOWN * 50), "week.csv": texts_of(1, ["x"] * 30 + KNOWN * 40)}
    for name, texts in tables.items():
        rows = (f"{text},{text[0] * (name == 'old.csv')}\n" for text in texts)
        (cli.folder / name).write_text("body,label\n" + "".join(rows))
    cli("evaluate", "week.csv", "--model", "m", "--drift", "-o", "new.csv")
    sheet = (cli.folder / "new.csv").read_text("utf-8").replace(",1,,", ",1,x,")
    (cli.folder / "new.csv").write_text(sheet, "utf-8")
    assert cli.json("inspect", "week.csv", "--labels", "new.csv")["class_sizes"] == {"x": sheet.count(",x,")}
    assert "another text" in cli.fails("train", "old.csv", "--labels", "new.csv", "-o", "n")
