"""Weights and term scores, through the command."""

import numpy as np
import pytest
from scipy.sparse import load_npz
from sklearn.feature_extraction.text import TfidfVectorizer

from textcat.data.vocabulary import Bounds
from textcat.features.weighting import balance_blocks
from textcat.options.features import FeatureOptions

AS_TYPED = ("--stop-words", "none", "--stemmer", "none")
UNSCALED = ("--idf", "none", "--norm", "none")


def vectorize(cli, texts, *options, labels=None):
    """Each document's weights by term."""
    cli("vectorize", cli.corpus("in.jsonl", texts, labels), *options, "-o", "m.npz")
    terms = cli.json("inspect", "m.npz")["terms"]
    return [dict(zip(terms, row, strict=True)) for row in load_npz(cli.folder / "m.npz").toarray()]


@pytest.mark.parametrize(
    ("options", "whale", "ship"),
    [
        (["--tf", "binary"], 1, 1),
        (["--tf", "raw"], 3, 1),
        (["--tf", "log"], 1 + np.log(3), 1),
        (["--tf", "augmented"], 1, 0.5 + 0.5 / 3),
        (["--tf", "augmented", "--tf-k", "0.2"], 1, 0.2 + 0.8 / 3),
        (
            ["--tf", "bm25"],
            3 * 2.2 / (3 + 1.2 * (0.25 + 0.75 * 4 / 2.5)),
            2.2 / (1 + 1.2 * (0.25 + 0.75 * 4 / 2.5)),
        ),
    ],
)
def test_term_frequency(cli, options, whale, ship):
    first, _ = vectorize(cli, ["whale ship whale whale", "sea"], *options, *UNSCALED)
    assert first == pytest.approx({"whale": whale, "ship": ship, "sea": 0})


def test_the_classic_embedding(cli):
    rows = vectorize(
        cli, ["Whale.", "Whale. Whale.", "Ship."], "--tf", "augmented", "--idf", "plain", "--norm", "none"
    )
    assert [row["whale"] for row in rows] == pytest.approx([0.17609, 0.17609, 0], abs=5e-6)


@pytest.mark.parametrize(("documents", "expected"), [(100, 1), (1000, 2)])
def test_plain_idf(cli, documents, expected):
    first = vectorize(
        cli, ["whale sea"] * 10 + ["sea"] * (documents - 10), "--tf", "binary", "--norm", "none"
    )[0]
    assert first == pytest.approx({"whale": expected, "sea": 0})


def test_the_boolean_check(cli):
    texts = ["Advanced topics on text mining", "Homework, reports (text)", "Graduate (Advanced)"]
    rows = vectorize(cli, [*texts, "Studying topics on text mining"], "--tf", "binary", *UNSCALED)
    assert len(rows[0]) == 8
    assert [sum(row.values()) for row in rows] == [4, 3, 2, 4]


def test_word_forms_are_one_term(cli):
    assert vectorize(cli, ["go going car cars car's"], "--tf", "raw", *UNSCALED) == [{"go": 2, "car": 3}]
    lemmas = vectorize(
        cli, ["am are is"], "--stemmer", "lemma", "--stop-words", "none", "--tf", "raw", *UNSCALED
    )
    assert lemmas == [{"be": 3}]


@pytest.mark.parametrize(
    ("options", "theirs"),
    [
        ([], {}),
        (["--norm", "l1", "--ngrams", "3"], {"norm": "l1", "ngram_range": (1, 3)}),
        (
            ["--min-df", "3", "--max-df", "0.2", "--ngrams", "2"],
            {"min_df": 3, "max_df": 0.2, "ngram_range": (1, 2)},
        ),
        (["--min-df", "0.05", "--max-df", "30"], {"min_df": 0.05, "max_df": 30}),
    ],
)
def test_agrees_with_scikit_learn(cli, sample_documents, options, theirs):
    texts = [
        "".join(c if c.isascii() and c.isalpha() else " " for c in t) for t in sample_documents[0][:60]
    ] + [""]
    ours = vectorize(cli, texts, *AS_TYPED, "--idf", "smooth", *options)
    reference = TfidfVectorizer(token_pattern=r"\w+", sublinear_tf=True, **theirs)
    expected, terms = reference.fit_transform(texts).toarray(), reference.get_feature_names_out()
    assert set(ours[0]) == set(terms)
    assert np.allclose([[row[term] for term in terms] for row in ours], expected, atol=1e-6)


# whale: A=6, B=2, C=4, D=8 for the class x
TABLE = ["whale sea"] * 6 + ["sea"] * 4 + ["whale sea"] * 2 + ["sea"] * 8, ["x"] * 10 + ["y"] * 10
SHARES = np.array([6.25, 2.25]) / 8.5


@pytest.mark.parametrize(
    ("score", "expected"),
    [
        ("df", 8), ("ig", 0.12451), ("chi2", 3.33333), ("mi", 0.58496), ("odds", 1.79176), ("bns", 1.09497),
        ("rf", 2.32193), ("entropy", np.sqrt(1 + SHARES @ np.log2(SHARES))),
    ],
)  # fmt: skip
def test_term_scores(cli, score, expected):
    rows = vectorize(cli, TABLE[0], "--weight-by", score, "--tf", "binary", *UNSCALED, labels=TABLE[1])
    assert rows[0]["whale"] == pytest.approx(expected, abs=1e-5)
    assert np.isfinite(rows[0]["sea"])


@pytest.mark.parametrize(("score", "kept"), [("df", "sea"), ("chi2", "whale"), ("ig", "whale")])
def test_max_features_keeps_the_best(cli, score, kept):
    assert list(vectorize(cli, TABLE[0], "--max-features", 1, "--rank-by", score, labels=TABLE[1])[0]) == [
        kept
    ]


def test_character_ngrams_can_be_given_their_share(cli):
    texts, options = ["whale", "ship"], ("--char-ngrams", "3", "--tf", "binary", *UNSCALED)
    rows = vectorize(cli, texts, *options, "--char-weight", 2)
    assert {"[_wh]", "[hal]", "[ip_]"} < set(rows[0])
    assert sum(w * w for row in rows for term, w in row.items() if term[0] == "[") == pytest.approx(2**2 * 2)


def test_like_uses_the_training_weights(cli):
    vectorize(cli, ["whale ship", "whale", "sea", "sea"], "--norm", "none")
    cli("vectorize", "--like", "m.npz", "-o", "new.npz", stdin="ship kraken\n")
    assert cli.json("inspect", "new.npz")["terms"] == ["whale", "ship", "sea"]
    assert np.allclose(load_npz(cli.folder / "new.npz").toarray(), [[0, np.log10(4), 0]])


def test_a_word_repeated_very_often_does_not_wrap_round(cli):
    assert vectorize(cli, ["whale " * 100_000], "--tf", "raw", *UNSCALED) == [{"whale": 100_000}]
    cli("vectorize", "m.npz", "-o", "again.npz")
    assert load_npz(cli.folder / "again.npz").data.tolist() == [100_000]


@pytest.mark.parametrize(
    ("texts", "options", "named"),
    [
        (["the", "it is"], [], "--stop-words"),
        (["whale", "ship"], ["--min-df", 2], "--min-df"),
        (["whale", "ship"], ["--min-df", 0.9], "--min-df"),
        (["whale", "whale"], ["--max-df", 1], "--max-df"),
        (["<html><p>whale</p></html>"], ["--select", "h1"], "--select"),
        (["whale", "ship"], ["--weight-by", "chi2"], "without a label"),
    ],
)
def test_a_filter_that_leaves_nothing_is_named(cli, texts, options, named):
    assert named in cli.fails("vectorize", cli.corpus("in.jsonl", texts), *options, "-o", "m.npz")


@pytest.mark.parametrize(("word_weight", "expected"), [(3, 1.5), (100, 4)])
def test_shapes_get_their_share_unless_they_hardly_vary(word_weight, expected):
    weights = np.array([word_weight, 2.0])
    balance_blocks(weights, np.array([5, 20]), Bounds(1, 1, 1, 1, 2), FeatureOptions(shape_weight=1))
    assert weights.tolist() == pytest.approx([word_weight, expected])
