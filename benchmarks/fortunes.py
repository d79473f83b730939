"""Corpora from Debian's `fortunes` packages, on which no default of textcat was chosen.

A saying is a document, and the file that holds it is its class.
"""

import re
from pathlib import Path

from benchmarks.formats import Row

_ROOT = Path("/usr/share/games/fortunes")
FOLDERS = {"fortunes-en": _ROOT, "fortunes-de": _ROOT / "de", "fortunes-ru": _ROOT / "ru"}
CLASSES = 20
"""The files with the most sayings, among those that are not named by a date."""


def files(corpus: str) -> list[Path]:
    """None if its package is not installed."""
    return sorted(path for path in FOLDERS[corpus].glob("[a-z]*") if path.is_file() and not path.suffix)


def sayings(corpus: str) -> list[Row]:
    by_file = {path.name: re.split(r"(?m)^%\n", path.read_text("utf-8")) for path in files(corpus)}
    largest = sorted(by_file, key=lambda name: -len(by_file[name]))[:CLASSES]
    labels = {text.strip(): name for name in largest for text in by_file[name] if text.strip()}
    return [([name], text) for text, name in labels.items()]
