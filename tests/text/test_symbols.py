"""Names and emoticons that hold punctuation are terms of their own."""

import csv
import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import textcat
from textcat.classify.rules import parse_rules
from textcat.data.recipe import Recipe
from textcat.options.spec import build
from textcat.options.text import TextOptions
from textcat.text.pieces import PieceTokenizer
from textcat.text.words import split_words

CASES = Path(__file__).parents[1] / "cases"
RELEASED = Path(__file__).parents[1] / "io/formats/version1"
PLAIN = TextOptions("english", stop_words="none", stemmer="none", markup="keep")


def terms(texts, options=PLAIN):
    return PieceTokenizer(options, 1000)(texts).spell_out()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("C, C++, C#, F#; .NET or net", "c c++ c# f# .net or net"),
        ("C/C++. (c#) C++17 C++'s C#’s ASP.NET Notepad++", "c c++ c# c++ 17 c++ c# asp .net notepad++"),
        ("Ｃ＋＋ 用C#", "c++ 用 c#"),
        ("A+ AB+ Disney+ a+b a+1 issue#3 #tag c+++ ...net", "a+ ab+ disney a b a 1 issue 3 tag c net"),
        ("the .network", "the network"),
        ("fine:) :-))) =) ;-) :):)thanks", "fine :) :) :) ;) :) :) thanks"),
        ("no :( :-(( :'( :/ :|", "no :( :( :'( :/ :|"),
        (":D :-DDD :P :p :O <3 <333 </3 ^_^ ^^ -__- >_<", ":d :d :p :p :o <3 <3 </3 ^_^ ^^ -_- >_<"),
        (
            "http://x.org Re:Day dijo:Día 12:30 a:(b) x=(-1) <35 <3.5",
            "http x org re day dijo día 12 30 a b x 1 35 3 5",
        ),
    ],
)
def test_symbols(text, expected):
    assert terms([text]) == [expected] == [" ".join(split_words(text, PLAIN))]


@settings(max_examples=300)
@given(st.lists(st.lists(st.sampled_from([*"Cс+#:;=-)(D'<3/^_> é|*o＋", ".net", "x" * 61])).map("".join)))
def test_the_batch_finds_what_a_search_of_each_text_finds(texts):
    assert terms(texts) == [" ".join(split_words(text, PLAIN)) for text in texts]


@pytest.mark.parametrize("options", [{"stemmer": "lemma"}, {"stemmer": "porter"}, {"language": "danish"}])
def test_no_stemmer_touches_a_symbol(options):
    options = build(TextOptions, {"language": "english"}, options)
    assert terms(["C++ C# .NET :D"], options) == ["c++ c# .net :d"]


def test_a_stop_list_can_name_a_symbol(tmp_path):
    (tmp_path / "stop.txt").write_text("C# # a language\n:-)\n")
    options = build(TextOptions, {"language": "english", "stop_words": tmp_path / "stop.txt"})
    assert terms(["C C# a language :) :("], options) == ["c a languag :("]


@pytest.mark.parametrize("preset", ["accurate", "textbook"])
@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ("c-cpp-csharp.csv", {"a job in C": "c", "a job in C++": "cpp", "a job in c#.": "csharp"}),
        ("emoticons.csv", {"well then :-)": "happy", "well then:(": "sad"}),
    ],
)
def test_symbols_decide(case, expected, preset):
    with open(CASES / case, encoding="utf-8") as file:
        _, *rows = csv.reader(file)
    model = textcat.train(*map(list, zip(*rows, strict=True)), preset=preset)
    assert model.predict(list(expected)) == list(expected.values())


@pytest.mark.parametrize(
    ("condition", "matched", "missed"),
    [
        ('"C"', "vitamin C", "C++ and C#"),
        ("%C# > 1", "in c#.", "in C"),
        ("%.NET > 1", "ASP.NET", "net"),
        ("%c++ > 1", "C++", "C"),
        ('":D"', "ha :-D", "vitamin D"),
        ('"://"', "http://x", "no :/"),
    ],
)
def test_rules_tell_symbols_apart(condition, matched, missed):
    rules = parse_rules(f"if {condition} then yes", "r", lambda text: split_words(text, PLAIN))
    assert rules.match(split_words(matched, PLAIN), matched)
    assert not rules.match(split_words(missed, PLAIN), missed)


def test_a_released_stream_and_a_new_one_never_mix_in_silence(cli):
    stream = (RELEASED / "stream.jsonl").read_bytes()
    recipe = json.loads(stream.splitlines()[0])["recipe"]
    assert Recipe.from_state(recipe, "stream").state() == recipe
    new, like = (
        cli("preprocess", *more, stdin="C++ whales :)\n").stdout
        for more in ([], ["--like", RELEASED / "stream.jsonl"])
    )
    assert [json.loads(each)["terms"] for each in (new, like)] == [["c++", "whale", ":)"], ["c", "whale"]]
    assert "--like" in cli.fails("vectorize", "-o", "m.npz", stdin=stream + new)
    message = cli.fails("predict", RELEASED / "models/textbook.joblib", stdin=new)
    assert "--punctuation terms" in message and "--like" in message
