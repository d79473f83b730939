import json
import re
import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from snowballstemmer.english_stemmer import EnglishStemmer

from textcat.errors import InputError, UsageError
from textcat.options.spec import build
from textcat.options.text import LANGUAGE_CHOICES, TextOptions
from textcat.text.language import stop_list
from textcat.text.terms import LONGEST_WORD, Analyzer
from textcat.text.words import split_words

PLAIN = {"stop_words": "none", "stemmer": "none"}
seeded = settings(derandomize=True, deadline=None, max_examples=200)


def chunks_of(text):
    return re.findall(r"[A-Za-z0-9'\x80-\U0010ffff]+", text)


def lines_of(chunks, language="english", **options):
    analyzer = Analyzer(build(TextOptions, {"language": language, **options}))
    *lines, rest = analyzer.spellings("".join(f"{chunk}\n" for chunk in chunks)).split("\n")
    assert rest == ""
    return [list(filter(None, analyzer.terms(list(filter(None, line.split(" ")))))) for line in lines]


def terms(text, language="english", **options):
    return " ".join(term for line in lines_of(chunks_of(text), language, **options) for term in line)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("go going car cars car's CARS' car’s 'car's'", "go go car car car car car car"),
        ("because this was running", "run"),
        ("isn't isn’t isn´t ISNʼT", "isn't isn't isn't isn't"),
        ("it's ‘the’ computer—the end, not", "comput end not"),
        ("vitamin C 1 2", "vitamin c 1 2"),
        ("Java™ Java® ｊａｖａ ﬁne", "java java java fine"),
        ("one\u00a0two\u2003three\u3000four\u2028five\x85six\u200bten", "one two three four five six ten"),
        ("\ufeffwin\u00addow wi\u200cn\u200dd\u2060ow\u200f", "window window"),
        ("good👍🏽👍 ❤️ 5€ £5 ＄5 \U0001fae8", "good 👍 👍 ❤ 5 € £ 5 5 \U0001fae8"),
        ("«x»•y│z\ufffd…", "x y z"),
        ("2½ m² ٢٠٢٤", "2 1 2 m2 2024"),
        ("आधुनिक मानक हिन्दी।", "आधुनिक मानक हिन्दी"),
        ("机器学习，很难", "机 器 学 习 机器 器学 学习 很 难 很难"),
        ("iPhone手机's", "iphon 手 机 手机"),
        ("ｶﾞｽ・水", "ガ ス ガス 水"),
        ("ที่นี่", "ที่ นี่ ที่นี่"),
        ("학교에", "학 교 에 학교 교에"),
    ],
)
def test_default_terms(text, expected):
    assert terms(text) == expected


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("turkish", "İSTANBUL'da I\u0307stanbul ISPARTA ılık", "istanbul istanbul ısparta ılık"),
        ("english", "İstanbul ISPARTA", "istanbul isparta"),
        ("german", "STRASSE Straße STRAẞE", "strasse strasse strasse"),
        ("greek", "ΟΔΌΣ οδός \u0390 \u03aa\u0301", "οδόσ οδόσ \u0390 \u0390"),
        ("arabic", "كِتَابٌ كتـــاب أحمد", "كتاب كتاب احمد"),
        ("hebrew", "שָׁלוֹם", "שלום"),
        ("french", "L’homme qu'il aujourd'hui", "l homme qu il aujourd'hui"),
        ("italian", "dell'anno", "dell anno"),
    ],
)
def test_folding_by_language(language, text, expected):
    assert terms(text, language, **PLAIN) == " ".join(split_words(text, TextOptions(language))) == expected


def test_words_of_unspaced_scripts_are_characters_in_order():
    assert split_words("The 机器学 cars", TextOptions()) == ["the", "机", "器", "学", "cars"]


def test_stop_lists_are_folded_like_the_text():
    assert terms("DASS daß Häuser", "german") == "haus"
    assert terms("της ΤΗΣ", "greek") == terms("إلى الى", "arabic") == ""
    assert terms("the STRASSE don’t", stop_words=["Straße", "DON'T"]) == "the"


def test_stemmers():
    assert terms("am are is mice", stemmer="lemma", stop_words="none") == "be be be mouse"
    assert terms("Kindern—Häuser 12", "german", stemmer="lemma") == "kind haus 12"
    assert terms("generously s", stemmer="porter") == "gener s"
    assert terms("generously") == "generous"
    assert terms("книги книгами", "russian") == "книг книг"
    assert terms("the cars", "other") == "the cars"
    with pytest.raises(UsageError, match="no dictionary for the language thai"):
        terms("", "thai", stemmer="lemma")


@pytest.mark.parametrize("language", LANGUAGE_CHOICES[1:])
def test_every_language_keeps_lines_and_words_apart(language):
    lines = lines_of(["7", "'", "8—9", "жук", "学"], language)
    assert [len(line) for line in lines] == [1, 0, 2, 1, 1]


def test_long_words_stay_exact_up_to_the_limit():
    strand = "acgt" * 250_000 + "ing"
    assert terms(strand) == strand
    assert terms("x" + "\u0301\u0316" * 200_000) == "x" + "\u0316" * 15 + "\u0301" * 15
    with pytest.raises(InputError, match="limit is 10,000,000"):
        terms("a" * (LONGEST_WORD + 1))


def test_english_loads_no_library_but_the_stemmer():
    program = (
        "import sys; from textcat.text import terms; from textcat.options.text import TextOptions;"
        "from textcat.markup import visible as markup;"
        "options = TextOptions('english'); markup.visible_texts(['a<br>b'], options);"
        "terms.Analyzer(options).terms(['cafés']); print(*sys.modules)"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert "Stemmer" in loaded
    assert not loaded & {"snowballstemmer.english_stemmer", "simplemma", "selectolax", "numpy"}


@seeded
@given(
    st.lists(st.sampled_from(["The", "running", "cars", "'s", "É", "é", "ß", *"'’ -—\u00a0a1"])).map("".join)
)
def test_english_agrees_with_a_plain_reference(text):
    found = re.findall(r"\w+(?:'\w+)*", text.casefold().replace("’", "'"))
    stops = stop_list(TextOptions("english"))
    kept = [word for word in (word.removesuffix("'s") for word in found) if word not in stops]
    assert terms(text).split() == EnglishStemmer().stemWords(kept)


@seeded
@given(st.text(), st.sampled_from(["english", "turkish", "french", "arabic"]))
def test_a_chunk_gives_the_same_terms_alone_as_in_a_batch(text, language):
    chunks = chunks_of(text)
    assert lines_of(chunks, language) == [lines_of([chunk], language)[0] for chunk in chunks]


@seeded
@given(st.text())
def test_composed_and_decomposed_text_give_the_same_terms(text):
    composed, decomposed = (unicodedata.normalize(form, text) for form in ("NFC", "NFD"))
    assert terms(composed, **PLAIN) == terms(decomposed, **PLAIN)


def test_no_character_breaks_a_line_or_hides_a_space_in_a_term():
    chunks = [f"a{chr(code)}b" for code in range(0x80, 0x20000) if not 0xD800 <= code < 0xE000]
    lines = lines_of(chunks, **PLAIN)
    assert len(lines) == len(chunks)
    assert all(line and line == " ".join(line).split() for line in lines)


def test_the_command_detects_the_language_of_the_visible_text(cli):
    page = "<html><style>a { the: of; and: in; it: is; to: be }</style><p>Die Kinder sind mit den Hunden hier"
    record = json.loads(cli("preprocess", cli.corpus("pages.jsonl", [page])).out)
    assert record["terms"] == ["kind", "hund"]
