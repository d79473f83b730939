"""A whole corpus as counts, from raw text, preprocessed text or a matrix."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from textcat.data.counts import Counts
from textcat.data.document import Labels
from textcat.data.recipe import Recipe
from textcat.data.sparse import Index
from textcat.errors import InputError, UsageError
from textcat.features.space import Fitted, fit_space
from textcat.io.read.reader import Documents, MatrixInput
from textcat.model.corpus import Corpus, open_corpus
from textcat.model.matrices import load_matrix, require_counts
from textcat.notices import plural, some
from textcat.options.features import FeatureOptions
from textcat.options.idle import BEYOND_WORDS, check_features
from textcat.options.presets import AS_IT_IS, Traits, counting_defaults, feature_defaults
from textcat.options.run import PresetOption
from textcat.options.spec import Typed, build
from textcat.text.counting import CorpusCounter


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

    @property
    def features(self) -> FeatureOptions:
        assert self.recipe.features is not None
        return self.recipe.features

    @property
    def traits(self) -> Traits:
        matrix = self.counts.matrix
        words = matrix.doc_freq[: self.counts.vocabulary.word_columns].sum()
        return traits_of(self.counts.labels, float(words) / len(matrix))

    def unfitted(self) -> "Dataset":
        """Without the stored space, which has seen every document."""
        return replace(self, stored=None)

    def take(self, rows: Index) -> "Dataset":
        return replace(self, counts=self.counts.take(rows), stored=None)

    def fit(self, seed: int) -> Fitted:
        if self.stored is not None:
            return self.stored
        if self.features.needs_labels:
            self.require_labels("--rank-by, --weight-by and csa need")
        return fit_space(self.counts, self.features, seed)

    def require_labels(self, who_needs: str = "training needs") -> None:
        """Refuse documents without a label, and a corpus of one class."""
        targets = self.counts.targets
        if len(missing := np.flatnonzero(targets.members.lengths() == 0)):
            raise InputError(
                f"{self.name}: {len(missing):,} of {plural(len(self.counts), 'document')} without a label "
                f"({some([self.counts.ids[n] for n in missing], 3)}); {who_needs} labels: {self.label_hint}"
            )
        if len(targets.classes) < 2:
            raise InputError(f"{self.name} has one class, {targets.classes[0]!r}; {who_needs} two or more")


def read_dataset(opened: Documents | MatrixInput, typed: Typed, preset: str) -> Dataset:
    """Run the stages that the input lacks. `preset` holds unless one is typed or comes with the input."""
    if isinstance(opened, MatrixInput):
        return _from_matrix(opened, typed)
    return count_corpus(open_corpus(opened, typed, preset), typed)


def count_corpus(corpus: Corpus, typed: Typed) -> Dataset:
    check_features([typed], corpus.recipe.preset)
    return dataset_from(tally_corpus(corpus, [typed]), corpus, typed, last_use=True)


def tally_corpus(corpus: Corpus, choices: Sequence[Typed]) -> CorpusCounter:
    """Count once, for any of several choices of feature options."""
    wanted = [_settle(counting_defaults(corpus.recipe.preset), typed) for typed in choices]
    ngrams, order = max(each.ngrams for each in wanted), any(each.needs_order for each in wanted)
    return CorpusCounter(corpus.batches, corpus.pending, ngrams, order)


def dataset_from(tally: CorpusCounter, corpus: Corpus, typed: Typed, *, last_use: bool = False) -> Dataset:
    assert corpus.recipe.text is not None
    traits = traits_of(tally.labels, tally.distinct_per_document)
    defaults = feature_defaults(corpus.recipe.preset, traits, corpus.recipe.text.language)
    features = _settle(defaults, typed)
    recipe = replace(corpus.recipe, features=features)
    counts = tally.counts(features, last_use=last_use)
    if not counts.matrix.width:
        raise InputError(f"{corpus.name}: no document holds a term{_blame(recipe)}")
    return Dataset(corpus.name, counts, recipe, label_hint=corpus.label_hint)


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
    classes = {label for each in distinct for label in each}
    multilabel = any(len(set(each)) > 1 for each in distinct)
    return Traits(len(labels), distinct_words, len(classes), multilabel)


def _from_matrix(opened: MatrixInput, typed: Typed) -> Dataset:
    counts, recipe, stored = load_matrix(opened)
    if not len(counts):
        raise InputError(f"{opened.name} holds no documents")
    if recipe is None:
        check_features([typed])
        features = build(FeatureOptions, AS_IT_IS, typed)
        if features.ngrams > 1 or features.gram_lengths or features.pair_weight or features.needs_order:
            raise UsageError(f"n-grams and lowbow need text, but {opened.name} is a plain matrix")
        require_counts(counts, features, opened.name)
        recipe = Recipe(
            build(PresetOption, typed).preset or "textbook", None, features, columns=counts.matrix.width
        )
    recipe.check_typed(typed, opened.name)
    return Dataset(opened.name, counts, recipe, stored, from_matrix=True)
