"""The Python interface: thin covers over the code that the commands call."""

from textcat.api.estimators import TextClassifier, TextClusterer, TextVectorizer
from textcat.api.functions import cross_validate, load, sample, train
from textcat.api.models import Model

__all__ = [
    "Model",
    "TextClassifier",
    "TextClusterer",
    "TextVectorizer",
    "cross_validate",
    "load",
    "sample",
    "train",
]
