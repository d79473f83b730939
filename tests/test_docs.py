"""The docs' examples run, their links hold, and the reference is current."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def with_blocks(language):
    return pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, language)], ids=lambda p: p.name)


@with_blocks("sh")
def test_shell_examples(page, cli, sample):
    shutil.copytree(sample, cli.folder / "sample_corpus")
    shutil.copytree(ROOT / "sample_tickets", cli.folder / "sample_tickets")
    done = cli.shell("\n".join(blocks(page, "sh")))
    assert "error" not in done.stderr


@with_blocks("python")
def test_python_examples(page, cli, sample):
    shutil.copytree(sample, cli.folder / "sample_corpus")
    cli.shell("textcat train sample_corpus -o model.joblib && textcat vectorize sample_corpus -o train.npz")
    subprocess.run([sys.executable, "-c", "\n".join(blocks(page, "python"))], cwd=cli.folder, check=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_reference_is_current():
    generated = subprocess.check_output([sys.executable, ROOT / "docs" / "make_reference.py"])
    assert (ROOT / "docs" / "reference.md").read_bytes() == generated, "run: make reference"
