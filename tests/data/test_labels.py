"""Which spellings are one label, and which columns hold no labels to learn from."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import textcat
from textcat.data.labels import refuse_joined, spelling_key, unify_spellings

TEXTS = ["refund my invoice", "reset my password", "invoice is wrong", "password was lost"]


@pytest.mark.parametrize(
    "spellings",
    [
        ["billing", "Billing", "BILLING", " billing\u00a0", "Billing.", "billing .", "ｂｉｌｌｉｎｇ"],
        ["card lost", "Card  Lost", "card\tlost", "\ufeffcard lost\u200b"],
        ["caf\u00e9", "cafe\u0301"],
        ["1", "1.0", "１"],
    ],
)
def test_spellings_of_one_label(spellings):
    assert len(set(map(spelling_key, spellings))) == 1


def test_different_labels_stay_apart():
    labels = [
        "007",
        "7",
        "-7",
        "C",
        "C++",
        "C#",
        "1.1",
        "1.10",
        "10",
        ".NET",
        "NET",
        "résumé",
        "resume",
        "?",
        ".",
    ]
    assert len(set(map(spelling_key, labels))) == len(labels)


@given(st.lists(st.lists(st.text("aA .1", min_size=1, max_size=3), max_size=2, unique=True).map(tuple)))
def test_merging_keeps_every_document_and_is_done_at_once(labels):
    merged = unify_spellings(labels, "x")
    assert [set(map(spelling_key, each)) for each in merged] == [
        set(map(spelling_key, each)) for each in labels
    ]
    assert unify_spellings(merged, "x") == merged


def test_a_models_classes_win_and_never_merge():
    assert unify_spellings([("SPAM",), ("ham",), ("Ham",)], "x", ["spam", "Ham", "ham"]) == [
        ("spam",),
        ("ham",),
        ("Ham",),
    ]


def test_the_commonest_spelling_is_the_class_through_every_stage(cli):
    cli.corpus(
        "in.jsonl",
        TEXTS * 2,
        ["Billing", "login", "billing", "login", "billing", "login", "billing", "Login "],
    )
    assert "'Billing' as 'billing'" in cli("train", "in.jsonl", "-o", "m").err
    cli.shell("textcat preprocess in.jsonl | textcat vectorize | textcat train -o piped")
    assert (
        cli.json("inspect", "m")["classes"] == cli.json("inspect", "piped")["classes"] == ["billing", "login"]
    )
    cli("train", "in.jsonl", "--exact-labels", "-o", "m")
    assert cli.json("inspect", "m")["classes"] == ["Billing", "Login ", "billing", "login"]


@pytest.mark.parametrize("joiner", ["#", " ", ",", ", ", ";", "|", " | ", "/", " & ", "+", *"；｜，、"])
def test_joined_labels_are_refused(joiner):
    labels = ["billing", "login", f"billing{joiner}Login", "login"]
    with pytest.raises(textcat.TextcatError, match=r"--label-separator .*--exact-labels"):
        textcat.train(TEXTS, labels)
    assert textcat.train(TEXTS, labels, label_separator=joiner.strip() or " ").classes == ["billing", "login"]
    assert len(textcat.train(TEXTS, labels, exact_labels=True).classes) == 3


@pytest.mark.parametrize(
    "classes",
    [
        ["C", "C#", "F#", "C++"],
        ["Sci/Tech", "Sci", "R&D", "Tech/Web"],
        ["positive", "very positive", "negative", "very negative"],
        ["Credit card", "Credit card or prepaid card", "Payday loan, title loan", "Mortgage"],
        ["Portland, OR", "Portland, ME", "Salem, OR", "Salem, ME"],
        ["Billing|Refund", "Billing|Invoice", "Login|Reset"],
    ],
)
def test_names_that_hold_a_separator_are_classes(classes):
    refuse_joined([(each,) for each in classes], "x")
    assert textcat.train([f"word{n}" for n in range(len(classes))], classes).classes == sorted(classes)


@pytest.mark.parametrize("joiner", ",;|#")
def test_joined_labels_are_refused_though_none_stands_alone(joiner):
    with pytest.raises(textcat.TextcatError, match="--label-separator"):
        refuse_joined([(joiner.join(pair),) for pair in ("ab", "bc", "ca")], "x")


def test_the_separator_holds_for_folders_and_for_the_output_of_earlier_stages(cli):
    for n, (text, label) in enumerate(
        zip(TEXTS, ["billing", "login", "billing#login", "login"], strict=True)
    ):
        (cli.folder / "in" / label).mkdir(parents=True, exist_ok=True)
        (cli.folder / "in" / label / f"{n}.txt").write_text(text)
    for before in (
        "textcat train in",
        *(f"textcat {stage} in | textcat train" for stage in ("preprocess", "vectorize")),
    ):
        cli.shell(f"{before} --label-separator '#' -o m")
        assert textcat.load(cli.folder / "m").classes == ["billing", "login"]
    figures = cli.json("evaluate", "--label-separator", "#", stdin=cli("predict", "m", "in").stdout)
    assert {name: row["support"] for name, row in figures["per_class"].items()} == {"billing": 2, "login": 3}


def test_a_column_of_ids_is_refused(cli):
    cli.corpus("in.jsonl", TEXTS * 500, [f"T-{n}" for n in range(2000)])
    assert "as in a column of ids" in cli.fails("train", "in.jsonl", "-o", "m")


def test_python_takes_a_matrix_of_labels_and_a_table_of_one_column():
    marks = np.array([[1, 0], [0, 1], [1, 0], [0, 1], [1, 1], [0, 0]] * 10)
    texts = [*TEXTS, "invoice password", "good morning"] * 10
    model = textcat.train([f"{text} n{n} m{n}" for n, text in enumerate(texts)], marks)
    table = pd.DataFrame({"text": ["my invoice", "my password", "good morning"]})
    assert model.predict(table) == [["0"], ["1"], []]
    for wrong in "my invoice", table.assign(id=1), {"text": ["a"]}:
        with pytest.raises(textcat.TextcatError, match="text"):
            model.predict(wrong)
