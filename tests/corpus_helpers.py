"""Short ways to read inputs in the tests of textcat.io."""

import pytest

from textcat.errors import TextcatError
from textcat.io.read.reader import open_input
from textcat.io.read.source import Source
from textcat.options.reading import ReadOptions
from textcat.options.spec import build

ODD_LABELS = [
    "NA",
    "007",
    "7",
    "-1",
    "R&D, Europe",
    "a/b",
    "a%2Fb",
    "..",
    ".git",
    "=1+1",
    "'=x",
    "a\tb\\n",
    "é\n",
]


def opened(*paths, origins=False, results=False, any_tree=False, **options):
    source = Source(tuple(map(str, paths)), build(ReadOptions, options))
    return open_input(source, origins=origins, results=results, any_tree=any_tree)


def documents_of(documents):
    return [document for batch in documents.batches() for document in batch]


def read(*paths, **options):
    """(id, labels, text) of each document."""
    return [document[:3] for document in documents_of(opened(*paths, **options))]


def refusal(*paths, **options):
    with pytest.raises(TextcatError) as caught:
        read(*paths, **options)
    assert "\n" not in str(caught.value)
    return str(caught.value)


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def put_workbook(path, **sheets):
    import openpyxl

    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def put_tree(root, files):
    for name, content in files.items():
        put(root / name, content)
    return root


def snapshot(root):
    return {str(path.relative_to(root)): path.read_bytes() for path in root.rglob("*") if path.is_file()}
