"""The text that a reader would see: `--markup` and `--select`.

The parser is loaded only for documents that need it.
"""

import re
from functools import cache

from textcat.markup.elements import FLAG_ATTRIBUTES, INLINE, WELL_KNOWN
from textcat.options.text import TextOptions

_START = re.compile(r"[\s\ufeff]*+<(?:(!doctype\s|\?xml|!--)|([^\W\d][\w:.-]*+)(?:\s[^<>]*+)?/?>)", re.I)
_ENTITY = re.compile(r"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});")


def visible_texts(texts: list[str], options: TextOptions) -> list[str]:
    if options.markup == "keep":
        return texts
    if options.markup == "strip" or options.select is not None:
        return [_parse(text, options.select) for text in texts]
    return [_auto(text) if "<" in text or "&" in text else text for text in texts]


def _auto(text: str) -> str:
    if text[0].isalnum() or not _starts_as_markup(text):
        return _clean_prose(text)
    return _parse(text, None)


def _starts_as_markup(text: str) -> bool:
    """Whether it opens with a declaration, a page's frame, or an element that it also closes."""
    start = _START.match(text)
    if not start:
        return False
    name = (start[2] or "").lower()
    if start[1] or name in ("html", "head", "body", "meta"):
        return True
    return name not in INLINE and f"</{start[2]}>" in text


def _parse(text: str, select: str | None) -> str:
    from textcat.markup.tree import is_xml, tree_text

    if is_xml(text):  # feeds and exports carry escaped HTML as their text
        return _clean_prose(tree_text(text, select, xml=True))
    return tree_text(text, select, xml=False)


def _clean_prose(text: str) -> str:
    """Replace complete, well-known tags and entities, and leave `a<b` and `<user@host>` alone."""
    first = text.find("<")
    if first >= 0 and _known_tag().search(text, first, text.find(">", text.rfind("<")) + 1 or len(text)):
        text = _known_tag().sub(" ", text)
    return _ENTITY.sub(_character, text) if "&" in text else text


@cache
def _known_tag() -> re.Pattern[str]:
    """No part of it runs past the next "<", so the time is linear."""
    value = r"""\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s<>]++)"""
    first = rf"\s++(?:[\w:-]++{value}|(?:{'|'.join(FLAG_ATTRIBUTES)})\b)"
    attributes = rf"(?:{first}(?:\s*+[\w:-]++(?:{value})?+)*+)?+\s*+"
    code = rf"(script|style){attributes}>[^<]*+</\1>"
    tag = rf"/?(?:{'|'.join(sorted(WELL_KNOWN))}){attributes}/?>"
    return re.compile(rf"<(?=/?[a-z0-9]++[\s/>])(?:{code}|{tag})", re.I | re.A)


def _character(entity: re.Match[str]) -> str:
    import html.entities

    name = entity[0][1:]
    return html.unescape(entity[0]) if name[0] == "#" else html.entities.html5.get(name, entity[0])
