"""Pieces are counted apart, and nothing depends on who counted which, or when."""

import pickle

import numpy as np
import orjson
from hypothesis import given
from hypothesis import strategies as st

from textcat.data.document import Document
from textcat.io.formats.term_stream import term_lines
from textcat.options.features import FeatureOptions
from textcat.options.text import TextOptions
from textcat.runtime.parallel import workers
from textcat.text.counting import CorpusCounter
from textcat.text.pieces import PieceTokenizer

PLAIN = TextOptions(language="english", stemmer="none", stop_words="none")
words = st.sampled_from(["a", "red", "green", "eightchr", "ninechars", "schön", "x" * 70])
texts = st.lists(st.lists(words).map(" ".join), min_size=1)


@given(texts, texts, st.sampled_from([1, 1000]))
def test_a_piece_does_not_depend_on_those_before_it(earlier, own, memory):
    tokenize = PieceTokenizer(PLAIN, memory)
    tokenize(earlier)
    piece = tokenize(own)
    assert list(dict.fromkeys(piece.words.take(piece.used).tolist())) == list(
        dict.fromkeys(" ".join(own).split())
    )
    assert piece.spell_out() == own


def test_threads_and_a_cluster_give_the_counts_of_one_piece():
    numbers = np.random.default_rng(0).zipf(1.3, (200, 12))
    documents = [Document("", (), " ".join(f"Walking{n}! cats" for n in row)) for row in numbers]
    options = FeatureOptions(ngrams=3, char_ngrams="2-3", pair_weight=1, shape_weight=1)

    def counted(size):
        batches = [documents[n : n + size] for n in range(0, len(documents), size)]
        text = TextOptions(language="english", punctuation="shape")
        counts = CorpusCounter(batches, text, 3, True, np.inf).counts(options)
        arrays = counts.matrix.indices, counts.matrix.data, counts.order.values, counts.lengths
        return counts.vocabulary.terms(), [each.tolist() for each in arrays]

    def last_first(function, items):
        remote = pickle.loads(pickle.dumps(function))
        return reversed([pickle.loads(pickle.dumps(remote(item))) for item in reversed(list(items))])

    whole = counted(200)
    with workers(3):
        assert counted(7) == whole
    with workers(1, last_first):
        assert counted(7) == whole


@given(st.lists(st.tuples(st.text(), st.lists(st.text('a"\\\1é', min_size=1) | words))))
def test_a_stream_holds_each_term_and_keeps_the_spaces_elsewhere(rows):
    batch = [Document(id, ("a label",), " ".join(terms)) for id, terms in rows]
    records = map(orjson.loads, term_lines(batch, {"a b": "c d"}, True).splitlines())
    assert [(r["id"], r["terms"], r["labels"], r["recipe"]) for r in records] == [
        (id, terms, ["a label"], {"a b": "c d"}) for id, terms in rows
    ]
