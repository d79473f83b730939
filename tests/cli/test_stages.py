"""Every command takes any earlier stage's output, and every file remembers how it was made."""

import pytest


@pytest.fixture(scope="module")
def cli(module_cli, sample):
    module_cli("split", sample, "--train", "train", "--test", "test")
    return module_cli


@pytest.mark.parametrize(
    ("text", "features", "method"),
    [
        ("--preset accurate", "", ""),
        ("--preset textbook", "", "--classifier nb"),
        (
            "--preset textbook --stemmer none",
            "--ngrams 3 --tf bm25 --max-features 900 --rank-by ig",
            "--classifier knn",
        ),
    ],
)
def test_shortcut_files_and_pipes_agree(cli, text, features, method):
    cli.shell(f"""
        textcat train train {text} {features} {method} -o shortcut.joblib
        textcat predict shortcut.joblib test > shortcut.tsv

        textcat preprocess train {text} -o clean
        textcat vectorize clean {features} -o train.npz
        textcat vectorize test --like train.npz -o test.npz
        textcat train train.npz {method} -o files.joblib
        textcat predict files.joblib test.npz -o files.tsv

        textcat preprocess train {text} | textcat vectorize {features} |
            textcat train {method} -o pipes.joblib
        textcat preprocess test --like pipes.joblib | textcat predict pipes.joblib > pipes.tsv
        textcat train <(textcat preprocess train {text}) {features} {method} -o fifo.joblib

        cmp shortcut.tsv files.tsv && cmp shortcut.tsv pipes.tsv
        for way in files pipes fifo; do cmp shortcut.joblib $way.joblib; done
    """)
    assert cli.json("evaluate", "shortcut.tsv")["accuracy"] > 0.8


def test_same_bytes_whatever_the_jobs_locale_or_hash_seed(cli, sample_documents):
    texts, labels = sample_documents  # enough text for several batches
    many = [f"{text} {texts[n // 9]} w{n}" for n, text in enumerate(texts * 9)] * 3
    corpus, outputs = cli.corpus("large.jsonl", many, labels * 27), []
    for jobs, env in (1, {"LC_ALL": "C", "PYTHONHASHSEED": "1"}), (2, {"PYTHONHASHSEED": "2"}):
        cli("train", corpus, "-o", "m", "--jobs", jobs, env=env)
        commands = ["preprocess"], ["vectorize", "--ngrams", 2], ["predict", "m"], ["cluster", "-k", 5]
        written = [cli(*command, corpus, "--jobs", jobs, env=env).stdout for command in commands]
        outputs.append([(cli.folder / "m").read_bytes(), *written])
    assert outputs[0] == outputs[1]


def test_a_stop_list_travels_by_content(cli):
    (cli.folder / "stop.txt").write_text("telescope\n")
    cli("train", "train", "--stop-words", "stop.txt", "-o", "m")
    (cli.folder / "stop.txt").unlink()
    assert [row["score"] > 0 for row in cli.rows("predict", "m", stdin="telescope\nplanet\n")] == [
        False,
        True,
    ]


def test_input_made_another_way_is_refused(cli):
    cli.shell("""
        textcat vectorize train -o a.npz && textcat train a.npz -o a.joblib
        textcat vectorize test -o b.npz && textcat preprocess test --stemmer none -o b.jsonl
    """)
    assert "--like a.joblib" in cli.fails("predict", "a.joblib", "b.npz")
    message = cli.fails("predict", "a.joblib", "b.jsonl")
    assert "--stemmer none" in message and "--stemmer snowball" in message and "--like" in message
    assert "--tf log" in cli.fails("train", "a.npz", "--tf", "raw", "-o", "m", code=2)
    assert "--stemmer none" in cli.fails("vectorize", "b.jsonl", "--stemmer", "porter", code=2)
    assert "--ngrams 1" in cli.fails("vectorize", "test", "--like", "a.npz", "--ngrams", 2, code=2)
    cli("train", "a.npz", "--tf", "log", "--language", "auto", "-o", "m")


def test_nothing_is_stemmed_twice(cli):
    once = cli("preprocess", stdin="They agreed on the universities\n").stdout
    assert b'"agre"' in once  # stemming it again would give "agr"
    assert cli("preprocess", stdin=once).stdout == once


def test_inspect(cli):
    cli.shell("textcat train train --stemmer none -o m && textcat vectorize train -o m.npz")
    model, matrix, corpus = (cli.json("inspect", name) for name in ("m", "m.npz", "train"))
    assert model["classes"] == matrix["classes"] == corpus["classes"]
    assert model["recipe"]["preset"] == "accurate" and "money" in model["top_terms"]["finance"]
    assert len(matrix["terms"]) == matrix["columns"] and len(matrix["ids"]) == corpus["documents"]
    assert [[name.split("/")[0]] for name in matrix["ids"]] == matrix["labels"]
    assert all("finance" in cli("inspect", name).out for name in ("m", "m.npz", "train"))
