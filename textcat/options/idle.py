"""Options that do nothing beside the others: refused in a run, and left out of a comparison's row."""

from collections.abc import Sequence

from textcat.errors import UsageError
from textcat.options.classifier import CLASSIFIERS, KERNEL_OPTIONS, ClassifierOptions
from textcat.options.features import FeatureOptions
from textcat.options.representation import REPRESENTATIONS, check_representation
from textcat.options.spec import Method, Typed, build, options_of, refuse_unused

BEYOND_WORDS = ("ngrams", "char_ngrams", "pair_weight", "char_weight", "ngram_min_df")
"""The options about terms other than single words."""
_UNWEIGHTED = {"tf": "raw", "idf": "none", "norm": "none", "weight_by": "none", "char_weight": 1}


def check_features(choices: Sequence[Typed], preset: str = "accurate") -> None:
    """Refuse a typed feature option that does nothing in any of the choices."""
    wanted = [build(FeatureOptions, typed) for typed in choices]
    if "tf_k" in choices[0] and all(each.tf != "augmented" for each in wanted):
        raise UsageError("--tf-k does nothing without --tf augmented")
    if "rank_by" in choices[0] and all(each.max_features is None for each in wanted):
        raise UsageError("--rank-by does nothing without --max-features; to scale terms, use --weight-by")
    by_preset = preset == "accurate" and any(each.keeps_bag for each in wanted)
    grams = by_preset or any(each.gram_lengths for each in wanted)
    if "char_weight" in choices[0] and not grams:
        raise UsageError("--char-weight does nothing without --char-ngrams")
    if (
        "ngram_min_df" in choices[0]
        and not grams
        and all(each.ngrams == 1 and not each.pair_weight for each in wanted)
    ):
        raise UsageError("--ngram-min-df does nothing without --ngrams or --char-ngrams; use --min-df")
    check_representation(choices[0], wanted)


def check_classifiers(choices: Sequence[Typed]) -> None:
    """Refuse a typed classifier option that does nothing in any of the choices."""
    wanted = [build(ClassifierOptions, typed) for typed in choices]
    methods = list(dict.fromkeys(each.classifier for each in wanted))
    refuse_unused(ClassifierOptions, choices[0], CLASSIFIERS, methods, "--classifier")
    kernels = list(dict.fromkeys(each.kernel if each.classifier == "svm" else "linear" for each in wanted))
    table = {name: Method("", takes) for name, takes in KERNEL_OPTIONS.items()}
    refuse_unused(ClassifierOptions, choices[0], table, kernels, "--kernel")
    if all(map(_reads_raw_counts, choices)):
        for name, idle in _UNWEIGHTED.items():
            if any(typed.get(name, idle) != idle for typed in choices):
                raise UsageError(
                    f"--{name.replace('_', '-')} does nothing for --classifier nb, which reads raw counts; "
                    "drop it, or use complement-nb"
                )


def idle_options(typed: Typed) -> set[str]:
    """The options that do nothing beside these."""
    method, features = build(ClassifierOptions, typed), build(FeatureOptions, typed)
    tables = (
        ({name: each.takes for name, each in CLASSIFIERS.items()}, method.classifier),
        (KERNEL_OPTIONS, method.kernel if method.classifier == "svm" else "linear"),
        ({name: each.takes for name, each in REPRESENTATIONS.items()}, features.extension or "bow"),
    )
    idle = {"tf_k"} if features.tf != "augmented" else set()
    if features.max_features is None:
        idle.add("rank_by")
    if method.classifier == "rules":
        idle.update(declared.name for declared in options_of(FeatureOptions))
    if _reads_raw_counts(typed):
        idle.update(_UNWEIGHTED)
    if features.reads_words_only:
        idle.update(BEYOND_WORDS)
    if typed.get("char_ngrams") == "none":
        idle.add("char_weight")
    if not (features.extension and features.keeps_bag):
        idle.add("mix")
    for table, chosen in tables:
        idle |= {name for takes in table.values() for name in takes} - set(table.get(chosen, ()))
    return idle


def _reads_raw_counts(typed: Typed) -> bool:
    return (
        build(ClassifierOptions, typed).classifier == "nb" and build(FeatureOptions, typed).extension is None
    )
