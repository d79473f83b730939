"""The tests of significance against scipy, and their rate of false alarms.

As a script, this prints the rates in docs/reference/evaluation.md.
"""

from itertools import product

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats

from textcat.evaluation.evidence import Evidence
from textcat.evaluation.gates import against_baseline
from textcat.metrics.classes import Outcomes, overall_scores, very_unequal
from textcat.metrics.significance import corrected_t_test, document_differences, fold_test, sign_test

label_sets = st.lists(st.sampled_from("abcd"), unique=True, max_size=3).map(tuple)


def false_alarms(documents, folds, metric, disagreement, draws):
    """The share of p < 0.05 between two methods that are each right four times in five.

    On a share `disagreement` of the documents they answer independently, and on the rest alike. With no
    `folds`, this is the test of --baseline, which chooses its own metric.
    """
    random, alarms = np.random.default_rng(0), 0
    labels = [("a",), ("b",), ("c",)]
    for _ in range(draws):
        truth = random.choice(3, documents, p=[0.8, 0.15, 0.05])
        shared, *own = (
            truth + (random.random((3, documents)) < 0.2) * random.integers(1, 3, (3, documents))
        ) % 3
        answers = np.where(random.random(documents) < disagreement, own, shared)
        true, *given = ([labels[n] for n in each] for each in (truth, *answers))
        if folds:
            parts = [[Outcomes.of(true[n::folds], each[n::folds]) for each in given] for n in range(folds)]
            p_value = fold_test([document_differences(*part, metric) for part in parts], 1 / (folds - 1))
        else:
            new, old = Evidence("", [], true, given[0], []), Outcomes.of(true, given[1])
            p_value = against_baseline(new, old, "")["p_value"]
        alarms += p_value < 0.05
    return alarms / draws


@pytest.mark.parametrize(
    "case",
    [(60, 3, "accuracy", 0.2), (150, 2, "accuracy", 0.1), (200, 3, "macro_f1", 1), (400, 0, "macro_f1", 1)],
)
def test_equally_good_methods_differ_at_most_7_times_in_100(case):
    assert false_alarms(*case, draws=300) <= 0.07


def false_alarms_of_learners(documents, folds, draws, rows=2):
    """The share of rows with p < 0.05 against the best, where each learns from equally good features."""
    random, alarms = np.random.default_rng(0), 0
    truth, parts = np.arange(documents) % 2 * 2 - 1, np.arange(documents) // 2 % folds
    for _ in range(draws):
        features = random.normal(size=(rows, documents, 30)) + 0.2 * truth[:, None]
        right = np.zeros((rows, documents))
        for test in (parts == n for n in range(folds)):
            weights = truth[~test] @ features[:, ~test]
            right[:, test] = np.einsum("rdf,rf->rd", features[:, test], weights) * truth[test] > 0
        for gap in right - right[right.sum(axis=1).argmax()]:
            alarms += fold_test([gap[parts == n] for n in range(folds)], 1 / (folds - 1)) < 0.05
    return alarms / draws / (rows - 1)


@pytest.mark.parametrize("folds", [3, 10])
def test_equally_good_learners_differ_at_most_7_times_in_100(folds):
    assert false_alarms_of_learners(120, folds, draws=300) <= 0.07


def test_a_real_gap_is_found():
    random = np.random.default_rng(0)
    gaps = (random.random((100, 5, 400)) < 0.9).astype(float) - (random.random((100, 5, 400)) < 0.8)
    assert np.mean([fold_test(list(each), 1 / 4) < 0.05 for each in gaps]) > 0.9


def test_one_document_in_each_fold_is_no_evidence():
    one_apart = [np.eye(size)[0] for size in (67, 67, 66)]
    assert corrected_t_test(np.array([each.mean() for each in one_apart]), 1 / 2) < 0.001
    assert fold_test(one_apart, 1 / 2) == pytest.approx(0.25)


@given(st.integers(0, 300), st.integers(0, 300), st.sampled_from([1, 0.01]))
def test_the_sign_test_is_the_binomial_test_on_equal_steps(better, worse, step):
    assume(better + worse)
    expected = stats.binomtest(better, better + worse).pvalue
    assert sign_test(np.repeat([step, -step, 0], [better, worse, 7])) == pytest.approx(expected)


def test_the_sign_test_is_near_the_permutation_test_on_unequal_steps():
    differences = np.random.default_rng(0).normal(0.2, 1, 200)
    flipped = np.random.default_rng(1).choice([-1, 1], (20_000, 200)) @ differences
    exact = np.mean(abs(flipped) >= abs(differences.sum()))
    assert exact <= sign_test(differences) <= 1.6 * exact


@given(st.lists(st.tuples(st.integers(0, 50), st.integers(0, 50)), min_size=2, max_size=12))
def test_the_corrected_test_shrinks_the_paired_statistic(pairs):
    assume(len({a - b for a, b in pairs}) > 1)
    (one, other), k = np.transpose(pairs) / 50, len(pairs)
    statistic = stats.ttest_rel(one, other).statistic / np.sqrt(1 + k / (k - 1))
    assert corrected_t_test(one - other, 1 / (k - 1)) == pytest.approx(2 * stats.t.sf(abs(statistic), k - 1))


def test_equal_methods_do_not_differ():
    assert fold_test([np.zeros(5)] * 3, 0.5) == 1


@given(st.lists(st.tuples(label_sets, label_sets, label_sets), max_size=20))
def test_the_documents_share_out_the_whole_lead(rows):
    truths, ours, theirs = zip(*rows, [tuple("abcd")] * 3, strict=True)
    one, other = Outcomes.of(truths, ours), Outcomes.of(truths, theirs)
    for metric, score in overall_scores(one).items():
        differences = document_differences(one, other, metric)
        assert differences.mean() == pytest.approx(score - overall_scores(other)[metric], abs=1e-12)
        assert not differences[[a == b for a, b in zip(ours, theirs, strict=True)]].any()


@pytest.mark.parametrize(
    ("sizes", "unequal"),
    [
        ([99_900, 100], True),
        ([500, 500, 20], True),
        ([870, 130], False),
        ([100, 100, 1], False),
        ([4, 3], False),
    ],
)
def test_very_unequal_classes(sizes, unequal):
    assert very_unequal(np.array(sizes)) == unequal


if __name__ == "__main__":
    for case in product((60, 600), (2, 3, 5, 10), ("accuracy", "macro_f1"), (0.1, 1)):
        print("random errors", *case, false_alarms(*case, draws=1000))
    for documents, disagreement in product((60, 600, 2000), (0.1, 1)):
        print("baseline", documents, disagreement, false_alarms(documents, 0, "", disagreement, draws=1000))
    for case in product((60, 600), (2, 3, 5, 10)):
        print("learners", *case, [false_alarms_of_learners(*case, 2000 // rows, rows) for rows in (2, 10)])
