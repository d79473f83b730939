"""A model's answers as the rows of a table."""

from collections.abc import Iterator, Sequence
from typing import Any

from textcat.document import Document, Labels
from textcat.lazy import cached_property
from textcat.options.run import AnswerOptions
from textcat.pipeline.answers import Answers
from textcat.pipeline.model import Model


class AnswerTable:
    def __init__(self, model: Model, options: AnswerOptions, labelled: bool, *, one_row_each: bool) -> None:
        """Where a document must stay on one row, the runners-up of `--top` go into two further columns."""
        self._model, self._labelled, self._explained = model, labelled, options.explain
        self._arrays = model.multilabel
        several = options.top is not None and not self._arrays
        self._ranked, self._beside = several and not one_row_each, several and one_row_each
        answer = ["cluster" if model.clusters else "label", "score"]
        self.columns = [
            "id",
            *([f"{name}s" for name in answer] if self._arrays else answer),
            *(["truths" if self._arrays else "truth"] if labelled else []),
            *(["rank"] if self._ranked else []),
            *(["runners_up", "runner_up_scores"] if self._beside else []),
            *(["explanation"] if options.explain else []),
        ]

    def rows(self, documents: list[Document], answers: Answers) -> Iterator[Sequence[Any]]:
        ids, truths = [each.id for each in documents], [each.labels for each in documents]
        cells: list[Sequence[Any]]
        if self._arrays:
            cells = [ids, *(list(map(list, column)) for column in (answers.labels, answers.scores, truths))]
        else:
            labels = [each[0] if each else None for each in answers.labels]
            cells = [ids, labels, [each[0] for each in answers.scores], list(map(single_truth, truths))]
        if not self._labelled:
            del cells[3]
        if self._ranked:
            cells.append([1] * len(ids))
        if self._beside:
            cells += ([list(each[1:]) for each in column] for column in (answers.labels, answers.scores))
        if answers.explanations is not None:
            cells.append(answers.explanations)
        rows = zip(*cells, strict=True)
        return self._with_runners_up(rows, answers) if self._ranked else rows

    def _with_runners_up(self, rows: Iterator[Sequence[Any]], answers: Answers) -> Iterator[Sequence[Any]]:
        for row, labels, scores in zip(rows, answers.labels, answers.scores, strict=True):
            yield row
            truth, explanation = row[3 : 3 + self._labelled], [None] * self._explained
            for rank in range(1, len(labels)):
                yield row[0], labels[rank], scores[rank], *truth, rank + 1, *explanation

    @cached_property
    def _cluster_folders(self) -> list[str]:
        from textcat.report.clusters import folder_names

        return folder_names(self._model.scorer.summary)  # type: ignore[union-attr]

    def folders(self, labels: Labels) -> Sequence[str | None]:
        """Where `--copy-to` puts a document with these labels."""
        if self._model.clusters and labels:
            return [self._cluster_folders[int(labels[0]) - 1]]
        return (labels if self._model.multilabel else labels[:1]) or [None]


def single_truth(labels: Labels) -> str | list[str] | None:
    """The cell of a `truth` column. Several labels stay whole, as an array."""
    return list(labels) if len(labels) > 1 else labels[0] if labels else None
