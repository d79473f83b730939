"""Recognise a model's training documents, from a bounded sample of their hashes that holds no text.

A document's fingerprint is a hash of its counts in the model's vocabulary, so it is the same from raw text,
preprocessed text or a matrix. The sample is the lowest fingerprints (a bottom-k sketch), so whether any
document would be in it can be told from that document's own fingerprint.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from textcat.data.sparse import Csr
from textcat.data.state import State, array, require
from textcat.metrics.intervals import wilson
from textcat.numeric.duplicates import row_hashes

Fingerprints = NDArray[np.uint32]

MOST_KEPT = 8192
TOLERATED = 0.2
"""The share of the documents that should be new, and may be training documents all the same."""
_BEYOND_CHANCE = 100
"""So many distinct documents are not all training documents by chance."""


def fingerprints(matrix: Csr) -> Fingerprints:
    """Hash each row of counts. An empty row gives 0."""
    return (row_hashes(matrix) >> np.uint64(32)).astype(np.uint32)


@dataclass(frozen=True, eq=False)
class TrainingSample:
    lowest: Fingerprints
    """Distinct and rising."""
    repeats: float
    """The share of training documents that have a copy. So many new ones will have one too (Good-Turing)."""

    @staticmethod
    def of(found: Fingerprints) -> TrainingSample:
        distinct, counts = np.unique(found[found > 0], return_counts=True)
        return TrainingSample(
            distinct[:MOST_KEPT], float(counts[counts > 1].sum() / max(1, int(counts.sum())))
        )

    def overlap(self, found: Fingerprints) -> float | None:
        """Estimate the share of training documents among these. None if chance copies explain it."""
        limit = self.lowest[-1] if len(self.lowest) == MOST_KEPT else np.iinfo(np.uint32).max
        distinct, counts = np.unique(found[(found > 0) & (found <= limit)], return_counts=True)
        known = np.isin(distinct, self.lowest, assume_unique=True)
        if not known.any():
            return None
        share = float(counts[known].sum() / counts.sum())
        too_many = wilson(share, int(counts.sum()))[0] > self.repeats + TOLERATED * (1 - self.repeats)
        one_holds_the_other = known.sum() >= min(len(self.lowest), max(len(distinct), _BEYOND_CHANCE))
        return share if too_many or one_holds_the_other else None

    def state(self) -> dict[str, Any]:
        return dict(vars(self))

    @staticmethod
    def from_state(state: State) -> TrainingSample:
        require(0 <= state["repeats"] <= 1, "its share of repeated documents is out of range")
        return TrainingSample(array(state, "lowest", np.uint32, None), float(state["repeats"]))
