"""Options of `evaluate` and `split`."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

from textcat.options.classifier import ClassifierOptions
from textcat.options.features import FeatureOptions
from textcat.options.run import PresetOption
from textcat.options.spec import SWITCH, Kind, choice, integer, number, option, text
from textcat.options.text import TextOptions

LISTED = (ClassifierOptions, PresetOption, TextOptions, FeatureOptions)
"""With --folds, these options take comma lists."""
AVERAGES = tuple(f"{how}_{what}" for how in ("micro", "macro") for what in ("precision", "recall", "f1"))
RANKING_METRICS = ("precision_at_3", "precision_at_5", "ndcg_at_5")
PROBABILITY_METRICS = ("roc_auc", "average_precision", "log_loss")
CLASS_METRICS = ("accuracy", *AVERAGES, "precision_at_1", "coverage", *RANKING_METRICS, *PROBABILITY_METRICS)
CLUSTER_METRICS = ("nmi", "ari", "purity", "coverage")
DRIFT_METRICS = ("familiar", "estimated_accuracy")
LOSSES = ("log_loss",)
"""For these lower is better, and there is no upper bound. The other metrics are fractions."""


class Floor(NamedTuple):
    metric: str
    worst: float
    """The worst value that passes."""


def _parse_floors(value: Any) -> list[Floor]:
    return value if isinstance(value, list) else list(map(_parse_floor, str(value).split(",")))


def _parse_floor(given: str) -> Floor:
    name, equals, worst = given.partition("=")
    if not equals:
        raise ValueError("give a metric and a fraction, such as macro_f1=0.85")
    metric = _metric(*dict.fromkeys(CLASS_METRICS + CLUSTER_METRICS + DRIFT_METRICS)).parse(name)
    return Floor(metric, number(0, math.inf if metric in LOSSES else 1).parse(worst))


def _metric(*names: str) -> Kind:
    return Kind("METRIC", lambda value: choice(*names).parse(str(value).replace("-", "_")), names)


def _parse_test_size(value: Any) -> int | float:
    size = str(value).strip()
    try:
        if size.isdecimal():
            return integer(1).parse(size)
        if 0 < (share := float(size[:-1]) / 100 if size.endswith("%") else float(size)) < 1:
            return share
    except ValueError:
        pass
    raise ValueError("give a share between 0 and 1, such as 0.2, or a number of documents")


@dataclass(frozen=True)
class FoldOptions:
    folds: int | None = option(None, integer(2, 1000), "Cross-validate: test on each of N parts in turn.")
    compare_by: str | None = option(
        None,
        _metric(*CLASS_METRICS),
        "What ranks the rows of a comparison. By default accuracy; macro_f1 for very unequal classes, "
        "and micro_f1 for several labels.",
    )


@dataclass(frozen=True)
class GateOptions:
    fail_under: tuple[list[Floor], ...] = option(
        (),
        Kind("METRIC=X", _parse_floors),
        "Exit 3 if this figure is worse: lower, or for log_loss higher. May be repeated.",
        repeatable=True,
    )
    allow_missing_baseline: bool = option(False, SWITCH, "Pass if the --baseline does not exist yet.")

    @property
    def floors(self) -> list[Floor]:
        return [floor for each in self.fail_under for floor in each]


@dataclass(frozen=True)
class SplitColumns:
    group_column: str | None = option(
        None, text("COLUMN"), "Keep the rows that share a value here, such as a customer, on one side."
    )
    time_column: str | None = option(
        None, text("COLUMN"), "Test on the latest rows by this column, and train on earlier ones only."
    )

    @property
    def given(self) -> bool:
        return self.group_column is not None or self.time_column is not None


@dataclass(frozen=True)
class SplitOptions:
    test_size: int | float = option(
        0.2, Kind("SHARE|N", _parse_test_size), "The share, or the number, of documents to hold out."
    )
