"""The three kinds of model: a classifier, saved clusters, and rules alone."""

from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from textcat.classify.classifier import Classifier
from textcat.data.counts import Counts
from textcat.data.recipe import Recipe
from textcat.data.rows import Rows
from textcat.data.scores import Scorer
from textcat.data.state import State, require
from textcat.errors import UsageError
from textcat.features.space import Space
from textcat.io.formats.model import model_output, read_model, write_model
from textcat.io.formats.versions import VERSION, refusing_damage
from textcat.io.write.names import MODEL, check_name
from textcat.model.card import Card
from textcat.model.counting import SpaceCounter
from textcat.model.familiarity import Familiarity
from textcat.model.fingerprints import TrainingSample
from textcat.options.classifier import ClassifierOptions
from textcat.options.text import TextOptions

if TYPE_CHECKING:
    from textcat.classify.rules import Rules
    from textcat.cluster.centres import Centres


@dataclass(frozen=True, eq=False)
class _Saved:
    recipe: Recipe
    format_version: int = field(default=VERSION, kw_only=True)
    """That of the file that it came from."""

    @property
    def multilabel(self) -> bool:
        return False

    @property
    def many_classes(self) -> bool:
        """Whether it scores only each document's likeliest classes."""
        return False

    def state(self) -> dict[str, Any]:
        return {"recipe": self.recipe.state(), "space": None, "scorer": None, "rules": None}

    def __reduce__(self) -> tuple[Any, ...]:
        return model_from_state, (self.state(), "the model")


@dataclass(frozen=True, eq=False)
class RuleModel(_Saved):
    """Rules that the user wrote."""

    source: str
    name: str = "the model's rules"

    @property
    def text(self) -> TextOptions:
        assert self.recipe.text is not None
        return self.recipe.text

    @cached_property
    def parsed(self) -> Rules:
        from textcat.classify.rules import parse_rules
        from textcat.text.words import split_words

        return parse_rules(self.source, self.name, partial(split_words, options=self.text))

    @property
    def rules(self) -> RuleModel:
        return self

    @property
    def classes(self) -> list[str]:
        return sorted(self.parsed.labels)

    def state(self) -> dict[str, Any]:
        return super().state() | {"rules": self.source}


@dataclass(frozen=True, eq=False)
class FittedModel(_Saved):
    """What classifiers and clusters share: a space that makes rows, and a scorer of them."""

    space: Space
    scorer: Scorer

    @property
    def rules(self) -> RuleModel | None:
        """The rules that answer before the scorer does."""
        return None

    @property
    def classes(self) -> list[str]:
        return sorted({*self.scorer.classes, *self.rules.classes}) if self.rules else self.scorer.classes

    def counter(self, raw: bool) -> SpaceCounter:
        """Counts raw or preprocessed documents in the model's vocabulary."""
        return self._raw_counter if raw else self._term_counter

    @cached_property
    def _raw_counter(self) -> SpaceCounter:
        return SpaceCounter(self.space, self.recipe.text)

    @cached_property
    def _term_counter(self) -> SpaceCounter:
        return SpaceCounter(self.space, None)

    def rows(self, counts: Counts) -> Rows:
        return self.space.rows(counts)

    def state(self) -> dict[str, Any]:
        return super().state() | {"space": self.space.state(), "scorer": self.scorer.state()}


@dataclass(frozen=True, eq=False)
class ClassifierModel(FittedModel):
    scorer: Classifier
    rules_source: str | None = None
    training_sample: TrainingSample | None = None
    """None in a model of format version 1, as are the next two."""
    familiarity: Familiarity | None = None
    card: Card | None = None

    @property
    def options(self) -> ClassifierOptions:
        assert self.recipe.classifier is not None
        return self.recipe.classifier

    @property
    def multilabel(self) -> bool:
        return self.scorer.threshold is not None

    @property
    def many_classes(self) -> bool:
        return self.scorer.many_classes

    @cached_property
    def rules(self) -> RuleModel | None:
        return None if self.rules_source is None else RuleModel(self.recipe, self.rules_source)

    def rows(self, counts: Counts) -> Rows:
        return rows_for(self.options, self.space, counts)

    def state(self) -> dict[str, Any]:
        return super().state() | {
            "rules": self.rules_source,
            "training_sample": self.training_sample and self.training_sample.state(),
            "familiarity": self.familiarity and self.familiarity.state(),
            "card": self.card and self.card.state(),
        }


@dataclass(frozen=True, eq=False)
class ClusterModel(FittedModel):
    scorer: Centres


Model = ClassifierModel | ClusterModel | RuleModel


def rows_for(classifier: ClassifierOptions, space: Space, counts: Counts) -> Rows:
    """The rows that a classifier reads: weights or raw counts, and any encoder's vectors as they are."""
    if space.projection is not None:
        return space.rows(counts)
    words = counts.matrix if classifier.method.reads_counts else space.weighted(counts)
    return Rows.of(words) if space.meaning is None else Rows(words, space.meaning.vectors(counts))


def model_from_state(state: State, name: str) -> Model:
    recipe, rules = Recipe.from_state(state["recipe"], name), state["rules"]
    require(rules is None or (isinstance(rules, str) and recipe.text), "its rules are not text")
    if recipe.features is None:
        require(rules is not None, "it has neither features nor rules")
        return RuleModel(recipe, rules)
    space = Space.from_state(state["space"], recipe.features)
    if recipe.classifier is None:
        from textcat.cluster.centres import Centres

        return ClusterModel(recipe, space, Centres.from_state(state["scorer"], space.width))
    vector_width = space.meaning.width if space.meaning else 0
    scorer = Classifier.from_state(
        state["scorer"], recipe.classifier, space.width - vector_width, vector_width
    )
    sample, familiarity, card = map(state.get, ("training_sample", "familiarity", "card"))
    return ClassifierModel(
        *(recipe, space, scorer, rules),
        sample and TrainingSample.from_state(sample),
        familiarity and Familiarity.from_state(familiarity, space.vocabulary.word_columns, vector_width),
        card and Card.from_state(card, len(scorer.classes)),
    )


def save_model(model: Model, path: str | None) -> None:
    check_name(path, MODEL)
    with model_output(path) as file:
        write_model(model.state(), file)


def load_model(path: str, encoder: str | None = None) -> Model:
    """Open a model file. `encoder` says where its encoder is now, if that has moved."""
    state = read_model(path)
    with refusing_damage(path, "model"):
        model = replace(model_from_state(state, path), format_version=state["format_version"])
    if encoder is None:
        return model
    if not isinstance(model, FittedModel) or (meaning := model.space.meaning) is None:
        raise UsageError(f"--encoder does nothing: {path} was made without one; give it to train")
    moved = (
        meaning.encoder
        if encoder == meaning.encoder.name
        else meaning.encoder._replace(name=encoder, revision="")
    )
    return replace(model, space=replace(model.space, meaning=replace(meaning, encoder=moved)))
