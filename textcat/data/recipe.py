"""How a file was made: frozen options, and nothing learned."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from textcat.errors import InputError, UsageError
from textcat.options.classifier import ClassifierOptions
from textcat.options.features import FeatureOptions
from textcat.options.run import PresetOption
from textcat.options.spec import Option, Typed, build, options_of, parse, spell
from textcat.options.text import TextOptions

_STAGES: dict[str, Any] = {"text": TextOptions, "features": FeatureOptions, "classifier": ClassifierOptions}

_ADDED: dict[str, dict[str, Any]] = {
    "text": {"other_languages": "none", "punctuation": "none", "stemmer_checksum": None},
    "features": {"shape_weight": 0, "phrase_weight": 1.0, "encoder": "none"},
    "classifier": {"encoder_share": None},
}
"""Fields that older files lack, with the value that gives their behaviour. That value is never written."""


@dataclass(frozen=True)
class Recipe:
    """A stage that has not been run is None. So is `text` for a matrix that was made elsewhere."""

    preset: str
    text: TextOptions | None
    features: FeatureOptions | None = None
    classifier: ClassifierOptions | None = None
    columns: int | None = None
    """The width of the matrix that was made elsewhere."""
    text_columns: tuple[str, ...] = ()
    """The table's columns that the text came from, unless that was the one named `text`."""

    def __post_init__(self) -> None:
        if self.features and self.features.shape_weight and not (self.text and self.text.keeps_shapes):
            raise UsageError(
                "--shape-weight needs the shapes of raw text; give --punctuation shape to the first stage"
            )

    def settings(self) -> dict[Option, Any]:
        """Every option that is settled, with its value."""
        groups = [PresetOption(self.preset), *(getattr(self, stage) for stage in _STAGES)]
        return {o: getattr(g, o.name) for g in groups if g is not None for o in options_of(type(g))}

    def check_typed(self, typed: Typed, name: str) -> None:
        """Refuse options that contradict the recipe of the file called `name`."""
        if self.text is None:
            for declared in options_of(TextOptions):
                if declared.name in typed:
                    raise UsageError(f"{declared.flag} needs text, but {name} comes from a plain matrix")
        for declared, value in self.settings().items():
            given = parse(declared, typed[declared.name]) if declared.name in typed else value
            if given != value and not (given == "auto" and declared.name in ("language", "other_languages")):
                raise UsageError(
                    f"{spell(declared, given)} contradicts {name}, made with {spell(declared, value)}; "
                    "drop the option, or start again from the raw text"
                )

    def check_input(self, made: Recipe, name: str, like: str) -> None:
        """Refuse the input `name`, made by `made`, unless its stages ran as they did for the file `like`."""
        ours = self.settings()
        for declared, value in made.settings().items():
            if declared.name != "preset" and ours.get(declared, value) != value:
                raise InputError(
                    f"{name} was made with {spell(declared, value)}, but {like} with "
                    f"{spell(declared, ours[declared])}; "
                    f"pass the raw text, or make it again with --like {like}"
                )
        checksums = {recipe.text.stemmer_checksum for recipe in (self, made) if recipe.text}
        if len(checksums - {None}) > 1:
            raise InputError(
                f"{name} and {like} were made by releases of the stemmer that give different forms; "
                "make both again from the raw text"
            )

    def up_to(self, stage: str) -> Recipe:
        later = list(_STAGES)[list(_STAGES).index(stage) + 1 :]
        cleared: dict[str, Any] = dict.fromkeys(later)
        return replace(self, **cleared)

    def state(self) -> dict[str, Any]:
        """Plain data that JSON can hold."""
        state: dict[str, Any] = {"preset": self.preset}
        if self.columns is not None:
            state["columns"] = self.columns
        if self.text_columns:
            state["text_columns"] = list(self.text_columns)
        for stage in _STAGES:
            if (group := getattr(self, stage)) is not None:
                unwritten = _ADDED.get(stage, {})
                state[stage] = {
                    name: list(value) if isinstance(value, tuple) else value
                    for name, value in vars(group).items()
                    if name not in unwritten or value != unwritten[name]
                }
        return state

    @staticmethod
    def from_state(state: Mapping[str, Any], name: str) -> Recipe:
        try:
            stages = {stage: _read_stage(stage, state.get(stage)) for stage in _STAGES}
            return Recipe(
                parse(options_of(PresetOption)[0], state["preset"]),
                **stages,
                columns=state.get("columns"),
                text_columns=tuple(map(str, state.get("text_columns", ()))),
            )
        except (UsageError, KeyError, TypeError, AttributeError) as error:
            raise InputError(f"{name}: its recipe is damaged, or from a newer textcat ({error})") from None


def _read_stage(stage: str, values: Mapping[str, Any] | None) -> Any:
    if values is None:
        return None
    group = _STAGES[stage]
    if unknown := values.keys() - {field.name for field in fields(group)}:
        raise KeyError(min(unknown))
    if isinstance(stop_words := values.get("stop_words"), str) and stop_words not in ("default", "none"):
        raise KeyError("stop_words")  # a recipe holds words, and never names a file to read
    options = build(group, _ADDED.get(stage, {}), values)
    checksum = values.get("stemmer_checksum")
    return options if checksum is None else replace(options, stemmer_checksum=str(checksum))
