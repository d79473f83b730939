"""Each representation against worked values, through the command, and against a dense formula."""

import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from scipy.stats import truncnorm

from textcat.data.counts import Counts
from textcat.data.ragged import Ragged
from textcat.data.sparse import offsets
from textcat.data.vocabulary import Strings, Vocabulary
from textcat.features.representations import base as term_vectors
from textcat.features.space import fit_space
from textcat.options.features import FeatureOptions

AS_TYPED = ("--stop-words", "none", "--stemmer", "none", "--norm", "none")
TEXTS, LABELS = ["a a b", "b c", "c d d d"], ["x", "x", "y"]

documents = st.lists(st.lists(st.integers(0, 6), min_size=1, max_size=9), min_size=2, max_size=7)


def vectorize(cli, name, texts, new, *options):
    cli(
        "vectorize",
        cli.corpus("a.jsonl", texts, LABELS),
        "--representation",
        name,
        *AS_TYPED,
        *options,
        "-o",
        "a.npz",
    )
    cli("vectorize", cli.corpus("b.jsonl", new), "--like", "a.npz", "-o", "b.npz")
    return [scipy.sparse.load_npz(cli.folder / file).toarray() for file in ("a.npz", "b.npz")]


def fit(words, name, **options):
    """The space, its rows and the dense counts of documents given as lists of word numbers."""
    order = Ragged(offsets(np.array(list(map(len, words)))), np.concatenate(words).astype(np.int32))
    width = int(order.values.max()) + 1
    vocabulary = Vocabulary.of_words(Strings.of(f"w{n}" for n in range(width)))
    ids, labels = list(map(str, range(len(words)))), [("xy"[n % 2],) for n in range(len(words))]
    counts = Counts(order.tally(width), vocabulary, ids, labels, order)
    fitted = fit_space(counts, FeatureOptions(name, **{"norm": "none", **options}), 0)
    rows = fitted.space.rows(fitted.counts).to_csr().to_dense()
    return fitted.space, rows, fitted.counts.matrix.to_dense().astype(float)


def scaled(matrix, norm=2):
    lengths = np.linalg.norm(matrix, norm, axis=1, keepdims=True)
    return matrix / np.where(lengths > 0, lengths, 1)


def damped(counts, log=np.log10):
    return (counts > 0) + log(np.maximum(counts, 1))


def tf_idf(counts):
    return damped(counts, np.log) * np.log10(len(counts) / (counts > 0).sum(axis=0))


def dor_vectors(f):
    return scaled(damped(f).T * np.log10(f.shape[1] / (f > 0).sum(axis=1)))


def tcor_vectors(f, contexts=slice(None)):
    together = ((f > 0).T @ (f > 0).astype(float))[:, contexts]
    return scaled(damped(together) * np.log10(len(together) / (together > 0).sum(axis=0)))


def csa_vectors(f):
    amounts = np.log2(1 + scaled(f, 1))
    return scaled(scaled(np.array([amounts[0::2].sum(axis=0), amounts[1::2].sum(axis=0)]), 1).T, 1)


@pytest.mark.parametrize(
    ("name", "term", "expected"),
    [
        ("dor", "b", [0.7071, 0.7071, 0]),
        ("tcor", "b", [0.8265, 0.4463, 0.3430, 0]),
        ("csa", "c", [0.4691, 0.5309]),
    ],
)
def test_a_term_has_its_worked_vector(cli, name, term, expected):
    training, new = vectorize(cli, name, TEXTS, [term])
    np.testing.assert_allclose(new, [expected], atol=1e-4)
    if name == "csa":
        np.testing.assert_allclose(training[1], [0.7346, 0.2654], atol=1e-4)


def test_lowbow_has_its_worked_histograms(cli):
    training, new = vectorize(cli, "lowbow", ["a a b"], ["a unknown a b"], "--sigma", 0.2, "--positions", 3)
    np.testing.assert_allclose(training, [[0.9991, 0.0009, 0.8014, 0.1986, 0.0956, 0.9044]], atol=1e-4)
    np.testing.assert_array_equal(new, training)


def test_lsi_has_the_singular_values_and_projects_new_documents(cli):
    training, new = vectorize(cli, "lsi", TEXTS, ["a", "b", "c", "d"])
    weighted = tf_idf(np.array([[2, 1, 0, 0], [0, 1, 1, 0], [0, 0, 1, 3]]))
    _, values, vt = np.linalg.svd(weighted, full_matrices=False)
    np.testing.assert_allclose(np.linalg.norm(training, axis=0), values, rtol=1e-5)
    np.testing.assert_allclose(abs(new), abs(vt.T) * np.log10([[3], [1.5], [1.5], [3]]), atol=1e-5)


def test_a_concept_sums_the_random_vectors_of_its_documents(cli):
    options = ("--dimensions", 50, "--nonzeros", 6)
    training, new = vectorize(cli, "concepts", TEXTS, ["a", "b", "c", "d"], *options)
    a, b, c, d = vectors = new / np.log10([[3], [1.5], [1.5], [3]])
    for index_vector in a, b - a, d:
        np.testing.assert_allclose(np.sort(abs(index_vector)), [0] * 44 + [1] * 6, atol=1e-5)
    np.testing.assert_allclose(b - a, c - d, atol=1e-5)
    weighted = tf_idf(np.array([[2, 1, 0, 0], [0, 1, 1, 0], [0, 0, 1, 3]]))
    np.testing.assert_allclose(training, weighted @ vectors, atol=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_lda_recovers_planted_topics(cli, seed):
    """The rows and columns of a 5 by 5 grid of words, so that each word is in two topics."""
    random, grid = np.random.default_rng(seed), np.arange(25).reshape(5, 5)
    topics = np.vstack([grid, grid.T])
    shares = random.dirichlet([0.2] * 10, 500)
    texts = [
        " ".join(f"w{n}" for n in topics[random.choice(10, 100, p=p), random.integers(5, size=100)])
        for p in shares
    ]
    options = ("--representation", "lda", "--dimensions", 10, "--seed", seed)
    cli("vectorize", cli.corpus("a.jsonl", texts), *options, *AS_TYPED, "-o", "a.npz")
    found = scipy.sparse.load_npz(cli.folder / "a.npz").toarray()
    np.testing.assert_allclose(found.sum(axis=1), 1, atol=1e-5)
    correlations = np.corrcoef(shares.T, found.T)[:10, 10:]
    _, matched = linear_sum_assignment(-correlations)
    assert correlations[range(10), matched].min() > 0.9
    names = cli.json("inspect", "a.npz")["terms"]
    for words, column in zip(topics, matched, strict=True):
        assert set(names[column].split(":")[1].split("/")) < {f"w{n}" for n in words}


@pytest.mark.parametrize(
    ("name", "vectors"), [("dor", dor_vectors), ("tcor", tcor_vectors), ("csa", csa_vectors)]
)
@given(words=documents)
def test_a_document_is_the_mean_of_its_terms(name, vectors, words):
    _, rows, counts = fit(words, name)
    np.testing.assert_allclose(rows, scaled(counts, 1) @ vectors(counts), atol=1e-5)


@given(documents)
def test_adapted_dor_weighs_terms_as_the_bag_does(words):
    _, rows, counts = fit(words, "dor", norm="l2")
    np.testing.assert_allclose(rows, scaled(tf_idf(counts) @ dor_vectors(counts)), atol=1e-5)


@given(documents)
def test_adapted_tcor_is_centred_and_keeps_the_commonest_terms(words):
    _, rows, counts = fit(words, "tcor", formula="adapted", dimensions=3)
    contexts = np.sort(np.argsort(-(counts > 0).sum(axis=0), kind="stable")[:3])
    unit = scaled(counts @ tcor_vectors(counts, contexts))
    np.testing.assert_allclose(rows, (unit - unit.mean(axis=0)) * unit.any(axis=1)[:, None], atol=1e-5)


def test_adapted_concepts_have_unit_terms():
    words = [[0], [1], [0, 1, 2], [1, 2]]
    _, plain, _ = fit(words, "concepts", idf="none")
    _, adapted, _ = fit(words, "concepts", idf="none", formula="adapted")
    np.testing.assert_allclose(adapted[:2], scaled(plain[:2]), atol=1e-6)


@given(documents, st.integers(2, 5), st.sampled_from([0.01, 0.2, 5]), st.booleans())
def test_lowbow_integrates_the_cut_gaussian(words, positions, sigma, adapted):
    formula = "adapted" if adapted else "plain"
    _, rows, counts = fit(words, "lowbow", positions=positions, sigma=sigma, formula=formula)
    used, mu = np.unique(np.concatenate(words)), np.linspace(0, 1, positions)[:, None]
    for row, document, weights, f in zip(rows, words, tf_idf(counts), counts, strict=True):
        edges = np.linspace(0, 1, len(document) + 1)
        masses = np.diff(truncnorm.cdf(edges, -mu / sigma, (1 - mu) / sigma, mu, sigma))
        expected = masses @ np.equal.outer(document, used)
        if adapted:
            expected *= weights * len(document) / np.maximum(f, 1)
        np.testing.assert_allclose(row, expected.ravel(), atol=1e-5)


def test_documents_past_the_dimensions_join_the_nearest_column():
    words = [[2 * (n % 3), 2 * (n % 3) + 1] for n in range(60)]
    _, rows, _ = fit(words, "dor", dimensions=20, norm="l2")
    assert rows.shape == (60, 20)
    np.testing.assert_allclose(rows[:3] @ rows[:3].T, np.eye(3), atol=1e-6)


@pytest.mark.parametrize(("norm", "power"), [("l2", 2), ("l1", 1)])
def test_bow_plus_joins_the_parts_in_the_given_shares(norm, power):
    words = [[0, 0, 1], [1, 2], [2, 3, 3, 3]]
    _, both, counts = fit(words, "bow+dor", norm=norm, mix=0.3)
    _, alone, _ = fit(words, "dor", norm=norm)
    expected = np.hstack([scaled(tf_idf(counts), power) * 0.7 ** (1 / power), alone * 0.3 ** (1 / power)])
    np.testing.assert_allclose(both, expected, atol=1e-6)


def test_the_basis_is_the_commonest_words():
    space, rows, _ = fit([[0, 1, 2], [1, 2], [2, 3], [4]], "tcor", basis_terms=2)
    assert [space.column_name(n) for n in range(space.width)] == ["near:w1", "near:w2"]
    assert not rows[3].any()


@pytest.mark.parametrize("name", ["dor", "tcor", "concepts", "lda"])
def test_a_large_corpus_is_sampled(monkeypatch, name):
    monkeypatch.setattr(term_vectors, "MOST_EVIDENCE", 60)
    space, rows, _ = fit(
        [[n % 2, 2 + n % 2] for n in range(200)], name, dimensions=40 if name != "lda" else 2, norm="l2"
    )
    assert rows[0] @ rows[2] > 0.99 > 0.5 > rows[0] @ rows[1]
    stored = space.projection.method.state()
    if name != "lda":
        assert len(stored["counts" if name == "dor" else "present"]["data"]) == 60
