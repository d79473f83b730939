"""From documents or a matrix to clusters."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from textcat.cluster.geometry import Geometry, measure
from textcat.cluster.mixture import emphasis
from textcat.cluster.search import Found, find_clusters
from textcat.cluster.task import Task
from textcat.data.counts import Counts
from textcat.data.document import Document
from textcat.data.recipe import Recipe
from textcat.data.sparse import ROWS_PER_TASK, Index
from textcat.errors import InputError
from textcat.features.space import Space
from textcat.io.read.reader import Documents, MatrixInput
from textcat.markup.visible import visible_texts
from textcat.model.answers import Answers
from textcat.model.corpus import Batches, open_corpus
from textcat.model.dataset import Dataset, count_corpus, read_dataset
from textcat.model.predict import Answered
from textcat.notices import log, plural, stage
from textcat.options.cluster import METHODS, ClusterOptions
from textcat.options.idle import check_clustering
from textcat.options.spec import Typed, build
from textcat.options.text import TextOptions
from textcat.runtime.parallel import spans

PRESET = "textbook"


class Excerpts:
    """Every text while they fit; then a half, a quarter and so on, spread evenly over the corpus."""

    def __init__(self, options: TextOptions | None) -> None:
        """`options` is None unless the texts are raw."""
        self.options = options
        self.texts: dict[int, str] = {}
        """By the document's place in the input."""
        self._bar, self._size = _WORD, 0

    def watch(self, batches: Batches) -> Iterator[list[Document]]:
        seen = 0
        for batch in batches:
            self._keep({n: document.text for n, document in enumerate(batch, seen)})
            seen += len(batch)
            while self._size > MOST_CHARACTERS:
                held, self.texts, self._size, self._bar = self.texts, {}, 0, self._bar // 2
                self._keep(held)
            yield batch

    def snippet(self, number: int) -> str:
        """The start of a document as one line; empty if its text was not kept."""
        text = self.texts.get(number, "")
        if self.options is not None:
            [text] = visible_texts([text], self.options)
        line = " ".join(text.split(maxsplit=SNIPPET_LENGTH)[:SNIPPET_LENGTH])
        return line if len(line) <= SNIPPET_LENGTH else line[: SNIPPET_LENGTH - 1] + "…"

    def _keep(self, texts: dict[int, str]) -> None:
        kept = {n: text[:LONGEST_TEXT] for n, text in texts.items() if n * _GOLDEN % _WORD < self._bar}
        self._size += sum(map(len, kept.values())) + _OVERHEAD * len(kept)
        self.texts |= kept


class Input(NamedTuple):
    dataset: Dataset
    excerpts: Excerpts
    documents: list[Document] | None


@dataclass(frozen=True, eq=False)
class Clustering:
    recipe: Recipe
    space: Space
    counts: Counts
    """Of every document, in the space's vocabulary."""
    filled: Index
    """The documents that are not empty. The task, what was found and its geometry are of these alone."""
    task: Task
    found: Found
    geometry: Geometry

    @property
    def labels(self) -> Index:
        """Every document's cluster, from 0; -1 for an empty one."""
        labels = np.full(len(self.counts), -1)
        labels[self.filled] = self.found.labels
        return labels

    def answered(self, documents: list[Document] | None) -> Iterator[Answered]:
        """The result in batches, as `predict` gives it; with the documents themselves, if they were kept."""
        labels, scores = self.labels, np.zeros(len(self.counts), np.float32)
        scores[self.filled] = self.geometry.cosines
        names = [*((str(n),) for n in range(1, len(self.geometry.centres) + 1)), ()]
        for span in spans(len(labels), ROWS_PER_TASK):
            part = slice(*span)
            pairs = zip(self.counts.ids[part], self.counts.labels[part], strict=True)
            yield Answered(
                documents[part] if documents else [Document(*pair, "") for pair in pairs],
                Answers(
                    [names[n] for n in labels[part].tolist()], list(zip(scores[part].tolist(), strict=True))
                ),
            )


def cluster_options(typed: Typed) -> ClusterOptions:
    check_clustering(typed)
    return build(ClusterOptions, typed)


def read_input(opened: Documents | MatrixInput, typed: Typed, *, excerpts: bool, documents: bool) -> Input:
    """Count the input, and keep a sample of its texts or all of its documents if asked to."""
    if isinstance(opened, MatrixInput):
        return Input(read_dataset(opened, typed, PRESET), Excerpts(None), None)
    corpus = open_corpus(opened, typed, PRESET)
    kept = Excerpts(corpus.pending)
    batches = kept.watch(corpus.batches) if excerpts else corpus.batches
    if documents:
        batches = list(batches)
    dataset = count_corpus(corpus._replace(batches=batches), typed)
    return Input(dataset, kept, [each for batch in batches for each in batch] if documents else None)


def cluster(dataset: Dataset, options: ClusterOptions, seed: int) -> Clustering:
    fitted = dataset.fit(seed)
    space, counts = fitted.space, fitted.counts
    rows = space.rows(counts)
    filled = np.flatnonzero(rows.squares() > 0)
    _check_enough(dataset, len(filled), options)
    method = METHODS[options.method]
    is_bag = space.projection is None and rows.sparse.data.min(initial=0) >= 0
    factors = emphasis(counts.matrix, space.weights) if is_bag and method.reads_amounts else None
    rows = rows if len(filled) == len(rows) else rows.take(filled)
    task = Task(rows, factors, options, seed)
    found = find_clusters(task)
    geometry = measure(rows, found.labels, unit_first=method.unit_rows)
    stage("Found %s", plural(len(geometry.centres), "cluster"))
    if isinstance(options.k, int) and len(geometry.centres) < options.k:
        log.warning(
            "found %s, not %s: too few of the documents differ",
            plural(len(geometry.centres), "cluster"),
            options.k,
        )
    return Clustering(dataset.recipe, space, counts, filled, task, found, geometry)


def _check_enough(dataset: Dataset, filled: int, options: ClusterOptions) -> None:
    total = len(dataset.counts)
    if not filled:
        raise InputError(
            f"{dataset.name}: nothing tells its {plural(total, 'document')} apart, since a term that is "
            "in every document weighs 0; give documents that differ, or --idf smooth"
        )
    if isinstance(options.k, int) and options.k > filled:
        empty = f" besides {total - filled:,} with no term of any weight" if filled < total else ""
        raise InputError(
            f"-k {options.k} asks for more clusters than documents: "
            f"{dataset.name} has {filled:,}{empty}; lower -k"
        )


MOST_CHARACTERS = 50_000_000
LONGEST_TEXT = 200_000
SNIPPET_LENGTH = 100
_OVERHEAD = 100
_GOLDEN, _WORD = 2654435769, 2**32
