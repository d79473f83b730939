"""The search, the graph and the matcher, against dense formulas."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from textcat.data.rows import Rows
from textcat.data.sparse import Csr
from textcat.errors import InputError
from textcat.numeric.neighbors import graph, prefixes, products
from textcat.numeric.neighbors.graph import neighbor_graph
from textcat.numeric.neighbors.matches import Matcher
from textcat.numeric.neighbors.search import Search, highest, nearest
from textcat.runtime.parallel import workers

MEASURES = ["cosine", "dice", "euclidean"]


def as_rows(values, dense=0):
    cut = values.shape[1] - dense
    return Rows(
        Csr.from_scipy(csr_matrix(values[:, :cut])), np.ascontiguousarray(values[:, cut:], np.float32)
    )


def zipf(seed, size, width=300, dense=0):
    """Small whole numbers, so that products are exact, in frequent and in rare columns."""
    random = np.random.default_rng(seed)
    sparse = random.integers(1, 4, (size, width)) * (
        random.random((size, width)) < 0.8 / np.arange(1, width + 1)
    )
    return np.hstack([sparse, random.integers(-2, 3, (size, dense))]).astype(float)


def brute(queries, corpus, measure):
    if measure == "euclidean":
        return cdist(queries, corpus)
    ours, theirs = (queries**2).sum(axis=1)[:, None], (corpus**2).sum(axis=1)
    scale = np.sqrt(ours * theirs) if measure == "cosine" else (ours + theirs) / 2
    return queries @ corpus.T / np.maximum(scale, 1e-9)


@given(
    st.integers(1, 700), st.integers(1, 40), st.sampled_from(MEASURES), st.sampled_from([0, 3]), st.booleans()
)
def test_nearest_is_brute_force(size, k, measure, dense, within):
    corpus = zipf(size, size, dense=dense)
    queries = corpus if within else zipf(k, 30, dense=dense)
    indices, scores = nearest(as_rows(corpus, dense), None if within else as_rows(queries, dense), k, measure)
    sign = 1 if measure == "euclidean" else -1
    costs = sign * brute(queries, corpus, measure)
    if within:
        np.fill_diagonal(costs, np.inf)
    real = min(k, size - within)
    best = np.argsort(costs, axis=1, kind="stable")[:, :real]
    assert (indices[:, real:] == -1).all() and (scores[:, real:] == 0).all()
    for chosen in best, indices[:, :real]:
        np.testing.assert_allclose(sign * scores[:, :real], np.take_along_axis(costs, chosen, 1), atol=1e-5)
    if measure != "cosine":  # exact arithmetic, so ties are ties
        np.testing.assert_array_equal(indices[:, :real], best)


@given(st.integers(1, 3000), st.integers(1, 300), st.integers(1, 1000))
def test_highest_breaks_ties_to_the_left(width, k, levels):
    table = np.random.default_rng(width).integers(-1, levels, (3, width)).astype(np.float32)
    table[table < 0] = -np.inf
    for row, found in zip(table, highest(table, k).indices, strict=True):
        wanted = [n for n in np.argsort(-row, kind="stable")[:k] if row[n] >= 0]
        assert found.tolist() == wanted + [-1] * (k - len(wanted))


@pytest.mark.parametrize("measure", MEASURES)
def test_no_bit_depends_on_the_batch_or_the_threads(measure):
    values = zipf(0, 1300, dense=21) * np.random.default_rng(0).random((1300, 321))
    search, queries = Search(as_rows(values[:700], 21), measure), as_rows(values[700:], 21)
    with workers(3):
        together = search.nearest(queries, 7)
    for n in range(0, 600, 13):
        alone = search.nearest(queries.span(n, n + 1), 7)
        assert alone.indices.tobytes() == together.indices[n].tobytes()
        assert alone.scores.tobytes() == together.scores[n].tobytes()


def test_frequent_columns_past_the_panels_budget_still_count(monkeypatch):
    values = zipf(1, 200)
    wanted = nearest(as_rows(values), None, 5, "dice")
    monkeypatch.setattr(products, "_PANEL_CELLS", 400)
    np.testing.assert_array_equal(nearest(as_rows(values), None, 5, "dice"), wanted)


def test_no_rows_no_queries_and_other_columns():
    rows = as_rows(zipf(0, 3))
    assert nearest(rows.span(0, 0), rows, 2).indices.tolist() == [[-1, -1]] * 3
    assert nearest(rows, rows.span(0, 0), 2).indices.shape == (0, 2)
    assert nearest(rows, None, 0).indices.shape == (3, 0)
    with pytest.raises(InputError, match="other columns"):
        nearest(rows, as_rows(zipf(0, 3, width=400)), 1)


@pytest.mark.parametrize("dense", [0, 10, 310])
def test_the_approximate_graph_finds_most_neighbours(monkeypatch, dense):
    values = zipf(2, 5000, width=310) * np.log(np.arange(2, 312))
    values[7] = 0
    rows = as_rows(values, dense)
    exact = neighbor_graph(rows, 10, 0)
    monkeypatch.setattr(graph, "EXACT_UP_TO", 0)
    indices, scores = neighbor_graph(rows, 10, 0)
    assert (scores >= exact.scores[:, -1:] - 1e-6).mean() > 0.9
    assert (indices[7] == -1).all() and (exact.indices[7] == -1).all() and 7 not in indices
    assert (indices != np.arange(5000)[:, None]).all()
    cosines = np.take_along_axis(brute(values[:200], values, "cosine"), indices[:200], 1)
    np.testing.assert_allclose(scores[:200], np.where(indices[:200] < 0, 0, cosines), atol=1e-5)
    with workers(2):
        np.testing.assert_array_equal(neighbor_graph(rows, 10, 0).indices, indices)


@given(st.integers(1, 1200), st.sampled_from([("cosine", 0.8), ("dice", 0.75), ("euclidean", 2.0)]))
def test_matches_and_components_are_those_of_the_full_table(size, measure_and_limit):
    (measure, limit), values = measure_and_limit, zipf(size, size, dense=2)
    table = brute(values, values, measure).astype(np.float32)
    near = table <= limit if measure == "euclidean" else table >= np.float32(limit)
    np.fill_diagonal(near, False)
    matcher, found = Matcher(as_rows(values, 2), measure, limit), np.zeros_like(near)
    for queries, rows, scores in matcher.matches(None, None):
        found[queries, rows] = True
        np.testing.assert_array_equal(scores, table[queries, rows])
    np.testing.assert_array_equal(found, near)
    sets = connected_components(near)[1]
    np.testing.assert_array_equal(matcher.components(), np.unique(sets, return_index=True)[1][sets])


@given(st.integers(1, 300), st.sampled_from(MEASURES), st.floats(0.3, 0.95), st.booleans())
def test_prefix_filtering_loses_no_component(size, measure, limit, signed):
    values = zipf(size, size) * (
        np.random.default_rng(size).choice([-1, 1, 1, 1], (size, 1)) if signed else 1
    )
    rows = as_rows(values[values.any(axis=1)])
    matcher = Matcher(rows.unit() if measure == "euclidean" else rows, measure, limit)
    expected = matcher.components()
    with pytest.MonkeyPatch.context() as patch:
        for name, value in ("FEWEST_ROWS", 1), ("PAIR_COST", 0), ("_PAIRS_PER_BLOCK", 500):
            patch.setattr(prefixes, name, value)
        np.testing.assert_array_equal(matcher.components(), expected)


@pytest.mark.parametrize(("measure", "limit"), [("cosine", 1), ("dice", 1), ("euclidean", 0)])
def test_long_copies_match_exactly(measure, limit):
    values = np.tile(np.random.default_rng(0).random((20, 500)) * 1000, (2, 1))
    (found,) = Matcher(as_rows(values), measure, limit).matches(None, None)
    assert found.rows.tolist() == [*range(20, 40), *range(20)]
    assert (found.scores == limit).all()
