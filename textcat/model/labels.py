"""Whether a corpus's labels are fit to learn from."""

import numpy as np

from textcat.data.counts import Counts
from textcat.data.labels import refuse_joined
from textcat.errors import InputError
from textcat.notices import plural, some

_MANY_SINGLES, _SHARE_OF_SINGLES = 30, 0.9


def check_labels(counts: Counts, name: str, who_needs: str, hint: str, *, exact: bool) -> None:
    """Refuse documents without a label, a corpus of one class and, unless `exact`, labels that are none."""
    if missing := [id for id, labels in zip(counts.ids, counts.labels, strict=True) if not labels]:
        raise InputError(
            f"{name}: {len(missing):,} of {plural(len(counts), 'document')} without a label "
            f"({some(missing, 3)}); {who_needs} labels: {hint}"
        )
    targets = counts.targets
    if not targets.classes:
        raise InputError(f"{name}: no label fits any of its documents; {who_needs} labels: {hint}")
    if len(targets.classes) < 2 and not targets.some_have_none:
        raise InputError(f"{name} has one class, {targets.classes[0]!r}; {who_needs} two or more")
    if exact:
        return
    singles = np.count_nonzero(targets.sizes == 1)
    if singles >= max(_MANY_SINGLES, _SHARE_OF_SINGLES * targets.sizes.sum()):
        raise InputError(
            f"{name}: {singles:,} of its {len(counts):,} documents have a label of their own "
            f"({some(targets.classes, 3)}), as in a column of ids; {hint}, or give --exact-labels"
        )
    refuse_joined(counts.labels, name)
