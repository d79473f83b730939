"""Which language a corpus is in, and which of its words to drop."""

import os
import unicodedata
from collections import Counter
from functools import cache

from textcat.options.text import TextOptions
from textcat.text.words import fold_text

SAMPLE_SIZE = 64_000
"""How many characters at the start of a corpus decide its language."""

# fmt: off
_BY_SCRIPT = {
    "LATIN": (
        "english", "spanish", "french", "german", "portuguese", "italian", "dutch", "swedish", "danish",
        "norwegian", "finnish", "turkish", "polish", "czech", "hungarian", "romanian", "catalan",
        "indonesian", "vietnamese",
    ),
    "CYRILLIC": ("russian", "ukrainian", "bulgarian", "serbian"),
    "ARABIC": ("arabic", "persian"),
    "DEVANAGARI": ("hindi", "nepali"),
    "ARMENIAN": ("armenian",), "CJK": ("chinese",), "GREEK": ("greek",), "HANGUL": ("korean",),
    "HEBREW": ("hebrew",), "HIRAGANA": ("japanese",), "KATAKANA": ("japanese",), "TAMIL": ("tamil",),
    "THAI": ("thai",),
}
"""The languages told apart in each script. The first is assumed unless function words show another."""
# fmt: on

_OWN_LETTERS = {"turkish": "ığ", "ukrainian": "їє", "serbian": "ђћџ"}
"""A word with one of these is as telling as a function word."""

_LEAST_WORDS = 3
_LEAST_SHARE = 0.05
_LEAST_KANA = 0.1
_LISTS = os.path.join(os.path.dirname(__file__), "stop_words")
_NOT_LETTERS = bytes(b if b > 127 or chr(b).isalnum() else 32 for b in range(256))


@cache
def _function_words(language: str) -> tuple[str, ...]:
    path = os.path.join(_LISTS, f"{language}.txt")
    if not os.path.exists(path):
        return ()
    with open(path, encoding="utf-8") as file:
        return tuple(file.read().split())


def stop_list(options: TextOptions) -> frozenset[str]:
    """The words to drop, folded as the documents are."""
    if options.stop_words == "none":
        return frozenset()
    entries = _function_words(options.language) if options.stop_words == "default" else options.stop_words
    return frozenset(fold_text(" ".join(entries), options.language).split())


def detect_language(sample: str) -> str:
    """Name the language of visible text, from its script and function words; English on weak evidence."""
    sample = unicodedata.normalize("NFKC", sample[:SAMPLE_SIZE])
    data = sample.encode(errors="replace")[:SAMPLE_SIZE]
    candidates = _BY_SCRIPT.get(_main_script(data), ("other",))
    if len(candidates) == 1:
        return candidates[0]
    tokens = Counter(data.translate(_NOT_LETTERS).decode(errors="ignore").lower().split())
    assumed = _evidence(tokens, candidates[0])
    found = {language: _evidence(tokens, language) for language in candidates}
    weight = {language: sum(tokens[word] for word in found[language]) for language in candidates}
    best = max(candidates, key=weight.__getitem__)
    convincing = len(found[best] - assumed) >= _LEAST_WORDS and weight[best] >= _LEAST_SHARE * tokens.total()
    return best if convincing else candidates[0]


def _evidence(tokens: Counter[str], language: str) -> set[str]:
    """The sample's words that speak for a language. A lone ASCII letter is as likely an initial."""
    found = {word for word in tokens.keys() & _function_words(language) if len(word.encode()) > 1}
    if letters := _OWN_LETTERS.get(language):
        found.update(word for word in tokens if not word.isascii() and not set(letters).isdisjoint(word))
    return found


def _main_script(data: bytes) -> str:
    """The script that fills most bytes: a character that takes more of them also says more."""
    beyond_ascii = data.translate(None, bytes(range(128))).decode(errors="ignore")
    sizes = Counter(LATIN=len(data.translate(None, bytes(b for b in range(256) if not bytes([b]).isalpha()))))
    for char, count in Counter(beyond_ascii).items():
        if char.isalpha():
            sizes[unicodedata.name(char, "").partition(" ")[0]] += count * len(char.encode())
    if sizes["HIRAGANA"] + sizes["KATAKANA"] > _LEAST_KANA * sizes["CJK"]:
        sizes["HIRAGANA"] += sizes.pop("KATAKANA", 0) + sizes.pop("CJK", 0)
    return sizes.most_common(1)[0][0]
