"""The methods, against scikit-learn and against dense formulas."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster import hierarchy
from scipy.sparse import csr_matrix
from scipy.spatial.distance import squareform
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.preprocessing import normalize

from textcat.cluster import agglomerative, assigner, mixture, search, spectral, task, topics, unequal
from textcat.cluster.geometry import measure
from textcat.cluster.graph import Neighborhoods
from textcat.cluster.layout import lay_out
from textcat.cluster.search import find_clusters
from textcat.cluster.summary import keywords
from textcat.data.rows import Rows
from textcat.data.sparse import Csr
from textcat.errors import InputError
from textcat.options.cluster import METHODS, ClusterOptions
from textcat.runtime.parallel import workers


def sparse(dense):
    return Csr.from_scipy(csr_matrix(dense))


def planted(sizes, seed=0, length=20, purity=0.6):
    """Unit rows of word counts: each topic has 40 words of its own, and all share 100."""
    random, truth = np.random.default_rng(seed), np.repeat(np.arange(len(sizes)), sizes)
    own = 100 + 40 * truth[:, None] + random.integers(40, size=(len(truth), length))
    words = np.where(random.random(own.shape) < purity, own, random.integers(100, size=own.shape))
    return normalize(np.array([np.bincount(row, minlength=100 + 40 * len(sizes)) for row in words])), truth


def find(dense, k, method="topics", seed=0, **options):
    bag = np.ones(dense.shape[1], np.float32) if dense.min() >= 0 else None
    rows = Rows.of(dense) if bag is None else Rows.of(sparse(dense))
    return find_clusters(task.Task(rows, bag, ClusterOptions(k, method, **options), seed))


@pytest.mark.parametrize("method", METHODS)
def test_planted_topics_are_found_and_numbered_by_size(method):
    rows, truth = planted([30, 80, 50, 65])
    assert find(rows, 4, method).labels.tolist() == np.array([3, 0, 2, 1])[truth].tolist()


@pytest.mark.parametrize("method", METHODS)
def test_dense_rows_with_negative_values(method):
    random, truth = np.random.default_rng(1), np.repeat([0, 1, 2], [40, 30, 20])
    rows = 3 * random.normal(size=(3, 12))[truth] + random.normal(size=(90, 12))
    assert find(rows, 3, method).labels.tolist() == truth.tolist()


@pytest.mark.parametrize("method", METHODS)
def test_threads_change_nothing(method):
    rows, _ = planted([300] * 3, purity=0.15)
    with workers(3):
        threaded = find(rows, 7, method, seed=5)
    assert np.array_equal(threaded.labels, find(rows, 7, method, seed=5).labels)
    assert threaded.labels.max() == 6


@pytest.mark.parametrize("k", [2, 3, 7, 13, 22, 45])
def test_auto_finds_the_planted_number(k):
    rows, truth = planted([45] * k, seed=k)
    found = find(rows, "auto")
    assert max(found.candidates, key=lambda each: each.score).k == k
    assert adjusted_rand_score(truth, found.labels) == 1


def test_auto_stops_at_a_clear_fall(monkeypatch):
    scores = {2: 0.5, 3: 0.49, 4: 0.4}
    monkeypatch.setattr(search, "_score", lambda graph, labels, k, seed: scores.get(k, 0.9))
    found = find(planted([60] * 3)[0], "auto")
    assert [(each.k, each.score) for each in found.candidates] == list(scores.items())


@pytest.mark.parametrize("seed", range(3))
def test_a_large_topic_of_several_stories_stays_whole(seed):
    rows, stories = planted([250, 250, 250, 250, 90, 45, 30], seed, purity=0.4)
    truth = (stories - 3).clip(0)
    themes = np.random.default_rng(seed).poisson(0.1, (len(rows), 240)) * np.eye(4).repeat(60, axis=1)[truth]
    labels = find(normalize(np.hstack([rows, themes / 5])), 4, seed=seed).labels
    assert adjusted_rand_score(truth, labels) > 0.95


@pytest.mark.parametrize(("purity", "dominant"), [(0.6, True), (0.05, False)])
def test_a_large_cluster_is_a_topic_only_if_it_stands_out(purity, dominant):
    rows, truth = planted([300, 40, 30], purity=purity)
    assert unequal.has_dominant_topic(sparse(normalize(rows, "l1")), truth, 3) == dominant


@given(st.integers(0, 999), st.integers(1, 6))
def test_merging_pieces_is_average_linkage_on_their_rows(seed, k):
    random = np.random.default_rng(seed)
    means, sizes = normalize(random.random((8, 5))), random.integers(1, 5, 8)
    rows, sums = np.repeat(means, sizes, axis=0), means * sizes[:, None]
    tree = hierarchy.linkage(squareform((1 - rows @ rows.T).clip(0), checks=False), "average")
    merged = np.repeat(unequal.average_linkage(sums @ sums.T, sizes, k), sizes)
    assert adjusted_rand_score(hierarchy.fcluster(tree, k, "maxclust"), merged) == 1


def test_words_and_vectors_each_tell_what_the_other_cannot():
    words, halves = planted([200, 200])
    sides = np.arange(400) % 2
    vectors = normalize(np.eye(16)[sides] + np.random.default_rng(0).normal(0, 0.15, (400, 16)))
    rows = Rows(sparse(words * 0.75), np.float32(vectors * 0.66))
    found = find_clusters(task.Task(rows, np.ones(words.shape[1], np.float32), ClusterOptions(4), 0))
    assert adjusted_rand_score(2 * halves + sides, found.labels) > 0.98


def test_held_out_cosines_are_those_to_centres_without_the_document():
    random = np.random.default_rng(0)
    vectors, shares = random.normal(size=(12, 5)), random.dirichlet([1, 1, 1], 12)
    shares[shares < 0.1] = 0
    cosines = topics.held_out_cosines(np.float32(vectors), sparse(shares))
    for n in range(12):
        centres = normalize(np.delete(shares, n, 0).T @ np.delete(vectors, n, 0))
        assert cosines[n] == pytest.approx(centres @ vectors[n], abs=1e-4)


def test_agglomerative_is_not_misled_by_outliers_by_default():
    rows, truth = planted([100, 100, 100])
    rows = np.block([[rows, np.zeros((300, 3))], [np.zeros((3, rows.shape[1])), np.eye(3)]])
    assert adjusted_rand_score(truth, find(rows, 3, "agglomerative").labels[:300]) == 1


@pytest.mark.parametrize("seed", range(6))
def test_kmeans_is_as_good_as_scikit_learn(seed):
    random = np.random.default_rng(seed)
    rows = random.random((40, 9)) * random.integers(1, 6, (40, 1)) * (random.random((40, 9)) < 0.7)
    labels = find(rows, 4, "kmeans", seed).labels
    means = np.array([rows[labels == n].mean(axis=0) for n in range(4)])
    distances = np.square(rows[:, None] - means).sum(axis=2)
    assert np.array_equal(distances.argmin(axis=1), labels)
    assert distances.min(axis=1).sum() <= KMeans(4, n_init=50, random_state=0).fit(rows).inertia_ * (1 + 1e-6)


@pytest.mark.parametrize("method", ["spherical", "bisect"])
def test_each_row_is_nearest_to_its_own_direction(method):
    rows, _ = planted([60] * 4, purity=0.1)
    rows = normalize(np.hstack([rows, np.eye(240) / 2]))  # each document has a word to itself
    labels = find(rows, 5, method).labels
    centres = normalize(np.array([rows[labels == n].sum(axis=0) for n in range(5)]))
    assert np.array_equal((rows @ centres.T).argmax(axis=1), labels)


@pytest.mark.parametrize(("linkage", "metric"), [("average", "cosine"), ("ward", "euclidean")])
@pytest.mark.parametrize("k", [2, 5, 17])
def test_agglomerative_agrees_with_scikit_learn(linkage, metric, k):
    random = np.random.default_rng(k)
    rows = random.random((150, 30)) * (random.random((150, 30)) < 0.4)
    reference = AgglomerativeClustering(k, linkage=linkage, metric=metric).fit_predict(rows)
    assert adjusted_rand_score(reference, find(rows, k, "agglomerative", linkage=linkage).labels) == 1


def test_agglomerative_refuses_what_would_not_fit(monkeypatch):
    monkeypatch.setattr(agglomerative, "_memory", lambda: 100_000)
    with pytest.raises(InputError, match=r"200 documents.*--method topics"):
        find(planted([100, 100])[0], 2, "agglomerative")


@pytest.mark.parametrize("method", ["topics", "spectral", "spherical", "kmeans"])
def test_a_corpus_beyond_every_sample(method, monkeypatch):
    for module, name in (
        (task, "GRAPH_DOCUMENTS"),
        (spectral, "GRAPH_DOCUMENTS"),
        (spectral, "MOST_DOCUMENTS"),
    ):
        monkeypatch.setattr(module, name, 150)
    monkeypatch.setattr(topics, "MOST_DOCUMENTS", 400)
    monkeypatch.setattr(assigner, "MOST_WEIGHTS", 3 * 210)
    rows, truth = planted([400, 300, 200])
    assert adjusted_rand_score(truth, find(rows, 3, method).labels) > 0.99


def test_many_copies_of_one_document_do_not_become_a_topic():
    rows, truth = planted([100, 100, 100])
    labels = find(np.vstack([rows, np.tile(rows[0], (80, 1))]), 3).labels
    assert adjusted_rand_score([*truth, *[0] * 80], labels) == 1


@given(
    st.lists(st.lists(st.integers(0, 2), min_size=4, max_size=4).filter(any), min_size=1, max_size=25),
    st.sampled_from(list(METHODS)),
    st.integers(1, 6) | st.just("auto"),
)
def test_any_small_corpus_gets_a_sound_result(counts, method, k):
    rows = normalize(np.array(counts, float))
    found = find(rows, k, method)
    sizes = np.bincount(found.labels)
    assert sizes.min() > 0
    assert sizes.tolist() == sorted(sizes, reverse=True)
    assert k == "auto" or len(sizes) == min(k, len(np.unique(rows.round(5), axis=0)))
    assert len({(tuple(row), label) for row, label in zip(counts, found.labels, strict=True)}) == len(
        set(map(tuple, counts))
    )
    if found.assigner is not None:
        assert np.array_equal(found.assigner.assign(Rows.of(sparse(rows))), found.labels)


def test_the_iterated_eigenvalues_are_those_of_the_dense_matrix():
    rows, _ = planted([150] * 6, purity=0.4)
    graph = Neighborhoods.of(Rows.of(sparse(rows)), np.arange(900), 0).graph(15)
    edges = graph.edges.to_dense().astype(float)
    assert np.allclose(edges, edges.T)
    matrix = edges / np.sqrt(np.outer(edges.sum(axis=0), edges.sum(axis=0)))
    values, vectors = graph.spectrum(12, 0)
    assert values == pytest.approx(np.linalg.eigvalsh(matrix)[::-1][1:13], abs=5e-3)
    assert np.abs(matrix @ vectors[:, :5] - vectors[:, :5] * values[:5]).max() < 1e-3


def test_held_out_scores_are_those_of_a_fit_without_the_document():
    rows, _ = planted([8, 8])
    shares = np.random.default_rng(0).dirichlet([1, 1, 1], 16)
    model = mixture.Mixture.of(sparse(rows[:, rows.any(axis=0)]))
    words, scores = model.words.to_dense().astype(float), model.held_out_scores(sparse(shares))
    for n in range(16):
        counts = np.delete(words, n, 0).T @ np.delete(shares, n, 0) + model.floor[:, None]
        assert scores[n] == pytest.approx(words[n] @ np.log(counts / counts.sum(axis=0)), abs=1e-3)


@given(st.integers(0, 1000), st.integers(2, 9), st.booleans())
def test_silhouette_and_cosines_agree_with_the_references(seed, k, unit_first):
    random = np.random.default_rng(seed)
    rows = random.normal(size=(20, 8)) * random.integers(1, 4, (20, 1))
    labels = np.concatenate([np.arange(k), random.integers(k, size=20 - k)])
    geometry = measure(Rows(sparse(rows[:, :5]), np.float32(rows[:, 5:])), labels, unit_first=unit_first)
    assert geometry.silhouette == pytest.approx(silhouette_score(rows, labels, metric="cosine"), abs=1e-4)
    centres = normalize(np.eye(k)[labels].T @ (normalize(rows) if unit_first else rows))
    assert geometry.cosines == pytest.approx((normalize(rows) * centres[labels]).sum(axis=1), abs=1e-5)


def test_a_shared_word_describes_but_does_not_distinguish():
    bag = sparse(np.array([[3, 1, 0, 9], [3, 2, 0, 9], [3, 0, 1, 9], [3, 0, 2, 9], [0, 0, 0, 0]]))
    first, second = keywords(bag, np.array([0, 0, 1, 1, -1]), 3, 5)
    assert (first.describing, first.distinguishing) == ([0, 1], [1])
    assert (second.describing, second.distinguishing) == ([0, 2], [2])


def test_clusters_lie_apart_on_the_map():
    rows, truth = planted([80] * 6, purity=0.3)
    assert silhouette_score(lay_out(Rows.of(sparse(rows)), truth, 0), truth) > 0.5


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("k", [3, "auto"])
def test_documents_that_share_no_word(method, k):
    assert find(np.eye(650), k, method).labels.max() + 1 == (2 if k == "auto" else k)
