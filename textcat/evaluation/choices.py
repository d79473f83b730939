"""The rows of a comparison, from options with comma lists, and the datasets that they need."""

import math
import os
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

from textcat.data.document import Document
from textcat.errors import UsageError
from textcat.io.read.reader import Documents, MatrixInput
from textcat.io.read.source import Part
from textcat.model.corpus import open_corpus
from textcat.model.dataset import Dataset, Encoded, dataset_from, read_dataset, tally_corpus
from textcat.options.classifier import method_of
from textcat.options.evaluation import LISTED
from textcat.options.features import FeatureOptions
from textcat.options.idle import check_classifiers, check_features, idle_options
from textcat.options.presets import TRAINING_PRESET
from textcat.options.run import PresetOption
from textcat.options.spec import SWITCH, Option, Typed, options_of, parse
from textcat.options.text import TextOptions

MOST_ROWS = 1000


class Choice(NamedTuple):
    typed: Typed
    """Only the options that apply to this row."""
    varied: dict[Option, Any]
    """Those of them that tell it from other rows. A stop list is its path here."""

    @property
    def name(self) -> str:
        return " ".join(f"{declared.flag} {value}" for declared, value in self.varied.items())

    @property
    def rules_only(self) -> bool:
        return not method_of(self.typed).learns

    def stage(self, *groups: type) -> tuple[Any, ...]:
        """Equal for rows that run these stages alike."""
        return tuple(repr(self.typed.get(declared.name)) for declared in options_of(*groups))


def choices_of(typed: Typed) -> list[Choice]:
    """List every combination once. An option is dropped from the rows that it does nothing for."""
    lists = {each: _values(each, typed[each.name]) for each in options_of(*LISTED) if each.name in typed}
    if (count := math.prod(map(len, lists.values()))) > MOST_ROWS:
        raise UsageError(f"the comma lists give {count:,} combinations; the most is {MOST_ROWS:,}")
    combinations = [dict(zip(lists, values, strict=True)) for values in product(*lists.values())]
    whole = [{**typed, **{o.name: value for o, (value, _) in each.items()}} for each in combinations]
    check_classifiers(whole)
    check_features(whole)
    choices = {}
    for combination, values in zip(combinations, whole, strict=True):
        idle = idle_options(values)
        varied = {
            o: shown for o, (_, shown) in combination.items() if len(lists[o]) > 1 and o.name not in idle
        }
        choice = Choice({name: value for name, value in values.items() if name not in idle}, varied)
        choices[choice.name] = choice
    return list(choices.values())


def _values(declared: Option, given: Any) -> list[tuple[Any, Any]]:
    """Give each value parsed and as shown. `given` is a list of values, or text with commas between them."""
    if isinstance(given, list):
        parts = given
    else:  # the commas of a selector or of a file's name are their own
        whole = declared.kind is SWITCH or declared.name == "select"
        whole = whole or (declared.name == "stop_words" and os.path.exists(given))
        parts = [given] if whole else [part.strip() for part in given.split(",")]
    values = [(parse(declared, part), part) for part in parts]
    return [(value, part if isinstance(value, tuple) else value) for value, part in values]


class Replay:
    """An input that can be opened again and again, though it came through a pipe."""

    def __init__(self, opened: Documents | MatrixInput) -> None:
        self._opened = opened
        self._batches = list(opened.batches()) if isinstance(opened, Documents) else None

    @property
    def documents(self) -> list[Document]:
        """A matrix has none."""
        return [each for batch in self._batches or [] for each in batch]

    def open(self) -> Documents | MatrixInput:
        opened = self._opened
        if isinstance(opened, MatrixInput):
            opened.file.seek(0)
            return opened
        part = Part(self._batches or [], opened.labelled, opened.recipe, opened.total, hint=opened.label_hint)
        return Documents(opened.name, part)


def datasets_for(replay: Replay, choices: Sequence[Choice]) -> Iterator[tuple[Dataset, list[Choice]]]:
    """Yield each distinct dataset, with the rows that use it."""
    encoded: Encoded = {}
    for same_text in _grouped(choices, PresetOption, TextOptions):
        groups, opened = _grouped(same_text, FeatureOptions), replay.open()
        if isinstance(opened, MatrixInput):
            yield from (
                (read_dataset(replay.open(), group[0].typed, TRAINING_PRESET), group) for group in groups
            )
            continue
        corpus = open_corpus(opened, same_text[0].typed, TRAINING_PRESET)
        tally = tally_corpus(corpus, [group[0].typed for group in groups], encoded)
        for group in groups:
            yield dataset_from(tally, corpus, group[0].typed, last_use=group is groups[-1]), group


def _grouped(choices: Sequence[Choice], *stages: type) -> list[list[Choice]]:
    groups: dict[object, list[Choice]] = {}
    for choice in choices:
        groups.setdefault(choice.stage(*stages), []).append(choice)
    return list(groups.values())
