"""Test accuracy from ten labels a class, or from class names alone, with the training split as the pool.

python -m benchmarks.few_labels DIR [--encoder minilm] [--each N] [--only 20ng agnews]
"""

import argparse
from pathlib import Path

import numpy as np

import textcat
from textcat.io.read.reader import open_input
from textcat.io.read.source import Source
from textcat.options.reading import ReadOptions

CORPORA = ("20ng", "agnews", "banking77", "clinc150", "reuters", "mr", "sms-spam")
DRAWS = 3


def read(folder, part, classes=None):
    """The documents with one label, of the ten largest classes where some have several."""
    path = folder / part if (folder / part).is_dir() else folder / f"{part}.jsonl"
    options = ReadOptions(encoding="latin-1" if path.is_dir() else "utf-8")
    documents = [each for batch in open_input(Source((str(path),), options)).batches() for each in batch]
    single = [each for each in documents if len(each.labels) == 1]
    texts, labels = (
        np.array([each.text for each in single], object),
        np.array([each.labels[0] for each in single]),
    )
    if classes is None:
        names, sizes = np.unique(labels, return_counts=True)
        classes = names if len(single) == len(documents) else names[np.argsort(-sizes)[:10]]
    kept = np.isin(labels, classes)
    return texts[kept], labels[kept]


def accuracies(folder, each, encoder):
    """Without the pool and with it, as the mean of the draws."""
    texts, labels = read(folder, "train")
    classes = np.unique(labels)
    test, truth = read(folder, "test", classes)
    found = []
    for seed in range(DRAWS):
        random = np.random.default_rng(seed)
        drawn = np.concatenate(
            [random.permutation(np.flatnonzero(labels == name))[:each] for name in classes]
        )
        options = {"encoder": encoder, "seed": seed, "classes": None if each else classes.tolist()}
        models = (
            textcat.train(texts[drawn], labels[drawn], unlabelled=pool, **options)
            for pool in (None, np.delete(texts, drawn))
        )
        found.append([100 * np.mean(np.array(model.predict(test)) == truth) for model in models])
    return np.mean(found, axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--encoder", default="none")
    parser.add_argument("--each", type=int, default=10, help="labels a class; 0 gives the names alone")
    parser.add_argument("--only", nargs="+", default=CORPORA)
    arguments = parser.parse_args()
    for name in arguments.only:
        alone, pooled = accuracies(arguments.data / name, arguments.each, arguments.encoder)
        print(f"{name}: {alone:.1f} alone, {pooled:.1f} with the pool", flush=True)


if __name__ == "__main__":
    main()
