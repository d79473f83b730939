"""Turn a Python caller's options and texts into what the tasks take."""

import os
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from itertools import repeat
from typing import Any

import numpy as np

from textcat.data.document import Document, Labels, batched
from textcat.errors import InputError, UsageError
from textcat.io.read.cells import as_name
from textcat.io.read.reader import Documents
from textcat.io.read.source import Part, documents
from textcat.options.classifier import ClassifierOptions
from textcat.options.cluster import ClusterOptions
from textcat.options.features import FeatureOptions
from textcat.options.reading import ReadOptions
from textcat.options.run import JobsOption, PresetOption, SeedOption, TuneOptions
from textcat.options.sampling import SampleOptions
from textcat.options.spec import Option, Typed, options_of, parse
from textcat.options.text import TextOptions
from textcat.tasks.extras import Extras, describe_classes, read_classes

Path = str | os.PathLike[str]
Texts = Iterable[str]
"""A list, an array, a Series, or a table of one column."""
Descriptions = Iterable[str] | Mapping[Any, str] | Path
"""The names of classes, a dict from labels to descriptions, or the path of a file of them."""

VECTORIZING = options_of(PresetOption, TextOptions, FeatureOptions, SeedOption, JobsOption)
LABELLING = [each for each in options_of(ReadOptions) if each.name in ("label_separator", "exact_labels")]
TRAINING = [*VECTORIZING, *options_of(ClassifierOptions, TuneOptions), *LABELLING]
SAMPLING = [*VECTORIZING, *options_of(SampleOptions), *LABELLING]
CLUSTERING = [*VECTORIZING, *options_of(ClusterOptions)]


def parse_options(given: Mapping[str, Any], offered: Iterable[Option]) -> Typed:
    """Check options against their declarations. None and False stand for an option that was left out."""
    declared = {each.name: each for each in offered}
    require_known(given, declared)
    return {
        name: parse(declared[name], value)
        for name, value in given.items()
        if value is not None and value is not False and value is not np.False_
    }


def require_known(names: Iterable[str], known: Iterable[str]) -> None:
    known = list(known)
    if unknown := set(names).difference(known):
        choices = get_close_matches(min(unknown), known) or known
        raise UsageError(f"there is no option {min(unknown)!r}; choose from {', '.join(choices)}")


def read_texts(texts: Texts) -> list[str]:
    if isinstance(texts, str | bytes | os.PathLike):
        raise UsageError("give a list of texts, not one text or a path")
    if isinstance(texts, Mapping):
        raise UsageError("give a list of texts; of a dict, that would be its keys")
    table: Any = texts
    if hasattr(table, "toarray"):
        raise UsageError("give the texts themselves, not a sparse matrix; textcat makes its own")
    if len(getattr(table, "shape", ())) == 2:
        if table.shape[1] != 1:
            raise UsageError(f"the texts are a table of {table.shape[1]} columns; give the one with the text")
        table = np.asarray(table)[:, 0]
    found = table.tolist() if hasattr(table, "tolist") else list(table)
    if not all(map(isinstance, found, repeat(str))):
        n, text = next((n, text) for n, text in enumerate(found, 1) if not isinstance(text, str))
        hint = "decode it" if isinstance(text, bytes) else 'give "" for a missing one, as fillna("") does'
        raise InputError(f"text {n:,} is of type {type(text).__name__}, not str; {hint}")
    return found


def open_texts(texts: Texts, labels: list[Labels] | None = None, name: str = "the input") -> Documents:
    """Open texts as the reader opens a table without ids, whose rows it numbers from 1."""
    found = read_texts(texts)
    if labels is not None and len(labels) != len(found):
        raise InputError(f"there are {len(found):,} texts, but {len(labels):,} labels")
    rows = documents(map(str, range(1, len(found) + 1)), labels or repeat(()), found)
    part = Part(list(batched([rows])), labels is not None, total=len(found), hint="give labels or classes")
    return Documents(name, part)


def read_extras(unlabelled: Texts | None, classes: Descriptions | None) -> Extras:
    pool = [] if unlabelled is None else [open_texts(unlabelled, name="the unlabelled texts")]
    return Extras(pool, [] if classes is None else _described(classes))


def _described(classes: Descriptions) -> list[Document]:
    if isinstance(classes, str | os.PathLike):
        return read_classes(os.fspath(classes))
    pairs = classes.items() if isinstance(classes, Mapping) else zip(classes, repeat(""))
    return describe_classes([(name_of(label), text) for label, text in pairs], "the classes")


def name_of(label: Any) -> str:
    """The string that stands for a label in a model."""
    return as_name(label.item() if isinstance(label, np.generic) else label)
