"""`vectorize`: from documents to weighted terms, as a matrix or as the rows of a table."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from textcat.data.counts import Counts
from textcat.data.recipe import Recipe
from textcat.data.sparse import Csr, Index
from textcat.features.space import Fitted
from textcat.io.read.reader import open_input
from textcat.io.read.source import Source
from textcat.model.dataset import read_dataset
from textcat.options.spec import Typed
from textcat.runtime.parallel import spans
from textcat.tasks.inputs import load_like

COLUMNS = ("id", "term", "count", "weight")
_DOCUMENTS_AT_ONCE = 256


class Vectorized(NamedTuple):
    counts: Counts
    """From before the space selected its terms."""
    recipe: Recipe
    fitted: Fitted


def vectorize(source: Source, typed: Typed, like: str | None, seed: int) -> Vectorized:
    """Fit a space to the input, or bring the input into that of the file `like`."""
    if like is None:
        dataset = read_dataset(open_input(source, compares=True), typed, "textbook")
        return Vectorized(dataset.counts, dataset.recipe, dataset.fit(seed))
    pattern = load_like(like)
    pattern.recipe.check_typed(typed, like)
    fitted = pattern.fitted(open_input(replace(source, remembered_texts=pattern.recipe.text_columns)))
    return Vectorized(fitted.counts, pattern.recipe, fitted)


def term_rows(fitted: Fitted) -> Iterator[list[tuple[Any, ...]]]:
    """Yield batches of rows of `COLUMNS`, a row for each term of each document, even one that weighs 0.

    A representation's dimension stands in place of a term, and has no count.
    """
    space = fitted.space
    names = np.array(list(map(space.column_name, range(space.width))), object)
    for span in spans(len(fitted.counts), _DOCUMENTS_AT_ONCE):
        part = fitted.counts.take(np.arange(*span))
        weights = space.rows(part).to_csr()
        weighed = _places(weights, space.width)
        counted = _places(part.matrix, space.width) if space.options.keeps_bag else weighed[:0]
        places = np.union1d(weighed, counted)
        weight, count = np.zeros(len(places), np.float32), np.full(len(places), None)
        weight[places.searchsorted(weighed)] = weights.data
        values = part.matrix.data[: len(counted)].tolist()
        count[places.searchsorted(counted)] = [int(n) if n % 1 == 0 else np.float32(n) for n in values]
        rows, columns = np.divmod(places, space.width)
        yield list(zip(np.array(part.ids, object)[rows], names[columns], count, weight, strict=True))


def _places(matrix: Csr, width: int) -> Index:
    """Number each stored value by its place in a dense matrix of that width."""
    return np.repeat(np.arange(len(matrix)) * width, matrix.lengths()) + matrix.indices
