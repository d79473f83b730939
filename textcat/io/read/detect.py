"""Decides what one file or pipe is, from its name and its start, and hands it to that format's reader."""

import os
import re
from contextlib import suppress
from typing import Any

import orjson

from textcat.errors import InputError
from textcat.io import limits
from textcat.io.formats.term_stream import is_term_record, read_term_stream
from textcat.io.read.delimited import is_surely_header
from textcat.io.read.mail import read_mail, starts_as_mail
from textcat.io.read.office import OFFICE_SUFFIXES, PDF_OR_RTF, ZIP, is_office
from textcat.io.read.plain import (
    FASTTEXT_LABEL,
    is_binary,
    read_document,
    read_fasttext,
    read_lines,
    read_office,
)
from textcat.io.read.records import read_json
from textcat.io.read.source import Job, Part
from textcat.io.read.stream import COMPRESSORS, Stream
from textcat.io.read.tables import open_grid, read_grid
from textcat.options.reading import ReadOptions

SUFFIXES = {
    ".csv": "csv",
    ".json": "json",
    ".parquet": "parquet",
    **dict.fromkeys((".tsv", ".tab"), "tsv"),
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), "xlsx"),
    **dict.fromkeys((".eml", ".mbox"), "mail"),
}

_WORKBOOK_MEMBERS = (
    *(b"[Content_Types]", b"_rels/", b"docProps/", b"xl/"),
    b"mimetypeapplication/vnd.oasis.opendocument.spreadsheet",
)
_MODEL = re.compile(rb"\x80[\x02-\x05][\x95}]")
_FASTTEXT = re.compile(rf"(?:^|\s){FASTTEXT_LABEL}\S")


def suffix_of(path: str) -> str:
    """Return the suffix that says what a file holds, below that of its compression."""
    stem, suffix = os.path.splitext(path.lower())
    return os.path.splitext(stem)[1] if suffix in COMPRESSORS else suffix


def decide(stream: Stream, options: ReadOptions) -> str:
    """Return one of --format's values, "office", "matrix", "terms" or "blank". Leaves text ready to read."""
    suffix = suffix_of(stream.path)
    format = SUFFIXES.get(suffix, "auto") if options.format == "auto" else options.format
    if binary := _binary_format(stream, suffix, format):
        return binary
    if format == "mail":
        return format
    if is_term_record(first_object(stream)):
        stream.as_text(ReadOptions())
        return "terms"
    if format == "auto" and starts_as_mail(stream.first_line()):
        return "mail"
    whole_file = format in ("auto", "document") and not _is_piped(stream)
    if is_binary(stream.peek(1024) if whole_file else stream.first_line(), options.encoding):
        raise InputError(f"{stream.name} is a binary file; convert it to text, or for UTF-16 give --encoding")
    stream.as_text(options)
    if not stream.peek(1) and not whole_file:
        return "blank"
    if format in ("json", "jsonl"):
        return _json_format(stream, format)
    return _by_first_line(stream, options) if format == "auto" else format


def read_part(stream: Stream, format: str, job: Job) -> Part:
    if format in ("csv", "tsv"):
        part = read_grid(open_grid(stream, format, job.options), job)
    elif format in ("json", "jsonl"):
        part = read_json(stream, format, job)
    elif format in ("xlsx", "parquet"):
        from textcat.io.read.parquet import read_parquet
        from textcat.io.read.workbook import read_workbook

        part = read_workbook(stream, job) if format == "xlsx" else read_parquet(stream, job)
    elif format == "matrix":
        raise InputError(f"{stream.name} is a matrix, which must be the only input")
    elif format == "blank":
        part = Part([], blank=True)
    else:
        readers = {
            "terms": read_term_stream,
            "mail": read_mail,
            "office": read_office,
            "fasttext": read_fasttext,
            "lines": read_lines,
        }
        part = readers.get(format, read_document)(stream, job)
    part.live = stream.live
    return part


def first_object(stream: Stream) -> dict[str, Any] | None:
    if (line := stream.first_line()).startswith(b"{"):
        with suppress(orjson.JSONDecodeError):
            return dict(orjson.loads(line))
    return None


def _binary_format(stream: Stream, suffix: str, format: str) -> str | None:
    start = stream.peek(8, or_line=True)
    if suffix == ".joblib" or _MODEL.match(start):
        raise InputError(f"{stream.name} is a model, where documents or a matrix should be")
    if start.startswith(b"\x93NUMPY"):
        return "matrix"
    one_document = format in ("auto", "document")
    if one_document and (suffix in OFFICE_SUFFIXES or start.startswith(PDF_OR_RTF)):
        return "office"
    if start.startswith(ZIP):
        first_member = stream.peek(512)[30:512]
        if suffix == ".npz" or b".npy" in first_member or len(first_member) < 16:
            return "matrix"
        if one_document and is_office(stream.peek(limits.WHOLE_FILE_BYTES)):
            return "office"
        if format == "xlsx" or first_member.startswith(_WORKBOOK_MEMBERS):
            return "xlsx"
        raise InputError(f"{stream.name} is a zip archive; unpack it, and give the folder")
    if suffix in (".npz", ".npy"):
        raise InputError(f"{stream.name} is not a matrix: it is empty, damaged or of another kind")
    if start.startswith(b"PAR1\x15"):
        return "parquet"
    return format if format in ("xlsx", "parquet") else None


def _is_piped(stream: Stream) -> bool:
    return stream.live or stream.path in ("-", "/dev/stdin")


def _json_format(stream: Stream, claimed: str) -> str:
    """Tell JSON from JSON Lines, since people give either suffix to either form."""
    line = stream.first_line()
    if line.startswith(b"[") or line.strip() == b"{":
        return "json"
    if claimed == "jsonl":
        return claimed
    more_lines = b"\n" in stream.peek(len(line) + limits.SAMPLE_BYTES).strip()
    return "jsonl" if more_lines and line.rstrip().endswith(b"}") else "json"


def _by_first_line(stream: Stream, options: ReadOptions) -> str:
    line, piped = stream.first_line()[: limits.SAMPLE_BYTES].decode(errors="replace"), _is_piped(stream)
    if first_object(stream) is not None or (piped and re.match(r'\{\s*("|$)|\[\s*(\{|\]?$)', line)):
        return _json_format(stream, "jsonl")
    if options.describe_a_table:
        return "tsv" if "\t" in line else "csv"
    if line.startswith(FASTTEXT_LABEL) or (_FASTTEXT.search(line) and FASTTEXT_LABEL in line.split()[-1]):
        return "fasttext"
    if is_surely_header(line):
        return "tsv" if "\t" in line else "csv"
    return "lines" if piped else "document"
