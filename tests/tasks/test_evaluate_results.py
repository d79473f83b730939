"""`evaluate` on what `predict` and `cluster` wrote, and on a saved model."""

import csv
import json

import numpy as np
import pytest
from openpyxl import load_workbook
from scipy import stats
from sklearn import metrics as sk

from textcat.errors import UsageError
from textcat.evaluation import evidence, folds
from textcat.evaluation.choices import choices_of
from textcat.evaluation.crossvalidation import cross_validate
from textcat.evaluation.figures import require_metric
from textcat.io.read.reader import Source, open_input
from textcat.model.models import load_model
from textcat.options.evaluation import GateOptions
from textcat.report.tables import clip, draw_table, width
from textcat.tasks.evaluate import judge_model

ANSWERS = "id\tlabel\tscore\ttruth\n1\ta\t0.9\ta\n2\ta\t0.6\tb\n3\tb\t0.8\tb\n4\t\t0.2\tc\n5\tb\t0.7\ta\n"


def without_truth(table):
    return "".join(line.rpartition("\t")[0] + "\n" for line in table.splitlines())


def table(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def noisy_corpus(cli, name, size, seed, *, several=False):
    random = np.random.default_rng(seed)
    topics = [random.choice(4, random.integers(1, 3) if several else 1, replace=False) for _ in range(size)]
    words = [[f"w{t * 10 + random.integers(16)}" for t in own for _ in range(4)] for own in topics]
    return cli.corpus(name, map(" ".join, words), [[f"t{t}" for t in own] for own in topics])


@pytest.fixture(scope="module")
def trained(module_cli):
    for name, several in ("one", False), ("many", True):
        module_cli("train", noisy_corpus(module_cli, "train.jsonl", 400, 0, several=several), "-o", name)
        noisy_corpus(module_cli, f"{name}.jsonl", 600, 1, several=several)
    module_cli("train", noisy_corpus(module_cli, "few.jsonl", 12, 2), "-o", "weak")
    return module_cli


def test_an_abstention_is_a_miss_and_no_class(cli):
    figures = cli.json("evaluate", stdin=ANSWERS)
    assert (figures["documents"], figures["accuracy"], figures["coverage"]) == (5, 0.4, 0.8)
    assert figures["answered_accuracy"] == 0.5
    assert figures["micro_f1"] == pytest.approx(4 / 9)
    assert figures["macro_f1"] == pytest.approx(1 / 3)
    assert figures["confusion"] == {"a": {"a": 1, "b": 1}, "b": {"a": 1, "b": 1}, "c": {}}
    assert figures["per_class"]["a"]["accuracy"] == 0.6
    assert figures["majority"]["accuracy"] == 0.4
    assert figures["ece"] == pytest.approx((0.1 + 0.6 + 0.2 + 0.7) / 4)
    assert (figures["automation"][0]["min_score"], figures["automation"][0]["more_documents"]) == (None, 82)


def test_nothing_but_abstentions(cli):
    figures = cli.json("evaluate", "--report", "r.html", stdin="id\tlabel\tscore\ttruth\n1\t\t0\ta\n")
    assert figures["accuracy"] == figures["coverage"] == 0
    assert figures["automation"][0]["min_score"] is None


def test_a_document_without_a_truth_is_left_out_and_named(cli):
    done = cli("evaluate", "--json", stdin=ANSWERS + "stray\ta\t0.9\t\n")
    assert json.loads(done.out) == cli.json("evaluate", stdin=ANSWERS)
    assert "'stray'" in done.err


def test_fail_under(cli):
    cli("evaluate", "--fail-under", "accuracy=0.4", stdin=ANSWERS)
    done = cli(
        "evaluate",
        "--fail-under",
        "accuracy=0.3",
        "--fail-under",
        "macro_f1=0.5",
        "-o",
        "x.csv",
        stdin=ANSWERS,
        code=3,
    )
    assert "macro_f1 is 0.3333, under 0.5" in done.err
    assert [row["f1"] for row in table(cli.folder / "x.csv")] == ["0.5000", "0.5000", "0.0000"]
    for floor in "accuracy=85", "accuracy", "speed=0.5", "nmi=0.5":
        message = cli.fails("evaluate", "--fail-under", floor, stdin=ANSWERS, code=2)
        assert "--fail-under" in message and "('" not in message


def test_a_closed_pipe_does_not_hide_a_missed_floor(cli):
    (cli.folder / "p.tsv").write_text(ANSWERS)
    cli.shell("textcat evaluate p.tsv --fail-under accuracy=0.9 | true", code=3)


def test_truth_is_joined_by_id(cli):
    expected, bare = cli.json("evaluate", stdin=ANSWERS), without_truth(ANSWERS)
    (cli.folder / "gold.csv").write_text("id,label\n5,a\n4,c\n3,b\n2,b\n1,a\n")
    (cli.folder / "texts.csv").write_text("id,kind,text\n5,a,five\n4,c,four\n3,b,three\n2,b,=two\n1,a,one\n")
    assert cli.json("evaluate", "--truth", "gold.csv", stdin=bare) == expected
    assert cli.json("evaluate", "--labels", "gold.csv", stdin=bare) == expected
    cli("evaluate", "--truth", "texts.csv", "--label-column", "kind", "--errors", "e.csv", stdin=bare)
    errors = [(row["id"], row["label"], row["truth"], row["text"]) for row in table(cli.folder / "e.csv")]
    assert errors == [("5", "b", "a", "five"), ("2", "a", "b", "'=two"), ("4", "", "c", "four")]
    assert "repeats 1 id ('1')" in cli.fails("evaluate", "--truth", "gold.csv", stdin=bare + "1\ta\t0.5\n")
    assert "lacks 1 id ('9')" in cli.fails("evaluate", "--truth", "gold.csv", stdin=bare + "9\ta\t0.5\n")
    assert "lacks 1 id ('5')" in cli.fails(
        "evaluate", "--truth", "gold.csv", stdin=bare.replace("5\tb\t0.7\n", "")
    )
    assert "--truth" in cli.fails("evaluate", stdin=bare)


def test_clusters(cli):
    clusters, classes = [1, 1, 1, 2, 2, 10], "aabbbc"
    lines = "".join(f"{n}\t{cluster}\t0.5\t{classes[n]}\n" for n, cluster in enumerate(clusters))
    results = f"id\tcluster\tscore\ttruth\n{lines}empty\t\t0\ta\n"
    figures = cli.json("evaluate", stdin=results)
    assert figures["nmi"] == pytest.approx(sk.normalized_mutual_info_score(list(classes), clusters))
    assert figures["ari"] == pytest.approx(sk.adjusted_rand_score(list(classes), clusters))
    assert (figures["documents"], figures["unclustered"], figures["purity"]) == (7, 1, 5 / 6)
    assert list(figures["table"].items()) == [("1", {"a": 2, "b": 1}), ("2", {"b": 2}), ("10", {"c": 1})]
    assert (
        "1                2  1  0" in cli("evaluate", "--fail-under", "nmi=0.99", stdin=results, code=3).out
    )
    assert "--errors" in cli.fails("evaluate", "--errors", "e.tsv", stdin=results, code=2)


@pytest.mark.parametrize("name", ["one", "many"])
def test_a_model_and_its_results_agree_and_the_advice_holds(trained, name):
    corpus = f"{name}.jsonl"
    figures = trained.json("evaluate", stdin=trained("predict", name, corpus).stdout)
    whole = trained.json("evaluate", corpus, "--model", name)
    assert all(whole[key] == value for key, value in figures.items() if key != "per_class")
    assert "roc_auc" not in figures
    assert ("precision_at_1" in figures) == (name == "many")
    assert figures["automation"][0]["min_score"] is not None
    for cut in (each for each in figures["automation"] if each["min_score"] is not None):
        answers = trained("predict", name, corpus, "--min-score", cut["min_score"]).stdout
        after = trained.json("evaluate", stdin=answers)
        assert after["micro_precision"] == pytest.approx(cut["precision"])
        assert after["micro_precision"] >= cut["target"]
        assert after["coverage"] == cut["coverage"]


@pytest.mark.parametrize("name", ["one", "many"])
def test_scores_agree_with_scikit_learn_from_a_model_and_from_its_results(trained, name):
    corpus, classes = f"{name}.jsonl", [f"t{n}" for n in range(4)]
    trained("predict", name, corpus, "--all-scores", "-o", "all.csv")
    scores = np.array([[float(row[each]) for each in classes] for row in table(trained.folder / "all.csv")])
    truths = [json.loads(line)["labels"] for line in (trained.folder / corpus).read_text().splitlines()]
    members = np.array([[each in truth for each in classes] for truth in truths])
    expected = {
        "roc_auc": sk.roc_auc_score(members, scores),
        "average_precision": sk.average_precision_score(members, scores),
        "log_loss": sk.log_loss(members.ravel(), scores.ravel())
        if name == "many"
        else -np.log(scores[members]).mean(),
        "ndcg_at_5": sk.ndcg_score(members, scores, k=5),
        "precision_at_3": np.take_along_axis(members, np.argsort(-scores)[:, :3], 1).mean(),
    }
    for source in ["all.csv"], [corpus, "--model", name]:
        figures = trained.json("evaluate", *source)
        assert {key: figures[key] for key in expected} == pytest.approx(expected, abs=1e-5)
        assert figures["per_class"]["t2"]["roc_auc"] == pytest.approx(
            sk.roc_auc_score(members[:, 2], scores[:, 2])
        )
    ranked = trained.json("evaluate", stdin=trained("predict", name, corpus, "--top", 5).stdout)
    assert all(
        ranked[key] == pytest.approx(figures[key])
        for key in ("precision_at_3", "precision_at_5", "ndcg_at_5")
    )


def test_log_loss_fails_above_its_limit_and_needs_all_scores(trained):
    gate = "evaluate", "one.jsonl", "--model", "one", "--fail-under"
    assert "log loss (lower is better)" in trained(*gate, "log_loss=5").out
    assert "over 0.001 (lower is better)" in trained(*gate, "log_loss=0.001", code=3).err
    for metric, hint in ("log_loss", "--all-scores"), ("ndcg_at_5", "--top 5"):
        assert hint in trained.fails("evaluate", "--fail-under", f"{metric}=0.5", stdin=ANSWERS, code=2)


def test_too_many_scores_are_not_kept(trained, monkeypatch):
    def both():
        model, source = load_model(str(trained.folder / "one")), Source((str(trained.folder / "one.jsonl"),))
        return [
            judge_model(model, "one", source, None, None, GateOptions(), with_texts=False),
            cross_validate(open_input(source), choices_of({"folds": 2}), None, 0),
        ]

    roomy = both()
    for module in evidence, folds:
        monkeypatch.setattr(module, "MOST_SCORES", 600 * 4 - 1)
    for (found, figures), (_, expected) in zip(both(), roomy, strict=True):
        assert found.table is None
        assert expected.keys() - figures.keys() == {"roc_auc", "average_precision", "log_loss"}
        assert (figures["accuracy"], figures["ndcg_at_5"]) == (expected["accuracy"], expected["ndcg_at_5"])
        assert figures["ece"] < 0.1
        with pytest.raises(UsageError, match="documents times classes"):
            require_metric(figures, "roc_auc", "--fail-under")


def test_figures_and_errors_as_workbooks(cli):
    cli("evaluate", "-o", "x.xlsx", "--errors", "e.xlsx", stdin=ANSWERS)
    classes, errors = (list(load_workbook(cli.folder / name).active.values) for name in ("x.xlsx", "e.xlsx"))
    assert classes[1] == ("a", 0.5, 0.5, 0.5, 0.6, 2, 2)
    assert errors[:2] == [("id", "truth", "label", "confidence"), ("5", "a", "b", 0.7)]


def test_errors_weigh_the_answer_against_the_true_label(trained):
    ranked = trained.rows("predict", "one", "one.jsonl", "--top", 4)
    scores = {(row["id"], row["label"]): row["score"] for row in ranked}
    wrong = {row["id"]: row for row in ranked if row["rank"] == 1 and row["label"] != row["truth"]}
    trained("evaluate", "one.jsonl", "--model", "one", "--errors", "e.csv")
    errors = table(trained.folder / "e.csv")
    assert {row["id"] for row in errors} == wrong.keys() != set()
    for row in errors:
        alike = sum({each["truth"], each["label"]} == {row["truth"], row["label"]} for each in errors)
        answer, truth = scores[row["id"], row["label"]], scores[row["id"], row["truth"]]
        assert float(row["confidence"]) == pytest.approx(answer / (answer + alike * truth), abs=0.005)


def test_only_a_significant_loss_fails_the_baseline(trained):
    arguments = "evaluate", "one.jsonl", "--model"
    new, old = (
        [row["label"] == row["truth"] for row in trained.rows("predict", m, "one.jsonl")]
        for m in ("weak", "one")
    )
    better, worse = int((np.array(new) > old).sum()), int((np.array(new) < old).sum())
    baseline = trained.json(*arguments, "weak", "--baseline", "one", code=3)["baseline"]
    assert (baseline["verdict"], baseline["better"], baseline["worse"]) == ("worse", better, worse)
    assert baseline["p_value"] == pytest.approx(stats.binomtest(better, better + worse).pvalue)
    piped = (trained.folder / "one.jsonl").read_bytes()
    assert (
        "Significantly better" in trained("evaluate", "--model", "one", "--baseline", "weak", stdin=piped).out
    )
    lines = piped.splitlines(True)
    two_losses = b"".join([lines[n] for n in np.flatnonzero(np.array(new) < old)[:2]])
    assert (
        "No significant" in trained("evaluate", "--model", "weak", "--baseline", "one", stdin=two_losses).out
    )


def test_a_missing_baseline_passes_only_if_allowed_and_a_damaged_one_never(trained):
    arguments = "evaluate", "one.jsonl", "--model", "one", "--baseline"
    assert "--allow-missing-baseline" in trained.fails(*arguments, "absent")
    assert "no baseline absent yet" in trained(*arguments, "absent", "--allow-missing-baseline").err
    (trained.folder / "damaged").write_bytes((trained.folder / "one").read_bytes()[:200])
    assert "damaged" in trained.fails(*arguments, "damaged", "--allow-missing-baseline")


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        ("one.jsonl", 1, "--model FILE or --folds N"),
        ("", 1, "no documents"),
        ("one.jsonl --baseline one", 2, "--baseline needs --model"),
        ("one.jsonl --model one --folds 3", 2, "one of the two"),
        ("one.jsonl --model one --tf raw", 2, "--tf does nothing without --folds"),
        ("one.jsonl --model one --report one", 1, "is the input"),
        ("one.jsonl --model one --report r.html --errors e.png", 2, "e.png"),
    ],
)
def test_refusals(trained, arguments, code, words):
    assert words in trained.fails("evaluate", *arguments.split(), code=code)
    assert not (trained.folder / "r.html").exists()


def test_150_classes_fit_a_terminal(cli):
    lines = [f"{n}\tclass{(n + (n % 7 == 0)) % 150}\t0.5\tclass{n % 150}\n" for n in range(3000)]
    lines += [f"x{n}\tclass9\t0.5\tbad\x1b[2J\n" for n in range(50)]
    text = cli("evaluate", stdin="id\tlabel\tscore\ttruth\n" + "".join(lines)).out
    assert len(text.splitlines()) < 60
    assert max(map(len, text.splitlines())) <= 100
    assert "\x1b" not in text
    assert text.partition("Most confused:\n")[2].splitlines()[1].split() == ["bad\\x1b[2J", "class9", "50"]


def test_tables_align_wide_and_combining_characters():
    lines = draw_table(["name", "n"], [["日本語", 1200], ["e\u0301", 0.5], ["a\nb", None]])
    assert lines == ["name        n", "日本語  1,200", "e\u0301       0.500", "a\\nb"]
    assert all(width(clip("日本語x" * 9, widest)) <= widest for widest in range(1, 70))


def test_a_model_is_tested_on_the_text_column_that_it_was_trained_on(cli):
    for name, numbers in ("train.csv", range(20)), ("test.csv", range(20, 30)):
        rows = [f"about{1 - n % 2} w{n},about{n % 2} w{n},{'ab'[n % 2]}\n" for n in numbers]
        (cli.folder / name).write_text("text,summary,label\n" + "".join(rows))
    cli("train", "train.csv", "--text-column", "summary", "-o", "model")
    cli("train", "train.csv", "--text-column", "text", "-o", "old")
    figures = cli.json("evaluate", "test.csv", "--model", "model", "--baseline", "old")
    assert figures["accuracy"] == figures["baseline"]["accuracy"] == 1
