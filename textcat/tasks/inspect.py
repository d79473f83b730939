"""What `inspect` says of a corpus, matrix or model."""

from collections import Counter
from itertools import chain
from typing import Any

import numpy as np

from textcat.classify.blend import Blend
from textcat.data.counts import Counts
from textcat.data.document import NO_LABEL, named
from textcat.errors import UsageError
from textcat.features.scores import favoured_classes, term_scores
from textcat.features.space import Space
from textcat.features.weighting import inverse_document_frequency
from textcat.io.formats.model import is_model
from textcat.io.read.reader import Documents, Source, open_input
from textcat.model.dataset import read_dataset
from textcat.model.matrices import Matrix
from textcat.model.models import ClassifierModel, ClusterModel, Model, RuleModel
from textcat.options.spec import Typed

Facts = dict[str, Any]

TERM_COLUMNS = ("term", "df", "idf", "score", "class")


def describe(opened: Model | Matrix | Documents, top: int, *, in_full: bool) -> Facts:
    """Describe it as plain data. `in_full` adds a matrix's terms, ids and labels."""
    if isinstance(opened, Model):
        return _model(opened, top)
    return _matrix(opened, top, in_full) if isinstance(opened, Matrix) else _corpus(opened, top)


def list_terms(source: Source, typed: Typed, seed: int, top: int | None) -> list[tuple[Any, ...]]:
    """List the terms that `vectorize` would keep as rows of `TERM_COLUMNS`, best first by --rank-by."""
    if len(source.paths) == 1 and is_model(source.paths[0]):
        raise UsageError(
            f"--terms counts documents, and the model {source.paths[0]} holds none; give its corpus or "
            "matrix, or omit --terms to see the model's top terms for each class"
        )
    for_space = {name: value for name, value in typed.items() if name != "rank_by" or "max_features" in typed}
    dataset = read_dataset(open_input(source, compares=True), for_space, "textbook")
    rank_by = typed.get("rank_by", dataset.features.rank_by)
    if rank_by != "df":
        dataset.require_labels(f"--rank-by {rank_by} needs")
    counts = dataset.fit(seed).counts
    doc_freq, scores = counts.matrix.doc_freq, term_scores(rank_by, counts.matrix, counts.targets)
    best = np.lexsort((-doc_freq, -scores))
    best = best[doc_freq[best] > 0][:top]
    idf = inverse_document_frequency(dataset.features.idf, doc_freq[best], len(counts))
    labelled = counts.take(np.flatnonzero(list(map(bool, counts.labels))))
    classes = np.array([*labelled.targets.classes, None], object)
    return list(
        zip(
            map(counts.vocabulary.term, best.tolist()),
            doc_freq[best].tolist(),
            idf.astype(np.float32),
            doc_freq[best].tolist() if rank_by == "df" else scores[best].astype(np.float32),
            classes[favoured_classes(labelled.matrix, labelled.targets)[best]],
            strict=True,
        )
    )


def card_of(model: Model) -> Facts | None:
    """The model's card. Clusters, rules alone and models of format version 1 have none."""
    if not isinstance(model, ClassifierModel) or model.card is None:
        return None
    return model.card.facts(model.scorer.classes)


def _model(model: Model, top: int) -> Facts:
    facts = {
        "kind": "model",
        "format_version": model.format_version,
        "recipe": model.recipe.state(),
        "classes": model.classes,
        "multilabel": model.multilabel,
        "rules": model.rules and model.rules.source,
        "card": card_of(model),
        "top_terms": {name: [] for name in model.classes},
    }
    if isinstance(model, RuleModel):
        return facts
    if isinstance(model, ClusterModel):
        facts["summary"] = model.scorer.summary.state()
    for name, columns in zip(model.scorer.classes, model.scorer.top_columns(20 * top), strict=False):
        terms = [model.space.column_name(column) for column in columns]
        facts["top_terms"][name] = sorted(terms, key=lambda term: term.startswith("["))[:top]  # type: ignore[index]
    blend = model.scorer.estimator if isinstance(model, ClassifierModel) else None
    if isinstance(blend, Blend) and blend.ridge:
        facts["encoder_share"] = blend.mix.share
    return facts | {"threshold": model.scorer.threshold} | _space(model.space, top)


def _matrix(matrix: Matrix, top: int, in_full: bool) -> Facts:
    counts = matrix.counts if matrix.fitted is None else matrix.fitted.counts
    facts = {"kind": "matrix", "recipe": matrix.recipe and matrix.recipe.state(), **_counts(counts, top)}
    facts |= {"columns": counts.matrix.width, "values": len(counts.matrix.data)}
    space = matrix.fitted and matrix.fitted.space
    if space:
        facts |= {"format_version": matrix.format_version, **_space(space, top)}
    if in_full:
        terms = list(map(space.column_name, range(space.width))) if space else counts.vocabulary.terms()
        facts |= {
            "terms": terms,
            "ids": counts.ids,
            "labels": list(map(named, counts.labels)),
            "labelled": list(map(bool, counts.labels)),
        }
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
    sizes = dict(sorted(Counter(chain.from_iterable(map(named, counts.labels))).items()))
    doc_freq = counts.matrix.doc_freq[: counts.vocabulary.word_columns or None]
    return {
        "documents": len(counts),
        "unlabelled": counts.labels.count(()),
        "no_label_fits": counts.labels.count(NO_LABEL),
        "classes": list(sizes),
        "class_sizes": sizes,
        "top_terms": [counts.vocabulary.term(int(c)) for c in np.argsort(-doc_freq, kind="stable")[:top]],
    }


def _space(space: Space, top: int) -> Facts:
    facts: Facts = {"columns": space.width}
    if space.projection:
        facts["dimensions"] = space.projection.summary(top)
    if space.meaning:
        facts["encoder"] = space.meaning.encoder._asdict()
    return facts
