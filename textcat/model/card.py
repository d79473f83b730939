"""The model card: what a model was trained on, and how it did on held-out documents.

It holds no date, path or id, so the same documents give the same card from any kind of input.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, compress
from typing import Any, NamedTuple

import numpy as np
import orjson

from textcat.data.counts import Counts
from textcat.data.document import Labels
from textcat.data.state import State, array, require
from textcat.metrics.classes import FEWEST_IN_CLASS, Contingency, Floats, Outcomes, overall_scores
from textcat.metrics.confidence import Advice, least_shown, precision_curve
from textcat.metrics.intervals import intervals
from textcat.model.answers import Answers
from textcat.numeric.duplicates import row_hashes
from textcat.runtime.native.kernel import F32, I32

PRECISION = 0.95
"""What the card's --min-score is for."""
WEAKEST = 5
_METRICS = ("accuracy", "micro_f1", "macro_f1")
_QUANTILES, _BINS = 200, 10


class HeldOut(NamedTuple):
    """Figures from labelled documents that a second fit did not see."""

    documents: int
    scores: dict[str, float]
    intervals: dict[str, tuple[float, float]]
    weakest: dict[str, float]
    """The lowest F1 scores, by class."""
    advice: Advice
    mean_scores: F32
    """Of the documents' best answers, in rising bins of like size."""
    accuracies: F32
    """In those bins."""

    @staticmethod
    def of(truths: Sequence[Labels], answers: Answers, *, multilabel: bool) -> HeldOut:
        outcomes = Outcomes.of(truths, answers.labels)
        scores, table, best = overall_scores(outcomes), Contingency.of(outcomes), answers.best_scores()
        f1 = table.scores()["f1"]
        judged = (f1 < 1) & (table.support >= min(FEWEST_IN_CLASS, int(table.support.max(initial=0))))
        weakest = [n for n in np.lexsort((-table.support, f1)).tolist() if judged[n]][:WEAKEST]
        given = np.fromiter(chain.from_iterable(compress(answers.scores, answers.labels)), np.float64)
        curve = precision_curve(outcomes, given, least_shown(answers.scores) if multilabel else None)
        bins = np.searchsorted(np.sort(best), best) * _BINS // len(best)
        sizes = np.bincount(bins)
        return HeldOut(
            outcomes.documents,
            {name: scores[name] for name in _METRICS},
            intervals(outcomes, scores),
            {outcomes.classes[n]: float(f1[n]) for n in weakest},
            curve.advice(PRECISION),
            *(
                (np.bincount(bins, each) / sizes.clip(1))[sizes > 0].astype(np.float32)
                for each in (best, outcomes.right)
            ),
        )

    def chances(self, scores: F32) -> Floats:
        """How often a held-out answer with each of these scores was right. Towards 0, that falls to 0."""
        start = int(self.mean_scores[0] == 0)
        means, accuracies = np.append(0, self.mean_scores), np.append(0, self.accuracies)
        return np.interp(scores, means[start:], accuracies[start:])

    def facts(self) -> dict[str, Any]:
        return {
            "documents": self.documents,
            **self.scores,
            "intervals": {name: list(each) for name, each in self.intervals.items()},
            "weakest": self.weakest,
            "automation": self.advice._asdict(),
        }

    @staticmethod
    def from_state(state: State) -> HeldOut:
        means = array(state, "mean_scores", np.float32, None)
        advice = [state["automation"][key] for key in Advice._fields]
        require(len(means) and {*map(type, advice)} <= {int, float, type(None)}, "its card is out of range")
        return HeldOut(
            int(state["documents"]),
            {name: float(state[name]) for name in _METRICS},
            {
                name: (float(state["intervals"][name][0]), float(state["intervals"][name][1]))
                for name in _METRICS
            },
            {str(name): float(f1) for name, f1 in state["weakest"].items()},
            Advice(*advice),
            means,
            array(state, "accuracies", np.float32, len(means)),
        )

    def state(self) -> dict[str, Any]:
        return self.facts() | {"mean_scores": self.mean_scores, "accuracies": self.accuracies}


@dataclass(frozen=True, eq=False)
class Card:
    textcat_version: str
    documents: int
    """The labelled ones."""
    machine_labelled: int
    """The unlabelled documents that were learned from too."""
    class_sizes: I32
    """Of the labelled documents, for the classifier's classes."""
    machine_sizes: I32 | None
    """The same for the machine-labelled ones, if there are any."""
    fingerprint: str
    held_out: HeldOut | None
    """None if no labelled documents stand for the corpus."""
    usual_scores: F32
    """Evenly spaced quantiles of the held-out documents' best scores. Empty if none was held out."""

    def facts(self, classes: list[str]) -> dict[str, Any]:
        """The card as `inspect --json` gives it."""
        return {
            "textcat_version": self.textcat_version,
            "documents": self.documents,
            "machine_labelled": self.machine_labelled,
            "class_sizes": dict(zip(classes, self.class_sizes.tolist(), strict=True)),
            "fingerprint": self.fingerprint,
            "held_out": self.held_out and self.held_out.facts(),
        }

    def state(self) -> dict[str, Any]:
        return vars(self) | {"held_out": self.held_out and self.held_out.state()}

    @staticmethod
    def from_state(state: State, classes: int) -> Card:
        return Card(
            *(str(state["textcat_version"]), int(state["documents"]), int(state["machine_labelled"])),
            array(state, "class_sizes", np.int32, classes),
            None if state["machine_sizes"] is None else array(state, "machine_sizes", np.int32, classes),
            str(state["fingerprint"]),
            state["held_out"] and HeldOut.from_state(state["held_out"]),
            array(state, "usual_scores", np.float32, None),
        )


def score_quantiles(answers: Answers) -> F32:
    best = np.sort(answers.best_scores())
    count = min(len(best), _QUANTILES)
    return best[(2 * np.arange(count) + 1) * len(best) // max(1, 2 * count)]


def corpus_fingerprint(counts: Counts) -> str:
    """SHA-256 of the documents' words, phrases and labels, in their order."""
    from hashlib import sha256

    digest = sha256(counts.vocabulary.words.blob.data)
    digest.update(row_hashes(counts.matrix, counts.vocabulary.bounds.first_pair).astype("<u8").data)
    digest.update(orjson.dumps(counts.labels, default=list))
    return digest.hexdigest()
