"""Test accuracy with no options, or beside that with an encoder. For several labels it is micro F1.

    python -m benchmarks.accuracy DIR [--encoder minilm] [--most N] [--only banking77 banking77/5 ...]

`banking77/5` trains on the published set of five examples a class, `DIR/intents/banking77/train-5.jsonl`.
"""

import argparse
import random
import shlex
from pathlib import Path

import textcat
from benchmarks import formats, fortunes
from benchmarks.formats import Row
from benchmarks.inputs import Inputs
from benchmarks.report import show

CORPORA = (
    *("20ng", "imdb", "ohsumed", "webkb", "banking77", "clinc150", "sms-spam", "agnews", "mr"),
    *("tweeteval-irony", "gnad-de", "thucnews-zh", "sib-ar", "sib-hi", "sib-ja", "sib-ru", "sib-th"),
    *("reuters", "cooking", "goemotions", *fortunes.FOLDERS),
)


def read(arguments: argparse.Namespace, name: str, part: str) -> list[Row]:
    corpus, _, each = name.partition("/")
    [path] = shlex.split(Inputs(arguments.data, arguments.scratch, corpus, "usual")[part])
    if each and part == "train":
        path = str(arguments.data / "intents" / corpus / f"train-{each}.jsonl")
    rows = list(formats.read(path, "latin-1"))
    return (
        random.Random(0).sample(rows, arguments.most) if len(rows) > (arguments.most or len(rows)) else rows
    )


def score(train: list[Row], test: list[Row], encoder: str) -> float:
    (labels, texts), (truths, new) = zip(*train, strict=True), zip(*test, strict=True)
    model = textcat.train(texts, labels, encoder=encoder)
    return 100 * model.evaluate(new, truths)["micro_f1" if model.multilabel else "accuracy"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--encoder")
    parser.add_argument("--most", type=int, help="draw at most so many documents from each split")
    parser.add_argument("--only", nargs="+", default=CORPORA)
    parser.add_argument("--scratch", type=Path, default=Path("build/bench"))
    arguments = parser.parse_args()
    for name in arguments.only:
        train, test = (read(arguments, name, part) for part in ("train", "test"))
        found = (f"{score(train, test, each):.1f}" for each in filter(None, ["none", arguments.encoder]))
        show(name, *found)


if __name__ == "__main__":
    main()
