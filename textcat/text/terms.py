"""Chunks to terms: fold, drop stop words and stem, once for each distinct chunk and many at a time."""

import os
import zlib
from collections.abc import Callable
from functools import cache
from typing import Any

from textcat.errors import InputError, UsageError
from textcat.options.text import LANGUAGES, TextOptions
from textcat.text.language import stop_list
from textcat.text.symbols import is_symbol
from textcat.text.words import fold, fold_text, split_unspaced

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
    return _with_exceptions(stem) if stem else None


def _with_exceptions(stem: Stem) -> Stem:
    """Keep a word whole if it is very long or a symbol, or if its stem would be empty (Porter's for "s")."""

    def stem_or_keep(words: list[str]) -> list[str]:
        long = max(map(len, words), default=0) > LONGEST_STEMMED
        stems = stem([word if len(word) <= LONGEST_STEMMED else "" for word in words] if long else words)
        return [
            short if short and (word.isalnum() or not is_symbol(word)) else word
            for short, word in zip(stems, words, strict=True)
        ]

    return stem_or_keep


def _snowball(language: str) -> Stem | None:
    import snowballstemmer

    algorithm = "english" if language in _BORROW_ENGLISH else language
    if algorithm not in snowballstemmer.algorithms():
        return None
    stemmer = snowballstemmer.stemmer(algorithm)
    stemmer.maxCacheSize = 0  # PyStemmer's cache only slows it: each word comes once
    return stemmer.stemWords


@cache
def _dictionaries() -> Any:
    from simplemma.strategies import DefaultDictionaryFactory

    return DefaultDictionaryFactory()


def _lemmatizer(language: str) -> Stem:
    from simplemma import Lemmatizer
    from simplemma.strategies import DefaultStrategy
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    code = _SIMPLEMMA_CODES.get(language, "")
    if code not in SUPPORTED_LANGUAGES:
        raise UsageError(
            f"--stemmer lemma has no dictionary for the language {language}; "
            "use --stemmer snowball, or name another with --language"
        )
    strategy = DefaultStrategy(dictionary_factory=_dictionaries())
    lemmatize = Lemmatizer(cache_max_size=0, lemmatization_strategy=strategy).lemmatize
    plain = TextOptions(language, punctuation="none")

    def lemma(word: str) -> str:
        if not word or word.isdecimal():
            return word
        spelled = word[:-1] + "ς" if word.endswith("σ") else word
        found = fold_text(lemmatize(spelled, code), plain).split()
        return found[0] if len(found) == 1 else word

    return lambda words: list(map(lemma, words))


@cache
def stemmer_checksum(method: str, language: str) -> str | None:
    """Identify a stemmer by what it does: its forms for a fixed list of words, and its dictionary's size.

    Files hold the result, so `probe_words.txt` must never change.
    """
    if (stem := make_stemmer(method, language)) is None:
        return None
    with open(os.path.join(os.path.dirname(__file__), "probe_words.txt"), encoding="utf-8") as file:
        forms = stem(file.read().split())
    if method == "lemma":
        forms.append(str(len(_dictionaries().get_dictionary(_SIMPLEMMA_CODES[language]))))
    return f"{zlib.crc32(' '.join(forms).encode()):08x}"


def check_stemmer(options: TextOptions) -> None:
    """Refuse a stemmer that no longer gives the forms that it gave when `options` were recorded."""
    recorded = options.stemmer_checksum
    if recorded is not None and recorded != stemmer_checksum(options.stemmer, options.language):
        library = "simplemma" if options.stemmer == "lemma" else "PyStemmer"
        raise InputError(
            f"the installed {library} gives other forms of {options.language.title()} words than the "
            "release that made the model, matrix or corpus; install that release (on every Dask worker "
            "too), or make the file again from the raw text"
        )


LONGEST_WORD = 10_000_000
"""Characters in one word: above a bacterial genome, or a photograph in hexadecimal, on one line."""


class Analyzer:
    """Folds, drops stop words and stems, for a language that is already known. For one thread at a time."""

    def __init__(self, options: TextOptions) -> None:
        check_stemmer(options)
        self._language = options.language
        self._blanks = dict.fromkeys(stop_list(options), "")
        self._stem = make_stemmer(options.stemmer, options.language)

    def spellings(self, chunks: str) -> str:
        """For each line of `chunks`, a line with its folded words between spaces."""
        text = split_unspaced(fold(chunks, self._language), pairs=True)
        _refuse_endless_word(text)
        return text

    def terms(self, spellings: list[str]) -> list[str]:
        """The stem of each folded word, or "" for a stop word."""
        if self._blanks:
            spellings = list(map(self._blanks.get, spellings, spellings, strict=True))
        return self._stem(spellings) if self._stem else spellings


def _refuse_endless_word(text: str) -> None:
    if len(text) > LONGEST_WORD and len(word := max(text.split(), key=len, default="")) > LONGEST_WORD:
        raise InputError(
            f"a word that starts {word[:20]!r} has {len(word):,} characters, and the limit is "
            f"{LONGEST_WORD:,}; remove it or break it up"
        )
