"""The methods behind `--stemmer`. Each maps a list of folded words to as many stems."""

from collections.abc import Callable

from textcat.errors import UsageError
from textcat.options.text import LANGUAGES
from textcat.text.words import fold_text

Stem = Callable[[list[str]], list[str]]

LONGEST_STEMMED = 100
"""A longer word is no word of a language, and is kept as it is."""

_BORROW_ENGLISH = ("chinese", "japanese", "korean", "thai")
"""Their own characters need no stemmer, and the Latin words among them are mostly English."""

_SIMPLEMMA_CODES = {**LANGUAGES, "norwegian": "nb", "serbian": "hbs"}


def make_stemmer(method: str, language: str) -> Stem | None:
    """A stemmer for one thread, or None where words stay as they are."""
    if method == "none":
        return None
    if method == "lemma":
        stem: Stem | None = _lemmatizer(language)
    else:
        stem = _snowball("porter" if method == "porter" else language)
    return _sparing(stem) if stem else None


def _sparing(stem: Stem) -> Stem:
    """Keep a word whole if it is very long, or if its stem would be empty (Porter's for "s")."""

    def stem_sparingly(words: list[str]) -> list[str]:
        long = max(map(len, words), default=0) > LONGEST_STEMMED
        stems = stem([word if len(word) <= LONGEST_STEMMED else "" for word in words] if long else words)
        return [short or word for short, word in zip(stems, words, strict=True)]

    return stem_sparingly


def _snowball(language: str) -> Stem | None:
    import Stemmer

    algorithm = "english" if language in _BORROW_ENGLISH else language
    return Stemmer.Stemmer(algorithm, 0).stemWords if algorithm in Stemmer.algorithms() else None


def _lemmatizer(language: str) -> Stem:
    from simplemma import Lemmatizer
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    code = _SIMPLEMMA_CODES.get(language, "")
    if code not in SUPPORTED_LANGUAGES:
        raise UsageError(
            f"--stemmer lemma has no dictionary for the language {language}; "
            "use --stemmer snowball, or name another with --language"
        )
    lemmatize = Lemmatizer(cache_max_size=0).lemmatize

    def lemma(word: str) -> str:
        if not word or word.isdecimal():
            return word
        spelled = word[:-1] + "ς" if word.endswith("σ") else word
        found = fold_text(lemmatize(spelled, code), language).split()
        return found[0] if len(found) == 1 else word

    return lambda words: list(map(lemma, words))
