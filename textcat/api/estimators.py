"""`TextClassifier`, `TextVectorizer` and `TextClusterer`: the commands, as scikit-learn's estimators."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from textcat.api.arguments import (
    CLUSTERING,
    TRAINING,
    VECTORIZING,
    Descriptions,
    Path,
    Texts,
    open_texts,
    read_texts,
)
from textcat.api.conventions import value_errors
from textcat.api.functions import train_on
from textcat.api.labels import Classes, Reasons, Target, read_target
from textcat.api.models import Model, answer
from textcat.api.running import running
from textcat.api.signatures import ClusteringParameters, TrainingParameters, VectorizingParameters
from textcat.data.counts import Counts
from textcat.data.document import Labels, named
from textcat.data.labels import unify_spellings
from textcat.data.scores import MOST_CANDIDATES
from textcat.data.sparse import Csr, Index
from textcat.errors import InputError, UsageError
from textcat.features.space import Fitted, Space
from textcat.model.counting import SpaceCounter
from textcat.model.dataset import read_dataset
from textcat.notices import log
from textcat.options.features import FeatureOptions
from textcat.options.run import SeedOption
from textcat.options.spec import Typed, build
from textcat.options.text import TextOptions
from textcat.runtime.parallel import parallel_map

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

    from textcat.cluster.summary import Summary

type Matrix = csr_matrix
"""An alias is evaluated late, so signatures can be inspected without SciPy."""


@dataclass(kw_only=True, eq=False, repr=False)
class TextClassifier(TrainingParameters):
    """Learns labels from raw texts, as `textcat train` does.

    Once fitted it has `classes_`, and in `model_` the `Model` that explains, evaluates and saves.
    A parameter that is None is left to the preset, which is accurate unless given.

    classes
        Names of classes, a dict from labels to descriptions, or a file of them. Labels are then optional.
    rules
        A file of rules that answer first.
    missing_label
        A label, such as -1, that marks a text as unlabelled. None and NaN always do.
    """

    classes: Descriptions | None = None
    rules: Path | None = None
    missing_label: Any = None

    _options: ClassVar = TRAINING
    _estimator_type: ClassVar = "classifier"

    @value_errors()
    def fit(
        self, X: Texts, y: Any = None, *, why: Reasons | None = None, unlabelled: Texts | None = None
    ) -> Self:
        """Learn from a label or a list of them for each text, or from a 0/1 matrix."""
        if y is None and self.classes is None:
            raise InputError("fit requires y to be passed, but the target y is None; give labels, or classes")
        typed = self._typed()
        target = None if y is None else _class_target(read_target(y, typed, self.missing_label, why))
        model = train_on(X, target, typed, unlabelled, self.classes, self.rules)
        described = self.classes if isinstance(self.classes, Mapping) else ()
        self._classes = Classes.of(model.classes, target or Target([]), described)
        self.model_: Model = model
        self.classes_: NDArray[Any] = self._classes.values
        return self

    @value_errors()
    def predict(
        self,
        X: Texts,
        *,
        top: int | None = None,
        min_score: float | None = None,
        min_labels: int | None = None,
    ) -> Any:
        """Label each text, in the form and type of the labels that `fit` was given.

        Below `min_score` the label is None. With `top`, each text gets a list, or ones in a matrix.
        """
        answers = self._labels(X, top=top, min_score=min_score, min_labels=min_labels)
        return self._classes.restore(answers, several=self.model_.multilabel or top is not None)

    @value_errors()
    def predict_proba(self, X: Texts) -> NDArray[np.float64]:
        """Give each text's probability of each of `classes_`. Unless multi-label, a row adds up to 1."""
        self._require_fitted()
        scores = _all_scores(self.model_, X, self.jobs)
        table = np.zeros((len(scores), len(self.classes_)))
        table[:, self._classes.numbers(self.model_.classes)] = scores
        return table if self.model_.multilabel else table / table.sum(axis=1, keepdims=True)

    @value_errors()
    def score(self, X: Texts, y: Any, sample_weight: Any = None) -> float:
        """Give the accuracy: the share of the labelled texts whose labels are all right."""
        answers, typed = self._labels(X), self._typed()
        truths = read_target(y, typed, self.missing_label).labels
        if len(truths) != len(answers) or not any(truths):
            raise InputError(f"give a label for each of the {len(answers):,} texts, not all of them missing")
        if "exact_labels" not in typed:
            truths = list(unify_spellings(truths, "y", self.model_.classes))
        right = [set(named(truth)) == set(given) for truth, given in zip(truths, answers, strict=True)]
        weights = np.array(list(map(bool, truths))) * np.asarray(
            1 if sample_weight is None else sample_weight
        )
        return float(np.average(right, weights=weights))

    def get_metadata_routing(self) -> Any:
        """Tell scikit-learn, where its metadata routing is on, which further arguments to pass."""
        from sklearn.utils.metadata_routing import MetadataRequest

        request = MetadataRequest(owner=type(self).__name__)
        request.fit.add_request(param="why", alias=True).add_request(param="unlabelled", alias=True)
        request.score.add_request(param="sample_weight", alias=True)
        return request

    def _labels(self, texts: Texts, **options: Any) -> list[Labels]:
        self._require_fitted()
        return [
            each for batch in answer(self.model_, texts, jobs=self.jobs, **options) for each in batch.labels
        ]


def _class_target(target: Target) -> Target:
    """Refuse the target of a regression, and warn where -1 seems meant as scikit-learn's "no label"."""
    if target.continuous:
        raise InputError("the labels are continuous numbers; if each is a class, give them as strings")
    if {"-1", "0"} <= target.values.keys() and 2 * target.labels.count(("-1",)) > len(target.labels):
        log.warning("most labels are -1, which is read as a class; if it means none, give missing_label=-1")
    return target


def _all_scores(model: Model, texts: Texts, jobs: int | None) -> NDArray[np.float32]:
    tables: list[NDArray[np.float32]] = [np.empty((0, len(model.classes)), np.float32)]
    for answers in answer(model, texts, all_scores=True, jobs=jobs):
        if answers.all_scores is None:
            raise UsageError(
                f"a model of so many classes scores only a text's best {MOST_CANDIDATES}; "
                "get those from model_.scores(texts, top=N)"
            )
        tables.append(answers.all_scores)
    return np.concatenate(tables)


@dataclass(frozen=True, eq=False)
class _Columns:
    """A fitted space, with the counter for new texts, which is built on first use."""

    space: Space
    text: TextOptions | None

    @cached_property
    def counter(self) -> SpaceCounter:
        return SpaceCounter(self.space, self.text)

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore_columns, (self.space.state(), self.space.options, self.text)


def _restore_columns(state: dict[str, Any], features: FeatureOptions, text: TextOptions | None) -> _Columns:
    return _Columns(Space.from_state(state, features), text)


@dataclass(kw_only=True, eq=False, repr=False)
class TextVectorizer(VectorizingParameters):
    """Turns raw texts into a sparse matrix of weights, as `textcat vectorize` does.

    A parameter that is None is left to the preset, which is textbook unless given.
    """

    _options = VECTORIZING

    @value_errors()
    def fit(self, X: Texts, y: Any = None) -> Self:
        """Learn the columns and their weights. `y` is read only where the options make use of classes."""
        with running(typed := self._typed()):
            self._fit(X, y, typed)
        return self

    @value_errors()
    def fit_transform(self, X: Texts, y: Any = None) -> Matrix:
        """Fit and transform, reading the texts once."""
        with running(typed := self._typed()):
            fitted = self._fit(X, y, typed)
            return fitted.space.rows(fitted.counts).to_csr().to_scipy()

    @value_errors()
    def transform(self, X: Texts) -> Matrix:
        """Give a row of float32 weights for each text."""
        self._require_fitted()
        space, opened = self._columns.space, open_texts(X)
        with running(self._typed()):
            counter = self._columns.counter
            parts = list(parallel_map(counter.count, counter.tasks(list(opened.batches()))))
            rows = space.rows(Counts.stack(parts)).to_csr() if parts else Csr.empty(0, space.width)
        return rows.to_scipy()

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Name the columns. The names of the input's columns have no part in that."""
        self._require_fitted()
        space = self._columns.space
        return np.fromiter(map(space.column_name, range(space.width)), object, space.width)

    def _fit(self, texts: Texts, y: Any, typed: Typed) -> Fitted:
        labels, needed = None, build(FeatureOptions, typed).needs_labels
        if y is not None and (needed or typed.get("preset") == "accurate"):
            target = read_target(y, typed)
            labels = _class_target(target).labels if needed or not target.continuous else None
        dataset = read_dataset(open_texts(texts, labels), typed, "textbook")
        fitted = dataset.fit(build(SeedOption, typed).seed)
        self._columns = _Columns(fitted.space, dataset.recipe.text)
        self.recipe_: dict[str, Any] = dataset.recipe.state()
        return fitted


@dataclass(kw_only=True, eq=False, repr=False)
class TextClusterer(ClusteringParameters):
    """Groups raw texts by topic, as `textcat cluster` does.

    Once fitted it has `labels_`, `n_clusters_`, the clusters' words and typical texts in `summary_`, and in
    `model_` the `Model` that explains, evaluates and saves. Clusters are numbered from 0 by falling size, and
    a text with no term of any weight gets -1. A parameter that is None is left to the preset, which is
    textbook unless given.
    """

    _options = CLUSTERING
    _estimator_type = "clusterer"

    @value_errors()
    def fit(self, X: Texts, y: Any = None) -> Self:
        """Find the clusters. `y` is ignored."""
        from textcat.tasks.cluster import cluster, cluster_options, read_input
        from textcat.tasks.cluster_summary import as_model, summarize

        with running(typed := self._typed()):
            options = cluster_options(typed)
            dataset, excerpts, _ = read_input(open_texts(X), typed, excerpts=True, documents=False)
            found = cluster(dataset, options, build(SeedOption, typed).seed)
            summary = summarize(found, excerpts)
            self.model_: Model = Model(as_model(found, summary))
        self.summary_: Summary = summary
        self.labels_: Index = found.labels
        self.n_clusters_: int = len(summary.clusters)
        return self

    def fit_predict(self, X: Texts, y: Any = None) -> Index:
        return self.fit(X).labels_

    @value_errors()
    def predict(self, X: Texts) -> Index:
        """Put each text into one of the clusters."""
        self._require_fitted()
        return np.array([int(name or 0) - 1 for name in self.model_.predict(X, jobs=self.jobs)], np.int64)

    @value_errors()
    def transform(self, X: Texts) -> NDArray[np.float32]:
        """Give each text's cosine to each cluster's centre."""
        self._require_fitted()
        return _all_scores(self.model_, X, self.jobs)

    @value_errors()
    def fit_transform(self, X: Texts, y: Any = None) -> NDArray[np.float32]:
        texts = read_texts(X)
        return self.fit(texts).transform(texts)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Name the clusters by their words, as the command names their folders."""
        from textcat.report.clusters import cluster_names

        self._require_fitted()
        return np.array(cluster_names(self.summary_), object)
