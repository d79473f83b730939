"""Each document's nearest others, and sets of near-duplicates, as rows of a table."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from textcat.data.counts import Counts
from textcat.features.space import Fitted, Space
from textcat.io.read.reader import Documents, MatrixInput
from textcat.io.read.source import Source
from textcat.io.write.tables import format_of
from textcat.model.corpus import corpus_like
from textcat.model.dataset import Dataset
from textcat.model.matrices import Like
from textcat.notices import log
from textcat.numeric.duplicates import identical_rows
from textcat.numeric.neighbors.matches import Matcher
from textcat.options.reading import ReadOptions
from textcat.options.similar import SimilarOptions
from textcat.options.spec import Typed
from textcat.runtime.parallel import spans
from textcat.text.counting import Counter

RowBatches = Iterator[list[tuple[Any, ...]]]
"""Rows, a batch at a time."""

_ROWS_PER_BATCH = 1 << 16


def query_source(paths: tuple[str, ...], corpus: Source) -> Source:
    """Queries are read as the corpus is, unless the corpus is a table and they are not."""
    options = replace(corpus.options, labels=None)
    if _has_table(corpus.paths) and not _has_table(paths):
        return Source(
            paths, ReadOptions(encoding=options.encoding, encoding_errors=options.encoding_errors), options
        )
    return Source(paths, options)


def fit_for_comparing(dataset: Dataset, typed: Typed, seed: int, *, queried: bool) -> Fitted:
    """The plain idf erases a term that every document holds, which is all that two documents can share."""
    frequencies, size = dataset.counts.matrix.doc_freq, len(dataset.counts)
    telling = (frequencies < size) & (queried | (frequencies > 1))
    if dataset.features.idf == "plain" and "idf" not in typed and not telling.any() and size in frequencies:
        log.info("Using --idf smooth, since the plain idf would leave these documents nothing in common.")
        recipe = replace(dataset.recipe, features=replace(dataset.features, idf="smooth"))
        dataset = replace(dataset, recipe=recipe, stored=None)
    return dataset.fit(seed)


def neighbor_rows(
    dataset: Dataset, fitted: Fitted, query: Documents | MatrixInput | None, options: SimilarOptions
) -> RowBatches:
    """id, neighbor, score."""
    corpus = _with_terms(fitted.counts, dataset)
    matcher = Matcher(fitted.space.rows(corpus), options.similarity, options.limit)
    names = np.array(corpus.ids, object)
    for batch in [corpus] if query is None else _query_batches(query, dataset, fitted.space):
        counts = _with_terms(batch, dataset)
        ids, rows = np.array(counts.ids, object), None if query is None else fitted.space.rows(counts)
        for queries, neighbors, scores in matcher.matches(rows, options.most):
            yield from _in_batches(ids[queries], names[neighbors], scores)


def group_rows(dataset: Dataset, fitted: Fitted, options: SimilarOptions) -> RowBatches:
    """id, group, score: the largest group first, and each member's score against its group's first."""
    corpus = _with_terms(fitted.counts, dataset)
    rows = fitted.space.rows(corpus)
    # Copies are searched once. Under lowbow, equal counts in another order are no copies.
    duplicates = identical_rows(rows.to_csr() if dataset.features.needs_order else corpus.matrix)
    distinct, places = np.unique(duplicates, return_inverse=True)
    matcher = Matcher(rows.take(distinct), options.similarity, options.limit)
    firsts = matcher.components()[places]
    sizes = np.bincount(firsts)[firsts]
    members = np.lexsort((firsts, -sizes))[: np.count_nonzero(sizes > 1)]
    scores = matcher.scores(rows.take(members), np.arange(len(members)), firsts[members])
    scores[places[members] == firsts[members]] = options.similarity != "euclidean"
    numbers = np.cumsum(np.diff(firsts[members], prepend=-1) != 0)
    return _in_batches(np.array(corpus.ids, object)[members], numbers, scores)


def _has_table(paths: tuple[str, ...]) -> bool:
    return any(format_of(path) not in (None, "mail") for path in paths)


def _query_batches(query: Documents | MatrixInput, dataset: Dataset, space: Space) -> Iterable[Counts]:
    """Queries from a pipe are passed on as they arrive, and there may be none."""
    if isinstance(query, MatrixInput):
        return [Like(dataset.name, dataset.recipe, space).counts(query)]
    corpus = corpus_like(query, dataset.recipe, dataset.name, streaming=True, may_be_empty=True)
    return map(Counter(space.vocabulary, corpus.pending, space.options).count, corpus.batches)


def _with_terms(counts: Counts, dataset: Dataset) -> Counts:
    """A text without terms is like no other. In a matrix made elsewhere, a row of zeros is a point."""
    filled = counts.matrix.lengths() > 0
    return counts if filled.all() or dataset.recipe.text is None else counts.take(np.flatnonzero(filled))


def _in_batches(*columns: np.ndarray) -> RowBatches:
    for start, stop in spans(len(columns[0]), _ROWS_PER_BATCH):
        yield list(zip(*(column[start:stop].tolist() for column in columns), strict=True))
