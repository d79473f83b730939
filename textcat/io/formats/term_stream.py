"""The stream of preprocessed documents: JSON Lines, each complete with its recipe."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import orjson

from textcat.data.document import NO_LABEL, Document, Labels, mark_of, marked, named
from textcat.errors import InputError
from textcat.io.read.cells import CellError, as_name
from textcat.io.read.records import Records, json_lines
from textcat.io.read.source import Job, Part, Recipe, TermsOrigin, check_same_recipe
from textcat.io.read.stream import Stream

VERSION = 1
"""Of the stream and of a corpus directory's manifest."""
_SAMPLED = {None: b"", "random": b'"sampled":"random",', "picked": b'"sampled":"picked",'}


def is_term_record(record: dict[str, Any] | None) -> bool:
    return record is not None and "terms" in record and isinstance(record.get("recipe"), dict)


def check_version(record: dict[str, Any], place: str) -> None:
    if record.get("version") != VERSION:
        raise InputError(f"{place} was written by another version of textcat; upgrade, or preprocess again")


def term_lines(batch: Iterable[Document], recipe: Recipe, labelled: bool) -> bytes:
    """Spell documents as lines. `labelled` says that the corpus has labels, though some lack them."""
    from textcat.io.formats.term_arrays import split_marked

    end = b'],"version":%d,"recipe":%s}\n' % (VERSION, orjson.dumps(recipe))
    lines = [
        b'{"id":%s,"labels":%s,%s"terms":[\1%s\1%s'
        % (
            orjson.dumps(id),
            orjson.dumps(named(labels)),
            _mark(labels, labelled) + _SAMPLED[mark_of(labels)],
            orjson.dumps(text) if text else b"",
            end,
        )
        for id, labels, text, _ in batch
    ]
    return split_marked(lines)


def _mark(labels: Labels, labelled: bool) -> bytes:
    """Explain an empty list: no label fits the document, or it has none yet in a corpus where others do."""
    if labels == NO_LABEL:
        return b'"labelled":true,"no_label_fits":true,'
    return b'"labelled":true,' if labelled and not labels else b""


def read_term_stream(stream: Stream, job: Job) -> Part:
    blocks = json_lines(stream)
    block = next(block for block in blocks if block.objects())
    first = block.objects()[0]
    check_version(first, stream.name)
    batches = _documents(chain([block], blocks), first["recipe"], job)
    return Part(batches, labelled=bool(first.get("labels") or first.get("labelled")), recipe=first["recipe"])


def _documents(blocks: Iterable[Records], recipe: Recipe, job: Job) -> Iterator[list[Document]]:
    origin = TermsOrigin(recipe) if job.origins else None
    for block in blocks:
        batch = []
        for record in block.objects():
            if record.get("recipe") != recipe or record.get("version") != VERSION:
                _check_alike(record, recipe, block)
            try:
                terms = record["terms"]
                text = terms if isinstance(terms, str) else " ".join(terms)
                batch.append(Document(as_name(record["id"]), _labels(record), text, origin))
            except KeyError, TypeError, CellError:
                raise InputError(f"{block.place(record)} lacks a proper id, labels or terms") from None
        yield batch


def _labels(record: dict[str, Any]) -> Labels:
    """Take the labels at face value: what the user's cells meant was decided when they were read."""
    cell = record.get("labels")
    labels = tuple(dict.fromkeys(filter(None, map(as_name, cell if isinstance(cell, list) else [cell]))))
    labels = labels or (NO_LABEL if record.get("no_label_fits") else ())
    return marked(labels, record["sampled"]) if "sampled" in record else labels


def _check_alike(record: dict[str, Any], recipe: Recipe, block: Records) -> None:
    check_same_recipe(recipe, record["recipe"] if is_term_record(record) else None, block.place(record))
    check_version(record, block.place(record))
