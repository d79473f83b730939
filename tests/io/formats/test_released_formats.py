"""Files that a release wrote keep opening. Leave these folders as they are, and add one for a new version.

version1/models/ holds a model of every classifier, representation and clustering method, which 0.2.0 made
from the model-written `training.jsonl`, and in `answers.jsonl` what 0.2.0 answered for `texts.txt`. version2/
holds the same for what 0.3.0 added, with a corpus, a stream and matrices, and a made-up encoder.
"""

import json
from pathlib import Path

import pytest

import textcat

FILES = Path(__file__).parent / "version1"
NEW = "Whales swimming in the sea\nBread and butter\n"
MODELS = FILES / "models"
SECOND = FILES.with_name("version2")


def recorded_in(folder):
    return {
        each["model"]: each for each in map(json.loads, (folder / "answers.jsonl").read_text().splitlines())
    }


RECORDED = recorded_in(MODELS)


def answers(cli, model):
    return [
        row.get("label") or row.get("cluster") or row["labels"][0]
        for row in cli.rows("predict", model, stdin=NEW)
    ]


@pytest.mark.parametrize("name", ["svm", "knn", "rbf", "lsi", "rules", "multilabel"])
def test_classifiers(cli, name):
    assert answers(cli, FILES / f"{name}.joblib") == ["sea", "food"]


def test_clusters(cli):
    assert answers(cli, FILES / "clusters.joblib") == ["1", "2"]


@pytest.mark.parametrize("name", ["corpus", "stream.jsonl", "matrix.npz"])
def test_corpora_and_matrices(cli, name):
    assert cli.json("inspect", FILES / name)["class_sizes"] == {"food": 3, "sea": 3}
    cli("train", FILES / name, "-o", "model")
    assert answers(cli, "model") == ["sea", "food"]


@pytest.mark.parametrize(
    ("folder", "recorded"),
    [
        pytest.param(folder, recorded, id=f"{folder.name}/{name}")
        for folder in (MODELS, SECOND)
        for name, recorded in recorded_in(folder).items()
    ],
)
def test_every_method_gives_the_labels_and_scores_that_it_gave(folder, recorded):
    model = textcat.load(
        folder / recorded["model"], folder / "encoder" if "encoder" in recorded["model"] else None
    )
    texts = (MODELS / "texts.txt").read_text("utf-8").splitlines()
    assert model.predict(texts) == recorded["labels"]
    for found, scores in zip(model.scores(texts, top=4), recorded["scores"], strict=True):
        assert found == pytest.approx(scores, abs=2e-5)
    assert model.card == recorded.get("card")


@pytest.mark.parametrize("name", ["corpus", "stream.jsonl", "matrix.npz", "encoder.npz"])
def test_corpora_and_matrices_of_version_2(cli, name):
    cli("train", SECOND / name, "-o", "model")
    assert (
        cli.json("inspect", "model")["card"]["class_sizes"]
        == recorded_in(SECOND)["svm.joblib"]["card"]["class_sizes"]
    )
    rows = cli.rows("evaluate", SECOND / name, "--model", "model")
    assert rows[0]["accuracy"] == 1


@pytest.mark.parametrize("name", ["texts.npz", "texts.jsonl"])
def test_released_input_still_fits_its_model(cli, name):
    rows, recorded = cli.rows("predict", MODELS / "svm.joblib", MODELS / name), RECORDED["svm.joblib"]
    assert [row["label"] for row in rows] == recorded["labels"]
    best = [max(scores.values()) for scores in recorded["scores"]]
    assert [row["score"] for row in rows] == pytest.approx(best, abs=1e-4)


def test_a_model_trained_from_a_released_matrix_splits_text_as_that_did(cli):
    cli("train", MODELS / "accurate.npz", "-o", "model")
    cli("preprocess", MODELS / "texts.txt", "--format", "lines", "--like", "model", "-o", "now.jsonl")
    now, then = (
        path.read_text("utf-8").splitlines() for path in (cli.folder / "now.jsonl", MODELS / "texts.jsonl")
    )
    assert [json.loads(line)["terms"] for line in now] == [json.loads(line)["terms"] for line in then]
