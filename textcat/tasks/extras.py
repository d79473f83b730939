"""What `--unlabelled` and `--classes` add to the documents that are learned from."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from textcat.data.counts import Counts
from textcat.data.document import DESCRIPTION_ID, Document, batched
from textcat.data.labels import label_words, unify_spellings
from textcat.data.recipe import Recipe
from textcat.errors import InputError, UsageError
from textcat.io.read.detect import suffix_of
from textcat.io.read.reader import Documents, open_input
from textcat.io.read.source import Part, Source
from textcat.model.corpus import corpus_like, preprocess
from textcat.model.counting import SpaceCounter
from textcat.model.dataset import Dataset
from textcat.options.learning import ExtrasOptions
from textcat.options.reading import ReadOptions
from textcat.options.spec import Typed, build
from textcat.runtime.parallel import parallel_map

_AFTER_NAME = re.compile(r":(?=\s|$|[^:]*[\s,][^:]*$)|[：\t]")
"""A colon inside a name, as in `DESC:definition`, ends nothing."""


class Extras(NamedTuple):
    unlabelled: Sequence[Documents] = ()
    classes: Sequence[Document] = ()
    """From `describe_classes`."""

    def inputs(self) -> Iterator[Documents]:
        for opened in self.unlabelled:
            batches = ([each._replace(labels=()) for each in batch] for batch in opened.batches())
            yield Documents(opened.name, Part(batches, recipe=opened.recipe, total=opened.total))
        if self.classes:
            yield Documents("the classes", Part([list(self.classes)]))


NO_EXTRAS = Extras()


def read_extras(typed: Typed, source: Source) -> Extras:
    """Open what the options name. `source` is the main input."""
    wanted = build(ExtrasOptions, typed)
    if "-" in wanted.unlabelled and "-" in (source.paths or "-"):
        raise UsageError("standard input can be read only once; give INPUT or --unlabelled as a path")
    classes = read_classes(wanted.classes) if wanted.classes else ()
    return Extras([_open_unlabelled(path, source) for path in wanted.unlabelled], classes)


def read_classes(path: str) -> list[Document]:
    """Read a file of `name` or `name: description` lines. Blank lines and `#` comments are passed over."""
    try:
        with open(path, encoding="utf-8-sig") as file:
            lines = [line.strip() for line in file]
    except OSError as error:
        raise InputError(f"cannot read the classes {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: the classes are not UTF-8; save them as UTF-8") from None
    parts = [_AFTER_NAME.split(line, maxsplit=1) for line in lines if line and not line.startswith("#")]
    if not (found := describe_classes([(each[0].strip(), "".join(each[1:])) for each in parts], path)):
        raise InputError(f"{path} names no class; write one on each line, as NAME or NAME: DESCRIPTION")
    return found


def describe_classes(classes: Sequence[tuple[str, str]], place: str) -> list[Document]:
    """Make a document for each name and description: the name's words, and the description."""
    texts: dict[str, str] = {}
    for name, description in classes:
        if not name:
            raise InputError(f"{place}: the description {description.strip()!r} has no name before it")
        texts[name] = f"{texts.get(name, label_words(name) or name)} {description.strip()}".strip()
    if wordless := [name for name, text in texts.items() if not any(map(str.isalpha, text))]:
        raise InputError(
            f"{place}: the name {wordless[0]!r} says nothing; describe it, as {wordless[0]}: WORDS"
        )
    return [Document(DESCRIPTION_ID + name, (name,), text) for name, text in texts.items()]


def with_extras(opened: Documents, extras: Extras) -> Documents:
    """The documents, then the unlabelled ones and the descriptions, all raw or all preprocessed alike."""
    if not any(extras):
        return opened

    def added() -> Iterator[list[Document]]:
        for more in extras.inputs():
            if opened.recipe is not None:
                yield from preprocess(
                    corpus_like(more, Recipe.from_state(opened.recipe, opened.name), opened.name)
                )
            elif more.recipe is None:
                yield from more.batches()
            else:
                raise InputError(
                    f"{more.name} is preprocessed and {opened.name} is raw; give both as raw text"
                )

    batches = batched(chain(opened.batches(), added()))
    part = Part(batches, True, opened.recipe, hint=opened.label_hint, text_columns=opened.text_columns)
    return Documents(opened.name, part)


def matrix_with_extras(dataset: Dataset, extras: Extras) -> Dataset:
    """The same for a matrix, in whose vocabulary the added text is counted."""
    if not any(extras):
        return dataset
    if dataset.stored is None:
        raise UsageError(f"--unlabelled and --classes need words, but {dataset.name} is a plain matrix")
    parts, space = [dataset.counts], replace(dataset.stored.space, vocabulary=dataset.counts.vocabulary)
    for more in extras.inputs():
        corpus = corpus_like(more, dataset.recipe, dataset.name)
        counter = SpaceCounter(space, corpus.pending)
        parts += parallel_map(counter.count, counter.tasks(corpus.batches))
    counts = Counts.stack(parts)
    labels = counts.labels if dataset.exact_labels else list(unify_spellings(counts.labels, dataset.name))
    return replace(dataset, counts=replace(counts, labels=labels), stored=None)


def _open_unlabelled(path: str, source: Source) -> Documents:
    """Open it as `source` is read, but for labels. A text file is meant as a document on each line."""
    options = replace(source.options, labels=(), label_column=("none",), id_column=None, sheet=())
    if not os.path.isdir(path) and suffix_of(path) == ".txt" and options.format == "auto":
        options = ReadOptions("lines", options.encoding, options.encoding_errors)
    opened = open_input(Source((path,), options), any_tree=True)
    if not isinstance(opened, Documents):
        raise UsageError(f"--unlabelled takes documents, but {opened.name} is a matrix; give the text")
    return opened
