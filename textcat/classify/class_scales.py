"""`--class-scaling`: let each class lean on the terms that mark it out (after NBSVM, Wang and Manning 2012).

A term's evidence is r = log((p / sum p) / (q / sum q)), where p and q count the documents that hold it inside
and outside the class, plus a smoothing count. Scaling its column by |r| is the same as dividing its penalty
by r^2, which the solver can do for every class in one sweep.
"""

from typing import NamedTuple

import numpy as np

from textcat.data.sparse import Csr
from textcat.runtime.native.kernel import F32, I32, I64, F32x2, Lanes, kernel
from textcat.runtime.native.primitives import largest, load, prefetch, store


class ClassScales(NamedTuple):
    """What the scales of all classes have in common."""

    rows: Csr
    strength: float
    smoothing: float
    energies: F32
    """Each column's share of the sum of squares."""
    trust: F32
    """What each column's r^2 is multiplied by."""

    @staticmethod
    def of(rows: Csr, strength: float, two_sided: bool) -> ClassScales:
        """Measure the columns. Between two classes a rare term's ratio is mostly chance, and is shrunk."""
        energies = np.zeros(rows.width, np.float32)
        _add_squares(rows.indices, rows.data, energies)
        energies /= max(energies.sum(), np.float32(1e-30))
        if not two_sided:
            return ClassScales(rows, strength, 1, energies, np.ones_like(energies))
        rarity = 1 + np.log((1 + len(rows)) / (1 + rows.doc_freq).astype(np.float32))
        return ClassScales(rows, strength, 4, energies, (1 / np.square(rarity)).astype(np.float32))

    def fill(self, members: Csr, cells: F32x2) -> None:
        """Set the right half of `cells`, which are zeros, to (1 - strength) + strength * r^2 / (r^2's mean).

        The mean is weighted by `energies`, so rows keep their length. Dense columns and the bias get 1.
        """
        rows, lanes = self.rows, cells.shape[1] // 2
        _count_inside(rows.indptr, rows.indices, members.indptr, members.indices, cells)
        inside = np.bincount(members.indices, rows.lengths()[members.row_numbers()], lanes)
        imagined = self.smoothing * rows.width
        totals = np.log((inside + imagined) / (len(rows.data) - inside + imagined)).astype(np.float32)
        logs = np.log(np.arange(len(rows) + 1, dtype=np.float32) + self.smoothing)
        _counts_to_scales(lanes, rows.doc_freq, logs, totals, self.energies, self.trust, self.strength, cells)
        cells[rows.width :, lanes:] = 1


@kernel
def _add_squares(indices: I32, data: F32, sums: F32) -> None:
    for p in range(len(data)):
        sums[np.uint32(indices[p])] += data[p] * data[p]


@kernel
def _count_inside(indptr: I64, indices: I32, class_ptr: I64, classes: I32, cells: F32x2) -> None:
    for row in range(len(indptr) - 1):
        last = indptr[row + 1] - 1
        for g in range(class_ptr[row], class_ptr[row + 1]):
            lane = np.uint32(classes[g])
            for p in range(indptr[row], last + 1):
                prefetch(cells, indices[min(p + 24, last)] * cells.shape[1])
                cells[np.uint32(indices[p]), lane] += 1


@kernel
def _counts_to_scales(
    zero: Lanes, doc_freq: I32, logs: F32, totals: F32, energies: F32, trust: F32, strength: float,
    cells: F32x2,
) -> None:  # fmt: skip
    """Turn the class counts in the left half of `cells` into scales. `logs[n]` is log(n + smoothing)."""
    lanes, mean = len(zero), zero + 1e-9
    for term in range(len(doc_freq)):
        place, ratio = 2 * lanes * term, zero + (logs[0] - logs[doc_freq[term]])
        if largest(load(cells, place, zero)) > 0:
            for k in range(lanes):
                inside = np.uint32(cells[term, k])
                cells[term, k] = logs[inside] - logs[np.uint32(doc_freq[term] - inside)]
            ratio = load(cells, place, zero)
        ratio -= load(totals, 0, zero)
        square = ratio * ratio * trust[term]
        store(cells, place + lanes, square)
        mean += square * energies[term]
    factor = (zero + strength) / mean
    for place in range(0, 2 * lanes * len(doc_freq), 2 * lanes):
        store(cells, place, zero)
        store(cells, place + lanes, load(cells, place + lanes, zero) * factor + max(1 - strength, 1e-4))
