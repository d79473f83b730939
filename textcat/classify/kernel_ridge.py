"""Ridge regression on an encoder's vectors, with the Gaussian kernel exp(GAMMA (cos - 1)).

For each class, minimise |f(X) - y|^2 + RIDGE |f|^2, where y is 1 inside the class and 0 outside. The kernel's
constant and linear terms are kept exactly. The rest is spanned by landmarks (Nystrom's method), so time and
memory are linear in the documents. A landmark is the mean of several similar documents of one class, so the
model holds no document's own vector.
"""

import math
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from textcat.data.counts import Counts, Targets
from textcat.data.rows import Rows, unit_rows
from textcat.data.sparse import ROWS_PER_TASK, Csr
from textcat.data.state import State, array
from textcat.numeric.groups import members_of, nearest_centre
from textcat.runtime.native.kernel import F32, F32x2
from textcat.runtime.parallel import parallel_map, run_all, spans

GAMMA = 3.0
RIDGE = 0.05
MOST_LANDMARKS = 3072
FEWEST_IN_LANDMARK = 3
_LINEAR = GAMMA * math.exp(-GAMMA)
"""The kernel's term in cos."""
_Doubles = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class KernelRidge:
    landmarks: F32x2
    weights: F32x2
    """The landmarks and then the vector's own columns, by classes."""
    bias: F32

    @staticmethod
    def fit(vectors: F32x2, targets: Targets, seed: int) -> KernelRidge:
        """Fit the classes. If they have only a name and a description each, score by the cosine to those."""
        landmarks, members = _landmarks(vectors, targets, seed), targets.members
        if targets.sizes.max() <= 2:
            centres = nearest_centre(Rows.of(vectors), members)
            return KernelRidge(landmarks[:0], centres.weights.astype(np.float32), centres.bias)
        gram, moments, mean = _centred_products(vectors, landmarks, members)
        count = len(landmarks)
        gram[:count, :count] += RIDGE * _features(landmarks, landmarks)[:, :count]
        gram[np.diag_indices_from(gram)] += RIDGE * np.where(np.arange(len(gram)) < count, 1e-3, 1 / _LINEAR)
        weights = np.linalg.solve(gram, moments)
        bias = targets.sizes / len(vectors) - mean @ weights
        return KernelRidge(landmarks, weights.astype(np.float32), bias.astype(np.float32))

    @cached_property
    def _doubles(self) -> tuple[_Doubles, _Doubles]:
        """The arrays in float64, where the shape of a batch changes no digit of a float32 score."""
        return self.landmarks.astype(np.float64), self.weights.astype(np.float64)

    def scores(self, vectors: F32x2) -> F32x2:
        """f(x), with its high values pressed together, so that the runners-up count as in a margin."""
        landmarks, weights = self._doubles

        def score(span: tuple[int, int]) -> F32x2:
            features = _features(vectors[slice(*span)].astype(np.float64), landmarks)
            return np.arcsinh(3 * (features @ weights + self.bias)).astype(np.float32)

        return np.concatenate([self.weights[:0], *parallel_map(score, spans(len(vectors), 256))])

    def state(self) -> dict[str, Any]:
        return {"landmarks": self.landmarks, "weights": self.weights, "bias": self.bias}

    @staticmethod
    def from_state(state: State, width: int, classes: int) -> KernelRidge:
        landmarks = array(state, "landmarks", np.float32, None, width)
        weights = array(state, "weights", np.float32, len(landmarks) + width, classes)
        return KernelRidge(landmarks, weights, array(state, "bias", np.float32, classes))


def with_class_names(counts: Counts) -> tuple[F32x2, Targets]:
    """The documents' vectors and labels, and each class's name as one more example of it."""
    assert counts.vectors is not None
    named = counts.vectors.classes
    names = [name for name in counts.targets.classes if name in named]
    vectors = np.vstack([counts.vectors.values, *(named[name] for name in names)])
    return vectors, Targets.of([*counts.labels, *((name,) for name in names)])


def _features(vectors: NDArray[Any], landmarks: NDArray[Any]) -> NDArray[Any]:
    """The kernel with each landmark, less its constant and linear terms; and then the vector."""
    features = np.empty((len(vectors), len(landmarks) + vectors.shape[1]), vectors.dtype)
    curved, features[:, len(landmarks) :] = features[:, : len(landmarks)], vectors
    np.matmul(vectors * GAMMA, landmarks.T, out=curved)
    for start in range(0, len(vectors), 16):  # few enough to stay in the processor's cache
        scaled = curved[start : start + 16]
        np.multiply(np.exp(scaled) - 1 - scaled, math.exp(-GAMMA), out=scaled)
    return features


def _centred_products(vectors: F32x2, landmarks: F32x2, members: Csr) -> tuple[_Doubles, _Doubles, _Doubles]:
    """F'F and F'Y for the centred features F, and the features' mean. Only a block of F exists at a time."""
    centre = _features(vectors[:: -(-len(vectors) // 256)], landmarks).mean(axis=0)
    width, bands = len(centre), spans(len(centre), 384)
    gram, moments, mean = np.zeros((width, width)), np.zeros((width, members.width)), np.zeros(width)

    def add_band(features: F32x2, band: tuple[int, int]) -> None:
        start, stop = band
        gram[start:stop, start:] += features[:, start:stop].T @ features[:, start:]

    for start, stop in spans(len(vectors), ROWS_PER_TASK):
        parts = (vectors[start:stop][slice(*span)] for span in spans(stop - start, 256))
        features = np.concatenate(list(parallel_map(partial(_features, landmarks=landmarks), parts)))
        features -= centre  # roughly, so that single precision holds the products
        run_all(partial(add_band, features), bands)
        moments += members.span(start, stop).transpose().dot(features).T
        mean += features.sum(axis=0) / len(vectors)
    for start, stop in bands:
        gram[start:stop, start:] -= np.outer(len(vectors) * mean[start:stop], mean[start:])
        gram[stop:, start:stop] = gram[start:stop, stop:].T
    return gram, moments - np.outer(mean, members.doc_freq), mean + centre


def _landmarks(vectors: F32x2, targets: Targets, seed: int) -> F32x2:
    """Halve each class along its widest direction until its parts are small, and take their means."""
    random, members = np.random.default_rng(seed), targets.members
    distinct = np.sort(np.unique(vectors @ random.random(vectors.shape[1]), return_index=True)[1])
    distinct = distinct[vectors[distinct].any(axis=1)]
    size = max(FEWEST_IN_LANDMARK, math.ceil(len(distinct) / MOST_LANDMARKS))
    classes = members.reduce_rows(members.indices + 1, np.minimum)[distinct]
    waiting = [distinct[rows] for rows in members_of(classes, members.width + 1) if len(rows) >= size]
    means = []
    while waiting:
        rows = waiting.pop()
        mean, parts = vectors[rows].mean(axis=0), len(rows) // size
        if parts < 2:
            means.append(mean)
            continue
        centred = vectors[rows] - mean
        direction = centred[random.integers(len(rows))]
        for _ in range(2):
            direction = (centred @ direction) @ centred
        waiting += np.split(rows[np.argsort(centred @ direction)], [len(rows) * (parts // 2) // parts])
    return unit_rows(np.array(means, np.float32).reshape(-1, vectors.shape[1]))
