"""Simulate afternoons of labelling, with a corpus's own labels in place of a person.

    python -m benchmarks.afternoons accuracy DIR/banking77 [--encoder minilm]
    python -m benchmarks.afternoons intervals DIR/banking77

The training split is the pool, and the test split gives the accuracy. Both are counted once. For intervals
the pool is a part of the training split, and the rest gives the true accuracy of documents like the pool's.
"""

import argparse
from dataclasses import replace
from itertools import chain

import numpy as np

from textcat.data.document import marked
from textcat.evaluation.choices import choices_of
from textcat.evaluation.crossvalidation import cross_validate
from textcat.io.read.reader import Documents, open_input
from textcat.io.read.sheets import RANDOM
from textcat.io.read.source import Part, Source
from textcat.model.dataset import read_dataset
from textcat.model.fit import fit_model
from textcat.model.sampling import draw_sample
from textcat.options.sampling import SampleOptions
from textcat.runtime.parallel import workers

ROUNDS = (100, 100, 100, 100)
DRAWS, AFTERNOONS, AFTERNOON_POOL = 3, 30, 2500


class Simulation:
    def __init__(self, folder, typed):
        self.train, test = (
            list(chain.from_iterable(open_input(Source((f"{folder}/{part}.jsonl",))).batches()))
            for part in ("train", "test")
        )
        self.typed = typed
        self.whole = read_dataset(Documents(folder, Part([self.train + test])), typed, "accurate")
        self.test = self.whole.counts.take(np.arange(len(self.train), len(self.whole.counts)))

    def dataset(self, pool, known):
        """The documents `pool`, with the labels that are `known` by row."""
        part = self.whole.take(pool)
        return replace(part, counts=replace(part.counts, labels=[known.get(n, ()) for n in pool.tolist()]))

    def sampled(self, pool, seed):
        known = {}
        for size in ROUNDS:
            dataset = self.dataset(pool, known)
            sample = draw_sample(dataset, len(pool), size, SampleOptions.random_share, self.typed, seed)
            for n, why in zip(pool[sample.rows].tolist(), sample.reasons, strict=True):
                known[n] = marked(self.train[n].labels, "random" if why == RANDOM else "picked")
        return known

    def at_random(self, size, seed):
        rows = np.random.default_rng(seed).choice(len(self.train), size, replace=False)
        return {n: self.train[n].labels for n in rows.tolist()}

    def accuracy(self, pool, known, seed, test):
        model, fitted = fit_model(self.dataset(pool, known), self.typed, seed)
        best, _ = model.scorer.score(model.rows(fitted.narrow(test))).best()
        return np.mean([(model.classes[n],) == true for n, true in zip(best, test.labels, strict=True)])


def accuracy(simulation):
    pool, total = np.arange(len(simulation.train)), sum(ROUNDS)
    ways = {
        f"{total} from sample": lambda seed: simulation.sampled(pool, seed),
        f"{total} at random": lambda seed: simulation.at_random(total, seed),
        f"{2 * total} at random": lambda seed: simulation.at_random(2 * total, seed),
    }
    for name, labels in ways.items():
        found = [
            100 * simulation.accuracy(pool, labels(seed), seed, simulation.test) for seed in range(DRAWS)
        ]
        print(f"{name}: {np.mean(found):.1f} ({', '.join(f'{each:.1f}' for each in found)})", flush=True)


def intervals(simulation):
    results = []
    for seed in range(AFTERNOONS):
        pool, rest = np.split(
            np.random.default_rng(seed).permutation(len(simulation.train)), [AFTERNOON_POOL]
        )
        known = simulation.sampled(pool, seed)
        documents = [simulation.train[n]._replace(labels=known.get(n, ())) for n in pool.tolist()]
        choices = choices_of({**simulation.typed, "folds": 5})
        _, figures = cross_validate(Documents("the pool", Part([documents])), choices, None, seed)
        true = simulation.accuracy(pool, known, seed, simulation.whole.counts.take(rest))
        low, high = figures["intervals"]["accuracy"]
        results.append((low <= true <= high, figures["accuracy"] - true))
        print(f"stated {figures['accuracy']:.3f} ({low:.3f} to {high:.3f}), true {true:.3f}", flush=True)
    held, errors = zip(*results, strict=True)
    print(f"The interval held {sum(held)} times in {AFTERNOONS}; mean error {np.mean(errors):+.3f}.")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("figure", choices=["accuracy", "intervals"])
    parser.add_argument("corpus", help="a folder with train.jsonl and test.jsonl")
    parser.add_argument("--encoder")
    parser.add_argument("--jobs", type=int)
    given = parser.parse_args()
    with workers(given.jobs):
        simulation = Simulation(given.corpus, {"encoder": given.encoder} if given.encoder else {})
        (accuracy if given.figure == "accuracy" else intervals)(simulation)


if __name__ == "__main__":
    main()
