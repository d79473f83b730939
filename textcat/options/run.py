"""Options that steer a run, or that shape a model's answers, and that no recipe holds."""

import math
from dataclasses import dataclass

from textcat.errors import UsageError
from textcat.options.spec import SWITCH, choice, integer, number, option, text

PRESETS = ("textbook", "accurate")


@dataclass(frozen=True)
class PresetOption:
    preset: str | None = option(
        None, choice(*PRESETS), "A set of defaults: accurate for training on raw text, else textbook."
    )


@dataclass(frozen=True)
class SeedOption:
    seed: int = option(0, integer(0, 2**63 - 1), "The seed of every random choice.")


@dataclass(frozen=True)
class JobsOption:
    jobs: int | None = option(None, integer(1, 4096), "The number of threads. By default, the usable cores.")


@dataclass(frozen=True)
class SchedulerOption:
    scheduler: str | None = option(None, text("ADDRESS"), "Send work to this running Dask scheduler.")


@dataclass(frozen=True)
class TuneOptions:
    tune: bool = option(False, SWITCH, "Search the options left open, by cross-validation.")
    time_budget: float | None = option(
        None, number(0, math.inf, above=True), "End the search of --tune within this many seconds."
    )

    def __post_init__(self) -> None:
        if self.time_budget is not None and not self.tune:
            raise UsageError("--time-budget does nothing without --tune")


@dataclass(frozen=True)
class AnswerOptions:
    top: int | None = option(None, integer(1), "Give the N best labels of each document.")
    min_score: float | None = option(None, number(0, 1), "Abstain where the score is lower than this.")
    min_labels: int | None = option(None, integer(0), "The fewest labels that a multi-label model gives.")
    all_scores: bool = option(False, SWITCH, "Add a column for each class, with its score.")
    explain: bool = option(False, SWITCH, "Add the terms, neighbours or rule behind each answer.")
