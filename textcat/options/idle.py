"""Options that do nothing beside the others: refused in a run, and left out of a comparison's row."""

from collections.abc import Iterator, Mapping, Sequence

from textcat.errors import UsageError
from textcat.options.classifier import CLASSIFIERS, KERNEL_OPTIONS, ClassifierOptions
from textcat.options.cluster import METHODS, ClusterOptions
from textcat.options.features import REPRESENTATIONS, FeatureOptions
from textcat.options.spec import Method, Typed, build, options_of

Idle = Iterator[tuple[str, str]]
"""Each idle option's name, and the words that follow "does nothing" in its refusal."""

BEYOND_WORDS = (
    "ngrams",
    "char_ngrams",
    "pair_weight",
    "shape_weight",
    "phrase_weight",
    "char_weight",
    "ngram_min_df",
)
"""The options about terms other than single words."""
_UNWEIGHTED = {
    "tf": "raw",
    "idf": "none",
    "norm": "none",
    "weight_by": "none",
    "phrase_weight": 1,
    "char_weight": 1,
}
_WORDS_ONLY = {"ngrams": 1, "char_ngrams": "none", "pair_weight": 0, "shape_weight": 0}
_SWITCHED_OFF = _UNWEIGHTED | _WORDS_ONLY
"""These values ask for nothing, so a method that learns does not refuse them."""
_RULES_ALONE = "for rules alone"
_KERNELS = {name: Method("", takes) for name, takes in KERNEL_OPTIONS.items()}


def idle_options(typed: Typed) -> set[str]:
    """The feature and classifier options that do nothing beside these."""
    return {name for name, _ in (*_idle_features(typed, "accurate"), *_idle_for_classifier(typed))}


def check_features(choices: Sequence[Typed], preset: str = "accurate") -> None:
    """Refuse a typed feature option that does nothing in any of the choices."""
    _refuse(choices, [_idle_features(typed, preset) for typed in choices])


def check_classifiers(choices: Sequence[Typed]) -> None:
    """Refuse a typed option that does nothing for any of the choices' classifiers."""
    _refuse(choices, [_idle_for_classifier(typed) for typed in choices])


def check_clustering(typed: Typed) -> None:
    _refuse([typed], [_not_taken(METHODS, "--method", build(ClusterOptions, typed).method)])


def _refuse(choices: Sequence[Typed], idle: list[Idle]) -> None:
    reasons = [dict(reversed(list(each))) for each in idle]  # an option's first reason is given
    for declared in options_of(ClassifierOptions, FeatureOptions, ClusterOptions):
        name = declared.name
        if name not in choices[0] or not all(name in each for each in reasons):
            continue
        if reasons[0][name] == _RULES_ALONE or any(
            typed[name] != _SWITCHED_OFF.get(name) for typed in choices
        ):
            raise UsageError(f"{declared.flag} does nothing {reasons[0][name]}")


def _idle_features(typed: Typed, preset: str) -> Idle:
    features = build(FeatureOptions, typed)
    by_preset = typed.get("preset", preset) == "accurate" and features.keeps_bag

    def off(name: str) -> bool:
        return typed[name] == _WORDS_ONLY[name] if name in typed else not by_preset

    if features.tf != "augmented":
        yield "tf_k", "without --tf augmented"
    if features.max_features is None:
        yield "rank_by", "without --max-features; to scale terms, use --weight-by"
    if features.reads_words_only:
        own = features.extension
        advice = f"to add n-grams, use --representation bow+{own}"
        yield from ((name, f"since {own} is built from single words; {advice}") for name in BEYOND_WORDS)
    if off("ngrams"):
        yield "phrase_weight", "without --ngrams"
    if off("char_ngrams"):
        yield "char_weight", "without --char-ngrams"
    if all(map(off, _WORDS_ONLY)):
        yield "ngram_min_df", "without --ngrams or --char-ngrams; use --min-df"
    if not (features.extension and features.keeps_bag and features.norm != "none"):
        yield "mix", "without --representation bow+NAME and --norm l2 or l1"
    yield from _not_taken(REPRESENTATIONS, "--representation", features.extension or "bow")


def _idle_for_classifier(typed: Typed) -> Idle:
    options = build(ClassifierOptions, typed)
    yield from _not_taken(CLASSIFIERS, "--classifier", options.classifier)
    yield from _not_taken(_KERNELS, "--kernel", options.used_kernel)
    if not build(FeatureOptions, typed).encodes and "encoder" in typed:
        yield "encoder_share", "without --encoder"
    if not options.method.learns:
        yield from ((declared.name, _RULES_ALONE) for declared in options_of(FeatureOptions))
    if options.method.reads_counts and build(FeatureOptions, typed).extension is None:
        reason = (
            f"for --classifier {options.classifier}, which reads raw counts; drop it, or use complement-nb"
        )
        yield from ((name, reason) for name in _UNWEIGHTED)


def _not_taken(table: Mapping[str, Method], chooser: str, chosen: str) -> Idle:
    """The options that belong to other methods of the table."""
    for name in dict.fromkeys(name for method in table.values() for name in method.takes):
        takers = [each for each, method in table.items() if name in method.takes]
        if chosen not in takers:
            yield name, f"for {chooser} {chosen}; it goes with {', '.join(takers)}"
