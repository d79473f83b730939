"""Input without columns: one document a file, one a line, or fastText's labelled lines."""

import os
import re
from collections.abc import Iterator
from itertools import repeat

from textcat.data.document import Document, Labels
from textcat.io import limits
from textcat.io.read.extraction import OfficeFile, read_whole
from textcat.io.read.office import PipedFile
from textcat.io.read.source import FileOrigin, Job, LineOrigin, Part, documents
from textcat.io.read.stream import BOM, Stream, decode, undecodable
from textcat.options.reading import ReadOptions

FASTTEXT_LABEL = "__label__"

_LABEL = re.compile(rf"{FASTTEXT_LABEL}(?<!\S{FASTTEXT_LABEL})(\S+)\s*")
_SIGNATURES = (b"%PDF-", b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"PK\x03\x04")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1a]")
_WIDE_BOMS = (b"\xff\xfe", b"\xfe\xff")


def is_binary(content: bytes, encoding: str) -> bool:
    """Return whether a file is no text. UTF-16 with a BOM is left to the decoder, which names --encoding."""
    if content.startswith(_SIGNATURES):
        return True
    return (
        content.find(0, 0, 1024) >= 0
        and len(_CONTROL.findall(content, 0, 1024)) > 1
        and not content.startswith(_WIDE_BOMS)
        and not encoding.startswith(("utf-16", "utf-32"))
    )


def file_text(content: bytes, name: str, options: ReadOptions) -> str:
    encoding = "utf-8" if content.startswith(BOM) else options.encoding
    try:
        return content.removeprefix(BOM).decode(encoding, options.encoding_errors)
    except UnicodeDecodeError as error:
        raise undecodable(error, name, 1, encoding) from None


def read_office(stream: Stream, job: Job) -> Part:
    """Read a PDF or office file as one document, whose text `extract` fills in."""

    def batches() -> Iterator[list[Document]]:
        origin: FileOrigin | PipedFile | None = file_origin(stream)
        source: str | bytes = os.path.realpath(stream.path)  # /dev/stdin is another file to a worker
        if origin is None or not os.path.isfile(source):
            origin = PipedFile(source := read_whole(stream))
        yield [
            Document(file_id(stream), (), OfficeFile.at(source, stream.name), origin if job.origins else None)
        ]

    return Part(batches(), total=1)


def read_document(stream: Stream, job: Job) -> Part:
    """Read as one document the whole stream, which `as_text` has prepared."""

    def batches() -> Iterator[list[Document]]:
        text = decode(stream.read(limits.DOCUMENT_BYTES), stream.name)
        yield [Document(file_id(stream), (), text, file_origin(stream) if job.origins else None)]

    return Part(batches(), total=1)


def file_id(stream: Stream) -> str:
    return "1" if stream.live or stream.path == "-" else stream.name


def file_origin(stream: Stream) -> FileOrigin | None:
    path = os.fsencode(stream.path)
    return None if stream.live or stream.path == "-" else FileOrigin(path, os.path.basename(path))


def read_lines(stream: Stream, job: Job) -> Part:
    """Read every line as a document, a blank one too, so that ids are line numbers."""

    def batches() -> Iterator[list[Document]]:
        for first, lines in split_lines(stream):
            origins = map(LineOrigin, lines) if job.origins else None
            yield documents(job.numbers(first - 1, len(lines)), repeat(()), lines, origins)

    return Part(batches())


def read_fasttext(stream: Stream, job: Job) -> Part:
    """Read fastText's labelled lines. Ids are line numbers; a blank line is no document."""

    def batches() -> Iterator[list[Document]]:
        for first, lines in split_lines(stream):
            yield [
                Document(
                    f"{job.prefix}{number}", *_take_labels(line), LineOrigin(line) if job.origins else None
                )
                for number, line in enumerate(lines, first)
                if line.strip()
            ]

    return Part(batches(), labelled=FASTTEXT_LABEL.encode() in stream.first_line())


def split_lines(stream: Stream) -> Iterator[tuple[int, list[str]]]:
    for first, text in stream.texts():
        lines = text.removesuffix("\n").split("\n")
        yield first, [line.rstrip("\r") for line in lines] if "\r" in text else lines


def _take_labels(line: str) -> tuple[Labels, str]:
    pieces = _LABEL.split(line)
    return tuple(dict.fromkeys(pieces[1::2])), "".join(pieces[::2]).strip()
