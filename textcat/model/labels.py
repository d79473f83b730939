"""Whether a corpus's labels are fit to learn from."""

from collections import Counter
from itertools import chain

from textcat.data.counts import Targets
from textcat.data.document import Labels
from textcat.data.labels import refuse_joined
from textcat.errors import InputError
from textcat.notices import some

_MANY_SINGLES, _SHARE_OF_SINGLES = 30, 0.9


def check_labels(targets: Targets, doubted: list[Labels], name: str, who_needs: str, hint: str) -> None:
    """Refuse fewer than two classes, and among the `doubted` labels those that are ids or joined."""
    if not targets.classes:
        raise InputError(f"{name}: every document is without a label; {who_needs} labels: {hint}")
    if len(targets.classes) < 2 and not targets.some_have_none:
        raise InputError(f"{name} has one class, {targets.classes[0]!r}; {who_needs} two or more")
    sizes = Counter(chain.from_iterable(doubted))
    singles = [label for label, size in sizes.items() if size == 1]
    if len(singles) >= max(_MANY_SINGLES, _SHARE_OF_SINGLES * sizes.total()):
        raise InputError(
            f"{name}: {len(singles):,} of its {len(doubted):,} labelled documents have a label of their own "
            f"({some(singles, 3)}), as in a column of ids; {hint}, or give --exact-labels"
        )
    refuse_joined(doubted, name)
