"""Bytes from a file or a pipe: decompressed, looked at ahead of time, and cut at line ends."""

import codecs
import fcntl
import io
import os
import re
import stat
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib import import_module
from itertools import chain
from typing import Any, BinaryIO

from textcat.data.document import BATCH_BYTES
from textcat.errors import InputError
from textcat.io import limits
from textcat.io.formats.failure import refuse_failed
from textcat.options.reading import ReadOptions

COMPRESSORS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
BOM = codecs.BOM_UTF8
_COMPRESSED = re.compile(rb"(?P<gzip>\x1f\x8b)|(?P<bz2>BZh[1-9]1AY&SY)|(?P<lzma>\xfd7zXZ\0)")
_STEP = 1 << 16


class Stream:
    """One input, read once. After `as_text`, its bytes are meant to be UTF-8 with LF or CRLF line ends."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.name = display_name(path)
        self.live = is_live(path)
        self.bom = False
        self.unfinished = False
        """Its last line, now reached, has no line end."""
        self._head, self._rest = b"", _read_chunks(path)
        magic = _COMPRESSED.match(self.peek(16, or_line=True))
        self._compressor = magic.lastgroup if magic else COMPRESSORS.get(os.path.splitext(path)[1].lower())
        if self._compressor:
            self._rest = _decompress(self.chunks(), self._compressor, self.name)

    def peek(self, size: int, *, or_line: bool = False) -> bytes:
        """Read ahead to `size` bytes, the end or, with `or_line`, a line end, and return all that is held."""
        pieces, held = [self._head], len(self._head)
        while held < size and not (or_line and b"\n" in pieces[-1]) and (chunk := next(self._rest, b"")):
            pieces.append(chunk)
            held += len(chunk)
        self._head = b"".join(filter(None, pieces))
        return self._head

    def first_line(self) -> bytes:
        """Peek at the first line that is not blank. A pipe is not asked for more after a blank one."""
        head = self.peek(limits.DOCUMENT_BYTES, or_line=True).removeprefix(BOM)
        return io.BytesIO(head.lstrip()).readline().rstrip(b"\r\n")

    def as_text(self, options: ReadOptions) -> None:
        """Treat the bytes as text from here on: recode them, and refuse the output of a failed stage."""
        self._rest = refuse_failed(self.chunks(), self.name)
        self._drop_bom()
        encoding = "utf-8" if self.bom else options.encoding
        if (encoding, options.encoding_errors) != ("utf-8", "strict"):
            self._rest = _recode(self.chunks(), encoding, options.encoding_errors, self.name)
            self._drop_bom()
        start = self.peek(limits.SAMPLE_BYTES, or_line=True)[: limits.SAMPLE_BYTES]
        if b"\n" not in start and b"\r" in start[:-1]:
            self._rest = (chunk.replace(b"\r", b"\n") for chunk in self.chunks())

    def chunks(self) -> Iterator[bytes]:
        head, self._head = self._head, b""
        return filter(None, chain([head], self._rest))

    def blocks(self) -> Iterator[bytes]:
        """Yield whole lines, as many as have arrived. Only the last block may lack a line end."""
        pieces: list[Any] = []
        held = 0
        for chunk in self.chunks():
            cut = chunk.rfind(b"\n") + 1
            if held + (chunk.find(b"\n") if cut else len(chunk)) > limits.DOCUMENT_BYTES:
                raise limits.too_large(f"a line of {self.name}", limits.DOCUMENT_BYTES)
            if cut:
                yield _without_boms(b"".join([*pieces, memoryview(chunk)[:cut]]))
                pieces, held = [], 0
            pieces.append(chunk[cut:])
            held += len(chunk) - cut
        if held and (last := b"".join(pieces).removesuffix(b"\x1a")):  # DOS ends files with Ctrl-Z
            self.unfinished = True
            yield _without_boms(last)

    def texts(self) -> Iterator[tuple[int, str]]:
        """Yield decoded blocks, each with the number of its first line."""
        line = 1
        for block in self.blocks():
            yield line, decode(block, self.name, line)
            line += len(block) - len(block.replace(b"\n", b""))  # several times as fast as count()

    def read(self, limit: int, advice: str = "cut it up, or give --format lines") -> bytes:
        content = io.BytesIO()
        for chunk in self.chunks():
            if content.tell() + len(chunk) > limit:
                raise limits.too_large(self.name, limit, advice)
            content.write(chunk)
        return content.getvalue()

    def seekable(self) -> BinaryIO:
        """Open the content as a real file, for formats that keep their index at the end."""
        try:
            if self.path != "-" and not self.live and not self._compressor:
                return open(self.path, "rb")
            import tempfile

            spool = tempfile.TemporaryFile()  # noqa: SIM115
            spool.writelines(self.chunks())
            spool.seek(0)
        except OSError as error:
            raise InputError(f"cannot hold {self.name} in a temporary file: {error.strerror}") from None
        return spool

    def _drop_bom(self) -> None:
        if self.peek(len(BOM), or_line=True).startswith(BOM):
            self.bom, self._head = True, self._head[len(BOM) :]


def display_name(path: str | bytes) -> str:
    """Return a path as text that any output can hold, whatever the locale and however odd its bytes."""
    return "standard input" if path == "-" else os.fsencode(path).decode("utf-8", "backslashreplace")


def is_live(path: str) -> bool:
    try:
        return not stat.S_ISREG(os.stat(0 if path == "-" else path).st_mode)
    except OSError as error:
        raise unreadable(path, error) from None


def unreadable(path: str | bytes, error: OSError) -> InputError:
    return InputError(f"cannot read {display_name(path)}: {error.strerror or error}")


def decode(content: bytes, name: str, line: int = 1) -> str:
    try:
        return content.decode()
    except UnicodeDecodeError as error:
        raise undecodable(error, name, line, "utf-8") from None


def undecodable(error: UnicodeDecodeError, name: str, line: int, encoding: str) -> InputError:
    line += error.object.count(b"\n", 0, error.start)
    return InputError(
        f"{name}, line {line}: byte 0x{error.object[error.start]:02x} is not {encoding}; give the right "
        "--encoding (such as cp1252, latin-1 or utf-16), or --encoding-errors replace"
    )


def _without_boms(block: bytes) -> bytes:
    """Remove the byte order marks of files that were joined by `cat`."""
    return block.removeprefix(BOM).replace(b"\n" + BOM, b"\n") if BOM[0] in block else block


def _read_chunks(path: str) -> Iterator[bytes]:
    # Not sys.stdin: a thread that is blocked in it at exit holds its lock, and the interpreter aborts.
    try:
        with io.FileIO(0 if path == "-" else path, closefd=path != "-") as file:
            with suppress(OSError, AttributeError):
                fcntl.fcntl(file, fcntl.F_SETPIPE_SZ, BATCH_BYTES)
            while (chunk := file.read(BATCH_BYTES)) != b"":
                if chunk is None:  # whoever opened the pipe made it non-blocking
                    import_module("select").select([file], [], [])
                else:
                    yield chunk
    except OSError as error:
        raise unreadable(path, error) from None


def _decompress(chunks: Iterator[bytes], compressor: str, name: str) -> Iterator[bytes]:
    """Decompress to pieces of about `BATCH_BYTES`, and refuse whatever is damaged."""
    import zlib

    module = import_module(compressor)
    new = getattr(
        module, f"{compressor.upper()}Decompressor", lambda: zlib.decompressobj(16 + zlib.MAX_WBITS)
    )
    held = bytearray()
    try:
        for piece in _streams(chunks, new):
            held += piece
            if len(held) >= BATCH_BYTES:
                yield bytes(held)
                held.clear()
    except (OSError, EOFError, zlib.error, getattr(module, "LZMAError", OSError)) as error:
        raise InputError(f"{name} is cut short or damaged, and cannot be decompressed: {error}") from None
    if held:
        yield bytes(held)


def _streams(chunks: Iterator[bytes], new_decompressor: Callable[[], Any]) -> Iterator[bytes]:
    """Decompress streams that follow each other, with or without zero bytes between them.

    `lzma.open` and `bz2.open` take padding or a damaged later stream for the end of the file.
    """
    decompressor = new_decompressor()
    for data in (chunk[n : n + _STEP] for chunk in chunks for n in range(0, len(chunk), _STEP)):
        while True:
            if decompressor.eof:
                if not (data := data.lstrip(b"\0")):
                    break
                decompressor = new_decompressor()
            yield (piece := decompressor.decompress(data, _STEP))
            if decompressor.eof:
                data = decompressor.unused_data
            elif not (data := getattr(decompressor, "unconsumed_tail", b"")) and len(piece) < _STEP:
                break
    if not decompressor.eof:
        raise EOFError("it ends in the middle")


def _recode(chunks: Iterator[bytes], encoding: str, errors: str, name: str) -> Iterator[bytes]:
    decoder, line = codecs.getincrementaldecoder(encoding)(errors), 1
    for chunk in chain(chunks, [b""]):
        try:
            text = decoder.decode(chunk, final=not chunk)
        except UnicodeDecodeError as error:
            raise undecodable(error, name, line, encoding) from None
        except UnicodeError as error:
            raise InputError(f"{name}: {error}; give another --encoding, such as utf-16-le") from None
        line += text.count("\n")
        if text:
            yield text.encode()
