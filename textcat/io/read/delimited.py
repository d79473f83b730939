"""CSV and TSV: which dialect a file is in, and its rows, which the standard `csv` module reads."""

import csv
import io
import re
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from textcat.errors import InputError
from textcat.io import limits
from textcat.io.read.columns import KNOWN, TEXTS, is_header, plain
from textcat.io.read.source import Table
from textcat.io.read.stream import Stream
from textcat.options.reading import ReadOptions

Texts = Iterable[tuple[int, str]]
"""Blocks of whole lines, each with the number of its first line."""

_LONGEST_DOUBT = 1000
"""After this many full rows, a TSV's unclosed quotation mark is taken for part of the text."""
_STILL_OPEN = "unexpected end of data"
"""What `csv` says of text that ends inside a quoted cell."""

csv.field_size_limit(max(csv.field_size_limit(), limits.DOCUMENT_BYTES))


class Rows(NamedTuple):
    """Consecutive rows, among which a blank line is an empty list."""

    line: int
    rows: list[list[str]]

    def line_of(self, row: list[str]) -> int:
        line = self.line
        for other in self.rows:
            if other is row:
                break
            line += 1 + sum(cell.count("\n") for cell in other if isinstance(cell, str))
        return line


def read_rows(texts: Texts, table: Table, name: str) -> Iterator[Rows]:
    texts = ((line, text if text.endswith("\n") else text + "\n") for line, text in texts)
    if table.quote is None:
        texts = yield from _until_quoting_shows(texts, table, name)
    if table.quote:
        yield from _quoted_rows(texts, table.delimiter, table.quote, name)
    else:
        yield from (Rows(line, _split(text, table.delimiter)) for line, text in texts)


def _split(text: str, delimiter: str) -> list[list[str]]:
    lines = [line.rstrip("\r") for line in text.split("\n")[:-1]]
    return [line.split(delimiter) if line else [] for line in lines]


def _parse(text: str, delimiter: str, quote: str) -> tuple[list[list[str]], str, bool]:
    """Return the whole rows, the text after them, and whether that is malformed, not merely unfinished."""
    if not quote or (quote not in text and "\r" not in text):
        return _split(text, delimiter), "", False
    parsed = rows, _, malformed = _read_csv(text, delimiter, quote)
    opens_late = re.compile(f" +{re.escape(quote)}").match
    if delimiter != " " and (malformed or (f" {quote}" in text and any(map(opens_late, chain(*rows))))):
        return _read_csv(_unpadded(text, delimiter, quote), delimiter, quote)
    return parsed


def _read_csv(text: str, delimiter: str, quote: str) -> tuple[list[list[str]], str, bool]:
    lines = io.StringIO(text, newline="").readlines()
    reader = csv.reader(lines, delimiter=delimiter, quotechar=quote, strict=True)
    rows, done = [], 0
    try:
        for row in reader:
            rows.append(row)
            done = reader.line_num
    except csv.Error as error:
        return rows, "".join(lines[done:]), str(error) != _STILL_OPEN
    return rows, "", False


def _unpadded(text: str, delimiter: str, quote: str) -> str:
    """Drop the spaces that people type around a quoted cell, which `csv` would take for text."""
    d, q = re.escape(delimiter), re.escape(quote)
    return re.sub(rf"(?<![^{d}\r\n]) *+({q}(?:[^{q}]++|{q}{q})*+(?:{q}|\Z)) *+", r"\1", text)


def _quoted_rows(texts: Texts, delimiter: str, quote: str, name: str) -> Iterator[Rows]:
    held: list[str] = []  # the text of a row that goes on in the next block
    start = size = 0
    for line, text in texts:
        start = start if held else line
        held.append(text)
        size += len(text)
        if len(held) == 1 or quote in text.replace(quote * 2, ""):
            rows, rest, malformed = _parse("".join(held), delimiter, quote)
            yield (block := Rows(start, rows))
            start, held, size = block.line_of([]) if rest else 0, [rest] if rest else [], len(rest)
            if malformed and size <= limits.DOCUMENT_BYTES:
                raise _bad_quote(name, start, f"a cell that starts with {quote} does not end with it")
        if size > limits.DOCUMENT_BYTES:
            raise limits.too_large(
                f"{name}, line {start}: the row", limits.DOCUMENT_BYTES, "is a quote open?"
            )
    if held:
        raise _bad_quote(name, start, f"a cell opens with {quote} and is never closed")


def _bad_quote(name: str, line: int, cause: str) -> InputError:
    return InputError(f"{name}, line {line}: {cause}; mend it, or give --quote none if quotes are just text")


def _until_quoting_shows(texts: Texts, table: Table, name: str) -> Generator[Rows, None, Texts]:
    """Yield a TSV's rows until one shows whether quotation marks are syntax or text; return the rest."""
    blocks, width = iter(texts), 0
    for first, text in blocks:
        lines = io.StringIO(text, newline="\n").readlines()
        rows: list[list[str]] = []
        while (n := len(rows)) < len(lines):
            if '"' in lines[n]:
                while (verdict := _judge(lines[n : n + _LONGEST_DOUBT], width, table.delimiter)) == "open":
                    if (more := next(blocks, None)) is None:
                        break
                    lines += io.StringIO(more[1], newline="\n")
                if verdict == "both":
                    raise InputError(
                        f"{name}, line {first + n}: a quotation mark may be text or may join this line to "
                        "the next; give --quote none for the first, or --quote '\"' for the second"
                    )
                if verdict != "either":
                    table.quote = '"' if verdict == "syntax" else ""
                    yield Rows(first, rows)
                    return chain([(first + n, "".join(lines[n:]))], blocks)
            rows.append(_parse(lines[n], table.delimiter, '"' if '"' in lines[n] else "")[0][0])
            width = len(rows[-1]) or width
        yield Rows(first, rows)
    return iter(())


def _judge(lines: list[str], width: int, delimiter: str) -> str:
    """Say what the first row's quotes are: syntax, text, both, either (to one effect) or still open."""
    reader = csv.reader(lines, delimiter=delimiter, strict=True)
    try:
        cells = next(reader)
    except csv.Error as error:
        if str(error) != _STILL_OPEN:
            return "text"
        cells = []
    record = "".join(lines[: reader.line_num])
    if any('"' in cell and '"{}"'.format(cell.replace('"', '""')) not in record for cell in cells):
        return "text"  # a program that quotes would have quoted this cell
    bare = _split(record, delimiter)
    if any(len(row) != (width or len(bare[0])) for row in bare if row):
        return "syntax"
    if not cells:
        return "open" if len(lines) < _LONGEST_DOUBT and len(record) < limits.MEGABYTE else "text"
    if width and len(cells) != width:
        return "text"
    if len(bare) > 1:
        return "both" if width else "syntax"
    return "syntax" if any('"' in cell or delimiter in cell for cell in cells) else "either"


DELIMITERS = ",\t;|"
EXCEL_SEPARATOR = re.compile(r'"?sep=(.)"?\r?$', re.IGNORECASE)
_TERSE = re.compile(r'"?(?:[\w#][\w.#/()-]*+(?: [\w.#/()-]++){0,2})?"?')
_TITLE_LINES = 20


def find_dialect(stream: Stream, format: str, options: ReadOptions) -> Table:
    usual = "\t" if format == "tsv" else ","
    first = stream.first_line().decode(errors="replace")
    declared = EXCEL_SEPARATOR.match(first)
    delimiter = options.delimiter or (declared and declared[1]) or _by_names([first], usual, options)
    quote = options.quote
    if not delimiter or not (stream.live or is_surely_header(first)):
        sample = stream.peek(limits.SAMPLE_BYTES)[: limits.SAMPLE_BYTES].decode(errors="replace")
        sample = sample[: sample.rfind("\n") + 1] or sample + "\n"
        delimiter = delimiter or _by_names(sample.split("\n")[:_TITLE_LINES], usual, options)
        delimiter, found = _by_counts(sample, delimiter or usual + DELIMITERS, quote)
        quote = found if found == "'" else quote
    if quote is None and delimiter != "\t":
        quote = "'" if all(cell[:1] == "'" == cell[-1:] for cell in first.split(delimiter)) else '"'
    return Table("tsv" if delimiter == "\t" else "csv", None, delimiter, quote, stream.bom)


def split_header(line: str, delimiter: str) -> list[str]:
    return [cell.strip().strip("\"'") for cell in line[: limits.SAMPLE_BYTES].split(delimiter)]


def is_surely_header(line: str) -> bool:
    """Whether a line that might as well be a document is a table's header."""
    for delimiter in DELIMITERS:
        names = list(map(plain, split_header(line, delimiter)))
        terse = all(map(_TERSE.fullmatch, line.split(delimiter)))
        if len(names) > 1 and set(names) & set(TEXTS) and (terse or len(set(names) & KNOWN) > 1):
            return True
    return False


def _by_names(lines: list[str], usual: str, options: ReadOptions) -> str | None:
    """Find the delimiter that shows most known names in the first line to have any."""
    for number, line in enumerate(lines):
        if number and not any(delimiter in line for delimiter in DELIMITERS):
            continue
        cells = {delimiter: split_header(line, delimiter) for delimiter in usual + DELIMITERS}
        known = {d: sum(is_header([cell], options) for cell in row) for d, row in cells.items()}
        best = max(known, key=known.__getitem__)
        if known[best] > bool(number):
            return best
    return None


def _by_counts(sample: str, delimiters: str, quote: str | None) -> tuple[str, str]:
    """Find the dialect under which most rows have one width; the earlier of equals."""
    quotes = ['"', "", "'"] if quote is None else [quote]
    dialects = [(delimiter, quote) for delimiter in delimiters for quote in quotes]
    return max(dialects, key=lambda dialect: _steadiness(sample, *dialect))


def _steadiness(sample: str, delimiter: str, quote: str) -> float:
    rows, rest, _ = _parse(sample, delimiter, quote)
    widths = Counter(len(row) for row in rows if row)
    if not widths or len(rest) > len(sample) / 2:
        return 0
    width, count = widths.most_common(1)[0]
    enclosed = bool(quote) and not rest and 2 * sample.count(delimiter + quote) > count  # breaks a tie
    return count / widths.total() + enclosed / 1000 if width > 1 else 0.5
