"""The rule language: its conditions, and a recursive-descent parser.

rules  = {["else"] "if" either "then" label} ["else" label]
either = both {("|" | "or") both}
both   = single {("&" | "and") single}
single = "not" single | "(" either ")" | phrase | share comparison number
"""

import operator
import re
import string
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, NoReturn

from textcat.errors import InputError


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


class Rule(NamedTuple):
    holds: Condition
    label: str
    text: str
    place: slice
    """Where the label stands in the source, once that is `_plain`."""


class Match(NamedTuple):
    label: str
    rule: str
    """The rule as it was written, on one line and without comments."""


@dataclass(frozen=True)
class Rules:
    rules: tuple[Rule, ...]

    @property
    def labels(self) -> list[str]:
        """Every label that a rule can give, in the order of first mention."""
        return list(dict.fromkeys(rule.label for rule in self.rules))

    @property
    def ends_in_else(self) -> bool:
        return self.rules[-1].holds is _always

    def match(self, words: list[str], text: str) -> Match | None:
        subject = Subject(words, text)
        return next((Match(rule.label, rule.text) for rule in self.rules if rule.holds(subject)), None)


def parse_rules(source: str, name: str, split: Callable[[str], list[str]]) -> Rules:
    """Parse `source`, called `name` in errors. `split` must be what gives `Rules.match` its words."""
    return Rules(tuple(_Parser(source, name, split).rules()))


def with_labels(source: str, rules: Rules, labels: list[str]) -> str:
    """Rewrite the `source` of `rules` so that each rule gives its one of `labels`."""
    for rule, label in reversed(list(zip(rules.rules, labels, strict=True))):
        if label != rule.label:
            source, escaped = _plain(source), re.sub(r'["\\]', r"\\\g<0>", " ".join(label.splitlines()))
            source = f'{source[: rule.place.start]}"{escaped}"{source[rule.place.stop :]}'
    return source


def _plain(source: str) -> str:
    return re.sub(r"\r\n?", "\n", source.removeprefix("\ufeff"))


def _always(_: Subject) -> bool:
    return True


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


DEEPEST = 100
"""Brackets and `not`s inside each other."""

# fmt: off
_COMPARISONS = {
    "<=": operator.le, "≤": operator.le, "<": operator.lt, ">=": operator.ge, "≥": operator.ge,
    ">": operator.gt, "==": operator.eq, "=": operator.eq, "!=": operator.ne, "≠": operator.ne,
}
# fmt: on

_BLANK = re.compile(r"(?:[\s\ufeff]++|#.*)*+")
_QUOTED = r"""(?:"(?:\\.|[^"\\\n])*+"|[“„][^“”\n]*+[“”]|'[^'\n]*+')"""
_BARE_WORD = r"""(?:[a-z]#|\.?\w)[^\s<>=!≤≥≠&|()"#]*+"""
_BARE_LABEL = r"""(?!(?:if|then|else)(?!\S))[^\s"“„'](?:\S*[^\s.;,])?"""
_NUMBER = r"[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:e[-+]?[0-9]++)?(?![\w,.])%?"


class _Parser:
    def __init__(self, source: str, name: str, split: Callable[[str], list[str]]) -> None:
        self._source = _plain(source)
        self._name = name
        self._split = split
        self._at = 0
        self._written: list[str] = []
        """The tokens of the current rule, and a space wherever there was a gap."""
        self._skip_blank()

    def rules(self) -> Iterator[Rule]:
        while True:
            self._written = []
            otherwise = self._take(r"else(?![\w-])")
            if self._take(r"if\b(?![.-])"):
                condition = self._either(0)
                self._expect(r"then\b", "'then', '&' or '|'")
                yield self._conclude(condition)
            elif otherwise:
                yield self._conclude(_always)
                self._expect(r"\Z", "nothing after 'else', which takes every document that is left")
            else:
                self._expected("'if' or 'else' (a label with spaces needs quotes)")
            if self._at == len(self._source):
                return

    def _conclude(self, condition: Condition) -> Rule:
        start = self._at
        token = self._expect(f"{_QUOTED}|(?![.;,](?!\\S)){_BARE_LABEL}", "a label")
        label = _unquoted(token)
        if not label.strip():
            self._fail("a label cannot be empty", start)
        rule = Rule(condition, label, "".join(self._written).strip(), slice(start, start + len(token)))
        self._take("[.;,]")
        return rule

    def _either(self, depth: int) -> Condition:
        parts = [self._both(depth)]
        while self._take(r"\|\|?|or\b"):
            parts.append(self._both(depth))
        return any_of(parts) if len(parts) > 1 else parts[0]

    def _both(self, depth: int) -> Condition:
        parts = [self._single(depth)]
        while self._take(r"&&?|and\b"):
            parts.append(self._single(depth))
        return all_of(parts) if len(parts) > 1 else parts[0]

    def _single(self, depth: int) -> Condition:
        if depth > DEEPEST:
            self._fail(f"conditions nest more than {DEEPEST} deep, which is the limit", self._at)
        if self._take(r"not\b"):
            return negated(self._single(depth + 1))
        if self._take(r"\("):
            inner = self._either(depth + 1)
            self._expect(r"\)", "')', '&' or '|'")
            return inner
        start = self._at
        if phrase := self._take(_QUOTED):
            return compared(self._share(_unquoted(phrase), start), operator.gt, 0)
        return self._comparison()

    def _comparison(self) -> Condition:
        start = self._at
        wanted = 'a condition such as %word > 1.5 or "a phrase"'
        target = self._expect(rf"%(?:{_QUOTED}|{_BARE_WORD}|\S\ufe0f?)", wanted)[1:]
        sign = target.removesuffix("\ufe0f")
        if len(sign) == 1 and not sign.isalnum():
            share = character_share(sign)
        else:
            share = self._share(_unquoted(target), start)
        compare = _COMPARISONS[self._expect("|".join(_COMPARISONS), "one of < <= > >= = !=")]
        threshold = float(self._expect(_NUMBER, "a number such as 1.5").removesuffix("%"))
        return compared(share, compare, threshold)

    def _share(self, phrase: str, start: int) -> Share:
        """The share of a phrase's words or, if it is all punctuation ("$$$", ":)"), of its characters."""
        if not phrase.strip():
            self._fail("a phrase cannot be empty", start)
        words = self._split(phrase) if phrase.strip(string.punctuation + " ") else []
        return word_share(words) if words else character_share(phrase)

    def _take(self, pattern: str) -> str | None:
        found = re.compile(pattern, re.IGNORECASE).match(self._source, self._at)
        if not found:
            return None
        self._written.append(found[0])
        self._at = found.end()
        self._skip_blank()
        return found[0]

    def _skip_blank(self) -> None:
        blank = _BLANK.match(self._source, self._at)
        if blank and blank[0]:
            self._written.append(" ")
            self._at = blank.end()

    def _expect(self, pattern: str, wanted: str) -> str:
        token = self._take(pattern)
        if token is None:
            self._expected(wanted)
        return token

    def _expected(self, wanted: str) -> NoReturn:
        rest = self._source[self._at :]
        if not rest:
            self._fail(f"expected {wanted}, but the rules end", len(self._source.rstrip()))
        if rest[0] in "\"“„'" and not re.match(_QUOTED, rest):
            self._fail("this quote is not closed on its line", self._at)
        self._fail(f"expected {wanted}, but found {rest[:30].split()[0]!r}", self._at)

    def _fail(self, problem: str, at: int) -> NoReturn:
        line, column = self._source.count("\n", 0, at) + 1, at - self._source.rfind("\n", 0, at)
        raise InputError(f"{self._name}: line {line}, column {column}: {problem}")


def _unquoted(token: str) -> str:
    if not re.fullmatch(_QUOTED, token):
        return token
    return re.sub(r'\\(["\\])', r"\1", token[1:-1]) if token[0] == '"' else token[1:-1]
