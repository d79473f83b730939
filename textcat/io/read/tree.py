"""Lists the files of a folder that may be documents. Paths are bytes, so that no locale changes them."""

import os
import re
from dataclasses import dataclass, field

from textcat.errors import InputError
from textcat.io.read.stream import display_name, unreadable

MANIFEST = b".textcat-corpus.json"
UNLABELLED = b"_abstained"
"""The folder of copies that got no label. It is no class."""

_LITTER = frozenset(
    b"thumbs.db,ehthumbs.db,desktop.ini,__macosx,__pycache__,$recycle.bin,system volume information,"
    b"lost+found,@eadir,icon\r,_success".split(b",")
)
MAILDIR = (b"cur", b"new", b"tmp")
_MAIL_SERVERS_FILES = (b"dovecot", b"courier", b"maildir", b"subscriptions")
_TRAIN = re.compile(rb"(?i)(.*[-_. ])?train(ing)?([-_ ]?(set|data))?")
_TEST = re.compile(rb"(?i)(.*[-_. ])?(test(ing)?|dev|val|valid|validation|eval|held-?out)([-_ ]?(set|data))?")
_TABLE = re.compile(rb"(?i)([^/]*)\.(csv|tsv|jsonl?|xlsx|parquet)(\.\w+)?")
_DEEPEST = 200


@dataclass
class Tree:
    """Paths are relative to `root`, which ends with a slash, as does every folder but the empty top one."""

    root: bytes
    files: list[bytes] = field(default_factory=list)
    mail_folders: set[bytes] = field(default_factory=set)
    corpora: list[bytes] = field(default_factory=list)
    """The folders that hold a manifest."""
    skipped: list[bytes] = field(default_factory=list)
    tops: set[bytes] = field(default_factory=set)
    """The top folders that hold files."""


def is_ignored(name: bytes) -> bool:
    """Hidden files, editors' backups, and what operating systems leave about."""
    return (
        name.startswith((b".", b"~$"))
        or name.endswith((b"~", b":Zone.Identifier"))
        or name.lower() in _LITTER
    )


def scan(path: str) -> Tree:
    tree = Tree(os.path.join(os.fsencode(path), b""))
    parent, name = os.path.split(os.path.realpath(tree.root))
    if name in MAILDIR[:2] and all(os.path.isdir(os.path.join(parent, sibling)) for sibling in MAILDIR):
        tree.mail_folders.add(b"")
    _scan(tree, b"", ())
    tree.files.sort()
    return tree


def split_folders(tree: Tree) -> tuple[bytes, bytes] | None:
    """The folders for training and testing, if that is what the top folders are."""
    tops = sorted(top[:-1] for top in tree.tops)
    test = next(filter(_TEST.fullmatch, tops), None)
    for train in filter(_TRAIN.fullmatch, tops):
        if test and any(path.startswith(train + b"/") and path.count(b"/") > 1 for path in tree.files):
            return train, test
    return None


def split_tables(tree: Tree) -> list[str]:
    """The tables for training and testing, if the folder itself holds both."""
    named = list(filter(None, map(_TABLE.fullmatch, tree.files if b"" in tree.tops else ())))
    found = [next((each[0] for each in named if kind.fullmatch(each[1])), None) for kind in (_TRAIN, _TEST)]
    return [] if None in found else [display_name(name) for name in found if name]


def _scan(tree: Tree, folder: bytes, above: tuple[tuple[int, int], ...]) -> None:
    try:
        status = os.stat(tree.root + folder)
        if (identity := (status.st_dev, status.st_ino)) in above:  # a link back up
            return
        if len(above) > _DEEPEST:
            raise InputError(f"{display_name(tree.root)} has folders nested deeper than {_DEEPEST} levels")
        files: list[bytes] = []
        others: list[bytes] = []
        with os.scandir(tree.root + folder) as entries:
            for entry in entries:
                (files if entry.is_file() else others).append(entry.name)
    except OSError as error:
        raise unreadable(error.filename or tree.root + folder, error) from None
    if MANIFEST in files:
        tree.corpora.append(folder)
    if _is_maildir(others):
        tree.mail_folders.update((folder + b"cur/", folder + b"new/"))
        files = [name for name in files if not name.startswith(_MAIL_SERVERS_FILES)]
        others = [name for name in others if name != b"tmp"]
    if files := [folder + name for name in files if not is_ignored(name)]:
        tree.files += files
        tree.tops.add(folder[: folder.find(b"/") + 1])
    for name in sorted(name for name in others if not is_ignored(name)):
        if os.path.isdir(tree.root + folder + name):
            _scan(tree, folder + name + b"/", (*above, identity))
        else:
            tree.skipped.append(folder + name)


def _is_maildir(names: list[bytes]) -> bool:
    """Archives drop empty folders, so `cur` with either of the others will do."""
    return b"cur" in names and (b"new" in names or b"tmp" in names)
