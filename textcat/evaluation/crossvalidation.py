"""`evaluate --folds`: run one method or many over shared folds."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

import numpy as np

from textcat.data.document import Labels, named
from textcat.errors import UsageError
from textcat.evaluation.choices import Choice, Replay, datasets_for
from textcat.evaluation.comparison import Row, comparison_figures
from textcat.evaluation.evidence import Evidence
from textcat.evaluation.figures import Figures, class_figures, deciding_metric
from textcat.evaluation.folds import Plan, Tested, calibrate_together, run_fold
from textcat.evaluation.pooled import run_pooled_fold
from textcat.evaluation.splitting import Constraints, cannot_know, make_folds
from textcat.io.formats.results import MOST_SCORES
from textcat.io.read.reader import Documents, MatrixInput
from textcat.metrics.probabilities import ScoreTable
from textcat.model.answers import Answers
from textcat.model.dataset import Dataset
from textcat.model.fit import recipe_for
from textcat.model.folds import Fold
from textcat.model.models import RuleModel
from textcat.model.predict import apply_rules
from textcat.model.rules import NO_RULES, require_raw, respelled, rules_alone, rules_in_front
from textcat.notices import plural, progress, stage
from textcat.options.evaluation import FoldOptions, SplitColumns
from textcat.options.run import TuneOptions
from textcat.options.spec import build
from textcat.runtime.parallel import parallel_map, spans

Extend = Callable[[Dataset], Dataset]


@dataclass(frozen=True, eq=False)
class Trial:
    choice: Choice
    dataset: Dataset
    folds: list[Fold]
    tested: list[Tested]
    ruled: list[Labels] | None
    """The answers of the rules, which go first."""

    def evidence(self) -> Evidence:
        """Gather the held-out answers, fold after fold."""
        counts, rows = self.dataset.counts, np.concatenate([fold.test for fold in self.folds]).tolist()
        tables = [each.scores for each in self.tested if each.scores is not None]
        found = Evidence(
            self.dataset.name,
            [counts.ids[n] for n in rows],
            [named(counts.labels[n]) for n in rows],
            list(chain.from_iterable(each.answers.labels for each in self.tested)),
            list(chain.from_iterable(each.answers.scores for each in self.tested)),
            several_answers=counts.targets.multilabel,
            ranked=list(chain.from_iterable(each.ranked for each in self.tested)),
            table=ScoreTable(counts.targets.classes, np.concatenate(tables)) if tables else None,
        )
        if self.ruled is not None:
            _overrule(found, [self.ruled[n] for n in rows])
        return found


def _overrule(evidence: Evidence, ruled: list[Labels]) -> None:
    """Give a rule's label a score of 1, and all others 0."""
    assert evidence.ranked is not None
    for n, labels in enumerate(ruled):
        if labels:
            evidence.labels[n], evidence.ranked[n], evidence.scores[n] = labels, labels, (1.0,)
            if evidence.table is not None:
                evidence.table.scores[n] = [name in labels for name in evidence.table.classes]


def cross_validate(
    opened: Documents | MatrixInput,
    choices: list[Choice],
    rules: str | None,
    seed: int,
    extend: Extend = lambda dataset: dataset,
) -> tuple[Evidence, Figures]:
    """Give the best row's held-out answers and figures. With several rows, these hold the comparison.

    `extend` adds unlabelled text and descriptions to a matrix. Among documents they are last, with no origin.
    """
    options, columns = build(FoldOptions, choices[0].typed), build(SplitColumns, choices[0].typed)
    _check(opened, choices, rules, options, columns)
    replay, rows, best = Replay(opened), [], None
    constraints = Constraints.of([each for each in replay.documents if each.origin], opened.name, columns)
    for trial in _run_trials(replay, extend, choices, rules, constraints, options.folds or 0, seed):
        targets, evidence = trial.dataset.counts.targets, trial.evidence()
        metric = options.compare_by or deciding_metric(targets.sizes, targets.multilabel)
        rows.append(Row.of(trial.choice, evidence, trial.folds, metric, sum(t.seconds for t in trial.tested)))
        merit = rows[-1].merit, -choices.index(trial.choice)
        if best is None or merit > best[0]:
            best = merit, rows[-1], evidence
    assert best is not None
    _, winner, evidence = best
    tested = np.concatenate([fold.test for fold in trial.folds])
    if documents := replay.documents:
        evidence = replace(evidence, texts=[documents[n].text for n in tested.tolist()])
    evidence = evidence.take(np.argsort(tested))
    whole = trial.dataset.plainly_labelled  # else a fold is too small for a mean over its classes
    figures = class_figures(evidence, winner.means if whole else evidence.overall)
    figures |= {"folds": options.folds, **winner.spread()} | ({} if whole else _learned_from(trial.dataset))
    figures |= {name: column for name, column in vars(columns).items() if column is not None}
    if len(rows) > 1:
        rows.sort(key=lambda row: choices.index(row.choice))
        figures |= comparison_figures(rows, winner, trial.folds)
    return evidence, figures


def _learned_from(dataset: Dataset) -> Figures:
    sizes = {"labelled": len(dataset.examples), "unlabelled": len(dataset.unlabelled_rows)}
    return sizes | {"drawn_at_random": dataset.random_ids is not None}


def _check(
    opened: Documents | MatrixInput,
    choices: list[Choice],
    rules: str | None,
    options: FoldOptions,
    columns: SplitColumns,
) -> None:
    if rules is not None:
        require_raw(opened)
    elif any(choice.rules_only for choice in choices):
        raise UsageError(NO_RULES)
    if columns.given and isinstance(opened, MatrixInput):
        raise UsageError(f"--group-column and --time-column need a table, but {opened.name} is a matrix")
    if options.compare_by and len(choices) == 1:
        raise UsageError("--compare-by does nothing without a comma list, such as --classifier nb,svm")
    if build(TuneOptions, choices[0].typed).tune and all(choice.rules_only for choice in choices):
        raise UsageError("--tune does nothing for rules alone")


def _run_trials(
    replay: Replay,
    extend: Extend,
    choices: list[Choice],
    rules: str | None,
    constraints: Constraints,
    count: int,
    seed: int,
) -> Iterator[Trial]:
    """Test each choice on the same `count` folds. `rules` is the path of a rules file."""
    first = None
    if rules is not None:
        alone = all(choice.rules_only for choice in choices)
        first = rules_alone(rules, {}) if alone else rules_in_front(rules)
    folds: list[Fold] = []
    for own, group in datasets_for(replay, choices):
        dataset = extend(own) if own.from_matrix else own
        dataset.require_labels("--folds needs")
        if not len(dataset.fair_rows):
            raise cannot_know(dataset.name)
        folds = folds or make_folds(dataset.counts, dataset.fair_rows, dataset.name, constraints, count, seed)
        plan, start = Plan.of(dataset.counts, seed, by_time=constraints.times is not None), time.thread_time()
        plan = plan._replace(pooled=plan.pooled and dataset.plainly_labelled)
        first = first and respelled(first, dataset.counts.targets.classes, group[0].typed)
        ruled = None if first is None else _rule_labels(replace(first, recipe=dataset.recipe), replay)
        seconds = (time.thread_time() - start) / count
        for choice in group:
            if choice.rules_only:
                silence = [Tested.constant((), len(fold.test), plan, seconds) for fold in folds]
                yield Trial(choice, dataset, folds, silence, ruled)
        for choice, tested in _learn(dataset, [each for each in group if not each.rules_only], folds, plan):
            if plan.pooled:
                tested = calibrate_together(folds, tested, dataset.counts.targets.members.indices)
            yield Trial(choice, dataset, folds, tested, ruled)


def _rule_labels(rules: RuleModel, replay: Replay) -> list[Labels]:
    texts = [document.text for document in replay.documents]
    answers = Answers([()] * len(texts), [(0.0,)] * len(texts))
    apply_rules(rules, texts, answers)
    return answers.labels


def _learn(
    dataset: Dataset, choices: list[Choice], folds: list[Fold], plan: Plan
) -> Iterator[tuple[Choice, list[Tested]]]:
    """Run the folds. Rows share each fold's space, unless each tunes its own or their scores are too many."""
    for choice in choices:
        recipe_for(dataset, choice.typed)  # refuses what cannot work, before any fold runs
    room = MOST_SCORES // (len(dataset.counts) * len(plan.classes)) or len(choices)
    together = 1 if not choices or build(TuneOptions, choices[0].typed).tune else room
    run = run_fold if dataset.plainly_labelled else run_pooled_fold
    for sharing in (choices[start:stop] for start, stop in spans(len(choices), together)):
        work = partial(run, dataset.unfitted(), [choice.typed for choice in sharing], plan)
        by_fold = list(progress(parallel_map(work, folds, portable=True), "folds", len(folds)))
        stage("Tested %s on %s", plural(len(sharing), "method"), plural(len(folds), "fold"))
        yield from zip(sharing, map(list, zip(*by_fold, strict=True)), strict=True)
