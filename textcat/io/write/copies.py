"""--copy-to: copies of the documents, sorted into a folder per label."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from textcat.data.document import Document
from textcat.errors import OutputError
from textcat.io.formats.corpus import CorpusWriter
from textcat.io.read.source import TermsOrigin
from textcat.io.read.tree import MANIFEST, UNLABELLED
from textcat.io.write.atomic import draft, write_errors
from textcat.io.write.folders import Folder
from textcat.io.write.placing import Placer, other_names


class Copies:
    def __init__(self, folder: Folder) -> None:
        self._placer = Placer(folder)
        self.corpus: CorpusWriter | None = None
        """Copies of preprocessed documents are a corpus directory, lest they be taken for raw text."""

    def add(self, document: Document, folder_name: str | None) -> None:
        """Copy a document into the folder of one of its labels, or with None into that for no label."""
        parent = (self._placer.label_folder(folder_name) if folder_name else UNLABELLED) + b"/"
        if isinstance(document.origin, TermsOrigin):
            self.corpus = self.corpus or CorpusWriter(self._placer.folder, document.origin.recipe)
            self.corpus.add(document._replace(labels=(folder_name,) if folder_name else ()), parent)
        else:
            self._placer.copy(document, parent)


@contextmanager
def open_copies(folder: str) -> Iterator[Copies]:
    """Collect copies, which join the folder if the block ends well. One already there is not repeated."""
    target = os.path.realpath(folder)
    if os.path.exists(target) and not os.path.isdir(target):
        raise OutputError(f"{folder} is a file; --copy-to needs a folder")
    existed = os.path.isdir(target)
    with (
        write_errors(folder),
        draft(target if existed else os.path.dirname(target), folder=True) as (name, _),
    ):
        staged = Folder(name)
        copies = Copies(staged)
        yield copies
        if copies.corpus:
            copies.corpus.finish()
        if not existed:
            with suppress(OSError):  # another run has made it meanwhile
                os.rename(name, target)
                return
        others = set(os.listdir(os.fsencode(target))) - {os.path.basename(staged.root)}
        if staged.checksums and others and (copies.corpus or MANIFEST in others):
            raise OutputError(f"{folder} is not empty, and preprocessed copies mix with no others")
        _merge(staged, os.fsencode(target))


def _merge(staged: Folder, target: bytes) -> None:
    with ExitStack() as undo:
        for folder in sorted(staged.folders - {b""}):
            path = os.path.join(target, folder)
            if not os.path.isdir(path):
                os.makedirs(path, exist_ok=True)
                undo.callback(_remove_if_empty, path)
        used: set[bytes] = set()
        for file in staged.checksums:
            source = os.path.join(staged.root, file)
            for path in other_names(os.path.join(target, file)):
                if path not in used and _claim(path):
                    undo.callback(os.unlink, path)
                    os.replace(source, path)
                elif path in used or not _same_content(source, path):
                    continue
                used.add(path)
                break
        undo.pop_all()


def _claim(path: bytes) -> bool:
    try:
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL))
    except FileExistsError:
        return False
    return True


def _same_content(first: bytes, second: bytes) -> bool:
    import filecmp

    return os.path.isfile(second) and filecmp.cmp(first, second, shallow=False)


def _remove_if_empty(path: bytes) -> None:
    with suppress(OSError):
        os.rmdir(path)
