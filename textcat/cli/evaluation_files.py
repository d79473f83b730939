"""Write an evaluation's outputs, all or none."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import orjson

from textcat.errors import UsageError
from textcat.evaluation.evidence import Evidence
from textcat.evaluation.figures import Figures
from textcat.io.formats.results import open_results
from textcat.io.write.sink import report_file
from textcat.io.write.tables import format_of
from textcat.model.models import Model
from textcat.notices import log
from textcat.report.evaluation import evaluation_text
from textcat.report.evaluation_tables import Sheet, errors_sheet, main_sheet

if TYPE_CHECKING:
    from textcat.tasks.drift import Drift


class Outputs(NamedTuple):
    output: str | None
    as_json: bool
    errors: str | None
    report: str | None


class Forms(NamedTuple):
    """What makes each output, when it is asked for."""

    text: Callable[[], str]
    sheet: Callable[[], Sheet]
    page: Callable[[], bytes]
    errors: Callable[[], Sheet] | None = None


def write_evaluation(evidence: Evidence, figures: Figures, model: Model | None, to: Outputs) -> None:
    if to.errors is not None and evidence.clusters:
        raise UsageError("--errors does nothing for clusters, which give no label that could be wrong")
    if to.errors is not None and evidence.texts is None:
        log.warning(f"{evidence.name} holds no text, so {to.errors} has none; --truth INPUT can supply it")

    def page() -> bytes:
        from textcat.report.evaluation_page import evaluation_page

        return evaluation_page(evidence, figures, model)

    forms = Forms(
        partial(evaluation_text, figures), partial(main_sheet, figures), page, partial(errors_sheet, evidence)
    )
    _write_all(figures, forms, to)


def write_drift(drift: Drift, to: Outputs) -> None:
    from textcat.report.drift import drift_page, drift_sheet, drift_text

    forms = Forms(partial(drift_text, drift), partial(drift_sheet, drift), partial(drift_page, drift))
    _write_all(drift.figures, forms, to)


def _write_all(figures: Figures, forms: Forms, to: Outputs) -> None:
    """Write the files first, so that they are there even if the reader of standard output has gone."""
    with ExitStack() as files:
        if to.report is not None:
            _write(files, to.report, forms.page())
        if to.errors is not None and forms.errors is not None:
            _write_sheet(files, to.errors, forms.errors())
        if to.output not in (None, "-"):
            _write_figures(files, figures, forms, to)
    if to.output in (None, "-") and "-" not in (to.errors, to.report):
        with ExitStack() as stream:
            _write_figures(stream, figures, forms, to)


def _write_figures(files: ExitStack, figures: Figures, forms: Forms, to: Outputs) -> None:
    format = format_of(to.output)
    if to.as_json or format in ("json", "jsonl"):
        _write(files, to.output, orjson.dumps(figures) + b"\n")
    elif format is not None:
        _write_sheet(files, to.output, forms.sheet())
    else:
        _write(files, to.output, forms.text().encode())


def _write(files: ExitStack, path: str | None, content: bytes) -> None:
    file = files.enter_context(report_file(path))
    file.write(content)
    file.flush()


def _write_sheet(files: ExitStack, path: str | None, sheet: Sheet) -> None:
    files.enter_context(open_results(path, sheet.columns)).write(sheet.rows)
