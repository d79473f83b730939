"""What each preset changes from the options' own defaults, which are those of `textbook`."""

import math
from typing import NamedTuple

from textcat.options.spec import Typed


class Traits(NamedTuple):
    """What `accurate` may know of a corpus."""

    documents: int
    distinct_words: float
    """In a document, on average."""
    classes: int
    multilabel: bool

    @property
    def size(self) -> float:
        return self.documents * self.distinct_words

    @property
    def small(self) -> bool:
        return self.size <= SMALL_CORPUS

    @property
    def short(self) -> bool:
        return self.distinct_words < LONG_DOCUMENT


TRAINING_PRESET = "accurate"
"""What training on raw text uses unless another is typed."""

AS_IT_IS: Typed = {"tf": "raw", "idf": "none", "norm": "none", "min_df": 0}
"""The features of a matrix that was made elsewhere."""

SMALL_CORPUS = 600_000
"""In documents times distinct words. On a larger corpus, character n-grams cost more than they gain."""
UNSPACED = ("chinese", "japanese", "korean", "thai")
"""Their terms are characters, and pairs of those gain nothing."""
LONG_DOCUMENT = 40
"""In distinct words."""
MANY_DOCUMENTS = 3000
"""With fewer, too few pairs of words are seen twice."""


def text_defaults(preset: str) -> Typed:
    return {"stop_words": "none"} if preset == "accurate" else {}


def counting_defaults(preset: str) -> Typed:
    """The feature options that must be known before the corpus is read."""
    return {"ngrams": 2} if preset == "accurate" else {}


def feature_defaults(preset: str, traits: Traits, language: str) -> Typed:
    """The preset's feature options. They suit every classifier, so that `vectorize` needs to know none."""
    if preset != "accurate":
        return {}
    least = max(2, round(math.sqrt(traits.size / 1_500_000)))  # keeps the model of a huge corpus in bounds
    defaults = {**counting_defaults(preset), "idf": "smooth", "ngram_min_df": least, "char_weight": 1.4}
    defaults["min_df"] = max(1, least - 2)
    if traits.small:
        defaults["char_ngrams"] = "2-4"
        competing = traits.classes > 2 and not traits.multilabel
        if competing and traits.short and traits.documents >= MANY_DOCUMENTS and language not in UNSPACED:
            defaults["pair_weight"] = 1.4
    return defaults


def solver_defaults(traits: Traits, cost: float = 1.0) -> Typed:
    """What `accurate` sets for the linear solver. `cost` multiplies -C."""
    return {
        "C": cost * (0.4 if traits.multilabel else 0.5 if traits.classes == 2 else 1.0),
        "class_scaling": _class_scaling(traits),
        "class_weight": "sqrt" if traits.multilabel or traits.classes > 2 else "none",
        "tolerance": 0.05 if traits.small else 0.1,
        "precision": "compact",
    }


def distance_defaults(traits: Traits) -> Typed:
    """What `accurate` sets for the methods that compare whole rows."""
    return {"class_scaling": 0.9 if traits.classes <= 30 else _class_scaling(traits)}


def _class_scaling(traits: Traits) -> float:
    """The strength of --class-scaling: less with many classes, where few words stand behind each ratio."""
    if traits.classes <= 30:
        return 0.9 if traits.classes == 2 else 0.6
    if not traits.short:
        return 0.4
    return 0.3 if traits.classes <= 50 else 0.1 if traits.multilabel else 0.0
