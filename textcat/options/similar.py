"""The options of `similar`."""

from dataclasses import dataclass

from textcat.errors import UsageError
from textcat.options.spec import SWITCH, choice, integer, number, option

DEFAULT_TOP = 5
_ANY_OVERLAP = 1e-30
_ANY_DISTANCE = 1e30


@dataclass(frozen=True)
class SimilarOptions:
    top: int | None = option(
        None,
        integer(1),
        f"List the N nearest of each document. By default {DEFAULT_TOP}, or all within a limit.",
    )
    min_score: float | None = option(
        None,
        number(-1, 1),
        "List only pairs at least this similar. With --groups, join those, copies or not.",
    )
    max_distance: float | None = option(
        None, number(0, _ANY_DISTANCE), "With --similarity euclidean, list only pairs at most this far apart."
    )
    groups: bool = option(False, SWITCH, "List sets of copies and near-duplicates, not pairs.")
    similarity: str = option(
        "cosine", choice("cosine", "dice", "euclidean"), "The score. With euclidean it is a distance."
    )

    def __post_init__(self) -> None:
        if self.similarity != "euclidean":
            if self.max_distance is not None:
                raise UsageError(
                    f"--max-distance needs --similarity euclidean; for {self.similarity}, use --min-score"
                )
        elif self.min_score is not None:
            raise UsageError(
                "--min-score does not fit --similarity euclidean, where less is nearer; use --max-distance"
            )
        elif self.groups and self.max_distance is None:
            raise UsageError("--groups with --similarity euclidean needs --max-distance")
        if self.groups and self.top is not None:
            raise UsageError("--top does nothing with --groups; --min-score says how near their members are")

    @property
    def finds_copies(self) -> bool:
        """Whether groups follow the rule for near-duplicates, and not a limit on the score."""
        return self.groups and self.min_score is None and self.max_distance is None

    @property
    def most(self) -> int | None:
        """How many neighbours a document may have."""
        limited = self.min_score is not None or self.max_distance is not None
        return self.top or (None if limited else DEFAULT_TOP)

    @property
    def limit(self) -> float:
        """The least similarity, or the greatest distance."""
        if self.similarity == "euclidean":
            return _ANY_DISTANCE if self.max_distance is None else self.max_distance
        return _ANY_OVERLAP if self.min_score is None else self.min_score
