"""What each preset changes from the options' own defaults, which are those of `textbook`.

`accurate` follows the corpus smoothly: one more document, word or class never changes a setting by much.
"""

import math
from typing import Any, NamedTuple

from textcat.options.spec import Typed

TRAINING_PRESET = "accurate"
"""What training on raw text uses unless another is typed."""

AS_IT_IS: Typed = {"tf": "raw", "idf": "none", "norm": "none", "min_df": 0}
"""The features of a matrix that was made elsewhere."""

LARGE_CORPUS = 1_000_000
"""In documents times distinct words. From here on, only words and phrases are worth their time."""
LONG_DOCUMENT = 40
"""In distinct words. From here on, pairs of words gain nothing."""
EXTRA_WEIGHT = 1.4
"""Of character n-grams and of pairs, beside the words. Shapes get half."""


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
    def smallness(self) -> float:
        return _fade(self.size / LARGE_CORPUS)


def _fade(x: float) -> float:
    """Stay near 1 up to x = 1/2, and fall to 0 at x = 1."""
    return max(0.0, 1 - x**4)


def text_defaults(preset: str, typed: Typed) -> Typed:
    if preset == "accurate":
        return {"stop_words": "none", "punctuation": "shape"}
    return {"punctuation": "shape"} if typed.get("shape_weight") else {}


def counting_defaults(preset: str) -> Typed:
    """The feature options that must be known before the corpus is read."""
    return {"ngrams": 2} if preset == "accurate" else {}


def shapes_limit(preset: str) -> int:
    """The size of corpus beyond which the preset counts no shapes."""
    return LARGE_CORPUS if preset == "accurate" else 0


def feature_defaults(preset: str, traits: Traits, text: Any, typed: Typed | None = None) -> Typed:
    """The preset's feature options. They suit every classifier, so that `vectorize` needs to know none."""
    if preset != "accurate":
        return {}
    least = max(2, round(math.sqrt(traits.size / 1_500_000)))  # keeps the model of a huge corpus in bounds
    extra = EXTRA_WEIGHT * traits.smallness
    rivalry = 0 if traits.multilabel else 1 - 2 / max(2, traits.classes)
    faded = 0 if "char_ngrams" in (typed or {}) else round(extra, 2)
    return {
        **counting_defaults(preset),
        "idf": "smooth",
        "min_df": max(1, least - 2),
        "ngram_min_df": least,
        "char_ngrams": "2-4" if faded else "none",
        "char_weight": faded or EXTRA_WEIGHT,
        "shape_weight": round(extra / 2, 2) if getattr(text, "keeps_shapes", False) else 0,
        "pair_weight": round(extra * rivalry * _fade(traits.distinct_words / LONG_DOCUMENT), 2),
    }


def solver_defaults(traits: Traits, cost: float = 1.0) -> Typed:
    """What `accurate` sets for the linear solver. `cost` multiplies -C."""
    return {
        "C": cost * (0.4 if traits.multilabel else 0.5 if traits.classes == 2 else 1.0),
        "class_scaling": _class_scaling(traits),
        "class_weight": "sqrt" if traits.multilabel or traits.classes > 2 else "none",
        "tolerance": round(0.1 - 0.05 * traits.smallness, 2),
        "precision": "compact",
    }


def distance_defaults(traits: Traits) -> Typed:
    """What `accurate` sets for the methods that compare whole rows."""
    return {"class_scaling": _class_scaling(traits)}


def _class_scaling(traits: Traits) -> float:
    """The strength of --class-scaling: less with many classes and short texts, where ratios are noisy."""
    words = max(1.0, traits.distinct_words)
    return round(0.9 * words / (words + max(0, traits.classes - 2)), 2)
