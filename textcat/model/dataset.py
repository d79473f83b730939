"""A whole corpus as counts, from raw text, preprocessed text or a matrix."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from textcat.data.counts import Counts
from textcat.data.document import DESCRIPTION_ID, NO_LABEL, Drawn, Labels, Picked, drawn_rows, named
from textcat.data.labels import refuse_joined, unify_spellings
from textcat.data.recipe import Recipe
from textcat.data.sparse import Index
from textcat.data.vectors import Vectors
from textcat.errors import InputError, UsageError
from textcat.features.space import Fitted, fit_space
from textcat.io.read.reader import Documents, MatrixInput
from textcat.markup.visible import visible_texts
from textcat.model.corpus import Corpus, open_corpus
from textcat.model.counting import require_raw_text
from textcat.model.labels import check_labels
from textcat.model.limits import check_dense_columns
from textcat.model.matrices import load_matrix, require_counts
from textcat.notices import plural, stage
from textcat.options.features import FeatureOptions
from textcat.options.idle import BEYOND_WORDS, check_features
from textcat.options.presets import AS_IT_IS, Traits, counting_defaults, feature_defaults, shapes_limit
from textcat.options.run import PresetOption
from textcat.options.spec import Typed, build
from textcat.text.counting import CorpusCounter

FEW_UNLABELLED = 0.1
"""With at most this share unlabelled, the labelled documents stand for the corpus."""


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    counts: Counts
    """From before any selection but `--min-df`."""
    recipe: Recipe
    stored: Fitted | None = None
    """The space that a matrix file came with."""
    label_hint: str = "give --labels FILE, with a line for each row"
    from_matrix: bool = False
    """Whether a matrix file has settled the feature options."""
    exact_labels: bool = False

    @property
    def features(self) -> FeatureOptions:
        assert self.recipe.features is not None
        return self.recipe.features

    @property
    def traits(self) -> Traits:
        matrix = self.counts.matrix
        words = matrix.doc_freq[: self.counts.vocabulary.word_columns].sum()
        return traits_of(self.counts.labels, float(words) / len(matrix))

    @cached_property
    def labelled_rows(self) -> Index:
        """The labelled documents, and the descriptions of classes."""
        return np.flatnonzero(np.fromiter(map(bool, self.counts.labels), bool, len(self.counts)))

    @cached_property
    def unlabelled_rows(self) -> Index:
        return np.delete(np.arange(len(self.counts)), self.labelled_rows)

    @cached_property
    def examples(self) -> Index:
        """The labelled documents, without the descriptions."""
        ids = self.counts.ids
        return self.labelled_rows[
            [not ids[n].startswith(DESCRIPTION_ID) for n in self.labelled_rows.tolist()]
        ]

    @cached_property
    def random_ids(self) -> frozenset[str] | None:
        """Where labels come from `sample`'s sheets, the documents that were drawn at random."""
        if {Drawn, Picked}.isdisjoint(map(type, self.counts.labels)):
            return None
        return frozenset(self.counts.ids[n] for n in drawn_rows(self.counts.labels))

    @cached_property
    def fair_rows(self) -> Index:
        """The labelled documents that stand for the whole corpus, so that a figure may rest on them."""
        if self.random_ids is not None:
            return np.array(drawn_rows(self.counts.labels), np.int64)
        nearly_all = len(self.unlabelled_rows) <= FEW_UNLABELLED * len(self.counts)
        return self.examples if nearly_all else self.examples[:0]

    @property
    def plainly_labelled(self) -> bool:
        """Whether every row is an ordinary labelled document."""
        return self.random_ids is None and len(self.examples) == len(self.counts)

    def unfitted(self) -> Dataset:
        """Without the stored space, which has seen every document."""
        return replace(self, stored=None)

    def take(self, rows: Index) -> Dataset:
        return replace(self, counts=self.counts.take(rows), stored=None, exact_labels=True)

    def fit(self, seed: int) -> Fitted:
        if self.stored is not None:
            return self.stored
        if self.features.needs_labels:
            self.require_labels("--rank-by, --weight-by and csa need")
        return fit_space(self.counts, self.features, seed)

    def require_labels(self, who_needs: str = "training needs") -> None:
        """Refuse labels that nothing can be learned from."""
        counts, examples = self.counts, self.examples
        labels = (
            counts.labels if len(examples) == len(counts) else [counts.labels[n] for n in examples.tolist()]
        )
        doubted, sampled = [] if self.exact_labels else labels, self.random_ids is not None
        check_labels(counts.targets, [] if sampled else doubted, self.name, who_needs, self.label_hint)
        if sampled:  # a first sheet may well have one document of each class
            refuse_joined(doubted, self.name)


class Tally(NamedTuple):
    """A corpus that has been read: its terms, and its vectors by the name of their encoder."""

    terms: CorpusCounter
    vectors: dict[str, Vectors]

    @property
    def distinct_per_document(self) -> float:
        return self.terms.distinct_per_document


Encoded = dict[tuple[str, str, str | None], Vectors]
"""By the encoder's name, --markup and --select."""


def read_dataset(opened: Documents | MatrixInput, typed: Typed, preset: str) -> Dataset:
    """Run the stages that the input lacks. `preset` holds unless one is typed or comes with the input."""
    if isinstance(opened, MatrixInput):
        return _from_matrix(opened, typed)
    return count_corpus(open_corpus(opened, typed, preset), typed)


def count_corpus(corpus: Corpus, typed: Typed) -> Dataset:
    check_features([typed], corpus.recipe.preset)
    dataset = dataset_from(tally_corpus(corpus, [typed]), corpus, typed, last_use=True)
    stage(
        "Counted %s in %s",
        plural(dataset.counts.matrix.width, "term"),
        plural(len(dataset.counts), "document"),
    )
    return dataset


def tally_corpus(corpus: Corpus, choices: Sequence[Typed], encoded: Encoded | None = None) -> Tally:
    """Count and encode once, for any of several choices of feature options.

    Passes over one input may share `encoded`, so that only the first of them runs an encoder.
    """
    wanted = [_settle(counting_defaults(corpus.recipe.preset), typed) for typed in choices]
    ngrams, order = max(each.ngrams for each in wanted), any(each.needs_order for each in wanted)
    shapes_up_to = (
        math.inf if any(each.shape_weight for each in wanted) else shapes_limit(corpus.recipe.preset)
    )
    names, batches = list(dict.fromkeys(each.encoder for each in wanted if each.encodes)), corpus.batches
    if not names:
        return Tally(CorpusCounter(batches, corpus.pending, ngrams, order, shapes_up_to), {})
    from textcat.text.encoder import open_encoder

    text, encoded = require_raw_text(corpus.pending), {} if encoded is None else encoded
    encoders, batches = (
        {(name, text.markup, text.select): open_encoder(name) for name in names},
        list(batches),
    )
    terms = CorpusCounter(batches, text, ngrams, order, shapes_up_to)
    classes = sorted(set(chain.from_iterable(terms.labels)))
    for features in wanted:
        check_dense_columns(features, len(classes), len(terms.labels))
    for key in encoders.keys() - encoded.keys():
        texts = visible_texts([each.text for batch in batches for each in batch], text)
        encoded[key] = encoders[key].encode_corpus(texts, classes)
        stage("Encoded %s", plural(len(texts), "text"))
    return Tally(terms, {key[0]: encoded[key] for key in encoders})


def dataset_from(tally: Tally, corpus: Corpus, typed: Typed, *, last_use: bool = False) -> Dataset:
    assert corpus.recipe.text is not None
    labels = _unified(tally.terms.labels, corpus.name, typed)
    traits = traits_of(labels, tally.distinct_per_document)
    defaults = feature_defaults(corpus.recipe.preset, traits, corpus.recipe.text, typed)
    features = _settle(defaults, typed)
    recipe = replace(corpus.recipe, features=features)
    counts = tally.terms.counts(features, last_use=last_use)
    counts = replace(counts, labels=labels, vectors=tally.vectors.get(features.encoder))
    if not counts.vocabulary.bounds.first_shape:
        raise InputError(f"{corpus.name}: no document holds a term{_blame(recipe)}")
    return Dataset(
        corpus.name, counts, recipe, label_hint=corpus.label_hint, exact_labels="exact_labels" in typed
    )


def _unified(labels: list[Labels], name: str, typed: Typed) -> list[Labels]:
    return labels if "exact_labels" in typed else list(unify_spellings(labels, name))


def _settle(defaults: Typed, typed: Typed) -> FeatureOptions:
    """A representation that stands alone gets single words: the rest would only cost time."""
    if not build(FeatureOptions, typed).keeps_bag:
        defaults = {name: value for name, value in defaults.items() if name not in BEYOND_WORDS}
    return build(FeatureOptions, defaults, typed)


def _blame(recipe: Recipe) -> str:
    if recipe.text is not None and recipe.text.select is not None:
        return f"; check that --select {recipe.text.select!r} matches their text"
    dropping = recipe.text is not None and recipe.text.stop_words != "none"
    return "; if they are all stop words, give --stop-words none" if dropping else ""


def traits_of(labels: list[Labels], distinct_words: float) -> Traits:
    distinct = set(labels)
    classes = {label for each in distinct for label in named(each)}
    multilabel = NO_LABEL in distinct or any(len(set(each)) > 1 for each in distinct)
    return Traits(len(labels), distinct_words, len(classes), multilabel)


def _from_matrix(opened: MatrixInput, typed: Typed) -> Dataset:
    counts, recipe, stored, _ = load_matrix(opened)
    if not len(counts):
        raise InputError(f"{opened.name} holds no documents")
    if recipe is None:
        check_features([typed])
        features = build(FeatureOptions, AS_IT_IS, typed)
        if (
            features.ngrams > 1
            or features.gram_lengths
            or features.pair_weight
            or features.needs_order
            or features.encodes
        ):
            raise UsageError(f"n-grams, lowbow and --encoder need text, but {opened.name} is a plain matrix")
        require_counts(counts, features, opened.name)
        recipe = Recipe(
            build(PresetOption, typed).preset or "textbook", None, features, columns=counts.matrix.width
        )
    recipe.check_typed(typed, opened.name)
    counts = replace(counts, labels=_unified(counts.labels, opened.name, typed))
    stored = stored and replace(stored, counts=replace(stored.counts, labels=counts.labels))
    return Dataset(
        opened.name, counts, recipe, stored, from_matrix=True, exact_labels="exact_labels" in typed
    )
