"""Classify and cluster text.

>>> classifier = textcat.TextClassifier().fit(texts, labels)
>>> classifier.predict(["a new text"])

`TextClassifier`, `TextVectorizer` and `TextClusterer` follow scikit-learn's conventions. `train` and `load`
give a `Model`, which is what the commands save.
"""

from textcat.errors import TextcatError

# Importing `typing` would put off the moment from which the command handles Ctrl-C. A plain False would make
# editors that use jedi skip the import below, and complete nothing.
TYPE_CHECKING = bool(0)
if TYPE_CHECKING:
    from textcat.api import (
        Model,
        TextClassifier,
        TextClusterer,
        TextVectorizer,
        cross_validate,
        load,
        sample,
        train,
    )

__version__ = "0.3.0"
__all__ = [
    "Model",
    "TextClassifier",
    "TextClusterer",
    "TextVectorizer",
    "TextcatError",
    "cross_validate",
    "load",
    "sample",
    "train",
]


def __getattr__(name: str) -> object:
    """Import the API on first use, since it loads numpy."""
    if name not in __all__:
        raise AttributeError(f"module 'textcat' has no attribute {name!r}")
    from textcat import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
