"""`vectorize` as a table, and `inspect --terms`."""

import csv
import math
from collections import Counter

import numpy as np
import pytest
import scipy.sparse
from scipy.stats import chi2_contingency
from terminal import screen_of

from textcat.errors import TextcatError
from textcat.io.read.source import Source
from textcat.tasks.inspect import list_terms
from textcat.tasks.vectorize import term_rows, vectorize

TEXTS = ["cat cat milk pet", "cat pet", "dog bone pet", "dog dog pet milk", "dog pet", "fish pet milk"]
LABELS = ["c", "c", "d", "d", "d", "f"]
DF = Counter(word for text in TEXTS for word in set(text.split()))


@pytest.fixture
def source(cli):
    return Source((str(cli.folder / cli.corpus("pets.jsonl", TEXTS, LABELS)),))


def test_the_table_holds_the_textbooks_weights(cli, source):
    cli("vectorize", "pets.jsonl", "--tf", "raw", "--norm", "none", "-o", "w.csv")
    with open(cli.folder / "w.csv", newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["id", "term", "count", "weight"]
    counts = {(f"d{n}", word): c for n, text in enumerate(TEXTS) for word, c in Counter(text.split()).items()}
    assert {(id, term): int(count) for id, term, count, _ in rows} == counts
    expected = [int(count) * math.log10(6 / DF[term]) for _, term, count, _ in rows]
    assert [float(row[3]) for row in rows] == pytest.approx(expected)


@pytest.mark.parametrize("representation", ["bow", "bow+lsi", "lsi"])
def test_the_table_is_the_matrix(source, representation):
    fitted = vectorize(source, {"representation": representation}, None, 0).fitted
    names = list(map(fitted.space.column_name, range(fitted.space.width)))
    rows = [row for batch in term_rows(fitted) for row in batch]
    places = [int(row[0][1:]) for row in rows], [names.index(row[1]) for row in rows]
    table = scipy.sparse.coo_array(([row[3] for row in rows], places), shape=(6, len(names)))
    assert np.array_equal(table.toarray(), fitted.space.rows(fitted.counts).to_csr().to_dense())
    assert all((count is None) == (term not in DF) for _, term, count, _ in rows)


def test_a_terminal_shows_documents_by_terms(cli, sample):
    options = ["vectorize", "--tf", "raw", "--idf", "none", "--norm", "none", "-q"]
    assert screen_of(cli, *options, stdin="cat cat dog\ndog fish\n", columns=20) == [
        "id    cat    dog",
        "1   2.000  1.000",
        "2       0  1.000",
        "",
        "id   fish",
        "1       0",
        "2   1.000",
    ]
    assert "-o FILE.tsv" in screen_of(cli, "vectorize", sample, code=2)[0]


def test_terms_come_best_first_with_their_statistics(cli, source):
    def chi2(term, label):
        table = np.zeros((2, 2))
        np.add.at(table, ([int(term in text) for text in TEXTS], [int(each == label) for each in LABELS]), 1)
        return chi2_contingency(table, correction=False).statistic if table.sum(axis=1).all() else 0

    rows = cli.rows("inspect", "pets.jsonl", "--terms", "--rank-by", "chi2")
    assert [row["term"] for row in rows] == ["dog", "cat", "fish", "milk", "bone", "pet"]
    assert [row["class"] for row in rows] == ["d", "c", "f", "f", "d", None]
    for row in rows:
        assert row["df"] == DF[row["term"]]
        assert row["idf"] == pytest.approx(math.log10(6 / row["df"]))
        assert row["score"] == pytest.approx(max(chi2(row["term"], label) for label in "cdf"))


def test_the_top_terms_are_those_that_max_features_keeps(source):
    kept = vectorize(source, {"rank_by": "ig", "max_features": 3}, None, 0).fitted.space.vocabulary.terms()
    assert sorted(row[0] for row in list_terms(source, {"rank_by": "ig"}, 0, 3)) == sorted(kept)


def test_a_matrix_lists_the_terms_of_its_corpus(cli, source):
    cli("vectorize", "pets.jsonl", "-o", "m.npz")
    matrix = Source((str(cli.folder / "m.npz"),))
    assert list_terms(matrix, {"rank_by": "ig"}, 0, None) == list_terms(source, {"rank_by": "ig"}, 0, None)


def test_without_labels_terms_have_no_class_and_no_supervised_score(cli):
    source = Source((str(cli.folder / cli.corpus("bare.jsonl", TEXTS)),))
    assert list_terms(source, {}, 0, 1) == [("pet", 6, 0, 6, None)]
    with pytest.raises(TextcatError, match="chi2 needs labels"):
        list_terms(source, {"rank_by": "chi2"}, 0, None)
