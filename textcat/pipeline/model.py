"""A model: the recipe, the fitted space and the scorer, with the user's rules in front of them."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from textcat.classify.classifier import Classifier
from textcat.counts import Counts
from textcat.features.space import Space
from textcat.lazy import cached_property
from textcat.options.classifier import ClassifierOptions
from textcat.recipe import Recipe
from textcat.rows import Rows
from textcat.scoring import Scorer, Scores
from textcat.state import State, require
from textcat.store.atomic import output_file
from textcat.store.model_file import read_model, write_model
from textcat.store.versions import refusing_damage
from textcat.text.counter import Counter

if TYPE_CHECKING:
    from textcat.classify.rules import Rules


@dataclass(frozen=True, eq=False)
class Model:
    """Saved clusters have no `recipe.classifier`. Rules that stand alone have neither space nor scorer."""

    recipe: Recipe
    space: Space | None
    scorer: Scorer | None
    rules_source: str | None = None

    @property
    def clusters(self) -> bool:
        return self.recipe.classifier is None

    @property
    def multilabel(self) -> bool:
        return self.scorer is not None and self.scorer.threshold is not None

    @property
    def classes(self) -> list[str]:
        learned = self.scorer.classes if self.scorer else []
        return sorted({*learned, *self.rules.labels}) if self.rules else learned

    @cached_property
    def rules(self) -> "Rules | None":
        if self.rules_source is None:
            return None
        assert self.recipe.text is not None
        return read_rules(self.rules_source, "the model's rules", self.recipe.text.language)

    def counter(self, raw: bool) -> Counter:
        """Counts raw or preprocessed documents in the model's vocabulary."""
        return self._raw_counter if raw else self._term_counter

    @cached_property
    def _raw_counter(self) -> Counter:
        assert self.space is not None
        return Counter(self.space.vocabulary, self.recipe.text, self.space.options)

    @cached_property
    def _term_counter(self) -> Counter:
        assert self.space is not None
        return Counter(self.space.vocabulary, None, self.space.options)

    def rows(self, counts: Counts) -> Rows:
        assert self.space is not None
        return rows_for(self.recipe.classifier, self.space, counts)

    def score(self, counts: Counts, rows: Rows) -> Scores:
        """A document with no known word or phrase scores 0, whatever character n-grams it shares."""
        assert self.scorer is not None
        scores, matrix = self.scorer.score(rows), counts.matrix
        known = matrix.lengths() > 0
        if first_gram := counts.vocabulary.bounds.first_gram:
            known[known] = matrix.indices[matrix.indptr[:-1][known]] < first_gram
        return Scores(scores.ranking, np.where(known[:, None], scores.shown, np.float32(0)))

    def state(self) -> dict[str, Any]:
        return {
            "recipe": self.recipe.state(),
            "space": self.space and self.space.state(),
            "scorer": self.scorer and self.scorer.state(),
            "rules": self.rules_source,
        }

    @staticmethod
    def from_state(state: State, name: str) -> "Model":
        recipe = Recipe.from_state(state["recipe"], name)
        if recipe.features is None:
            require(isinstance(state["rules"], str) and recipe.text, "it has neither features nor rules")
            return Model(recipe, None, None, state["rules"])
        space = Space.from_state(state["space"], recipe.features)
        scorer: Scorer
        if recipe.classifier is None:
            from textcat.cluster.centres import Centres

            scorer = Centres.from_state(state["scorer"], space.width)
        else:
            scorer = Classifier.from_state(state["scorer"], recipe.classifier, space.width)
        require(state["rules"] is None or isinstance(state["rules"], str), "its rules are not text")
        return Model(recipe, space, scorer, state["rules"])

    def __reduce__(self) -> tuple[Any, ...]:
        return Model.from_state, (self.state(), "the model")


def rows_for(classifier: ClassifierOptions | None, space: Space, counts: Counts) -> Rows:
    """Naive Bayes reads plain counts; every other method reads the space's vectors."""
    if classifier is not None and classifier.classifier == "nb" and space.projection is None:
        return Rows.of(counts.matrix)
    return space.rows(counts)


def read_rules(source: str, name: str, language: str) -> "Rules":
    from textcat.classify.rules import parse_rules
    from textcat.text.words import words

    return parse_rules(source, name, partial(words, language=language))


def save_model(model: Model, path: str | None) -> None:
    with output_file(path, binary=True) as file:
        write_model(model.state(), file)


def load_model(path: str) -> Model:
    state = read_model(path)
    with refusing_damage(path, "model"):
        return Model.from_state(state, path)
