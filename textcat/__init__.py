"""Classify and cluster text.

>>> model = textcat.train(texts, labels)
>>> model.predict(["a new text"])
"""

from textcat.errors import TextcatError

TYPE_CHECKING = False  # importing `typing` would put off the moment from which the command handles Ctrl-C
if TYPE_CHECKING:
    from textcat.api import Model, load, train

__version__ = "0.2.0"
__all__ = ["Model", "TextcatError", "load", "train"]


def __getattr__(name: str) -> object:
    """The API loads numpy, so it is imported on first use."""
    if name not in __all__:
        raise AttributeError(f"module 'textcat' has no attribute {name!r}")
    from textcat import api

    return getattr(api, name)
