"""The options as Python signatures. Generated from textcat/options by `make reference`; do not edit."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypedDict

from textcat.api.arguments import Path
from textcat.api.conventions import Estimator


@dataclass(kw_only=True, eq=False, repr=False)
class VectorizingParameters(Estimator):
    preset: str | None = None
    """A set of defaults: accurate for training on raw text, else textbook. One of textbook, accurate."""
    language: str | None = None
    """Language of the stop list and the stemmer, by name or two-letter code; auto decides once a corpus.
    Textbook default: 'auto'."""
    stop_words: Iterable[str] | Path | None = None
    """Words to drop: the language's function words, none, or those in a UTF-8 file. Textbook default:
    'default'."""
    other_languages: str | None = None
    """Drop these languages' function words too; auto finds those with a real share of the corpus. Textbook
    default: 'auto'."""
    punctuation: str | None = None
    """What is kept of it: nothing; terms such as C++ and :); or those and each text's shape. One of none,
    terms, shape. Textbook default: 'terms'."""
    stemmer: str | None = None
    """How the forms of a word become one term. One of snowball, porter, lemma, none. Textbook default:
    'snowball'."""
    markup: str | None = None
    """Parse the documents that start as HTML or XML does, all of them, or none. One of auto, strip, keep.
    Textbook default: 'auto'."""
    select: str | None = None
    """Keep only the text of the HTML, XML or SGML elements that this selector matches."""
    representation: str | None = None
    """How a document becomes a vector: bow, dor, tcor, csa, lowbow, concepts, lsi, lda, or bow+NAME. Textbook
    default: 'bow'."""
    dimensions: int | None = None
    """The most columns: by default 300 for lsi, 100 for lda, else 1000."""
    basis_terms: int | None = None
    """Build the representation from at most N terms. Textbook default: 40000."""
    mix: float | None = None
    """The share of a row's norm that NAME gets in bow+NAME. By default, NAME's own."""
    formula: str | None = None
    """The form of dor, tcor, lowbow and concepts. auto is adapted, but plain under --norm none. One of auto,
    plain, adapted. Textbook default: 'auto'."""
    positions: int | None = None
    """lowbow: the number of histograms, from start to end. Textbook default: 3."""
    sigma: float | None = None
    """lowbow: the Gaussian's width; a document is 1 long. Textbook default: 0.2."""
    nonzeros: int | None = None
    """concepts: the +1s and -1s in a document's random vector. Textbook default: 8."""
    topic_prior: float | None = None
    """lda: each topic's imagined words in a document. Textbook default: 0.1."""
    word_prior: float | None = None
    """lda: each word's imagined count in a topic. Textbook default: 0.01."""
    passes: int | None = None
    """lda: passes over the corpus. By default, more for a smaller one."""
    encoder: Path | None = None
    """Add each text's vector from this pretrained encoder to its words. Textbook default: 'none'."""
    ngrams: int | None = None
    """Count phrases of up to N words. Textbook default: 1."""
    char_ngrams: str | tuple[int, int] | None = None
    """Also count runs of A to B characters inside words. Textbook default: 'none'."""
    pair_weight: float | None = None
    """Also count pairs of nearby words, in any order, at X times the words' weight. Textbook default: 0.0."""
    shape_weight: float | None = None
    """Also count the text's punctuation and letter case, at X times the words' weight. Textbook default:
    0.0."""
    tf: str | None = None
    """How a count in a document weighs. One of binary, raw, log, augmented, bm25. Textbook default: 'log'."""
    tf_k: float | None = None
    """The floor K of --tf augmented. Textbook default: 0.5."""
    idf: str | None = None
    """How rarity across documents weighs. One of plain, smooth, none. Textbook default: 'plain'."""
    norm: str | None = None
    """Scale each row to length 1. One of l2, l1, none. Textbook default: 'l2'."""
    phrase_weight: float | None = None
    """Multiply the weights of phrases by X. Textbook default: 1.0."""
    char_weight: float | None = None
    """Scale character n-grams to weigh X times as much as words do."""
    min_df: int | float | None = None
    """Drop terms in fewer documents than this number or share. Textbook default: 1."""
    ngram_min_df: int | None = None
    """Drop all but single words if in fewer documents. Textbook default: 1."""
    max_df: int | float | None = None
    """Drop terms in more documents than this number or share. Textbook default: 1.0."""
    max_features: int | None = None
    """Keep only the N best terms by --rank-by."""
    rank_by: str | None = None
    """The score that --max-features goes by. One of df, ig, chi2, mi, odds, bns, rf, entropy. Textbook
    default: 'df'."""
    weight_by: str | None = None
    """Also scale each term by this score. One of none, df, ig, chi2, mi, odds, bns, rf, entropy. Textbook
    default: 'none'."""
    seed: int | None = None
    """The seed of every random choice. Textbook default: 0."""
    jobs: int | None = None
    """The number of threads. By default, the usable cores."""


@dataclass(kw_only=True, eq=False, repr=False)
class TrainingParameters(VectorizingParameters):
    classifier: str | None = None
    """The method. One of svm, logistic, nb, complement-nb, centroid, knn, rules. Textbook default: 'svm'."""
    C: float | None = None
    """The cost of errors: higher fits more closely. Textbook default: 1.0."""
    class_weight: str | None = None
    """With balanced, each class counts the same; sqrt goes halfway. One of none, sqrt, balanced. Textbook
    default: 'none'."""
    class_scaling: float | None = None
    """How far to lean on the terms that mark a class out. Textbook default: 0.0."""
    tolerance: float | None = None
    """Stop solving when the gradient has fallen to this. Textbook default: 0.001."""
    precision: str | None = None
    """With compact, a large linear model keeps one byte for a weight. One of full, compact. Textbook default:
    'full'."""
    kernel: str | None = None
    """The SVM's kernel. One of linear, poly, rbf. Textbook default: 'linear'."""
    degree: int | None = None
    """The degree of --kernel poly: (gamma x.y + 1) ^ degree. Textbook default: 2."""
    gamma: float | None = None
    """The kernel's scale. By default 1 / mean squared row length."""
    alpha: float | None = None
    """Naive Bayes smoothing. Textbook default: 1.0."""
    k: int | None = None
    """The number of neighbours that vote. Textbook default: 5."""
    similarity: str | None = None
    """What makes a neighbour near. One of cosine, dice. Textbook default: 'cosine'."""
    vote: str | None = None
    """One vote each, or by similarity. One of majority, weighted. Textbook default: 'majority'."""
    encoder_share: float | None = None
    """The encoder's share of a score. By default, the best on held-out documents."""
    min_labels: int | None = None
    """The fewest labels that a multi-label model gives a document. Textbook default: 1."""
    tune: bool | None = None
    """Search the options left open, by cross-validation."""
    time_budget: float | None = None
    """End the search of --tune within this many seconds."""
    label_separator: str | None = None
    """What separates labels in one cell."""
    exact_labels: bool | None = None
    """Keep labels as they are spelled: merge and split none."""


@dataclass(kw_only=True, eq=False, repr=False)
class ClusteringParameters(VectorizingParameters):
    k: int | str | None = None
    """The number of clusters. Textbook default: 'auto'."""
    method: str | None = None
    """The clustering method. One of topics, spherical, kmeans, bisect, agglomerative, spectral. Textbook
    default: 'topics'."""
    linkage: str | None = None
    """How agglomerative merges: Ward on distance, average on cosine. One of ward, average. Textbook default:
    'ward'."""


class VectorizingKeywords(TypedDict, total=False):
    preset: str | None
    language: str | None
    stop_words: Iterable[str] | Path | None
    other_languages: str | None
    punctuation: str | None
    stemmer: str | None
    markup: str | None
    select: str | None
    representation: str | None
    dimensions: int | None
    basis_terms: int | None
    mix: float | None
    formula: str | None
    positions: int | None
    sigma: float | None
    nonzeros: int | None
    topic_prior: float | None
    word_prior: float | None
    passes: int | None
    encoder: Path | None
    ngrams: int | None
    char_ngrams: str | tuple[int, int] | None
    pair_weight: float | None
    shape_weight: float | None
    tf: str | None
    tf_k: float | None
    idf: str | None
    norm: str | None
    phrase_weight: float | None
    char_weight: float | None
    min_df: int | float | None
    ngram_min_df: int | None
    max_df: int | float | None
    max_features: int | None
    rank_by: str | None
    weight_by: str | None
    seed: int | None
    jobs: int | None


class TrainingKeywords(VectorizingKeywords, total=False):
    classifier: str | None
    C: float | None
    class_weight: str | None
    class_scaling: float | None
    tolerance: float | None
    precision: str | None
    kernel: str | None
    degree: int | None
    gamma: float | None
    alpha: float | None
    k: int | None
    similarity: str | None
    vote: str | None
    encoder_share: float | None
    min_labels: int | None
    tune: bool | None
    time_budget: float | None
    label_separator: str | None
    exact_labels: bool | None


class SamplingKeywords(VectorizingKeywords, total=False):
    size: int | None
    random_share: float | None
    label_separator: str | None
    exact_labels: bool | None
