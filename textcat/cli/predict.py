from collections import Counter
from contextlib import ExitStack, nullcontext, suppress
from functools import partial

import click

from textcat.cli.common import (
    PATH,
    Run,
    command,
    copy_to_option,
    json_option,
    keep_columns_option,
    output_option,
    terminal_width,
)
from textcat.io.write.names import TABLE
from textcat.notices import log, show_progress_bars
from textcat.options.features import MovedEncoderOption
from textcat.options.run import AnswerOptions, SchedulerOption
from textcat.options.spec import build


@command(
    AnswerOptions,
    MovedEncoderOption,
    SchedulerOption,
    usual="-o --keep-columns --copy-to --min-score --top --all-scores --explain "
    "--json --text-column --format --encoding",
)
@click.argument("model_path", type=PATH, metavar="MODEL")
@output_option("the answers: TSV, or as x.csv or x.xlsx", TABLE)
@json_option
@keep_columns_option
@copy_to_option("a folder for each label")
def predict(
    run: Run, model_path: str, output: str | None, as_json: bool, keep_columns: bool, copy_to: str | None
) -> None:
    """Label documents, or put them into saved clusters.

    \b
      textcat predict model.joblib inbox/
      textcat predict model.joblib questions.txt --format lines
      tail -f tickets.log | textcat predict model.joblib
      textcat predict model.joblib tickets.csv --keep-columns -o labelled.xlsx
      textcat predict model.joblib test.csv --all-scores -o scores.csv
    """
    from textcat.data.document import Labels
    from textcat.io.formats.results import ResultWriter, open_results
    from textcat.io.read.reader import MatrixInput
    from textcat.io.write.sink import open_sink
    from textcat.model import predict as predicting
    from textcat.model.limits import refuse_all_scores
    from textcat.model.models import load_model
    from textcat.report.answer_screen import AnswerScreen, render_counts
    from textcat.report.answers import AnswerTable, answer_column, label_names

    run.check_outputs(output, copy_to, also_read=[model_path])
    options, model = build(AnswerOptions, run.typed), load_model(model_path, run.typed.get("encoder"))
    if options.all_scores and model.many_classes:
        refuse_all_scores(model_path)
    opened = run.open_for_answers(model.recipe, origins=keep_columns or bool(copy_to))
    labelled, batches = predicting.predict(model, model_path, opened, options)
    table = AnswerTable(answer_column(model), options, labelled, one_row_each=keep_columns)
    classes = model.classes if options.all_scores else []
    live, own = (False, None) if isinstance(opened, MatrixInput) else (opened.live, opened.table)
    names_of, given = label_names(model), Counter[Labels]()
    with ExitStack() as stack:
        results: ResultWriter | AnswerScreen
        if not (as_json or keep_columns) and (width := terminal_width(output)):
            show_progress_bars(False)
            sink = stack.enter_context(open_sink(output))
            results = AnswerScreen(sink, width, model, opened, table.columns, classes)
        else:
            form = partial(open_results, as_json=as_json, keep_columns=keep_columns, live=live, own=own)
            results = stack.enter_context(form(output, table.columns, classes=classes))
        copies = None
        if copy_to:
            from textcat.io.write.copies import open_copies

            copies = stack.enter_context(open_copies(copy_to))
        for documents, answers in batches:
            # A reader that stops early ends the run, unless there are copies to finish.
            with suppress(BrokenPipeError) if copies else nullcontext():
                results.write(table.rows(documents, answers), documents)
            given.update(answers.labels)
            if copies:
                for document, labels in zip(documents, answers.labels, strict=True):
                    for folder in names_of(labels) or (None,):
                        copies.add(document, folder)
    log.info("%s", render_counts(model, given))
