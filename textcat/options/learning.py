"""What `train`, `sample` and `evaluate --folds` learn from besides labels."""

from dataclasses import dataclass

from textcat.options.spec import option, text


@dataclass(frozen=True)
class ExtrasOptions:
    unlabelled: tuple[str, ...] = option(
        (),
        text("INPUT"),
        "More text to learn from; its labels are ignored. May be repeated.",
        repeatable=True,
    )
    classes: str | None = option(
        None, text("FILE"), "The classes, one a line, as NAME or NAME: DESCRIPTION. Labels are then optional."
    )
