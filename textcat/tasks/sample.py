"""`sample`: choose the documents that are most worth labelling."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from textcat.data.document import Document
from textcat.errors import InputError, UsageError
from textcat.evaluation.choices import Replay
from textcat.io.read.reader import Documents, MatrixInput
from textcat.io.read.source import FileOrigin
from textcat.io.write.sheets import SheetRow
from textcat.markup.visible import visible_texts
from textcat.model.dataset import read_dataset
from textcat.model.sampling import draw_sample
from textcat.notices import log, plural, some
from textcat.numeric.duplicates import row_hashes
from textcat.options.presets import TRAINING_PRESET
from textcat.options.run import SeedOption
from textcat.options.sampling import SampleOptions
from textcat.options.spec import Typed, build
from textcat.tasks.extras import Extras, matrix_with_extras, with_extras


class Chosen(NamedTuple):
    rows: list[SheetRow]
    classes: list[str]
    text_name: str | None
    """What to call the text of a document that is no table's row. A matrix has none."""


def choose(
    opened: Documents | MatrixInput,
    typed: Typed,
    extras: Extras,
    shown: Documents | MatrixInput | None = None,
) -> Chosen:
    """Choose among the documents of `opened`. The sheet shows those of `shown` with the same ids."""
    if isinstance(shown, MatrixInput):
        raise UsageError(f"--documents takes the text, but {shown.name} is a matrix")
    if isinstance(opened, MatrixInput):
        dataset = read_dataset(opened, typed, TRAINING_PRESET)
        documents = [Document(id, (), "") for id in dataset.counts.ids]
        _refuse_shared_ids(dataset.counts.ids, row_hashes(dataset.counts.matrix).tolist(), opened.name)
        dataset = matrix_with_extras(dataset, extras)
    else:
        replay = Replay(opened)
        if not (documents := replay.documents):
            raise InputError(f"{opened.name} holds no documents")
        _refuse_shared_ids([each.id for each in documents], [each.text for each in documents], opened.name)
        again = replay.open()
        assert isinstance(again, Documents)
        dataset = read_dataset(with_extras(again, extras), typed, TRAINING_PRESET)
    options, seed = build(SampleOptions, typed), build(SeedOption, typed).seed
    sample = draw_sample(dataset, len(documents), options.size, options.random_share, typed, seed)
    if not sample.rows:
        raise InputError(f"{opened.name}: every document is labelled, a copy of a labelled one, or empty")
    if len(sample.rows) < options.size:
        log.warning(f"{opened.name} has only {plural(len(sample.rows), 'distinct document')} left to label")
    chosen = [documents[n] for n in sample.rows]
    chosen, source = (
        (chosen, opened) if shown is None else (_with_same_ids(chosen, shown, opened.name), shown)
    )
    text_name = None if isinstance(source, MatrixInput) else "text" if source.recipe is None else "terms"
    if text_name == "text" and dataset.recipe.text is not None:
        texts = visible_texts([each.text for each in chosen], dataset.recipe.text)
        chosen = [
            each._replace(text=text.strip()) if isinstance(each.origin, FileOrigin) else each
            for each, text in zip(chosen, texts, strict=True)
        ]
    rows = list(map(SheetRow, chosen, sample.guesses, sample.reasons, strict=True))
    return Chosen(rows, dataset.counts.targets.classes, text_name)


def _refuse_shared_ids(ids: list[str], contents: Sequence[object], name: str) -> None:
    first: dict[str, object] = {}
    if shared := [id for id, each in zip(ids, contents, strict=True) if first.setdefault(id, each) != each]:
        raise InputError(
            f"{name}: different documents have the id {some(shared[:1])}, so a label could not find its own; "
            "give an --id-column without repeats, or rename that column to have the rows numbered"
        )


def _with_same_ids(chosen: list[Document], shown: Documents, name: str) -> list[Document]:
    wanted = {each.id for each in chosen}
    found = {each.id: each for each in chain.from_iterable(shown.batches()) if each.id in wanted}
    if missing := sorted(wanted - found.keys()):
        raise InputError(
            f"--documents {shown.name} lacks the ids {some(missing, 3)}; give the input that {name} was made "
            "from, with the same --id-column"
        )
    return [found[each.id] for each in chosen]
