"""Omikuji and napkinXC with their defaults, on scikit-learn's `strong` features: `TOOL JOB SOURCE`."""

import argparse
import json
import pickle
from pathlib import Path
from typing import Any

from benchmarks import formats
from benchmarks.peers.steps import estimator

MODEL, FEATURES = "model", Path("features.pickle")
TOP = 5


def _pairs(matrix: Any) -> Any:
    """Each row as a list of (column, value)."""
    matrix.sort_indices()
    for start, stop in zip(matrix.indptr[:-1], matrix.indptr[1:], strict=True):
        yield list(zip(matrix.indices[start:stop].tolist(), matrix.data[start:stop].tolist(), strict=True))


def _write_rows(name: str, matrix: Any, numbers: list[list[int]], classes: int) -> None:
    """Write the text format that both tools read. napkinXC 0.7.2 fails on a matrix of numpy 2.5."""
    with open(name, "w", encoding="ascii") as out:
        print(*matrix.shape, classes, file=out)
        for own, pairs in zip(numbers, _pairs(matrix), strict=True):
            out.write(" ".join([",".join(map(str, own)), *(f"{j}:{x:.5g}" for j, x in pairs)]) + "\n")


def train(tool: str, labels: list[list[str]], texts: list[str]) -> None:
    vectorizer, classes = estimator("strong"), sorted({label for each in labels for label in each})
    matrix, number = vectorizer.fit_transform(texts), {name: n for n, name in enumerate(classes)}
    numbers = [[number[label] for label in each] for each in labels]
    FEATURES.write_bytes(pickle.dumps((vectorizer, classes), pickle.HIGHEST_PROTOCOL))
    _write_rows("train.txt", matrix, numbers, len(classes))
    if tool == "napkinxc":
        from napkinxc.models import PLT

        PLT(MODEL).fit_on_file("train.txt")
    else:
        from omikuji import Model

        Model.train_on_data("train.txt").save(MODEL)


def predict(tool: str, labels: list[list[str]], texts: list[str]) -> None:
    vectorizer, classes = pickle.loads(FEATURES.read_bytes())
    matrix = vectorizer.transform(texts)
    if tool == "napkinxc":
        from napkinxc.models import PLT

        _write_rows("test.txt", matrix, [[0]] * len(texts), len(classes))
        ranked = PLT(MODEL).predict_for_file("test.txt", top_k=TOP)
    else:
        from omikuji import Model

        model = Model.load(MODEL)
        ranked = [[n for n, _ in model.predict(pairs, top_k=TOP)] for pairs in _pairs(matrix)]
    with open("ranked.tsv", "w", encoding="ascii") as out:
        out.write("labels\ttruths\n")
        for best, truths in zip(ranked, labels, strict=True):
            out.write(f"{json.dumps([classes[n] for n in best])}\t{json.dumps(truths)}\n")


if __name__ == "__main__":
    jobs = {"train": train, "predict": predict}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", choices=["omikuji", "napkinxc"])
    parser.add_argument("job", choices=jobs)
    parser.add_argument("source")
    arguments = parser.parse_args()
    jobs[arguments.job](arguments.tool, *map(list, zip(*formats.read(arguments.source), strict=True)))
