"""`split`: part a corpus into documents to train on and documents to test on."""

from itertools import compress

import numpy as np

from textcat.data.document import Document
from textcat.errors import InputError
from textcat.evaluation.choices import Replay
from textcat.evaluation.splitting import Constraints, fair_test_rows, hold_out
from textcat.io.read.reader import Documents
from textcat.model.dataset import read_dataset
from textcat.notices import log, plural, some
from textcat.options.evaluation import SplitColumns, SplitOptions
from textcat.options.presets import TRAINING_PRESET
from textcat.options.run import SeedOption
from textcat.options.spec import Typed, build

_WORDS_ALONE = {"ngrams": 1, "char_ngrams": "none", "pair_weight": 0, "shape_weight": 0}


def split_documents(opened: Documents, typed: Typed) -> tuple[list[Document], list[Document]]:
    """Give the documents to train on and those to test on, in the order and spelling of the input."""
    replay, name, size = Replay(opened), opened.name, build(SplitOptions, typed).test_size
    documents = replay.documents
    labels = [document.labels for document in documents]
    tested = fair_test_rows(labels, name) or [n for n, each in enumerate(labels) if each]
    labelled = len(tested)
    if documents and not labelled:
        raise InputError(f"{name}: every document is without a label; {opened.label_hint}")
    counting = {name: typed[name] for name in ("exact_labels",) if name in typed} | _WORDS_ALONE
    counts = read_dataset(replay.open(), counting, TRAINING_PRESET).counts
    if (share := size / labelled if isinstance(size, int) else size) >= 1:
        raise InputError(
            f"{name} has {plural(labelled, 'labelled document')}, so --test-size {size} leaves a part empty"
        )
    constraints = Constraints.of(documents, name, build(SplitColumns, typed))
    fold = hold_out(
        counts,
        np.array(tested),
        name,
        constraints,
        share,
        f"--test-size {size}",
        build(SeedOption, typed).seed,
    )
    for side, rows in ("test", fold.test), ("training", fold.train):
        if names := list(compress(counts.targets.classes, counts.targets.members.take(rows).doc_freq == 0)):
            log.warning(f"the {side} part has no document of {some(names, 10)}")
    return [documents[n] for n in fold.train], [documents[n] for n in fold.test]
