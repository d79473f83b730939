"""`sample`, and the figures that rest on its random rows, through the real command."""

import csv
import json

import pytest

from textcat.data.document import Document, Drawn, Picked
from textcat.evaluation import pooled
from textcat.evaluation.choices import choices_of
from textcat.evaluation.crossvalidation import cross_validate
from textcat.io.read.reader import Documents
from textcat.io.read.source import Part
from textcat.tasks.split import split_documents


@pytest.fixture(scope="module")
def afternoon(module_cli, sample_documents):
    """A table without ids or labels, and a first sheet that has been filled in."""
    texts, labels = sample_documents
    with open(module_cli.folder / "in.csv", "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["text"], *zip(texts)])
    rows = module_cli.rows("sample", "in.csv", "-n", 40, "--random-share", 0.5)
    for name, kept in ("1.jsonl", ("random", "typical")), ("picked.jsonl", ("typical",)):
        filled = [row | {"label": labels[int(row["id"]) - 1]} for row in rows if row["why"] in kept]
        (module_cli.folder / name).write_text("\n".join(map(json.dumps, filled)), encoding="utf-8")
    return module_cli, rows


def test_a_first_sheet(afternoon, sample_documents):
    _, rows = afternoon
    assert list(rows[0]) == ["id", "text", "label", "guess", "why"]
    assert all(row["text"] == sample_documents[0][int(row["id"]) - 1] for row in rows)
    assert [row["why"] for row in rows].count("random") == 20


def test_a_matrix_gives_the_same_second_sheet_and_figure(afternoon, sample_documents):
    cli, first = afternoon
    second = cli.rows("sample", "in.csv", "--labels", "1.jsonl", "-n", 20)
    assert {row["id"] for row in first}.isdisjoint(row["id"] for row in second)
    assert sum(row["guess"] == sample_documents[1][int(row["id"]) - 1] for row in second) >= 12
    cli("vectorize", "in.csv", "--preset", "accurate", "--labels", "picked.jsonl", "-o", "in.npz")
    assert cli.rows("sample", "in.npz", "--labels", "1.jsonl", "-n", 20, "--documents", "in.csv") == second
    figures = cli.json("evaluate", "in.npz", "--labels", "1.jsonl", "--folds", 2)
    assert [figures[key] for key in ("documents", "labelled", "unlabelled")] == [20, 40, 160]
    assert "cannot know" in cli.fails("evaluate", "in.npz", "--folds", 2, "--fail-under", "accuracy=0")


def test_a_saved_model_is_judged_on_random_rows_alone(afternoon):
    cli, _ = afternoon
    cli("train", "picked.jsonl", "-o", "m.joblib")
    gate = "--model", "m.joblib", "--fail-under", "accuracy=0.1"
    assert cli.json("evaluate", "in.csv", "--labels", "1.jsonl", *gate)["documents"] == 20
    piped = cli.shell("textcat predict m.joblib 1.jsonl | textcat evaluate --json")
    assert json.loads(piped.stdout)["documents"] == 20
    assert "cannot know" in cli.fails("evaluate", "picked.jsonl", "--model", "m.joblib")


def test_a_filled_sheet_is_not_overwritten(afternoon):
    assert "with labels in it" in afternoon[0].fails("sample", "in.csv", "-o", "1.jsonl")


def test_ids_must_tell_documents_apart(cli):
    assert "have the id '1'" in cli.fails("sample", stdin="id,text\n1,some words\n1,other words\n")


@pytest.fixture
def partly_labelled(sample_documents):
    """Every tenth document is drawn and has an unlabelled near-copy, and as many are picked."""
    kinds = [Drawn, Picked] + [lambda _: ()] * 8
    found = [
        Document(str(n), kinds[n % 10]((label,)), text)
        for n, (text, label) in enumerate(zip(*sample_documents, strict=True))
    ]
    return found + [Document(f"copy of {each.id}", (), f"Fwd: {each.text}") for each in found[::10]]


def test_folds_train_on_all_but_the_test_documents_and_their_copies(partly_labelled, monkeypatch):
    seen, fit_model = [], pooled.fit_model

    def watched(dataset, *rest):
        seen.append(set(dataset.counts.ids))
        return fit_model(dataset, *rest)

    monkeypatch.setattr(pooled, "fit_model", watched)
    evidence, _ = cross_validate(Documents("it", Part([partly_labelled])), choices_of({"folds": 2}), None, 0)
    assert evidence.ids == [str(n) for n in range(0, 200, 10)]
    unseen = [{each.id for each in partly_labelled} - ids for ids in seen]
    for ids in unseen:
        tested = ids & set(evidence.ids)
        assert (len(tested), ids - tested) == (10, {f"copy of {id}" for id in tested})
    assert unseen[0].isdisjoint(unseen[1])


def test_split_holds_out_random_rows_alone(partly_labelled):
    train, test = split_documents(Documents("it", Part([partly_labelled])), {"test_size": 0.5})
    assert [type(each.labels) for each in test if each.labels] == [Drawn] * 10
    assert len(train) + len(test) == len(partly_labelled)
