"""`python -m benchmarks.in_memory DIR`: the Python estimators beside scikit-learn's, on lists of texts.

Imports and reading are not timed: each contender first runs on a few texts. The exit code is 1 if textcat
is not as many times faster as a case asks.
"""

import argparse
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import textcat
from benchmarks import formats
from benchmarks.peers.steps import pipeline

WARM_UP = 500


class Split(NamedTuple):
    texts: list[str]
    labels: list[str]

    @staticmethod
    def read(folder: Path, name: str) -> Split:
        path = folder / name if (folder / name).is_dir() else folder / f"{name}.jsonl"
        rows = list(formats.read(str(path), "latin-1"))
        return Split([text for _, text in rows], [labels[0] for labels, _ in rows])

    def few(self) -> Split:
        return Split(*(each[:: len(each) // WARM_UP + 1] for each in self))


def classify(estimator: Any, train: Split, test: Split) -> str:
    predicted = estimator.fit(*train).predict(test.texts)
    return f"accuracy {np.mean(predicted == np.array(test.labels)):.1%}"


def vectorize(estimator: Any, train: Split, test: Split) -> str:
    rows = estimator.fit_transform(train.texts), estimator.transform(test.texts)
    return f"{rows[0].shape[1]:,} columns"


class Case(NamedTuple):
    corpus: str
    job: Callable[[Any, Split, Split], str]
    ours: Callable[[], Any]
    steps: list[str]
    """The peer, from `peers/steps.py`."""
    times_faster: int


CASES = {
    "classify": Case("20ng", classify, textcat.TextClassifier, ["strong", "svm"], 15),
    "vectorize": Case("imdb", vectorize, textcat.TextVectorizer, ["default"], 10),
}


def median_seconds(name: str, make: Callable[[], Any], case: Case, splits: list[Split], repeat: int) -> float:
    case.job(make(), *(each.few() for each in splits))
    seconds = []
    for _ in range(repeat):
        start = time.perf_counter()
        result = case.job(make(), *splits)
        seconds.append(time.perf_counter() - start)
    print(f"  {name:<14}{' '.join(f'{each:.2f}' for each in seconds)} s, {result}", flush=True)
    return float(np.median(seconds))


def reaches_target(case: Case, folder: Path, repeat: int) -> bool:
    print(f"{case.job.__name__} {case.corpus}")
    splits = [Split.read(folder / case.corpus, name) for name in ("train", "test")]
    ours = median_seconds("textcat", case.ours, case, splits, repeat)
    peer = median_seconds("scikit-learn", lambda: pipeline(case.steps), case, splits, 1)
    print(f"  {peer / ours:.1f} times faster; the target is {case.times_faster}")
    return peer / ours >= case.times_faster


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.in_memory", description=__doc__)
    parser.add_argument("data", type=Path, metavar="DIR", help="the folder that holds 20ng and imdb")
    parser.add_argument("--only", choices=CASES, help="run this case alone")
    parser.add_argument("--repeat", type=int, default=5, help="runs of textcat, whose median counts")
    given = parser.parse_args()
    cases = [CASES[given.only]] if given.only else CASES.values()
    reached = [reaches_target(case, given.data, given.repeat) for case in cases]
    sys.exit(not all(reached))


if __name__ == "__main__":
    main()
