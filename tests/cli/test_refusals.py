"""Bad input gets one clear line and the right exit code, and leaves last night's output alone."""

import pytest


@pytest.fixture(scope="module")
def cli(module_cli, sample):
    folder = module_cli.folder
    (folder / "empty").mkdir()
    (folder / "latin.jsonl").write_bytes(b'{"text": "caf\xe9", "label": "a"}\n')
    module_cli.corpus("one-class.jsonl", ["whale", "ship"], ["a", "a"])
    module_cli.corpus("unlabelled.jsonl", ["whale", "ship", "sea"])
    module_cli("train", sample, "-o", "model")
    module_cli("vectorize", sample, "-o", "matrix.npz")
    return module_cli


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("train missing", "missing"),
        ("train empty", "no documents"),
        ("vectorize empty", "no documents"),
        ("cluster empty", "no documents"),
        ("train one-class.jsonl", "one class"),
        ("train unlabelled.jsonl", "every document is without a label"),
        ("train latin.jsonl", "--encoding"),
        ("train model", "model"),
        ("predict matrix.npz one-class.jsonl", "not a textcat model"),
        ("predict missing one-class.jsonl", "missing"),
        ("predict model latin.jsonl", "--encoding"),
        ("vectorize one-class.jsonl --like one-class.jsonl", "no vocabulary"),
        ("preprocess matrix.npz", "needs documents"),
    ],
)
def test_bad_input(cli, arguments, cause):
    (cli.folder / "old").write_text("last night")
    before = set(cli.folder.iterdir())
    assert cause in cli.fails(*arguments.split(), "-o", "old")
    assert (cli.folder / "old").read_text() == "last night" and set(cli.folder.iterdir()) == before


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("train -k 3", "-k does nothing for --classifier svm"),
        ("train --classifier nb -C 2", "-C does nothing"),
        ("train --degree 3", "--degree does nothing"),
        ("train --kernel rbf --degree 3", "--degree does nothing"),
        ("train --min-labels 1", "--min-labels does nothing"),
        ("train --classifier rules", "--rules"),
        ("train --classifier nb --alpha 1e-50", "--alpha"),
        ("train -C nan", "-C nan"),
        ("train --classifier forest", "choose from svm"),
        ("train --ngram 2", "--ngrams"),
        ("vectorize --tf-k 0.3", "--tf augmented"),
        ("vectorize --rank-by chi2", "--max-features"),
        ("vectorize --char-weight 2", "--char-ngrams"),
        ("vectorize --ngram-min-df 2", "--ngrams"),
        ("vectorize --char-ngrams 5-3", "--char-ngrams"),
        ("vectorize --max-df 1.5", "--max-df"),
        ("vectorize --jobs 0", "--jobs"),
        ("predict model --min-labels 1", "--min-labels"),
    ],
)
def test_wrong_usage(cli, sample, arguments, named):
    assert named in cli.fails(*arguments.split(), sample, "-o", "new", code=2)
    assert not (cli.folder / "new").exists()


def test_an_output_may_not_be_an_input(cli, sample):
    assert "is the input" in cli.fails("predict", "model", sample, "-o", "model")
    assert "is the input" in cli.fails("vectorize", sample, "--like", "matrix.npz", "-o", "matrix.npz")
    (cli.folder / "stop").write_text("the\n")
    for option in "--stop-words", "--classes", "--unlabelled":
        assert "is the input" in cli.fails("train", sample, option, "stop", "-o", "stop")


def test_a_class_of_one_document_is_named(cli):
    texts = [f"{word} w{n}" for word in ("whale", "ship") for n in range(10)]
    corpus = cli.corpus("tiny.jsonl", [*texts, "sea"], ["a"] * 10 + ["b"] * 10 + ["lonely"])
    for options in [], ["--tune"]:
        assert "'lonely'" in cli("train", corpus, *options, "-o", "tiny").err
