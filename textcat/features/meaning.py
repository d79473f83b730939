"""An encoder's vectors as columns beside the words, for clustering, neighbours and matrix files."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from textcat.data.counts import Counts
from textcat.data.rows import Rows
from textcat.data.sparse import Csr
from textcat.data.state import State, require
from textcat.data.vectors import EncoderId
from textcat.runtime.native.kernel import F32x2

EVEN_LENGTH = 25
"""In documents of so many distinct words, words and vector weigh the same. Longer ones rely on words."""


@dataclass(frozen=True)
class Meaning:
    encoder: EncoderId
    width: int
    word_share: float
    """The words' share of a row's squared length. A classifier finds its own mix."""

    @staticmethod
    def fit(counts: Counts) -> Meaning:
        assert counts.vectors is not None
        length = float(counts.matrix.doc_freq[: counts.vocabulary.word_columns].sum()) / len(counts)
        return Meaning(
            counts.vectors.encoder, counts.vectors.values.shape[1], length / (length + EVEN_LENGTH)
        )

    def vectors(self, counts: Counts) -> F32x2:
        assert counts.vectors is not None
        require(counts.vectors.values.shape[1] == self.width, "the vectors do not fit their encoder")
        return counts.vectors.values

    def beside(self, weighted: Csr, counts: Counts) -> Rows:
        words, vectors = np.sqrt([self.word_share, 1 - self.word_share], dtype=np.float32)
        return Rows(weighted.with_data(weighted.data * words), self.vectors(counts) * vectors)

    def state(self) -> dict[str, Any]:
        return {"encoder": self.encoder._asdict(), "width": self.width, "word_share": self.word_share}

    @staticmethod
    def from_state(state: State) -> Meaning:
        require(
            state["width"] > 0 and 0 <= state["word_share"] <= 1, "its encoder's columns are out of range"
        )
        return Meaning(
            EncoderId.from_state(state["encoder"]), int(state["width"]), float(state["word_share"])
        )
