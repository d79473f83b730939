"""Slips and habits that must not cost data or give a wrong result in silence."""

import gzip
import json

import pytest

NOTES = "id,text,author\n" + "".join(
    f"{n},{word} number{n},writer{n}\n" for n, word in enumerate(["goal", "bread"] * 4)
)


@pytest.fixture(scope="module")
def model(module_cli, sample):
    module_cli("train", sample, "-o", "m.joblib")
    return module_cli.folder / "m.joblib"


def write(cli, name, text, encoding="utf-8"):
    (cli.folder / name).parent.mkdir(parents=True, exist_ok=True)
    (cli.folder / name).write_text(text, encoding)
    return name


def test_copies_are_finished_when_the_reader_stops_early(cli, model):
    write(cli, "many.txt", "a late goal\n" * 9000)
    cli.shell(f"textcat predict {model} many.txt --format lines --copy-to sorted | head -1")
    assert len(list(cli.folder.glob("sorted/*/*.txt"))) == 9000


def test_answers_are_not_appended_to_their_input(cli, model):
    write(cli, "notes.csv", NOTES)
    assert (
        "is the input notes.csv"
        in cli.shell(f"textcat predict {model} notes.csv >> notes.csv", code=1).stderr
    )
    assert (cli.folder / "notes.csv").read_text() == NOTES


def test_no_failure_record_is_appended_to_a_model_or_an_option_file(cli, model):
    cli.shell(
        f"cp {model} m; echo '1 a' > l; textcat predict m --labels=l >> l || echo | textcat predict m >> m",
        code=1,
    )
    assert [(cli.folder / name).read_bytes() for name in "ml"] == [model.read_bytes(), b"1 a\n"]


def test_split_keeps_the_text_of_tables_with_other_headers(cli):
    for label, header in ("a", "text,x"), ("b", "body,y"):
        write(cli, f"d/{label}/1.csv", header + "".join(f"\n{label}{n},0" for n in range(5)))
    cli("split", "d", "--train", "a.csv", "--test", "b.csv")
    assert all(json.loads(line)["terms"] for line in cli("preprocess", "a.csv", "b.csv").out.splitlines())


def test_a_table_without_rows_keeps_its_header(cli, model):
    cli("predict", model, write(cli, "none.csv", "ticket;text\n"), "--keep-columns", "-o", "out.csv")
    assert (cli.folder / "out.csv").read_text() == "ticket;text;predicted;score\n"


def test_label_columns_can_be_left_unread(cli, model):
    rivals = write(cli, "rivals.csv", "text,category,topic\na late goal,x,y\n")
    nested = write(
        cli, "nested.jsonl", json.dumps({"text": "a late goal", "labels": [{"start": 0, "end": 4}]})
    )
    for name in rivals, nested:
        assert "none" in cli.fails("predict", model, name)
        (row,) = cli.rows("predict", model, name, "--label-column", "none")
        assert row["label"] == "football" and "truth" not in row


def test_a_guessed_label_column_in_class_folders_is_refused(cli):
    for folder in "spam", "ham":
        write(cli, f"mail/{folder}/1.json", json.dumps({"text": "hello", "tags": ["inbox"]}))
    assert "'tags'" in cli.fails("inspect", "mail")
    done = cli("preprocess", "mail", "--label-column", "none")
    assert [json.loads(line)["labels"] for line in done.out.splitlines()] == [["ham"], ["spam"]]
    assert not done.err


def test_a_split_never_becomes_two_classes_or_one_silent_corpus(cli):
    for part in "train", "test":
        write(cli, f"tree/{part}/sport/1.txt", "goal")
        write(cli, f"tables/{part}.csv", NOTES)
    assert "tree/train" in cli.fails("preprocess", "tree")
    cli("preprocess", "tree", "-o", "clean")
    assert "tables/train.csv or tables/test.csv" in cli.fails("inspect", "tables")


def test_split_keeps_every_column_beside_outside_labels(cli):
    write(cli, "labels.txt", "".join(f"{n} {'ab'[n % 2]}\n" for n in range(8)))
    cli(
        "split",
        write(cli, "notes.csv", NOTES),
        "--labels",
        "labels.txt",
        "--train",
        "a.csv",
        "--test",
        "b.csv",
    )
    first, second = ((cli.folder / name).read_text().splitlines() for name in ("a.csv", "b.csv"))
    assert first[0] == second[0] == "id,text,author,label"
    assert sorted(first[1:] + second[1:]) == [
        f"{row},{'ab'[n % 2]}" for n, row in enumerate(NOTES.split("\n")[1:-1])
    ]


def test_split_marks_what_it_recodes_and_refuses_nested_parts(cli, sample):
    write(cli, "old.csv", "text,label\n" + "".join(f"th\xe9 {n},go\xfbter\n" for n in range(5)), "cp1252")
    assert not cli("split", "old.csv", "--encoding", "cp1252", "--train", "a.csv", "--test", "b.csv").err
    for option in [], ["--encoding", "cp1252"]:
        assert cli.json("inspect", "a.csv", *option)["classes"] == ["go\xfbter"]
    (cli.folder / "out").mkdir()
    assert "inside" in cli.fails("split", sample, "--train", "out", "--test", "out/test", code=2)
    assert not list((cli.folder / "out").iterdir())


def test_a_piped_table_of_queries_is_read_as_one(cli):
    table = "Nr,Note\n1,a late goal\n2,fresh bread\n3,an early goal\n"
    arguments = "similar", write(cli, "notes.csv", table), "--text-column", "Note", "--query", "-", "--top", 1
    assert [(row["id"], row["neighbor"]) for row in cli.rows(*arguments, stdin=table)] == [
        (n, n) for n in "123"
    ]
    assert [row["neighbor"] for row in cli.rows(*arguments, stdin="bread, note\nlate\n")] == ["2", "1"]
    assert [row["neighbor"] for row in cli.rows(*arguments, stdin='{"Note": "bread"}\n')] == ["2"]


def test_prose_that_starts_like_a_header_is_not_a_mail(cli, model):
    assert len(cli.rows("predict", model, stdin="Received: by the warehouse today\ngoal\nbread\n")) == 3


def test_reports_are_compressed_as_their_names_say(cli, model, sample):
    cli("evaluate", sample, "--model", model, "-o", "f.json.gz", "--report", "page.html.gz")
    cli("inspect", model, "--json", "-o", "facts.json.gz")
    unpacked = {path.name: gzip.decompress(path.read_bytes()) for path in cli.folder.glob("*.gz")}
    assert json.loads(unpacked["f.json.gz"])["accuracy"] == 1
    assert "football" in json.loads(unpacked["facts.json.gz"])["classes"]
    assert b"</html>" in unpacked["page.html.gz"]


def test_naive_bayes_is_compared_once_whatever_the_weighting(cli, sample):
    figures = cli.json("evaluate", sample, "--folds", 2, "--classifier", "nb,centroid", "--tf", "raw,log")
    assert [row["options"].get("tf") for row in figures["comparison"]] == [None, "raw", "log"]


def test_tags_in_one_cell_get_a_hint(cli):
    write(cli, "tags.csv", 'text,tags\nfish,"sea,food"\nbread,food\ncake,food\n')
    assert "--label-separator" in cli("train", "tags.csv", "-o", "m").err
