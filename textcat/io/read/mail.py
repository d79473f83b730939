"""Mail: the subject and the decoded body, by the standard library's parser."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any

from textcat.data.document import BATCH_BYTES, Document, Labels, Unreadable
from textcat.errors import InputError
from textcat.io import limits
from textcat.io.read.label_cells import LabelCells, joined
from textcat.io.read.plain import file_id, file_origin
from textcat.io.read.source import Job, MailOrigin, Part
from textcat.io.read.stream import BOM, Stream
from textcat.io.read.unreadable import Rejected
from textcat.notices import some
from textcat.options.reading import ReadOptions

if TYPE_CHECKING:
    from email.message import Message

ENVELOPE = re.compile(rb"From (?:\S{1,320} .{0,80}\d\d:\d\d.{0,80}|\S{0,320} ?\r?)\n")
"""The line before each message of an mbox. A sentence that starts with "From" is none."""

_DELIVERED = re.compile(
    rb"(?i:(Return-Path|Delivered-To): <?\S*\r?$"
    rb"|Received: (from|by) (\S+\r?$|.*(\w\.\w|[;(\[]))|MIME-Version: 1)"
    rb"|From \S{1,320} +\w{3} \w{3} +\d.{0,80}\d\d:\d\d",
    re.MULTILINE,
)
_BOUNDARY = re.compile(rb"\n(?=%s)" % ENVELOPE.pattern)
_ESCAPED_FROM = re.compile(rb"^>(>*From )", re.MULTILINE)
_LONGEST_HEADER = 8192
_ENCODED_WORDS = re.compile(r"(?:=\?[^?\s]++\?[bBqQ]\?[ ->@-~]*+\?=(?: (?==\?))?)+")
_META_CHARSET = re.compile(rb"""(?i)<meta\s[^<>]{0,200}?charset\s*=\s*["']?(?!utf-16)([\w:.-]+)""")
_LIST_HEADERS = ("x-gmail-labels", "keywords", "x-keywords")
"""These hold labels between commas."""
_CODECS = {
    "gbk": "gb18030",
    "big5": "cp950",
    "big5-hkscs": "big5hkscs",
    "iso-2022-jp": "iso2022_jp_ext",
    **{name: name for name in ("utf-7", "iso-2022-kr", "hz-gb-2312")},
}
"""Where Python's codec of a WHATWG name lacks characters, and charsets of mail that the web has dropped."""


class _TooDeep(Exception):
    pass


def starts_as_mail(content: bytes) -> bool:
    """Return whether the first line is one that a mail server or program writes."""
    return _DELIVERED.match(content) is not None


def label_headers(options: ReadOptions) -> tuple[str, ...]:
    """Return the headers that --label-column names."""
    return () if options.unlabelled else options.label_column


def read_mail(stream: Stream, job: Job) -> Part:
    """Read an mbox, or one message."""
    if ENVELOPE.match(stream.first_line() + b"\n") and not stream.path.lower().endswith(".eml"):
        part = Part(_read_mbox(stream, job))
    elif stream.peek(1):
        part = Part(_read_message(stream, job), total=1)
    else:
        return Part([], blank=True)
    headers = label_headers(job.options)
    part.labelled = bool(headers)
    part.hint = (
        f"no mail has a header {some(headers)}; name another with --label-column"
        if headers
        else "name a header with --label-column, or give --labels or a folder for each class"
    )
    return part


def _read_message(stream: Stream, job: Job) -> Iterator[list[Document]]:
    content = stream.read(limits.DOCUMENT_BYTES, "remove its attachments")
    origin = (file_origin(stream) or MailOrigin(content)) if job.origins else None
    yield [Document(file_id(stream), *parse_mail(content, stream.name, job.options), origin)]


def holds_several(stream: Stream) -> bool:
    """Return whether a file is an mbox, though its name does not say so."""
    if not ENVELOPE.match(stream.first_line() + b"\n"):
        return False
    start = stream.peek(BATCH_BYTES)
    return len(start) >= BATCH_BYTES or bool(_BOUNDARY.search(start.lstrip()))


def parse_mail(content: bytes, place: str, options: ReadOptions) -> tuple[Labels, str]:
    """Return the labels in the headers that --label-column names, and the text, which may be `Unreadable`."""
    from email.parser import BytesParser

    try:
        message = BytesParser(_shallow_message()).parsebytes(content.removeprefix(BOM).lstrip())
        subject = next(_headers(message, "subject", options.encoding), "")
        return _labels(message, options), "\n".join([subject, *_bodies(message, options.encoding)])
    except _TooDeep, RecursionError:
        cause = f"has parts nested deeper than {limits.MAIL_DEPTH} levels"
    except InputError:
        cause = "has HTML that is past the limits for markup"
    except ValueError, LookupError, TypeError, AttributeError:  # what the parser raises on odd headers
        cause = "has headers that cannot be parsed"
    return (), Unreadable.because(f"{place} {cause}")


@cache
def _shallow_message() -> Any:
    from email.message import Message

    class Shallow(Message):
        depth = 0

        def attach(self, payload: Any) -> None:
            payload.depth = self.depth + 1
            if payload.depth > limits.MAIL_DEPTH:
                raise _TooDeep
            super().attach(payload)

        def set_raw(self, name: str, value: Any) -> None:
            super().set_raw(name, value[:_LONGEST_HEADER])  # parsing a header takes quadratic time

    return Shallow


def _labels(message: Message, options: ReadOptions) -> Labels:
    import csv

    cells: list[str] = []
    for name in label_headers(options):
        for value in _headers(message, name, options.encoding):
            listed = name.lower() in _LIST_HEADERS and not options.label_separator
            cells += next(csv.reader([value], skipinitialspace=True)) if listed else [value]
    if not cells:
        return ()
    return joined(LabelCells(replace(options, exact_labels=True), typed_by_hand=True).read(cells))


def _headers(message: Message, name: str, encoding: str) -> Iterator[str]:
    """Yield the decoded values of a header. Bytes outside encoded words are in `encoding`."""
    from email.errors import HeaderParseError
    from email.header import decode_header

    def decode_words(words: re.Match[str]) -> str:
        try:
            pieces = decode_header(words[0])
        except HeaderParseError:
            return words[0]
        return "".join(
            _decode(piece, (charset or "").partition("*")[0], encoding) for piece, charset in pieces
        )

    for key, raw in message.raw_items():
        if key.lower() == name.lower():
            value = _decode(raw.encode("ascii", "surrogateescape"), None, encoding)
            yield " ".join(_ENCODED_WORDS.sub(decode_words, " ".join(value.split())).split())


def _bodies(part: Message, encoding: str) -> list[str]:
    """Return the texts that a mail program would show as the message, one of each set of alternatives."""
    if part.get_content_disposition() == "attachment":
        return []
    if not part.is_multipart():
        readable = part.get_content_maintype() in ("text", "multipart")  # the latter has lost its boundary
        return [text] if readable and (text := _body(part, encoding)).strip() else []
    children: Any = part.get_payload()
    if part.get_content_subtype() == "alternative":
        choices = sorted(children, key=lambda child: child.get_content_type() != "text/plain")
        return next(filter(None, (_bodies(child, encoding) for child in choices)), [])
    shown = children[:1] + [child for child in children[1:] if not child.get_filename()]
    return [body for child in shown for body in _bodies(child, encoding)]


def _body(part: Message, encoding: str) -> str:
    content: Any = part.get_payload(decode=True) or b""
    charset = part.get_content_charset()
    if part.get_content_subtype() == "html":
        if not charset and (meta := _META_CHARSET.search(content)):
            charset = meta[1].decode()
        return _visible_text(_decode(content, charset, encoding))
    text = _decode(content, charset, encoding)
    if str(part.get_param("format")).lower() == "flowed":
        return _unflowed(text, delete_space=str(part.get_param("delsp")).lower() == "yes")
    return text


def _unflowed(text: str, delete_space: bool) -> str:
    """Join the lines that the sender's program has wrapped, which end with a space (RFC 3676)."""
    pieces: list[str] = []
    wrapped_at = None
    for line in text.replace("\r\n", "\n").split("\n"):
        unquoted = line.lstrip(">")
        depth, words = len(line) - len(unquoted), unquoted.removeprefix(" ")
        if depth != wrapped_at:
            pieces.append("\n" + ">" * depth + " " * bool(depth))
        wrapped_at = depth if words.endswith(" ") and words != "-- " else None
        pieces.append(words[:-1] if delete_space and wrapped_at is not None else words)
    return "".join(pieces)[1:]


def _visible_text(html: str) -> str:
    """Strip the markup here, since below a subject `--markup auto` would not take it for a page."""
    from textcat.markup.visible import visible_texts
    from textcat.options.text import TextOptions

    return visible_texts([html], TextOptions(markup="strip"))[0]


def _decode(content: bytes, charset: str | None, encoding: str) -> str:
    """Decode in the declared charset, or in `encoding` if none is known, and replace only the bad bytes."""
    text = content.decode(_codec(charset.strip().lower()) or encoding if charset else encoding, "replace")
    return text.encode(errors="replace").decode()  # UTF-7 can spell half a character


def _codec(charset: str) -> str | None:
    import webencodings

    known = webencodings.lookup(charset) if charset.isascii() else None
    if charset in _CODECS or known is None or known.name in ("replacement", "x-user-defined"):
        return _CODECS.get(charset)
    return _CODECS.get(known.name, known.codec_info.name)


def _read_mbox(stream: Stream, job: Job) -> Iterator[list[Document]]:
    held: list[bytes] = []
    number = size = 0

    def finish() -> Document:
        id, place = f"{job.prefix}{number}", f"{stream.name}, mail {number}"
        if size > limits.DOCUMENT_BYTES:
            error = limits.too_large(place, limits.DOCUMENT_BYTES, "remove its attachments")
            return Document(id, (), Rejected.by(error))
        raw = b"".join(held).lstrip()
        message = _ESCAPED_FROM.sub(rb"\1", raw) if b">From " in raw else raw
        return Document(
            id, *parse_mail(message, place, job.options), MailOrigin(message) if job.origins else None
        )

    for block in stream.blocks():
        batch = []
        pieces = _BOUNDARY.split(b"\n" + block)
        for index, piece in enumerate(pieces):
            if index:
                batch += [finish()] if number else []
                held, number, size = [], number + 1, 0
            piece += b"\n" if index < len(pieces) - 1 else b""
            if (size := size + len(piece)) <= limits.DOCUMENT_BYTES:
                held.append(piece if index else piece[1:])
        yield batch
    if number:
        yield [finish()]
