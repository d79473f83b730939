"""Which columns of a table hold the text, the labels and the id."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from textcat.errors import InputError
from textcat.notices import some
from textcat.options.reading import NO_COLUMN, ReadOptions

HEADINGS = ("title", "subject", "headline", "summary")
BODIES = (
    *("body", "content", "contents", "message", "document", "sentence", "review", "comment", "description"),
    *("abstract", "article", "question", "query", "utterance", "tweet", "feedback", "texts"),
    *("review_text", "comment_text", "tweet_text", "full_text", "message_text", "body_text"),
)
TEXTS = ("text", *BODIES, *HEADINGS)
LABELS = ("label", "labels")
OTHER_LABELS = ("category", "categories", "class", "classes", "target", "topic", "topics", "intent")
LAST_RESORT_LABELS = ("sentiment", "tag", "tags", "truth", "truths")
ALL_LABELS = (*LABELS, *OTHER_LABELS, *LAST_RESORT_LABELS)
IDS = ("id", "doc_id", "docid", "document_id", "_id", "uid")
KNOWN = frozenset((*TEXTS, *ALL_LABELS, *IDS))


class Layout(NamedTuple):
    """Column numbers, from 0."""

    texts: tuple[int, ...]
    label: int | None
    id: int | None


def plain(name: str) -> str:
    """A column's name without what varies between people: letter case, padding, spaces for underscores."""
    return re.sub(r"[\s-]+", "_", name.strip().lstrip("#").strip().casefold())


def is_header(cells: Sequence[str], options: ReadOptions) -> bool:
    """Whether a row names a column that we know or were told of."""
    typed = {plain(name) for name in options.named_columns if not name.isdecimal()}
    return any(plain(cell) in KNOWN or plain(cell) in typed for cell in cells if len(cell) < 1000)


def names_text_column(line: bytes, options: ReadOptions) -> bool:
    """Whether a line is a JSON object or a header with the name that --text-column gives. Prose is not."""
    text = line.decode(options.encoding, "replace")
    cells = re.findall(r'"([^"]*)"\s*:', text) if text.startswith("{") else re.split(r"[,;|\t](?! )", text)
    names = {plain(cell.strip('"')) for cell in cells} if len(cells) > 1 or text.startswith("{") else ()
    return any(plain(name) in names for name in options.text_column if not name.isdecimal())


def find_layout(names: Sequence[str], options: ReadOptions, place: str) -> Layout:
    label, id = find_label_and_id(names, options, place)
    texts = tuple(locate(name, "--text-column", names, place) for name in options.text_column)
    if label in texts and options.label_column is None:
        label = None
    elif label in texts:
        raise InputError(f"{place}: column {names[label]!r} cannot be both --text-column and --label-column")
    free = {n: plain(name) for n, name in enumerate(names) if n not in (label, id) and name.strip()}
    return Layout(texts or _find_texts(free, names, place), label, id)


def find_label_and_id(
    names: Sequence[str], options: ReadOptions, place: str
) -> tuple[int | None, int | None]:
    unlabelled = options.label_column == NO_COLUMN and NO_COLUMN not in map(plain, names)
    typed_label = None if unlabelled else options.label_column
    label, id = (
        None if typed is None else locate(typed, flag, names, place)
        for typed, flag in ((typed_label, "--label-column"), (options.id_column, "--id-column"))
    )
    taken = set(map(plain, options.text_column))
    free = {
        n: plain(name) for n, name in enumerate(names) if n not in (label, id) and plain(name) not in taken
    }
    if label is None and not unlabelled:
        label = _best(
            free, [LABELS, OTHER_LABELS, LAST_RESORT_LABELS], "--label-column (or none)", names, place
        )
    if id is None:
        id = _best(free, [(name,) for name in IDS], "--id-column", names, place)
    return label, id


def locate(typed: str, flag: str, names: Sequence[str], place: str) -> int:
    """The column with that very name, else with that number, else with that name in any letter case."""
    found = [n for n, name in enumerate(names) if name == typed]
    if not found and typed.isdecimal() and 1 <= int(typed) <= len(names):
        return int(typed) - 1
    found = found or [n for n, name in enumerate(names) if plain(name) == plain(typed)]
    if len(found) != 1:
        count = "several columns" if found else "no column"
        raise InputError(f"{place} has {count} {typed!r} for {flag}; its columns are {listing(names)}")
    return found[0]


def listing(cells: Sequence[str]) -> str:
    shown = [
        f"{n} {cell if len(cell) <= 30 else cell[:27] + '...'!r}" for n, cell in enumerate(cells[:20], 1)
    ]
    return ", ".join(shown) + (", ..." if len(cells) > 20 else "")


def label_hint(names: Sequence[str]) -> str:
    return f"name the column of labels with --label-column (the columns are {listing(names)})"


def _find_texts(free: dict[int, str], names: Sequence[str], place: str) -> tuple[int, ...]:
    body = _best(free, [("text",), BODIES], "--text-column", names, place)
    if body is not None and free[body] == "text":
        return (body,)
    headings = tuple(n for n, name in free.items() if name in HEADINGS)
    if body is not None:
        return (*headings, body)
    if headings and len(headings) == len(free):
        return headings
    if len(free) == 1 and len(names) == 2 and any(plain(name) in ALL_LABELS for name in names):
        return tuple(free)
    raise InputError(f"{place}: say which column holds the text with --text-column; it has {listing(names)}")


def _best(
    free: dict[int, str], ranks: Sequence[Sequence[str]], flag: str, names: Sequence[str], place: str
) -> int | None:
    for rank in ranks:
        found = [n for n, name in free.items() if name in rank]
        if len(found) > 1:
            raise InputError(
                f"{place}: choose among the columns {some([names[n] for n in found])} with {flag}; "
                f"it has {listing(names)}"
            )
        if found:
            return found[0]
    return None
