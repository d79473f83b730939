"""Write parts of an input in its own format, for `split`."""

import os
import re
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import permutations
from pathlib import Path
from typing import Any

from textcat.data.document import NO_LABEL, Document
from textcat.errors import OutputError, UsageError
from textcat.io.formats.corpus import CorpusWriter, is_stream
from textcat.io.formats.term_stream import term_lines
from textcat.io.read.cells import Number
from textcat.io.read.columns import IDS, LABELS, plain
from textcat.io.read.detect import suffix_of
from textcat.io.read.mail import ENVELOPE
from textcat.io.read.parquet import parquet_bytes
from textcat.io.read.plain import FASTTEXT_LABEL
from textcat.io.read.reader import Documents
from textcat.io.read.source import FileOrigin, LineOrigin, MailOrigin, RowOrigin
from textcat.io.read.stream import BOM
from textcat.io.write.atomic import is_direct, output_file
from textcat.io.write.folders import Folder, output_folder
from textcat.io.write.placing import Placer
from textcat.io.write.sink import compressed
from textcat.io.write.tables import OwnRows, format_of, json_bytes, json_lines_of, table_lines, truth_cell
from textcat.io.write.workbook import workbook_bytes
from textcat.notices import log

Content = bytes | Callable[[Folder], None]
"""A file's bytes, or a function that fills a folder."""

_FROM = re.compile(rb"^(>*From )", re.MULTILINE)


def write_subsets(
    documents: Documents, parts: Sequence[tuple[str, Sequence[Document]]], *, recoded: bool = False
) -> None:
    """Write all the parts or none. `documents` must have been opened with `origins=True`.

    Text that was `recoded` to UTF-8 gets a byte order mark, so that the input's --encoding cannot garble it.
    """
    outputs: dict[str, Content] = {}
    for path, subset in parts:
        outputs[path] = _content(documents, path, subset, recoded)
        if suffix_of(path) == ".mbox":
            outputs[f"{path}.labels"] = _label_lines(subset)
            log.warning(f"an mbox holds no labels; read {path} with --labels {path}.labels")
    for outer, inner in permutations(outputs, 2):
        if callable(outputs[outer]) and Path(inner).resolve().is_relative_to(Path(outer).resolve()):
            raise UsageError(f"{inner} lies inside {outer}; give each part a place of its own")
    with ExitStack() as renames:
        for path, content in outputs.items():
            if isinstance(content, bytes):
                file = renames.enter_context(output_file(path))
                with compressed(file, path) as packed:
                    packed.write(content)
                file.flush()
                if not is_direct(path):
                    os.fsync(file.fileno())  # a full disk must show before the first rename
            else:
                folder = renames.enter_context(output_folder(path))
                content(folder)
                folder.seal()


def _content(source: Documents, path: str, subset: Sequence[Document], recoded: bool) -> Content:
    if source.recipe is not None:
        if is_stream(path):
            return term_lines(subset, source.recipe, source.labelled)
        return lambda folder: _fill_corpus(CorpusWriter(folder, source.recipe or {}), subset)
    format, kinds = format_of(path), {type(document.origin) for document in subset}
    if format == "mail":
        if kinds - {MailOrigin} or suffix_of(path) != ".mbox":
            raise UsageError(f"{path}: only mail from an mbox can go to one; name a folder or a .jsonl file")
        return b"".join(_mbox_entry(document.origin.message) for document in subset)
    if not subset:
        return b""
    if format is None and kinds == {LineOrigin}:
        return BOM * recoded + "".join(_line(document, source.outside_labels) for document in subset).encode()
    if format is None and kinds <= {FileOrigin, MailOrigin} and not is_direct(path):
        return lambda folder: _fill_tree(Placer(folder), subset)
    subset = _with_label_column(subset) if source.outside_labels else subset
    own = OwnRows(subset, source.labelled)
    format = format or (own.table.format if kinds == {RowOrigin} else "jsonl")
    own.table = replace(own.table, bom=own.table.bom or recoded)
    if recoded and format in ("json", "jsonl"):  # which may have no such mark
        log.warning(f"{path} is UTF-8, as JSON must be; read it without --encoding")
    return table_bytes(own, subset, format)


def _with_label_column(subset: Sequence[Document]) -> list[Document]:
    """Put labels that came from elsewhere into the rows. Rows of unlike tables keep only id and text."""
    own = OwnRows(subset, labelled=True)
    records = [own.record(document) for document in subset if isinstance(document.origin, RowOrigin)]
    if len(records) < len(subset) or not own.has_header or len(set(map(frozenset, records))) > 1:
        return [document._replace(origin=None) for document in subset]
    table = replace(own.table, names=None, schema=None)
    kept = [key for key in records[0] if plain(key) not in LABELS]
    has_id, several = any(plain(key) in IDS for key in kept), any(len(each.labels) > 1 for each in subset)

    def labelled(document: Document, record: dict[str, Any]) -> Document:
        row: dict[str, Any] = ({} if has_id else {"id": document.id}) | {key: record[key] for key in kept}
        row |= {"labels" if several else "label": truth_cell(document.labels, several)}
        return document._replace(origin=RowOrigin(table, row))

    return list(map(labelled, subset, records, strict=True))


def table_bytes(own: OwnRows, subset: Sequence[Document], format: str) -> bytes:
    if format == "jsonl":
        return json_lines_of(list(map(own.record, subset)))
    if format == "json":
        return b"[\n" + b",\n".join(json_bytes(own.record(document)) for document in subset) + b"\n]\n"
    if format == "parquet":
        records = list(map(own.record, subset))
        _refuse_long_integers(records)
        return parquet_bytes(records, own.table.schema)
    header = [own.names] * own.has_header
    if format == "xlsx":
        return workbook_bytes(header + list(map(own.typed_cells, subset)))
    return table_lines(header + list(map(own.cells, subset)), own.dialect(format), first=True)


def _refuse_long_integers(value: Any) -> None:
    """Refuse a whole number of more than 64 bits, which Parquet would round."""
    if isinstance(value, Number) and not value.exact and value.typed.lstrip("-").isdecimal():
        raise OutputError(f"the number {value} is too long for Parquet; write JSON Lines instead")
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        _refuse_long_integers(item)


def _fill_corpus(writer: CorpusWriter, subset: Sequence[Document]) -> None:
    for document in subset:
        writer.add(document)
    writer.finish()


def _fill_tree(placer: Placer, subset: Sequence[Document]) -> None:
    """Copy files to their own paths, so that the same --labels fits, and mails under their label."""
    for document in subset:
        labels = () if isinstance(document.origin, FileOrigin) else document.labels
        if len(labels) > 1 or labels == NO_LABEL:
            raise UsageError(
                "a folder holds one label a document, not several or none; name .jsonl files as outputs"
            )
        placer.copy(document, placer.label_folder(labels[0]) + b"/" if labels else b"")


def _line(document: Document, relabelled: bool) -> str:
    if not relabelled:
        return f"{document.origin.line}\n"
    if any(label.split() != [label] for label in document.labels):
        raise OutputError(
            "fastText lines cannot hold an empty list or a label with a space; name .jsonl files as outputs"
        )
    return " ".join([*(FASTTEXT_LABEL + label for label in document.labels), document.text]) + "\n"


def _mbox_entry(message: bytes) -> bytes:
    envelope, _, rest = message.partition(b"\n")
    if not ENVELOPE.match(envelope + b"\n"):
        envelope, rest = b"From MAILER-DAEMON Thu Jan  1 00:00:00 1970", message
    return envelope + b"\n" + _FROM.sub(rb">\1", rest).removesuffix(b"\n") + b"\n"


def _label_lines(subset: Sequence[Document]) -> bytes:
    lines = ([str(n), *(["[]"] if d.labels == NO_LABEL else d.labels)] for n, d in enumerate(subset, 1))
    return "".join("\t".join(line) + "\n" for line in lines).encode()
