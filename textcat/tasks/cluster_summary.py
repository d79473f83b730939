"""What people get from a clustering: its summary, its map, and a model for tomorrow's documents."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from textcat.classify.blend import MEANING
from textcat.classify.dual import solve
from textcat.cluster.assigner import Assigner, narrow, usable_columns
from textcat.cluster.centres import Centres
from textcat.cluster.layout import lay_out
from textcat.cluster.summary import Cluster, Keywords, Summary, Typical, keywords
from textcat.cluster.task import sample
from textcat.data.counts import Counts, Targets
from textcat.data.sparse import Index
from textcat.model.explain import whole_words
from textcat.model.models import ClusterModel
from textcat.numeric.groups import members_of, membership
from textcat.options.classifier import ClassifierOptions
from textcat.runtime.native.kernel import F32x2
from textcat.tasks.cluster import Clustering, Excerpts

WORDS = 10
_CONSIDERED = 16
TYPICAL = 3
MAP_POINTS = 3000
_SEARCHED, _WITNESSES = 1000, 4
"""A term is spelled as in its first few documents, among the cluster's most typical."""
_IMITATION = ClassifierOptions(C=10.0, tolerance=0.1)


class Map(NamedTuple):
    points: F32x2
    assignments: Index
    titles: list[str]


def summarize(clustering: Clustering, excerpts: Excerpts) -> Summary:
    """Where only a sample of the texts was kept, the typical documents come from it."""
    counts, filled, cosines = clustering.counts, clustering.filled, clustering.geometry.cosines
    bag = clustering.space.weighted(counts)
    terms = keywords(bag, clustering.labels, int(counts.vocabulary.bounds[2]), _CONSIDERED)
    unread = ~np.isin(filled, np.fromiter(excerpts.texts, np.int64))
    clusters = []
    for n, members in enumerate(members_of(clustering.found.labels, len(terms))):
        best = members[np.lexsort((-cosines[members], unread[members]))[:_SEARCHED]]
        typical = [
            Typical(counts.ids[filled[row]], float(cosines[row]), excerpts.snippet(int(filled[row])))
            for row in best[:TYPICAL]
        ]
        words = _in_words(terms[n], counts, filled[best[~unread[best]]], excerpts)
        clusters.append(Cluster(n + 1, len(members), float(cosines[members].mean()), *words, typical))
    method, silhouette = clustering.task.options.method, clustering.geometry.silhouette
    return Summary(
        method, len(counts), len(counts) - len(filled), silhouette, clustering.found.candidates, clusters
    )


def draw_map(clustering: Clustering, excerpts: Excerpts) -> Map:
    rows = sample(len(clustering.filled), MAP_POINTS, clustering.task.seed)
    labels = clustering.found.labels[rows]
    named = ((clustering.counts.ids[n], excerpts.snippet(n)) for n in clustering.filled[rows].tolist())
    titles = [f"{id}: {snippet}" if snippet else id for id, snippet in named]
    return Map(lay_out(clustering.task.rows.take(rows), labels, clustering.task.seed), labels + 1, titles)


def as_model(clustering: Clustering, summary: Summary) -> ClusterModel:
    """A model gets passed around, so it names its typical documents and quotes none."""
    clusters = [
        replace(c, typical=[replace(each, snippet="") for each in c.typical]) for c in summary.clusters
    ]
    assigner = clustering.found.assigner or _imitate(clustering)
    dense_name = MEANING if clustering.space.meaning else None
    centres = Centres(clustering.geometry.centres, assigner, replace(summary, clusters=clusters), dense_name)
    return ClusterModel(clustering.recipe, clustering.space, centres)


def _imitate(clustering: Clustering) -> Assigner:
    """For a method that has no rule for new documents: a linear SVM that fits its clusters closely."""
    rows, k = clustering.task.rows, len(clustering.geometry.centres)
    columns = usable_columns(rows, k)
    targets = Targets(list(map(str, range(k))), membership(clustering.found.labels, k))
    return Assigner(
        columns, solve(narrow(rows, columns), targets, _IMITATION, clustering.task.seed, logistic=False)
    )


def _in_words(
    terms: Keywords, counts: Counts, read: Index, excerpts: Excerpts
) -> tuple[list[str], list[str]]:
    """The terms as the documents `read` spell them."""
    names = {
        column: counts.vocabulary.term(column).split(" ")
        for column in terms.describing + terms.distinguishing
    }
    spellings: list[dict[str, str]] = []
    if excerpts.options is not None:
        holders = counts.matrix.take(read).keep(np.array(list(names), np.int64)).transpose()
        witnesses = {
            read[n] for term in range(len(names)) for n in holders.span(term, term + 1).indices[:_WITNESSES]
        }
        spellings = whole_words([excerpts.texts[n] for n in sorted(witnesses)], excerpts.options)

    def spell(term: str) -> str:
        votes = Counter(each[term] for each in spellings if term in each)
        return max(votes, key=lambda word: (votes[word], -len(word)), default=term)

    describing, distinguishing = ([" ".join(map(spell, names[column])) for column in each] for each in terms)
    return _without_fragments(describing), _without_fragments(distinguishing)


def _without_fragments(words: list[str]) -> list[str]:
    """A script without spaces is counted as characters and pairs: show a pair, and not also its halves."""
    inside = {character for word in words if len(word) > 1 and not word.isascii() for character in word}
    return [word for word in words if word not in inside][:WORDS]
