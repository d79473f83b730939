"""What a clustering method is given.

Each method's file has `fit(task, k)`, which returns an `Assigner` or, lacking one, each row's cluster.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from textcat.cluster.graph import Neighborhoods
from textcat.data.rows import Rows
from textcat.data.sparse import Index
from textcat.numeric.duplicates import identical_rows
from textcat.options.cluster import ClusterOptions
from textcat.runtime.native.kernel import F32

GRAPH_DOCUMENTS = 10_000


@dataclass(frozen=True, eq=False)
class Task:
    rows: Rows
    """None of them is empty."""
    emphasis: F32 | None
    """Column factors that turn the rows into amounts of words; None where they are no bag of words."""
    options: ClusterOptions
    seed: int

    @cached_property
    def duplicates(self) -> Index:
        """For each row, the first that is the same."""
        return identical_rows(self.rows.to_csr())

    @cached_property
    def distinct(self) -> Index:
        return np.flatnonzero(self.duplicates == np.arange(len(self.duplicates)))

    @cached_property
    def neighborhoods(self) -> Neighborhoods:
        return self.neighborhoods_of(GRAPH_DOCUMENTS)

    def neighborhoods_of(self, most: int) -> Neighborhoods:
        """Copies are left out: they would be each other's only neighbours."""
        return Neighborhoods.of(
            self.rows, self.distinct[sample(len(self.distinct), most, self.seed)], self.seed
        )


def sample(total: int, most: int, seed: int) -> Index:
    """At most `most` numbers below `total`, in rising order."""
    if total <= most:
        return np.arange(total)
    return np.sort(np.random.default_rng(seed).choice(total, most, replace=False))
