"""A model's answers as the rows of a table."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from textcat.data.document import Document, Labels, Picked
from textcat.io.write.tables import truth_cell
from textcat.model.answers import Answers
from textcat.model.models import ClusterModel, Model
from textcat.options.run import AnswerOptions


class AnswerTable:
    def __init__(self, answer: str, options: AnswerOptions, labelled: bool, *, one_row_each: bool) -> None:
        """Choose the columns. `answer` names that of the answers: label, labels or cluster.

        Where a document must stay on one row, the runners-up of `--top` go into two further columns.
        """
        self._labelled, self._explained = labelled, options.explain
        self._arrays = answer == "labels"
        several = options.top is not None and not self._arrays
        self._ranked, self._beside = several and not one_row_each, several and one_row_each
        self.columns = [
            "id",
            answer,
            "scores" if self._arrays else "score",
            *(["truths" if self._arrays else "truth"] if labelled else []),
            *(["rank"] if self._ranked else []),
            *(["runners_up", "runner_up_scores"] if self._beside else []),
            *(["explanation"] if options.explain else []),
        ]

    def rows(self, documents: list[Document], answers: Answers) -> Iterator[Sequence[Any]]:
        """Make the rows: a cell for each of `columns` and, with --all-scores, then one for each class."""
        ids = [each.id for each in documents]
        truths = [() if type(each.labels) is Picked else each.labels for each in documents]  # no fair test
        cells: list[Sequence[Any]]
        if self._arrays:
            cells = [ids, list(map(list, answers.labels)), list(map(list, answers.scores))]
        else:
            labels = [each[0] if each else None for each in answers.labels]
            cells = [ids, labels, [each[0] for each in answers.scores]]
        if self._labelled:
            spelled = {each: truth_cell(each, self._arrays) for each in set(truths)}
            cells.append(list(map(spelled.__getitem__, truths)))
        if self._ranked:
            cells.append([1] * len(ids))
        if self._beside:
            cells += ([list(each[1:]) for each in column] for column in (answers.labels, answers.scores))
        if answers.explanations is not None:
            cells.append(answers.explanations)
        if answers.all_scores is not None:
            cells += map(list, answers.all_scores.T)
        rows = zip(*cells, strict=True)
        return self._with_runners_up(rows, answers) if self._ranked else rows

    def _with_runners_up(self, rows: Iterator[Sequence[Any]], answers: Answers) -> Iterator[Sequence[Any]]:
        for row, labels, scores in zip(rows, answers.labels, answers.scores, strict=True):
            yield row
            truth, explanation = row[3 : 3 + self._labelled], [None] * self._explained
            for rank in range(1, len(labels)):
                yield (
                    row[0],
                    labels[rank],
                    scores[rank],
                    *truth,
                    rank + 1,
                    *explanation,
                    *row[len(self.columns) :],
                )


def answer_column(model: Model) -> str:
    return "cluster" if isinstance(model, ClusterModel) else "labels" if model.multilabel else "label"


def label_names(model: Model) -> Callable[[Labels], Labels]:
    """Map an answer to what the document is filed and counted under: its labels, or its cluster's name."""
    if isinstance(model, ClusterModel):
        from textcat.report.clusters import cluster_names

        names = cluster_names(model.scorer.summary)
        return lambda labels: (names[int(labels[0]) - 1],) if labels else ()
    return lambda labels: labels if model.multilabel else labels[:1]
