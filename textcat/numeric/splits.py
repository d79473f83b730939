"""Deal documents into parts: stratified, with each group on one side, or in order of time."""

from collections.abc import Sequence

import numpy as np

from textcat.data.counts import Targets
from textcat.data.ragged import Ragged
from textcat.data.sparse import Csr, Index, offsets, side_by_side
from textcat.numeric.groups import membership
from textcat.runtime.native.kernel import F32, I32, I64, kernel


def stratify(
    targets: Targets, groups: Index, shares: Sequence[float], seed: int, *, first_gets_all: bool = False
) -> Index:
    """Give each document a part, so that each part gets its share of every label. Groups stay together.

    This is iterative stratification (Sechidis et al. 2011), on groups: the rarest label goes first, and each
    group joins the part that most lacks it. With `first_gets_all`, no label is too rare for part 0.
    """
    _, groups, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    members = _with_none_as_label(targets.members)
    grouped = members.take(np.argsort(groups, kind="stable"))
    labels = Ragged(grouped.indptr[offsets(sizes)], grouped.indices).tally(grouped.width)
    rarest_first = np.argsort(members.doc_freq, kind="stable")
    rarity = labels.reduce_rows(np.argsort(rarest_first)[labels.indices], np.minimum)
    order = np.lexsort((np.random.default_rng(seed).permutation(len(sizes)), -sizes, rarity))
    wanted = np.outer(members.doc_freq, shares)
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


def _with_none_as_label(members: Csr) -> Csr:
    """Add a column for the documents that have no label, so that those are shared out too."""
    if not (empty := members.lengths() == 0).any():
        return members
    return side_by_side([members, membership(np.where(empty, 0, -1), 1)])


def cut_by_time(times: Index, shares: Sequence[float]) -> Index:
    """Give each document a part, the earliest part 0, with sizes as near to the shares as ties allow.

    `times` are ranks from 0 without gaps, and at least as many as the parts. No part is empty.
    """
    before = np.cumsum(np.bincount(times))[:-1]
    cuts: list[int] = []
    for to_come, wanted in zip(range(len(shares) - 2, -1, -1), np.cumsum(shares) * len(times), strict=False):
        first = cuts[-1] + 1 if cuts else 0
        cuts.append(first + int(np.abs(before[first : len(before) - to_come] - wanted).argmin()))
    return np.searchsorted(cuts, times)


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
    """Deal the groups. Among parts that lack the same whole number of documents, the furthest behind wins.

    For a group of several, a part's lack is taken relative to its share (Sainte-Laguë). Otherwise the large
    groups, which come first, would all join the largest part.
    """
    k, dealt, largest = len(shares), 0, 0.0
    for share in shares:
        largest = max(largest, share)
    for group in order:
        dealt += sizes[group]
        half = 0.0
        for p in range(indptr[group], indptr[group + 1]):
            if labels[p] == rarest[group]:
                half = counts[p] / 2
        best, most, furthest = 0, -(2**62), 0.0
        for part in range(k):
            want = float(wanted[rarest[group] * k + part])
            if sizes[group] > 1 and shares[part] < largest:
                want = (want - half) * largest / shares[part] + half
            lack = int(want) if want > 0 else int(want) - 1
            behind = shares[part] * dealt - filled[part]
            if lack > most or (lack == most and behind > furthest):
                best, most, furthest = part, lack, behind
        parts[group] = best
        filled[best] += sizes[group]
        for p in range(indptr[group], indptr[group + 1]):
            wanted[labels[p] * k + best] -= counts[p]
