"""The text stage: settle its options for a corpus, and run it alone."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import NamedTuple

from textcat.data.document import Document
from textcat.data.recipe import Recipe
from textcat.errors import InputError
from textcat.io.read.reader import Documents
from textcat.markup.visible import visible_texts
from textcat.notices import progress
from textcat.options.presets import text_defaults
from textcat.options.run import PresetOption
from textcat.options.spec import Typed, build
from textcat.options.text import TextOptions
from textcat.runtime.parallel import parallel_map
from textcat.text.language import SAMPLE_SIZE, detect_language
from textcat.text.tokenizer import MEMORY_BYTES, Chunks, Tokenizer, spell_out, split

Batches = Iterable[list[Document]]


class Corpus(NamedTuple):
    """Documents whose text options are settled."""

    name: str
    recipe: Recipe
    raw: bool
    batches: Batches
    label_hint: str = "give every document a label"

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
        return raw_corpus(documents.name, batches, typed, preset)._replace(label_hint=documents.label_hint)
    recipe = Recipe.from_state(documents.recipe, documents.name)
    recipe.check_typed(typed, documents.name)
    return Corpus(documents.name, recipe, False, batches, documents.label_hint)


def raw_corpus(name: str, batches: Batches, typed: Typed, preset: str) -> Corpus:
    preset = build(PresetOption, typed).preset or preset
    options = build(TextOptions, text_defaults(preset), typed)
    if options.language == "auto":
        sample, batches = _sample(iter(batches), options)
        options = replace(options, language=detect_language(sample))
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
    return Corpus(documents.name, recipe.up_to("text"), documents.recipe is None, batches)


def preprocess(corpus: Corpus) -> Iterator[list[Document]]:
    """The documents with their terms in place of their text."""
    tokenizer = Tokenizer(corpus.pending)
    for batch, chunks in parallel_map(partial(_split, corpus.pending), corpus.batches, live=True):
        if len(tokenizer.words.blob) > MEMORY_BYTES:
            tokenizer = Tokenizer(corpus.pending)
        texts = spell_out(tokenizer.tokens(chunks), tokenizer.words)
        yield [Document(old.id, old.labels, text) for old, text in zip(batch, texts, strict=True)]


def _split(options: TextOptions | None, batch: list[Document]) -> tuple[list[Document], Chunks]:
    return batch, split([document.text for document in batch], options)


def _batches(documents: Documents, streaming: bool) -> Iterator[list[Document]]:
    documents.live &= streaming
    return progress(documents.batches(), "documents", documents.total, len)


def _some(batches: Iterator[list[Document]], name: str) -> Iterator[list[Document]]:
    if (first := next(batches, None)) is None:
        raise InputError(f"{name} holds no documents")
    return chain([first], batches)


def _sample(batches: Iterator[list[Document]], options: TextOptions) -> tuple[str, Batches]:
    """The start of the corpus, however it is cut into batches; and all the batches again."""
    read: list[list[Document]] = []
    texts, size = [], 0
    for batch in batches:
        read.append(batch)
        for document in batch:
            texts += visible_texts([document.text], options)
            size += len(texts[-1]) + 1
            if size >= SAMPLE_SIZE:
                return "\n".join(texts)[:SAMPLE_SIZE], chain(read, batches)
    return "\n".join(texts), read
