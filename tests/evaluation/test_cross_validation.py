import csv
import json

import numpy as np
import pytest
from scipy import sparse, stats
from selectolax.lexbor import LexborHTMLParser
from sklearn import metrics as sk
from sklearn.model_selection import cross_val_predict
from sklearn.naive_bayes import MultinomialNB

from textcat.data.counts import Targets
from textcat.evaluation.choices import choices_of
from textcat.numeric.splits import stratify


def random_texts(count, length, words, seed=0):
    return [
        " ".join(f"w{n}" for n in row)
        for row in np.random.default_rng(seed).integers(words, size=(count, length))
    ]


def test_folds_agree_with_scikit_learn(cli):
    random = np.random.default_rng(0)
    labels = random.integers(3, size=150)
    counts = random.poisson(random.uniform(0.7, 1.3, (3, 40))[labels])
    sparse.save_npz(cli.folder / "m.npz", sparse.csr_matrix(counts))
    (cli.folder / "labels").write_text("".join(f"{label}\n" for label in labels))
    figures = cli.json("evaluate", "m.npz", "--labels", "labels", "--folds", 4, "--classifier", "nb")
    parts = stratify(Targets.of([(str(label),) for label in labels]), np.arange(150), [0.25] * 4, 0)
    folds = [(np.flatnonzero(parts != n), np.flatnonzero(parts == n)) for n in range(4)]
    answers = cross_val_predict(MultinomialNB(), counts, labels, cv=folds)
    f1 = [sk.f1_score(labels[test], answers[test], average="macro") for _, test in folds]
    assert figures["per_fold"]["macro_f1"] == pytest.approx(f1)
    assert (figures["macro_f1"], figures["std"]["macro_f1"]) == pytest.approx(
        (np.mean(f1), np.std(f1, ddof=1))
    )
    chances = cross_val_predict(MultinomialNB(), counts, labels, cv=folds, method="predict_proba")
    areas = [sk.roc_auc_score(labels[test], chances[test], multi_class="ovr") for _, test in folds]
    assert figures["per_fold"]["roc_auc"] == pytest.approx(areas, abs=0.02)
    confusion = [[figures["confusion"][a].get(b, 0) for b in "012"] for a in "012"]
    assert confusion == sk.confusion_matrix(labels, answers).tolist()


def test_each_row_of_a_comparison_equals_its_own_run(cli, sample):
    lists = "--classifier", "nb,knn", "-k", "1,7", "--ngrams", "1,2", "--stemmer", "none,porter"
    figures = cli.json("evaluate", sample, "--folds", 4, *lists)
    rows = figures["comparison"]
    assert len(rows) == 12
    (best,) = (row for row in rows if row["best"])
    assert figures["accuracy"] == best["accuracy"] == max(row["accuracy"] for row in rows)
    worst, errors = min(rows, key=lambda row: row["accuracy"]), []
    for row in worst, best, rows[11]:
        own = cli.json("evaluate", sample, "--folds", 4, *row["name"].split(), "--errors", "e.jsonl")
        assert own["per_fold"] == row["per_fold"]
        errors.append({json.loads(line)["id"] for line in (cli.folder / "e.jsonl").read_text().splitlines()})
    by_document = stats.binomtest(len(errors[0] - errors[1]), len(errors[0] ^ errors[1])).pvalue
    plain = stats.ttest_rel(worst["per_fold"]["accuracy"], best["per_fold"]["accuracy"]).statistic
    by_fold = 2 * stats.t.sf(abs(plain) / np.sqrt(1 + 4 / 3), 3)
    assert worst["p_value"] == pytest.approx(max(by_fold, by_document))


def test_the_lowest_log_loss_wins_and_leads_the_chart(cli, sample):
    options = "--classifier", "knn,svm,centroid", "--compare-by", "log_loss", "--report", "r.html"
    figures = cli.json("evaluate", sample, "--folds", 3, *options)
    rows = sorted(figures["comparison"], key=lambda row: row["log_loss"])
    assert (figures["best"], figures["log_loss"]) == (rows[0]["name"], rows[0]["log_loss"])
    page = LexborHTMLParser((cli.folder / "r.html").read_text())
    chart = page.css_first("header + section svg")
    assert [name.text() for name in chart.css(".name")] == [row["name"] for row in rows]
    assert "lower is better" in chart.text()


def test_a_comparison_as_a_table(cli, sample):
    arguments = (
        "evaluate",
        sample,
        "--folds",
        3,
        "--classifier",
        "nb,svm",
        "-C",
        "0.5,2",
        "--compare-by",
        "macro_f1",
    )
    cli(*arguments, "-o", "x.csv")
    rows = list(csv.DictReader((cli.folder / "x.csv").read_text().splitlines()))
    assert [(row["classifier"], row["C"]) for row in rows] == [("nb", ""), ("svm", "0.5"), ("svm", "2.0")]
    line = next(line for line in cli(*arguments).out.splitlines() if line.startswith("--classifier nb"))
    assert float(line.split()[2]) == pytest.approx(float(rows[0]["macro_f1"]), abs=6e-4)


def test_options_are_dropped_from_rows_that_they_do_not_concern():
    typed = {"classifier": "svm,nb", "kernel": "linear,poly", "degree": "2,3", "select": "h1, p"}
    choices = choices_of(typed)
    assert [choice.name.replace("--classifier ", "") for choice in choices] == [
        "svm --kernel linear",
        "svm --kernel poly --degree 2",
        "svm --kernel poly --degree 3",
        "nb",
    ]
    assert choices[-1].typed == {"classifier": "nb", "select": "h1, p"}


def test_text_and_matrix_and_any_number_of_jobs_give_the_same_bytes(cli, sample):
    options = "--preset", "textbook", "--max-features", 300, "--rank-by", "chi2"
    cli("vectorize", sample, *options, "-o", "m.npz")
    from_text = cli("evaluate", sample, *options, "--folds", 5, "--json", "--jobs", 1).stdout
    assert cli("evaluate", "m.npz", "--folds", 5, "--json", "--jobs", 2).stdout == from_text


@pytest.mark.parametrize("options", ["--max-features 40 --rank-by chi2", "--weight-by odds"])
def test_random_labels_score_at_chance(cli, options):
    cli.corpus("c.jsonl", random_texts(200, 40, 1500), "xy" * 100)
    cli("vectorize", "c.jsonl", *options.split(), "-o", "m.npz")
    cli("train", "m.npz", "-o", "model")
    assert cli.json("evaluate", "m.npz", "--model", "model")["accuracy"] > 0.75
    for source in ["c.jsonl", *options.split()], ["m.npz"]:
        assert 0.38 < cli.json("evaluate", *source, "--folds", 5)["accuracy"] < 0.62


def test_tuning_inside_the_folds_scores_at_chance_on_random_labels(cli):
    cli.corpus("c.jsonl", random_texts(160, 20, 600), "xy" * 80)
    assert 0.38 < cli.json("evaluate", "c.jsonl", "--folds", 2, "--tune")["accuracy"] < 0.62


def test_repeated_texts_do_not_leak(cli):
    cli.corpus("c.jsonl", random_texts(150, 20, 1000) * 3, "xy" * 225)
    assert cli.json("evaluate", "c.jsonl", "--folds", 5)["accuracy"] < 0.62


@pytest.mark.parametrize("labels", ["x" * 10 + "y" * 10 + "z", "x" * 20 + "z"])
def test_a_tiny_class_is_named(cli, labels):
    cli.corpus("c.jsonl", [f"about{label} word{n}" for n, label in enumerate(labels)], labels)
    done = cli("evaluate", "c.jsonl", "--folds", 5, "--json")
    assert "'z'" in done.err
    recalls = {name: row["recall"] for name, row in json.loads(done.out)["per_class"].items()}
    assert recalls == {**dict.fromkeys(labels, 1), "z": 0}


def test_changed_labels_come_first_among_the_errors(cli, sample_documents):
    texts, labels = sample_documents[0], list(sample_documents[1])
    changed = {
        next(n for n, text in enumerate(texts) if word in text) for word in ("eyepiece", "simmer", "offside")
    }
    for n in changed:
        labels[n] = "finance"
    figures = cli.json("evaluate", cli.corpus("c.jsonl", texts, labels), "--folds", 5, "--errors", "e.jsonl")
    errors = [json.loads(line) for line in (cli.folder / "e.jsonl").read_text().splitlines()]
    confidences = [row["confidence"] for row in errors]
    assert confidences == sorted(confidences, reverse=True)
    assert len(errors) == round(200 * (1 - figures["accuracy"]))
    assert {(row["id"], row["truth"], row["text"]) for row in errors[:5]} >= {
        (f"d{n}", "finance", texts[n]) for n in changed
    }


def test_several_labels(cli, sample_documents):
    texts, labels = sample_documents
    pairs = list(enumerate(np.random.default_rng(0).permutation(200).tolist()))
    cli.corpus(
        "c.jsonl",
        [f"{texts[a]} topic{b % 3}" for a, b in pairs],
        [[labels[a], f"t{b % 3}"] for a, b in pairs],
    )
    figures = cli.json("evaluate", "c.jsonl", "--folds", 3, "--classifier", "svm,centroid")
    assert (figures["task"], figures["compared_by"]) == ("multi-label", "micro_f1")
    assert figures["micro_f1"] > 0.75
    assert sum(cell["tp"] + cell["fn"] for cell in figures["confusion"].values()) == 400


def test_rules_answer_first_and_alone(cli):
    cli.corpus("c.jsonl", [f"about{label} n{n}" for n, label in enumerate("xy" * 10)], "xy" * 10)
    (cli.folder / "rules").write_text("if %aboutx > 0 then y\n")
    rows = cli.json("evaluate", "c.jsonl", "--folds", 2, "--rules", "rules", "--classifier", "rules,svm")[
        "comparison"
    ]
    assert [(row["accuracy"], row["coverage"]) for row in rows] == [(0, 0.5), (0.5, 1)]


@pytest.mark.parametrize(
    ("options", "code", "words"),
    [
        ("--folds 9", 1, "too few for --folds 9"),
        ("--folds 1", 2, "--folds 1"),
        ("--folds 2 --classifier nb,svm -k 3", 2, "-k does nothing"),
        ("--folds 2 --tf raw,lug", 2, "--tf lug"),
        ("--folds 2 --classifier rules", 2, "--rules FILE"),
        ("--folds 2 --time-budget 5", 2, "without --tune"),
    ],
)
def test_refusals(cli, options, code, words):
    cli.corpus("c.jsonl", random_texts(8, 5, 50), "xy" * 4)
    assert words in cli.fails("evaluate", "c.jsonl", *options.split(), code=code)
