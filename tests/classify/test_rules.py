import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textcat.classify.rules import DEEPEST, Match, parse_rules
from textcat.errors import InputError, UsageError
from textcat.model.rules import rules_in_front
from textcat.options.text import TextOptions
from textcat.text.words import split_words

SPAM = "if (%george < 0.6) & (%you > 1.5) then spam\nelse email."


def split(text):
    return split_words(text, TextOptions("english"))


def match(source, text):
    return parse_rules(source, "my.rules", split).match(split(text), text)


def holds(condition, text):
    return match(f"if {condition} then yes", text) is not None


@pytest.mark.parametrize(
    "source",
    [SPAM, SPAM.replace("\n", " "), "\ufeff" + SPAM.replace("\n", "\r\n"), SPAM.replace("\n", ";\r")],
)
def test_the_classic_spam_rule(source):
    assert match(source, "You won!") == Match("spam", "if (%george < 0.6) & (%you > 1.5) then spam")
    assert match(source, "George, are you in?") == Match("email", "else email")
    assert match(source, "").label == "email"


@pytest.mark.parametrize(
    ("condition", "text", "expected"),
    [
        ("%you > 1.5", "you " * 3 + "x " * 197, False),
        ("%you >= 1.5", "you " * 3 + "x " * 197, True),
        ("%THE=50%", "The cat", True),
        ("%run > 0", "running", False),
        ("%! = 25", "ab !", True),
        ("%# ≥ 50 # a comment", "#a", True),
        ('%( > 0 && %$ > 0 and %" > 0', '($")', True),
        ("%> > 0", "a > b", True),
        ("%€ = 50", "5€", True),
        ("%❤️ > 0", "I ❤ it", True),
        ('%"new york" = 50', "to New York now", True),
        ('%"ha ha" = 100', "ha ha ha ha", True),
        ('"free offer"', "A FREE\noffer!", True),
        ('"free offer"', "carefree offers, free", False),
        ("“don’t”", "I don't", True),
        ("'机器学习'", "我喜欢机器学习。", True),
        ("'机器学习'", "学习机器", False),
        ("%हिन्दी = 50", "मानक हिन्दी", True),
        ('"$$$"', "win $$$", True),
        ('"a" | "b" & "c"', "a", True),
        ('("a" OR "b") & "c"', "a", False),
        ('NOT "a" & "b"', "c", False),
    ],
)
def test_conditions(condition, text, expected):
    assert holds(condition + "\n", text) is expected


def test_first_match_wins_and_no_match_is_none():
    source = '# header\nIF "a" # why\n  THEN first\nElse If "b" then second\nif "c" then first'
    assert match(source, "b a") == Match("first", 'IF "a" THEN first')
    assert match(source, "b c").label == "second"
    assert match(source, "d") is None
    assert parse_rules(source, "r", split).labels == ["first", "second"]


@pytest.mark.parametrize(
    "label", ["NA", "007", "-1", "a/b", "C#", "R&D", "comp.sys.mac", "Спам", "iffy", "x"]
)
def test_bare_labels_come_back_unchanged(label):
    assert match(f"else {label}", "").label == match(f'if not "a" then {label}.', "").label == label


@pytest.mark.parametrize(
    ("typed", "label"), [('"R&D, Europe"', "R&D, Europe"), ('".."', ".."), (r'"a \"b\" #"', 'a "b" #')]
)
def test_quoted_labels(typed, label):
    assert match(f"else {typed}.", "").label == label


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("", "line 1, column 1: expected 'if'"),
        ("if %a > 1 then x\nif %b >> 1 then y", "line 2, column 8: expected a number"),
        ("if %a > 1,5 then x", "line 1, column 9: expected a number"),
        ("if (%a > 1 then x", "line 1, column 12: expected ')'"),
        ("if %a then x", "line 1, column 7: expected one of <"),
        ("if free then x", "line 1, column 4: expected a condition"),
        ('if "free then x\nelse "y"', "line 1, column 4: this quote is not closed"),
        ('if "" then x', "line 1, column 4: a phrase cannot be empty"),
        ('if "a" then\nelse y', "line 2, column 1: expected a label"),
        ('if "a" then\n', "line 1, column 12: expected a label, but the rules end"),
        ('if "a" then ""', "line 1, column 13: a label cannot be empty"),
        ('if "a" then junk mail', "line 1, column 18: expected 'if' or 'else' (a label with spaces"),
        ('else x\nif "a" then y', "line 2, column 1: expected nothing after 'else'"),
    ],
)
def test_errors_point_at_the_place(source, message):
    with pytest.raises(InputError, match=re.escape(f"my.rules: {message}")):
        match(source, "")


def test_nesting_is_limited_but_length_is_not():
    assert holds('("b" | ' * DEEPEST + '"a"' + ")" * DEEPEST, "a")
    assert holds(" | ".join(f'"w{n}"' for n in range(3000)), "w2999")
    for opener in ("(", "not "):
        with pytest.raises(InputError, match="nest more than"):
            holds(opener * 10_000, "a")


expressions = st.recursive(
    st.sampled_from(['"a"', '"b"', '"c"']),
    lambda inner: st.one_of(
        st.builds("not {}".format, inner),
        st.builds("({})".format, inner),
        st.builds("{} {} {}".format, inner, st.sampled_from(["and", "or"]), inner),
    ),
    max_leaves=8,
)


@settings(derandomize=True, deadline=None)
@given(expressions, st.sets(st.sampled_from("abc")))
def test_precedence_is_pythons(expression, present):
    expected = eval(expression.replace('"', ""), {word: word in present for word in "abc"})
    assert holds(expression, " ".join(sorted(present))) is expected


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(["if ", "then ", "else ", "%a>1 ", *'%"()&#.\n<1']) | st.text(max_size=2)))
def test_any_source_gives_rules_or_a_located_error(pieces):
    try:
        assert parse_rules("".join(pieces), "r", split).labels
    except InputError as error:
        assert re.fullmatch(r"r: line \d+, column \d+: .+", str(error))


def test_rules_alone_through_the_command(cli):
    (cli.folder / "spam.rules").write_text(SPAM)
    cli("train", "--rules", "spam.rules", "-o", "model.joblib")
    (cli.folder / "spam.rules").unlink()
    rows = cli.rows("predict", "model.joblib", stdin="You won!\nGeorge, are you in?\n")
    assert [(row["label"], row["score"]) for row in rows] == [("spam", 1), ("email", 1)]


def test_rules_go_before_the_model(cli, sample):
    (cli.folder / "first.rules").write_text('if "urgent" then alarm')
    cli("train", sample, "--rules", "first.rules", "-o", "model.joblib")
    rows = cli.rows("predict", "model.joblib", stdin="URGENT telescope stars\ntelescope stars galaxy\n")
    assert [row["label"] for row in rows] == ["alarm", "astronomy"]


def test_rules_in_front_of_a_classifier_must_leave_it_something(tmp_path):
    path = tmp_path / "first.rules"
    path.write_text(source := 'if "a" then x else if "b" then y')
    assert rules_in_front(str(path)).source == source
    path.write_text(source + " else z")
    with pytest.raises(UsageError, match="would leave no document to the classifier"):
        rules_in_front(str(path))


def test_a_rules_label_takes_the_spelling_of_its_class(cli):
    cli.corpus("c.jsonl", [f"about{label} n{n}" for n, label in enumerate("xy" * 6)], ['a "b"', "y"] * 6)
    (cli.folder / "r").write_bytes(b'if "aboutx" then \'A "B"\'\r\n# Y\r\nif "abouty" then Y. if "z" then Z')
    assert "'Y' as 'y'" in cli("train", "c.jsonl", "--rules", "r", "-o", "m").err
    answers = cli.rows("predict", "m", stdin="aboutx\nabouty\nz\n")
    assert [row["label"] for row in answers] == ['a "b"', "y", "Z"]
    folds = "evaluate", "c.jsonl", "--folds", 2, "--rules", "r"
    assert [cli.json(*folds, *more)["accuracy"] for more in ([], ["--exact-labels"])] == [1, 0]
