import numpy as np
import pytest

import textcat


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
        ("whale", "abcde", {}, "list of texts"),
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
