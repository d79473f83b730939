"""`knn` and the kernel SVMs, against scikit-learn and a general-purpose optimiser."""

import numpy as np
import pytest
from scipy.optimize import nnls
from scipy.sparse import csr_matrix
from scipy.spatial.distance import cdist
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import polynomial_kernel, rbf_kernel
from sklearn.neighbors import KNeighborsClassifier

from textcat.classify import kernel_svm, knn, svm
from textcat.classify import kernel_svm as kernel_dual
from textcat.classify.estimator import Training
from textcat.data.counts import Targets
from textcat.data.rows import Rows
from textcat.data.sparse import Csr
from textcat.errors import InputError
from textcat.options.classifier import ClassifierOptions
from textcat.runtime.parallel import workers


def as_rows(values):
    return Rows.of(Csr.from_scipy(csr_matrix(values)))


def training(values, labels):
    targets = Targets.of([each if isinstance(each, tuple) else (str(each),) for each in labels])
    return Training(as_rows(values), targets, [f"d{n}" for n in range(len(labels))])


@pytest.fixture(scope="module")
def halves(sample_documents):
    """Training rows, their labels and test rows. The rows differ in length, and the first class is small."""
    texts, labels = sample_documents
    values = TfidfVectorizer().fit_transform(texts).toarray()
    values *= np.random.default_rng(0).uniform(0.6, 1.6, (len(values), 1))
    return values[24::2], np.array(labels[24::2]), values[1::2]


@pytest.mark.parametrize("k", [1, 4, 9])
@pytest.mark.parametrize("vote", ["majority", "weighted"])
@pytest.mark.parametrize("similarity", ["cosine", "dice"])
def test_knn_agrees_with_scikit_learn(halves, k, vote, similarity):
    train, labels, test = halves
    metric = "cosine" if similarity == "cosine" else lambda x, y: 1 - 2 * x @ y / (x @ x + y @ y)
    weights = "uniform" if vote == "majority" else lambda distances: 1 - distances
    reference = KNeighborsClassifier(k, metric=metric, weights=weights, algorithm="brute").fit(train, labels)
    options = ClassifierOptions("knn", k=k, vote=vote, similarity=similarity)
    scores = knn.fit(training(train, labels), options, 0).scores(as_rows(test))
    np.testing.assert_allclose(scores, reference.predict_proba(test), atol=1e-5)
    np.testing.assert_array_equal(reference.classes_[scores.argmax(axis=1)], reference.predict(test))


def test_knn_votes_by_hand():
    values = np.array([[0, 0, 1, 0], [1, 1, 0, 0], [2, 1, 0, 0], [1, 0, 0, 0]])
    queries = as_rows(np.array([[1, 0, 0, 0], [0, 0, 0, 1]]))
    voters = knn.fit(training(values, "abbc"), ClassifierOptions("knn", k=50), 0)
    scores = voters.scores(queries)
    np.testing.assert_allclose(scores[0], [0, 2 / 3, 1 / 3])  # the unrelated document does not vote
    assert scores[1].argmax() == 1  # nobody votes, and b is the largest class
    assert voters.reasons(queries, np.array([1, 1]), 5) == [[("d2", 1), ("d1", 1)], []]
    balanced = knn.fit(training(values, "abbc"), ClassifierOptions("knn", class_weight="balanced"), 0)
    np.testing.assert_allclose(balanced.scores(queries)[0], [0, 4 / 9, 4 / 9])
    several = knn.fit(training(values, [("a",), ("b",), ("a", "b"), ("b", "c")]), ClassifierOptions("knn"), 0)
    np.testing.assert_allclose(several.scores(queries)[0], [1 / 3, 1, 1 / 3])


def exact_coefficients(gram, signs, costs):
    """The dual of the squared hinge is a non-negative least-squares problem."""
    root = np.linalg.cholesky(gram * np.outer(signs, signs) + np.diag(0.5 / costs))
    return signs * nnls(root.T, np.linalg.solve(root, np.ones(len(signs))))[0]


@pytest.mark.parametrize(
    "chosen",
    [
        {"kernel": "rbf"},
        {"kernel": "rbf", "gamma": 0.3, "C": 20.0, "class_weight": "balanced"},
        {"kernel": "poly"},
        {"kernel": "poly", "degree": 3, "gamma": 0.5, "C": 0.2},
    ],
)
def test_the_kernel_svm_reaches_the_optimum(halves, chosen):
    (train, labels, test), options = halves, ClassifierOptions(tolerance=1e-4, **chosen)
    gamma = options.gamma or 1 / (train**2).sum(axis=1).mean()

    def kernel(rows):
        if options.kernel == "rbf":
            return rbf_kernel(rows, train, gamma) + 1
        return polynomial_kernel(rows, train, options.degree, gamma, 1) + 1

    scores = svm.fit(training(train, labels), options, 0).scores(as_rows(test))
    for column, name in enumerate(np.unique(labels)):
        inside = labels == name
        weight = len(labels) / 5 / inside.sum() if options.class_weight == "balanced" else 1
        wanted = exact_coefficients(kernel(train), 2.0 * inside - 1, options.C * np.where(inside, weight, 1))
        np.testing.assert_allclose(scores[:, column], kernel(test) @ wanted, atol=2e-3)


def test_xor_needs_few_support_vectors_and_no_cache(monkeypatch):
    points = np.random.default_rng(0).normal(size=(1500, 2))
    points += np.sign(points) / 2
    labels = points.prod(axis=1) > 0
    given, options = training(points, labels)._replace(rows=Rows.of(points)), ClassifierOptions(kernel="rbf")
    machine = svm.fit(given, options, 0)
    assert (machine.scores(given.rows).argmax(axis=1) == labels).all()
    assert len(machine.ids) < 500
    support = points[[int(name[1:]) for name in machine.ids]]
    np.testing.assert_allclose(cdist(support, machine.gram.rows.dense).diagonal(), 0, atol=1e-6)
    monkeypatch.setattr(kernel_dual, "CACHE_BYTES", 4 * 1500 * 400)
    with workers(2):
        assert svm.fit(given, options, 0).coefficients.tobytes() == machine.coefficients.tobytes()


def test_kernel_refusals(halves, monkeypatch):
    given = training(*halves[:2])
    with pytest.raises(InputError, match=r"overflows.*--gamma"):
        svm.fit(given, ClassifierOptions(kernel="poly", gamma=1e6, degree=10), 0)
    monkeypatch.setattr(kernel_svm, "MOST_DOCUMENTS", 10)
    with pytest.raises(InputError, match=r"at most 10 documents.*--kernel linear"):
        svm.fit(given, ClassifierOptions(kernel="rbf"), 0)


METHODS = [(knn, ClassifierOptions("knn", vote="weighted")), (svm, ClassifierOptions(kernel="rbf"))]


@pytest.mark.parametrize(("method", "options"), METHODS)
def test_a_saved_model_scores_one_row_as_the_fitted_one_scores_many(halves, method, options):
    train, labels, test = halves
    fitted, rows = method.fit(training(train, labels), options, 0), as_rows(test)
    loaded = method.from_state(fitted.state(), options, rows.width, 5)
    singly = np.vstack([loaded.scores(rows.span(n, n + 1)) for n in range(len(rows))])
    assert singly.tobytes() == fitted.scores(rows).tobytes()
    assert loaded.scores(rows.span(0, 0)).shape == (0, 5)
    answers = singly.argmax(axis=1)
    for reasons, answer in zip(loaded.reasons(rows, answers, 3), answers, strict=True):
        assert {labels[int(name[1:])] for name, _ in reasons} == {np.unique(labels)[answer]}


def damaged(state):
    """Every way to cut one part short, or to push one array's numbers out of range."""
    for key, value in state.items():
        if isinstance(value, dict):
            changes = damaged(value)
        elif isinstance(value, np.ndarray):
            changes = [value[:-1]] + [value + (10**6 if value.dtype.kind == "i" else np.inf)] * bool(
                value.size
            )
        else:
            changes = [value[:-1] if isinstance(value, list) else -value]
        yield from ({**state, key: change} for change in changes)


@pytest.mark.parametrize(("method", "options"), METHODS)
def test_a_damaged_state_is_refused(halves, method, options):
    states = list(damaged(method.fit(training(*halves[:2]), options, 0).state()))
    assert len(states) > 15
    for state in states:
        with pytest.raises(InputError):
            method.from_state(state, options, halves[0].shape[1], 5)


@pytest.mark.parametrize("chosen", [["--classifier", "knn"], ["--kernel", "poly"]])
def test_explanations_name_training_documents(cli, sample, chosen):
    cli("train", sample, *chosen, "-o", "model")
    document = next((sample / "cooking").iterdir())
    (row,) = cli.rows("predict", "model", "--explain", stdin=" ".join(document.read_text().split()))
    assert row["label"] == "cooking"
    assert row["explanation"].split(", ")[0] == f"cooking/{document.name}"
