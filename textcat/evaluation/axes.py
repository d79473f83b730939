"""The options that `--tune` may change, and the values that it tries."""

import shlex
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from textcat.data.recipe import Recipe
from textcat.options.idle import idle_options
from textcat.options.run import SeedOption
from textcat.options.spec import Typed, options_of

Axes = dict[str, tuple[Any, ...]]
Change = tuple[str, Any]

COUNTING_AXES: Axes = {
    "ngrams": (1, 2, 3),
    "char_ngrams": ("none", "2-4", "3-5"),
    "pair_weight": (0.0, 1.2),
}
WEIGHTING_AXES: Axes = {
    "idf": ("smooth", "none"),
    "tf": ("log", "binary", "bm25"),
    "weight_by": ("none", "entropy"),
    "char_weight": (0.5, 1.0, 1.4, 2.5),
}
METHOD_AXES: Axes = {
    "class_scaling": (0.0, 0.25, 0.6, 0.9),
    "C": (0.2, 0.5, 1.0, 3.0, 10.0, 30.0),
    "gamma": (0.25, 0.5, 1.0, 2.0),
    "alpha": (0.003, 0.01, 0.03, 0.1, 0.3, 1.0),
    "k": (1, 3, 5, 10, 20, 40, 80),
    "vote": ("majority", "weighted"),
    "class_weight": ("none", "sqrt"),  # balanced aims at the mean recall, which no trial is judged by
}


def changes(recipe: Recipe, axes: Axes, harmless: set[Change]) -> Iterator[Change]:
    """Yield each other choice of an option; for a number, the next either way and beyond a harmless one."""
    settings, possible = _settings(recipe), open_axes(recipe)
    for name, values in axes.items():
        if name not in possible:
            continue
        now = settings[name]
        if not isinstance(now, int | float):
            yield from ((name, value) for value in values if value != now)
            continue
        for further in [each for each in values[::-1] if each < now], [each for each in values if each > now]:
            for value in further:
                yield name, value
                if (name, value) not in harmless:
                    break


def changed(recipe: Recipe, change: Change) -> Recipe:
    name, value = change
    stage = "classifier" if name in METHOD_AXES else "features"
    return replace(recipe, **{stage: replace(getattr(recipe, stage), **{name: value})})


def as_options(recipe: Recipe, typed: Typed) -> str:
    """Spell the tuned and typed options of `recipe`, ready to paste after `textcat train INPUT`."""
    names = {*open_axes(recipe), *typed, "classifier"}
    settings = recipe.settings() | dict.fromkeys(options_of(SeedOption), typed.get("seed"))
    return " ".join(
        f"{declared.flag} {shlex.quote(str(value))}"
        for declared, value in settings.items()
        if declared.name in names and isinstance(value, str | int | float)
        if recipe.text is not None or declared.name not in COUNTING_AXES
    )


def open_axes(recipe: Recipe) -> set[str]:
    """Name the axes that make a difference to this recipe."""
    return {*COUNTING_AXES, *WEIGHTING_AXES, *METHOD_AXES} - idle_options(_settings(recipe))


def _settings(recipe: Recipe) -> dict[str, Any]:
    return {declared.name: value for declared, value in recipe.settings().items()}
