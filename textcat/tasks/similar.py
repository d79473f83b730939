"""Each document's nearest others, and sets of near-duplicates, as rows of a table."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from textcat.data.counts import Counts
from textcat.data.document import Document
from textcat.data.sparse import Index
from textcat.features.space import Fitted, Space
from textcat.io.read.reader import Documents, MatrixInput
from textcat.io.read.source import Source
from textcat.io.write.tables import format_of
from textcat.markup.visible import visible_texts
from textcat.model.corpus import Batches, corpus_like, open_corpus
from textcat.model.counting import SpaceCounter
from textcat.model.dataset import Dataset, count_corpus, read_dataset
from textcat.model.matrices import Like
from textcat.notices import log
from textcat.numeric.duplicates import copy_groups, identical_rows
from textcat.numeric.neighbors.matches import Matcher
from textcat.options.reading import ReadOptions
from textcat.options.similar import SimilarOptions
from textcat.options.spec import Typed
from textcat.runtime.parallel import spans

RowBatches = Iterator[list[tuple[Any, ...]]]
"""Rows, a batch at a time."""

PRESET = "textbook"
_ROWS_PER_BATCH = 1 << 16
_KEPT_CHARACTERS = 200


def read_for_comparing(
    opened: Documents | MatrixInput, typed: Typed, options: SimilarOptions
) -> tuple[Dataset, list[str]]:
    """Count the input and, for --groups, keep the start of each text. A matrix has no texts.

    The search for copies keeps stop words, since texts that differ by a "not" are no copies.
    """
    starts: list[str] = []
    if isinstance(opened, MatrixInput) or not options.groups:
        return read_dataset(opened, typed, PRESET), starts
    if options.finds_copies and opened.recipe is None:
        typed = {"stop_words": "none", **typed}
    corpus = open_corpus(opened, typed, PRESET)

    def watch(batches: Batches) -> Iterator[list[Document]]:
        for batch in batches:
            texts = [document.text for document in batch]
            visible = texts if corpus.pending is None else visible_texts(texts, corpus.pending)
            starts.extend(text.lstrip()[:_KEPT_CHARACTERS] for text in visible)
            yield batch

    return count_corpus(corpus._replace(batches=watch(corpus.batches)), typed), starts


def query_source(paths: tuple[str, ...], corpus: Source) -> Source:
    """Queries are read as the corpus is, unless the corpus is a table and they are not."""
    options = replace(corpus.options, labels=ReadOptions.labels)
    if _has_table(corpus.paths) and not _has_table(paths):
        kept = {name: getattr(options, name) for name in ("encoding", "encoding_errors", "skip_unreadable")}
        return Source(paths, ReadOptions(**kept), options)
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
    corpus = fitted.counts.take(_with_terms(fitted.counts, dataset))
    matcher = Matcher(fitted.space.rows(corpus), options.similarity, options.limit)
    names = np.array(corpus.ids, object)
    for batch in [corpus] if query is None else _query_batches(query, dataset, fitted.space):
        counts = corpus if query is None else batch.take(_with_terms(batch, dataset))
        ids, rows = np.array(counts.ids, object), None if query is None else fitted.space.rows(counts)
        for queries, neighbors, scores in matcher.matches(rows, options.most):
            yield from _in_batches(ids[queries], names[neighbors], scores)


def group_rows(dataset: Dataset, fitted: Fitted, starts: list[str], options: SimilarOptions) -> RowBatches:
    """id, group, score, text: the largest group first, and each member's score against its group's first."""
    filled = _with_terms(fitted.counts, dataset)
    corpus = fitted.counts.take(filled)
    rows = fitted.space.rows(corpus)
    # Under lowbow or an encoder, equal counts in another order give another row.
    ordered = dataset.features.needs_order or dataset.features.encodes
    same = identical_rows(rows.to_csr() if ordered else corpus.matrix)
    distinct, places = np.unique(same, return_inverse=True)
    matcher = Matcher(rows.take(distinct), options.similarity, options.limit)
    firsts = (
        copy_groups(dataset.counts.take(filled))
        if options.finds_copies
        else distinct[matcher.components()[places]]
    )
    sizes = np.bincount(firsts)[firsts]
    members = np.lexsort((firsts, -sizes))[: np.count_nonzero(sizes > 1)]
    leaders = places[firsts[members]].astype(np.int32)
    scores = matcher.scores(rows.take(members), np.arange(len(members)), leaders)
    scores[places[members] == leaders] = options.similarity != "euclidean"
    numbers = np.cumsum(np.diff(firsts[members], prepend=-1) != 0)
    texts = np.array(starts or [""] * len(dataset.counts), object)[filled[members]]
    return _in_batches(np.array(corpus.ids, object)[members], numbers, scores, texts)


def _has_table(paths: tuple[str, ...]) -> bool:
    return any(format_of(path) not in (None, "mail") for path in paths)


def _query_batches(query: Documents | MatrixInput, dataset: Dataset, space: Space) -> Iterable[Counts]:
    """Queries from a pipe are passed on as they arrive, and there may be none."""
    if isinstance(query, MatrixInput):
        return [Like(dataset.name, dataset.recipe, space).counts(query)]
    corpus = corpus_like(query, dataset.recipe, dataset.name, streaming=True, may_be_empty=True)
    return map(SpaceCounter(space, corpus.pending).count, corpus.batches)


def _with_terms(counts: Counts, dataset: Dataset) -> Index:
    """The rows to compare: not texts without terms. In a matrix made elsewhere, a row of zeros is a point."""
    return np.flatnonzero((counts.matrix.lengths() > 0) | counts.has_words() | (dataset.recipe.text is None))


def _in_batches(*columns: np.ndarray) -> RowBatches:
    for start, stop in spans(len(columns[0]), _ROWS_PER_BATCH):
        yield list(zip(*(column[start:stop].tolist() for column in columns), strict=True))
