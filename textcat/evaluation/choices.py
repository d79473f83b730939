"""From options with comma lists to the rows of a comparison."""

import math
import os
from itertools import product
from typing import Any, NamedTuple

from textcat.errors import UsageError
from textcat.options.evaluation import LISTED
from textcat.options.idle import check_classifiers, check_features, idle_options
from textcat.options.spec import SWITCH, Option, Typed, options_of, parse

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
        return self.typed.get("classifier") == "rules"

    def stage(self, *groups: type) -> tuple[Any, ...]:
        """Equal for rows that run these stages alike."""
        return tuple(repr(self.typed.get(declared.name)) for declared in options_of(*groups))


def choices_of(typed: Typed) -> list[Choice]:
    """Every combination once. An option is dropped from the rows that it does nothing for."""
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
    """Each value, parsed and as it is shown. The commas of a selector or of a file's name are their own."""
    whole = declared.kind is SWITCH or declared.name == "select"
    whole = whole or (declared.name == "stop_words" and os.path.exists(given))
    parts = [given] if whole else [part.strip() for part in given.split(",")]
    values = [(parse(declared, part), part) for part in parts]
    return [(value, part if isinstance(value, tuple) else value) for value, part in values]
