"""What holds for every representation."""

import copy
import json

import numpy as np
import pytest
import scipy.sparse

from textcat.data.document import Document
from textcat.errors import InputError
from textcat.features.representations import base
from textcat.features.space import Space, fit_space
from textcat.options.features import REPRESENTATIONS, FeatureOptions
from textcat.options.text import TextOptions
from textcat.runtime.parallel import workers
from textcat.text.counting import CorpusCounter

NAMES = list(REPRESENTATIONS)


def count(texts, labels, options):
    documents = [
        Document(str(n), (label,), text) for n, (text, label) in enumerate(zip(texts, labels, strict=True))
    ]
    return CorpusCounter([documents], TextOptions(language="english"), options.ngrams, True).counts(options)


def dense(space, counts):
    return space.rows(counts).to_csr().to_dense()


@pytest.fixture(scope="module", params=[*NAMES, "bow+lsi", "bow+lowbow"])
def fitted(request, sample_documents):
    texts, labels = sample_documents
    options = FeatureOptions(request.param, dimensions=40, basis_terms=2000, ngrams=2, ngram_min_df=2)
    return fit_space(count([*texts[::2], ""], [*labels[::2], "finance"], options), options, 0)


def test_a_document_gets_the_same_vector_alone_as_in_a_batch(fitted):
    together = dense(fitted.space, fitted.counts)
    for n in 0, 17, 99:
        np.testing.assert_array_equal(dense(fitted.space, fitted.counts.take(np.array([n])))[0], together[n])


def test_rows_have_length_one_and_an_empty_one_stays_zero(fitted):
    np.testing.assert_allclose(fitted.space.rows(fitted.counts).squares(), [1] * 100 + [0], atol=1e-5)
    assert dense(fitted.space, fitted.counts.take(np.arange(0))).shape == (0, fitted.space.width)


def test_signs_are_as_declared(fitted):
    assert (dense(fitted.space, fitted.counts).min() < 0) == fitted.space.options.signed


def test_threads_and_saving_change_no_bit(fitted):
    space, expected = fitted.space, dense(fitted.space, fitted.counts)
    with workers(3):
        again = fit_space(fitted.counts, space.options, 0).space
        np.testing.assert_array_equal(dense(again, fitted.counts), expected)
    np.testing.assert_array_equal(
        dense(Space.from_state(space.state(), space.options), fitted.counts), expected
    )


def test_columns_have_distinct_names(fitted):
    names = [fitted.space.column_name(n) for n in range(fitted.space.width)]
    assert len(set(names)) == len(names)
    assert not any(name.startswith("[") for name in names)


def arrays_in(state):
    for key, value in state.items():
        if isinstance(value, dict):
            yield from arrays_in(value)
        elif isinstance(value, np.ndarray):
            yield state, key


def test_a_damaged_array_is_refused(fitted):
    state = copy.deepcopy(fitted.space.state())
    for holder, key in arrays_in(state["projection"]):
        whole = holder[key]
        for damaged in (
            whole[1:],
            whole[None],
            np.full_like(whole, np.nan if whole.dtype.kind == "f" else 10**6),
        ):
            holder[key] = damaged
            with pytest.raises(InputError):
                Space.from_state(state, fitted.space.options)
        holder[key] = whole


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("texts", [["whale"], ["whale", "whale", ""], ["whale " * 10_000, "whale ship"]])
def test_degenerate_corpora_give_finite_rows(name, texts):
    options = FeatureOptions(name)
    fitted = fit_space(count(texts, "xyx"[: len(texts)], options), options, 0)
    assert np.isfinite(dense(fitted.space, fitted.counts)).all()


def test_too_large_a_table_is_refused(monkeypatch):
    monkeypatch.setattr(base, "MOST_VALUES", 1000)
    options = FeatureOptions("concepts")
    with pytest.raises(InputError, match=r"2 terms in 1,000 dense columns.*lower --dimensions"):
        fit_space(count(["whale", "ship"], "xy", options), options, 0)


@pytest.fixture(scope="module")
def halves(module_cli, sample_documents):
    texts, labels = sample_documents
    return [module_cli.corpus(f"{n}.jsonl", texts[n::2], labels[n::2]) for n in (0, 1)]


@pytest.mark.parametrize("name", [*NAMES, "bow+csa"])
def test_the_shortcut_and_the_chain_of_files_agree(module_cli, halves, name):
    cli, (training, test), options = module_cli, halves, ("--representation", name, "--preset", "accurate")
    cli("train", training, *options, "-o", "short.joblib")
    answers = cli.rows("predict", "short.joblib", test, "--explain")
    assert np.mean([row["label"] == row["truth"] for row in answers]) > 0.7
    assert all(row["explanation"] for row in answers)
    cli("vectorize", training, *options, "-o", "training.npz")
    cli("train", "training.npz", "-o", "chain.joblib")
    assert (cli.folder / "chain.joblib").read_bytes() == (cli.folder / "short.joblib").read_bytes()


@pytest.mark.parametrize("name", ["lsi", "bow+lda", "lowbow"])
def test_cluster_and_similar_find_the_topics(cli, sample, name):
    clusters = cli("cluster", sample, "-k", 5, "--representation", name).stdout
    assert json.loads(cli("evaluate", "--json", stdin=clusters).out)["nmi"] > 0.5
    pairs = cli.rows("similar", sample, "--top", 1, "--representation", name)
    assert np.mean([row["id"].split("/")[0] == row["neighbor"].split("/")[0] for row in pairs]) > 0.6


def test_csa_is_fitted_anew_in_each_fold(cli, sample_documents):
    """Fitted on all documents, it would give random labels away."""
    labels = np.random.default_rng(0).choice(["x", "y"], 200).tolist()
    cli(
        "vectorize",
        cli.corpus("a.jsonl", sample_documents[0], labels),
        "--representation",
        "csa",
        "-o",
        "a.npz",
    )
    assert cli.json("evaluate", "a.npz", "--folds", 4)["accuracy"] < 0.65


def test_evaluate_compares_a_list(cli, sample):
    names = "bow,lowbow,lsi,bow+csa"
    result = cli.json("evaluate", sample, "--folds", 2, "--representation", names, "--dimensions", 20)
    assert len(result["comparison"]) == 4
    assert all(row["accuracy"] > 0.7 for row in result["comparison"])


@pytest.mark.parametrize("name", ["csa", "lsi", "lda"])
def test_inspect_shows_the_top_words(cli, name):
    texts, labels = ["whale krill", "whale krill whale", "ship mast", "mast ship"] * 3, list("xxyy" * 3)
    size = () if name == "csa" else ("--dimensions", 2)
    cli("vectorize", cli.corpus("a.jsonl", texts, labels), "--representation", name, *size, "-o", "a.npz")
    shown = cli("inspect", "a.npz").out
    heads = (
        ("x", "y")
        if name == "csa"
        else tuple(f"{'topic' if name == 'lda' else 'dimension'} {n}" for n in (1, 2))
    )
    lines = [line.replace(",", " ").split() for line in shown.splitlines() if line.strip().startswith(heads)]
    tops = [{*[word for word in line if word in ("whale", "krill", "ship", "mast")][:2]} for line in lines]
    assert {"whale", "krill"} in tops
    assert {"ship", "mast"} in tops


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--representation lsi --classifier nb", "negative"),
        ("--representation bow+concepts --classifier complement-nb", "negative"),
        ("--representation lsi --dimensions 2001", "at most 2,000"),
        ("--representation dor --dimensions 1000000", "20,000"),
        ("--representation csa --dimensions 5", "does nothing"),
        ("--representation lsi --sigma 1", "goes with lowbow"),
        ("--representation lsi --mix 0.5", "bow+NAME"),
        ("--representation lda --ngrams 2", "bow+lda"),
        ("--representation lsi+lda", "choose from"),
    ],
)
def test_senseless_options_are_usage_errors(cli, sample, options, cause):
    assert cause in cli.fails("train", sample, *options.split(), "-o", "m.joblib", code=2)


def test_a_signed_matrix_suits_lsi_but_no_method_of_counts(cli):
    matrix = np.array([[1.0, -2], [3, 1], [0, 1]])
    scipy.sparse.save_npz(cli.folder / "a.npz", scipy.sparse.csr_matrix(matrix))
    assert "negative" in cli.fails("vectorize", "a.npz", "--representation", "lda", "-o", "b.npz")
    cli("vectorize", "a.npz", "--representation", "lsi", "-o", "b.npz")
    rows = scipy.sparse.load_npz(cli.folder / "b.npz").toarray()
    np.testing.assert_allclose(rows @ rows.T, matrix @ matrix.T, atol=1e-5)
