"""A method's scores, blended with those of an encoder's vectors and shifted class by class."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from textcat.classify.calibration import Thresholds, golden_section, without_unmet
from textcat.classify.estimator import Estimator
from textcat.classify.kernel_ridge import KernelRidge
from textcat.data.counts import Targets
from textcat.data.rows import Rows, reciprocal
from textcat.data.scores import Decisions, Reason
from textcat.data.sparse import Csr, Index
from textcat.data.state import State, array, require
from textcat.options.classifier import ClassifierOptions
from textcat.runtime.native.kernel import F32, F32x2

USUAL_SHARE = 0.7
_PULL = 20.0
"""What it costs, in nats, to be a whole unit away from the usual share."""
_CLEAR_GAP = 10.0
"""Two mixes differ clearly if their losses, summed over the documents, differ by so many nats."""
_STEADY = 0.5
MEANING = "(meaning)"
"""What an explanation calls the encoder's part in an answer."""


class Mix(NamedTuple):
    """scores = words * (the method's) + vectors * (the ridge's) + offsets."""

    words: float
    vectors: float
    offsets: F32
    share: float = 0.0
    """The vectors' share, with both kinds of score brought to one spread."""

    @staticmethod
    def fit(
        words: F32x2, vectors: F32x2 | None, truth: Csr, targets: Targets, options: ClassifierOptions
    ) -> Mix:
        """Find the mix under which the `truth` of held-out documents is likeliest.

        Several labels are judged each by its own curve, since a softmax would ask them all for one score.
        Under `--class-weight balanced` every class counts the same, and rare classes get an offset.
        """
        met, rarity = np.isfinite(words), np.zeros(truth.width, np.float32)
        wanted = truth.to_dense() * met
        if options.class_weight == "balanced" and not targets.multilabel:
            wanted *= wanted.sum() / truth.width * reciprocal(wanted.sum(axis=0))
            rarity[:] = np.log(targets.sizes).mean() - np.log(targets.sizes)
        own, word_scale = _standardised(words, met)
        others, vector_scale = (own, 0.0) if vectors is None else _standardised(vectors, met)

        def fit(share: float) -> tuple[float, float, float]:
            return _fit_softmax((1 - share) * own + share * others, rarity, wanted, met)

        def loss(share: float) -> float:
            if not targets.multilabel:
                return fit(share)[0]
            mix = Mix((1 - share) * word_scale, share * vector_scale, rarity)
            mixed = mix.apply(Decisions(words), None if vectors is None else Decisions(vectors))
            logits = Thresholds.fit(mixed, truth, targets.sizes).apply(without_unmet(mixed)).ranking
            return float((np.logaddexp(0, logits) - wanted * logits).sum(where=met, dtype=np.float64))

        share = 0.0 if vectors is None else options.encoder_share
        if share is None:
            share = _best_share(loss)
        _, sharpness, shift = fit(share)
        return Mix(
            (1 - share) * word_scale, share * vector_scale, rarity * np.float32(shift / sharpness), share
        )

    def apply(self, words: Decisions, vectors: Decisions | None) -> Decisions:
        """Mix the scores of every class. One that scores -inf by its words stays at that."""
        met = np.isfinite(words.values)
        scores = np.where(met, words.values, np.float32(0)) * np.float32(self.words) + self.offsets
        if vectors is not None:
            scores += np.where(met, vectors.values, np.float32(0)) * np.float32(self.vectors)
        return Decisions(np.where(met, scores, words.values))


@dataclass(frozen=True, eq=False)
class Blend:
    """With a `ridge`, the rows' dense columns are the encoder's vectors, and the method reads the rest."""

    inner: Estimator
    ridge: KernelRidge | None
    mix: Mix

    def _words(self, rows: Rows) -> Rows:
        return rows if self.ridge is None else Rows.of(rows.sparse)

    def scores(self, rows: Rows) -> Decisions:
        vectors = None if self.ridge is None else Decisions(self.ridge.scores(rows.dense))
        return self.mix.apply(Decisions.of(self.inner.scores(self._words(rows))), vectors)

    def reasons(self, rows: Rows, answers: Index, most: int) -> list[list[Reason]]:
        """The method's reasons and, as `MEANING`, how far the vector lifts the answer."""
        found = self.inner.reasons(self._words(rows), answers, most)
        if self.ridge is None:
            return found
        scores = self.ridge.scores(rows.dense)
        lifts = (scores[np.arange(len(scores)), answers] - scores.mean(axis=1)) * self.mix.vectors
        return [
            [(reason, weight * self.mix.words) for reason, weight in own] + [(MEANING, lift)] * (lift > 0)
            for own, lift in zip(found, lifts.tolist(), strict=True)
        ]

    def top_columns(self, most: int) -> list[list[int]]:
        return self.inner.top_columns(most)

    def state(self) -> dict[str, Any]:
        return {
            "blend": {**self.mix._asdict(), "ridge": self.ridge and self.ridge.state()},
            **self.inner.state(),
        }

    @staticmethod
    def from_state(state: State, inner: Estimator, vector_width: int, classes: int) -> Blend:
        words, vectors, share = (float(state[key]) for key in ("words", "vectors", "share"))
        require(np.isfinite([words, vectors, share]).all(), "its mix is out of range")
        ridge = KernelRidge.from_state(state["ridge"], vector_width, classes) if vector_width else None
        return Blend(inner, ridge, Mix(words, vectors, array(state, "offsets", np.float32, classes), share))


def _standardised(scores: F32x2, met: NDArray[np.bool_]) -> tuple[F32x2, float]:
    """Scores in units of their mean spread within a document, and the factor that gives this."""
    scores = np.where(met, scores, np.float32(0))
    scores -= np.divide(scores.sum(axis=1, keepdims=True), met.sum(axis=1, keepdims=True, dtype=np.float32))
    scores *= met
    spread = float(np.sqrt(np.square(scores).mean(axis=1)).sum()) / max(1, len(scores))
    scale = 1 / spread if spread > 0 else 1.0
    return scores * np.float32(scale), scale


def _best_share(loss: Callable[[float], float]) -> float:
    """The share with the least loss, which stays near the usual one where the documents say little.

    Vectors that are clearly worse than the words, and do not clearly add to them, get none.
    """
    best, words_alone = (
        golden_section(lambda share: loss(share) + _PULL * (share - USUAL_SHARE) ** 2, 0, 1),
        loss(0),
    )
    useless = loss(1) - words_alone > _CLEAR_GAP > words_alone - loss(best)
    return 0.0 if useless else round(best, 2)


def _fit_softmax(
    scores: F32x2, rarity: F32, wanted: F32x2, met: NDArray[np.bool_]
) -> tuple[float, float, float]:
    """The least log loss of softmax(a * scores + b * rarity), with a and b, by Newton's method."""
    columns, mass = (scores, np.broadcast_to(rarity, scores.shape)), wanted.sum(axis=1)
    observed = np.array([np.vdot(wanted, each) for each in columns], np.float64)
    weights = start = np.array([1.0, 0.0])
    for _ in range(30):
        logits = np.where(met, scores * np.float32(weights[0]) + rarity * np.float32(weights[1]), -np.inf)
        top = logits.max(axis=1, keepdims=True)
        shares = np.exp(np.maximum(logits - top, -60))
        totals = shares.sum(axis=1, keepdims=True)
        loss = float(mass @ (np.log(totals) + top)[:, 0] - observed @ weights)
        shares /= totals
        means = np.array([np.einsum("dc,dc->d", shares, each) for each in columns])
        squares = [[np.einsum("dc,dc,dc->d", shares, a, b) @ mass for a in columns] for b in columns]
        curvature = np.array(squares) - (means * mass) @ means.T + _STEADY * np.eye(2)
        step = np.linalg.solve(curvature, observed - means @ mass - _STEADY * (weights - start))
        if np.abs(step).max() < 0.01:
            break
        weights = weights + step / max(1, 2 * np.abs(step).max())
    return loss, max(float(weights[0]), 0.1), float(weights[1])
