"""The files that `cluster` writes beside its table."""

import os
import re
from contextlib import ExitStack
from typing import NamedTuple

from textcat.data.document import Document
from textcat.errors import OutputError
from textcat.io.formats.model import model_output, write_model
from textcat.io.write.sink import report_file
from textcat.report.clusters import cluster_names, render_summary
from textcat.tasks.cluster import Clustering, Excerpts
from textcat.tasks.cluster_summary import as_model, draw_map, summarize


class ClusterFiles(NamedTuple):
    model: str | None
    report: str | None
    copies: str | None


def stage_files(
    files: ExitStack,
    to: ClusterFiles,
    found: Clustering,
    excerpts: Excerpts,
    documents: list[Document] | None,
) -> str:
    """Write the files, which take their places when `files` closes. Returns the summary for a terminal."""
    summary = summarize(found, excerpts)
    if to.model:
        write_model(as_model(found, summary).state(), files.enter_context(model_output(to.model)))
    if to.report:
        from textcat.report.cluster_page import write_cluster_page

        write_cluster_page(files.enter_context(report_file(to.report)), summary, *draw_map(found, excerpts))
    if to.copies and documents:
        from textcat.io.write.copies import open_copies

        folders = [*cluster_names(summary), None]
        _refuse_other_clusters(to.copies, folders)
        copies = files.enter_context(open_copies(to.copies))
        for document, label in zip(documents, found.labels.tolist(), strict=True):
            copies.add(document, folders[label])
    return render_summary(summary)


def _refuse_other_clusters(target: str, folders: list[str | None]) -> None:
    """Refuse a folder that holds another clustering: `train` would learn each document twice from it."""
    for name in sorted(os.listdir(target)) if os.path.isdir(target) else ():
        if re.match(r"\d+-", name) and name not in folders and os.path.isdir(os.path.join(target, name)):
            raise OutputError(
                f"{target} holds other clusters, such as {name!r}; remove them, or copy elsewhere"
            )
