"""The fast counter against a slow, obvious one."""

import os
import threading
from collections import Counter as Bag
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from textcat.data.document import Document
from textcat.errors import InputError
from textcat.markup.visible import visible_texts
from textcat.options.features import FeatureOptions
from textcat.options.text import TextOptions
from textcat.text import counting as counter_module
from textcat.text import tokenizer
from textcat.text.counting import CorpusCounter, Counter
from textcat.text.pair_table import PairTable
from textcat.text.string_table import StringTable
from textcat.text.terms import Analyzer

TEXT = TextOptions(language="english", markup="keep", stop_words="none", punctuation="none")

long_words = st.builds(
    lambda n, end: "x" * n + end,
    st.sampled_from([7, 8, 10, 11, 15, 16, 63, 300, 2047]),
    st.text("abé", max_size=2),
)
pieces = st.one_of(
    st.text(max_size=6), long_words, st.sampled_from([" ", " a ", "'", "\0", "\n", "机器学习", " b"])
)
texts = st.lists(st.lists(pieces, max_size=12).map("".join), min_size=1, max_size=8)


def reference(text, options):
    chunks = "".join(c if not c.isascii() or c.isalnum() or c == "'" else " " for c in text).split(" ")
    analyzer = Analyzer(TEXT)
    words = analyzer.terms(
        [w for chunk in chunks for w in analyzer.spellings(chunk + "\n")[:-1].split(" ") if w]
    )
    lengths = range(1, options.ngrams + 1)
    terms = [" ".join(words[i : i + n]) for n in lengths for i in range(len(words) - n + 1)]
    distinct = list(dict.fromkeys(words)) if options.pair_weight else []
    terms += [" & ".join(sorted([a, b])) for i, a in enumerate(distinct) for b in distinct[i + 1 : i + 11]]
    for edged in (f"_{word}_" for word in words if options.gram_lengths):
        shortest, longest = options.gram_lengths
        grams = [edged[i : i + n] for n in range(shortest, longest + 1) for i in range(len(edged) - n + 1)]
        terms += [f"[{gram}]" for gram in grams or [edged] if gram != "_"]
    return Bag(terms)


def documents(texts):
    return [Document(str(n), (), text) for n, text in enumerate(texts)]


def tally(texts, options, batch=3):
    given = documents(texts)
    return CorpusCounter(
        [given[i : i + batch] for i in range(0, len(given), batch)], TEXT, options.ngrams, False
    ).counts(options)


def bags(counts):
    terms = counts.vocabulary.terms()
    assert len(set(terms)) == len(terms)
    return [{terms[c]: row[c] for c in np.flatnonzero(row)} for row in counts.matrix.to_dense()]


@given(texts, st.integers(1, 4), st.sampled_from(["none", "1-3", "5-5"]), st.integers(1, 4))
def test_counts_equal_the_reference(texts, ngrams, grams, batch):
    options = FeatureOptions(ngrams=ngrams, char_ngrams=grams, pair_weight=batch % 2)
    assert bags(tally(texts, options, batch)) == [reference(text, options) for text in texts]


@given(texts, texts, st.integers(1, 3), st.sampled_from(["none", "2-3"]), st.integers(1, 3))
def test_new_documents_are_counted_in_any_part_of_a_vocabulary(old, new, ngrams, grams, every):
    options = FeatureOptions(ngrams=ngrams, char_ngrams=grams, pair_weight=ngrams % 2)
    whole = tally(old, options).vocabulary
    vocabulary = whole.keep(np.arange(every - 1, len(whole), every))
    known = set(whole.terms()[every - 1 :: every])
    expected = [{t: n for t, n in reference(text, options).items() if t in known} for text in new + old]
    assert bags(Counter(vocabulary, TEXT, options).count(documents(new + old))) == expected


marked_up = st.lists(
    st.sampled_from([*"<&>é ", "<br />", "<br /", "<b>", "</b>", "&amp;", "&lt;", "br />", "a" * 59])
)


@given(st.lists(marked_up.map("".join), min_size=1))
def test_markup_is_found_in_a_batch_as_in_each_text(texts):
    options, cleaning = FeatureOptions(ngrams=2), replace(TEXT, markup="auto")
    counts = CorpusCounter([documents(texts)], cleaning, 2, False).counts(options)
    assert bags(counts) == [reference(text, options) for text in visible_texts(texts, cleaning)]


def test_rare_terms_are_dropped():
    options = FeatureOptions(ngrams=3, ngram_min_df=2)
    counts = tally(["red green blue", "red green blue pink", "green red"], options)
    assert counts.vocabulary.terms() == [
        "red",
        "green",
        "blue",
        "pink",
        "red green",
        "green blue",
        "red green blue",
    ]


def test_forgetting_unknown_words_changes_no_count(monkeypatch):
    monkeypatch.setattr(tokenizer, "MEMORY_BYTES", 20)
    monkeypatch.setattr(counter_module, "MEMORY_BYTES", 20)
    options = FeatureOptions(ngrams=2, char_ngrams="3-3")
    vocabulary = tally(["one two three"], options).vocabulary
    counter = Counter(vocabulary, TEXT, options)
    for n in range(30):
        text = f"stone{n} one two other{n}words"
        expected = {t: c for t, c in reference(text, options).items() if t in vocabulary.terms()}
        assert bags(counter.count(documents([text]))) == [expected]
    with counter._tables.borrow() as tables:
        assert len(tables.tokenizer.words) < 10


@pytest.mark.parametrize("prefix", ["", "a-long-shared-start-"])
def test_strings_keep_their_numbers_while_the_table_grows(prefix):
    numbers = np.random.default_rng(0).integers(0, 150_000, 300_000)
    words, table = [f"{prefix}{n}" for n in numbers], StringTable()
    found = np.concatenate(
        [table.add_lines(" ".join(part).encode() + b"\n", 1).values for part in (words[:99], words[99:])]
    )
    distinct = table.strings().tolist()
    assert distinct == list(dict.fromkeys(words))
    assert [distinct[n] for n in found] == words


@given(
    st.lists(
        st.lists(st.sampled_from([b" ", b"\0", b"\0" * 7, b"a", b"\xff" * 4, b"b" * 61, b" " * 2040])).map(
            b"".join
        )
    )
)
def test_lines_are_split_as_python_splits_them(lines):
    table, first = StringTable(), {}
    found = table.add_lines(b"".join(line + b"\n" for line in lines), len(lines))
    expected = [[first.setdefault(piece, len(first)) for piece in line.split()] for line in lines]
    assert [found.values[a:b].tolist() for a, b in pairwise(found.indptr)] == expected
    assert table.strings().blob.tobytes() == b"".join(piece + b"\n" for piece in first)


@pytest.mark.parametrize("announced", [0, 2, 4000])
def test_a_wrong_count_of_lines_is_refused(announced):
    with pytest.raises(ValueError, match="not 3000"):
        StringTable().add_lines(b"a b\n" * 3000, announced)


def test_pairs_keep_their_numbers_while_the_table_grows():
    left, right = np.random.default_rng(0).integers(0, 400, (2, 100_000), dtype=np.int32)
    table, first = PairTable(), {}
    found = [table.number(left[i : i + 999], right[i : i + 999], add=True) for i in range(0, len(left), 999)]
    expected = [first.setdefault(pair, len(first)) for pair in zip(left, right, strict=True)]
    assert np.concatenate(found).tolist() == expected
    assert table.number(np.int32([400]), np.int32([0]), add=False).tolist() == [-1]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_child_forked_while_another_thread_counts_can_count():
    options = FeatureOptions()
    counter = Counter(tally(["one two"], options).vocabulary, TEXT, options)
    expected = bags(counter.count(documents(["two three"])))
    inside, forked = threading.Event(), threading.Event()

    def hold():
        with counter._tables.borrow():
            inside.set()
            forked.wait()

    threading.Thread(target=hold).start()
    inside.wait()
    if not (child := os.fork()):
        right = False
        try:
            right = (
                not counter._tables._lock.locked()
                and bags(counter.count(documents(["two three"]))) == expected
            )
        finally:
            os._exit(not right)
    forked.set()
    assert os.waitpid(child, 0)[1] == 0


def test_a_refused_document_spoils_no_later_count(monkeypatch):
    options = FeatureOptions()
    counter = Counter(tally(["one two"], options).vocabulary, TEXT, options)
    monkeypatch.setattr("textcat.text.terms.LONGEST_WORD", 20)
    with pytest.raises(InputError):
        counter.count(documents(["two " + "x" * 30]))
    assert bags(counter.count(documents(["two one two"]))) == [{"one": 1, "two": 2}]
