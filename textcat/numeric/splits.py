"""Stratified splits that keep identical documents on one side."""

from collections.abc import Iterable, Sequence

import numpy as np

from textcat.data.counts import Targets
from textcat.data.ragged import Ragged
from textcat.data.sparse import Csr, Index, offsets
from textcat.runtime.native.kernel import F32, I32, I64, U64, kernel

_MIX = np.uint64(0x9E3779B97F4A7C15)


def identical_rows(matrix: Csr) -> Index:
    """For each row, the first row with the same counts."""
    _, firsts, groups = np.unique(row_hashes(matrix), return_index=True, return_inverse=True)
    return firsts[groups]


def row_hashes(matrix: Csr) -> U64:
    """Hash each row's columns and values, in any order. Models store these, so they must never change."""
    prints = np.empty(len(matrix), np.uint64)
    _fingerprint(matrix.indptr, matrix.indices, matrix.data, prints)
    return prints


def identical_texts(texts: Iterable[str]) -> Index:
    """For each text, the first that is the same but for letter case and spacing."""
    firsts: dict[str, int] = {}
    keys = (" ".join(text.casefold().split()) for text in texts)
    return np.fromiter((firsts.setdefault(key, n) for n, key in enumerate(keys)), np.int64)


def stratify(
    targets: Targets, duplicates: Index, shares: Sequence[float], seed: int, *, first_gets_all: bool = False
) -> Index:
    """Give each document a part, so that each part gets its share of every label. Duplicates stay together.

    This is iterative stratification (Sechidis et al. 2011), on groups of duplicates: the rarest label goes
    first, and each group joins the part that most lacks it. With `first_gets_all`, no label is too rare for
    part 0.
    """
    _, groups, sizes = np.unique(duplicates, return_inverse=True, return_counts=True)
    grouped = targets.members.take(np.argsort(groups, kind="stable"))
    labels = Ragged(grouped.indptr[offsets(sizes)], grouped.indices).tally(grouped.width)
    rarest_first = np.argsort(targets.sizes, kind="stable")
    rarity = labels.reduce_rows(np.argsort(rarest_first)[labels.indices], np.minimum)
    order = np.lexsort((np.random.default_rng(seed).permutation(len(sizes)), -sizes, rarity))
    wanted = np.outer(targets.sizes, shares)
    if first_gets_all:
        wanted[:, 0] = wanted[:, 0].clip(1)
    parts = np.empty(len(sizes), np.int64)
    _fill_parts(
        *(labels.indptr, labels.indices, labels.data, order, rarest_first[rarity], sizes),
        *(
            np.array(shares, np.float32),
            wanted.astype(np.float32).ravel(),
            np.zeros(len(shares), np.int64),
            parts,
        ),
    )
    return parts[groups]


@kernel
def _fingerprint(indptr: I64, indices: I32, data: F32, prints: U64) -> None:
    for row in range(len(prints)):
        total = np.uint64(0)
        for p in range(indptr[row], indptr[row + 1]):
            value = np.uint64(np.float32(data[p]).view(np.uint32))
            mixed = (np.uint64(indices[p]) << np.uint64(32) | value) * _MIX
            mixed = (mixed ^ mixed >> np.uint64(32)) * _MIX
            total += mixed ^ mixed >> np.uint64(32)
        prints[row] = total


@kernel
def _fill_parts(
    indptr: I64,
    labels: I32,
    counts: F32,
    order: I64,
    rarest: I64,
    sizes: I64,
    shares: F32,
    wanted: F32,
    filled: I64,
    parts: I64,
) -> None:
    """Among parts that lack the same whole number of documents, the one that is furthest behind wins."""
    k, dealt = len(shares), 0
    for group in order:
        dealt += sizes[group]
        best, most, furthest = 0, -(2**62), 0.0
        for part in range(k):
            want = wanted[rarest[group] * k + part]
            lack = int(want) if want > 0 else int(want) - 1
            behind = shares[part] * dealt - filled[part]
            if lack > most or (lack == most and behind > furthest):
                best, most, furthest = part, lack, behind
        parts[group] = best
        filled[best] += sizes[group]
        for p in range(indptr[group], indptr[group + 1]):
            wanted[labels[p] * k + best] -= counts[p]
