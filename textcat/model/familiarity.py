"""Lower the scores of documents that are unlike the training ones.

A document's typicality (see `word_profile`) is held against that of held-out training documents of its
length. Below a knee, its trust falls exponentially from 1 towards 0. The knee stands where ordinary documents
lose a fixed, small part of their trust on average, which bounds the harm to calibration.
"""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from textcat.data.counts import Counts
from textcat.data.scores import Scores
from textcat.data.sparse import Index
from textcat.data.state import State, require
from textcat.metrics.classes import Floats
from textcat.model.fingerprints import Fingerprints
from textcat.model.word_profile import WordProfile

FAMILIAR_SHARE = 0.95
"""Of documents like the training ones, so many are called familiar."""
_COST, _LOW_COST = 0.037, 0.008
"""The trust that ordinary documents lose. Two classes are seldom topics, and several labels lose it whole."""
_DECAY = 0.35
"""The fall in log trust for each spread below the knee."""
_LEAST_SPREAD = 1.0
"""Keeps a corpus of form letters from distrusting every new word."""
_LEAST_TRUST = 1e-4
_FEW_WORDS = 300
"""In a corpus of fewer words, a held-out document is as strange as an off-topic one. The knee then moves
towards the training documents' own typicality, so that only text like theirs is trusted."""
_FEWEST, _ENOUGH, _PARTS = 10, 2000, 5


class Scale(NamedTuple):
    """Turns typicality into a margin: its distance above the knee, in spreads."""

    slope: float
    """Of typicality against the logarithm of the length, which is kept within the next two."""
    shortest: float
    longest: float
    knee: float = 0.0
    spread: float = 1.0
    """From the median of the held-out documents down to their lowest tenth."""
    familiar_from: float = 0.0
    """The least margin of a familiar document."""

    @staticmethod
    def fit(typicality: Floats, lengths: Index, cost: float) -> Scale:
        sizes = np.log1p(lengths)
        shortest, longest = np.quantile(sizes, [0.01, 0.99]).tolist()
        sizes = sizes.clip(shortest, longest)
        sizes -= sizes.mean()
        scale = Scale(float(sizes @ typicality / (sizes @ sizes + 1)), shortest, longest)
        levelled = scale.margins(typicality, lengths)
        least, low, median = np.quantile(levelled, [1 - FAMILIAR_SHARE, 0.1, 0.5]).tolist()
        spread = max(_LEAST_SPREAD, median - low)
        below, above = float(levelled.min()), median
        for _ in range(20):
            knee = (below + above) / 2
            below, above = (
                (below, knee) if 1 - trust((levelled - knee) / spread).mean() > cost else (knee, above)
            )
        return scale._replace(knee=below, spread=spread, familiar_from=(least - below) / spread)

    def raised(self, spreads: float) -> Scale:
        """Move the knee up. Which documents are called familiar stays."""
        return self._replace(
            knee=self.knee + spreads * self.spread, familiar_from=self.familiar_from - spreads
        )

    def margins(self, typicality: Floats, lengths: Index) -> Floats:
        usual = self.slope * np.log1p(lengths).clip(self.shortest, self.longest)
        return (typicality - usual - self.knee) / self.spread


@dataclass(frozen=True, eq=False)
class Familiarity:
    profile: WordProfile
    scale: Scale

    @staticmethod
    def fit(counts: Counts, marks: Fingerprints) -> Familiarity | None:
        """Learn from training documents and their fingerprints.

        None for a handful of documents, and for a matrix that does not say how long they were.
        """
        if counts.lengths is None or not counts.vocabulary.word_columns:
            return None
        rows = np.unique(marks, return_index=True)[1]  # distinct, and in random order
        if len(rows := rows[counts.lengths[rows] > 0][:_ENOUGH]) < _FEWEST:
            return None
        profile, targets = WordProfile.fit(counts), counts.targets
        cost = _LOW_COST if targets.multilabel or len(targets.classes) == 2 else _COST
        scale = Scale.fit(_held_out(profile, counts, rows, marks), counts.lengths[rows], cost)
        if (caution := 1 - (counts.lengths.sum(dtype=np.int64) / _FEW_WORDS) ** 4) > 0:
            own = float(np.median(scale.margins(profile.typicality(counts), counts.lengths)))
            scale = scale.raised(float(caution) * max(0.0, own))
        return Familiarity(profile, scale)

    def held_out(self, counts: Counts, rows: Index, marks: Fingerprints) -> Floats:
        """The margins that some of the training documents `counts` would have as new ones."""
        typicality = _held_out(self.profile, counts, rows, marks)
        return self.scale.margins(typicality, counts.word_counts()[rows])

    def margins(self, counts: Counts) -> Floats:
        """How far each document is from losing trust. Below 0 it does."""
        return self.scale.margins(self.profile.typicality(counts), counts.word_counts())

    def state(self) -> dict[str, Any]:
        return {"profile": self.profile.state(), "scale": self.scale._asdict()}

    @staticmethod
    def from_state(state: State, words: int, vector_width: int) -> Familiarity:
        scale = Scale(*(float(state["scale"][key]) for key in Scale._fields))
        require(np.isfinite(scale).all() and scale.spread > 0, "its scale of familiarity is out of range")
        return Familiarity(WordProfile.from_state(state["profile"], words, vector_width), scale)


def trust(margins: Floats) -> Floats:
    """From 1, for a document like the training ones, to nearly 0."""
    return np.exp(_DECAY * margins.clip(max=0)).clip(_LEAST_TRUST)


def margins_of(familiarity: Familiarity | None, counts: Counts) -> Floats:
    """Each document's margin. A model without familiarity trusts all."""
    return np.zeros(len(counts)) if familiarity is None else familiarity.margins(counts)


def discounted(scores: Scores, trusted: Floats, *, multilabel: bool) -> Scores:
    """Scale each document's scores by its trust. Rival classes share the rest evenly, and still sum to 1."""
    scaled = scores.scaled(trusted)
    if multilabel or scores.candidates is not None:
        return scaled
    return scaled._replace(
        shown=scaled.shown + ((1 - trusted) / scores.shown.shape[1]).astype(np.float32)[:, None]
    )


def _held_out(profile: WordProfile, counts: Counts, rows: Index, marks: Fingerprints) -> Floats:
    """Measure `rows` by profiles that lack them and their copies: about a fifth of the corpus at a time."""
    typicality, matrix, fewest = np.empty(len(rows)), counts.matrix, _fewest_documents(counts)
    parts = marks[rows] % max(1, round(_PARTS * np.isin(marks, marks[rows]).mean()))
    for part in set(parts.tolist()):
        without = np.flatnonzero(np.isin(marks, marks[rows[parts == part]]))
        left, held = matrix.doc_freq - matrix.take(without).doc_freq, counts.take(rows[parts == part])
        known = (left >= fewest)[held.matrix.indices]
        held = replace(held, matrix=held.matrix.with_data(held.matrix.data * known))
        typicality[parts == part] = WordProfile.fit(counts, without, profile.least).typicality(held)
    return typicality


def _fewest_documents(counts: Counts) -> Index:
    """For each column, the documents that it takes to be kept: those of the rarest of its kind."""
    doc_freq, bounds = counts.matrix.doc_freq, counts.vocabulary.bounds
    blocks = np.split(doc_freq, [bounds.first_phrase, bounds.first_pair])
    return np.repeat([max(1, each.min(initial=len(counts))) for each in blocks], list(map(len, blocks)))
