"""Merge the two nearest clusters until k are left: scipy's linkage, on distances computed here."""

import os
from contextlib import suppress
from pathlib import Path

import numpy as np

from textcat.cluster.task import Task
from textcat.data.rows import Rows
from textcat.data.sparse import Index
from textcat.errors import InputError
from textcat.numeric.neighbors.products import Products
from textcat.runtime.native.kernel import F64
from textcat.runtime.parallel import run_all

_BYTES_PER_PAIR = 17
"""A distance, the copy that scipy works on, and its check that each is finite."""


def fit(task: Task, k: int) -> Index:
    size, ward = len(task.rows), task.options.linkage == "ward"
    needed, allowed = size * (size - 1) // 2 * _BYTES_PER_PAIR, _memory() // 2
    if needed > allowed:
        raise InputError(
            f"agglomerative needs {needed / 1e9:,.1f} GB for the distances between {size:,} documents, and "
            f"half of this machine's memory is {allowed / 1e9:,.1f} GB; use --method topics or bisect"
        )
    from scipy.cluster.hierarchy import linkage

    squared = _squared_distances(task.rows if ward else task.rows.unit())
    # Between unit rows, the squared distance is twice the cosine distance.
    merges = linkage(np.sqrt(squared, out=squared) if ward else squared, task.options.linkage)
    return _roots(merges[: size - k, :2].astype(np.int64), size)


def _squared_distances(rows: Rows) -> F64:
    """Each pair once, row by row."""
    size, squares, products = len(rows), rows.squares().astype(np.float64), Products(rows)
    distances = np.empty(size * (size - 1) // 2)

    def fill(span: tuple[int, int]) -> None:
        for row, dots in enumerate(products.of(rows.span(*span)), span[0]):
            start, later = row * (2 * size - row - 1) // 2, slice(row + 1, size)
            distances[start : start + size - row - 1] = squares[row] + squares[later] - 2 * dots[later]

    run_all(fill, products.blocks(size))
    return distances.clip(0, out=distances)


def _roots(merges: Index, size: int) -> Index:
    """Each document's cluster after these merges, of which the i-th makes node `size + i`."""
    roots = np.arange(size + len(merges))
    for step in reversed(range(len(merges))):
        roots[merges[step]] = roots[size + step]
    return np.unique(roots[:size], return_inverse=True)[1]


def _memory() -> int:
    """The machine's, or a container's limit if that is less."""
    total = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    with suppress(OSError, ValueError):
        return min(total, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return total
