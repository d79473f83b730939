"""What does not scale to many classes, refused before the work starts."""

from textcat.data.scores import MOST_CANDIDATES
from textcat.errors import UsageError
from textcat.options.classifier import ClassifierOptions
from textcat.options.features import FeatureOptions
from textcat.options.presets import MANY_CLASSES
from textcat.options.run import AnswerOptions

MOST_DENSE_CLASSES = 5000
MOST_DENSE_CELLS = 2**31
"""Documents times classes, or terms times classes."""


def check_kernel(options: ClassifierOptions, classes: int) -> None:
    if options.used_kernel != "linear" and classes > MANY_CLASSES:
        raise UsageError(
            f"--kernel {options.kernel} weighs every document for every class, so it takes at most "
            f"{MANY_CLASSES:,} classes, not {classes:,}; use --kernel linear"
        )


def check_dense_columns(features: FeatureOptions, classes: int, size: int) -> None:
    """Refuse dense columns with too many classes. `size` counts the documents or, if more, the terms."""
    dense = features.encodes or (features.extension and not features.method.sparse)
    most = min(MOST_DENSE_CLASSES, max(MANY_CLASSES, MOST_DENSE_CELLS // max(1, size)))
    if dense and classes > most:
        option = "--encoder" if features.encodes else f"--representation {features.representation}"
        raise UsageError(
            f"{option} gives dense columns, with which every class needs every weight; a corpus of this size "
            f"may then have {most:,} classes, not {classes:,}. Leave it out"
        )


def check_candidates(options: AnswerOptions, name: str) -> None:
    """Refuse to ask a model of many classes for more labels than it scores."""
    for flag, wanted in ("--top", options.top), ("--min-labels", options.min_labels):
        if wanted is not None and wanted > MOST_CANDIDATES:
            raise UsageError(f"{_only_candidates(name)}; lower {flag}")


def refuse_all_scores(name: str) -> None:
    raise UsageError(f"--all-scores needs every class's score, but {_only_candidates(name)}; use --top")


def _only_candidates(name: str) -> str:
    return f"{name} has over {MANY_CLASSES:,} classes, and scores only a document's best {MOST_CANDIDATES}"
