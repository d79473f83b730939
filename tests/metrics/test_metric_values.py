"""The metrics against scikit-learn, scipy and brute force."""

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as sk
from sklearn.calibration import calibration_curve

from textcat.metrics.classes import Contingency, Outcomes, Pairs, confusion, document_f1, overall_scores
from textcat.metrics.clusters import cluster_scores
from textcat.metrics.confidence import precision_curve, reliability
from textcat.metrics.intervals import intervals, macro_f1_without_each, micro_f1_without_each, wilson

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

label_sets = st.lists(st.sampled_from("abcde"), unique=True, max_size=4).map(tuple)
single = st.lists(st.tuples(st.sampled_from("abcd"), st.sampled_from([*"bcde", ""])), min_size=1, max_size=40)
multi = st.lists(st.tuples(label_sets, label_sets), min_size=2, max_size=30)
scored = st.lists(st.tuples(st.booleans(), st.floats(0, 1) | st.floats(0.9, 0.9005)), min_size=1, max_size=50)


def outcomes_of(truths, answers):
    return Outcomes.of([(each,) for each in truths], [(each,) if each else () for each in answers])


def assert_scores_agree(outcomes, truths, answers, **labels):
    scores, per_class = overall_scores(outcomes), Contingency.of(outcomes).scores()
    assert scores["accuracy"] == pytest.approx(sk.accuracy_score(truths, answers))
    for how in "micro", "macro", None:
        expected = sk.precision_recall_fscore_support(truths, answers, average=how, zero_division=0, **labels)
        for name, value in zip(("precision", "recall", "f1"), expected, strict=False):
            assert (scores[f"{how}_{name}"] if how else per_class[name]) == pytest.approx(value)


@given(single)
def test_one_label_with_abstentions(pairs):
    truths, answers = map(list, zip(*pairs, strict=True))
    outcomes, classes = outcomes_of(truths, answers), sorted({*truths, *answers} - {""})
    assert outcomes.classes == classes
    assert_scores_agree(outcomes, truths, answers, labels=classes)
    assert overall_scores(outcomes)["coverage"] == pytest.approx(np.mean([bool(each) for each in answers]))
    matrix, cells = np.zeros((len(classes), len(classes)), int), confusion(outcomes)
    matrix[cells.rows, cells.columns] = cells.counts
    assert matrix.tolist() == sk.confusion_matrix(truths, answers, labels=classes).tolist()


@given(multi)
def test_several_labels(pairs):
    outcomes = Outcomes.of(*zip(*pairs, strict=True))
    classes = outcomes.classes
    assume(len(classes) > 1)
    truths, answers = (np.array([[c in pair[side] for c in classes] for pair in pairs]) for side in (0, 1))
    assert_scores_agree(outcomes, truths, answers)
    first_right = np.mean([bool(answer) and answer[0] in truth for truth, answer in pairs])
    assert overall_scores(outcomes)["precision_at_1"] == pytest.approx(first_right)
    by_document = sk.f1_score(truths, answers, average="samples", zero_division=1)
    assert document_f1(outcomes).mean() == pytest.approx(by_document)
    cells = Contingency.of(outcomes).cells(len(pairs))
    found = np.transpose([cells[name] for name in ("tn", "fp", "fn", "tp")])
    assert found.tolist() == sk.multilabel_confusion_matrix(truths, answers).reshape(-1, 4).tolist()
    expected = (truths & ~answers).T.astype(int) @ (answers & ~truths) + np.diag(
        (truths & answers).sum(axis=0)
    )
    rows, columns, counts = confusion(outcomes)
    assert (counts == expected[rows, columns]).all()
    assert counts.sum() == expected.sum()


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 3)), min_size=1, max_size=60))
def test_cluster_scores(pairs):
    clusters, classes = np.transpose(pairs)
    scores, table = (
        cluster_scores(Pairs.of(clusters, classes)),
        sk.cluster.contingency_matrix(clusters, classes),
    )
    assert scores["nmi"] == pytest.approx(sk.normalized_mutual_info_score(classes, clusters), abs=1e-9)
    assert scores["ari"] == pytest.approx(sk.adjusted_rand_score(classes, clusters))
    assert scores["purity"] == pytest.approx(table.max(axis=1).sum() / len(pairs))
    entropies = stats.entropy(table, base=max(2, table.shape[1]), axis=1)
    assert scores["entropy"] == pytest.approx(np.average(entropies, weights=table.sum(axis=1)), abs=1e-9)


def test_ari_does_not_overflow():
    clusters = np.arange(400_000) % 2
    classes = np.where(np.arange(400_000) < 300_000, clusters, 0)
    assert cluster_scores(Pairs.of(clusters, classes))["ari"] == pytest.approx(
        sk.adjusted_rand_score(classes, clusters)
    )


@given(st.integers(0, 300), st.integers(0, 300))
def test_wilson(better, worse):
    assume(better + worse)
    reference = stats.binomtest(better, better + worse)
    expected = tuple(reference.proportion_ci(method="wilson"))
    assert wilson(better / (better + worse), better + worse) == pytest.approx(expected, abs=1e-9)


@given(multi)
def test_the_jackknife_equals_leaving_each_document_out(pairs):
    outcomes = Outcomes.of(*zip(*pairs, strict=True))
    assume(outcomes.classes)
    for n in range(len(pairs)):
        rest = Outcomes.of(*zip(*pairs[:n], *pairs[n + 1 :], strict=True))
        scores, kept = overall_scores(rest), len(rest.classes) / len(outcomes.classes)
        assert micro_f1_without_each(outcomes)[n] == pytest.approx(scores["micro_f1"])
        assert macro_f1_without_each(outcomes)[n] == pytest.approx(scores["macro_f1"] * kept, abs=1e-12)


def test_intervals_hold_the_true_figure_about_19_times_in_20():
    random, names = np.random.default_rng(0), np.array(list("abcd"))

    def draw(size):
        truths = random.choice(4, size, p=[0.55, 0.25, 0.15, 0.05])
        answers = np.where(random.random(size) < 0.75, truths, random.choice(4, size))
        return outcomes_of(names[truths].tolist(), names[answers].tolist())

    population = overall_scores(draw(200_000))
    found = [intervals(each, overall_scores(each)) for each in (draw(300) for _ in range(600))]
    for name in "accuracy", "micro_f1", "macro_f1":
        assert 0.92 < np.mean([each[name][0] <= population[name] <= each[name][1] for each in found]) < 0.98


@given(scored, st.sampled_from([0.2, 0.5, 0.7]))
def test_a_cut_from_rounded_scores_holds_for_the_exact_ones_and_is_the_widest(pairs, target):
    right, exact = map(np.array, zip(*pairs, strict=True))
    assume((abs(exact * 10_000 % 1 - 0.5) > 1e-6).all())
    rounded = exact.round(4)
    outcomes = outcomes_of("a" * len(right), ["ba"[n] for n in right.tolist()])
    cut = precision_curve(outcomes, rounded).advice(target)
    parts = [right[rounded >= limit] for limit in rounded]
    sizes = [len(each) for each in parts if wilson(each.mean(), len(each))[0] >= target]
    assert cut.documents == max(sizes, default=0)
    for scores in (exact, rounded) if sizes else ():
        kept = scores >= cut.min_score
        assert (kept.mean(), right[kept].mean()) == pytest.approx((cut.coverage, cut.precision))


@given(scored)
def test_calibration(pairs):
    right, scores = map(np.array, zip(*pairs, strict=True))
    bins = reliability(outcomes_of("a" * len(right), ["ba"[n] for n in right.tolist()]), scores)
    shares, means = calibration_curve(right, scores.round(4), pos_label=True, n_bins=15)
    assert bins.right == pytest.approx(shares)
    assert bins.scores == pytest.approx(means)
    assert bins.error == pytest.approx(np.average(abs(shares - means), weights=bins.counts))
