"""Where a table's documents start, and which of its columns hold the text, the labels and the id."""

import re
from collections.abc import Sequence
from dataclasses import replace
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


Sample = Sequence[Sequence[str]]
"""A table's first rows that are not blank."""

SAMPLE_ROWS = 200
_NAME_WORDS = 3
_TITLE_ROWS = 20


class Start(NamedTuple):
    skip: int
    """The rows of the sample that are no documents."""
    names: list[str] | None
    layout: Layout


def header_row(sample: Sample, options: ReadOptions) -> int | None:
    """The row of names, which may have titles, comments or a row of group names above it."""
    if options.no_header:
        return None
    rows = sample[:_TITLE_ROWS]
    named = [[n for n, cell in enumerate(row) if is_header([cell], options)] for row in rows]
    for number, row in enumerate(rows):
        if len({row[n] for n in named[number]}) > 1:
            return number
        if not named[number] or (_filled(row) == 1 and any(len(names) > 1 for names in named)):
            continue
        comments_only = all(above[0].startswith("#") for above in rows[:number])
        titles_only = all(_filled(above) < _filled(row) for above in rows[:number])
        if (comments_only or titles_only) and _is_lone_name(row, named[number][0], sample[number:], options):
            return number
    return None


def find_start(sample: Sample, options: ReadOptions, name: str) -> Start:
    number = header_row(sample, options)
    if number is not None:
        return Start(number + 1, list(sample[number]), find_layout(sample[number], options, name))
    first, rest = sample[0], sample[1:]
    for typed in options.named_columns:
        if not typed.isdecimal() and options.no_header:
            raise InputError(f"{name}: with --no-header, give {typed!r} by number; it has {listing(first)}")
        locate(typed, "a column option", [""] * len(first) if typed.isdecimal() else first, name)
    layout = _by_content(sample, options, name)
    if options.no_header or _is_data(first, rest, layout):
        return Start(0, None, layout)
    if options.text_column and all(_may_be_name(cell) for cell in first):
        return Start(1, list(first), layout)
    raise InputError(
        f"{name}: the first row ({listing(first)}) may be a header or a document; "
        "give --no-header, or give --text-column and --label-column by name"
    )


def _is_lone_name(row: Sequence[str], column: int, below: Sample, options: ReadOptions) -> bool:
    """Whether a row's one known word names its column, and is not a label such as "question"."""
    if len(row) > 1 and _recurs(row, column, [other for other in below if other != row]):
        return False
    certain = plain(row[column]) in ("text", "id", *LABELS, *map(plain, options.named_columns))
    return certain or all(map(_may_be_name, row))


def _filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _recurs(row: Sequence[str], column: int, others: Sample) -> bool:
    return bool(row[column].strip()) and any(column < len(o) and o[column] == row[column] for o in others)


def _is_data(first: Sequence[str], rest: Sample, layout: Layout) -> bool:
    if list(first) == [str(n) for n in range(len(first))]:  # what pandas calls columns without names
        return False
    return any(_recurs(first, n, rest) for n in range(len(first)) if n not in layout.texts)


def _may_be_name(cell: str) -> bool:
    return len(cell.split()) <= _NAME_WORDS and not cell.strip().isdecimal() and cell[-1:] not in (*".!?",)


def _by_content(sample: Sample, options: ReadOptions, name: str) -> Layout:
    """Columns as typed; of two without names, the one of long cells is the text and the other the label."""
    width = len(sample[0])
    columns = [[row[n] for row in sample if n < len(row)] for n in range(width)]
    texts = options.text_column
    if not texts:
        free = [n for n in range(width) if str(n + 1) not in options.named_columns]
        free.sort(key=lambda n: sum(map(len, columns[n])))
        sizes = [sum(map(len, columns[n])) for n in free]
        if not (len(free) == 1 or (len(free) == 2 and 2 * sizes[0] < sizes[1])):
            raise InputError(
                f"{name}: say which columns to read with --text-column and --label-column, and add "
                f"--no-header if the first row is a document; it has {listing(sample[0])}"
            )
        texts = (str(free[-1] + 1),)
    layout = find_layout([""] * width, replace(options, text_column=texts), name)
    left = [n for n in range(width) if n not in (*layout.texts, layout.id)]
    if options.label_column is None and len(left) == 1 and len(set(columns[left[0]])) < len(columns[left[0]]):
        return layout._replace(label=left[0])
    return layout
