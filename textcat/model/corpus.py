"""The text stage: settle its options for a corpus, and run it alone."""

import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from textcat.data.document import Document
from textcat.data.recipe import Recipe
from textcat.errors import InputError
from textcat.io.read.reader import Documents
from textcat.io.read.source import documents
from textcat.markup.visible import visible_texts
from textcat.notices import progress
from textcat.options.presets import text_defaults
from textcat.options.run import PresetOption
from textcat.options.spec import Typed, build
from textcat.options.text import TextOptions
from textcat.runtime.parallel import parallel_map
from textcat.text.language import SAMPLE_SIZE, detect_language, other_languages
from textcat.text.pieces import PieceTokenizer
from textcat.text.shapes import shapes, with_shape
from textcat.text.terms import stemmer_checksum
from textcat.text.tokenizer import MEMORY_BYTES

Batches = Iterable[list[Document]]

SURVEYED = 4_000_000
"""Characters at the start of a corpus, over which the sample for its other languages is spread."""
_SURVEYED_DOCUMENTS = 300


class Corpus(NamedTuple):
    """Documents whose text options are settled."""

    name: str
    recipe: Recipe
    raw: bool
    batches: Batches
    label_hint: str = "give every document a label"
    live: bool = False
    """Whether the next batch may be long in coming."""

    @property
    def pending(self) -> TextOptions | None:
        """The text options that are still to be applied."""
        return self.recipe.text if self.raw else None


def open_corpus(documents: Documents, typed: Typed, preset: str, *, streaming: bool = False) -> Corpus:
    """`preset` holds unless one is typed, or the documents are preprocessed and bring their own.

    With `streaming`, what has arrived on a pipe is passed on at once; otherwise batches are filled first.
    """
    batches = _some(_batches(documents, streaming), documents.name)
    if documents.recipe is None:
        corpus = raw_corpus(documents.name, batches, typed, preset)
        usual = [name.strip().casefold() for name in documents.text_columns] == ["text"]
        recipe = replace(corpus.recipe, text_columns=() if usual else documents.text_columns)
        return corpus._replace(recipe=recipe, label_hint=documents.label_hint, live=documents.live)
    recipe = Recipe.from_state(documents.recipe, documents.name)
    recipe.check_typed(typed, documents.name)
    return Corpus(documents.name, recipe, False, batches, documents.label_hint, documents.live)


def raw_corpus(name: str, batches: Batches, typed: Typed, preset: str) -> Corpus:
    """Settle the text options. As much is read ahead of a pipe as of a file, so both get the same."""
    preset = build(PresetOption, typed).preset or preset
    options = build(TextOptions, text_defaults(preset, typed), typed)
    others = []
    if options.language == "auto":
        start, batches = _read_ahead(batches, SAMPLE_SIZE, lambda text: visible_texts([text], options)[0])
        options = replace(options, language=detect_language("\n".join(start)))
        if options.other_languages == "auto" and options.stop_words == "default":
            ahead, batches = _read_ahead(batches, SURVEYED, lambda text: text)
            sample = visible_texts(_spread(ahead, _SURVEYED_DOCUMENTS), options)
            others = other_languages(sample, options.language)
    if options.other_languages == "auto":
        options = replace(options, other_languages="+".join(others) or "none")
    options = replace(options, stemmer_checksum=stemmer_checksum(options.stemmer, options.language))
    return Corpus(name, Recipe(preset, options), True, batches)


def corpus_like(
    documents: Documents, recipe: Recipe, like: str, *, streaming: bool = False, may_be_empty: bool = False
) -> Corpus:
    """Documents that are to be treated as those of the file `like`, which was made by `recipe`."""
    if recipe.text is None:
        raise InputError(f"{like} comes from a plain matrix and knows no words; give it a matrix, not text")
    if documents.recipe is not None:
        recipe.check_input(Recipe.from_state(documents.recipe, documents.name), documents.name, like)
    batches = _batches(documents, streaming)
    batches = batches if may_be_empty else _some(batches, documents.name)
    return Corpus(
        documents.name, recipe.up_to("text"), documents.recipe is None, batches, live=documents.live
    )


def preprocess(corpus: Corpus) -> Iterator[list[Document]]:
    """The documents with their terms in place of their text."""
    options, tokenize = corpus.pending, PieceTokenizer(corpus.pending, 4 * MEMORY_BYTES)
    keeps_shapes = corpus.recipe.text is not None and corpus.recipe.text.keeps_shapes

    def convert(batch: list[Document]) -> list[Document]:
        texts = [document.text for document in batch]
        terms = tokenize(texts).spell_out()
        if keeps_shapes:
            terms = list(map(with_shape, terms, shapes(texts, options).tolist(), strict=True))
        return documents([each.id for each in batch], [each.labels for each in batch], terms)

    return parallel_map(convert, corpus.batches, live=corpus.live)


def _batches(documents: Documents, streaming: bool) -> Iterator[list[Document]]:
    documents.live &= streaming
    return progress(documents.batches(), "documents", documents.total, len)


def _some(batches: Iterator[list[Document]], name: str) -> Iterator[list[Document]]:
    if (first := next(batches, None)) is None:
        raise InputError(f"{name} holds no documents")
    return chain([first], batches)


def _read_ahead(batches: Batches, size: int, convert: Callable[[str], str]) -> tuple[list[str], Batches]:
    """The first texts that have `size` characters once converted, and all the batches again."""
    rest, read, texts = iter(batches), [], []
    for batch in rest:
        read.append(batch)
        for document in batch:
            texts.append(convert(document.text))
            if (size := size - len(texts[-1]) - 1) <= 0:
                return texts, chain(_emptying(read), rest)
    return texts, _emptying(read)


def _emptying(batches: list[list[Document]]) -> Iterator[list[Document]]:
    """Yield the batches and let go of each."""
    while batches:
        yield batches.pop(0)


def _spread(texts: list[str], most: int) -> list[str]:
    """A fixed random sample. Even steps would miss a language that comes in every other text."""
    return texts if len(texts) <= most else random.Random(0).sample(texts, most)
