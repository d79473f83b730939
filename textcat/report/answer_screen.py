"""A model's answers on a terminal: aligned rows with the start of each text, and the counts at the end."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from textcat.data.document import Document, Labels, Unreadable
from textcat.io.read.reader import Documents, MatrixInput
from textcat.io.write.sink import Sink
from textcat.markup.visible import visible_texts
from textcat.model.models import ClusterModel, Model
from textcat.notices import plural
from textcat.report.answers import answer_column, label_names
from textcat.report.tables import Cell, Layout, clip, draw_table, printable, start_of, width

_ABSTAINED = "(abstained)"
_NARROWEST_TEXT = 20
_LIVE_ID_WIDTH = 4


class AnswerScreen:
    """Writes the rows of an `AnswerTable` as each batch arrives."""

    def __init__(
        self,
        sink: Sink,
        screen: int,
        model: Model,
        opened: Documents | MatrixInput,
        columns: list[str],
        classes: list[str],
    ) -> None:
        """`screen` is the terminal's width."""
        self._sink, self._screen, self._model = sink, screen, model
        self._documents = opened if isinstance(opened, Documents) else None
        self._header: list[Sequence[Cell]] = [[*columns, *classes]]
        self._rank = columns.index("rank") if "rank" in columns else None
        self._names = label_names(model)
        self._layout = Layout(range(len(columns), len(columns) + len(classes)), widest=max(screen, 80))
        if self._documents and self._documents.live:  # the first line must leave room for those to come
            names = [name for label in model.classes for name in self._names((label,))]
            longest = max(width(printable(name)) for name in [*names, _ABSTAINED])
            self._layout.widths = {0: _LIVE_ID_WIDTH, 1: min(longest, 40)}

    def write(self, rows: Iterable[Sequence[Any]], documents: Sequence[Document]) -> None:
        rows = list(rows)
        header, self._header = self._header, []
        lines = ["  ".join(line) for line in self._layout.pad([*header, *map(self._cells, rows)])]
        texts = iter(self._texts(documents))
        room = max(_NARROWEST_TEXT, self._screen - width(lines[0]) - 3) if lines else 0
        starts = ["text" if self._documents else ""] * len(header)
        starts += [
            start_of(next(texts), room) if self._rank is None or row[self._rank] == 1 else "" for row in rows
        ]
        text = "".join(f"{line}  {start}".rstrip() + "\n" for line, start in zip(lines, starts, strict=True))
        self._sink.write(text.encode())

    def _cells(self, row: Sequence[Any]) -> list[Cell]:
        id, answer, *rest = row
        if answer and isinstance(self._model, ClusterModel):
            answer = self._names((answer,))[0]
        return list(
            map(_cell, [clip(printable(id), max(40, self._screen // 3)), answer or _ABSTAINED, *rest])
        )

    def _texts(self, documents: Sequence[Document]) -> list[str]:
        texts, options = [_shown(document.text) for document in documents], self._model.recipe.text
        raw = self._documents and self._documents.recipe is None
        return visible_texts(texts, options) if raw and options else texts


def render_counts(model: Model, given: Counter[Labels]) -> str:
    """Tabulate how many documents got each label, most first, and how many got none."""
    names_of, counts, total = label_names(model), Counter[str](), given.total()
    for labels, count in given.items():
        counts.update(dict.fromkeys(names_of(labels), count))
    rows = [*sorted(counts.items(), key=lambda item: (-item[1], item[0])), (_ABSTAINED, given[()])]
    header = [answer_column(model).removesuffix("s"), "documents", "share"]
    table = draw_table(header, [(name, n, f"{n / max(total, 1):.1%}") for name, n in rows], right=[2])
    answered = f"Answered for {plural(total, 'document')}."
    return "\n".join(["", answered, *table]) if total else answered


def _shown(text: str) -> str:
    return f"({text.cause})" if isinstance(text, Unreadable) else text


def _cell(value: Cell | list[Any]) -> Cell:
    if isinstance(value, list):
        return ", ".join(each if isinstance(each, str) else f"{each:.3f}" for each in value)
    # three decimals would show a small probability of --all-scores as 0
    return f"{value:.0e}" if isinstance(value, np.float32) and 0 < abs(value) < 0.001 else value
