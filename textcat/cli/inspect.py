import click

from textcat.cli.common import Run, command, json_option, output_option


@command()
@output_option("the description")
@json_option
@click.option("--top", type=click.IntRange(1), default=10, metavar="N", help="Terms to list.  [default: 10]")
def inspect(run: Run, output: str | None, as_json: bool, top: int) -> None:
    """Describe a corpus, matrix or model.

    It shows the sizes, recipe, classes and top terms.

    \b
      textcat inspect model.joblib
      textcat inspect train.npz --json
    """
    import orjson

    from textcat.io.write.sink import report_file
    from textcat.report.inspection import render
    from textcat.tasks.inputs import open_any
    from textcat.tasks.inspect import describe

    run.check_outputs(output)
    opened = open_any(run.source)
    facts = describe(opened, top, in_full=as_json)
    with report_file(output) as file:
        file.write((orjson.dumps(facts) if as_json else render(facts, opened).encode()) + b"\n")
