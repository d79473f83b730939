"""Office documents for the tests, made from lines of text."""

import io
import zipfile
import zlib

import docx
import odfdo
import pptx


def pdf(*pages, annotations=b"", trailer=b"", picture=(0, 0)):
    """A PDF of pages, each a list of lines in Helvetica over a `picture` of that size."""
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"",
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    ]
    for lines in pages:
        shown = b"".join(b"<%s>'" % line.encode("cp1252").hex().encode() for line in lines)
        image = b"q %d 0 0 %d 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 ID x EI Q " % picture if any(picture) else b""
        stream = zlib.compress(image + b"BT /F 9 Tf 11 TL 30 800 Td %s ET" % shown)
        objects.append(b"<</Length %d/Filter/FlateDecode>>stream\n%s\nendstream" % (len(stream), stream))
        objects.append(
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>"
            b"/Contents %d 0 R/Annots[%s]>>" % (len(objects), annotations)
        )
    kids = b" ".join(b"%d 0 R" % n for n in range(5, len(objects) + 1, 2))
    objects[1] = b"<</Type/Pages/Count %d/Kids[%s]>>" % (len(pages), kids)
    body, index = b"%PDF-1.4\n", b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1)
    for number, content in enumerate(objects, 1):
        index += b"%010d 00000 n \n" % len(body)
        body += b"%d 0 obj\n%s\nendobj\n" % (number, content)
    end = b"trailer\n<</Size %d/Root 1 0 R%s>>\nstartxref\n%d\n%%%%EOF\n" % (
        len(objects) + 1,
        trailer,
        len(body),
    )
    return body + index + end


def locked_pdf():
    keys = b"/O<%s>/U<%s>" % (b"11" * 32, b"22" * 32)
    return pdf(["secret"], trailer=b"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4%s>>" % keys)


def saved(document):
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def word(lines):
    document = docx.Document()
    for line in lines:
        document.add_paragraph(line)
    return saved(document)


def slides(lines):
    deck = pptx.Presentation()
    for line in lines:
        deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_textbox(0, 0, 9, 9).text = line
    return saved(deck)


def open_document(lines):
    document = odfdo.Document("text")
    document.body.clear()
    for line in lines:
        document.body.append(odfdo.Paragraph(line))
    return saved(document)


def rtf(lines):
    escaped = "".join(c if c.isascii() else f"\\u{ord(c)}?" for c in "\\par ".join(lines))
    return rb"{\rtf1\ansi{\fonttbl\f0\fswiss Helvetica;}\f0 %s}" % escaped.encode()


WRITERS = {"pdf": pdf, "docx": word, "pptx": slides, "odt": open_document, "rtf": rtf}


def edited(package, member, old, new):
    """A zip package with one replacement in one of its members."""
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(package)) as source, zipfile.ZipFile(file, "w") as target:
        assert old.encode() in source.read(member)
        for info in source.infolist():
            content = source.read(info)
            target.writestr(
                info, content.replace(old.encode(), new.encode(), 1) if info.filename == member else content
            )
    return file.getvalue()
