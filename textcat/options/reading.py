"""How the one reader finds documents in its input."""

import codecs
from dataclasses import dataclass
from typing import Any

from textcat.options.spec import SWITCH, Kind, choice, option, text

FORMATS = ("auto", "csv", "tsv", "xlsx", "jsonl", "json", "parquet", "fasttext", "mail", "lines", "document")
NO_COLUMN = "none"

_NOT_CHARSETS = ("utf-7", "unicode-escape", "raw-unicode-escape", "idna", "punycode", "undefined")
_CHARACTER_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "space": " "}


def _encoding(value: Any) -> str:
    try:
        name = codecs.lookup(str(value)).name
        if name not in _NOT_CHARSETS and "a".encode(name):
            return "utf-8" if name == "utf-8-sig" else name
    except LookupError:
        pass
    raise ValueError("not a known text encoding; try utf-8, cp1252, latin-1 or utf-16")


def _separator(value: Any) -> str:
    if not value:
        raise ValueError("give at least one character")
    return _CHARACTER_NAMES.get(str(value).lower(), str(value))


def _delimiter(value: Any) -> str:
    character = _separator(value)
    if len(character) != 1 or character in '\r\n"':
        raise ValueError("give one character other than a quote or a line end, or tab")
    return character


def _quote(value: Any) -> str:
    if str(value).lower() in ("", "none"):
        return ""
    if len(value) != 1 or value.isspace() or value in ",;|":
        raise ValueError("give one character, or none")
    return str(value)


def run_ends(column: str) -> list[str]:
    """Split a run of columns, `A..B`, into its two ends. One column is its own end."""
    first, _, last = column.partition("..")
    return [first, last] if first and last else [column]


@dataclass(frozen=True)
class ReadOptions:
    format: str = option("auto", choice(*FORMATS), "What the input is, where its name and start do not tell.")
    encoding: str = option("utf-8", Kind("NAME", _encoding), "The encoding of raw text.")
    encoding_errors: str = option(
        "strict", choice("strict", "replace"), "Stop at bytes that do not decode, or replace them."
    )
    text_column: tuple[str, ...] = option(
        (), text("COLUMN"), "The column with the text, by name or number. Repeat to join.", repeatable=True
    )
    label_column: tuple[str, ...] = option(
        (),
        text("COLUMN"),
        "The column with the label, by name or number, or none. Repeat, or give A..B, for a column a label.",
        repeatable=True,
    )
    id_column: str | None = option(None, text("COLUMN"), "The column with the id, by name or number.")
    no_header: bool = option(False, SWITCH, "The table's first row is a document.")
    delimiter: str | None = option(
        None, Kind("CHAR", _delimiter), "What separates cells: a character or tab."
    )
    quote: str | None = option(None, Kind("CHAR|none", _quote), "What encloses cells that hold a delimiter.")
    label_separator: str | None = option(None, Kind("TEXT", _separator), "What separates labels in one cell.")
    labels: tuple[str, ...] = option(
        (),
        text("FILE"),
        "Labels from a sheet of sample's, a table of ids and labels, 'id label...' lines, or for a matrix a "
        "line a row. May be repeated: for one id, the later file wins.",
        repeatable=True,
    )
    exact_labels: bool = option(False, SWITCH, "Keep labels as they are spelled: merge and split none.")
    sheet: tuple[str, ...] = option(
        (), text("NAME"), "The sheet of a workbook to read. Repeat for several.", repeatable=True
    )
    skip_unreadable: bool = option(False, SWITCH, "Go on past files that cannot be read, and name them.")

    @property
    def unlabelled(self) -> bool:
        return self.label_column == (NO_COLUMN,)

    @property
    def named_columns(self) -> list[str]:
        labels = [] if self.unlabelled else [end for name in self.label_column for end in run_ends(name)]
        return [name for name in (*self.text_column, *labels, self.id_column) if name is not None]

    @property
    def describe_a_table(self) -> bool:
        return bool(self.named_columns or self.no_header or self.delimiter)
