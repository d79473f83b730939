"""A clustering's summary, for a terminal."""

import re

from textcat.cluster.summary import Candidate, Cluster, Summary
from textcat.notices import plural
from textcat.report.tables import draw_table, printable

_CANDIDATES_PER_LINE = 12
_NAME_WORDS, _LONGEST_NAME_WORD = 3, 20
_UNFIT_FOR_A_PATH = re.compile(r"[\s/\\%]")


def render_summary(summary: Summary) -> str:
    """Describe each cluster, and then the whole, which so stays in sight below a long list."""
    named = zip(summary.clusters, cluster_names(summary), strict=True)
    blocks = [_cluster_lines(cluster, name, summary) for cluster, name in named]
    if summary.candidates:
        blocks.append(_candidate_lines(summary.candidates))
    return "\n\n".join("\n".join(lines) for lines in [*blocks, [_totals(summary)]])


def cluster_names(summary: Summary) -> list[str]:
    """Name each cluster, as in `03-orbit-moon-launch`: for its folder, the terminal and the report."""
    digits, names = len(str(len(summary.clusters))), []
    for cluster in summary.clusters:
        words = [word for word in cluster.describing if any(map(str.isalnum, word))][:_NAME_WORDS]
        safe = [_UNFIT_FOR_A_PATH.sub("_", word)[:_LONGEST_NAME_WORD] for word in words]
        names.append("-".join([f"{cluster.number:0{digits}}", *safe]))
    return names


def _cluster_lines(cluster: Cluster, name: str, summary: Summary) -> list[str]:
    size = f"{plural(cluster.size, 'document')} ({cluster.size / summary.documents:.0%})"
    facts = [
        ("describing", ", ".join(cluster.describing)),
        ("distinguishing", ", ".join(cluster.distinguishing)),
    ]
    for n, each in enumerate(cluster.typical):
        facts.append(("" if n else "typical", f"{each.id}: {each.snippet}" if each.snippet else each.id))
    return [
        f"Cluster {printable(name)}: {size}, cohesion {cluster.cohesion:.2f}",
        *(f"  {fact:<16}{printable(text)}" for fact, text in facts if text),
    ]


def _candidate_lines(candidates: list[Candidate]) -> list[str]:
    lines = ["Candidates for k (the highest score wins; -k N sets another):"]
    for start in range(0, len(candidates), _CANDIDATES_PER_LINE):
        part = candidates[start : start + _CANDIDATES_PER_LINE]
        table = draw_table([], [["k", *(each.k for each in part)], ["score", *(each.score for each in part)]])
        lines += [f"  {line}" for line in table]
    return lines


def _totals(summary: Summary) -> str:
    silhouette = "" if summary.silhouette is None else f"; silhouette {summary.silhouette:.3f}"
    empty = f"; {summary.unclustered:,} empty and in no cluster" if summary.unclustered else ""
    clusters = plural(len(summary.clusters), "cluster")
    return f"{plural(summary.documents, 'document')} in {clusters} by {summary.method}{empty}{silhouette}."
