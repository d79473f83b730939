"""Which documents train and which test, for `split` and `--folds`: by class, by group or by time."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from textcat.data.counts import Counts
from textcat.data.document import Document, Labels, Picked, drawn_rows, mark_of
from textcat.data.labels import spelling_key
from textcat.data.sparse import Index
from textcat.errors import InputError
from textcat.evaluation.dates import rank_times
from textcat.io.read.cells import CellError, as_name
from textcat.io.read.columns import column_values
from textcat.model.folds import Fold
from textcat.notices import log, plural, some
from textcat.numeric.duplicates import join, near_duplicates
from textcat.numeric.splits import cut_by_time, stratify
from textcat.options.evaluation import SplitColumns


class Constraints(NamedTuple):
    """What --group-column and --time-column say of each document."""

    groups: Index | None = None
    """The first document of its group."""
    times: Index | None = None
    """The rank of its time."""

    @staticmethod
    def of(documents: Sequence[Document], name: str, columns: SplitColumns) -> Constraints:
        """Read the columns, from documents that were opened with origins."""
        groups, times, ids = None, None, [document.id for document in documents]
        if columns.group_column is not None:
            cells = column_values(documents, columns.group_column, "--group-column", name)
            groups = _first_of_group(cells, ids, f"{name}, --group-column {columns.group_column}")
        if columns.time_column is not None:
            cells = column_values(documents, columns.time_column, "--time-column", name)
            times = rank_times(cells, ids, f"{name}, --time-column {columns.time_column}")
        return Constraints(groups, times)

    def padded(self, count: int) -> Constraints:
        """For `count` documents, of which the added ones are groups of their own, and the earliest."""
        groups, times = self
        return Constraints(
            None if groups is None else np.concatenate([groups, np.arange(len(groups), count)]),
            None if times is None else np.pad(times, (0, count - len(times))),
        )


def fair_test_rows(labels: Sequence[Labels], name: str) -> list[int] | None:
    """The documents that `sample` drew at random. None if no label comes from its sheets."""
    if not any(map(mark_of, labels)):
        return None
    if not (rows := drawn_rows(labels)):
        raise cannot_know(name)
    return rows


def cannot_know(name: str) -> InputError:
    return InputError(
        f"cannot know how good a model is from {name}: none of its labelled documents is marked as drawn at "
        "random, and picked ones can be far easier or harder than the rest; label the rows of a sheet from "
        "textcat sample whose why is random, and give it as --labels"
    )


def _first_of_group(cells: list[Any], ids: list[str], place: str) -> Index:
    """Group the cells. Blank ones are one group, and so are the spellings of a name, so neither can leak."""
    firsts: dict[str, int] = {}
    groups = np.empty(len(cells), np.int64)
    for n, cell in enumerate(cells):
        try:
            groups[n] = firsts.setdefault(spelling_key(as_name(cell)), n)
        except CellError:
            raise InputError(f"{place}: {cell!r} in document {ids[n]} is no name; store it as text") from None
    return groups


def hold_out(
    counts: Counts, tested: Index, name: str, constraints: Constraints, share: float, wanted: str, seed: int
) -> Fold:
    """Split once, with `share` of the `tested` documents to test on. `wanted` is the option, for messages."""
    (fold,) = _split(counts, tested, name, constraints, [1 - share, share], wanted, seed, rotate=False)
    picked = np.array([type(counts.labels[n]) is Picked for n in fold.test.tolist()])
    if picked.any():
        log.warning(f"{name}: {plural(int(picked.sum()), 'picked document')} left out, as unfit to test on")
    return Fold(fold.train, fold.test[~picked])


def make_folds(
    counts: Counts, tested: Index, name: str, constraints: Constraints, count: int, seed: int
) -> list[Fold]:
    """Make folds that test the `tested` documents. By time there is one more part, which is never tested."""
    parts = count + (constraints.times is not None)
    folds = _split(
        counts,
        tested,
        name,
        constraints.padded(len(counts)),
        [1 / parts] * parts,
        f"--folds {count}",
        seed,
        rotate=True,
    )
    small = [counts.targets.classes[n] for n in np.flatnonzero(counts.targets.sizes < count)]
    if small and len(tested) == len(counts):
        log.warning(f"fewer documents than the {count} folds, so their figures are rough: {some(small, 10)}")
    return folds


def _split(
    counts: Counts,
    labelled: Index,
    name: str,
    constraints: Constraints,
    shares: list[float],
    wanted: str,
    seed: int,
    *,
    rotate: bool,
) -> list[Fold]:
    """Test on each part but the first; with `rotate` on that too, unless it is the earliest.

    The shares are of the `labelled` documents that may be tested on. Any other follows its time, or its group
    if that has such a document, and is else trained on. With `rotate` it is never tested on.
    """
    (groups, times), copies = constraints, near_duplicates(counts)
    if times is not None:
        units, noun = times, "distinct time"
    else:
        units, noun = (copies, "distinct document") if groups is None else (_units(groups, copies), "group")
    distinct, numbers = np.unique(units[labelled], return_inverse=True)
    has = f"{name} has {plural(len(distinct), noun)}" + " to test on" * (len(labelled) < len(counts))
    if len(distinct) < len(shares):
        raise InputError(f"{has}, too few for {wanted}, which leaves a part empty")
    by_unit = np.full(len(units), -1)
    if times is not None:
        by_unit[units[labelled]] = cut_by_time(numbers, shares)
        parts = np.maximum.accumulate(by_unit)[units]
        folds = [Fold(np.flatnonzero(parts < n), np.flatnonzero(parts == n)) for n in range(1, len(shares))]
    else:
        targets = replace(counts.targets, members=counts.targets.members.take(labelled))
        by_unit[units[labelled]] = stratify(targets, numbers, shares, seed, first_gets_all=not rotate)
        parts, tested = by_unit[units], range(0 if rotate else 1, len(shares))
        folds = [Fold(np.flatnonzero(parts != n), np.flatnonzero(parts == n)) for n in tested]
    if rotate and len(labelled) < len(counts):
        folds = [_testing_only(fold, labelled, copies) for fold in folds]
    if not all(len(fold.train) and len(fold.test) for fold in folds):
        raise InputError(f"{has}, so {wanted} leaves a part empty")
    folds = _without_leaks(folds, copies, counts.ids, name, "a near-copy")
    if groups is not None:
        folds = _without_leaks(folds, groups, counts.ids, name, "a document of the same --group-column")
    return folds


def _testing_only(fold: Fold, tested: Index, copies: Index) -> Fold:
    """Test on `tested` documents alone, and learn from no other document that is a near-copy of one."""
    test = fold.test[np.isin(fold.test, tested)]
    return Fold(fold.train[np.isin(fold.train, tested) | ~np.isin(copies[fold.train], copies[test])], test)


def _units(groups: Index, copies: Index) -> Index:
    """Join the groups that share a near-copy, unless stock phrases would make one group of most of them."""
    joined = join(copies, np.arange(len(groups)), groups)
    largest = max(len(groups) / 2, int(np.bincount(groups).max()))
    return joined if np.bincount(joined).max() <= largest else groups


def _without_leaks(folds: list[Fold], groups: Index, ids: list[str], name: str, what: str) -> list[Fold]:
    """Leave out the test documents whose group is trained on. They could not change sides."""
    leaks = [np.isin(groups[fold.test], groups[fold.train]) for fold in folds]
    if any(leaking.all() for leaking in leaks):
        raise InputError(f"{name}: nothing is left to test on, as each document has {what} in training")
    left_out = [ids[n] for fold, leaking in zip(folds, leaks, strict=True) for n in fold.test[leaking]]
    if left_out:
        log.warning(
            f"{name}: {plural(len(left_out), 'test document')} left out for having {what} in training "
            f"({some(left_out, 3)})"
        )
    return [Fold(fold.train, fold.test[~leaking]) for fold, leaking in zip(folds, leaks, strict=True)]
