"""Count new documents for a fitted space: their terms, and their vectors if it has an encoder."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from textcat.data.counts import Counts
from textcat.data.document import Document
from textcat.data.vectors import Vectors
from textcat.errors import UsageError
from textcat.features.space import Space
from textcat.markup.visible import visible_texts
from textcat.notices import progress
from textcat.options.text import TextOptions
from textcat.runtime.parallel import alongside
from textcat.text.counting import Counter


class SpaceCounter:
    """Safe to share between threads."""

    def __init__(self, space: Space, text: TextOptions | None) -> None:
        """`text` is None for documents that are preprocessed already."""
        self._space, self._text, self._encoder = space, text, None
        terms: Callable[[], Counter] = partial(Counter, space.vocabulary, text, space.options)
        if space.meaning is not None:
            from textcat.text.encoder import reopen_encoder

            require_raw_text(text)
            terms = alongside(terms)
            self._encoder = reopen_encoder(space.meaning.encoder)
        self._terms = terms()

    def __reduce__(self) -> tuple[object, ...]:
        return SpaceCounter, (self._space, self._text)

    def tasks(self, batches: Iterable[list[Document]]) -> Iterable[list[Document]]:
        """The batches to count. Encoding is slow, so for that they are cut small enough to share out."""
        if self._encoder is None:
            return batches
        from textcat.text.encoder import encoding_tasks

        tasks = (task for batch in batches for task in encoding_tasks(batch, lambda each: each.text))
        return progress(tasks, "texts encoded", size=len)

    def count(self, documents: list[Document]) -> Counts:
        counts = self._terms.count(documents)
        if self._encoder is None:
            return counts
        texts = visible_texts([document.text for document in documents], require_raw_text(self._text))
        return replace(counts, vectors=Vectors(self._encoder.encode(texts), self._encoder.id))


def require_raw_text(text: TextOptions | None) -> TextOptions:
    if text is None:
        raise UsageError(
            "an encoder reads raw text, and preprocess keeps only terms; give the raw text, "
            "or a matrix from vectorize --encoder"
        )
    return text
