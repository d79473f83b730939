"""Matrix files with their counts, recipe and space; and `--like`, which brings input into a fitted space."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from textcat.data.counts import Counts
from textcat.data.document import Labels, mark_of, marked
from textcat.data.labels import separated
from textcat.data.ragged import Ragged
from textcat.data.recipe import Recipe
from textcat.data.sparse import Csr
from textcat.data.state import State, array, csr_state, require, strings
from textcat.data.vectors import Vectors
from textcat.data.vocabulary import Strings, Vocabulary
from textcat.errors import InputError, UsageError
from textcat.features.meaning import Meaning
from textcat.features.space import Fitted, Space
from textcat.io.formats.matrix import read_matrix, write_matrix
from textcat.io.formats.versions import refusing_damage
from textcat.io.read.reader import Documents, MatrixInput
from textcat.model.corpus import corpus_like
from textcat.model.counting import SpaceCounter
from textcat.options.features import FeatureOptions
from textcat.runtime.parallel import parallel_map


class Matrix(NamedTuple):
    """A matrix made elsewhere has neither recipe nor space, and its columns are named by their numbers."""

    counts: Counts
    recipe: Recipe | None
    fitted: Fitted | None
    format_version: int | None = None


def save_matrix(counts: Counts, recipe: Recipe, fitted: Fitted, file: BinaryIO) -> Csr:
    """Returns the weighted matrix."""
    weighted = fitted.space.rows(fitted.counts).to_csr()
    values = counts.matrix.data
    if recipe.text is not None:
        values = values.astype(np.min_scalar_type(int(values.max(initial=0))))
    state = {
        "recipe": recipe.state(),
        "ids": counts.ids,
        "labels": list(map(tuple, counts.labels)),
        **({"marks": marks} if any(marks := list(map(mark_of, counts.labels))) else {}),
        "counts": {**csr_state(counts.matrix), "data": values},
        "vocabulary": counts.vocabulary.state(),
        "order": None if counts.order is None else vars(counts.order),
        "lengths": counts.lengths,
        "vectors": counts.vectors and counts.vectors.values,
        "class_vectors": None if counts.vectors is None else _class_vectors_state(counts.vectors),
        "columns": fitted.columns.astype(np.int32),
        "space": fitted.space.state(),
    }
    write_matrix(weighted, state, file)
    return weighted


def load_matrix(opened: MatrixInput) -> Matrix:
    content = read_matrix(opened.file, opened.name)
    if isinstance(content, Csr):
        vocabulary = Vocabulary.of_words(Strings.of(map(str, range(content.width))))
        ids = [str(row + 1) for row in range(len(content))]
        return Matrix(
            Counts(content, vocabulary, ids, _labels(opened, ids, [()] * len(ids), ours=False)), None, None
        )
    with refusing_damage(opened.name, "matrix"):
        recipe = Recipe.from_state(content["recipe"], opened.name)
        assert recipe.features is not None
        vocabulary, stored = Vocabulary.from_state(content["vocabulary"]), content["counts"]
        matrix = Csr.checked(stored["indptr"], stored["indices"], stored["data"], len(vocabulary))
        lowest = -np.inf if recipe.text is None else 0
        require(
            np.isfinite(matrix.data).all() and (matrix.data > lowest).all(), "its counts are out of range"
        )
        ids, labels = strings(content, "ids", len(matrix)), list(map(tuple, content["labels"]))
        require(len(labels) == len(ids), "its labels do not match its rows")
        require(all(type(label) is str for each in set(labels) for label in each), "its labels are not text")
        if "marks" in content:
            labels = [marked(*pair) for pair in zip(labels, content["marks"], strict=True)]
        order = _read_order(content["order"], len(ids), vocabulary) if recipe.features.needs_order else None
        space = Space.from_state(content["space"], recipe.features)
        columns = array(content, "columns", np.int32, len(space.vocabulary))
        require((np.diff(columns, prepend=-1, append=matrix.width) > 0).all(), "its columns are out of range")
        lengths = None if content.get("lengths") is None else array(content, "lengths", np.int32, len(ids))
        require(lengths is None or lengths.min(initial=0) >= 0, "its lengths are out of range")
        vectors = None
        if space.meaning is not None:
            vectors = _read_vectors(content, len(ids), space.meaning)
    counts = Counts(matrix, vocabulary, ids, _labels(opened, ids, labels, ours=True), order, vectors, lengths)
    fitted = Fitted(space, columns, counts.keep(columns, space.vocabulary))
    return Matrix(counts, recipe, fitted, content["format_version"])


def require_counts(counts: Counts, features: FeatureOptions, name: str) -> None:
    """Refuse a matrix made elsewhere whose values `--tf` cannot take for counts."""
    if features.tf != "raw" and counts.matrix.data.min(initial=0) < 0:
        raise UsageError(f"--tf {features.tf} needs counts, but {name} holds negative values")


def _class_vectors_state(vectors: Vectors) -> dict[str, Any]:
    values = np.array(list(vectors.classes.values()), np.float32).reshape(-1, vectors.values.shape[1])
    return {"names": list(vectors.classes), "values": values}


def _read_vectors(content: State, rows: int, meaning: Meaning) -> Vectors:
    names = list(map(str, content["class_vectors"]["names"]))
    named = array(content["class_vectors"], "values", np.float32, len(names), meaning.width)
    values = array(content, "vectors", np.float32, rows, meaning.width)
    return Vectors(values, meaning.encoder, dict(zip(names, named, strict=True)))


def _read_order(state: State, rows: int, vocabulary: Vocabulary) -> Ragged:
    indptr, values = array(state, "indptr", np.int64, rows + 1), array(state, "values", np.int32, None)
    Csr.checked(indptr, values + 1, values, vocabulary.word_columns + 1)
    return Ragged(indptr, values)


def _labels(opened: MatrixInput, ids: list[str], labels: list[Labels], *, ours: bool) -> list[Labels]:
    if opened.label_separator:
        labels = [separated(each, opened.label_separator) for each in labels]
    for file in opened.label_files:
        labels = file.for_matrix(ids, labels, opened.name, ours=ours)
    return labels


@dataclass(frozen=True, eq=False)
class Like:
    """The recipe and space of the matrix or model called `name`."""

    name: str
    recipe: Recipe
    space: Space

    def counts(self, opened: Documents | MatrixInput) -> Counts:
        """The whole input, in the space's vocabulary."""
        if isinstance(opened, MatrixInput):
            return self._matrix_counts(opened)
        return Counts.stack(list(self.batches(opened)))

    def fitted(self, opened: Documents | MatrixInput) -> Fitted:
        return Fitted(self.space, np.arange(len(self.space.vocabulary)), self.counts(opened))

    def batches(self, documents: Documents) -> Iterator[Counts]:
        corpus = corpus_like(documents, self.recipe, self.name)
        counter = SpaceCounter(self.space, corpus.pending)
        return parallel_map(counter.count, counter.tasks(corpus.batches), portable=bool(self.space.meaning))

    def _matrix_counts(self, opened: MatrixInput) -> Counts:
        counts, recipe, fitted, _ = load_matrix(opened)
        if fitted is None and self.recipe.text is None:
            return self._plain_counts(counts, opened.name)
        if recipe is not None:
            self.recipe.check_input(recipe, opened.name, self.name)
        same_kind = recipe is not None and recipe.columns == self.recipe.columns
        if fitted is None or not same_kind or (narrowed := self._narrowed(counts, fitted)) is None:
            raise InputError(
                f"{opened.name} has another vocabulary than {self.name}; "
                f"pass the text, or make the matrix with vectorize --like {self.name}"
            )
        ours, theirs = self.space.meaning, fitted.space.meaning
        if ours and theirs and ours.encoder.checksum != theirs.encoder.checksum:
            raise InputError(
                f"{opened.name} was encoded with other weights than {self.name}; "
                f"pass the text, or make the matrix with vectorize --like {self.name}"
            )
        return narrowed

    def _narrowed(self, counts: Counts, fitted: Fitted) -> Counts | None:
        """A model that learned from part of a matrix's rows has only some of its terms."""
        wanted = self.space.vocabulary
        if fitted.space.vocabulary.same_as(wanted):
            return fitted.counts
        columns = counts.vocabulary.columns_of(wanted)
        return None if columns is None else counts.keep(columns, wanted)

    def _plain_counts(self, counts: Counts, name: str) -> Counts:
        if counts.matrix.width != self.recipe.columns:
            raise InputError(
                f"{name} has {counts.matrix.width:,} columns, "
                f"but {self.name} was made from {self.recipe.columns:,}"
            )
        require_counts(counts, self.space.options, name)
        return counts.keep(np.array(self.space.vocabulary.words.tolist(), np.int64), self.space.vocabulary)
