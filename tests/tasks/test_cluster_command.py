"""`textcat cluster`, as a user runs it."""

import csv
import re
from collections import Counter

import joblib
import numpy as np
import pytest
from scipy.sparse import csr_matrix, load_npz, save_npz
from sklearn.metrics import normalized_mutual_info_score, silhouette_score
from sklearn.preprocessing import normalize

from textcat.data.document import Document
from textcat.options.cluster import METHODS
from textcat.tasks import cluster as excerpts

PETS = ["cats purr softly", "cats purr loudly", "cats purr", "dogs bark loudly", "dogs bark"]


def column(rows, name):
    return [row[name] for row in rows]


@pytest.fixture(scope="module")
def saved(module_cli, sample):
    """The rows of a default run, which also leaves a model, a page and copies."""
    return module_cli.rows(
        "cluster", sample, "--save-model", "m", "--report", "r.html", "--copy-to", "sorted"
    )


def test_the_default_finds_the_five_topics(saved):
    assert list(saved[0]) == ["id", "cluster", "score", "truth"]
    sizes = Counter(column(saved, "cluster"))
    assert [name for name, _ in sorted(sizes.items(), key=lambda pair: (-pair[1], pair[0]))] == list("12345")
    assert normalized_mutual_info_score(column(saved, "truth"), column(saved, "cluster")) > 0.7


def test_scores_and_silhouette_are_those_of_the_matrix(module_cli, sample, saved):
    module_cli("vectorize", sample, "-o", "x.npz")
    assert module_cli.rows("cluster", "x.npz") == saved
    rows = load_npz(module_cli.folder / "x.npz").toarray()
    labels = np.array(column(saved, "cluster"), int) - 1
    cosines = (rows * normalize(np.eye(5)[labels].T @ rows)[labels]).sum(axis=1)
    assert column(saved, "score") == pytest.approx(cosines, abs=1e-4)
    summary = joblib.load(module_cli.folder / "m")["scorer"]["summary"]
    assert summary["silhouette"] == pytest.approx(silhouette_score(rows, labels, metric="cosine"), abs=1e-4)
    for n, cluster in enumerate(summary["clusters"]):
        assert cluster["cohesion"] == pytest.approx(cosines[labels == n].mean(), abs=1e-4)
        assert cluster["typical"][0]["id"] == saved[np.where(labels == n, cosines, 0).argmax()]["id"]


def test_the_summary_shows_whole_words_and_candidates(module_cli, sample, sample_documents, saved):
    assert module_cli("cluster", sample).err == ""
    shown = module_cli("cluster", sample, "-v").err
    words = {
        word
        for line in re.findall(r"(?:describing|distinguishing) +(.*)", shown)
        for word in line.split(", ")
    }
    assert {"telescope", "sauce", "money", "ball", "hospital"} <= words
    assert words <= set(re.findall(r"\w+", " ".join(sample_documents[0]).lower()))
    assert "Candidates for k" in shown
    assert "200 documents in 5 clusters" in shown
    assert re.findall("describing.*", module_cli("inspect", "m").out) == re.findall("describing.*", shown)
    assert "telescope" in (module_cli.folder / "r.html").read_text()


def test_a_saved_model_quotes_no_document(module_cli, sample_documents, saved):
    content = repr(joblib.load(module_cli.folder / "m")["scorer"]["summary"])
    assert not [text for text in sample_documents[0] if text[:25] in content]


def test_new_documents_join_the_saved_clusters(module_cli, saved):
    astronomy = Counter(row["cluster"] for row in saved if row["truth"] == "astronomy").most_common(1)[0][0]
    known, unknown = module_cli.rows(
        "predict", "m", "--explain", stdin="the telescope showed a galaxy\nzzzz\n"
    )
    assert known["cluster"] == astronomy
    assert "galaxy" in known["explanation"]
    assert (unknown["cluster"], unknown["score"]) == (None, 0)


def test_the_copies_can_be_trained_on(module_cli, saved):
    folders = sorted((module_cli.folder / "sorted").iterdir())
    assert all(re.fullmatch(r"\d(-\w+){3}", folder.name) for folder in folders)
    sizes = {folder.name[0]: len(list(folder.rglob("*.txt"))) for folder in folders}
    assert sizes == Counter(column(saved, "cluster"))
    module_cli("train", "sorted", "-o", "classifier")
    [answer] = module_cli.rows("predict", "classifier", stdin="fry the onions in butter\n")
    assert re.search("cook|pan|salt", answer["label"])


@pytest.mark.parametrize(
    "options",
    [
        *(("--method", method) for method in METHODS),
        ("--method", "kmeans", "--tf", "augmented", "--norm", "none"),
        ("--representation", "lsi", "--dimensions", 20),
        ("--preset", "accurate"),
    ],
)
def test_predict_repeats_the_clustering(cli, sample, options):
    table = cli("cluster", sample, "-k", 7, *options, "--save-model", "m").out
    assert cli("predict", "m", sample).out == table


def test_the_same_bytes_whatever_the_jobs(cli, sample):
    for jobs in 1, 3:
        names = "-o", f"{jobs}.tsv", "--save-model", f"{jobs}.joblib", "--report", f"{jobs}.html"
        cli("cluster", sample, "--jobs", jobs, *names, env={"PYTHONHASHSEED": str(jobs)})
    for suffix in "tsv", "joblib", "html":
        assert (cli.folder / f"1.{suffix}").read_bytes() == (cli.folder / f"3.{suffix}").read_bytes()


def test_pipes_give_what_the_shortcut_gives(cli, sample, saved):
    piped = cli.shell(f"textcat preprocess {sample} | textcat cluster").stdout
    assert [line.split("\t")[1] for line in piped.splitlines()[1:]] == column(saved, "cluster")


def test_a_reader_that_stops_early_does_not_cost_the_model(cli, sample):
    cli.shell(f"textcat cluster {sample} -k 5 --save-model m | true")
    assert "Cluster 5" in cli("inspect", "m").out


def test_a_failed_output_leaves_no_other(cli, sample):
    (cli.folder / "taken").mkdir()
    cli.fails("cluster", sample, "-k", 2, "-o", "t.tsv", "--save-model", "m", "--report", "taken")
    assert [path.name for path in cli.folder.iterdir()] == ["taken"]


def test_own_columns_are_kept(cli):
    (cli.folder / "in.csv").write_text(
        "who,text\n" + "".join(f"p{n},{text}\n" for n, text in enumerate(PETS))
    )
    cli("cluster", "in.csv", "-k", 2, "--keep-columns", "-o", "out.csv")
    rows = list(csv.DictReader((cli.folder / "out.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert list(rows[0]) == ["who", "text", "cluster", "score"]
    assert (column(rows, "text"), column(rows, "cluster")) == (PETS, list("11122"))


def test_an_empty_document_keeps_its_row_and_gets_no_cluster(cli):
    rows = cli.rows("cluster", cli.corpus("c.jsonl", ["", *PETS, "the of"]), "-k", 2, "--copy-to", "out")
    assert column(rows, "cluster") == [None, *"11122", None]
    assert rows[0]["score"] == 0
    assert len(list((cli.folder / "out").rglob("*.txt"))) == 7


def test_copies_give_fewer_clusters_and_a_warning(cli):
    done = cli("cluster", cli.corpus("c.jsonl", ["cats purr"] * 3 + ["dogs bark"] * 2), "-k", 4)
    assert [line.split("\t")[1] for line in done.out.splitlines()[1:]] == list("11122")
    assert "found 2 clusters, not 4" in done.err


@pytest.mark.parametrize("count", [1, 6])
def test_identical_documents_cannot_be_told_apart(cli, count):
    corpus = cli.corpus("c.jsonl", ["cats purr"] * count)
    assert "--idf smooth" in cli.fails("cluster", corpus)
    rows = cli.rows("cluster", corpus, "--idf", "smooth", "--report", "r.html", "--save-model", "m")
    assert column(rows, "cluster") == ["1"] * count


def test_a_plain_matrix_is_used_as_it_is(cli):
    save_npz(cli.folder / "x.npz", csr_matrix([[1, 1], [2, 1], [1, 2], [20, 20], [21, 20]]))
    assert column(cli.rows("cluster", "x.npz", "-k", 2, "--method", "kmeans", "-v"), "cluster") == list(
        "11122"
    )
    assert "need documents" in cli.fails("cluster", "x.npz", "--copy-to", "out", code=2)


@pytest.mark.parametrize(
    ("options", "code", "message"),
    [
        (("-k", 6), 1, "more clusters than documents"),
        (("-k", 0), 2, "or auto"),
        (("-k", "many"), 2, "or auto"),
        (("--linkage", "ward"), 2, "goes with agglomerative"),
        (("--save-model", "-"), 2, "standard output"),
    ],
)
def test_refusals(cli, options, code, message):
    assert message in cli.fails("cluster", cli.corpus("c.jsonl", PETS), *options, code=code)


def test_the_sample_of_texts_is_bounded_and_does_not_depend_on_the_batches(monkeypatch):
    monkeypatch.setattr(excerpts, "MOST_CHARACTERS", 20_000)
    documents, samples = [Document(str(n), (), f"text {n}") for n in range(2000)], []
    for size in 7, 2000:
        kept = excerpts.Excerpts(None)
        assert sum(map(len, kept.watch(documents[n : n + size] for n in range(0, 2000, size)))) == 2000
        samples.append(kept.texts)
    assert samples[0] == samples[1]
    assert 90 < len(samples[0]) < 200
    assert 0.4 < np.mean([n % 2 for n in samples[0]]) < 0.6


def test_two_clusterings_do_not_mix_in_one_folder(cli):
    corpus = cli.corpus("c.jsonl", PETS)
    for _ in range(2):
        cli("cluster", corpus, "-k", 2, "--copy-to", "out")
    assert "holds other clusters" in cli.fails("cluster", corpus, "-k", 5, "--copy-to", "out")
    assert len(list((cli.folder / "out").rglob("*.txt"))) == 5


def test_chinese_is_described_by_pairs_of_characters(cli):
    corpus = cli.corpus("c.jsonl", ["基金上涨", "基金下跌", "买入基金", "足球比赛", "足球联赛"])
    first = re.findall("describing +(.*)", cli("cluster", corpus, "-k", 2, "-v").err)[0].split(", ")
    assert "基金" in first
    assert "基" not in first
