"""Which documents are copies of each other: the same, or the same but for a header, a signature or a link.

Two documents are near-duplicates if they share two thirds of the shorter one's words and a third of the
longer one's. Common words count for less, so boilerplate makes no copies. Since two people may well write
the same few words, a short text must also be matched almost whole, but for words that occur nowhere else.

Pairs are proposed by weighted MinHash with one byte a hash (Li and Koenig 2010): the rows are sorted by each
run of four bytes, and each is compared with the next. That takes n log n time, whatever the texts are.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from textcat.data.counts import Counts
from textcat.data.sparse import ROWS_PER_TASK, Csr, Index
from textcat.runtime.native.kernel import F32, I32, I64, U8, U64, inline, kernel
from textcat.runtime.parallel import run_all, spans

OF_SHORTER, OF_LONGER = 2 / 3, 1 / 3
FEWEST_SHARED, PER_UNMATCHED = 6, 2
"""In words of full weight: this many, and so many more for each that the other document lacks."""
COMMON = 100
"""A word in more than one in this many documents weighs less than 1, down to 0 if it is in all."""
MOST_OF_A_CLASS = 1 / 3
SMALL_GROUP = 10

_HASHES = 32
_FEWEST_AGREEING = 7
_DENSE = 0.1
_SMOOTHING = 10
_MIX = np.uint64(0x9E3779B97F4A7C15)


class Pairs(NamedTuple):
    left: I64
    right: I64
    resemblance: F32
    """The weighted Jaccard index of their words."""


def copy_groups(counts: Counts) -> Index:
    """For each row, the first of the rows that a chain of copies and near-duplicates joins it to."""
    same = _same_words(counts)
    pairs = _near_pairs(counts, same)
    return join(same, pairs.left, pairs.right)


def near_duplicates(counts: Counts) -> Index:
    """For each row, the first row of the group that a split must keep on one side.

    These are the `copy_groups`, but for any that holds so much of a class that no split could cut the class.
    That is a template. It is broken into small groups, in which the most alike stay together.
    """
    same, everyone = _same_words(counts), np.arange(len(counts))
    left, right, resemblance = _near_pairs(counts, same)
    firsts = join(everyone, left, right)
    loose = _in_templates(counts, firsts, same == everyone)[left]
    if loose.any():
        order = np.flatnonzero(loose)[np.argsort(-resemblance[loose], kind="stable")]
        firsts = join(join(everyone, left[~loose], right[~loose]), left[order], right[order], SMALL_GROUP)
    return firsts[same]


def identical_rows(matrix: Csr) -> Index:
    """For each row, the first row with the same values."""
    return _firsts(row_hashes(matrix))


def row_hashes(matrix: Csr, stop: int | None = None) -> U64:
    """A hash of each row's columns and values, in any order. Models store these, so they must not change.

    A row that starts with columns below `stop` is hashed by those alone.
    """
    hashes = np.empty(len(matrix), np.uint64)
    columns = matrix.width if stop is None else stop

    def hash_span(span: tuple[int, int]) -> None:
        _hash_rows(matrix.indptr[span[0] :], matrix.indices, matrix.data, columns, hashes[slice(*span)])

    run_all(hash_span, matrix.tasks())
    return hashes


def join(firsts: Index, left: Index, right: Index, most: int | None = None) -> I64:
    """Merge the groups of each pair in turn, unless that makes one of more than `most` rows.

    `firsts`, like the result, holds the first row of each row's group.
    """
    parents, sizes = firsts.astype(np.int64), np.bincount(firsts, minlength=len(firsts))
    _unite(left.astype(np.int64), right.astype(np.int64), most or len(firsts), parents, sizes)
    return parents


def _same_words(counts: Counts) -> Index:
    """For each row, the first with the same words and phrases, whatever their case and punctuation."""
    return _firsts(row_hashes(counts.matrix, counts.vocabulary.bounds.first_gram))


def _firsts(hashes: U64) -> Index:
    _, firsts, groups = np.unique(hashes, return_index=True, return_inverse=True)
    return firsts[groups]


def _in_templates(counts: Counts, firsts: Index, distinct: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Whether each row's group is large, and too much of a class or of the corpus. Only `distinct` count."""
    sizes = np.bincount(firsts[distinct], minlength=len(firsts))
    if sizes.max(initial=0) <= SMALL_GROUP:
        return np.zeros(len(firsts), bool)
    templates = sizes > max(SMALL_GROUP, MOST_OF_A_CLASS * distinct.sum())
    members = counts.targets.members.take(np.flatnonzero(distinct))
    cells = firsts[distinct][members.row_numbers()] * members.width + members.indices
    cells, held = np.unique(cells, return_counts=True)
    groups, classes = np.divmod(cells, max(members.width, 1))
    templates[groups[held > np.maximum(SMALL_GROUP, MOST_OF_A_CLASS * members.doc_freq[classes])]] = True
    return templates[firsts]


def _near_pairs(counts: Counts, same: Index) -> Pairs:
    """Enough pairs of near-duplicates to link each group, among the first rows of `same`."""
    matrix, distinct = counts.matrix, same == np.arange(len(same))
    words = _word_columns(counts)
    doc_freq = (matrix.doc_freq - matrix.take(np.flatnonzero(~distinct)).doc_freq)[:words]
    weights = _word_weights(doc_freq, int(distinct.sum()))
    repeated = weights * (doc_freq > 1)
    rows, signatures = _signatures(matrix, np.flatnonzero(distinct), repeated)
    left, right = (rows[each] for each in _candidates(signatures))
    resemblance = np.empty(len(left), np.float32)
    _compare(matrix.indptr, matrix.indices, weights, repeated, left, right, np.full(words, -1), resemblance)
    near = resemblance > 0
    return Pairs(left[near], right[near], resemblance[near])


def _word_columns(counts: Counts) -> int:
    """How many columns are words. They come first, in each row too.

    A matrix made elsewhere has numbers for terms. It is taken for words if it is sparse; a dense one holds
    measurements, and rows that merely fill the same columns are no copies.
    """
    matrix, words = counts.matrix, counts.vocabulary.words
    dense = len(matrix.data) >= _DENSE * len(matrix) * matrix.width
    if dense and all(words[n] == str(n) for n in range(len(words))):
        return 0
    return counts.vocabulary.word_columns


def _word_weights(doc_freq: I32, documents: int) -> F32:
    """The smoothed idf, scaled so that 1, the most, goes to uncommon words and those of two documents."""
    documents += _SMOOTHING
    idf = np.log(documents / doc_freq.clip(1)) / np.log(min(COMMON, documents / 2))
    return np.minimum(idf, 1).astype(np.float32)


def _signatures(matrix: Csr, rows: I64, weights: F32) -> tuple[I64, NDArray[np.uint8]]:
    """The rows that have enough weight to be near another, and their MinHash bytes."""
    factors = np.random.default_rng(0).integers(2**31, size=_HASHES, dtype=np.int32) | 1
    signatures, usable = np.empty((len(rows), _HASHES), np.uint8), np.empty(len(rows), np.uint8)
    longest = matrix.lengths().max(initial=0)

    def sign(span: tuple[int, int]) -> None:
        part, scratch = slice(*span), np.empty((2, longest), np.int32)
        _min_hash(
            matrix.indptr, matrix.indices, rows[part], weights, factors,
            *scratch, signatures[part].ravel(), usable[part],
        )  # fmt: skip

    run_all(sign, spans(len(rows), ROWS_PER_TASK))
    return rows[usable > 0], signatures[usable > 0]


def _candidates(signatures: NDArray[np.uint8]) -> tuple[I64, I64]:
    """Pairs of rows that are adjacent in some order, and agree in enough of their hashes."""
    keys, found = np.arange(len(signatures), dtype=np.uint64), []
    for start in range(_HASHES):
        _sort_keys(signatures.ravel(), start, keys)
        keys.sort()
        found.append(keys[: _agreeing(signatures.ravel(), keys)].astype(np.int64))
    pairs = np.sort(np.concatenate(found))
    pairs = pairs[np.diff(pairs, prepend=-1) > 0]
    return pairs >> 32, pairs & 0xFFFFFFFF


@inline
def _mixed(value: np.uint64) -> np.uint64:
    mixed = value * _MIX
    mixed = (mixed ^ mixed >> np.uint64(32)) * _MIX
    return mixed ^ mixed >> np.uint64(32)


@kernel
def _hash_rows(indptr: I64, indices: I32, data: F32, stop: int, hashes: U64) -> None:
    for row in range(len(hashes)):
        total = np.uint64(0)
        for p in range(indptr[row], indptr[row + 1]):
            if indices[p] >= stop > indices[indptr[row]]:
                break
            value = np.uint64(np.float32(data[p]).view(np.uint32))
            total += _mixed(np.uint64(indices[p]) << np.uint64(32) | value)
        hashes[row] = total


@kernel
def _min_hash(
    indptr: I64, indices: I32, rows: I64, weights: F32, factors: I32,
    hashes: I32, costs: I32, signatures: U8, usable: U8,
) -> None:  # fmt: skip
    """Each hash picks the word with the least random number over weight. `hashes` and `costs` are scratch."""
    for n in range(len(rows)):
        count, total = 0, 0.0
        for p in range(indptr[rows[n]], indptr[rows[n] + 1]):
            if indices[p] >= len(weights):
                break
            weight = weights[indices[p]]
            hashes[count] = _mixed(np.uint64(indices[p] + 1))
            costs[count] = np.float32(16) / max(weight, np.float32(1 / 8))
            count += weight > 1 / 8
            total += weight
        usable[n] = count > 0 and total >= FEWEST_SHARED
        for h in range(_HASHES * usable[n]):
            least = np.int32(2**31 - 1)
            for word in range(count):
                draw = np.int32(np.uint32(hashes[word] * factors[h]) >> 8)
                least = min(least, np.int32(draw * costs[word]))
            signatures[n * _HASHES + h] = _mixed(np.uint64(least))


@kernel
def _sort_keys(signatures: U8, start: int, keys: U64) -> None:
    """Four bytes of each signature, then the row's number."""
    for row in range(len(keys)):
        key = 0
        for h in range(start, start + 4):
            key = key << 8 | signatures[row * _HASHES + (h & _HASHES - 1)]
        keys[row] = key << 32 | row


@kernel
def _agreeing(signatures: U8, keys: U64) -> int:
    """Overwrite the first of the sorted keys with the pairs of rows, two in a number. Returns how many."""
    count = 0
    for n in range(len(keys) - 1):
        if (keys[n] ^ keys[n + 1]) >> np.uint64(48):
            continue
        one, other = np.int64(np.uint32(keys[n])), np.int64(np.uint32(keys[n + 1]))
        agreeing = 0
        for h in range(_HASHES):
            agreeing += signatures[np.uint64(one * _HASHES + h)] == signatures[np.uint64(other * _HASHES + h)]
        keys[count] = min(one, other) << 32 | max(one, other)
        count += agreeing >= _FEWEST_AGREEING
    return count


@kernel
def _compare(
    indptr: I64,
    indices: I32,
    weights: F32,
    repeated: F32,
    left: I64,
    right: I64,
    holder: I64,
    resemblance: F32,
) -> None:
    """The resemblance of each pair, or 0 if they are no near-duplicates.

    `repeated` is `weights` without the words of one document alone. `holder` is scratch, and holds -1.
    """
    ours = our_repeated = 0.0
    for n in range(len(left)):
        if n == 0 or left[n] != left[n - 1]:
            ours = our_repeated = 0.0
            for p in range(indptr[left[n]], indptr[left[n] + 1]):
                if indices[p] >= len(weights):
                    break
                holder[indices[p]] = left[n]
                ours += weights[indices[p]]
                our_repeated += repeated[indices[p]]
        theirs = their_repeated = shared = 0.0
        for p in range(indptr[right[n]], indptr[right[n] + 1]):
            if indices[p] >= len(weights):
                break
            theirs += weights[indices[p]]
            their_repeated += repeated[indices[p]]
            shared += weights[indices[p]] * (holder[indices[p]] == left[n])
        fewest = FEWEST_SHARED + PER_UNMATCHED * (min(our_repeated, their_repeated) - shared)
        needed = max(fewest, OF_SHORTER * min(ours, theirs), OF_LONGER * max(ours, theirs))
        resemblance[n] = shared / (ours + theirs - shared) if shared >= needed else 0


@inline
def _root(parents: I64, row: int) -> int:
    while parents[row] != row:
        parents[row] = parents[parents[row]]
        row = parents[row]
    return row


@kernel
def _unite(left: I64, right: I64, most: int, parents: I64, sizes: I64) -> None:
    """Union-find, in which the lower row is the root."""
    for n in range(len(left)):
        one, other = _root(parents, left[n]), _root(parents, right[n])
        if one != other and sizes[one] + sizes[other] <= most:
            parents[max(one, other)] = min(one, other)
            sizes[min(one, other)] = sizes[one] + sizes[other]
    for row in range(len(parents)):
        parents[row] = parents[parents[row]]
