"""Lists the files of a folder that may be documents. Paths are bytes, so that no locale changes them."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from textcat.errors import InputError
from textcat.io.read.stream import display_name, unreadable

MANIFEST = b".textcat-corpus.json"
UNLABELLED = b"_abstained"
"""The folder of copies that got no label. It is no class."""
POOL_FOLDERS = (b"unsup", b"unlabelled", b"unlabeled")
"""Among class folders these hold unlabelled text, in any letter case."""

_LITTER = frozenset(
    b"thumbs.db,ehthumbs.db,desktop.ini,__macosx,__pycache__,$recycle.bin,system volume information,"
    b"lost+found,@eadir,icon\r,_success".split(b",")
)
MAILDIR = (b"cur", b"new", b"tmp")
_MAIL_SERVERS_FILES = (b"dovecot", b"courier", b"maildir", b"subscriptions")
_TRAIN, _TEST = rb"train(?:ing)?", rb"(?:test(?:ing)?|dev|val|valid|validation|eval|h[eo]ld-?out)"
_FOLDER_NAME = rb"(?i)(.*[-_.= ])?%s([-_ ]?(set|data))?/"
_TABLE_NAME = rb"(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))(?i:%s(set|data)?)(?![a-z])"
"""A word of the name: `train.csv`, `train-00000-of-00002.parquet`, `X_train.csv`, `drugsTrain_raw.tsv`."""
_PARTITION = re.compile(r"([^\W\d][\w .-]*)=(.*)", re.DOTALL)
_DEEPEST = 200


@dataclass
class Tree:
    """Paths are relative to `root`, which ends with a slash, as does every folder but the empty top one."""

    root: bytes
    files: list[bytes] = field(default_factory=list)
    folders: list[bytes] = field(default_factory=list)
    """All below the root that have files in or under them."""
    mail_folders: set[bytes] = field(default_factory=set)
    corpora: list[bytes] = field(default_factory=list)
    """The folders that hold a manifest."""
    skipped: list[bytes] = field(default_factory=list)
    tops: set[bytes] = field(default_factory=set)
    """The top folders that hold files."""


def is_ignored(name: bytes) -> bool:
    """Return whether a file is hidden, an editor's backup, or left about by an operating system."""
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


def split_folders(tree: Tree, tables: Sequence[bytes]) -> tuple[bytes, bytes] | None:
    """Find folders for training and testing side by side, at any depth.

    At the top they may be classes, unless they hold folders or tables. Further down they may be two of many
    folders of a class, unless they hold tables or such folders hold most of the files.
    """
    pairs = list(_pairs(tree.folders, _FOLDER_NAME))
    for train, test in pairs:
        if any(path.startswith(train) for path in tables):
            return train, test
        if train in tree.tops and any(path.startswith(train) and path.count(b"/") > 1 for path in tree.files):
            return train, test
    nested = tuple(folder for pair in pairs for folder in pair if folder not in tree.tops)
    if nested and sum(path.startswith(nested) for path in tree.files) > len(tree.files) / 3:
        return nested[0], nested[1]
    return None


def split_tables(tables: Sequence[bytes]) -> tuple[bytes, bytes] | None:
    """Find tables for training and testing side by side. Numbered shards are given as a shell pattern."""
    for train, test in _pairs(tables, _TABLE_NAME):
        return _shards(train), _shards(test)
    return None


def partitions(path: bytes) -> dict[str, str]:
    """Return the columns that `key=value` folders stand for, as Hive, Spark and Arrow write them."""
    if b"=" not in path:
        return {}
    from urllib.parse import unquote

    found = filter(None, map(_PARTITION.fullmatch, display_name(path).split("/")[:-1]))
    return {
        key: "" if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
        for key, value in (m.groups() for m in found)
    }


def _pairs(paths: Sequence[bytes], pattern: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Yield a path named for training and another named for testing, from each folder that has both."""
    searches = [re.compile(pattern % role) for role in (_TRAIN, _TEST)]
    found: dict[bytes, tuple[list[bytes], list[bytes]]] = {}
    for path in paths:
        start = path.rfind(b"/", 0, -1) + 1
        for role, search in enumerate(searches):
            if (search.fullmatch if path.endswith(b"/") else search.search)(path[start:]):
                found.setdefault(path[:start], ([], []))[role].append(path)
                break
    return ((train[0], test[0]) for train, test in found.values() if train and test)


def _shards(path: bytes) -> bytes:
    return re.sub(rb"-\d+-of-\d+[^/]*$", b"-*", path)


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
    before = len(tree.files)
    if files := [folder + name for name in files if not is_ignored(name)]:
        tree.files += files
        tree.tops.add(folder[: folder.find(b"/") + 1])
    for name in sorted(name for name in others if not is_ignored(name)):
        if os.path.isdir(tree.root + folder + name):
            _scan(tree, folder + name + b"/", (*above, identity))
        else:
            tree.skipped.append(folder + name)
    if folder and len(tree.files) > before:
        tree.folders.append(folder)


def _is_maildir(names: list[bytes]) -> bool:
    """Recognise a Maildir. Archives drop empty folders, so `cur` with either of the others will do."""
    return b"cur" in names and (b"new" in names or b"tmp" in names)
