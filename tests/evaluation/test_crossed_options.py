import numpy as np
import pytest
import scipy.sparse


@pytest.fixture
def pets(cli):
    texts = [f"{['cat', 'dog'][n % 2]} number{n}" for n in range(20)]
    return cli.corpus("pets.jsonl", texts, ["a", "b"] * 10)


def test_max_features_counts_only_terms_that_the_representation_reads(cli, pets):
    options = "--preset", "accurate", "--representation", "csa", "--max-features", 2
    assert cli.json("evaluate", pets, "--folds", 2, *options)["accuracy"] == 1


def test_rows_leave_out_options_that_their_representation_ignores(cli, pets):
    lists = "--representation", "csa,bow+csa", "--ngrams", "1,2", "--mix", "0.1,0.5"
    rows = cli.json("evaluate", pets, "--folds", 2, *lists)["comparison"]
    assert len(rows) == 5 and rows[0]["name"] == "--representation csa"


def test_only_the_seconds_of_a_comparison_vary(cli, pets):
    command = "evaluate", pets, "--folds", 3, "--classifier", "nb,knn,svm", "--tf", "raw,log"
    first, second = (cli.json(*command, "--jobs", jobs) for jobs in (1, 3))
    for row in first["comparison"] + second["comparison"]:
        del row["seconds"]
    assert first == second


def test_a_model_of_counts_refuses_negative_values(cli):
    values = np.arange(1.0, 13).reshape(4, 3)
    scipy.sparse.save_npz(cli.folder / "counts.npz", scipy.sparse.csr_matrix(values))
    scipy.sparse.save_npz(cli.folder / "signed.npz", scipy.sparse.csr_matrix(-values))
    (cli.folder / "labels").write_text("a\nb\na\nb\n")
    cli("train", "counts.npz", "--labels", "labels", "--tf", "log", "-o", "m")
    assert "signed.npz holds negative values" in cli.fails("predict", "m", "signed.npz", code=2)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train --classifier nb --tf binary -o m", "--tf does nothing for --classifier nb"),
        ("evaluate --folds 2 --classifier nb --idf none,plain", "--idf does nothing for --classifier nb"),
        ("evaluate --folds 2 --classifier rules --rules r --tf raw", "--tf does nothing for rules alone"),
        ("evaluate --folds 2 --classifier nb,svm --compare-by precision_at_1", "several labels"),
    ],
)
def test_options_that_cannot_act_are_refused(cli, pets, command, message):
    assert message in cli.fails(*command.split(), pets, code=2)


def test_rules_alone_take_one_row(cli, pets):
    (cli.folder / "r").write_text('if "cat" then a\nif not "cat" then b\n')
    lists = "--classifier", "rules,svm", "--tf", "raw,log", "--rules", "r"
    rows = cli.json("evaluate", pets, "--folds", 2, *lists)["comparison"]
    assert len(rows) == 3 and (rows[0]["name"], rows[0]["accuracy"]) == ("--classifier rules", 1)


def test_tuning_says_when_nothing_can_be_held_out(cli):
    same = cli.corpus("same.jsonl", ["same text"] * 4, ["a", "b"] * 2)
    (warning,) = cli("train", same, "--tune", "-o", "m").err.splitlines()
    assert "nothing is tuned" in warning
