import click

from textcat.cli.common import PATH, Run, command, output_option
from textcat.errors import InputError
from textcat.io.write.names import CORPUS
from textcat.notices import log, plural
from textcat.options.run import PresetOption
from textcat.options.text import TextOptions


@command(
    PresetOption,
    TextOptions,
    usual="-o --like --preset --language --stop-words --stemmer --select "
    "--text-column --label-column --format --encoding",
)
@output_option("the terms: a folder, or the stream for x.jsonl", CORPUS)
@click.option("--like", type=PATH, metavar="FILE", help="Use the recipe of this corpus, matrix or model.")
def preprocess(run: Run, output: str | None, like: str | None) -> None:
    """Turn documents into terms.

    It strips markup, folds case, drops stop words and stems.

    \b
      textcat preprocess mail/ -o clean/
      textcat preprocess mail/ | textcat vectorize -o mail.npz
    """
    from textcat.io.formats.corpus import is_stream, write_corpus
    from textcat.io.read.reader import Documents, open_input
    from textcat.model import corpus as preprocessing
    from textcat.tasks.inputs import load_recipe

    run.check_outputs(output, also_read=[like])
    recipe = None if like is None else load_recipe(like)
    documents = open_input(run.source_for(recipe), keeps_tree=not is_stream(output))
    if not isinstance(documents, Documents):
        raise InputError(f"{documents.name} is a matrix; preprocess needs documents")
    if like is None or recipe is None:
        corpus = preprocessing.open_corpus(documents, run.typed, "textbook", streaming=True)
    else:
        recipe.check_typed(run.typed, like)
        corpus = preprocessing.corpus_like(documents, recipe, like, streaming=True)
    batches = preprocessing.preprocess(corpus)
    written = write_corpus(
        output, corpus.recipe.state(), batches, labelled=documents.labelled, live=documents.live
    )
    assert corpus.recipe.text is not None
    log.info("Preprocessed %s as %s.", plural(written, "document"), corpus.recipe.text.language.title())
