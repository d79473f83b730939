"""Options of the step from words to a weighted matrix, and the table of representations."""

import os
import re
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from textcat.errors import UsageError
from textcat.options.spec import Kind, Method, choice, integer, number, option


@dataclass(frozen=True)
class Extension(Method):
    """A representation's module has `fit` and `from_state`, which return a `Representation`."""

    reads: Literal["counts", "weights", "order"] = "counts"
    """Word counts; the weighted columns, n-grams included; or words in reading order."""
    dimensions: int = 1000
    most_dimensions: int = 20_000
    mix: float = 0.05
    signed: Literal["never", "adapted", "always"] = "never"
    """When its values may be negative."""
    needs_labels: bool = False
    sparse: bool = False
    """Its rows are sparse wherever they are wide."""


_HERE = "textcat.features.representations."
_SIZES = ("dimensions", "basis_terms")
REPRESENTATIONS = {
    "dor": Extension(_HERE + "dor", (*_SIZES, "formula")),
    "tcor": Extension(_HERE + "tcor", (*_SIZES, "formula"), signed="adapted"),
    "csa": Extension(_HERE + "csa", ("basis_terms",), needs_labels=True, sparse=True),
    "lowbow": Extension(_HERE + "lowbow", ("positions", "sigma", "formula"), "order", mix=0.2, sparse=True),
    "concepts": Extension(_HERE + "concepts", (*_SIZES, "nonzeros", "formula"), "weights", signed="always"),
    "lsi": Extension(_HERE + "lsi", _SIZES, "weights", 300, 2000, signed="always"),
    "lda": Extension(
        _HERE + "lda", (*_SIZES, "topic_prior", "word_prior", "passes"), "counts", 100, 1000, mix=0.02
    ),
}
_NAMES = ("bow", *REPRESENTATIONS, *(f"bow+{name}" for name in REPRESENTATIONS))
_NAME = Kind("NAME", choice(*_NAMES).parse, _NAMES)


@dataclass(frozen=True)
class RepresentationOptions:
    representation: str = option(
        "bow", _NAME, f"How a document becomes a vector: bow, {', '.join(REPRESENTATIONS)}, or bow+NAME."
    )
    dimensions: int | None = option(
        None, integer(1, 20_000), "The most columns: by default 300 for lsi, 100 for lda, else 1000."
    )
    basis_terms: int = option(40_000, integer(1), "Build the representation from at most N terms.")
    mix: float | None = option(
        None, number(0, 1), "The share of a row's norm that NAME gets in bow+NAME. By default, NAME's own."
    )
    formula: str = option(
        "auto",
        choice("auto", "plain", "adapted"),
        "The form of dor, tcor, lowbow and concepts. auto is adapted, but plain under --norm none.",
    )
    positions: int = option(3, integer(1, 32), "lowbow: the number of histograms, from start to end.")
    sigma: float = option(0.2, number(0.001, 1000), "lowbow: the Gaussian's width; a document is 1 long.")
    nonzeros: int = option(8, integer(1, 100), "concepts: the +1s and -1s in a document's random vector.")
    topic_prior: float = option(0.1, number(1e-6, 1000), "lda: each topic's imagined words in a document.")
    word_prior: float = option(0.01, number(1e-6, 1000), "lda: each word's imagined count in a topic.")
    passes: int | None = option(
        None, integer(1, 10_000), "lda: passes over the corpus. By default, more for a smaller one."
    )

    def __post_init__(self) -> None:
        if self.extension and (self.dimensions or 0) > (most := self.method.most_dimensions):
            raise UsageError(f"--dimensions {self.dimensions}: {self.extension} takes at most {most:,}")

    @property
    def extension(self) -> str | None:
        """The representation's name in `REPRESENTATIONS`; None for a plain bag of words."""
        return None if self.representation == "bow" else self.representation.removeprefix("bow+")

    @property
    def method(self) -> Extension:
        assert self.extension is not None
        return REPRESENTATIONS[self.extension]

    @property
    def most_columns(self) -> int:
        return self.dimensions or self.method.dimensions

    @property
    def own_share(self) -> float:
        return self.method.mix if self.mix is None else self.mix

    @property
    def keeps_bag(self) -> bool:
        return self.representation.startswith("bow")

    @property
    def needs_order(self) -> bool:
        return self.extension is not None and self.method.reads == "order"

    @property
    def reads_words_only(self) -> bool:
        return not self.keeps_bag and self.method.reads != "weights"


TERM_SCORES = ("df", "ig", "chi2", "mi", "odds", "bns", "rf", "entropy")
LONGEST_PHRASE = 8
LONGEST_GRAM = 10


def _parse_lengths(value: Any) -> str:
    parts = [str(part) for part in value] if isinstance(value, tuple | list) else str(value).split("-")
    if [part.lower() for part in parts] == ["none"]:
        return "none"
    lengths = [int(part) for part in parts if part.strip().isdecimal()]
    if len(lengths) != len(parts) or len(parts) > 2 or not 1 <= lengths[0] <= lengths[-1] <= LONGEST_GRAM:
        raise ValueError(f"give lengths from 1 to {LONGEST_GRAM}, such as 4 or 2-5, or none")
    return f"{lengths[0]}-{lengths[-1]}"


def _parse_frequency(value: Any) -> int | float:
    try:
        whole = str(value).strip().isdecimal()
        return integer(0).parse(value) if whole else number(0, 1).parse(value)
    except ValueError:
        raise ValueError("give a number of documents, such as 5, or a share, such as 0.5") from None


_FREQUENCY = Kind("N|SHARE", _parse_frequency)


class Repository(NamedTuple):
    """An encoder on Hugging Face. The fields that are left out come from its own files."""

    name: str
    revision: str = ""
    file: str = ""
    length: int = 0


ENCODERS = {
    "minilm": Repository(
        "Xenova/all-MiniLM-L6-v2",
        "751bff37182d3f1213fa05d7196b954e230abad9",
        "onnx/model_quantized.onnx",
        256,
    )
}


def parse_encoder(value: Any) -> str:
    """A short name, a repository's name, or the absolute path of a folder."""
    name = os.fspath(value) if isinstance(value, os.PathLike) else str(value).strip()
    if name.lower() in ("none", *ENCODERS):
        return name.lower()
    if os.path.isabs(name) or os.path.isdir(name):
        return os.path.abspath(name)
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name):
        raise ValueError(f"give {', '.join(ENCODERS)}, a Hugging Face repository as OWNER/NAME, or a folder")
    return name


ENCODER = Kind("minilm|REPO|DIR", parse_encoder, tuple(ENCODERS))


@dataclass(frozen=True)
class MovedEncoderOption:
    encoder: str | None = option(
        None, ENCODER, "Where the model's encoder is, if it has moved since training."
    )


@dataclass(frozen=True)
class FeatureOptions(RepresentationOptions):
    encoder: str = option(
        "none", ENCODER, "Add each text's vector from this pretrained encoder to its words."
    )
    ngrams: int = option(1, integer(1, LONGEST_PHRASE), "Count phrases of up to N words.")
    char_ngrams: str = option(
        "none", Kind("A-B", _parse_lengths), "Also count runs of A to B characters inside words."
    )
    pair_weight: float = option(
        0.0, number(0, 100), "Also count pairs of nearby words, in any order, at X times the words' weight."
    )
    shape_weight: float = option(
        0.0,
        number(0, 100),
        "Also count the text's punctuation and letter case, at X times the words' weight.",
    )
    tf: str = option(
        "log", choice("binary", "raw", "log", "augmented", "bm25"), "How a count in a document weighs."
    )
    tf_k: float = option(0.5, number(0, 1), "The floor K of --tf augmented.")
    idf: str = option("plain", choice("plain", "smooth", "none"), "How rarity across documents weighs.")
    norm: str = option("l2", choice("l2", "l1", "none"), "Scale each row to length 1.")
    phrase_weight: float = option(1.0, number(0, 100, above=True), "Multiply the weights of phrases by X.")
    char_weight: float | None = option(
        None, number(0, 100, above=True), "Scale character n-grams to weigh X times as much as words do."
    )
    min_df: int | float = option(1, _FREQUENCY, "Drop terms in fewer documents than this number or share.")
    ngram_min_df: int = option(1, integer(1), "Drop all but single words if in fewer documents.")
    max_df: int | float = option(1.0, _FREQUENCY, "Drop terms in more documents than this number or share.")
    max_features: int | None = option(None, integer(1), "Keep only the N best terms by --rank-by.")
    rank_by: str = option("df", choice(*TERM_SCORES), "The score that --max-features goes by.")
    weight_by: str = option("none", choice("none", *TERM_SCORES), "Also scale each term by this score.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.encodes and self.extension:
            raise UsageError("--encoder goes with plain words; leave out --representation")

    @property
    def encodes(self) -> bool:
        return self.encoder != "none"

    @property
    def gram_lengths(self) -> tuple[int, int] | None:
        if self.char_ngrams == "none":
            return None
        shortest, longest = self.char_ngrams.split("-")
        return int(shortest), int(longest)

    @property
    def needs_labels(self) -> bool:
        ranked = self.max_features is not None and self.rank_by != "df"
        supervised = self.extension is not None and self.method.needs_labels
        return ranked or supervised or self.weight_by not in ("none", "df")

    @property
    def adapted(self) -> bool:
        return self.norm != "none" if self.formula == "auto" else self.formula == "adapted"

    @property
    def signed(self) -> bool:
        """Whether rows may hold negative values."""
        when = self.method.signed if self.extension else "never"
        return when == "always" or (when == "adapted" and self.adapted)
