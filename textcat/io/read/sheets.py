"""The sheets from `sample`, filled in: why each row is there, and whether its id still fits."""

from collections.abc import Sequence
from typing import Any

from textcat.data.document import Document, Drawn, Labels, Picked
from textcat.errors import InputError
from textcat.io.read.cells import as_string
from textcat.io.read.columns import plain

RANDOM, TYPICAL, UNSURE, RARE = REASONS = ("random", "typical", "unsure", "rare class")
"""The cells of the column `why`."""
_COMPARED = 100
"""Characters at the start of a text."""
_FEWEST_STRANGERS = 3


def marked_by_reason(labels: list[Labels], cells: Sequence[Any]) -> list[Labels]:
    """Mark the labels as drawn or picked, unless the cells are a `why` column of the user's own."""
    reasons = [as_string(cell).strip().lower() for cell in cells]
    if 2 * sum(reason in REASONS for reason in reasons) <= sum(map(bool, reasons)):
        return labels
    return [
        each and (Drawn if reason == RANDOM else Picked)(each)
        for each, reason in zip(labels, reasons, strict=True)
    ]


class TextCheck:
    """Refuses a sheet whose numbers now belong to other texts, as after the input was sorted.

    A text that was merely edited passes.
    """

    def __init__(self, path: str, rows: dict[str, dict[str, str]], text_columns: Sequence[str]) -> None:
        """`rows` are the sheet's cells, by id and by plain name."""
        names = list(map(plain, text_columns)) or ["text"]
        self._path, self._starts = path, {}
        for id, row in rows.items():
            if id.rpartition(":")[2].isdecimal() and (
                text := "\n".join(row.get(n, "") for n in names).strip() or row.get("text")
            ):
                self._starts[id] = _start(text)
        self._wanted, self._found = set(self._starts.values()), set[str]()
        self._met, self._agreeing = list[str](), set[str]()

    def see(self, batch: list[Document]) -> None:
        for document in batch if self._starts else ():
            if (start := _start(document.text)) in self._wanted:
                self._found.add(start)
            if document.id in self._starts:
                self._met.append(document.id)
                if start == self._starts[document.id]:
                    self._agreeing.add(document.id)

    def finish(self) -> None:
        changed = [id for id in self._met if id not in self._agreeing]
        moved = [id for id in changed if self._starts[id] in self._found]
        if moved or (len(changed) >= _FEWEST_STRANGERS and not self._agreeing):
            raise InputError(
                f"--labels {self._path} has another text than the input for id {(moved or changed)[0]!r}; "
                "give the input that it was drawn from, in the same order and with the same --id-column, "
                "or give the sheet as one more INPUT"
            )


def _start(text: str) -> str:
    """Without spaces, and without the apostrophe that keeps a cell from being a formula."""
    return "".join(text[: 4 * _COMPARED].replace("'", "").split())[:_COMPARED]
