"""`evaluate` on answers that exist already, or that a saved model gives."""

import os
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import chain, compress, count
from typing import NamedTuple

import numpy as np

from textcat.data.document import Document, Labels, mark_of
from textcat.data.labels import unify_spellings
from textcat.errors import InputError, TextcatError, UsageError
from textcat.evaluation.choices import Replay
from textcat.evaluation.evidence import Evidence, from_model, from_results, judged, require_common_label
from textcat.evaluation.figures import Figures, figures_of
from textcat.evaluation.gates import against_baseline, refuse_training_documents
from textcat.evaluation.splitting import fair_test_rows
from textcat.io.read.label_files import labels_by_id
from textcat.io.read.reader import Documents, MatrixInput, Results, Source, open_input
from textcat.metrics.classes import Outcomes
from textcat.model.matrices import load_matrix
from textcat.model.models import ClusterModel, Model, load_model
from textcat.notices import log, plural, some
from textcat.options.evaluation import GateOptions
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
    """The files of `--labels`."""
    return Truth(", ".join(options.labels), [Document(*pair, "") for pair in labels_by_id(options).items()])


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
        if repeated := [id for id, times in Counter(ids).items() if times > 1]:
            raise InputError(
                f"{name} repeats {_ids(repeated)}; the truth is joined by id, so each must occur once"
            )
    sampled = any(mark_of(document.labels) for document in truth.documents)  # a sheet lists only a few
    for (name, ids), (other, known) in [sides[::-1]] if sampled else [sides, sides[::-1]]:
        if strangers := sorted(set(ids).difference(known)):
            raise InputError(
                f"{other} lacks {_ids(strangers)} of {name}; the truth is joined by id, so both need it"
            )
    by_id = {document.id: document for document in truth.documents}
    documents = [by_id.get(id) or Document(id, (), "") for id in evidence.ids]
    texts = [document.text for document in documents]
    return replace(
        evidence,
        truths=[document.labels for document in documents],
        texts=evidence.texts or (texts if any(texts) else None),
    )


def _ids(ids: list[str]) -> str:
    return f"{plural(len(ids), 'id')} ({some(ids, 3)})"


def judge_results(source: Source, truth: Truth | None) -> tuple[Evidence, Figures]:
    exact_labels = source.options.exact_labels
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
    if source.options.labels:
        truth = truth_from_labels(source.options)
    evidence = judged(_fair(_with_truth(from_results(results), truth)), None, exact_labels=exact_labels)
    return evidence, figures_of(evidence)


def judge_model(
    model: Model,
    path: str,
    source: Source,
    truth: Truth | None,
    baseline: str | None,
    gates: GateOptions,
    *,
    with_texts: bool,
) -> tuple[Evidence, Figures]:
    """Test the model saved at `path`, and the baseline on the same documents."""
    old = None if baseline is None else _load_baseline(baseline, gates)
    replay = None
    if old is not None and (
        source.options.text_column or old.recipe.text_columns == model.recipe.text_columns
    ):
        replay = Replay(_open_for(model, source))
    elif old is not None and not all(map(_can_reopen, source.paths or "-")):
        raise UsageError(f"{path} and {baseline} read different columns; give INPUT as a file, not a pipe")

    def answers_of(model: Model, path: str) -> Evidence:
        opened = replay.open() if replay else _open_for(model, source)
        return from_model(model, path, opened, with_texts=with_texts)

    exact_labels, gated = source.options.exact_labels, bool(gates.floors)
    return judge(model, path, answers_of, truth, baseline, old, exact_labels=exact_labels, gated=gated)


def judge(
    model: Model,
    path: str,
    answers_of: Callable[[Model, str], Evidence],
    truth: Truth | None,
    baseline: str | None,
    old: Model | None,
    *,
    exact_labels: bool,
    gated: bool = False,
) -> tuple[Evidence, Figures]:
    """Test the model called `path`, and `old`, called `baseline`, on what `answers_of` reads.

    A `gated` test, or one with a baseline, refuses documents that a model was trained on.
    """
    if baseline is not None and ClusterModel in (type(model), type(old)):
        raise UsageError("--baseline compares classifiers, not saved clusters; use --fail-under nmi=X")
    found = _with_truth(answers_of(model, path), truth)
    evidence = judged(_fair(found), (path, model.classes), exact_labels=exact_labels)
    if gated or baseline is not None:
        refuse_training_documents(evidence, path)
    unknown = sorted(set(chain.from_iterable(evidence.truths)).difference(model.classes))
    if unknown and not evidence.clusters:
        log.info(f"{path} does not know {some(unknown)}, so their documents count as errors.")
    if evidence.overlap is not None:
        log.warning(f"{path} was trained on {evidence.overlap:.0%} of these documents; test it on others")
    figures, before = figures_of(evidence), None
    if baseline is None:
        return evidence, figures
    if old is not None:
        earlier = answers_of(old, baseline)
        if earlier.ids != found.ids:
            raise InputError(
                f"{path} and {baseline} find different documents in {found.name}; give --text-column"
            )
        rows = fair_test_rows(found.truths, found.name) or list(compress(count(), found.truths))
        refuse_training_documents(earlier := earlier.take(np.array(rows)), baseline)
        before = _baseline_outcomes(evidence, earlier.labels, old.classes, baseline, exact_labels)
    return evidence, figures | {"baseline": against_baseline(evidence, before, baseline)}


def _can_reopen(path: str) -> bool:
    return path != "-" and (os.path.isfile(path) or os.path.isdir(path))


def _open_for(model: Model, source: Source) -> Documents | MatrixInput:
    return open_input(replace(source, remembered_texts=model.recipe.text_columns))


def _baseline_outcomes(
    evidence: Evidence, answers: list[Labels], classes: list[str], path: str, exact_labels: bool
) -> Outcomes:
    """Hold the baseline's answers against the same truth, in the new model's spelling."""
    labels = [tuple(classes), *answers]
    known, *spelled = labels if exact_labels else unify_spellings(labels, path, evidence.outcomes.classes)
    require_common_label(evidence, known, f"the classes of {path}")
    return Outcomes.of(evidence.truths, spelled)


def _load_baseline(path: str, gates: GateOptions) -> Model | None:
    if os.path.lexists(path):
        return load_model(path)
    if not gates.allow_missing_baseline:
        raise InputError(
            f"--baseline {path} does not exist; check the name, "
            "or give --allow-missing-baseline if there is no earlier model yet"
        )
    log.warning(f"there is no baseline {path} yet, so the model passes")
    return None


def _fair(evidence: Evidence) -> Evidence:
    """Where labels come from `sample`'s sheets, keep the documents that were drawn at random."""
    if (rows := fair_test_rows(evidence.truths, evidence.name)) is None:
        return evidence
    if others := sum(map(bool, evidence.truths)) - len(rows):
        log.warning(f"{evidence.name}: {plural(others, 'labelled document')} left out for not being random")
    return evidence.take(np.array(rows))


def _with_truth(evidence: Evidence, truth: Truth | None) -> Evidence:
    return evidence if truth is None else join_truth(evidence, truth)
