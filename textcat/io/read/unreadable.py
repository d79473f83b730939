"""What becomes of documents that cannot be read: they are refused, skipped or kept, and always named."""

from collections.abc import Iterable, Iterator
from operator import itemgetter

from textcat.data.document import Document, Unreadable
from textcat.errors import InputError
from textcat.notices import log


class Rejected(Unreadable):
    """The text of a file that the user can mend or give an option for, such as one in another encoding.

    Unlike a damaged document, it stops predict and cluster too, unless --skip-unreadable is given.
    """

    @staticmethod
    def by(error: InputError) -> Rejected:
        text = Rejected()
        text.cause = str(error)
        return text


def holds(batch: list[Document], kind: type[str]) -> bool:
    """Return whether any text of the batch is of this subclass of `str`."""
    return any(issubclass(found, kind) for found in set(map(type, map(itemgetter(2), batch))))


def screen(batches: Iterable[list[Document]], *, keep: bool, skip: bool) -> Iterator[list[Document]]:
    """Pass the batches on, and deal with their unreadable documents.

    With `keep` these stay, and with `skip` alone they are left out; a warning names each. With neither,
    the rest of the input is read only to find them all, and one error lists them.
    """
    causes: list[str] = []
    for batch in batches:
        if holds(batch, Unreadable):
            for text in map(itemgetter(2), batch):
                if not isinstance(text, Unreadable):
                    continue
                if skip or (keep and not isinstance(text, Rejected)):
                    log.warning("%s: %s", "not read" if keep else "skipped", text.cause)
                else:
                    causes.append(text.cause)
            if not keep:
                batch = [document for document in batch if not isinstance(document.text, Unreadable)]
        if causes and keep:
            break
        if batch and not causes:
            yield batch
    if causes:
        raise _refusal(causes)


def _refusal(causes: list[str]) -> InputError:
    """List the causes. The advice after a semicolon is given only the first time."""
    if len(causes) == 1:
        return InputError(f"{causes[0]} (--skip-unreadable goes on past it)")
    lines, given = [f"{len(causes):,} documents cannot be read (--skip-unreadable goes on past them):"], set()
    for cause in causes:
        fact, _, advice = cause.rpartition("; ")
        lines.append(fact if fact and advice in given else cause)
        given.add(advice)
    return InputError("\n  ".join(lines))
