"""The files behind a command's placeholders, built on first use and kept in the scratch folder."""

import hashlib
import shlex
import tempfile
from collections.abc import Iterable
from functools import cached_property
from itertools import chain, islice
from pathlib import Path

from benchmarks import catalogue, formats, fortunes
from benchmarks.formats import Row
from benchmarks.growth import grown

SAMPLE = "sample_corpus"
CATALOGUE = "catalogue"
CATALOGUE_CLASSES = {"usual": 10_000, "tenfold": 100_000}
MILLION = "million"
MILLION_SOURCES = ("20ng", "agnews", "imdb", "ohsumed")
MILLION_WORDS = 64
MILLION_COUNTS = {"train": 1_000_000, "test": 100_000}
TEST_EVERY = 4
"""Of a corpus that comes without a split."""


class Inputs:
    """Fills `{train}`, `{test}`, `{all}` (both), `{one}` (a test document), `{all_csv}` and the like.

    `{k}` is the number of classes, and `{encoding}` the option that `{train}` and `{test}` need.
    """

    def __init__(self, data: Path, scratch: Path, corpus: str, size: str) -> None:
        self._data, self._scratch, self._corpus, self._size = data, scratch, corpus, size
        self.folder = scratch / hashlib.sha256(bytes(data)).hexdigest()[:8] / f"{corpus}-{size}"
        self.folder.mkdir(parents=True, exist_ok=True)

    def exists(self) -> bool:
        if self._corpus == MILLION:
            return all(self._usual(name).exists() for name in MILLION_SOURCES)
        if self._corpus in fortunes.FOLDERS:
            return bool(fortunes.files(self._corpus))
        return self._corpus in (SAMPLE, CATALOGUE) or self._published("train").exists()

    def fill(self, command: str) -> list[str]:
        """The stages of a pipe, ready for the shell."""
        return [stage.format_map(self) for stage in command.split(" | ")]

    def __getitem__(self, name: str) -> str:
        if name == "k":
            return str(len({label for labels, _ in self._rows("train") for label in labels}))
        if name == "encoding":
            return f"--encoding {self._encoding}" if self._encoding != "utf-8" and self._is_usual else ""
        part, _, form = name.partition("_")
        if self._is_usual and name in ("train", "test"):
            return shlex.quote(str(self._published(part)))
        return shlex.quote(str(self._file(part, {"": "jsonl", "gz": "jsonl.gz"}.get(form, form))))

    @property
    def _is_usual(self) -> bool:
        return self._size in ("usual", "large") and self._corpus not in (SAMPLE, CATALOGUE, *fortunes.FOLDERS)

    def _usual(self, corpus: str) -> Inputs:
        return Inputs(self._data, self._scratch, corpus, "usual")

    def _published(self, part: str) -> Path:
        folder = self._data / self._corpus / part
        return folder if folder.is_dir() else folder.with_suffix(".jsonl")

    @cached_property
    def _encoding(self) -> str:
        """Folders hold their original bytes: UTF-8, or else taken as Latin-1."""
        try:
            for folder in filter(Path.is_dir, map(self._published, ("train", "test"))):
                list(formats.read(str(folder)))
        except UnicodeDecodeError:
            return "latin-1"
        return "utf-8"

    def _file(self, part: str, form: str) -> Path:
        path = self.folder / f"{part}.{form}"
        if not path.exists():
            with tempfile.TemporaryDirectory(dir=self.folder) as unfinished:
                draft = Path(unfinished, path.name)
                formats.write(str(draft), self._rows(part))
                draft.rename(path)
        return path

    def _rows(self, part: str) -> Iterable[Row]:
        if part == "all":
            return chain(self._rows("train"), self._rows("test"))
        if part == "one":
            return islice(self._rows("test"), 1)
        if (built := self.folder / f"{part}.jsonl").exists():
            return formats.read(str(built))
        if self._corpus == MILLION:
            return grown(self._million_sources(part), MILLION_COUNTS[part], MILLION_WORDS)
        if self._corpus == CATALOGUE:
            return catalogue.products(CATALOGUE_CLASSES[self._size], part)
        if self._size == "tenfold":
            rows = list(self._usual(self._corpus)._rows(part))
            return grown(rows, 10 * len(rows))
        if self._corpus == SAMPLE:
            return _part_of(formats.read(str(Path(__file__).resolve().parents[1] / SAMPLE)), part)
        if self._corpus in fortunes.FOLDERS:
            return _part_of(fortunes.sayings(self._corpus), part)
        return formats.read(str(self._published(part)), self._encoding)

    def _million_sources(self, part: str) -> list[Row]:
        return [
            ([f"{name}.{labels[0]}"], text)
            for name in MILLION_SOURCES
            for labels, text in self._usual(name)._rows(part)
        ]


def _part_of(rows: Iterable[Row], part: str) -> list[Row]:
    return [row for number, row in enumerate(rows) if (number % TEST_EVERY == 0) == (part == "test")]
