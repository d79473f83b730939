import json
import subprocess

import pytest
from terminal import on_a_terminal, read_lines, screen_of


@pytest.fixture(scope="module")
def cli(module_cli, sample):
    module_cli("train", sample, "-o", "m")
    return module_cli


def test_columns(cli, sample):
    assert cli("predict", "m", stdin="a goal\n").out.startswith("id\tlabel\tscore\n1\tfootball\t0.")
    assert cli("predict", "m", sample).out.startswith("id\tlabel\tscore\ttruth\n")


def test_top(cli):
    rows = cli.rows(
        "predict", "m", "--top", 3, stdin="the striker scored a goal and saw the doctor\nbutter\n"
    )
    assert [(row["id"], row["rank"]) for row in rows] == [(i, r) for i in "12" for r in (1, 2, 3)]
    assert {rows[0]["label"], rows[1]["label"]} == {"football", "medicine"}
    assert len(cli.rows("predict", "m", "--top", 99, stdin="butter\n")) == 5


def test_top_beside_the_users_columns_is_still_one_label(cli):
    (cli.folder / "t.csv").write_text("text,label\nbutter and flour,cooking\n")
    cli("predict", "m", "t.csv", "--top", 2, "--keep-columns", "-o", "out.csv")
    header = (cli.folder / "out.csv").read_text().splitlines()[0]
    assert header == "text,label,predicted,score,runners_up,runner_up_scores"
    assert cli.json("evaluate", "out.csv")["accuracy"] == 1


def test_abstaining_keeps_the_row(cli):
    lines = cli("predict", "m", "--min-score", 0.1, stdin="butter\n\nxqzzyv\n").out.splitlines()
    assert lines[1].startswith("1\tcooking\t") and lines[2:] == ["2\t\t0.0000", "3\t\t0.0000"]


def test_an_explanation_uses_the_documents_own_words(cli):
    [row] = cli.rows("predict", "m", "--explain", stdin="Several galaxies were seen through Telescopes\n")
    assert set(row["explanation"].split(", ")[:2]) == {"galaxies", "telescopes"}


def test_a_quiet_night_is_silent(cli):
    (cli.folder / "nothing").mkdir()
    for done in cli("predict", "m"), cli("predict", "m", "nothing"):
        assert (done.out, done.err) == ("", "")


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_each_line_is_answered_while_the_pipe_is_open(cli, jobs):
    command = [*cli.command, "predict", "m", "--json", "--jobs", jobs]
    with subprocess.Popen(command, cwd=cli.folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as running:
        for line, label in (b"butter\n", "cooking"), (b"telescope\n", "astronomy"):
            running.stdin.write(line)
            running.stdin.flush()
            assert json.loads(running.stdout.readline())["label"] == label
        running.stdin.close()
    assert running.returncode == 0


def test_a_reader_that_stops_early_is_no_error(cli):
    (cli.folder / "many.txt").write_text("butter and flour\n" * 200_000)
    done = cli.shell("textcat predict m < many.txt | head -1")
    assert (done.stdout, done.stderr) == ("id\tlabel\tscore\n", "")


def test_several_labels_are_arrays(cli):
    texts = ["whale ship", "whale", "ship", "sea"]
    corpus = cli.corpus(
        "multi.jsonl", [f"{t} w{n}" for n, t in enumerate(texts * 9)], [t.split() for t in texts * 9]
    )
    cli("train", corpus, "-o", "multi")
    header, first = cli("predict", "multi", corpus).out.splitlines()[:2]
    labels, scores, truths = map(json.loads, first.split("\t")[1:])
    assert header == "id\tlabels\tscores\ttruths"
    assert set(labels) == set(truths) == {"whale", "ship"} and len(scores) == 2


def test_saved_clusters_sort_copies_into_the_folders_that_cluster_named(cli, sample):
    cli("cluster", sample, "-k", 5, "--save-model", "topics", "--copy-to", "first")
    cli("predict", "topics", sample, "--copy-to", "second")
    first, second = (
        {p.relative_to(cli.folder / d) for p in (cli.folder / d).rglob("*.txt")} for d in ("first", "second")
    )
    assert first == second and len(first) == 200


def test_a_test_set_that_lacks_one_class_and_has_an_unseen_one(cli):
    corpus = cli.corpus("odd.jsonl", ["butter", "telescope", "striker"], ["cooking", "astronomy", "sailing"])
    figures = cli.json("evaluate", corpus, "--model", "m")
    assert figures["accuracy"] == pytest.approx(2 / 3)
    assert figures["confusion"]["sailing"] == {"football": 1} and "finance" not in figures["per_class"]


CLASSES = ["astronomy", "cooking", "finance", "football", "medicine"]


def test_all_scores_are_probabilities_in_a_fixed_order(cli):
    rows = cli.rows("predict", "m", "--all-scores", stdin="butter flour oven dough recipe bake\n\n")
    assert all(list(row) == ["id", "label", "score", *CLASSES] for row in rows)
    assert [sum(map(row.get, CLASSES)) for row in rows] == pytest.approx([1, 1])
    assert round(rows[0]["cooking"], 4) == rows[0]["score"] != rows[0]["cooking"]


def test_all_scores_cover_the_labels_of_rules(cli, sample):
    (cli.folder / "r.rules").write_text('if "yacht" then boats\n')
    cli("train", sample, "--rules", "r.rules", "-o", "ruled")
    ruled, learned = cli.rows("predict", "ruled", "--all-scores", stdin="a yacht\nbutter\n")
    assert list(ruled.values())[1:] == ["boats", 1, 0, 1, 0, 0, 0, 0]
    assert (learned["boats"], round(learned["cooking"], 4)) == (0, learned["score"])


def test_a_workbook_of_answers_gives_the_figures_of_the_table(cli, sample):
    for name in "a.xlsx", "a.tsv":
        cli("predict", "m", sample, "--all-scores", "--top", 2, "--min-score", 0.01, "-o", name)
    assert cli.json("evaluate", "a.xlsx") == cli.json("evaluate", "a.tsv")


def test_a_terminal_gets_aligned_rows_as_lines_arrive_and_then_the_counts(cli):
    with on_a_terminal(cli, "predict", "m", "--min-score", 0.1, columns=60) as (running, screen):
        lines = []
        for text, count in ("butter " * 30, 2), ("a telescope \x1b[2J", 1), ("xqzzyv", 1), ("flour", 1):
            running.stdin.write(text.encode() + b"\n")
            running.stdin.flush()
            lines += read_lines(screen, count)
        running.stdin.close()
        ending = read_lines(screen)
    assert [line[:19] for line in lines] == [
        "id    label        ",
        "1     cooking      ",
        "2     astronomy    ",
        "3     (abstained)  ",
        "4     cooking      ",
    ]
    assert [line[26:] for line in lines] == [
        "text",
        ("butter " * 5)[:32] + "…",
        "a telescope \\x1b[2J",
        "xqzzyv",
        "flour",
    ]
    assert [line.split()[:2] for line in ending[-3:]] == [
        ["cooking", "2"],
        ["astronomy", "1"],
        ["(abstained)", "1"],
    ]


def test_a_cluster_has_one_name_everywhere(cli, sample):
    shown = cli(
        "cluster", sample, "-k", 3, "-v", "--copy-to", "named", "--report", "r.html", "--save-model", "k3"
    ).err
    answers, page = screen_of(cli, "predict", "k3", sample), (cli.folder / "r.html").read_text()
    names = [folder.name for folder in (cli.folder / "named").iterdir()]
    assert len(names) == 3
    for name in names:
        assert f"Cluster {name}:" in shown and f">{name}</text>" in page and f"<bdi>{name}</bdi>" in page
        assert any(line.startswith(name) for line in answers)
    assert "does not confirm" in page[page.index("<h2>Map") : page.index('<svg class="map"')]


def test_a_model_reads_the_column_that_it_was_trained_on(cli):
    rows = ["butter flour,telescope,cooking", "telescope star,butter,astronomy"] * 6
    (cli.folder / "notes.csv").write_text("\n".join(["note,text,label", *rows, ""]))
    done = cli.shell(
        """
        textcat train notes.csv --text-column note -o direct
        textcat vectorize notes.csv --text-column note | textcat train -o staged
        textcat predict direct notes.csv --json
        textcat predict staged notes.csv --json
        textcat vectorize notes.csv --like staged | textcat predict staged --json
        textcat preprocess notes.csv --like staged | textcat predict staged --json
        """
    )
    assert [json.loads(line)["label"] for line in done.stdout.splitlines()] == ["cooking", "astronomy"] * 24
