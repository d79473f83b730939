"""How good a contender's answers are, judged by scikit-learn from a TSV in textcat's layout."""

import json
from pathlib import Path

from sklearn.metrics import accuracy_score, f1_score, normalized_mutual_info_score
from sklearn.preprocessing import MultiLabelBinarizer


def _columns(path: Path) -> dict[str, tuple[str, ...]]:
    header, *rows = (line.split("\t") for line in path.read_text("utf-8").rstrip("\n").split("\n"))
    return dict(zip(header, zip(*rows, strict=True), strict=True))


def _label_lists(columns: dict[str, tuple[str, ...]]) -> list[list[list[str]]]:
    return [list(map(json.loads, columns[name])) for name in ("truths", "labels")]


def precisions(path: Path) -> tuple[str, tuple[float, ...]]:
    pairs = list(zip(*_label_lists(_columns(path)), strict=True))
    return "precision at 1 / 3 / 5", tuple(
        sum(len(set(truths) & set(labels[:k])) for truths, labels in pairs) / k / len(pairs)
        for k in (1, 3, 5)
    )


def quality(path: Path) -> tuple[str, tuple[float, ...]]:
    columns = _columns(path)
    if "cluster" in columns:
        return "NMI", (normalized_mutual_info_score(columns["truth"], columns["cluster"]),)
    if "label" in columns:
        return "accuracy", (accuracy_score(columns["truth"], columns["label"]),)
    truths, labels = _label_lists(columns)
    encode = MultiLabelBinarizer().fit(truths + labels).transform
    return "micro F1", (f1_score(encode(truths), encode(labels), average="micro"),)
