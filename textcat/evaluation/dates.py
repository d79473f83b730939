"""Put the cells of a --time-column in order: dates, or numbers such as years and Unix times."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from typing import Any

import numpy as np

from textcat.data.sparse import Index
from textcat.errors import InputError
from textcat.io.read.cells import as_string

_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?")
_YEAR_LAST = re.compile(r"[0-3]?[0-9](\.|[0-3][0-9])(19|20)[0-9]{2}")
_YEAR_AND_MONTH = re.compile(r"(19|20)[0-9]{2}\.([1-9]|1[0-2])")
_BEFORE_OFFSET = re.compile(r"(GMT|UTC)(?=[+-][0-9])")
"""dateutil reads GMT+2 as POSIX does, two hours behind. People and JavaScript mean two hours ahead."""
_LONGEST = 80
_ADVICE = "write dates as 2024-03-31 or 2024-03-31 14:30"


def rank_times(cells: Sequence[Any], ids: Sequence[str], place: str) -> Index:
    """Give each cell the rank of its time, from 0. Equal times share a rank. `place` is for messages."""
    texts = [as_string(cell).strip() for cell in cells]
    times: dict[str, Any] = {}
    examples: dict[str, str] = {}
    for id, text in zip(ids, texts, strict=True):
        if text not in times:
            try:
                times[text] = _time(text)
            except (ValueError, OverflowError) as error:
                cause = error if isinstance(error, _Unclear) else "is not a date"
                raise InputError(
                    f"{place}: {text[:_LONGEST]!r} in document {id} {cause}; {_ADVICE}"
                ) from None
            examples.setdefault(_kind(times[text]), text)
    if len(examples) > 1:
        mixed = " and ".join(f"{kind} ({text!r})" for kind, text in examples.items())
        raise InputError(f"{place} mixes {mixed}, which have no one order; write them all alike")
    if _dates_as_numbers(times):
        raise InputError(
            f"{place}: {examples['numbers']!r} and the rest are ambiguous: they have one order as numbers "
            f"and another as dates; {_ADVICE}"
        )
    rank = {time: n for n, time in enumerate(sorted(set(times.values())))}
    return np.array([rank[times[text]] for text in texts])


class _Unclear(ValueError):
    pass


def _dates_as_numbers(texts: Collection[str]) -> bool:
    """Whether all are dates that look like numbers and do not sort as such: 31122023, 1.2024 or 2024.10."""
    if not texts or not all(map(_NUMBER.fullmatch, texts)):
        return False
    if all(map(_YEAR_AND_MONTH.fullmatch, texts)):
        return len(set(map(len, texts))) > 1
    return all(map(_YEAR_LAST.fullmatch, texts))


def _time(text: str) -> Decimal | datetime:
    """Read a number, ISO 8601, or a date that is the same whichever of day, month and year comes first."""
    if len(text) > _LONGEST:
        raise ValueError
    if _NUMBER.fullmatch(text):
        return Decimal(text)
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    from dateutil.parser import parse

    text = _BEFORE_OFFSET.sub("", text)
    one = parse(text, default=datetime(2000, 1, 1), tzinfos=_offset)
    dayfirst = not text[:4].isdecimal()  # nobody writes year, day, month
    other = parse(text, default=datetime(2004, 1, 1), tzinfos=_offset, dayfirst=dayfirst, yearfirst=True)
    if (one.year, other.year) == (2000, 2004):
        raise _Unclear("is ambiguous: no year can be read in it")
    if one != other:
        raise _Unclear(f"is ambiguous: it may be {one.date()} or {other.date()}")
    return one


def _offset(zone: str | None, seconds: int | None) -> Any:
    if zone is not None and seconds is None:
        raise _Unclear(f"is ambiguous: it names the time zone {zone}, and no offset")
    return seconds


def _kind(time: Decimal | datetime) -> str:
    if isinstance(time, Decimal):
        return "numbers"
    return "dates without a time zone" if time.tzinfo is None else "dates with a time zone"
