"""Spread class shares from a few labelled rows to the rest, over the graph of nearest neighbours.

Each row repeatedly takes part of its shares from its neighbours, and the rest from a first guess (Zhou et al.
2004). Class sizes are then evened out as far as chance explains their differences, and each class's centre,
which weighs every word, improves the guess for another round.
"""

from dataclasses import dataclass

import numpy as np

from textcat.data.rows import Rows, reciprocal
from textcat.data.sparse import Csr, Index, merge, offsets
from textcat.numeric.groups import membership
from textcat.numeric.neighbors.graph import neighbor_graph
from textcat.runtime.native.kernel import F32, F32x2

NEIGHBORS = 15
STEPS = 12
ROUNDS = 2
GUESS_SHARPNESS = 1.5
"""The inverse temperature of a guess, in units of the spread of a row's scores."""
CHANCE_SPREAD = 0.3
"""How far a guess from examples scatters the logarithms of equal class sizes. With none, twice that."""


@dataclass(frozen=True, eq=False)
class Spreader:
    rows: Rows
    """Of length 1: what the class centres are made of."""
    walk: Csr
    """A step to a neighbour. Each row sums to 1, or is empty, and lists a mutual neighbour twice."""

    @staticmethod
    def of(rows: Rows, near: Rows, seed: int) -> Spreader:
        """Link the documents that are nearest by the rows `near`."""
        indices, cosines = neighbor_graph(near, min(NEIGHBORS, len(near) - 1), seed)
        linked = indices >= 0
        out = Csr(offsets(linked.sum(axis=1)), indices[linked], cosines[linked] ** 2, len(near))
        edges = merge([[out, out.transpose()]], [np.arange(len(near), dtype=np.int32)] * 2, len(near))
        return Spreader(rows.unit(), edges.scale_rows(reciprocal(edges.reduce_rows(edges.data))))

    def shares(self, scores: F32x2, known: Index, truth: F32x2, doubt: float) -> F32x2:
        """Each row's share in each class.

        `scores` are the first guess, which is wrong for about a share `doubt` of the rows. The more doubt,
        the more the neighbours and the centres count. The rows `known` keep their `truth`.
        """

        def odds(guess: F32x2) -> F32x2:
            values = self.diffuse(_softmax(GUESS_SHARPNESS * guess), known, truth, min(0.5 + doubt, 0.9))
            return _sharpened(values)

        first = standardised(scores)
        shares = odds(first)
        # The walk draws rows into tight classes, and the guess scatters them evenly: go halfway.
        sizes = np.sqrt(_sizes(shares) * _sizes(_sharpened(_softmax(GUESS_SHARPNESS * first))))
        chance = CHANCE_SPREAD if len(known) else 2 * CHANCE_SPREAD
        likeness = float(np.clip(2 - np.log(sizes).std() / chance, 0, 1))
        sizes **= 1 - likeness  # settled once, or a class that has grown would go on growing
        shares, weight = _with_sizes(shares, sizes), min(doubt, 0.5) * likeness
        for _ in range(ROUNDS if weight else 0):
            shares[known] = truth
            cosines = self._centre_cosines(shares.argmax(axis=1), len(sizes))
            shares = _with_sizes(odds((1 - weight) * first + weight * standardised(cosines)), sizes)
        shares[known] = truth
        return shares

    def diffuse(self, start: F32x2, known: Index, truth: F32x2, kept: float) -> F32x2:
        """Let each row take the share `kept` of its values from its neighbours, again and again."""
        start[known] = truth
        walk, own, values = self.walk.with_data(self.walk.data * kept), start * np.float32(1 - kept), start
        for _ in range(STEPS):
            values = walk.dot(values)
            values += own
            values[known] = truth
        return values

    def _centre_cosines(self, labels: Index, classes: int) -> F32x2:
        """Each row's cosine to each class's centre, without its own part in it."""
        sums = self.rows.sum_by(membership(labels, classes))
        products = self.rows.dot(sums)
        products[np.arange(len(labels)), labels] -= self.rows.squares()
        return products * reciprocal(np.sqrt(np.einsum("tc,tc->c", sums, sums)))


def standardised(scores: F32x2) -> F32x2:
    """Scores less each row's mean, in units of a row's mean spread."""
    centred = scores - scores.mean(axis=1, keepdims=True)
    spread = np.sqrt(np.einsum("dc,dc->d", centred, centred) / scores.shape[1]).mean()
    return centred / (spread or np.float32(1))


def _softmax(logits: F32x2) -> F32x2:
    shares = np.exp(np.maximum(logits - logits.max(axis=1, keepdims=True), -30))
    return shares / shares.sum(axis=1, keepdims=True)


def _sharpened(values: F32x2) -> F32x2:
    """Odds against each row's best class, cubed, since spreading has flattened them."""
    relative = np.maximum(values / values.max(axis=1, keepdims=True), 1e-4)
    return relative * relative * relative


def _sizes(odds: F32x2) -> F32:
    return np.reciprocal(odds.sum(axis=1)) @ odds


def _with_sizes(odds: F32x2, sizes: F32) -> F32x2:
    """Turn odds into shares that sum to sizes in this proportion, by Sinkhorn's iteration."""
    wanted, scales = sizes * (len(odds) / sizes.sum()), np.ones_like(sizes)
    for _ in range(15):
        scales = wanted / ((1 / (odds @ scales)) @ odds)
    odds *= scales
    return odds / odds.sum(axis=1, keepdims=True)
