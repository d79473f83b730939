"""The tables of docs/reference/representations.md: `python -m benchmarks.representations DIR`."""

import argparse
import random
import resource
import statistics
import tempfile
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.decomposition import LatentDirichletAllocation, TruncatedSVD

from benchmarks import formats
from benchmarks.contenders import PREDICT, SCIKIT, TRAIN, Contender, textcat
from benchmarks.inputs import Inputs
from benchmarks.measure import Result, measure
from benchmarks.report import head, show
from textcat.data.sparse import Csr
from textcat.io.read.reader import open_input
from textcat.io.read.source import Source
from textcat.model.dataset import read_dataset
from textcat.options.features import REPRESENTATIONS
from textcat.options.reading import ReadOptions

CORPORA = ("20ng", "agnews", "ohsumed", "banking77")
FEW, DRAWS = 10, 3
TIME_LIMIT = 600
AS_SCIKIT = {"stop_words": "none", "stemmer": "none", "tf": "raw", "idf": "smooth"}


def cpu_seconds(who: int) -> float:
    usage = resource.getrusage(who)
    return usage.ru_utime + usage.ru_stime


def run(contender: Contender, inputs: Inputs) -> Result:
    """With CPU time for wall time."""
    before = cpu_seconds(resource.RUSAGE_CHILDREN)
    result = measure(contender, inputs, TIME_LIMIT, 1)
    if result.failure or result.over_limit:
        raise SystemExit(f"{contender.timed}: {result.failure or 'too slow'}")
    return replace(result, seconds=cpu_seconds(resource.RUSAGE_CHILDREN) - before)


def write_draws(inputs: Inputs) -> list[Path]:
    """Files of FEW training documents from each class."""
    rows, paths = list(formats.read(inputs["train_gz"])), []
    for draw in range(DRAWS):
        by_class: dict[str, list[formats.Row]] = {}
        for row in random.Random(draw).sample(rows, len(rows)):
            by_class.setdefault(row[0][0], []).append(row)
        paths.append(inputs.folder / f"few{draw}.jsonl")
        formats.write(str(paths[-1]), (row for each in by_class.values() for row in each[:FEW]))
    return paths


def few_labels_and_clusters(name: str, inputs: Inputs, draws: list[Path]) -> tuple[str, str]:
    """The representation is fitted on every training text. csa needs labels, so it has only the few."""
    matrix, nmi = inputs.folder / "all.npz", ""
    space = "--representation csa"
    if name != "csa":
        vectorize = f"textcat vectorize {{train}} {{encoding}} --representation {name} -o {matrix}"
        clustered = run(textcat(vectorize, f"textcat cluster {matrix} -k {{k}} -o out.tsv"), inputs)
        nmi = f"{clustered.scores[0]:.2f}"
        space = f"--like {matrix}"
    trainings = [f"textcat vectorize {few} {space} | textcat train -o model.joblib" for few in draws]
    accuracy = statistics.mean(run(textcat(training, PREDICT), inputs).scores[0] for training in trainings)
    return f"{100 * accuracy:.1f}", nmi


def compare_representations(corpora: Iterable[tuple[str, Inputs]]) -> None:
    head("corpus", "NAME", "all labels", "`bow+NAME`", f"{FEW} a class", "NMI", "CPU s", "peak MB")
    for corpus, inputs in corpora:
        draws = write_draws(inputs)
        for name in "bow", *REPRESENTATIONS:
            alone, *joined = (
                run(textcat(f"{TRAIN} --representation {each}", PREDICT), inputs)
                for each in ([name] if name == "bow" else [name, f"bow+{name}"])
            )
            accuracies = [f"{100 * each.scores[0]:.1f}" for each in (alone, *joined)]
            costs = f"{alone.seconds:.1f}", f"{alone.megabytes:.0f}"
            few = few_labels_and_clusters(name, inputs, draws)
            show(corpus * (name == "bow"), f"`{name}`", *[*accuracies, ""][:2], *few, *costs)
        peer = run(Contender("scikit-learn", (f"{SCIKIT} train {{train}} default svm {{encoding}}",)), inputs)
        show(
            "", "scikit-learn, training only", "", "", "", "", f"{peer.seconds:.1f}", f"{peer.megabytes:.0f}"
        )


def timed(function: Any, *arguments: Any) -> tuple[Any, str]:
    before = cpu_seconds(resource.RUSAGE_SELF)
    return function(*arguments), f"{cpu_seconds(resource.RUSAGE_SELF) - before:.1f}"


def read(inputs: Inputs, **typed: Any) -> Any:
    return read_dataset(open_input(Source((inputs["train_gz"],), ReadOptions())), typed, "textbook")


def compare_lsi(inputs: Inputs) -> None:
    head("dimensions", "tool", "explained variance", "CPU s")
    for k in 100, 300:
        fitted, seconds = timed(read(inputs, representation="lsi", dimensions=k, **AS_SCIKIT).fit, 0)
        weighted, ours = fitted.space.weighted(fitted.counts), fitted.space.projection
        matrix = weighted.to_scipy().astype(np.float64)
        variance = matrix.power(2).mean(axis=0).sum() - np.square(matrix.mean(axis=0)).sum()
        explained = weighted.keep(ours.basis).dot(ours.method.vectors).var(axis=0, dtype=np.float64).sum()
        show(k, "`lsi`", f"{explained / variance:.4f}", seconds)
        peer, seconds = timed(TruncatedSVD(k, random_state=0).fit, matrix)
        show("", "`TruncatedSVD`", f"{peer.explained_variance_ratio_.sum():.4f}", seconds)


def completion_perplexity(topics: Any, seen: Any, hidden: Any, prior: float = 0.1) -> float:
    """Of half of each document's words, given topic shares estimated from the other half."""
    topics, total = (topics / topics.sum(axis=1, keepdims=True)).T, 0.0
    for known, unknown in zip(seen, hidden, strict=True):
        shares, words = np.ones(topics.shape[1]), topics[known.indices]
        for _ in range(50):
            shares = prior + shares * ((known.data / (words @ shares)) @ words)
        total += unknown.data @ np.log(topics[unknown.indices] @ (shares / shares.sum()))
    return float(np.exp(-total / hidden.sum()))


def coherence(topics: Any, counts: Any, top: int = 10) -> float:
    """The mean normalised pointwise mutual information, over documents, of pairs of a topic's top words."""
    present, scores = (counts > 0).astype(np.float64).tocsc(), []
    for words in np.argsort(-topics, axis=1)[:, :top]:
        joint = (present[:, words].T @ present[:, words]).toarray() / counts.shape[0] + 1e-12
        npmi = np.log(joint / np.outer(joint.diagonal(), joint.diagonal())) / -np.log(joint)
        scores.append(npmi[np.triu_indices(top, 1)].mean())
    return float(np.mean(scores))


def compare_lda(inputs: Inputs) -> None:
    """Every tenth training document is held out."""
    head("topics", "tool", "held-out perplexity", "coherence", "CPU s")
    for k in 20, 100:
        dataset = read(inputs, representation="lda", dimensions=k, min_df=5, max_df=0.5)
        held = np.arange(len(dataset.counts)) % 10 == 0
        fitted, seconds = timed(replace(dataset, counts=dataset.counts.take(np.flatnonzero(~held))).fit, 0)
        ours = fitted.space.projection
        counts = fitted.counts.matrix.keep(ours.basis).to_scipy().astype(np.float64)
        test: Csr = fitted.narrow(dataset.counts.take(np.flatnonzero(held))).matrix.keep(ours.basis)
        half = np.random.default_rng(0).binomial(test.data.astype(np.int64), 0.5)
        seen, hidden = test.with_data(half).to_scipy(), test.with_data(test.data - half).to_scipy()
        peer, peer_seconds = timed(LatentDirichletAllocation(k, random_state=0).fit, counts)
        for tool, topics, took in (
            ("`lda`", ours.method.word_counts.T.astype(np.float64), seconds),
            ("`LatentDirichletAllocation`", peer.components_, peer_seconds),
        ):
            perplexity = completion_perplexity(topics, seen, hidden)
            show(k, tool, f"{perplexity:.0f}", f"{coherence(topics, counts):.3f}", took)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("--corpus", nargs="+", default=CORPORA, help="lsi and lda use the first")
    parser.add_argument("--part", choices=("table", "lsi", "lda"), default="table")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        corpora = {name: Inputs(given.data.resolve(), Path(scratch), name, "usual") for name in given.corpus}
        if given.part == "table":
            compare_representations(corpora.items())
        else:
            {"lsi": compare_lsi, "lda": compare_lda}[given.part](corpora[given.corpus[0]])


if __name__ == "__main__":
    main()
