"""Near-copies, groups and times, in `split` and in `evaluate --folds`."""

import csv
from datetime import date, datetime, timedelta
from pathlib import Path

import numpy as np
import pytest

from textcat.errors import InputError
from textcat.evaluation.dates import rank_times

RETWEETS = Path(__file__).parent.parent / "cases" / "retweet-near-duplicates.csv"
PARTS = "--train", "a.csv", "--test", "b.csv"


def write(cli, rows):
    with open(cli.folder / "all.csv", "w", newline="") as file:
        csv.writer(file).writerows([["text", "label", "customer", "day"], *rows])
    return "all.csv"


def parts(cli, *arguments):
    warnings = cli("split", *arguments, *PARTS).err
    return *(
        list(csv.DictReader((cli.folder / name).read_text().splitlines())) for name in PARTS[1::2]
    ), warnings


def values(rows, column):
    return {row[column] for row in rows}


def words(random, count=10):
    return " ".join(f"w{n}" for n in random.integers(3000, size=count))


def day(number):
    return date(2023, 1, 1) + timedelta(int(number))


def test_forwarded_copies_do_not_make_meaningless_labels_score(cli):
    assert 0.3 < cli.json("evaluate", RETWEETS, "--folds", 5)["accuracy"] < 0.7
    train, test, _ = parts(cli, RETWEETS)
    originals = [{" ".join(row["text"].split()[2:-1]) for row in part} for part in (train, test)]
    assert (len(train), len(test), originals[0] & originals[1]) == (128, 32, set())


def test_labels_that_depend_only_on_the_group_score_at_chance(cli):
    random = np.random.default_rng(0)
    labels = random.permutation(["x", "y"] * 40)
    spell = str.upper, str.lower
    rows = [
        [f"sign{n % 80} {words(random, 4)}", labels[n % 80], spell[n // 240](f"c{n % 80}"), n]
        for n in range(480)
    ]
    assert cli.json("evaluate", write(cli, rows), "--folds", 4)["accuracy"] > 0.9
    figures = cli.json("evaluate", "all.csv", "--folds", 4, "--group-column", "customer")
    assert figures["documents"] == 480
    assert 0.38 < figures["accuracy"] < 0.62
    assert 0.38 < figures["roc_auc"] < 0.62
    train, test, _ = parts(cli, "all.csv", "--group-column", "customer")
    assert (len(train), len(test)) == (384, 96)
    assert not {row["customer"].lower() for row in train} & {row["customer"].lower() for row in test}


def test_a_stock_phrase_neither_leaks_nor_joins_every_group(cli):
    random = np.random.default_rng(0)
    rows = [["many thanks" if n < 20 else words(random), "xy"[n % 2], n % 20, n] for n in range(100)]
    train, test, warning = parts(cli, write(cli, rows), "--group-column", "customer")
    assert (len(train), len(test)) == (80, 16)
    assert not values(train, "text") & values(test, "text")
    assert "4 test documents left out for having a near-copy" in warning


def test_a_split_by_time_tests_on_the_latest_and_on_no_copy_of_the_past(cli):
    random = np.random.default_rng(0)
    rows = [[words(random, 20), "xy"[n % 2], n // 7, f"{day(n // 2):%d %b %Y}"] for n in range(100)]
    rows[99][0] = f"Fwd: {rows[0][0]}"
    write(cli, [rows[n] for n in random.permutation(100)])
    train, test, warning = parts(cli, "all.csv", "--time-column", "day")
    assert values(train, "text") == {row[0] for row in rows[:80]}
    assert values(test, "text") == {row[0] for row in rows[80:99]}
    assert "1 test document left out" in warning
    train, test, _ = parts(cli, "all.csv", "--time-column", "day", "--group-column", "customer")
    assert (len(train), values(test, "text")) == (80, {row[0] for row in rows[84:99]})


def test_unlabelled_documents_train_unless_they_are_tied_to_the_test_part(cli):
    random = np.random.default_rng(0)
    write(cli, [[words(random), "xy"[n // 2 % 2] * (n % 2), n // 4, n] for n in range(80)])
    for columns, tied in ([], 0), (["--group-column", "customer"], 8), (["--time-column", "day"], 7):
        train, test, _ = parts(cli, "all.csv", "--test-size", 8, *columns)
        assert (len(train), len(test)) == (72 - tied, 8 + tied)
        assert sum(bool(row["label"]) for row in test) == 8


def test_folds_by_time_train_on_the_past_only(cli):
    """Each period brings a class of its own, which no model of the past can know."""
    random = np.random.default_rng(0)
    labels = [f"new{n // 30}" if n % 3 == 0 else "ab"[n % 3 - 1] for n in range(120)]
    write(
        cli,
        [[f"{label} {label} {words(random, 2)}", label, 0, day(n)] for n, label in enumerate(labels)][::-1],
    )
    figures = cli.json("evaluate", "all.csv", "--folds", 3, "--time-column", "day", "--errors", "e.csv")
    assert figures["documents"] == 90
    assert figures["per_fold"]["accuracy"] == pytest.approx([2 / 3] * 3)
    errors = list(csv.DictReader((cli.folder / "e.csv").read_text().splitlines()))
    assert [row["text"].split()[0] for row in errors] == [row["truth"] for row in errors] != []


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        ("--folds 2 --group-column client", 1, "customer"),
        ("--folds 3 --group-column customer", 1, "2 groups, too few for --folds 3"),
        ("--folds 2 --time-column day --group-column customer", 1, "nothing is left to test on"),
        ("--time-column day", 2, "without --folds"),
    ],
)
def test_refusals(cli, arguments, code, cause):
    random = np.random.default_rng(0)
    write(cli, [[words(random), "xy"[n // 2 % 2], n % 2, n] for n in range(12)])
    assert cause in cli.fails("evaluate", "all.csv", *arguments.split(), code=code)


@pytest.mark.parametrize(
    "rising",
    [
        ["2023-12-31", "2024-01-02", "2024-01-02 09:30", "2024-02-01T00:00:00"],
        [
            "2024/1/2",
            "2024/2/1",
            "March 2024",
            "4 Mar 2024",
            "Mar 4, 2024 3:00 PM",
            "25/03/2024",
            "3/26/2024",
        ],
        ["2024-01-01T12:00+05:00", "Mon, 1 Jan 2024 09:00:00 +0100", "2024-01-01 08:30:00 UTC"],
        ["2024-03-01 10:00 GMT+2", "2024-03-01T09:00Z", "1 Mar 2024 05:00 UTC-05:00"],
        ["Sun Oct 27 2024 02:30:00 GMT+0200", "Sun Oct 27 2024 02:10:00 GMT+0100"],
        ["20231231", "20240101", "20241020"],
        ["2023.12", "2024.02", "2024.10"],
        [2023.5, 2023.75, 2024.25],
        [9, "10", 10.5, "1700000000000000001", "1700000000000000002"],
        [date(2024, 1, 1), datetime(2024, 1, 1, 8), "2024-01-02"],
    ],
)
def test_times_are_put_in_order(rising):
    cells = [*rising[::-1], rising[0]]
    assert rank_times(cells, cells, "here").tolist() == [*range(len(rising))[::-1], 0]


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("03/04/2024", "may be 2024-03-04 or 2024-04-03"),
        *(
            (cell, "ambiguous")
            for cell in ("3.4.2024", "14/03/21", "4 March", "10:30", "4 Mar 2024 9:00 IST")
        ),
        *((cell, "not a date") for cell in (None, "soon", "2024-13-45", "03042024")),
        ("March 5", "no year can be read"),
        ("2024", "mixes dates without a time zone .* and numbers"),
        ("2024-01-01T00:00Z", "with a time zone"),
    ],
)
def test_an_unclear_time_is_refused(cell, cause):
    with pytest.raises(InputError, match=cause):
        rank_times(["2024-01-01", cell], ["d1", "d2"], "here")


@pytest.mark.parametrize(
    "cells", [[12312023, 1012024], ["31122023", "15012024"], ["12.2023", "1.2024"], ["2024.9", "2024.10"]]
)
def test_dates_that_would_be_misordered_as_numbers_are_refused(cells):
    with pytest.raises(InputError, match=f"'{cells[0]}' and the rest are ambiguous"):
        rank_times(cells, ["d1", "d2"], "here")


def test_short_texts_that_differ_in_case_and_spacing_are_copies(cli):
    random = np.random.default_rng(0)
    texts, labels = [words(random, 3) for _ in range(60)], random.choice(["x", "y"], 60)
    forms = str.lower, str.upper, str.title, lambda text: text.replace(" ", "  ")
    write(
        cli, [[form(text), label, 0, 0] for form in forms for text, label in zip(texts, labels, strict=True)]
    )
    assert cli.json("evaluate", "all.csv", "--folds", 5)["accuracy"] < 0.7
    train, test, _ = parts(cli, "all.csv")
    assert not {row["text"].lower() for row in train} & {row["text"].lower() for row in test}
