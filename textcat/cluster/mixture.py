"""A mixture of word distributions, fitted by EM in which no document votes for itself.

A document's score in a cluster is the mean log-probability of its words there, with its own share of the
cluster's counts taken out. Plain EM on sparse text stays where it starts, since each document's rare words
tie it to the cluster that holds it.
"""

from dataclasses import dataclass

import numpy as np

from textcat.native.kernel import F32, I32, I64, F32x2, kernel
from textcat.parallel import run_all, spans
from textcat.rows import Rows, reciprocal
from textcat.sparse import ROWS_PER_TASK, Csr

SMOOTHING = 0.05
"""Every cluster holds each word this much, in units of its mean weight in a document that has it."""
SHARPNESS = 5.0
"""The inverse temperature, in units of the spread of a document's scores."""
LEAST_SHARE = 0.04


@dataclass(frozen=True, eq=False)
class Mixture:
    words: Csr
    """Each row sums to 1, or is empty."""
    floor: F32

    @staticmethod
    def of(amounts: Csr) -> "Mixture":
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


def standardised(scores: F32x2) -> F32x2:
    """In units of the mean spread of a document's scores."""
    centred = scores - (scores @ np.full(scores.shape[1], 1 / scores.shape[1], np.float32))[:, None]
    spreads = np.sqrt(np.einsum("dc,dc->d", centred, centred) / scores.shape[1])
    return np.divide(centred, spreads.mean() or np.float32(1), out=centred)


def soften(scores: F32x2) -> F32x2:
    """Each document's share in each cluster, from standardised scores."""
    shares = np.exp(SHARPNESS * np.maximum(scores - scores.max(axis=1, keepdims=True), -10))
    return shares / shares.sum(axis=1, keepdims=True)


def main_shares(shares: F32x2) -> Csr:
    places, k = np.flatnonzero(shares >= LEAST_SHARE), shares.shape[1]
    indptr = places.searchsorted(np.arange(len(shares) + 1) * k)
    return Csr(indptr, (places % k).astype(np.int32), shares.ravel()[places], k)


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
