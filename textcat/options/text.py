"""The options that turn raw text into terms. The defaults are the `textbook` preset's."""

import os
import re
from dataclasses import dataclass
from typing import Any

from textcat.errors import InputError, UsageError
from textcat.options.spec import Kind, choice, option, text

# fmt: off
LANGUAGES = {
    "arabic": "ar", "armenian": "hy", "basque": "eu", "bulgarian": "bg", "catalan": "ca", "chinese": "zh",
    "czech": "cs", "danish": "da", "dutch": "nl", "english": "en", "esperanto": "eo", "estonian": "et",
    "finnish": "fi", "french": "fr", "german": "de", "greek": "el", "hebrew": "he", "hindi": "hi",
    "hungarian": "hu", "indonesian": "id", "irish": "ga", "italian": "it", "japanese": "ja", "korean": "ko",
    "lithuanian": "lt", "nepali": "ne", "norwegian": "no", "persian": "fa", "polish": "pl",
    "portuguese": "pt", "romanian": "ro", "russian": "ru", "serbian": "sr", "sesotho": "st", "spanish": "es",
    "swedish": "sv", "tamil": "ta", "thai": "th", "turkish": "tr", "ukrainian": "uk", "vietnamese": "vi",
    "yiddish": "yi",
}
"""Each language's name and its ISO 639-1 code."""
# fmt: on

LANGUAGE_CHOICES = ("auto", *LANGUAGES, "other")


def parse_language(value: Any) -> str:
    typed = str(value).strip().lower()
    name = next((name for name, code in LANGUAGES.items() if code == typed), typed)
    return choice(*LANGUAGE_CHOICES).parse(name)


def parse_languages(value: Any) -> str:
    """`auto`, `none`, or languages joined by `+` in sorted order."""
    typed = str(value).strip().lower()
    if typed in ("auto", "none"):
        return typed
    return "+".join(sorted({choice(*LANGUAGES).parse(parse_language(name)) for name in typed.split("+")}))


def parse_stop_words(value: Any) -> str | tuple[str, ...]:
    """A list's name, or its words in order: a recipe holds the content of a file, never its path."""
    if isinstance(value, str) and value.lower() in ("default", "none"):
        return value.lower()
    entries = read_stop_words(value) if isinstance(value, str | os.PathLike) else value
    return tuple(sorted({word for entry in entries for word in str(entry).split()}))


def read_stop_words(path: str | os.PathLike[str]) -> list[str]:
    """The lines of a stop list, without comments: `#` other than in `C#`, or `|` as in Snowball's lists."""
    try:
        with open(path, encoding="utf-8-sig") as lines:
            return [re.split(r"\||(?<!\b[A-Za-z])#", line)[0] for line in lines]
    except OSError as error:
        raise InputError(
            f"{path}: {error.strerror}; --stop-words takes default, none or a file of words"
        ) from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: the stop list is not UTF-8; save it as UTF-8") from None


@dataclass(frozen=True)
class TextOptions:
    language: str = option(
        "auto",
        Kind("auto|NAME", parse_language),
        "Language of the stop list and the stemmer, by name or two-letter code; auto decides once a corpus.",
    )
    stop_words: str | tuple[str, ...] = option(
        "default",
        Kind("default|none|FILE", parse_stop_words),
        "Words to drop: the language's function words, none, or those in a UTF-8 file.",
    )
    other_languages: str = option(
        "auto",
        Kind("auto|none|A+B", parse_languages),
        "Drop these languages' function words too; auto finds those with a real share of the corpus.",
    )
    punctuation: str = option(
        "terms",
        choice("none", "terms", "shape"),
        "What is kept of it: nothing; terms such as C++ and :); or those and each text's shape.",
    )
    stemmer: str = option(
        "snowball",
        choice("snowball", "porter", "lemma", "none"),
        "How the forms of a word become one term.",
    )
    markup: str = option(
        "auto",
        choice("auto", "strip", "keep"),
        "Parse the documents that start as HTML or XML does, all of them, or none.",
    )
    select: str | None = option(
        None, text("CSS"), "Keep only the text of the HTML, XML or SGML elements that this selector matches."
    )
    stemmer_checksum: str | None = None
    """Of the forms that the stemmer gave when the corpus was read. It is recorded, and is no option."""

    @property
    def keeps_symbols(self) -> bool:
        return self.punctuation != "none"

    @property
    def keeps_shapes(self) -> bool:
        return self.punctuation == "shape"

    def __post_init__(self) -> None:
        if self.select is not None and self.markup == "keep":
            raise UsageError("--select needs the markup parsed; leave out --markup keep")
        if self.other_languages not in ("auto", "none") and self.stop_words != "default":
            raise UsageError("--other-languages does nothing without --stop-words default")
