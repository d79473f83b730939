"""The text of PDF, Word, PowerPoint, OpenDocument and RTF files. Each library is imported when needed."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from typing import Any, NamedTuple

from textcat.data.document import Unreadable
from textcat.errors import InputError
from textcat.io import limits
from textcat.notices import plural

OFFICE_SUFFIXES = (".pdf", ".rtf", ".docx", ".docm", ".pptx", ".pptm", ".ppsx", ".odt", ".odp")
"""A file with one of these is an office document or unreadable. Its content says which format it has."""

ZIP = b"PK\x03\x04"
PDF_OR_RTF = (b"%PDF-", b"{\\rtf")
_OLE = b"\xd0\xcf\x11\xe0"
_OPEN_DOCUMENT = tuple(b"application/vnd.oasis.opendocument." + kind for kind in (b"text", b"presentation"))
_ENCRYPTED = "is encrypted; save a copy without the password"
_NEEDS_OCR = "a scan needs OCR first"
_STAMP_CHARACTERS = 40
"""A scanned page may have this little text: a page number, or the scanner's name."""
_WORD_PARTS = re.compile(r"(\.main|\.footnotes|\.endnotes|\.comments|\.header|\.footer|\.diagramData)\+xml$")
_SLIDE_PARTS = re.compile(r"(\.notesSlide|\.diagramData)\+xml$")
_UNSEEN_IN_ODF = (
    *("tracked-changes", "note-citation", "ruby-text", "binary-data", "page-number"),
    *("creator", "creator-initials", "date", "date-string", "title", "desc"),  # of notes and pictures
)
_PDFIUM_HYPHEN = "\ufffe"
"""PDFium puts this in place of a hyphen and the line end after it."""
_BROKEN_WORD = re.compile(r"-(?<=([^\W\d_])-)[ \t]?\n(?=([^\W\d_]))")

_RTF_PICTURE = re.compile(r"(?<=[ \n}])[0-9a-fA-F]{32}[0-9a-fA-F\r\n]{200,}")
"""Pictures and objects in hexadecimal, which striprtf would pass over one character at a time."""
_RTF_SPECIAL = re.compile(r"\\\\|(?:\\\*\s*)?\\([a-z]+)|[\x80-\xff]")
_RTF_REPLACEMENTS = {
    **dict.fromkeys(("shp", "shpgrp", "shpinst", "do"), r"\nop"),
    **dict.fromkeys(("shptxt", "dptxbxtext", "footnote", "annotation", "cell", "nestcell"), r"\line"),
    **{place + side: r"\line" for place in ("header", "footer") for side in ("", "l", "r", "f")},
    "fldinst": r"\fldtype",
}
"""striprtf leaves out text boxes, notes and headers, and adds the targets of links, under their own names."""


class _Unfit(Exception):
    """Why a file gives no text, as the rest of a sentence that starts with its name."""


class _TooLong(Exception):
    """A file's text, or the markup around it, is past the size limit."""


class PipedFile(NamedTuple):
    """The origin of an office document that came through a pipe."""

    content: bytes

    @property
    def suffix(self) -> bytes:
        suffixes: dict[object, bytes] = {
            _pdf: b".pdf",
            _word: b".docx",
            _powerpoint: b".pptx",
            _open_document: b".odt",
            _rtf: b".rtf",
        }
        with suppress(Exception):
            return suffixes[_reader(self.content, "")]
        return b""


def is_office(content: bytes) -> bool:
    """Return whether a file is an office document, whatever its name."""
    if not content.startswith(ZIP):
        return content.startswith(PDF_OR_RTF)
    with suppress(Exception), _archive(content) as archive:  # zipfile raises many kinds on bad bytes
        return _zip_reader(archive) is not None
    return False


def office_text(content: bytes, name: str) -> str:
    """Extract the text, or return `Unreadable` with the cause. Raises `InputError` past a size limit.

    PDFium is not thread-safe and may crash, so this runs in the processes of `textcat.io.read.extraction`.
    """
    try:
        pieces, size = [], 0
        for piece in _reader(content, name)(content):
            if (size := size + len(piece)) > limits.DOCUMENT_BYTES:
                raise _TooLong
            pieces.append(piece)
    except _TooLong:
        raise limits.too_large(f"the unpacked text of {name}", limits.DOCUMENT_BYTES) from None
    except _Unfit as cause:
        return Unreadable.because(f"{name} {cause}")
    except InputError, ImportError, MemoryError:
        raise
    except Exception as error:
        return Unreadable.because(f"{name} is damaged ({' '.join(str(error).split())[:120].rstrip('.')})")
    text = _whole_words("\n".join(pieces))
    return text if text.strip() else Unreadable.because(f"{name} holds no text; {_NEEDS_OCR}")


def _whole_words(text: str) -> str:
    """Join words that are hyphenated at a line's end. That of Anglo-Saxon stays, by its capital."""
    text = text.replace("\r\n", "\n").replace(_PDFIUM_HYPHEN, "-\n").replace("\xad\n", "").replace("\xad", "")
    return _BROKEN_WORD.sub(lambda match: "-" if match[1].islower() and match[2].isupper() else "", text)


def _reader(content: bytes, name: str) -> Callable[[bytes], Iterator[str]]:
    if content.startswith(_OLE):
        encrypted = "EncryptedPackage".encode("utf-16-le") in content
        raise _Unfit(
            _ENCRYPTED if encrypted else "is in an old binary format; save it as .docx, .pptx or PDF"
        )
    if content.startswith(ZIP):
        with _archive(content) as archive:
            _check_unpacked_size(archive, name)
            reader = _zip_reader(archive)
    elif content[:1024].lstrip().startswith(b"{\\rtf"):
        reader = _rtf
    else:
        reader = _pdf if b"%PDF-" in content[:1024] else None
    if reader is None:
        raise _Unfit("is damaged, or not what its name says" if content else "is empty")
    return reader


def _archive(content: bytes) -> Any:
    import zipfile

    return zipfile.ZipFile(io.BytesIO(content))


def _zip_reader(archive: Any) -> Callable[[bytes], Iterator[str]] | None:
    names = archive.namelist()
    if "mimetype" in names:
        with archive.open("mimetype") as member:
            return _open_document if member.read(100).startswith(_OPEN_DOCUMENT) else None
    if "ppt/presentation.xml" in names:
        return _powerpoint
    return _word if any(name.startswith("word/document") for name in names) else None


def _check_unpacked_size(archive: Any, name: str) -> None:
    members = archive.infolist()
    if sum(each.file_size for each in members if each.filename.endswith(".xml")) > limits.DOCUMENT_BYTES:
        raise _TooLong
    if sum(each.file_size for each in members) > limits.WHOLE_FILE_BYTES:
        raise limits.too_large(f"{name}, unpacked,", limits.WHOLE_FILE_BYTES)


def _pdf(content: bytes) -> Iterator[str]:
    import pypdfium2 as pdfium

    try:
        document = pdfium.PdfDocument(content)
    except pdfium.PdfiumError as error:
        locked = error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)
        raise _Unfit(_ENCRYPTED if locked else "is damaged or cut short") from None
    with closing(document):
        scans = 0
        for page in document:
            with closing(page):
                texts = [page.get_textpage().get_text_range(), *_annotations(page.raw, pdfium.raw)]
                yield from texts
                scans += sum(map(len, texts)) < _STAMP_CHARACTERS and _is_picture(page, pdfium.raw)
        if scans > len(document) / 2:
            raise _Unfit(f"holds no text on {scans:,} of its {plural(len(document), 'page')}; {_NEEDS_OCR}")


def _is_picture(page: Any, pdfium: Any) -> bool:
    """Return whether images cover most of a PDF page."""
    boxes = [image.get_bounds() for image in page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE], max_depth=1)]
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(covered > page.get_width() * page.get_height() / 2)


def _annotations(page: Any, pdfium: Any) -> Iterator[str]:
    """Yield a PDF page's text boxes, notes and filled-in form fields."""
    import ctypes

    keys = {pdfium.FPDF_ANNOT_FREETEXT: b"Contents", pdfium.FPDF_ANNOT_TEXT: b"Contents"}
    keys[pdfium.FPDF_ANNOT_WIDGET] = b"V"
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium.FPDFPage_GetAnnot(page, index)
        key = keys.get(pdfium.FPDFAnnot_GetSubtype(annotation))
        if key and pdfium.FPDFAnnot_GetValueType(annotation, key) == pdfium.FPDF_OBJECT_STRING:
            size = pdfium.FPDFAnnot_GetStringValue(annotation, key, None, 0)
            value = (ctypes.c_ushort * (size // 2))()
            pdfium.FPDFAnnot_GetStringValue(annotation, key, value, size)
            yield bytes(value)[:-2].decode("utf-16-le", "replace")
        pdfium.FPDFPage_CloseAnnot(annotation)


def _word(content: bytes) -> Iterator[str]:
    from docx.package import Package

    for part in Package.open(io.BytesIO(content)).iter_parts():
        if _WORD_PARTS.search(part.content_type):
            yield from _open_xml_paragraphs(part.blob)


def _powerpoint(content: bytes) -> Iterator[str]:
    from pptx.package import Package

    deck: Any = Package.open(io.BytesIO(content)).main_document_part
    for slide in deck.presentation.slides:
        yield from _open_xml_paragraphs(slide.part.blob)
        for link in slide.part.rels.values():
            if not link.is_external and _SLIDE_PARTS.search(link.target_part.content_type):
                yield from _open_xml_paragraphs(link.target_part.blob)


def _open_xml_paragraphs(xml: bytes) -> list[str]:
    """Word stores each text box a second time as a `Fallback`, and moved text at its old place too."""
    marks = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "softHyphen": "\xad"}
    return _paragraphs(xml, ("Fallback", "moveFrom", "pPr", "rt", "fld"), marks, holders=("t", *marks))


def _open_document(content: bytes) -> Iterator[str]:
    from odfdo import Container

    container: Any = Container(io.BytesIO(content))
    if b"encryption-data" in container.get_part("META-INF/manifest.xml"):
        raise _Unfit(_ENCRYPTED)
    slides = "presentation" in container.mimetype  # their styles hold only the template's prompts
    for part in ("content.xml",) if slides else ("content.xml", "styles.xml"):
        if part in container.parts:
            yield from _paragraphs(
                container.get_part(part), _UNSEEN_IN_ODF, {"s": " ", "tab": "\t", "line-break": "\n"}
            )


def _paragraphs(
    xml: bytes, unseen: tuple[str, ...], marks: dict[str, str], holders: tuple[str, ...] = ()
) -> list[str]:
    """Return the text of every paragraph. The libraries' own lists miss those in text boxes and notes.

    `unseen` elements are left out, and `marks` stand for a character. If `holders` are given, only they hold
    text. A paragraph inside another comes after it, so that a text box never splits a word.
    """
    from lxml import etree

    root = etree.fromstring(
        xml, etree.XMLParser(resolve_entities=False, huge_tree=True, remove_comments=True)
    )
    etree.strip_elements(root, *(f"{{*}}{name}" for name in unseen), with_tail=False)
    for name, character in marks.items():
        for element in root.iter(f"{{*}}{name}"):
            element.text = character
    tags, texts = [f"{{*}}{name}" for name in holders], []
    for paragraph in reversed(list(root.iter("{*}p", "{*}h"))):
        texts.append("".join(paragraph.itertext(*tags, with_tail=not tags)))
        paragraph.clear(keep_tail=True)
    return [text for text in reversed(texts) if text]


def _rtf(content: bytes) -> Iterator[str]:
    from striprtf.striprtf import remove_pict_groups, rtf_to_text

    def replace(match: re.Match[str]) -> str:
        if match[0] >= "\x80":  # a bare byte is in the document's code page, as an escaped one is
            return f"\\'{ord(match[0]):02x}"
        return _RTF_REPLACEMENTS.get(match[1], match[0])

    source = content.decode("latin-1")
    if not source.rstrip("\0\x1a \t\r\n").endswith("}"):
        raise _Unfit("is damaged or cut short")
    source = _RTF_PICTURE.sub("", remove_pict_groups(source))
    if len(source) > limits.DOCUMENT_BYTES:
        raise _TooLong
    text = rtf_to_text(_RTF_SPECIAL.sub(replace, source), errors="replace")
    yield text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # an emoji is two escapes
