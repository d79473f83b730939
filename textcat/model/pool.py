"""Unlabelled documents as a pool to learn from: label them by machine, from a few labels or descriptions."""

from dataclasses import dataclass, replace

import numpy as np

from textcat.classify.blend import USUAL_SHARE
from textcat.classify.calibration import without_unmet
from textcat.data.counts import Counts
from textcat.data.document import NO_LABEL, Labels
from textcat.data.rows import Rows
from textcat.data.scores import Decisions
from textcat.data.sparse import Index
from textcat.features.space import fit_space
from textcat.model.calibrate import Calibrated
from textcat.model.dataset import Dataset
from textcat.model.folds import FittedFold
from textcat.numeric.duplicates import identical_rows
from textcat.numeric.spreading import Spreader, standardised
from textcat.options.classifier import ClassifierOptions
from textcat.options.features import FeatureOptions
from textcat.runtime.native.kernel import F32x2

MOST_CELLS = 1 << 25
"""Documents times classes. A larger pool is sampled."""
DESCRIBED_SHARE = 0.9
"""The encoder's share of a score where there are only descriptions, whose few words most documents lack."""
_KEPT_AMONG_LABELS = 0.3
"""What a document with several labels takes from its neighbours."""


@dataclass(frozen=True, eq=False)
class Pool:
    dataset: Dataset
    """The labelled documents and descriptions, and after them the distinct unlabelled ones."""
    rows: Index
    """Where each stands in the dataset that the pool was drawn from."""
    labelled: int
    spreader: Spreader
    options: ClassifierOptions
    seed: int

    @staticmethod
    def of(dataset: Dataset, options: ClassifierOptions, seed: int) -> Pool:
        """Copies of labelled documents, and documents without a word, are left out."""
        labelled, unlabelled = dataset.labelled_rows, dataset.unlabelled_rows
        counts = dataset.counts.take(order := np.concatenate([labelled, unlabelled]))
        useful = (identical_rows(counts.matrix) == np.arange(len(order))) & counts.has_words()
        unlabelled, room = unlabelled[useful[len(labelled) :]], MOST_CELLS // len(counts.targets.classes)
        rows = np.concatenate([labelled, np.sort(np.random.default_rng(seed).permutation(unlabelled)[:room])])
        whole = dataset.take(rows)
        return Pool(whole, rows, len(labelled), Spreader.of(*pool_rows(whole, seed), seed), options, seed)

    @property
    def size(self) -> int:
        return len(self.dataset.counts) - self.labelled

    def guess(self, known: Index) -> tuple[Dataset, F32x2]:
        """The labelled documents `known`, and every document's scores from a fit on those alone."""
        training = self.dataset.take(known)
        scores = first_guess(training, self.dataset.counts, self.options, self.seed).values
        described = training.counts.targets.members.take(training.examples).doc_freq == 0
        if described.any() and not described.all():  # a description gives lower scores than examples do
            means, spreads = scores.mean(axis=0), scores.std(axis=0).clip(1e-6)
            levelled = (scores - means) / spreads * np.median(spreads[~described]) + np.median(
                means[~described]
            )
            scores = np.where(described, levelled, scores)
        return training, scores

    def shares(self, known: Index, doubt: float) -> tuple[list[str], F32x2]:
        """The classes of the labelled documents `known`, and every document's share in each."""
        training, scores = self.guess(known)
        targets = training.counts.targets
        examples = training.examples
        truth = targets.members.take(examples).to_dense()
        return targets.classes, self.spreader.shares(scores, known[examples], truth, doubt)

    def labelled_by(self, known: Index, plain: Calibrated, doubt: float, step: int = 1) -> Dataset:
        """The labelled documents `known`, and every `step`-th unlabelled one, labelled by machine."""
        pooled = np.arange(self.labelled, len(self.dataset.counts), step)
        if self.dataset.counts.targets.multilabel:
            given = self._several_labels(known, plain, pooled)
        else:
            classes, shares = self.shares(known, doubt)
            given = [(classes[n],) for n in shares.argmax(axis=1)[pooled].tolist()]
        both = self.dataset.take(np.concatenate([known, pooled]))
        return replace(both, counts=replace(both.counts, labels=both.counts.labels[: len(known)] + given))

    def _several_labels(self, known: Index, plain: Calibrated, pooled: Index) -> list[Labels]:
        """Each label whose probability, shared with the neighbours, reaches the threshold."""
        fold, targets = (
            FittedFold(self.dataset.take(known), self.dataset.counts, self.seed),
            self.dataset.counts.targets,
        )
        scores = fold.widen(fold.scores(self.options), targets.classes)
        if plain.mix is not None and fold.vector_scores is not None:
            scores = plain.mix.apply(scores, fold.widen(fold.vector_scores, targets.classes))
        truth = targets.members.take(known).to_dense()
        shown = plain.curve.apply(without_unmet(scores)).shown
        shown = self.spreader.diffuse(shown, known, truth, _KEPT_AMONG_LABELS)[pooled]
        least = plain.curve.threshold or 0.5
        chosen = shown >= (
            least if targets.some_have_none else shown.max(axis=1, keepdims=True).clip(max=least)
        )
        return [tuple(targets.classes[n] for n in np.flatnonzero(row)) or NO_LABEL for row in chosen]


def first_guess(training: Dataset, counts: Counts, options: ClassifierOptions, seed: int) -> Decisions:
    """Standardised scores for `counts`, from a fit on every word and any vector of `training`."""
    every_word = replace(training.features, min_df=1)
    fold = FittedFold(replace(training, recipe=replace(training.recipe, features=every_word)), counts, seed)
    values, candidates = fold.scores(options)
    scores = standardised(values)
    if fold.vector_scores is not None:
        share = USUAL_SHARE if len(training.examples) else DESCRIBED_SHARE
        scores = (1 - share) * scores + share * standardised(fold.vector_scores.values)
    return Decisions(scores, candidates)


def pool_rows(dataset: Dataset, seed: int) -> tuple[Rows, Rows]:
    """The documents by their words alone, for class centres, and with their n-grams, for neighbours.

    Both have any encoder's vectors. Neither knows a label, or punctuation, which links unrelated documents.
    """
    counts, features = dataset.counts, dataset.features
    if dataset.recipe.text is None:
        return (Rows.of(counts.matrix),) * 2
    options = FeatureOptions(
        encoder=features.encoder,
        idf="smooth",
        pair_weight=features.pair_weight,
        char_weight=features.char_weight,
    )

    def rows(columns: int) -> Rows:
        fitted = fit_space(counts.keep(np.arange(columns or counts.matrix.width)), options, seed)
        return fitted.space.rows(fitted.counts)

    return rows(counts.vocabulary.word_columns), rows(counts.vocabulary.bounds.first_shape)
