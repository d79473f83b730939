"""Chunks to terms: the costly work, done once for each distinct chunk and on many chunks at a time."""

from textcat.errors import InputError
from textcat.options.text import TextOptions
from textcat.text.language import stop_list
from textcat.text.stemmers import make_stemmer
from textcat.text.words import fold, split_unspaced

LONGEST_WORD = 10_000_000
"""Characters in one word: above a bacterial genome, or a photograph in hexadecimal, on one line."""


class Analyzer:
    """Folds, drops stop words and stems, for a language that is already known. For one thread at a time."""

    def __init__(self, options: TextOptions) -> None:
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
            spellings = list(map(self._blanks.get, spellings, spellings))
        return self._stem(spellings) if self._stem else spellings


def _refuse_endless_word(text: str) -> None:
    if len(text) > LONGEST_WORD and len(word := max(text.split(), key=len, default="")) > LONGEST_WORD:
        raise InputError(
            f"a word that starts {word[:20]!r} has {len(word):,} characters, and the limit is "
            f"{LONGEST_WORD:,}; remove it or break it up"
        )
