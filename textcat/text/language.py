"""Which language a corpus is in, and which of its words to drop."""

import os
import random
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Set
from functools import cache
from itertools import chain

from textcat.options.text import LANGUAGES, TextOptions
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
_PASSAGE = 160  # characters
_MOST_PASSAGES = 300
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
    entries = options.stop_words
    if entries == "default":
        entries = tuple(chain(*map(_function_words, [options.language, *options.other_languages.split("+")])))
    return frozenset(fold_text(" ".join(entries), options).split())


def detect_language(sample: str) -> str:
    """Name the language of visible text, from its script and function words; English on weak evidence."""
    sample = unicodedata.normalize("NFKC", sample[:SAMPLE_SIZE])
    data = sample.encode(errors="replace")[:SAMPLE_SIZE]
    candidates = _BY_SCRIPT.get(_main_script(data), ("other",))
    if len(candidates) == 1:
        return candidates[0]
    tokens = Counter(_plain_words(data))
    assumed = _evidence(tokens, candidates[0])
    found = {language: _evidence(tokens, language) for language in candidates}
    weight = {language: sum(tokens[word] for word in found[language]) for language in candidates}
    best = max(candidates, key=weight.__getitem__)
    convincing = len(found[best] - assumed) >= _LEAST_WORDS and weight[best] >= _LEAST_SHARE * tokens.total()
    return best if convincing else candidates[0]


def other_languages(texts: list[str], main: str) -> list[str]:
    """Name the languages besides `main` that have a real share of the texts.

    Each passage of a few words goes to the language with most of its function words, if it has two or more.
    A tie goes to the language found first, so one that merely resembles it is not named.
    """
    passages = [
        passage for text in texts for passage in _passages(text, max(1, _MOST_PASSAGES // len(texts)))
    ]
    holders = defaultdict(list)
    for number, passage in enumerate(passages):
        for word in passage:
            holders[word].append(number)
    evidence = {name: _listed(holders.keys(), name) for name in LANGUAGES}
    hits = {name: Counter(chain(*map(holders.__getitem__, evidence[name]))) for name in LANGUAGES}
    found: list[str] = []
    explained, known = hits.get(main, Counter()), evidence.get(main, set())
    while True:
        won = {
            name: [count for number, count in hits[name].items() if count > max(1, explained[number])]
            for name in LANGUAGES
            if len(evidence[name] - known) >= _LEAST_WORDS
        }
        if not (real := [name for name in won if len(won[name]) >= max(2, _LEAST_SHARE * len(passages))]):
            return sorted(found)
        best = max(real, key=lambda name: sum(won[name]))
        found.append(best)
        explained, known = explained | hits[best], known | evidence[best]


def _passages(text: str, most: int) -> list[set[str]]:
    """The words of up to `most` passages, spread over the text."""
    starts = range(0, len(text), _PASSAGE)
    chosen = starts if len(starts) <= most else random.Random(len(text)).sample(starts, most)
    pieces = (unicodedata.normalize("NFKC", text[start : start + _PASSAGE]) for start in chosen)
    return [set(_plain_words(piece.encode(errors="replace"))) for piece in pieces]


def _plain_words(data: bytes) -> list[str]:
    return data.translate(_NOT_LETTERS).decode(errors="ignore").lower().split()


def _listed(words: Set[str], language: str) -> set[str]:
    """The language's function words among `words`. A lone ASCII letter is as likely an initial."""
    return {word for word in _function_words(language) if word in words and len(word.encode()) > 1}


def _evidence(tokens: Counter[str], language: str) -> set[str]:
    """The sample's words that speak for a language."""
    found = _listed(tokens.keys(), language)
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
