"""Cuts CSV and TSV text into rows of cells.

The standard library's `csv` looks at one character at a time, and so takes longer than all the rest of
`vectorize`. One regular expression does the same here, and the tests hold it to `csv`.
"""

import re
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from functools import cache
from itertools import chain
from typing import NamedTuple

from textcat.data.document import BATCH_BYTES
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


def parse(text: str, delimiter: str, quote: str) -> tuple[list[list[str]], list[str], str]:
    """The complete rows, the cells of an unfinished one, and the rest, from the quote that stopped us."""
    if not quote or (quote not in text and "\r" not in text):
        return _split(text, delimiter), [], ""
    rows: list[list[str]] = []
    row: list[str] = []
    doubled = quote * 2
    for opening, quoted, bare, end, rest in _cell_pattern(delimiter, quote).findall(text):
        if rest:
            return rows, row, rest
        row.append(bare if not opening else quoted.replace(doubled, quote) if quote in quoted else quoted)
        if end != delimiter:
            rows.append(row if opening or bare or len(row) > 1 else [])
            row = []
    return rows, row, ""


def _split(text: str, delimiter: str) -> list[list[str]]:
    lines = [line.rstrip("\r") for line in text.split("\n")[:-1]]
    return [line.split(delimiter) if line else [] for line in lines]


def _inside(quote: str) -> str:
    q = re.escape(quote)
    return f"[^{q}]*+(?:{q}{q}[^{q}]*+)*+"


@cache
def _cell_pattern(delimiter: str, quote: str) -> re.Pattern[str]:
    d, q, pad = re.escape(delimiter), re.escape(quote), "" if delimiter == " " else " *+"
    cell = rf"{pad}({q})({_inside(quote)}){q}{pad}|(?!{pad}{q})([^{d}\r\n]*+)"
    return re.compile(rf"(?:{cell})({d}|\r\n?|\n)|(.+)", re.DOTALL)


def _quoted_rows(texts: Texts, delimiter: str, quote: str, name: str) -> Iterator[Rows]:
    still_open = re.compile(_inside(quote)).fullmatch
    begun: list[str] = []  # the cells of a row that goes on in the next block
    held: list[str] = []  # the text of its open cell
    start = size = 0
    for line, text in texts:
        start = start if held else line
        held.append(text)
        size += len(text)
        if len(held) == 1 or not still_open(text):
            rows, cells, rest = parse("".join(held), delimiter, quote)
            if rows:
                rows[0][:0], begun = begun, []
                yield (block := Rows(start, rows))
                start, size = block.line_of([]) if rest else 0, len(rest)
            begun, held = begun + cells, [rest] if rest else []
            if rest and not still_open(rest.lstrip(" ")[1:]):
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
    for line, text in blocks:
        rows: list[list[str]] = []
        first, start = line, 0
        while start < len(text) and table.quote is None:
            end = text.index("\n", start) + 1
            record = text[start:end]
            if '"' in record:
                while (verdict := _judge(text, start, width, table.delimiter)) == "open":
                    if (more := next(blocks, None)) is None:
                        break
                    text += more[1]
                if verdict == "both":
                    raise InputError(
                        f"{name}, line {line}: a quotation mark may be text or may join this line to the "
                        "next; give --quote none for the first, or --quote '\"' for the second"
                    )
                table.quote = {"syntax": '"', "text": "", "open": ""}.get(verdict)
            if table.quote is None:
                rows += parse(record, table.delimiter, '"' if '"' in record else "")[0]
                width, line, start = len(rows[-1]) or width, line + 1, end
        yield Rows(first, rows)
        if table.quote is not None:
            return chain([(line, text[start:])], blocks)
    return iter(())


def _judge(text: str, start: int, width: int, delimiter: str) -> str:
    """What the quotes of the row at `start` are: syntax, text, both, either (to one effect) or still open."""
    d, closed = re.escape(delimiter), f'"{_inside(chr(34))}"'
    cell = rf'(?:{closed}|[^"{d}\n]*+)'
    whole = re.compile(rf"(?:{cell}{d})*+{cell}\r?\n").match(text, start)
    if not whole and not re.compile(rf'(?:{cell}{d})*+"{_inside(chr(34))}').fullmatch(text, start):
        return "text"
    record = whole[0] if whole else text[start:]
    lines = _split(record, delimiter)
    if any(len(cells) != (width or len(lines[0])) for cells in lines if cells):
        return "syntax"
    if not whole:
        return "open" if len(lines) < _LONGEST_DOUBT and len(record) < BATCH_BYTES else "text"
    cells = parse(record, delimiter, '"')[0][0]
    if width and len(cells) != width:
        return "text"
    if len(lines) > 1:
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
    """The delimiter that shows most known names in the first line to have any."""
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
    """The dialect under which most rows have one width; the earlier of equals."""
    quotes = ['"', "", "'"] if quote is None else [quote]
    dialects = [(delimiter, quote) for delimiter in delimiters for quote in quotes]
    return max(dialects, key=lambda dialect: _steadiness(sample, *dialect))


def _steadiness(sample: str, delimiter: str, quote: str) -> float:
    rows, _, rest = parse(sample, delimiter, quote)
    widths = Counter(len(row) for row in rows if row)
    if not widths or len(rest) > len(sample) / 2:
        return 0
    width, count = widths.most_common(1)[0]
    enclosed = bool(quote) and not rest and 2 * sample.count(delimiter + quote) > count  # breaks a tie
    return count / widths.total() + enclosed / 1000 if width > 1 else 0.5
