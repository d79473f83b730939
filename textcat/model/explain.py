"""`--explain`: the reasons for an answer, in the document's own words."""

from collections import Counter

import numpy as np

from textcat.data.counts import Counts
from textcat.data.rows import Rows
from textcat.data.scores import Reason
from textcat.data.sparse import Index
from textcat.markup.visible import visible_texts
from textcat.metrics.classes import Floats
from textcat.model.models import FittedModel
from textcat.options.text import TextOptions
from textcat.text.ngrams import WORD_EDGE
from textcat.text.terms import Analyzer
from textcat.text.words import split_words

SHOWN = 5
UNFAMILIAR = "(unfamiliar text)"
_CONSIDERED = 100
_NOTED_BELOW = 0.8
"""With less trust, an explanation starts by saying so."""


def explain(
    model: FittedModel, counts: Counts, rows: Rows, answers: Index, trusted: Floats, texts: list[str] | None
) -> list[str]:
    if texts is None or model.recipe.text is None:
        own = [counts.matrix.span(n, n + 1).indices for n in range(len(counts))]
        vocabulary = counts.vocabulary
        terms = [[vocabulary.term(c) for c in columns[columns < vocabulary.word_columns]] for columns in own]
        spellings = [dict(zip(each, each, strict=True)) for each in terms]
    else:
        spellings = whole_words(texts, model.recipe.text)
    reasons = model.scorer.reasons(rows, answers, _CONSIDERED)
    lines = [_in_words(model, *pair) for pair in zip(reasons, spellings, strict=True)]
    for n in np.flatnonzero(trusted < _NOTED_BELOW).tolist():
        lines[n] = ", ".join(filter(None, [UNFAMILIAR, lines[n]]))
    return lines


def whole_words(texts: list[str], options: TextOptions) -> list[dict[str, str]]:
    """For each raw text: from each term to the word that most often gave it."""
    counted = [Counter(split_words(text, options)) for text in visible_texts(texts, options)]
    distinct = list({word: None for each in counted for word in each})
    terms = {
        word: term for word, term in zip(distinct, Analyzer(options).terms(distinct), strict=True) if term
    }
    return [{terms[word]: word for word, _ in each.most_common()[::-1] if word in terms} for each in counted]


def _in_words(model: FittedModel, reasons: list[Reason], spelling: dict[str, str]) -> str:
    """Name the strongest reasons. An n-gram's weight goes to the words that hold it, if any do."""
    edge, weights = WORD_EDGE.decode(), dict[str, float]()
    for reason, weight in reasons:
        if isinstance(reason, str):
            names = [reason]
        elif (name := model.space.column_name(reason)).startswith("["):
            names = [word for term, word in spelling.items() if name[1:-1] in edge + term + edge]
        else:
            names = [" ".join(spelling.get(term, term) for term in name.split(" "))]
        for name in names:
            weights[name] = weights.get(name, 0) + weight / len(names)
    return ", ".join(sorted(weights, key=lambda name: -weights[name])[:SHOWN])
