"""The tables of docs/reference/trust.md: `python -m benchmarks.familiarity DIR [--encoder minilm]`."""

import argparse
import json
import pickle
import random
import time
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.report import head, show
from textcat.data.document import Document
from textcat.evaluation.evidence import from_model
from textcat.io.read.reader import Documents
from textcat.io.read.source import Part
from textcat.metrics.confidence import reliability
from textcat.model.dataset import Dataset, read_dataset
from textcat.model.fit import train
from textcat.model.models import ClassifierModel
from textcat.model.predict import predict
from textcat.options.presets import TRAINING_PRESET
from textcat.options.run import AnswerOptions
from textcat.options.spec import Typed
from textcat.runtime.parallel import workers
from textcat.tasks.drift import examine

TEAMS = ("card", "transfer", "top", "")
"""A `banking77` intent goes to the first of these that its name holds."""
OFF_TOPIC = {"banking77": "intents", "clinc150": "intents", "teams": "intents", "20ng": "ohsumed"}
OTHERS = ("mr", "imdb", "sms-spam", "agnews", "ohsumed", "webkb", "thucnews-zh", "reuters", "goemotions")
LEFT_OUT, DRAWS, BATCH = 10, 20, 1000


class Corpora:
    def __init__(self, folder: Path, typed: Typed) -> None:
        self.folder, self.typed = folder, typed

    def read(self, corpus: str, split: str) -> list[Document]:
        if corpus == "teams":
            return [
                each._replace(labels=(next(team or "account" for team in TEAMS if team in each.labels[0]),))
                for each in self.read("banking77", split)
            ]
        if corpus == "20ng-mixed":  # the two splits dealt again, so that both are from the same weeks
            both = self.read("20ng", "train") + self.read("20ng", "test")
            random.Random(0).shuffle(both)
            return both[: len(both) * 3 // 5] if split == "train" else both[len(both) * 3 // 5 :]
        path = self.folder / corpus / ("off-topic-test" if corpus == "intents" else split)
        if path.is_dir():
            files = sorted(path.glob("*/*"))
            return [Document(str(each), (each.parent.name,), each.read_text("latin-1")) for each in files]
        rows = map(json.loads, path.with_suffix(".jsonl").read_bytes().splitlines())
        return [Document(str(row["id"]), tuple(row.get("labels", ())), row["text"]) for row in rows]

    def dataset(self, corpus: str) -> Dataset:
        return read_dataset(opened(self.read(corpus, "train")), self.typed, TRAINING_PRESET)

    @cache  # noqa: B019
    def model(self, corpus: str) -> ClassifierModel:
        return train(self.dataset(corpus), self.typed, 0)


def opened(documents: list[Document]) -> Documents:
    return Documents("the batch", Part([documents[n : n + 500] for n in range(0, len(documents), 500)], True))


def scores(model: ClassifierModel, documents: list[Document]) -> np.ndarray:
    batches = predict(model, "", opened(documents), AnswerOptions()).batches
    return np.concatenate([answers.best_scores() for _, answers in batches])


def off_topic(corpora: Corpora) -> None:
    head("corpus", "caught", "score 0.9 or more", "size", "time")
    for corpus, other in OFF_TOPIC.items():
        model, own, off = corpora.model(corpus), corpora.read(corpus, "test"), corpora.read(other, "test")
        both = [(scores(each, own), scores(each, off)) for each in (replace(model, familiarity=None), model)]
        sizes = [len(pickle.dumps(each)) for each in (replace(model, familiarity=None, card=None), model)]
        counts, start = model.counter(raw=True).count(own), time.process_time()
        assert model.familiarity is not None
        model.familiarity.margins(counts)
        spent = time.process_time() - start
        show(
            corpus,
            " → ".join(f"{(off < np.quantile(own, 0.05)).mean():.1%}" for own, off in both),
            " → ".join(f"{(off >= 0.9).mean():.1%}" for _, off in both),
            f"+{sizes[1] / sizes[0] - 1:.1%}",
            f"+{spent * 1000:.0f} ms",
        )


def ordinary(corpora: Corpora) -> None:
    head("corpus", "calibration error", "card's accuracy", "test accuracy")
    for corpus in (*OFF_TOPIC, *(() if corpora.typed else ("20ng-mixed", *OTHERS))):
        model, test = corpora.model(corpus), corpora.read(corpus, "test")
        both = [
            from_model(each, "", opened(test), with_texts=False)
            for each in (replace(model, familiarity=None), model)
        ]
        assert both[0].labels == both[1].labels
        assert model.card is not None and model.card.held_out is not None
        show(
            corpus,
            " → ".join(f"{reliability(each.outcomes, each.given_scores).error:.3f}" for each in both),
            f"{model.card.held_out.scores['accuracy']:.1%}",
            f"{both[1].outcomes.right.mean():.1%}",
        )


def new_topics(corpora: Corpora) -> None:
    """The class's own documents are from the test split, and then from those that training left out."""
    head("corpus", "batch", "first topic is 70% the class", "its share of each")
    for corpus in "20ng", "clinc150":
        dataset, test = corpora.dataset(corpus), corpora.read(corpus, "test")
        everything, purities = test + corpora.read(corpus, "train"), {BATCH: [], 300: []}
        for name in random.Random(0).sample(dataset.counts.targets.classes, LEFT_OUT):
            rows = np.flatnonzero([labels != (name,) for labels in dataset.counts.labels])
            model, draw = train(dataset.take(rows), corpora.typed, 0), random.Random(name)
            own = [each for each in test if each.labels == (name,)]
            own = own if len(own) >= BATCH // 10 else [each for each in everything if each.labels == (name,)]
            rest = [each for each in test if each.labels != (name,)]
            for size, found in purities.items():
                new = draw.sample(own, size // 10)
                batch = draw.sample(new + draw.sample(rest, size - len(new)), size)
                topics = examine(model, "", opened(batch), 0).figures["new_topics"]
                ids = set(topics[0]["ids"]) if topics else set()
                found.append(len(ids.intersection(each.id for each in new)) / max(1, len(ids)))
        for size, found in purities.items():
            shares = " ".join(f"{each:.2f}" for each in found)
            show(corpus, size, f"{sum(each >= 0.7 for each in found)} of {LEFT_OUT}", shares)


def no_drift(corpora: Corpora) -> None:
    head("corpus", "batch", "no new topic", "estimate within 3 points", "mean gap", "familiar")
    for corpus in "20ng", "20ng-mixed", "clinc150", "banking77":
        model, test, draw = corpora.model(corpus), corpora.read(corpus, "test"), random.Random(0)
        evidence = from_model(model, "", opened(test), with_texts=False)
        for size in BATCH, 300:
            batches = [draw.sample(range(len(test)), size) for _ in range(DRAWS)]
            found = [examine(model, "", opened([test[n] for n in rows]), 0).figures for rows in batches]
            gaps = np.array([each["estimated_accuracy"] for each in found])
            gaps -= [evidence.outcomes.right[rows].mean() for rows in batches]
            show(
                *(corpus, size, f"{sum(not each['new_topics'] for each in found)} of {DRAWS}"),
                *(f"{(abs(gaps) <= 0.03).sum()} of {DRAWS}", f"{100 * gaps.mean():+.1f}"),
                f"{np.mean([each['familiar'] for each in found]):.1%}",
            )


PARTS = {"off-topic": off_topic, "ordinary": ordinary, "new-topics": new_topics, "no-drift": no_drift}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--part", choices=PARTS, action="append")
    parser.add_argument("--encoder")
    given = parser.parse_args()
    corpora = Corpora(given.data, {"encoder": given.encoder} if given.encoder else {})
    with workers():
        for name in given.part or PARTS:
            PARTS[name](corpora)


if __name__ == "__main__":
    main()
