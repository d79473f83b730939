"""`split`: part a corpus into documents to train on and documents to test on."""

from itertools import compress

import numpy as np

from textcat.data.counts import Targets
from textcat.data.document import Document
from textcat.errors import InputError
from textcat.notices import log, plural, some
from textcat.numeric.splits import identical_texts, stratify


def hold_out(
    documents: list[Document], name: str, test_size: int | float, seed: int, label_hint: str
) -> tuple[list[Document], list[Document]]:
    """Both parts keep the order of the input."""
    if not documents:
        raise InputError(f"{name} holds no documents")
    if missing := [document.id for document in documents if not document.labels]:
        raise InputError(
            f"{name}: {len(missing):,} of {plural(len(documents), 'document')} without a label "
            f"({some(missing, 3)}); {label_hint}"
        )
    share = test_size / len(documents) if isinstance(test_size, int) else test_size
    targets = Targets.of([document.labels for document in documents])
    duplicates = identical_texts(document.text for document in documents)
    tested = stratify(targets, duplicates, [1 - share, share], seed, first_gets_all=True) == 1
    if share >= 1 or tested.all() or not tested.any():
        distinct = plural(len(np.unique(duplicates)), "distinct document")
        raise InputError(f"{name} has {distinct}, so --test-size {test_size} leaves a part empty")
    held = targets.members.take(np.flatnonzero(tested)).doc_freq
    for side, lacking in ("test", held == 0), ("training", held == targets.sizes):
        if names := list(compress(targets.classes, lacking)):
            log.warning(f"too few documents for the {side} part to get any: {some(names, 10)}")
    return list(compress(documents, ~tested)), list(compress(documents, tested))
