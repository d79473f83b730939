"""What each preset changes from the options' own defaults, which are those of `textbook`.

`accurate` follows the corpus smoothly: one more document, word or class never changes a setting by much.
"""

import math
from typing import NamedTuple

from textcat.options.spec import Typed
from textcat.options.text import TextOptions

TRAINING_PRESET = "accurate"
"""What training on raw text uses unless another is typed."""

AS_IT_IS: Typed = {"tf": "raw", "idf": "none", "norm": "none", "min_df": 0}
"""The features of a matrix that was made elsewhere."""

LARGE_CORPUS = 1_000_000
"""In documents times distinct words. From here on, only words and phrases are worth their time."""
LONG_DOCUMENT = 40
"""In distinct words. From here on, pairs of words gain nothing."""
FEW_DOCUMENTS = 1500
"""Up to here, too few pairs of words are seen twice."""
MANY_CLASSES = 1000
"""From here on, every column costs much time and room."""
EXTRA_WEIGHT = 1.4
"""Of character n-grams and of pairs, beside the words."""
SHAPE_WEIGHT = 0.5
PHRASE_WEIGHT = 0.6
"""Among many classes, where a phrase is seldom seen twice in one class."""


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
    def many_classes(self) -> bool:
        return self.classes > MANY_CLASSES

    # Each of the next three runs from 1, where its name is true, to 0.

    @property
    def small(self) -> float:
        return _fade(self.size / LARGE_CORPUS)

    @property
    def short(self) -> float:
        return _fade(self.distinct_words / LONG_DOCUMENT)

    @property
    def few_classes(self) -> float:
        return _fade((self.classes / MANY_CLASSES) ** 3)  # late, since the solver changes only at the end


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


def feature_defaults(preset: str, traits: Traits, text: TextOptions, typed: Typed) -> Typed:
    """The preset's feature options. They suit every classifier, so that `vectorize` needs to know none."""
    if preset != "accurate":
        return {}
    least = max(2, round(math.sqrt(traits.size / 1_500_000)))  # keeps the model of a huge corpus in bounds
    chars = round(EXTRA_WEIGHT * traits.small * max(traits.short, traits.few_classes), 2)
    shapes = SHAPE_WEIGHT * traits.small * _fade(2 * traits.classes / MANY_CLASSES)
    shapes *= traits.short if traits.multilabel else 1  # the labels of long documents are their subjects
    return {
        **counting_defaults(preset),
        "idf": "smooth",
        "min_df": max(1, least - 2),
        "ngram_min_df": least,
        "phrase_weight": round(PHRASE_WEIGHT + (1 - PHRASE_WEIGHT) * traits.few_classes, 2),
        "char_ngrams": "2-4" if chars else "none",
        "char_weight": chars if chars and "char_ngrams" not in typed else EXTRA_WEIGHT,
        "shape_weight": round(shapes, 2) if text.keeps_shapes else 0,
        "pair_weight": round(EXTRA_WEIGHT * traits.small * _use_of_pairs(traits), 2),
    }


def _use_of_pairs(traits: Traits) -> float:
    """From 0 to 1. Pairs tell rival classes of short texts apart, given enough texts for them to recur."""
    rivalry = 0 if traits.multilabel else 1 - 2 / max(2, traits.classes)
    return rivalry * traits.few_classes * traits.short * _fade(FEW_DOCUMENTS / max(1, traits.documents))


def solver_defaults(traits: Traits, cost: float = 1.0) -> Typed:
    """What `accurate` sets for the linear solver. `cost` multiplies -C."""
    among_few = 0.4 if traits.multilabel else 0.5 if traits.classes == 2 else 1.0
    among_many = (traits.classes / max(1, traits.documents)) ** 0.25
    return {
        "C": round(cost * (among_many + (among_few - among_many) * traits.few_classes), 2),
        "class_scaling": _class_scaling(traits, 0.9 if traits.classes == 2 else 0.6),
        "class_weight": "sqrt" if traits.multilabel or traits.classes > 2 else "none",
        "tolerance": round(0.1 - 0.05 * traits.small * traits.few_classes, 2),
        "precision": "compact",
    }


def distance_defaults(traits: Traits) -> Typed:
    """What `accurate` sets for the methods that compare whole rows."""
    return {"class_scaling": _class_scaling(traits, 0.9)}


def _class_scaling(traits: Traits, most: float) -> float:
    """The strength of --class-scaling: less with many classes and short texts, where ratios are noisy."""
    crowding = traits.classes / (4 * max(1.0, traits.distinct_words))
    strength = most / (1 + crowding**2) * _fade(crowding / 4)  # 0 spares the solver half its memory
    return round(max(strength, 0.3 - 0.2 * traits.few_classes if traits.multilabel else 0), 2)
