import csv
import json
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from textcat.data.counts import Targets
from textcat.data.document import NO_LABEL
from textcat.numeric.splits import cut_by_time, stratify

sizes = st.lists(st.integers(1, 40), min_size=1, max_size=12)


def labelled(sizes):
    return [(f"c{n}",) for n, size in enumerate(sizes) for _ in range(size)]


def read_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@given(sizes, st.integers(2, 10), st.integers(0, 5))
def test_folds_differ_by_one_document_at_most_in_each_class_and_in_all(sizes, folds, seed):
    labels = labelled(sizes)
    parts = stratify(Targets.of(labels), np.arange(len(labels)), [1 / folds] * folds, seed)
    assert np.ptp(np.bincount(parts, minlength=folds)) <= 1
    for label in set(labels):
        assert np.ptp(np.bincount(parts[[each == label for each in labels]], minlength=folds)) <= 1


@given(sizes, st.floats(0.05, 0.95))
def test_each_class_gives_its_share_and_keeps_a_document_for_training(sizes, share):
    labels = labelled(sizes)
    parts = stratify(Targets.of(labels), np.arange(len(labels)), [1 - share, share], 0, first_gets_all=True)
    held = Counter(label for label, part in zip(labels, parts, strict=True) if part)
    for label, size in Counter(labels).items():
        assert abs(held[label] - share * size) < 1.001
        assert held[label] < size


@given(st.lists(st.tuples(st.integers(0, 6), st.sampled_from("xyz")), min_size=1))
def test_groups_stay_together_whatever_their_labels(documents):
    groups, labels = zip(*documents, strict=True)
    parts = stratify(Targets.of([(each,) for each in labels]), np.array(groups), [0.7, 0.3], 0)
    assert len(set(zip(groups, parts.tolist(), strict=True))) == len(set(groups))


def test_the_test_part_gets_its_share_of_large_groups_too():
    groups = np.repeat(np.arange(520), [50] * 20 + [1] * 500)
    held = stratify(Targets.of([("x",)] * 1500), groups, [0.8, 0.2], 0) == 1
    assert (held[:1000].sum(), held[1000:].sum()) == (200, 100)


def test_documents_that_no_label_fits_are_shared_out():
    labels = [("x",)] * 10 + [("y",)] * 20 + [NO_LABEL] * 50
    parts = stratify(Targets.of(labels), np.arange(80), [0.2] * 5, 0)
    assert np.bincount(parts[30:]).tolist() == [10] * 5


@given(st.lists(st.integers(1, 30), min_size=5, max_size=20), st.integers(2, 5))
def test_parts_by_time_are_in_order_and_none_is_empty(ties, count):
    times = np.repeat(np.arange(len(ties)), ties)
    parts = cut_by_time(times, [1 / count] * count)
    assert (np.diff(parts) >= 0).all()
    assert set(parts.tolist()) == set(range(count))
    assert len(set(zip(times, parts, strict=True))) == len(ties)


def test_several_labels_are_stratified_closely():
    random = np.random.default_rng(0)
    members = random.random((3000, 40)) < np.geomspace(0.4, 0.004, 40)
    members = members[members.any(axis=1)]
    targets = Targets.of([tuple(map(str, np.flatnonzero(row))) for row in members])
    held = stratify(targets, np.arange(len(members)), [0.8, 0.2], 0) == 1
    assert abs(members[held].sum(axis=0) - 0.2 * members.sum(axis=0)).max() <= 2
    assert held.mean() == pytest.approx(0.2, abs=0.01)


def test_a_folder_gives_folders(cli, sample):
    cli("split", sample, "--train", "a", "--test", "b", "--test-size", "25%")
    train, test = (
        {p.relative_to(cli.folder / part) for p in (cli.folder / part).glob("*/*.txt")} for part in "ab"
    )
    assert not train & test
    assert train | test == {path.relative_to(sample) for path in sample.glob("*/*.txt")}
    assert set(Counter(path.parent for path in test).values()) == {10}
    assert all((cli.folder / "b" / path).read_bytes() == (sample / path).read_bytes() for path in test)


def test_a_table_keeps_its_columns_and_its_repeats_together(cli):
    rows = [[f"text, number\n{n // 2}", "xy"[n // 20], f"note {n}"] for n in range(40)]
    with open(cli.folder / "all.csv", "w", newline="") as file:
        csv.writer(file).writerows([["text", "label", "note"], *rows])
    cli("split", "all.csv", "--train", "a.csv", "--test", "b.csv", "--test-size", 8)
    train, test = (
        list(csv.reader((cli.folder / name).read_text().splitlines(True))) for name in ("a.csv", "b.csv")
    )
    assert train[0] == test[0] == ["text", "label", "note"]
    assert sorted(train[1:] + test[1:]) == sorted(rows)
    assert Counter(row[1] for row in test[1:]) == {"x": 4, "y": 4}
    assert not {row[0] for row in train[1:]} & {row[0] for row in test[1:]}


def test_the_seed_decides_and_a_lone_document_is_named(cli):
    cli.corpus("all.jsonl", [f"text {n}" for n in range(41)], ["x"] * 20 + ["y"] * 20 + ["lone"])
    held = []
    for seed in 0, 0, 1:
        assert (
            "'lone'"
            in cli("split", "all.jsonl", "--train", "a.jsonl", "--test", "b.jsonl", "--seed", seed).err
        )
        held.append(read_lines(cli.folder / "b.jsonl"))
    assert held[0] == held[1] != held[2]


@pytest.mark.parametrize(
    ("labels", "size", "code", "words"),
    [
        (None, "0.5", 1, "without a label"),
        ("xxyy", "4", 1, "leaves a part empty"),
        ("xxyy", "1.5", 2, "--test-size"),
    ],
)
def test_refusals_write_nothing(cli, labels, size, code, words):
    cli.corpus("all.jsonl", "abcd", labels)
    assert words in cli.fails(
        "split", "all.jsonl", "--train", "a", "--test", "b", "--test-size", size, code=code
    )
    assert [path.name for path in cli.folder.iterdir()] == ["all.jsonl"]
