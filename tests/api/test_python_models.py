import json
from contextvars import copy_context

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score
from threadpoolctl import ThreadpoolController

import textcat
from textcat.api.running import running


def test_it_trains_the_model_that_the_command_does(cli, sample, sample_documents):
    cli("train", sample, "--classifier", "logistic", "-C", 5, "-o", "command")
    textcat.train(*sample_documents, classifier="logistic", C=5).save(cli.folder / "python")
    assert (cli.folder / "python").read_bytes() == (cli.folder / "command").read_bytes()
    assert textcat.load(cli.folder / "command").predict(iter(["butter"])) == ["cooking"]


def test_labels_become_strings():
    model = textcat.train(np.array(["whale", "ship", "whales"]), np.array([7, -1, 7]))
    assert model.classes == ["-1", "7"]
    assert model.predict([]) == []


def test_a_lone_surrogate_is_a_separator():
    assert textcat.train(["whale\udc80sea", "ship"], ["a", "b"]).predict(["\ud800whale"]) == ["a"]


@pytest.mark.parametrize(
    ("texts", "labels", "options", "message"),
    [
        ("whale", list("abcde"), {}, "list of texts"),
        (["whale", "ship"], ["a"], {}, "2 texts, but 1 label"),
        (["whale", None], ["a", "b"], {}, "text 2"),
        (["whale", "ship", "sea"], [None, "", float("nan")], {}, "without a label"),
        ([], [], {}, "no texts"),
        (["whale", "ship"], ["a", "b"], {"ngram": 2}, "no option 'ngram'"),
        (["whale", "ship"], ["a", "b"], {"k": 2}, "does nothing"),
        (["whale", "ship"], ["a", "b"], {"C": -1}, "from 1e-10"),
    ],
)
def test_refusals(texts, labels, options, message):
    with pytest.raises(textcat.TextcatError, match=message):
        textcat.train(texts, labels, **options)


def as_json(figures):
    return json.loads(json.dumps(figures))


def test_figures_and_descriptions_are_the_commands(cli, sample_documents):
    texts, labels = sample_documents
    train, test = ((texts[start::3], labels[start::3]) for start in (0, 1))
    for name, (some_texts, some_labels) in ("train.csv", train), ("test.csv", test):
        pd.DataFrame({"text": some_texts, "label": some_labels}).to_csv(cli.folder / name, index=False)
    model, baseline = textcat.train(*train), textcat.train(*train, max_features=3)
    model.save(cli.folder / "new")
    baseline.save(cli.folder / "the baseline")
    assert as_json(model.inspect()) == cli.json("inspect", "new")

    figures = model.evaluate(*test, baseline=baseline)
    assert as_json(figures) == cli.json(
        "evaluate", "test.csv", "--model", "new", "--baseline", "the baseline"
    )
    assert figures["accuracy"] == pytest.approx(accuracy_score(test[1], model.predict(test[0])))
    assert figures["baseline"]["verdict"] == "better"
    with pytest.raises(textcat.TextcatError, match="was trained on 100%"):
        model.evaluate(*train, baseline=baseline)

    ours = textcat.cross_validate(*train, folds=2, compare={"classifier": ["nb", "svm"]}, stop_words=["the"])
    (cli.folder / "stop").write_text("the")
    theirs = cli.json("evaluate", "train.csv", "--folds", 2, "--classifier", "nb,svm", "--stop-words", "stop")
    for row in *ours["comparison"], *theirs["comparison"]:
        del row["seconds"]
    assert as_json(ours) == theirs and len(ours["comparison"]) == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"compare": {"tf": "raw"}}, "list of values"),
        ({"compare": {"tf": []}}, "list of values"),
        ({"compare": {"tf": ["raw"]}, "tf": "log"}, "either"),
        ({"compare": {"seed": [1, 2]}}, "no option 'seed'"),
        ({"why": ["random"]}, "an item for each text"),
        ({"why": ["random", "chance"]}, "one of random"),
    ],
)
def test_refusals_of_cross_validation(options, message):
    with pytest.raises(textcat.TextcatError, match=message):
        textcat.cross_validate(["whale", "ship"], ["a", "b"], **options)


def test_a_sample_is_the_commands_and_only_its_random_rows_are_tested_on(cli, sample_documents):
    texts, truths = sample_documents
    pd.DataFrame({"text": texts}).to_csv(cli.folder / "in.csv", index=False)
    rows = textcat.sample(texts, size=60, random_share=0.4, preset="textbook")
    sheet = cli.rows("sample", "in.csv", "-n", 60, "--random-share", 0.4, "--preset", "textbook")
    assert [(row["index"] + 1, row["why"]) for row in rows] == [(int(row["id"]), row["why"]) for row in sheet]
    labels, why = [None] * len(texts), [None] * len(texts)
    for row in rows:
        assert row["text"] == texts[row["index"]]
        labels[row["index"]], why[row["index"]] = truths[row["index"]], row["why"]
    assert textcat.cross_validate(texts, labels, why=why, folds=2, preset="textbook")["documents"] == 24
    with pytest.raises(textcat.TextcatError, match="cannot know"):
        textcat.cross_validate(texts, labels, folds=2, preset="textbook")


def test_calls_that_overlap_leave_blas_as_it_was():
    def threads():
        return {each["num_threads"] for each in ThreadpoolController().info() if "numpy" in each["filepath"]}

    first, second = running({"jobs": 1}), running({"jobs": 1})
    with ThreadpoolController().limit(limits=2):
        before, contexts = threads(), [copy_context(), copy_context()]  # as in two threads
        contexts[0].run(first.__enter__)
        contexts[1].run(second.__enter__)
        contexts[0].run(first.__exit__, None, None, None)
        during = threads()
        contexts[1].run(second.__exit__, None, None, None)
        assert during <= {1} and threads() == before


def test_a_samples_guess_has_the_type_of_the_labels():
    texts = ["whale sea", "ship port", "whale song", "bread oven"]
    rows = textcat.sample(texts, [7, 8, None, None], classes={9: "bread"}, size=2)
    assert {row["index"]: row["guess"] for row in rows} == {2: 7, 3: 9}
