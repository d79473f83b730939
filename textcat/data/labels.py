"""Which spellings are one label, and which labels are really several."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import chain

from textcat.data.document import Labels, mark_of, marked
from textcat.errors import InputError
from textcat.notices import log, some

_WHOLE_FLOAT = re.compile(r"(-?\d+)\.0")
_LAST_STOP = re.compile(r"(?<=[^\W\d]) ?[.。]$")
_JOINERS = {
    ",": ",",
    **{sign: repr(sign) for sign in ";|#/+&；｜，、"},
    "\t": "tab",
    "\n": "$'\\n'",
    " ": "space",
}
"""What people put between labels, and how --label-separator is given it."""
_IN_NAMES = " ,/+&，、"
"""The joiners that the name of one class often holds too."""


def spelling_key(label: str) -> str:
    """What the spellings of one label share.

    They may differ in letter case, spacing, Unicode form, invisible characters, a full stop at the end, and
    the ".0" of a whole number. `007` and `7`, or `C` and `C++`, are different labels.
    """
    if not label.isascii():
        forms = unicodedata.normalize("NFKC", label)
        label = "".join(each for each in forms if unicodedata.category(each) != "Cf")
    key = _LAST_STOP.sub("", " ".join(label.casefold().split()))
    return whole[1] if (whole := _WHOLE_FLOAT.fullmatch(key)) else key


def label_words(label: str) -> str:
    """A label as plain words: `card_lost` and `CardLost` give "card lost". Empty for a number or a code."""
    words = re.findall(r"[^\W_]+[+#]*", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label))
    return " ".join(words).lower() if any(_is_word(word) for word in words) else ""


def unify_spellings(labels: Sequence[Labels], name: str, known: Collection[str] = ()) -> Sequence[Labels]:
    """Give each label its commonest spelling, or the one that is `known`, and warn of the merges.

    `known` are a model's classes. They never merge with each other.
    """
    sizes, spellings = Counter(chain.from_iterable(labels)), dict[str, str]()
    tidiest_first = sorted(sizes, key=lambda label: (-sizes[label], len(label), label))
    for label in chain(sorted(known), tidiest_first):
        spellings.setdefault(spelling_key(label), label)
    kept = set(known)
    merges = {a: b for a in tidiest_first if a not in kept and (b := spellings[spelling_key(a)]) != a}
    if not merges:
        return labels
    listed = ", ".join(f"{old!r} as {new!r}" for old, new in list(merges.items())[:20])
    rest = f" and {len(merges) - 20:,} more" if len(merges) > 20 else ""
    log.warning(f"{name}: read {listed}{rest}; --exact-labels keeps spellings apart")
    unified = {each: tuple(dict.fromkeys(merges.get(label, label) for label in each)) for each in set(labels)}
    return [each if unified[each] == each else marked(unified[each], mark_of(each)) for each in labels]


def refuse_joined(labels: Iterable[Labels], name: str, known: Collection[str] = ()) -> None:
    """Refuse a label that is other labels joined, as `billing#login` is beside `billing` and `login`.

    Where documents have lists of labels already, their labels are whole.
    """
    distinct = set(labels)
    if any(len(each) > 1 for each in distinct):
        return
    classes = sorted(set(chain.from_iterable(distinct)).difference(known))
    keys = set(map(spelling_key, chain(classes, known)))
    for joiner, spelled in _JOINERS.items():
        if joined := _joined_by(joiner, classes, keys):
            raise InputError(
                f"{name}: labels such as {some(joined, 3)} are other labels joined; give --label-separator "
                f"{spelled} to read each as several, or --exact-labels if each is a class of its own"
            )


def separated(labels: Labels, separator: str | None) -> Labels:
    """Split a document's one label at --label-separator, where it is no cell: a folder's, or a stored one."""
    if not separator or len(labels) != 1 or separator not in labels[0]:
        return labels
    parts = filter(None, map(str.strip, labels[0].split(separator)))
    return marked(tuple(dict.fromkeys(parts)), mark_of(labels))


def _joined_by(joiner: str, classes: list[str], keys: set[str]) -> list[str]:
    """Find the classes whose parts are labels: all of them if names hold this joiner too, else any.

    A part is a label if it stands alone somewhere, or both first and later in a list. The levels of a
    hierarchy, such as `Billing|Refund`, keep their places.
    """
    split = {
        each: [*filter(None, map(spelling_key, each.split(joiner)))] for each in classes if joiner in each
    }
    lists = {each: parts for each, parts in split.items() if len(set(parts)) > 1}
    if joiner in ",;|#\t\n；｜，、":
        later = {part for parts in lists.values() for part in parts[1:] if part != parts[0]}
        keys = keys | later.intersection(parts[0] for parts in lists.values())
    enough = all if joiner in _IN_NAMES else any
    return [each for each, parts in lists.items() if enough(part in keys for part in parts)]


def _is_word(word: str) -> bool:
    return word.rstrip("+#").isalpha() and len(word.encode()) > 1
