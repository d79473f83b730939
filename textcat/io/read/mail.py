"""Mail: the subject and the decoded body, by the standard library's parser."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any

from textcat.data.document import BATCH_BYTES, Document
from textcat.errors import InputError
from textcat.io import limits
from textcat.io.read.plain import file_id, file_origin
from textcat.io.read.source import Job, MailOrigin, Part
from textcat.io.read.stream import BOM, Stream
from textcat.notices import log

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
_REALLY_SENT = {
    **dict.fromkeys(("iso8859-1", "cp1252"), ("utf-8", "cp1252", "latin-1")),
    **dict.fromkeys(("gb2312", "gbk"), ("gb18030",)),
    "euc_kr": ("cp949",),
    "shift_jis": ("cp932",),
}
"""Mail programs declare these charsets and send a wider one."""


class _TooDeep(Exception):
    pass


def starts_as_mail(content: bytes) -> bool:
    """Whether the first line is one that a mail server or program writes."""
    return _DELIVERED.match(content) is not None


def read_mail(stream: Stream, job: Job) -> Part:
    """An mbox, or one message."""
    if ENVELOPE.match(stream.first_line() + b"\n") and not stream.path.lower().endswith(".eml"):
        return Part(_read_mbox(stream, job))
    if not stream.peek(1):
        return Part([], blank=True)
    return Part(_read_message(stream, job), total=1)


def _read_message(stream: Stream, job: Job) -> Iterator[list[Document]]:
    content = stream.read(limits.DOCUMENT_BYTES, "remove its attachments")
    origin = (file_origin(stream) or MailOrigin(content)) if job.origins else None
    text = mail_text(content, stream.name, job.options.encoding)
    yield [Document(file_id(stream), (), text, origin)]


def holds_several(stream: Stream) -> bool:
    """Whether a file is an mbox, though its name does not say so."""
    if not ENVELOPE.match(stream.first_line() + b"\n"):
        return False
    start = stream.peek(BATCH_BYTES)
    return len(start) >= BATCH_BYTES or bool(_BOUNDARY.search(start.lstrip()))


def mail_text(content: bytes, place: str, encoding: str) -> str:
    """Never fails: `encoding` stands in for a missing or wrong charset, and what fits neither is lost."""
    from email.parser import BytesParser

    content = content.removeprefix(BOM).lstrip()
    try:
        message = BytesParser(_shallow_message()).parsebytes(content)
        return "\n".join([_subject(message, encoding), *_bodies(message, encoding)])
    except (_TooDeep, RecursionError):
        cause = f"has parts nested deeper than {limits.MAIL_DEPTH} levels"
    except InputError:
        cause = "has HTML that is past the limits for markup"
    except (ValueError, LookupError, TypeError, AttributeError):  # what the parser raises on odd headers
        cause = "has headers that cannot be parsed"
    log.warning(f"{place} {cause}; it is read as plain text")
    return content.decode(encoding, "replace")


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


def _subject(message: "Message", encoding: str) -> str:
    from email.errors import HeaderParseError
    from email.header import decode_header

    raw = next((value for name, value in message.raw_items() if name.lower() == "subject"), "")
    subject = " ".join(_decode(raw.encode("ascii", "surrogateescape"), "ascii", encoding).split())
    with suppress(HeaderParseError):
        return "".join(
            piece if isinstance(piece, str) else _decode(piece, charset or "raw-unicode-escape", encoding)
            for piece, charset in decode_header(subject)
        )
    return subject


def _bodies(part: "Message", encoding: str) -> list[str]:
    payload: Any = part.get_payload() if part.is_multipart() else None
    if payload is not None:
        if part.get_content_subtype() != "alternative":
            return [body for child in payload for body in _bodies(child, encoding)]
        choices = sorted(payload, key=lambda child: child.get_content_type() != "text/plain")
        return next(filter(None, (_bodies(child, encoding) for child in choices)), [])
    readable = part.get_content_maintype() in ("text", "multipart")  # the latter has lost its boundary
    if not readable or part.get_content_disposition() == "attachment":
        return []
    content: Any = part.get_payload(decode=True)
    text = _decode(content or b"", part.get_content_charset() or "ascii", encoding)
    if part.get_content_subtype() == "html":
        text = _visible_text(text)
    return [text] if text.strip() else []


def _visible_text(html: str) -> str:
    """Below a subject, HTML no longer starts the document, so `--markup auto` would not parse it."""
    from textcat.markup.visible import visible_texts
    from textcat.options.text import TextOptions

    return visible_texts([html], TextOptions(markup="strip"))[0]


def _decode(content: bytes, charset: str, encoding: str) -> str:
    try:
        name = codecs.lookup(charset).name
        text = _first_that_fits(content, _REALLY_SENT.get(name, (name,)))
    except (ValueError, LookupError):
        text = content.decode(encoding, "replace")
    return text.encode(errors="replace").decode()  # UTF-7 can spell half a character


def _first_that_fits(content: bytes, charsets: tuple[str, ...]) -> str:
    for charset in charsets[:-1]:
        with suppress(UnicodeDecodeError):
            return content.decode(charset)
    return content.decode(charsets[-1])


def _read_mbox(stream: Stream, job: Job) -> Iterator[list[Document]]:
    held: list[bytes] = []
    number = size = 0

    def finish() -> Document:
        raw = b"".join(held).lstrip()
        message = _ESCAPED_FROM.sub(rb"\1", raw) if b">From " in raw else raw
        text = mail_text(message, f"{stream.name}, mail {number}", job.options.encoding)
        return Document(f"{job.prefix}{number}", (), text, MailOrigin(message) if job.origins else None)

    for block in stream.blocks():
        batch = []
        pieces = _BOUNDARY.split(b"\n" + block)
        for index, piece in enumerate(pieces):
            if index:
                batch += [finish()] if number else []
                held, number, size = [], number + 1, 0
            piece += b"\n" if index < len(pieces) - 1 else b""
            if size <= limits.DOCUMENT_BYTES < size + len(piece):
                log.warning(f"{stream.name}, mail {number} is past the size limit; only its start is read")
            if (size := size + len(piece)) <= limits.DOCUMENT_BYTES:
                held.append(piece if index else piece[1:])
        yield batch
    if number:
        yield [finish()]
