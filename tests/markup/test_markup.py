from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textcat.errors import InputError, UsageError
from textcat.markup.tree import DEEPEST
from textcat.markup.visible import visible_texts
from textcat.options.text import TextOptions

SGML = """<!DOCTYPE news SYSTEM "news.dtd">
<STORY ID="1"><TOPICS><D>cocoa</D></TOPICS><TITLE>Rain</TITLE><BODY>Showers at &lt;ACME> farms</BODY></STORY>
<STORY ID="2"><TOPICS><D>grain</D></TOPICS><TITLE/><BODY>Wheat <B>rose</B></BODY></STORY>"""
PAGE = """<!doctype html><title>Home</title><nav><a href="/">Up</a><a href="/?a>b">Down</a></nav>
<div class="post"><h1>Head</h1><div class="post"><p>inner</div></div><footer>legal</footer>"""
FEED = """<?xml version="1.0"?><rss><item><link>url</link><dc:creator>Ann</dc:creator>
<pubDate>May</pubDate><description><![CDATA[<p>Hot &amp; cold</p>]]></description></item></rss>"""


def visible(text, **options):
    return " ".join(visible_texts([text], TextOptions(**options))[0].split())


@pytest.mark.parametrize(
    "text",
    [
        "<user@host> wrote: if a<b and c>d, then <grin>",
        "<joke> vector<int> x; #include <stdio.h> <a@b.c> <http://example.org>",
        "AT&T, ?a=1&copy=2&unknown; and <b unfinished",
    ],
)
def test_prose_is_left_alone(text):
    assert visible(text) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("one<br /><br />two<BR>three<br/>four", "one two three four"),
        ("<b>Note</b> from <user@host>", "Note from <user@host>"),
        ("see <a href='x>y' download>this</a><td nowrap>now", "see this now"),
        ("hi <style>p {color: red}</style>there", "hi there"),
        ("caf&eacute; &#233;&#xE9; &lt;b&gt;", "café éé <b>"),
        ("\ufeff\n<HTML>one<br>two<p>three</p>four", "\ufeff one two three four"),
        ("<p><b>W</b>ord<!-- <i>no</i> -->s&nbsp;here</p>", "Words here"),
        ("<html><script>if (a<b) x('<p>')</script><style>p{}</style><noscript>js</noscript>seen", "seen"),
        ("<table><tr><td>a<td>b</table>", "a b"),
        ('<?xml version="1.0"?><html><head><title/><script src="x"/></head><p>kept</p></html>', "kept"),
        ("<doc><a>1</a><b>2</b><title/><style>jazz</style><![CDATA[x < y]]></doc>", "1 2 jazz x < y"),
        ("<статья><имя>один</имя>два</статья>", "один два"),
        (PAGE, "Home Up Down Head inner legal"),
        (FEED, "url Ann May Hot & cold"),
        (SGML, "cocoa Rain Showers at <ACME> farms grain Wheat rose"),
    ],
)
def test_auto(text, expected):
    assert visible(text) == expected


def test_strip_parses_everything_and_keep_nothing():
    assert visible("one <custom>two</custom>", markup="strip") == "one two"
    assert visible("", markup="strip") == ""
    assert visible("<p>a &amp; b</p>", markup="keep") == "<p>a &amp; b</p>"


@pytest.mark.parametrize(
    ("text", "select", "expected"),
    [
        (SGML, "body", "Showers at <ACME> farms Wheat rose"),
        (SGML, "BODY, title", "Rain Showers at <ACME> farms Wheat rose"),
        (SGML, 'story[id="2"] > :not(topics)', "Wheat rose"),
        (SGML, "story:nth-of-type(odd) d", "cocoa"),
        (FEED, r"link, dc\:creator, pubDate", "url Ann May"),
        (PAGE, ".post", "Head inner"),
        (PAGE, "h1, div > h1, p", "Head inner"),
        (PAGE, "article", ""),
    ],
)
def test_select(text, select, expected):
    assert visible(text, select=select) == expected


def test_select_is_checked():
    for text in (PAGE, SGML):
        with pytest.raises(UsageError, match="not a CSS selector"):
            visible(text, select="p >> [")
    with pytest.raises(UsageError, match="--markup keep"):
        TextOptions(markup="keep", select="p")


@pytest.mark.parametrize("tag", ["<div>", "<node>"])
def test_nesting_is_limited(tag):
    assert visible(tag * DEEPEST + "deep", markup="strip") == "deep"
    with pytest.raises(InputError, match="nests more than 5,000"):
        visible(tag * 200_000, markup="strip")


def test_tags_that_old_pages_leave_open_are_not_nesting():
    rows = 2 * DEEPEST
    page = "<html><table>" + "<tr><td><font>x<br></tr>" * rows + "</table>" + "<p>x" * rows
    assert visible(page).count("x") == 2 * rows


@pytest.mark.parametrize("piece", ["<a ", "<a b='", "<!--", "<script ", "<![CDATA[", "&", "<", "</p>"])
@pytest.mark.parametrize("start", ["word ", "<html>word ", "<?xml?><doc>word "])
def test_long_broken_markup_finishes(start, piece):
    assert visible(start + piece * 50_000).startswith("word")


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.sampled_from(["body", "title", "td", "br", "x"]), st.text("ab é&"), st.booleans()))
)
def test_xml_agrees_with_elementtree(elements):
    root = parent = ElementTree.Element("doc")
    for name, text, descend in elements:
        child = ElementTree.SubElement(parent, name)
        child.text = text
        parent = child if descend else root
    document = ElementTree.tostring(root, encoding="unicode", xml_declaration=True)
    assert visible(document).split() == " ".join(root.itertext()).split()


@settings(derandomize=True, deadline=None)
@given(st.text(st.characters(exclude_characters="<&\0")), st.sampled_from(["<br>", "<p>", "</div>"]))
def test_a_tag_is_a_space(text, tag):
    assert visible(f"a{text}{tag}{text}").split() == f"a{text} {text}".split()
