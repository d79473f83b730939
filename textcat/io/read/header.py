"""Where a table's documents start: below a header, below titles and a header, or at once."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from textcat.errors import InputError
from textcat.io.read.columns import (
    LABELS,
    Layout,
    find_labels,
    find_layout,
    is_header,
    listing,
    locate_all,
    plain,
)
from textcat.options.reading import ReadOptions

Sample = Sequence[Sequence[str]]
"""A table's first rows that are not blank."""

SAMPLE_ROWS = 200
_NAME_WORDS = 3
TITLE_ROWS = 20


class Start(NamedTuple):
    skip: int
    """The rows of the sample that are no documents."""
    names: list[str] | None
    layout: Layout


def header_row(sample: Sample, options: ReadOptions) -> int | None:
    """Find the row of names, which may have titles, comments or a row of group names above it."""
    if options.no_header:
        return None
    rows = sample[:TITLE_ROWS]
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


def find_start(sample: Sample, options: ReadOptions, name: str, added: Sequence[str] = ()) -> Start:
    """Find the first document and the columns. `added` names the columns that follow the table's own."""
    number = header_row(sample, options)
    if number is not None:
        names = list(sample[number])
        return Start(number + 1, names, find_layout([*names, *added], options, name))
    first, rest = sample[0], sample[1:]
    for typed in options.named_columns:
        if not typed.isdecimal() and options.no_header:
            raise InputError(f"{name}: with --no-header, give {typed!r} by number; it has {listing(first)}")
        locate_all(typed, "a column option", [""] * len(first) if typed.isdecimal() else first, name)
    layout = _by_content(sample, options, name)
    labels = find_labels([""] * len(first) + list(added), options, name)
    layout = layout._replace(labels=labels or layout.labels)
    if options.no_header or _is_data(first, rest, layout):
        return Start(0, None, layout)
    if options.text_column and all(may_be_name(cell) for cell in first):
        return Start(1, list(first), layout)
    raise InputError(
        f"{name}: the first row ({listing(first)}) may be a header or a document; "
        "give --no-header, or give --text-column and --label-column by name"
    )


def _is_lone_name(row: Sequence[str], column: int, below: Sample, options: ReadOptions) -> bool:
    """Whether a row's one known word names its column, and is not a label such as "question"."""
    if len(row) > 1 and recurs(row, column, [other for other in below if other != row]):
        return False
    certain = plain(row[column]) in ("text", "id", *LABELS, *map(plain, options.named_columns))
    return certain or all(map(may_be_name, row))


def _filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def recurs(row: Sequence[str], column: int, others: Sample) -> bool:
    return bool(row[column].strip()) and any(column < len(o) and o[column] == row[column] for o in others)


def _is_data(first: Sequence[str], rest: Sample, layout: Layout) -> bool:
    if list(first) == [str(n) for n in range(len(first))]:  # what pandas calls columns without names
        return False
    return any(recurs(first, n, rest) for n in range(len(first)) if n not in layout.texts)


def may_be_name(cell: str) -> bool:
    return len(cell.split()) <= _NAME_WORDS and not cell.strip().isdecimal() and cell[-1:] not in (*".!?",)


def _by_content(sample: Sample, options: ReadOptions, name: str) -> Layout:
    """Columns as typed; of two without names, the one of long cells is the text and the other the label."""
    width = len(sample[0])
    columns = [[row[n] for row in sample if n < len(row)] for n in range(width)]
    texts = options.text_column
    if not texts:
        labels = find_labels([""] * width, options, name)
        free = [n for n in range(width) if n not in labels and str(n + 1) != options.id_column]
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
    if not options.label_column and len(left) == 1 and len(set(columns[left[0]])) < len(columns[left[0]]):
        return layout._replace(labels=(left[0],))
    return layout
