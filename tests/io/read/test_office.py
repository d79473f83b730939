"""The text of each office format, extracted in this process."""

import docx
import odfdo
import pptx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from office_files import WRITERS, edited, locked_pdf, open_document, pdf, saved, word

from textcat.data.document import Unreadable
from textcat.errors import InputError
from textcat.io import limits
from textcat.io.read.office import is_office, office_text

SAMPLES = {
    format: write(["Café invoice", "the re-", "fund of Anglo-", "Saxon well-known"])
    for format, write in WRITERS.items()
}


def words(content):
    return office_text(content, "file").split()


@pytest.mark.parametrize("format", WRITERS)
def test_every_format_gives_its_words_whole(format):
    assert is_office(SAMPLES[format])
    assert " ".join(words(SAMPLES[format])) == "Café invoice the refund of Anglo-Saxon well-known"


def test_pdf_pages_notes_and_form_fields():
    notes = b"<</Subtype/FreeText/Contents(boxed)>><</Subtype/Widget/FT/Tx/V(typed)>>"
    others = b"<</Subtype/Widget/FT/Btn/V/Off>><</Subtype/Link/Contents(target)>>"
    assert words(pdf(["one"], annotations=notes + others)) == ["one", "boxed", "typed"]
    assert words(pdf(["a hyphen-"], ["ated word"], [], ["end"])) == ["a", "hyphenated", "word", "end"]


def test_a_pdf_that_is_mostly_a_scan_is_unreadable():
    cover, stamp = ["Please find the signed contract on the next pages"], ["Scanned with my phone"]
    scan = office_text(pdf(cover, stamp, [], picture=(595, 842)), "file")
    assert scan.cause == "file holds no text on 2 of its 3 pages; a scan needs OCR first"
    assert words(pdf(cover, [], picture=(595, 842))) == cover[0].split()
    assert words(pdf(stamp, picture=(300, 300))) == stamp[0].split()


def test_open_document_slides_have_no_template_text():
    deck = odfdo.Document("presentation")
    for holder, text in (deck.body.get_draw_page(), "mine"), (deck.styles.master_pages[0], "Click to edit"):
        holder.append(odfdo.Frame.text_frame(text))
    assert words(saved(deck)) == ["mine"]


def test_word_tables_text_boxes_headers_and_tracked_changes():
    document = docx.Document()
    document.add_paragraph("HERE")
    document.add_table(1, 2).rows[0].cells[0].text = "left"
    document.tables[0].cell(0, 1).text = "right\tcell"
    document.sections[0].header.paragraphs[0].text = "header"
    box = "<w:txbxContent><w:p><w:r><w:t>boxed</w:t></w:r></w:p></w:txbxContent>"
    runs = (
        f"<w:t>in</w:t><mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
        "</mc:AlternateContent><w:softHyphen/><w:t>voice</w:t><w:br/><w:instrText>PAGE</w:instrText></w:r>"
        "<w:del><w:r><w:delText>deleted</w:delText></w:r></w:del><w:ins><w:r><w:t>added</w:t></w:r></w:ins><w:r>"
    )
    content = edited(saved(document), "word/document.xml", "<w:t>HERE</w:t>", runs)
    assert words(content) == ["invoice", "added", "boxed", "left", "right", "cell", "header"]


def test_slides_with_tables_groups_and_notes_but_no_template_text():
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text = "title"
    slide.shapes.add_table(1, 1, 0, 0, 9, 9).table.cell(0, 0).text = "cell"
    slide.shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text = "grouped\vbox"
    slide.notes_slide.notes_text_frame.text = "note"
    assert words(saved(deck)) == ["title", "cell", "grouped", "box", "note"]


def test_open_document_tables_frames_and_notes():
    body = (
        "in<text:span>voice</text:span><text:note><text:note-citation>1</text:note-citation><text:note-body>"
        "<text:p>note</text:p></text:note-body></text:note><text:s/>due<draw:frame><draw:text-box><text:p>boxed"
        "</text:p></draw:text-box></draw:frame></text:p><table:table><table:table-row><table:table-cell>"
        "<text:h>cell</text:h></table:table-cell></table:table-row></table:table><text:tracked-changes>"
        "<text:p>deleted</text:p></text:tracked-changes><text:p>"
    )
    content = edited(open_document(["HERE"]), "content.xml", "HERE", body)
    assert words(content) == ["invoice", "due", "note", "boxed", "cell"]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (rb"\ansicpg1252{\colortbl;\red255\green255\blue255;}\pard\fs24 caf\'e9 invoice", "café invoice"),
        (rb"\ansicpg1251 \'ec\'e8" + b"\xf0", "мир"),
        (rb"\u-10179?\u-8704? C:\\footnote", "😀 C:\\footnote"),
        (rb"\trowd\intbl left\cell right\cell\row due{\*\footnote\pard note}", "left right due note"),
        (rb"a{\shp{\*\shpinst{\sp{\sn fill}{\sv 1}}{\shptxt boxed\par}}{\shprslt boxed}}b", "a boxed b"),
        (rb"a {\pict\pngblip\picw9 " + b"0f" * 64 + b"\r\n" + b"a1" * 999 + b"} b", "a b"),
        (rb'{\field{\*\fldinst{HYPERLINK "target"}}{\fldrslt{\ul link}}}', "link"),
    ],
)
def test_rtf(source, expected):
    assert words(rb"{\rtf1\ansi " + source + b"}") == expected.split()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        *((content[: len(content) // 2], "is damaged") for content in SAMPLES.values()),
        (b"", "is empty"),
        (b"<html>Not found</html>", "not what its name says"),
        (pdf([], []), "holds no text"),
        (word([" "]), "holds no text"),
        (locked_pdf(), "is encrypted"),
        (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "is encrypted"),
        (
            edited(
                SAMPLES["odt"], "META-INF/manifest.xml", "<manifest:file", "<encryption-data/><manifest:file"
            ),
            "is encrypted",
        ),
        (b"\xd0\xcf\x11\xe0WordDocument", "old binary format"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_document_has_its_cause(content, cause):
    text = office_text(content, "file")
    assert isinstance(text, Unreadable) and cause in text.cause


@given(format=st.sampled_from(list(SAMPLES)), place=st.floats(0, 1), noise=st.binary(max_size=8))
def test_damage_gives_text_or_a_cause(format, place, noise):
    cut = int(place * len(content := SAMPLES[format]))
    text = office_text(content[:cut] + noise + content[cut + 4 :], "file")
    assert text.strip().encode() or text.cause.startswith("file ")


@pytest.mark.parametrize("format", WRITERS)
def test_the_size_limit_holds_once_unpacked(format, monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", 20)
    with pytest.raises(InputError, match="text of file is larger than the limit"):
        office_text(SAMPLES[format], "file")
