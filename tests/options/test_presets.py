"""What the presets choose for a corpus."""

import numpy as np
import pytest

from textcat.options.classifier import CLASSIFIERS, ClassifierOptions
from textcat.options.features import FeatureOptions
from textcat.options.presets import Traits, feature_defaults, shapes_limit, solver_defaults, text_defaults
from textcat.options.spec import build
from textcat.options.text import TextOptions

QUESTIONS = Traits(documents=10_000, distinct_words=11, classes=77, multilabel=False)
REVIEWS = Traits(documents=25_000, distinct_words=140, classes=2, multilabel=False)
TAGGED = Traits(documents=12_000, distinct_words=10, classes=700, multilabel=True)
HUGE = Traits(documents=2_000_000, distinct_words=100, classes=20, multilabel=False)


ACCURATE = build(TextOptions, text_defaults("accurate", {}))


def features(traits, text=ACCURATE, **typed):
    return build(FeatureOptions, feature_defaults("accurate", traits, text, typed), typed)


def test_textbook_is_the_options_own_defaults():
    assert build(TextOptions, text_defaults("textbook", {})) == TextOptions()
    assert (
        build(FeatureOptions, feature_defaults("textbook", QUESTIONS, TextOptions(), {})) == FeatureOptions()
    )


def test_accurate_keeps_stop_words_and_counts_phrases():
    assert build(TextOptions, text_defaults("accurate", {})).stop_words == "none"
    assert features(REVIEWS).ngrams == 2


def test_short_questions_get_character_ngrams_and_pairs_and_long_reviews_neither():
    assert features(QUESTIONS).gram_lengths and features(QUESTIONS).pair_weight
    assert not features(REVIEWS).gram_lengths and not features(REVIEWS).pair_weight


def test_shapes_are_counted_only_where_the_text_stage_keeps_them():
    assert features(QUESTIONS).shape_weight == 0.5
    assert features(QUESTIONS, TextOptions(punctuation="none")).shape_weight == 0
    assert features(QUESTIONS._replace(documents=shapes_limit("accurate") // 11 + 1)).shape_weight == 0


def test_typed_character_ngrams_get_their_full_weight_on_any_corpus():
    fading = QUESTIONS._replace(documents=88_000)
    assert features(fading).char_weight < 0.5
    assert {features(each, char_ngrams="3-5").char_weight for each in (QUESTIONS, fading, HUGE)} == {1.4}


@pytest.mark.parametrize(
    ("trait", "values"),
    [
        ("documents", range(100, 100_000, 10)),
        ("distinct_words", np.arange(5, 120, 0.2)),
        ("classes", range(9, 1500)),
    ],
)
def test_no_setting_jumps(trait, values):
    def settings(traits):
        chosen, solver = features(traits), solver_defaults(traits)
        weights = chosen.char_weight if chosen.gram_lengths else 0, chosen.shape_weight, chosen.pair_weight
        return *weights, solver["class_scaling"], solver["tolerance"], solver["C"]

    steps = np.diff([settings(QUESTIONS._replace(**{trait: value})) for value in values], axis=0)
    assert 0 < np.abs(steps).max() < 0.05


def test_thousands_of_labels_on_long_texts_get_words_and_phrases_only():
    subjects = Traits(documents=2600, distinct_words=200, classes=4000, multilabel=True)
    chosen = features(subjects)
    assert (chosen.char_ngrams, chosen.shape_weight, chosen.pair_weight) == ("none", 0, 0)
    assert features(subjects._replace(distinct_words=8)).gram_lengths
    assert solver_defaults(subjects)["C"] == 1.11


def test_a_huge_corpus_drops_more_rare_terms():
    assert (features(QUESTIONS).min_df, features(QUESTIONS).ngram_min_df) == (1, 2)
    assert 1 < features(HUGE).min_df < features(HUGE).ngram_min_df


def test_class_scaling_falls_as_classes_grow():
    scalings = [solver_defaults(QUESTIONS._replace(classes=n))["class_scaling"] for n in range(2, 300)]
    assert scalings == sorted(scalings, reverse=True) and scalings[0] > 0.8 > 0.2 > scalings[-1]


@pytest.mark.parametrize("traits", [QUESTIONS, REVIEWS, TAGGED, HUGE, Traits(2, 0, 1, False)])
@pytest.mark.parametrize("name", CLASSIFIERS)
def test_each_classifier_gets_valid_options_that_it_reads(name, traits):
    defaults = CLASSIFIERS[name].accurate(traits)
    assert defaults.keys() <= set(CLASSIFIERS[name].takes)
    assert vars(build(ClassifierOptions, defaults)).items() >= defaults.items()
