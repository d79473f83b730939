"""Which of a table's columns hold the text, the labels and the id."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from textcat.data.document import Document
from textcat.errors import InputError
from textcat.io import limits
from textcat.io.read.source import Job, MailOrigin, RowOrigin
from textcat.notices import some
from textcat.options.reading import NO_COLUMN, ReadOptions, run_ends

HEADINGS = ("title", "subject", "headline", "summary")
BODIES = (
    *("body", "content", "contents", "message", "document", "sentence", "review", "comment", "description"),
    *("abstract", "article", "question", "query", "utterance", "tweet", "feedback", "texts"),
    *("review_text", "comment_text", "tweet_text", "full_text", "message_text", "body_text"),
)
TEXTS = ("text", *BODIES, *HEADINGS)
LABELS = ("label", "labels")
OTHER_LABELS = ("category", "categories", "class", "classes", "target", "topic", "topics", "intent", "cats")
LAST_RESORT_LABELS = ("sentiment", "tag", "tags", "truth", "truths")
ALL_LABELS = (*LABELS, *OTHER_LABELS, *LAST_RESORT_LABELS)
IDS = ("id", "doc_id", "docid", "document_id", "_id", "uid")
KNOWN = frozenset((*TEXTS, *ALL_LABELS, *IDS))


class Layout(NamedTuple):
    """Column numbers, from 0."""

    texts: tuple[int, ...]
    labels: tuple[int, ...]
    id: int | None


def plain(name: str) -> str:
    """Strip a column's name of what varies between people: letter case, padding, spaces for underscores."""
    return re.sub(r"[\s-]+", "_", name.strip().lstrip("#").strip().casefold())


def original_name(name: str) -> str:
    """Undo the number that pandas gives a repeated label column: `Labels.1` was `Labels`."""
    stem, _, number = name.rpartition(".")
    return stem if number.isdecimal() and plain(stem) in ALL_LABELS else name


def last_named(stem: str, names: Sequence[str]) -> int | None:
    """Find a column that textcat added: `stem`, or `stem_2` and so on where the user's had that name."""
    found = {
        int(match[1] or 1): n
        for n, name in enumerate(names)
        if (match := re.fullmatch(stem + r"(?:_([0-9]{1,3}))?", plain(name)))
    }
    return found[max(found)] if found else None


def sheet_column(stem: str, names: Sequence[str]) -> int | None:
    """Find that column, if the table is a sheet from `sample`."""
    is_sheet = last_named("why", names) is not None and last_named("guess", names) is not None
    return last_named(stem, names) if is_sheet else None


def is_header(cells: Sequence[str], options: ReadOptions) -> bool:
    """Whether a row names a column that we know or were told of."""
    typed = {plain(name) for name in (*options.named_columns, *options.label_column) if not name.isdecimal()}
    return any(plain(cell) in KNOWN or plain(cell) in typed for cell in cells if len(cell) < 1000)


def names_text_column(line: bytes, options: ReadOptions) -> bool:
    """Whether a line is a JSON object or a header with the name that --text-column gives. Prose is not."""
    names = set(map(plain, _names_in(line, options.encoding)))
    return any(plain(name) in names for name in options.text_column if not name.isdecimal())


def fit_to_first_line(job: Job, line: bytes) -> Job:
    """Take a first line that names the preferred text columns for a header, even on a pipe."""
    if job.table_options and names_text_column(line, job.table_options):
        return job._replace(options=job.table_options)
    names = _names_in(line, job.options.encoding) if job.remembered_texts else []
    if not names or any(len(name.split()) > 4 for name in names):
        return job
    return job._replace(options=fit_to_columns(job._replace(shared_columns=None), names).options)


def _names_in(line: bytes, encoding: str) -> list[str]:
    """Split a first line that may be a header or a JSON object into names. Prose has none."""
    text = line.decode(encoding, "replace")
    if text.startswith("{"):
        return re.findall(r'"([^"]*)"\s*:', text)
    cells = [cell.strip('"') for cell in re.split(r"[,;|\t](?! )", text)]
    return cells if len(cells) > 1 else []


def fit_to_columns(job: Job, names: Sequence[str]) -> Job:
    """Apply those of the job's preferred columns that a table with these names has."""
    present, options = set(map(plain, names)), job.options
    if options.no_header:
        return job
    taken = {plain(name) for name in options.named_columns}
    remembered = set(map(plain, job.remembered_texts))
    if remembered and not options.text_column and remembered <= present - taken:
        options = replace(options, text_column=job.remembered_texts)
    if shared := job.shared_columns:
        labels = [plain(end) for name in shared.label_column for end in run_ends(name)]
        if labels and present.issuperset(labels):
            options = replace(options, label_column=shared.label_column)
        if shared.id_column and plain(shared.id_column) in present:
            options = replace(options, id_column=shared.id_column)
    return job._replace(options=options)


def find_layout(names: Sequence[str], options: ReadOptions, place: str) -> Layout:
    labels, id = find_labels(names, options, place), find_id(names, options, place)
    texts = tuple(n for name in options.text_column for n in locate_all(name, "--text-column", names, place))
    if options.label_column and (both := set(labels) & set(texts)):
        raise InputError(
            f"{place}: column {names[min(both)]!r} cannot be both --text-column and --label-column"
        )
    labels = tuple(n for n in labels if n not in texts)
    free = {n: plain(name) for n, name in enumerate(names) if n not in (*labels, id) and name.strip()}
    return Layout(texts or _find_texts(free, names, place), labels, id)


def find_labels(names: Sequence[str], options: ReadOptions, place: str) -> tuple[int, ...]:
    """Find the label columns: those that were typed, else the best name with its repeats."""
    if options.unlabelled and NO_COLUMN not in map(plain, names):
        return ()
    if options.label_column:
        return tuple(dict.fromkeys(n for name in options.label_column for n in _run(name, names, place)))
    free = _untyped_columns(names, options)
    if (added := sheet_column("label", names)) is not None and added in free:
        return _with_repeats(added, names)
    originals = {n: name for n, name in free.items() if names.index(names[n]) == n}
    prodigy = ("accept",) if "answer" in free.values() else ()
    ranks = [prodigy, LABELS, OTHER_LABELS, LAST_RESORT_LABELS]
    best = _best(originals, ranks, "--label-column (or none)", names, place)
    return () if best is None else _with_repeats(best, names)


def find_id(names: Sequence[str], options: ReadOptions, place: str, known: Sequence[str] = IDS) -> int | None:
    if options.id_column is not None:
        return locate(options.id_column, "--id-column", names, place)
    if (added := sheet_column("id", names)) is not None:
        return added
    return _best(_untyped_columns(names, options), [(name,) for name in known], "--id-column", names, place)


def locate(typed: str, flag: str, names: Sequence[str], place: str) -> int:
    first, *others = locate_all(typed, flag, names, place)
    if others:
        raise InputError(f"{place} has several columns {typed!r} for {flag}; they are {listing(names)}")
    return first


def locate_all(typed: str, flag: str, names: Sequence[str], place: str) -> list[int]:
    if found := matching(typed, names):
        return found
    raise InputError(f"{place} has no column {typed!r} for {flag}; its columns are {listing(names)}")


def matching(typed: str, names: Sequence[str]) -> list[int]:
    """Find the columns with that very name, else with that number, else with that name in any letter case."""
    found = [n for n, name in enumerate(names) if name == typed]
    if not found and typed.isdecimal() and 1 <= int(typed) <= len(names):
        return [int(typed) - 1]
    return found or [n for n, name in enumerate(names) if plain(name) == plain(typed)]


def column_values(documents: Sequence[Document], typed: str, flag: str, place: str) -> list[Any]:
    """Get each document's cell in a column, as the table holds it, or None where a row lacks the key.

    The headers of an mbox count as columns. The documents must have been opened with `origins=True`.
    """
    numbers: dict[tuple[str, ...], int | None] = {}
    values = []
    for document in documents:
        if isinstance(document.origin, MailOrigin):
            cells, names = _mail_headers(document.origin.message), None
        elif isinstance(document.origin, RowOrigin):
            cells, names = document.origin.cells, document.origin.table.names
        else:
            raise InputError(f"{place}: {flag} needs a table, and document {document.id} is no row of one")
        keys = tuple(cells if isinstance(cells, dict) else names or [""] * len(cells))
        if keys not in numbers:
            absent = isinstance(cells, dict) and not matching(typed, keys)
            numbers[keys] = None if absent else locate(typed, flag, keys, place)
        n = numbers[keys]
        values.append(None if n is None else cells[keys[n] if isinstance(cells, dict) else n])
    if set(numbers.values()) == {None}:
        locate(typed, flag, next(iter(numbers)), place)
    return values


def _mail_headers(message: bytes) -> Any:
    """Read a mail's headers, with its date as a datetime and its sender as a bare address."""
    from email.parser import HeaderParser
    from email.utils import parseaddr, parsedate_to_datetime

    parsed = HeaderParser().parsestr(message[: limits.SAMPLE_BYTES].decode(errors="replace").lstrip())
    headers: dict[str, Any] = {name.title(): value for name, value in parsed.items()}
    with suppress(KeyError, ValueError, OverflowError):
        headers["Date"] = parsedate_to_datetime(headers["Date"])
    with suppress(KeyError, RecursionError):
        headers["From"] = parseaddr(headers["From"])[1].lower() or headers["From"]
    return headers


def listing(cells: Sequence[str]) -> str:
    shown = [
        f"{n} {cell if len(cell) <= 30 else cell[:27] + '...'!r}" for n, cell in enumerate(cells[:20], 1)
    ]
    return ", ".join(shown) + (", ..." if len(cells) > 20 else "")


def _run(typed: str, names: Sequence[str], place: str) -> Sequence[int]:
    """The columns of one --label-column, which may be a run such as `billing..shipping`."""
    ends = run_ends(typed)
    if len(ends) == 1 or matching(typed, names):
        found = locate_all(typed, "--label-column", names, place)
        by_number = typed.isdecimal() and typed not in names
        return found if by_number or len(found) > 1 else _with_repeats(found[0], names)
    numbers = [n for end in ends for n in locate_all(end, "--label-column", names, place)]
    return range(min(numbers), max(numbers) + 1)


def _with_repeats(column: int, names: Sequence[str]) -> tuple[int, ...]:
    return tuple(n for n, name in enumerate(names) if names[column] in (name, original_name(name)))


def _untyped_columns(names: Sequence[str], options: ReadOptions) -> dict[int, str]:
    """The plain names of the columns that no option names, by number."""
    taken = {n for name in options.named_columns for n in matching(name, names)}
    return {n: plain(name) for n, name in enumerate(names) if n not in taken}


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
