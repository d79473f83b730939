"""A mixture of word distributions, scored so that no document votes for itself.

A document's score in a cluster is the mean log-probability of its words there, with its own share of the
cluster's counts taken out. Plain EM on sparse text stays where it starts, since each document's rare words
tie it to the cluster that holds it.
"""

from dataclasses import dataclass

import numpy as np

from textcat.data.rows import Rows, reciprocal
from textcat.data.sparse import ROWS_PER_TASK, Csr
from textcat.runtime.native.kernel import F32, I32, I64, F32x2, kernel
from textcat.runtime.parallel import run_all, spans

SMOOTHING = 0.05
"""Every cluster holds each word this much, in units of its mean weight in a document that has it."""
BURSTINESS = 1.5


def emphasis(counts: Csr, weights: F32) -> F32:
    """Column factors that undo `weights` and favour bursty terms: a topic's words repeat in a document."""
    repeated = counts.data > 1
    repeats = np.bincount(counts.indices[repeated], np.log(counts.data[repeated]), counts.width)
    return (reciprocal(weights) * (1 + repeats / counts.doc_freq.clip(1)) ** BURSTINESS).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Mixture:
    words: Csr
    """Each row sums to 1, or is empty."""
    floor: F32

    @staticmethod
    def of(amounts: Csr) -> Mixture:
        words = amounts.scale_rows(reciprocal(amounts.reduce_rows(amounts.data)))
        totals = np.bincount(words.indices, words.data, words.width)
        floor = SMOOTHING * totals / amounts.doc_freq.clip(1)
        return Mixture(words, floor.clip(1e-12).astype(np.float32))

    def counts(self, members: Csr) -> F32x2:
        """Words by clusters, smoothed."""
        counts = Rows.of(self.words).sum_by(members)
        counts += self.floor[:, None]
        return counts

    def log_probabilities(self, members: Csr) -> F32x2:
        """Words by clusters."""
        counts = self.counts(members)
        return np.log(counts / counts.sum(axis=0, dtype=np.float64).astype(np.float32))

    def held_out_scores(self, members: Csr) -> F32x2:
        """Documents by clusters."""
        counts, words = self.counts(members), self.words
        scores = words.dot(np.log(counts))

        def leave_out(span: tuple[int, int]) -> None:
            part, shares = words.span(*span), members.span(*span)
            _leave_out(
                *(part.indptr, part.indices, part.data, shares.indptr, shares.indices, shares.data),
                *(counts, self.floor, scores[slice(*span)]),
            )

        run_all(leave_out, spans(len(words), ROWS_PER_TASK))
        totals = np.bincount(members.indices, members.data, members.width) + self.floor.sum()
        scores -= np.log(totals).astype(np.float32)
        held = totals[members.indices]
        scores[members.row_numbers(), members.indices] += np.log(held / (held - members.data).clip(1e-12))
        scores[words.lengths() == 0] = 0
        return scores


@kernel
def _leave_out(
    indptr: I64,
    indices: I32,
    data: F32,
    starts: I64,
    clusters: I32,
    shares: F32,
    counts: F32x2,
    floor: F32,
    scores: F32x2,
) -> None:
    for row in range(len(scores)):
        for q in range(starts[row], starts[row + 1]):
            cluster, share, change = clusters[q], shares[q], np.float32(0)
            for p in range(indptr[row], indptr[row + 1]):
                count = counts[indices[p], cluster]
                change += data[p] * np.log(max(count - share * data[p], floor[indices[p]]) / count)
            scores[row, cluster] += change
