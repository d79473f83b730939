"""Options of `evaluate` and `split`."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from textcat.options.classifier import ClassifierOptions
from textcat.options.features import FeatureOptions
from textcat.options.run import PresetOption
from textcat.options.spec import Kind, choice, integer, number, option
from textcat.options.text import TextOptions

LISTED = (ClassifierOptions, PresetOption, TextOptions, FeatureOptions)
"""With --folds, these options take comma lists."""
AVERAGES = tuple(f"{how}_{what}" for how in ("micro", "macro") for what in ("precision", "recall", "f1"))
CLASS_METRICS = ("accuracy", *AVERAGES, "precision_at_1", "coverage")
CLUSTER_METRICS = ("nmi", "ari", "purity", "coverage")
"""These are the figures for which higher is better."""


class Floor(NamedTuple):
    metric: str
    least: float


def _parse_floors(value: Any) -> list[Floor]:
    return value if isinstance(value, list) else list(map(_parse_floor, str(value).split(",")))


def _parse_floor(text: str) -> Floor:
    metric, equals, least = text.partition("=")
    if not equals:
        raise ValueError("give a metric and a fraction, such as macro_f1=0.85")
    names = choice(*dict.fromkeys(CLASS_METRICS + CLUSTER_METRICS))
    return Floor(names.parse(metric.replace("-", "_")), number(0, 1).parse(least))


def _parse_test_size(value: Any) -> int | float:
    text = str(value).strip()
    try:
        if text.isdecimal():
            return integer(1).parse(text)
        if 0 < (share := float(text[:-1]) / 100 if text.endswith("%") else float(text)) < 1:
            return share
    except ValueError:
        pass
    raise ValueError("give a share between 0 and 1, such as 0.2, or a number of documents")


@dataclass(frozen=True)
class FoldOptions:
    folds: int | None = option(None, integer(2, 1000), "Cross-validate: test on each of N parts in turn.")
    compare_by: str | None = option(
        None,
        Kind("METRIC", choice(*CLASS_METRICS).parse, CLASS_METRICS),
        "What ranks the rows of a comparison. By default accuracy, or micro_f1 for several labels.",
    )


@dataclass(frozen=True)
class GateOptions:
    fail_under: tuple[list[Floor], ...] = option(
        (),
        Kind("METRIC=X", _parse_floors),
        "Exit 3 if this figure is lower. May be repeated.",
        repeatable=True,
    )

    @property
    def floors(self) -> list[Floor]:
        return [floor for each in self.fail_under for floor in each]


@dataclass(frozen=True)
class SplitOptions:
    test_size: int | float = option(
        0.2, Kind("SHARE|N", _parse_test_size), "The share, or the number, of documents to hold out."
    )
