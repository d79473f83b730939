"""`python -m benchmarks.pdfs DIR`: reading PDFs, beside one `pdftotext` (poppler-utils) for each core.

The documents are runs of pages cut from the PDFs in DIR: most are short and a few are long, as in an
office. textcat's time is that of a whole `preprocess`, so it includes start-up and stemming.
"""

import argparse
import random
import subprocess
import sys
import time
from pathlib import Path

import pypdfium2 as pdfium

from textcat.runtime.parallel import usable_cores

LONGEST = 50


def cut_documents(sources: list[Path], folder: Path, count: int) -> None:
    """Write `count` PDFs, whose numbers of pages follow a power law."""
    chance, books = random.Random(0), list(map(pdfium.PdfDocument, sources))
    folder.mkdir(parents=True)
    for number in range(count):
        book = chance.choice(books)
        length = min(int(chance.paretovariate(1.2)), LONGEST, len(book))
        first = chance.randrange(len(book) - length + 1)
        document = pdfium.PdfDocument.new()
        document.import_pages(book, list(range(first, first + length)))
        document.save(folder / f"{number:05}.pdf")
        document.close()


def seconds(command: list[str], stdin: bytes = b"") -> float:
    start = time.perf_counter()
    subprocess.run(command, input=stdin, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.pdfs", description=__doc__)
    parser.add_argument("sources", type=Path, metavar="DIR", help="a folder with PDFs at any depth")
    parser.add_argument("--count", type=int, default=2000, help="how many documents to cut from them")
    parser.add_argument("--scratch", type=Path, default=Path("build/bench"), metavar="DIR")
    arguments = parser.parse_args()
    folder = arguments.scratch / f"pdfs-{arguments.count}"
    if not folder.exists():
        if not (sources := sorted(arguments.sources.rglob("*.pdf"))):
            parser.error(f"{arguments.sources} holds no PDF")
        cut_documents(sources, folder, arguments.count)
    paths, cores = sorted(folder.iterdir()), usable_cores()
    size = sum(len(path.read_bytes()) for path in paths)  # into the page cache, for both
    textcat = [sys.executable, "-m", "textcat", "preprocess", "--skip-unreadable", "-q"]
    seconds([*textcat, str(paths[0])])
    ours = seconds([*textcat, str(folder)])
    peer = seconds(
        ["xargs", "-0", f"-P{cores}", "-I{}", "pdftotext", "-q", "{}", "-"], b"\0".join(map(bytes, paths))
    )
    print(f"{len(paths):,} PDFs, {size / 1e6:.0f} MB, {cores} cores")
    print(f"textcat {ours:.1f} s, pdftotext {peer:.1f} s")
    sys.exit(ours > peer)


if __name__ == "__main__":
    main()
