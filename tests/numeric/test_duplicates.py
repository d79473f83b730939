"""Which documents are copies."""

import re
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_matrix, csr_matrix
from scipy.sparse.csgraph import connected_components

from textcat.data.counts import Counts
from textcat.data.ragged import Ragged
from textcat.data.sparse import Csr, offsets
from textcat.data.vocabulary import Strings, Vocabulary
from textcat.numeric.duplicates import copy_groups, identical_rows, join, near_duplicates

RETWEETS = Path(__file__).parent.parent / "cases" / "retweet-near-duplicates.csv"


def counts_of(texts, labels=None):
    words, numbers = [re.findall(r"\w+", text.lower()) for text in texts], {}
    values = np.array([numbers.setdefault(word, len(numbers)) for each in words for word in each], np.int32)
    matrix = Ragged(offsets(np.array(list(map(len, words)))), values).tally(len(numbers))
    labels = [()] * len(texts) if labels is None else [(str(label),) for label in labels]
    return Counts(matrix, Vocabulary.of_words(Strings.of(numbers)), list(texts), labels)


def foreign(values):
    matrix = Csr.from_scipy(csr_matrix(values))
    vocabulary = Vocabulary.of_words(Strings.of(map(str, range(matrix.width))))
    return Counts(matrix, vocabulary, [""] * len(matrix), [()] * len(matrix))


def messages(count, length, seed=0, vocabulary=20_000):
    numbers = np.random.default_rng(seed).integers(vocabulary, size=(count, length))
    return [" ".join(f"w{n}" for n in row) for row in numbers]


def in_runs(groups, size):
    return np.repeat(np.arange(groups) * size, size)


@pytest.mark.parametrize("groups", [1, 3, 40])
def test_retweets_form_groups_of_four(groups):
    counts = counts_of([line[:-2] for line in RETWEETS.read_text().splitlines()[1 : 1 + 4 * groups]])
    np.testing.assert_array_equal(near_duplicates(counts), in_runs(groups, 4))


@given(st.integers(12, 150), st.integers(0, 999))
def test_forwarded_quoted_and_signed_messages_stay_with_their_original(length, seed):
    texts = [
        variant
        for n, text in enumerate(messages(30, length, seed))
        for variant in (
            text,
            f"Fwd: see below. From: sender{n}@example.org {text}",
            f"I agree with this, reply{n}. > {text}",
            f"{text} -- Best regards, name{n}, https://example.org/{n}",
        )
    ]
    np.testing.assert_array_equal(copy_groups(counts_of(texts)), in_runs(30, 4))


def test_many_copies_of_each_text():
    texts = [f"RT u{n}x{m}: {text} l{n}x{m}" for n, text in enumerate(messages(20, 14)) for m in range(50)]
    counts = counts_of(texts, np.arange(1000) // 50 % 2)
    np.testing.assert_array_equal(near_duplicates(counts), in_runs(20, 50))


def test_copies_are_found_in_a_large_corpus_of_few_words():
    texts = messages(20_000, 14, vocabulary=2000)
    firsts = copy_groups(counts_of([*texts, *(f"{text} w1 w2 w3" for text in texts[:500])]))
    np.testing.assert_array_equal(firsts, [*range(20_000), *range(500)])


@pytest.mark.parametrize("count", [6, 200])
def test_a_shared_disclaimer_makes_no_copies(count):
    disclaimer = messages(1, 60, seed=1)[0]
    firsts = copy_groups(counts_of([f"{text} {disclaimer}" for text in messages(count, 15)]))
    np.testing.assert_array_equal(firsts, np.arange(count))


def test_short_texts_that_ask_the_same_are_no_copies():
    asked = [
        "how do I reset my password",
        "how can I reset my password",
        "please how do I reset my password",
        "where is my new card",
        "where is my card",
        "can I top up my account with Apple Pay",
        "can I top up my account with Google Pay",
        "is Apple Pay or Google Pay better for a new account",
    ]
    texts = [*asked, *messages(200, 8), "Where is my card?"]
    np.testing.assert_array_equal(copy_groups(counts_of(texts)), [*range(len(texts) - 1), 4])


def test_a_chain_is_cut_for_splitting_and_its_closest_pairs_stay_together():
    windows = [" ".join(f"w{n}" for n in range(start, start + 30)) for start in range(0, 1500, 5)]
    counts = counts_of([text for n, window in enumerate(windows) for text in (window, f"{window} link{n}")])
    assert np.bincount(copy_groups(counts)).max() > 200
    firsts = near_duplicates(counts)
    assert np.bincount(firsts).max() <= 10
    np.testing.assert_array_equal(firsts[::2], firsts[1::2])


def test_a_class_that_is_one_template_can_be_split():
    texts = [f"{template} id{n}x{m}" for n, template in enumerate(messages(40, 20)) for m in range(30)]
    counts = counts_of(texts, np.arange(1200) // 30)
    np.testing.assert_array_equal(copy_groups(counts), in_runs(40, 30))
    assert np.bincount(near_duplicates(counts)).max() <= 10


def test_character_columns_part_only_texts_without_words():
    matrix = Csr.from_scipy(csr_matrix([[1, 1, 0], [1, 0, 1], [0, 1, 0], [0, 0, 1], [0, 1, 0]]))
    vocabulary = replace(Vocabulary.of_words(Strings.of(["card"])), grams=Strings.of("?!"))
    assert near_duplicates(Counts(matrix, vocabulary, [""] * 5, [()] * 5)).tolist() == [0, 0, 2, 3, 2]


def test_identical_documents_are_never_parted():
    text = messages(1, 20)[0]
    assert near_duplicates(counts_of([text] * 50 + [f"{text} more", "", ""])).tolist() == [0] * 51 + [51, 51]


def test_a_sparse_foreign_matrix_is_read_as_words_and_a_dense_one_is_not():
    texts = [f"{text} link{n}x{m}" for n, text in enumerate(messages(30, 15)) for m in range(2)]
    sparse = counts_of(texts).matrix.to_dense() * np.random.default_rng(0).uniform(0.5, 1, (60, 1))
    np.testing.assert_array_equal(near_duplicates(foreign(sparse)), in_runs(30, 2))
    dense = np.random.default_rng(0).random((5, 300))
    assert near_duplicates(foreign(dense[[0, 1, 2, 3, 4, 1]])).tolist() == [0, 1, 2, 3, 4, 1]


@given(st.lists(st.lists(st.integers(0, 2), min_size=3, max_size=3), min_size=1, max_size=30))
def test_identical_rows_are_those_that_compare_equal(rows):
    assert identical_rows(Csr.from_scipy(csr_matrix(rows))).tolist() == [rows.index(row) for row in rows]


@given(st.lists(st.sampled_from(list(combinations(range(20), 2))), min_size=2, max_size=25))
def test_joining_gives_the_connected_components(pairs):
    left, right = np.array(pairs).T
    sets = connected_components(coo_matrix((np.ones(len(left)), (left, right)), (20, 20)), directed=False)[1]
    firsts = join(join(np.arange(20), right[:1], left[:1]), left[1:], right[1:])
    np.testing.assert_array_equal(firsts, np.unique(sets, return_index=True)[1][sets])
    assert np.bincount(join(np.arange(20), left, right, 3)).max() <= 3
