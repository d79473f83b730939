"""`textcat similar`."""

import select
import subprocess
from pathlib import Path

import numpy as np
import pytest
from scipy.sparse import csr_matrix, load_npz, save_npz
from scipy.spatial.distance import cdist

LONG = (
    "quarterly revenue rose sharply while costs fell margins widened dividends doubled shareholders cheered"
)
TEXTS = [
    "whale ship harpoon",
    LONG,
    "",
    "Whale, ship, harpoon!",
    LONG + " cheered",
    "the of",
    "ship cargo",
    LONG,
]


def triples(rows):
    return [tuple(row.values()) for row in rows]


@pytest.mark.parametrize("measure", ["cosine", "dice", "euclidean"])
def test_agrees_with_brute_force_from_text_and_from_a_matrix(cli, sample, measure):
    cli("vectorize", sample, "--norm", "none", "-o", "m.npz")
    values = load_npz(cli.folder / "m.npz").toarray().astype(float)
    ids, squares = cli.json("inspect", "m.npz")["ids"], (values**2).sum(axis=1)
    costs = {
        "cosine": cdist(values, values, "cosine") - 1,
        "dice": -2 * values @ values.T / np.add.outer(squares, squares),
        "euclidean": cdist(values, values),
    }[measure]
    np.fill_diagonal(costs, np.inf)
    rows = cli.rows("similar", sample, "--norm", "none", "--similarity", measure, "--top", 3, "--jobs", 1)
    assert [row["id"] for row in rows] == np.repeat(ids, 3).tolist()
    wanted = np.abs(np.sort(costs)[:, :3]).ravel()
    np.testing.assert_allclose([row["score"] for row in rows], wanted, atol=6e-5)
    named = [abs(costs[ids.index(row["id"]), ids.index(row["neighbor"])]) for row in rows]
    np.testing.assert_allclose(named, wanted, atol=1e-5)
    assert cli.rows("similar", "m.npz", "--similarity", measure, "--top", 3, "--jobs", 2) == rows


def test_empty_and_unrelated_documents_are_no_neighbours(cli):
    corpus = cli.corpus("c.jsonl", TEXTS)
    lines = cli("similar", corpus).out.splitlines()
    assert lines[:2] == ["id\tneighbor\tscore", "d0\td3\t1.0000"]
    assert [line.split("\t")[1] for line in lines if line.startswith("d0")] == ["d3", "d6"]
    everything = cli.rows("similar", corpus, "--similarity", "euclidean", "--top", 2**31 - 1)
    assert len(everything) == len(cli.rows("similar", corpus, "--min-score", 0)) == 6 * 5


def test_a_limit_alone_lists_every_pair(cli):
    corpus = cli.corpus("c.jsonl", ["whale ship"] * 9 + ["whale cargo", "tax"])
    assert len(cli.rows("similar", corpus, "--min-score", 1)) == 9 * 8
    assert len(cli.rows("similar", corpus, "--similarity", "euclidean", "--max-distance", 0)) == 9 * 8
    assert len(cli.rows("similar", corpus, "--min-score", 1, "--top", 2)) == 9 * 2


def test_groups(cli):
    corpus = cli.corpus("c.jsonl", TEXTS)
    rows = cli.rows("similar", corpus, "--groups")
    assert [row[:2] for row in triples(rows)] == [("d1", 1), ("d4", 1), ("d7", 1), ("d0", 2), ("d3", 2)]
    assert [row["score"] == 1 for row in rows] == [True, False, True, True, True]
    exact = cli.rows("similar", corpus, "--groups", "--similarity", "euclidean", "--max-distance", 0)
    assert [row[:3] for row in triples(exact)] == [("d0", 1, 0), ("d3", 1, 0), ("d1", 2, 0), ("d7", 2, 0)]


def test_groups_hold_retweets_unless_a_limit_is_typed(cli):
    retweets = Path(__file__).parent.parent / "cases" / "retweet-near-duplicates.csv"
    rows = cli.rows("similar", retweets, "--groups")
    assert [row["group"] for row in rows] == np.repeat(range(1, 41), 4).tolist()
    assert rows[0]["text"] == retweets.read_text().splitlines()[1][:79] + "…"
    assert cli.rows("similar", retweets, "--groups", "--min-score", 0.95) == []
    cli("vectorize", retweets, "-o", "m.npz")
    from_matrix = cli.rows("similar", "m.npz", "--groups")
    assert [(row["id"], row["text"]) for row in from_matrix] == [(row["id"], "") for row in rows]


def test_groups_show_the_visible_text_and_heed_stop_words(cli):
    texts = ["", "I did get my card", "I did not get my card", "<p>I did\n<b>get</b> my card</p>", "tax"]
    rows = cli.rows("similar", cli.corpus("c.jsonl", texts), "--groups")
    assert triples(rows) == [("d1", 1, 1, "I did get my card"), ("d3", 1, 1, "I did get my card")]


def test_a_group_of_very_many_copies(cli):
    rows = cli.rows("similar", cli.corpus("c.jsonl", ["out of office"] * 100_000 + ["tax"]), "--groups")
    assert triples(rows) == [(f"d{n}", 1, 1, "out of office") for n in range(100_000)]


def test_two_documents_can_be_compared(cli):
    assert cli.rows("similar", stdin="whale ship\nwhale ship\n")[0]["score"] == 1
    shared = 1 / (1 + (1 + np.log(3 / 2)) ** 2)
    assert cli.rows("similar", stdin="whale ship\nwhale tax\n")[0]["score"] == round(shared, 4)
    assert cli.rows("similar", "--idf", "plain", stdin="whale ship\nwhale tax\n") == []


@pytest.mark.parametrize("options", [[], ["--groups"]])
def test_one_document_gives_a_header(cli, options):
    assert len(cli("similar", *options, stdin="whale\n").out.splitlines()) == 1


def test_queries_as_text_and_as_a_matrix(cli):
    corpus, queries = cli.corpus("c.jsonl", TEXTS), cli.corpus("q.jsonl", ["zzz", "ships' cargoes", ""])
    rows = cli.rows("similar", corpus, "--query", queries, "--top", 1)
    assert triples(rows) == [("d1", "d6", 1)]
    cli("vectorize", corpus, "-o", "c.npz")
    cli("vectorize", queries, "--like", "c.npz", "-o", "q.npz")
    assert cli.rows("similar", "c.npz", "--query", "q.npz", "--top", 1) == rows
    assert cli.rows("similar", "c.npz", "--query", "-", stdin="zzz\n") == []
    cli("vectorize", queries, "-o", "other.npz")
    assert "--like" in cli.fails("similar", "c.npz", "--query", "other.npz")
    assert "is the input" in cli.fails("similar", corpus, "--query", queries, "-o", queries)


def test_column_options_reach_a_query_only_if_it_is_a_table(cli):
    (cli.folder / "t.csv").write_text("key,words\nx,ship cargo\ny,whale\n")
    (cli.folder / "new.txt").write_text("whales")
    similar = ["similar", "t.csv", "--text-column", "words", "--id-column", "key", "--query"]
    assert triples(cli.rows(*similar, "new.txt")) == [("new.txt", "y", 1)]
    assert triples(cli.rows(*similar, "t.csv")) == [("x", "x", 1), ("y", "y", 1)]


def test_a_query_is_answered_while_the_pipe_stays_open(cli):
    arguments = [*cli.command, "similar", cli.corpus("c.jsonl", TEXTS), "--query", "-", "--json"]
    with subprocess.Popen(
        arguments, cwd=cli.folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as process:
        process.stdin.write(b"cargo\n")
        process.stdin.flush()
        assert select.select([process.stdout], [], [], 60)[0]
        assert b'"neighbor":"d6"' in process.stdout.readline()


def test_a_plain_matrix_keeps_its_origin(cli):
    save_npz(cli.folder / "m.npz", csr_matrix([[0, 0], [3, 4], [-3, 5]]))
    rows = cli.rows("similar", "m.npz", "--similarity", "euclidean", "--top", 1)
    assert triples(rows) == [("1", "2", 5), ("2", "1", 5), ("3", "1", round(34**0.5, 4))]


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ("--groups --top 2", "--top"),
        ("--groups --query x", "--query"),
        ("--similarity euclidean --min-score 0.5", "--max-distance"),
        ("--similarity euclidean --groups", "--max-distance"),
        ("--max-distance 1", "--min-score"),
        ("--query -", "standard input"),
        ("--min-score 90", "to 1"),
    ],
)
def test_wrong_usage(cli, options, named):
    assert named in cli.fails("similar", *options.split(), stdin="a\nb\n", code=2)
