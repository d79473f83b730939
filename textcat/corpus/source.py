"""What the user asked to read. A module of its own, light enough for `--help`."""

from dataclasses import dataclass, field

from textcat.options.reading import ReadOptions


@dataclass(frozen=True)
class Source:
    """No paths, or "-", is standard input."""

    paths: tuple[str, ...] = ()
    options: ReadOptions = field(default_factory=ReadOptions)
    table_options: ReadOptions | None = None
    """These hold instead for an input whose first line names their text column."""
