"""What `inspect` says of a corpus, matrix or model."""

from collections import Counter
from itertools import chain
from typing import Any

import numpy as np

from textcat.data.counts import Counts
from textcat.features.space import Space
from textcat.io.formats.versions import VERSION
from textcat.io.read.reader import Documents
from textcat.model.dataset import read_dataset
from textcat.model.matrices import Matrix
from textcat.model.models import ClusterModel, Model, RuleModel

Facts = dict[str, Any]


def describe(opened: Model | Matrix | Documents, top: int, *, in_full: bool) -> Facts:
    """Plain data. `in_full` adds a matrix's terms, ids and labels."""
    if isinstance(opened, Model):
        return _model(opened, top)
    return _matrix(opened, top, in_full) if isinstance(opened, Matrix) else _corpus(opened, top)


def _model(model: Model, top: int) -> Facts:
    facts = {
        "kind": "model",
        "format_version": VERSION,
        "recipe": model.recipe.state(),
        "classes": model.classes,
        "multilabel": model.multilabel,
        "rules": model.rules and model.rules.source,
        "top_terms": {name: [] for name in model.classes},
    }
    if isinstance(model, RuleModel):
        return facts
    if isinstance(model, ClusterModel):
        facts["summary"] = model.scorer.summary.state()
    for name, columns in zip(model.scorer.classes, model.scorer.top_columns(20 * top), strict=False):
        terms = [model.space.column_name(column) for column in columns]
        facts["top_terms"][name] = sorted(terms, key=lambda term: term.startswith("["))[:top]  # type: ignore[index]
    return facts | {"threshold": model.scorer.threshold} | _space(model.space, top)


def _matrix(matrix: Matrix, top: int, in_full: bool) -> Facts:
    counts = matrix.counts if matrix.fitted is None else matrix.fitted.counts
    facts = {"kind": "matrix", "recipe": matrix.recipe and matrix.recipe.state(), **_counts(counts, top)}
    facts |= {"columns": counts.matrix.width, "values": len(counts.matrix.data)}
    space = matrix.fitted and matrix.fitted.space
    if space:
        facts |= {"format_version": VERSION, **_space(space, top)}
    if in_full:
        terms = list(map(space.column_name, range(space.width))) if space else counts.vocabulary.terms()
        facts |= {"terms": terms, "ids": counts.ids, "labels": counts.labels}
    return facts


def _corpus(documents: Documents, top: int) -> Facts:
    raw = documents.recipe is None
    dataset = read_dataset(documents, {"stemmer": "none"} if raw else {}, "textbook")
    counts = dataset.counts
    assert dataset.recipe.text is not None
    return {
        "kind": "corpus",
        "recipe": documents.recipe,
        "language": dataset.recipe.text.language,
        "words": int(
            counts.matrix.data[counts.matrix.indices < counts.vocabulary.word_columns].sum(dtype=np.int64)
        ),
        "distinct_words": counts.vocabulary.word_columns,
        **_counts(counts, top),
    }


def _counts(counts: Counts, top: int) -> Facts:
    sizes = dict(sorted(Counter(chain.from_iterable(counts.labels)).items()))
    doc_freq = counts.matrix.doc_freq[: counts.vocabulary.word_columns or None]
    return {
        "documents": len(counts),
        "unlabelled": counts.labels.count(()),
        "classes": list(sizes),
        "class_sizes": sizes,
        "top_terms": [counts.vocabulary.term(int(c)) for c in np.argsort(-doc_freq, kind="stable")[:top]],
    }


def _space(space: Space, top: int) -> Facts:
    return {"columns": space.width} | (
        {"dimensions": space.projection.summary(top)} if space.projection else {}
    )
