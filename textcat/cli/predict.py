from contextlib import ExitStack, nullcontext, suppress

import click

from textcat.cli.common import (
    PATH,
    Run,
    command,
    copy_to_option,
    json_option,
    keep_columns_option,
    output_option,
)
from textcat.notices import log, plural
from textcat.options.run import AnswerOptions, SchedulerOption
from textcat.options.spec import build


@command(AnswerOptions, SchedulerOption)
@click.argument("model_path", type=PATH, metavar="MODEL")
@output_option("the answers: TSV, or CSV for x.csv")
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
      textcat predict model.joblib tickets.csv --keep-columns -o labelled.csv
    """
    from textcat.io.formats.results import open_results
    from textcat.io.read.reader import MatrixInput
    from textcat.model import predict as predicting
    from textcat.model.models import load_model
    from textcat.report.answers import AnswerTable, answer_column, copy_folders

    run.check_outputs(output, copy_to, also_read=[model_path])
    options, model = build(AnswerOptions, run.typed), load_model(model_path)
    opened = run.open_for_answers(origins=keep_columns or bool(copy_to))
    labelled, batches = predicting.predict(model, model_path, opened, options)
    table, answered = AnswerTable(answer_column(model), options, labelled, one_row_each=keep_columns), 0
    live, own = (False, None) if isinstance(opened, MatrixInput) else (opened.live, opened.table)
    with ExitStack() as stack:
        results = stack.enter_context(
            open_results(
                output, table.columns, as_json=as_json, keep_columns=keep_columns, live=live, own=own
            )
        )
        copies = None
        if copy_to:
            from textcat.io.write.copies import open_copies

            copies, folders = stack.enter_context(open_copies(copy_to)), copy_folders(model)
        for documents, answers in batches:
            # A reader that stops early ends the run, unless there are copies to finish.
            with suppress(BrokenPipeError) if copies else nullcontext():
                results.write(table.rows(documents, answers), documents)
            answered += len(documents)
            if copies:
                for document, labels in zip(documents, answers.labels, strict=True):
                    for folder in folders(labels):
                        copies.add(document, folder)
    log.info("Answered for %s.", plural(answered, "document"))
