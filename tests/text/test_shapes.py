"""A text's punctuation and letter case, as features."""

import re
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from textcat.data.document import Document
from textcat.options.features import FeatureOptions
from textcat.options.text import TextOptions
from textcat.text.counting import CorpusCounter, Counter
from textcat.text.shapes import shapes

TEXT = TextOptions("english", punctuation="shape")
typed = st.lists(st.text("abAB12 \n!?.,~", max_size=20), min_size=1, max_size=6)


def reference(text):
    masked = re.sub("[a-z]+", "a", re.sub("[A-Z]", "A", re.sub("[0-9]+", "0", "·".join(text.split()))))
    return re.sub(r"(.)\1\1+", r"\1\1", masked)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Hi, Jo!!!\r\n", "Aa,·Aa!!"),
        ("\ufeffЭТО «été» 2024…", "AA·«a»·0.."),
        ("isn’t <b>it</b> 你好，世界！", "a'a·a·a,a!"),
        (" \n", ""),
    ],
)
def test_shapes(text, expected):
    assert shapes([text, unicodedata.normalize("NFD", text)], TEXT).tolist() == [expected, expected]


@given(typed, typed)
def test_each_run_of_a_shape_counts_once_in_training_and_later(old, new):
    def runs(text):
        edged = f"_{reference(text)}_" if text.strip() else ""
        found = {edged[start : start + n] for start in range(len(edged)) for n in range(1, 5)}
        return {f"[~{run}]": 1 for run in found - {"_"}}

    def counted(counts):
        names, first = counts.vocabulary.terms(), counts.vocabulary.bounds.first_shape
        return [
            {names[c]: row[c] for c in np.flatnonzero(row) if c >= first} for row in counts.matrix.to_dense()
        ]

    options = FeatureOptions(shape_weight=1)
    batches = [[Document("", (), text)] for text in old]
    counts = CorpusCounter(batches, TEXT, 1, False, np.inf).counts(options)
    assert counted(counts) == list(map(runs, old))
    later = Counter(counts.vocabulary, TEXT, options).count([Document("", (), text) for text in new])
    known = set(counts.vocabulary.terms())
    assert counted(later) == [{name: 1 for name in runs(text) if name in known} for text in new]
