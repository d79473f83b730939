"""What a rule can ask about a document."""

from collections import Counter
from collections.abc import Callable

from textcat.lazy import cached_property


class Subject:
    """The document under test."""

    def __init__(self, words: list[str], text: str) -> None:
        self.words = words
        self.text = text

    @cached_property
    def _counts(self) -> Counter[str]:
        return Counter(self.words)

    @cached_property
    def _line(self) -> str:
        return _padded(self.words)

    def occurrences(self, phrase: list[str]) -> int:
        first = self._counts[phrase[0]]
        return self._line.count(_padded(phrase)) if first and len(phrase) > 1 else first


def _padded(words: list[str]) -> str:
    """Each word between spaces of its own, so that only whole words match, even side by side."""
    return f" {'  '.join(words)} "


Condition = Callable[[Subject], bool]
Share = Callable[[Subject], float]


def word_share(phrase: list[str]) -> Share:
    return lambda subject: 100 * len(phrase) * subject.occurrences(phrase) / max(1, len(subject.words))


def character_share(signs: str) -> Share:
    return lambda subject: 100 * len(signs) * subject.text.count(signs) / max(1, len(subject.text))


def compared(share: Share, compare: Callable[[float, float], bool], threshold: float) -> Condition:
    return lambda subject: compare(share(subject), threshold)


def negated(condition: Condition) -> Condition:
    return lambda subject: not condition(subject)


def all_of(conditions: list[Condition]) -> Condition:
    return lambda subject: all(condition(subject) for condition in conditions)


def any_of(conditions: list[Condition]) -> Condition:
    return lambda subject: any(condition(subject) for condition in conditions)
