"""The docs' examples run and print what is shown, their links hold, and the reference is current."""

import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
EXAMPLES = runpy.run_path(str(ROOT / "docs" / "examples.py"))
PAGES, EXAMPLE = EXAMPLES["PAGES"], EXAMPLES["EXAMPLE"]
NUMBER = re.compile(r"\d+(?:,\d{3}\b)*(?:\.\d+)?")


def read(page):
    return page.read_text(encoding="utf-8")


def numbers(text):
    return [float(each.replace(",", "")) for each in NUMBER.findall(text)]


@pytest.mark.parametrize("page", [p for p in PAGES if EXAMPLE.search(read(p))], ids=lambda page: page.name)
def test_examples(page, tmp_path):
    """Another processor may give other last digits, and takes other times."""
    fresh = EXAMPLES["refreshed"](page, tmp_path)
    for old, new in zip(EXAMPLE.finditer(read(page)), EXAMPLE.finditer(fresh), strict=True):
        shown, printed = old["shown"] or "", new["shown"] or ""
        assert NUMBER.sub("0", printed).split() == NUMBER.sub("0", shown).split(), "run: make reference"
        if "seconds" not in shown:
            assert numbers(printed) == pytest.approx(numbers(shown), abs=0.02, rel=0.02), old["code"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", read(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", read(target), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(ROOT)})" not in read(PAGES[0])] == []


def test_the_reference_is_current():
    generated = subprocess.check_output([sys.executable, ROOT / "docs" / "make_reference.py"])
    assert (ROOT / "docs" / "reference" / "commands.md").read_bytes() == generated, "run: make reference"
