"""The estimators: in scikit-learn's tools, beside the commands, and with every type of label."""

import enum
import importlib
import inspect
import pickle
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from encoder_helpers import make_encoder, topic_texts
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn import config_context
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import accuracy_score, adjusted_rand_score
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict, cross_val_score, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_html_repr

import textcat
from textcat import TextClassifier, TextClusterer, TextVectorizer
from textcat.cli.common import Declared

WORDS = ["whale ocean wave", "butter garlic oven", "striker goal match"]
TEXTS = [f"{WORDS[n % 3]} {WORDS[n % 3].split()[n // 3 % 3]} filler{n}" for n in range(18)]
NUMBERS = np.arange(18) % 3
MIXED = [f"{WORDS[n % 3]} {WORDS[n // 3 % 3]}" for n in range(27)]
MATRIX = np.array([[words in text for words in WORDS] for text in MIXED], np.int8)
Colour = enum.Enum("Colour", "RED GREEN BLUE")


def quick(**options):
    return TextClassifier(preset="textbook", jobs=1, **options)


def test_the_estimators_do_what_the_commands_do(cli, sample_documents):
    texts, labels = (each[::3] for each in sample_documents)
    pd.DataFrame({"text": texts, "label": labels}).to_csv(cli.folder / "in.csv", index=False)
    cli.shell("""
        textcat train in.csv --classifier logistic -o classes
        textcat predict classes in.csv --all-scores --explain -o answers.csv
        textcat vectorize in.csv --ngrams 2 -o matrix.npz
        textcat cluster in.csv -k 4 --save-model clusters -o clusters.csv
    """)
    classifier, answers = TextClassifier(classifier="logistic"), pd.read_csv(cli.folder / "answers.csv")
    classifier.fit(texts, labels).model_.save(cli.folder / "ours")
    assert (cli.folder / "ours").read_bytes() == (cli.folder / "classes").read_bytes()
    assert classifier.predict(texts).tolist() == answers["label"].tolist()
    assert classifier.predict_proba(texts) == pytest.approx(answers.iloc[:, -len(set(labels)) :], abs=1e-3)
    assert classifier.model_.explain(texts) == answers["explanation"].tolist()

    vectorizer, matrix = TextVectorizer(ngrams=2), sparse.load_npz(cli.folder / "matrix.npz").toarray()
    assert (vectorizer.fit_transform(texts).toarray() == matrix).all()
    assert vectorizer.transform(texts).toarray() == pytest.approx(matrix, abs=1e-6)

    clusterer, clusters = TextClusterer(k=4).fit(texts), pd.read_csv(cli.folder / "clusters.csv")
    clusterer.model_.save(cli.folder / "ours")
    assert (cli.folder / "ours").read_bytes() == (cli.folder / "clusters").read_bytes()
    assert (clusterer.labels_ + 1).tolist() == clusters["cluster"].tolist()
    assert clusterer.transform(texts)[range(len(texts)), clusterer.labels_] == pytest.approx(
        clusters["score"], abs=1e-3
    )


def test_the_vectorizer_can_give_scikit_learns_weights():
    texts = [" ".join(TEXTS[n].split()[:4] + WORDS[n % 2].split()[:1]) for n in range(18)]
    ours, theirs = TextVectorizer(stemmer="none", tf="raw", idf="smooth"), TfidfVectorizer()
    matrix, expected = ours.fit_transform(texts).toarray(), theirs.fit_transform(texts).toarray()
    order = np.argsort(ours.get_feature_names_out())
    assert ours.get_feature_names_out()[order].tolist() == theirs.get_feature_names_out().tolist()
    assert matrix[:, order] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("labels", "dtype"),
    [
        ([10, 9, -1], np.int64),
        (np.array([10, 9, 200], np.uint8), np.uint8),
        ([np.int16(10), np.int16(9), np.int16(0)], np.int16),
        (np.array([10, 9, 1], np.float32), np.float32),
        ([True, False, False], bool),
        (["10", "9", "true"], object),
        (np.array(["sea", "food", "sport"]), "U5"),
        (pd.Series(["sea", "food", "sport"], index=[7, 3, 5]), object),
        (pd.Series([10, 9, 1], dtype="Int64"), np.int64),
        (pd.Series([True, False, False], dtype="boolean"), bool),
        (pd.Categorical([10, 9, 1], categories=[9, 10, 1, 5]), np.int64),
        (pd.Series(["sea", "food", "sport"], dtype="category"), object),
    ],
)
def test_labels_keep_their_type(labels, dtype):
    y = [labels[n] for n in NUMBERS] if isinstance(labels, list) else labels.take(NUMBERS)
    fitted = quick().fit(TEXTS, y)
    assert fitted.classes_.tolist() == sorted(set(labels))
    assert fitted.predict(WORDS).tolist() == list(labels)
    assert fitted.classes_.dtype == fitted.predict(WORDS).dtype == fitted.predict([]).dtype == dtype
    assert fitted.classes_[fitted.predict_proba(WORDS).argmax(axis=1)].tolist() == list(labels)


@pytest.mark.parametrize("labels", [list(Colour), [1, "one", 2]])
def test_labels_that_have_no_order(labels):
    assert quick().fit(TEXTS, (labels[n] for n in NUMBERS)).predict(WORDS).tolist() == labels


@settings(max_examples=15)
@given(st.lists(st.integers(-(2**63), 2**63 - 1), min_size=3, max_size=3, unique=True))
def test_any_whole_numbers_come_back(labels):
    fitted = quick().fit(TEXTS, np.array(labels)[NUMBERS])
    assert fitted.predict(WORDS).tolist() == labels
    assert fitted.predict_proba(WORDS).argmax(axis=1).tolist() == np.argsort(np.argsort(labels)).tolist()


@pytest.mark.parametrize("form", [tuple, iter, np.array, pd.Series, pd.DataFrame, lambda x: np.c_[x]])
def test_texts_and_labels_come_in_any_column(form):
    assert quick().fit(form(TEXTS), form(NUMBERS.tolist())).predict(form(WORDS)).tolist() == [0, 1, 2]


@pytest.mark.parametrize("form", [np.array, np.ndarray.tolist, sparse.csc_array, pd.DataFrame])
def test_a_matrix_of_labels_comes_back_as_one(form):
    wide = np.c_[np.zeros((27, 9), np.int8), MATRIX]  # unused columns, and "10" sorts before "9"
    fitted = quick().fit(MIXED, form(wide))
    predicted = fitted.predict(MIXED)
    assert sparse.issparse(predicted) == (form is sparse.csc_array)
    assert (sparse.csr_array(predicted).toarray() == wide).all()
    assert fitted.classes_.tolist() == list(range(12))
    assert ((fitted.predict_proba(MIXED) > 0.5) == wide).all()
    assert fitted.score(MIXED, form(wide)) == 1


def test_the_columns_of_a_table_are_the_classes_and_a_blank_row_is_unlabelled():
    table = pd.DataFrame(MATRIX, columns=["sea", "food", "sport"], dtype="Int8")
    table.iloc[0] = pd.NA
    fitted = quick().fit(MIXED, table)
    assert fitted.classes_.tolist() == ["sea", "food", "sport"]
    assert (fitted.predict(MIXED) == MATRIX).all()
    assert fitted.model_.predict([WORDS[1]]) == [["food"]]
    assert fitted.score([WORDS[2], *MIXED[1:]], table) == 1


def test_a_matrix_with_one_label_in_each_row():
    assert (quick().fit(TEXTS, np.eye(3, dtype=bool)[NUMBERS]).predict(WORDS) == np.eye(3)).all()


def test_lists_of_labels_come_back_as_lists():
    fitted = quick().fit(MIXED, [(np.flatnonzero(row) + 9).tolist() for row in MATRIX])
    assert fitted.classes_.tolist() == [9, 10, 11]
    assert list(map(sorted, fitted.predict([WORDS[0], MIXED[5]]))) == [[9], [10, 11]]


def test_top_and_min_score():
    fitted = quick().fit(TEXTS, NUMBERS + 5)
    assert fitted.predict(["whale", "zebra"], min_score=0.4).tolist() == [5, None]
    assert fitted.predict(["whale ocean garlic"], top=2) == [[5, 6]]
    assert fitted.predict_proba(["", "zebra"]).sum(axis=1) == pytest.approx(1)


def test_every_way_to_leave_a_text_unlabelled_gives_one_model(caplog):
    def probabilities(y, **options):
        fitted = quick(**options).fit(TEXTS, y)
        assert fitted.classes_.tolist() == [0, 1, 2]
        assert fitted.score(TEXTS, y) == 1
        return fitted.predict_proba(MIXED).tolist()

    known, ones = NUMBERS[:6].tolist(), np.where(np.arange(18) < 6, NUMBERS, -1)
    expected = quick().fit(TEXTS[:6], known, unlabelled=TEXTS[6:]).predict_proba(MIXED).tolist()
    assert probabilities(known + [None] * 12) == expected
    assert probabilities(np.array(known + [np.nan] * 12)) == expected
    assert probabilities(pd.Series(known + [None] * 12, dtype="Int64")) == expected
    assert probabilities(ones, missing_label=-1) == expected
    assert "missing_label" not in caplog.text
    assert quick().fit(TEXTS, ones).classes_.tolist() == [-1, 0, 1, 2]
    assert "missing_label=-1" in caplog.text


def test_described_classes_need_no_labels():
    fitted = clone(TextClassifier(classes={10: "ocean", 9: "garlic", 8: "goal"})).fit(TEXTS)
    assert fitted.predict(WORDS).tolist() == [10, 9, 8]


def test_rules_add_their_classes(tmp_path):
    (tmp_path / "rules").write_text('if "refund" then money\n')
    fitted = quick(rules=tmp_path / "rules").fit(TEXTS, np.array(["sea", "eat", "win"])[NUMBERS])
    assert fitted.classes_.tolist() == ["eat", "money", "sea", "win"]
    assert fitted.predict(["refund the whale", "whale"]).tolist() == ["money", "sea"]
    assert fitted.predict_proba(["refund the whale"]).tolist() == [[0, 1, 0, 0]]


@pytest.mark.filterwarnings("error")
def test_scorers_that_read_probabilities(sample_documents):
    texts, labels = sample_documents
    numbers = np.unique(labels, return_inverse=True)[1] * 4  # so that 12 sorts before 4 as a string
    scores = cross_validate(
        quick(), texts, numbers, cv=2, scoring=["accuracy", "roc_auc_ovr", "neg_log_loss"]
    )
    assert scores["test_accuracy"].min() > 0.8 and scores["test_roc_auc_ovr"].min() > 0.95
    assert scores["test_neg_log_loss"].min() > -0.6
    assert cross_val_score(quick(), texts, numbers == 4, cv=2, scoring="average_precision").min() > 0.8
    held_out = cross_val_predict(quick(), texts, numbers, cv=2, method="predict_proba").argmax(axis=1) * 4
    assert cross_val_score(quick(), texts, numbers, cv=2).mean() == pytest.approx(
        accuracy_score(numbers, held_out)
    )
    folds = KFold(2, shuffle=True, random_state=0)
    assert cross_val_score(quick(), MIXED, MATRIX, cv=folds, scoring="average_precision").min() > 0.9
    assert CalibratedClassifierCV(quick(), cv=2).fit(TEXTS, NUMBERS).predict(WORDS).tolist() == [0, 1, 2]


def test_weights_reach_the_score_where_metadata_is_routed():
    wrong, weights = np.roll(NUMBERS, 1) * (NUMBERS > 0), np.arange(18)
    with config_context(enable_metadata_routing=True):
        score = make_pipeline(quick()).fit(TEXTS, NUMBERS).score(TEXTS, wrong, sample_weight=weights)
    assert score == pytest.approx(accuracy_score(wrong, NUMBERS, sample_weight=weights)) != 1 / 3


def test_a_grid_search_in_other_processes():
    grid = {"classifier": ["nb", "svm"], "max_features": np.array([1, 50])}
    search = GridSearchCV(quick(), grid, cv=2, n_jobs=2, error_score="raise").fit(TEXTS, NUMBERS)
    assert search.best_params_["max_features"] == 50 and search.best_score_ == 1
    assert search.predict(WORDS).tolist() == [0, 1, 2]


def test_texts_beside_other_columns():
    table = pd.DataFrame({"subject": TEXTS, "body": TEXTS[::-1], "size": np.arange(18) % 2})
    columns = ColumnTransformer(
        [("words", TextVectorizer(min_df=2), "subject"), ("topics", TextClusterer(k=3), ["body"])],
        remainder="passthrough",
    )
    pipeline = make_pipeline(columns, LogisticRegression()).fit(table, NUMBERS)
    assert pickle.loads(pickle.dumps(pipeline)).predict(table).tolist() == NUMBERS.tolist()
    names = columns.get_feature_names_out().tolist()
    assert len(names) == 9 + 3 + 1 and "words__whale" in names and names[9].startswith("topics__1-")
    assert "TextVectorizer(min_df=2)" in estimator_html_repr(pipeline)


def test_the_vectorizer_reads_labels_only_where_it_needs_them():
    texts = [f"{text} {'common' * (n > 2)}" for n, text in enumerate(TEXTS)]
    ranked = TextVectorizer(max_features=3, rank_by="chi2").fit(texts, NUMBERS == 0)
    assert sorted(ranked.get_feature_names_out()) == ["ocean", "wave", "whale"]
    regression = make_pipeline(TextVectorizer(preset="accurate"), Ridge()).fit(TEXTS, NUMBERS + 0.5)
    assert regression.predict(WORDS) == pytest.approx([0.5, 1.5, 2.5], abs=0.3)


@pytest.mark.parametrize("representation", ["bow", "bow+lsi", "lowbow"])
def test_a_vectorizer_survives_pickling_and_takes_any_number_of_texts(representation):
    fitted = TextVectorizer(representation=representation).fit(TEXTS)
    rows, copy = fitted.transform(WORDS), pickle.loads(pickle.dumps(fitted))
    assert (copy.transform(WORDS) != rows).nnz == 0
    assert rows.shape[1] == copy.transform([]).shape[1] == len(copy.get_feature_names_out())


def test_an_encoder_knows_words_that_fit_never_met(tmp_path):
    make_encoder(encoder := tmp_path / "tiny")
    known, (new, truth) = topic_texts(60), topic_texts(30, slice(4, 8))
    pipeline = make_pipeline(TextVectorizer(encoder=encoder), LogisticRegression())
    for estimator in TextClassifier(encoder=encoder), pipeline:
        assert pickle.loads(pickle.dumps(estimator.fit(*known))).predict(new).tolist() == truth
    clusterer = TextClusterer(encoder=encoder, k=len(set(truth))).fit(known[0])
    assert adjusted_rand_score(truth, clusterer.predict(new)) == 1


def test_clusters_count_from_zero_and_an_empty_text_has_none():
    fitted = TextClusterer(k=3).fit(iter([*TEXTS, ""]))
    assert adjusted_rand_score(NUMBERS, fitted.labels_[:-1]) == 1
    assert (fitted.n_clusters_, set(fitted.labels_[:-1]), fitted.labels_[-1]) == (3, {0, 1, 2}, -1)
    assert fitted.predict([*WORDS, "zebra"]).tolist() == [*fitted.labels_[:3], -1]
    sea = fitted.summary_.clusters[fitted.labels_[0]]
    assert set(sea.describing[:3]) == set(WORDS[0].split())
    assert sea.typical[0].snippet == TEXTS[int(sea.typical[0].id) - 1]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: quick().fit(TEXTS), "y is None"),
        (lambda: quick().fit([], []), "no texts"),
        (lambda: quick().fit(TEXTS, NUMBERS + 0.5), "continuous"),
        (lambda: quick().fit(TEXTS, "label"), "a label for each text"),
        (lambda: quick().fit(pd.DataFrame({"a": TEXTS, "b": TEXTS}), NUMBERS), "2 columns"),
        (lambda: quick().fit(pd.Series([*TEXTS[1:], None]), NUMBERS), "text 18.*fillna"),
        (lambda: quick().fit(sparse.eye(18), NUMBERS), "texts themselves"),
        (lambda: quick().fit(MIXED, sparse.csr_array(MATRIX * 2)), "other than 0 and 1"),
        (lambda: quick().fit(MIXED, pd.DataFrame(MATRIX, columns=list("aab"))), "same name"),
        (lambda: quick(classes=["music"]).fit(MIXED, MATRIX), "no column for 'music'"),
        (lambda: quick(C=-1).fit(TEXTS, NUMBERS), "from 1e-10"),
        (lambda: quick().set_params(ngram=2), "no option 'ngram'; choose from ngrams"),
        (lambda: quick().fit(TEXTS, NUMBERS).predict("whale"), "not one text"),
        (lambda: quick().fit(TEXTS, NUMBERS).score(TEXTS, [0]), "each of the 18"),
        (lambda: TextVectorizer().fit([]), "no documents"),
        (lambda: TextVectorizer(weight_by="chi2").fit(TEXTS), "labels"),
        (lambda: TextClusterer(k=30).fit(TEXTS), "more clusters than documents"),
    ],
)
def test_refusals_are_value_errors(call, message):
    with pytest.raises(ValueError, match=message) as raised:
        call()
    assert isinstance(raised.value, textcat.TextcatError)


WITHOUT = """
import sys
sys.modules.update(sklearn=None, pandas=None)
import textcat
texts = ["whale sea", "ship sail", "whale wave", "ship mast"]
print(textcat.TextClassifier().fit(texts, [1, 2, 1, 2]).predict(["ship"]))
print(textcat.TextVectorizer().fit_transform(texts).shape, textcat.TextClusterer(k=2).fit(texts).n_clusters_)
try:
    textcat.TextClassifier().predict(texts)
except textcat.TextcatError as error:
    print(error)
"""


def test_scikit_learn_is_not_needed():
    printed = subprocess.check_output([sys.executable, "-c", WITHOUT], text=True).splitlines()
    assert printed == ["[2]", "(4, 6) 2", "this TextClassifier is not fitted yet; call fit first"]


@pytest.mark.parametrize(
    ("estimator", "name"),
    [(TextClassifier, "train"), (TextVectorizer, "vectorize"), (TextClusterer, "cluster")],
)
def test_an_estimator_takes_its_commands_options(estimator, name):
    command = getattr(importlib.import_module(f"textcat.cli.{name}"), name)
    declared = [each for each in command.params if isinstance(each, Declared)]
    options = {each.name for each in declared if each.section != "Input options"} - {
        "scheduler",
        "unlabelled",
    }
    assert len(options) > 30 and options <= inspect.signature(estimator).parameters.keys()
    assert "Count phrases of up to N words." in estimator.__doc__


def test_the_signatures_are_current():
    maker = runpy.run_path(str(Path(__file__).parents[2] / "docs" / "make_signatures.py"))
    assert maker["TARGET"].read_text(encoding="utf-8") == "\n".join(maker["module"]()), "run: make reference"
