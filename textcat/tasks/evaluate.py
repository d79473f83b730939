"""`evaluate` on answers that exist already, or that a saved model gives."""

import os
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from textcat.data.document import Document
from textcat.errors import InputError, TextcatError, UsageError
from textcat.evaluation.choices import Replay
from textcat.evaluation.evidence import Evidence, from_model, from_results, judged
from textcat.evaluation.figures import Figures, figures_of
from textcat.evaluation.gates import against_baseline
from textcat.io.read.label_files import labels_by_id
from textcat.io.read.reader import Documents, MatrixInput, Results, Source, open_input
from textcat.model.matrices import load_matrix
from textcat.model.models import ClusterModel, Model, load_model
from textcat.notices import log, plural, some
from textcat.options.reading import ReadOptions


class Truth(NamedTuple):
    name: str
    documents: list[Document]


def read_truth(source: Source) -> Truth:
    try:
        return _read(source)
    except InputError:
        if os.path.isfile(source.paths[0]):
            with suppress(TextcatError):
                return _read_without_texts(source)
        raise


def truth_from_labels(options: ReadOptions) -> Truth:
    """The file of `--labels`."""
    return Truth(str(options.labels), [Document(*pair, "") for pair in labels_by_id(options).items()])


def _read_without_texts(source: Source) -> Truth:
    """A table of ids and labels alone. The reader wants a text, and is given the id for one."""
    column = source.options.id_column or "id"
    truth = _read(replace(source, options=replace(source.options, id_column=column, text_column=(column,))))
    return Truth(truth.name, [document._replace(text="") for document in truth.documents])


def _read(source: Source) -> Truth:
    opened = open_input(source)
    if isinstance(opened, MatrixInput):
        counts = load_matrix(opened).counts
        documents = [Document(*pair, "") for pair in zip(counts.ids, counts.labels, strict=True)]
    else:
        documents = list(chain.from_iterable(opened.batches()))
    if not any(document.labels for document in documents):
        raise InputError(
            f"--truth {opened.name} holds no labels; give class folders, --label-column or --labels"
        )
    return Truth(opened.name, documents)


def join_truth(evidence: Evidence, truth: Truth) -> Evidence:
    sides = (evidence.name, evidence.ids), (truth.name, [document.id for document in truth.documents])
    for name, ids in sides:
        if repeated := [id for id, count in Counter(ids).items() if count > 1]:
            raise InputError(
                f"{name} repeats {_ids(repeated)}; the truth is joined by id, so each must occur once"
            )
    for (name, ids), (other, known) in (sides, sides[::-1]):
        if strangers := sorted(set(ids).difference(known)):
            raise InputError(
                f"{other} lacks {_ids(strangers)} of {name}; the truth is joined by id, so both need it"
            )
    by_id = {document.id: document for document in truth.documents}
    documents = [by_id[id] for id in evidence.ids]
    texts = [document.text for document in documents]
    return replace(
        evidence,
        truths=[document.labels for document in documents],
        truth_scores=None,
        texts=evidence.texts or (texts if any(texts) else None),
    )


def _ids(ids: list[str]) -> str:
    return f"{plural(len(ids), 'id')} ({some(ids, 3)})"


def judge_results(source: Source, truth: Truth | None) -> tuple[Evidence, Figures]:
    if truth is not None:  # the reader's options described the truth
        source = replace(source, options=ReadOptions(id_column=source.options.id_column))
    results = open_input(source, results=True)
    if not isinstance(results, Results):
        if isinstance(results, Documents) and next(results.batches(), None) is None:
            raise InputError(f"{results.name} holds no documents")
        raise InputError(
            f"{results.name} holds no results of predict or cluster; "
            "to evaluate labelled documents, give --model FILE or --folds N"
        )
    if source.options.labels is not None:
        truth = truth_from_labels(source.options)
    evidence = judged(_with_truth(from_results(results), truth))
    return evidence, figures_of(evidence)


def judge_model(
    model: Model,
    path: str,
    opened: Documents | MatrixInput,
    truth: Truth | None,
    baseline: str | None,
    *,
    in_detail: bool,
) -> tuple[Evidence, Figures]:
    old = load_model(baseline) if baseline is not None and os.path.lexists(baseline) else None
    if baseline is not None and ClusterModel in (type(model), type(old)):
        raise UsageError("--baseline compares classifiers, not saved clusters; use --fail-under nmi=X")
    replay = None if old is None else Replay(opened)
    found = _with_truth(
        from_model(model, path, replay.open() if replay else opened, in_detail=in_detail), truth
    )
    evidence, before = judged(found), None
    if not evidence.clusters and (
        unseen := sorted({t for each in evidence.truths for t in each} - set(model.classes))
    ):
        log.info(f"{path} does not know {some(unseen)}, so their documents count as errors.")
    if baseline is None:
        return evidence, figures_of(evidence)
    if old is None or replay is None:
        log.warning(f"there is no baseline {baseline} yet, so the model passes")
    else:
        answers = from_model(old, baseline, replay.open(), in_detail=False)
        before = judged(replace(found, labels=answers.labels, scores=answers.scores), warn=False)
    return evidence, figures_of(evidence) | {"baseline": against_baseline(evidence, before, baseline)}


def _with_truth(evidence: Evidence, truth: Truth | None) -> Evidence:
    return evidence if truth is None else join_truth(evidence, truth)
