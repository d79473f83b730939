"""The HTML pages, as markup and in a real browser."""

import io
import json
import os
import shutil
import subprocess
from xml.sax.saxutils import quoteattr

import numpy as np
import pytest
from selectolax.lexbor import LexborHTMLParser

from textcat.cluster.summary import Candidate, Cluster, Summary, Typical
from textcat.evaluation.evidence import Evidence
from textcat.evaluation.figures import figures_of
from textcat.report.cluster_page import write_cluster_page
from textcat.report.evaluation_page import evaluation_page

MARKUP = "</title></script>\"'><img src=x onerror=console.error(1)><script>console.error(2)</script>"
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = (
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync", "--enable-logging=stderr"),
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
)
in_browser = pytest.mark.skipif(CHROMIUM is None, reason="no chromium on PATH")


def cluster_page(count):
    clusters = [
        Cluster(n + 1, 4, 0.5, [MARKUP, f"word{n}"], [MARKUP], [Typical(MARKUP, 0.9, MARKUP)])
        for n in range(count)
    ]
    summary = Summary("spherical", 4 * count, 0, 0.1, [Candidate(2, 0.1), Candidate(count, 0.4)], clusters)
    points, file = np.random.default_rng(0).normal(size=(4 * count, 2)).astype(np.float32), io.BytesIO()
    write_cluster_page(file, summary, points, np.arange(4 * count) % count + 1, [MARKUP] * 4 * count)
    return file.getvalue().decode()


@pytest.fixture(scope="module")
def pages(module_cli):
    cli, found = module_cli, {}
    for count in 5, 150:
        names = [MARKUP, *(f"class{n}" for n in range(1, count))]
        numbers = [n for n in range(count) for _ in range(4 + n % 3)]
        cli.corpus(
            "a.jsonl", [f"topic{n} filler{k}" for k, n in enumerate(numbers)], [names[n] for n in numbers]
        )
        texts = [f"topic{(n + (k % 4 == 0)) % count} {MARKUP}" for k, n in enumerate(numbers)]
        cli.corpus("b.jsonl", texts, [names[n] for n in numbers])
        cli("train", "a.jsonl", "-o", "model")
        cli("evaluate", "b.jsonl", "--model", "model", "--report", f"classes{count}")
        rows = [{"id": k, "cluster": k // 4, "score": 0.5, "truth": names[n]} for k, n in enumerate(numbers)]
        cli(
            "evaluate", "--report", f"agreement{count}", stdin="".join(json.dumps(row) + "\n" for row in rows)
        )
        found |= {name: (cli.folder / name).read_text() for name in (f"classes{count}", f"agreement{count}")}
        found[f"clusters{count}"] = cluster_page(count)
    cli("evaluate", "b.jsonl", "--folds", 2, "--classifier", "nb,centroid", "--report", "compared")
    return found | {"compared": (cli.folder / "compared").read_text()}


def browse(folder, pages, script):
    """Open the pages side by side, then run the script. Returns its result and the console's lines."""
    frames = "".join(f"<iframe srcdoc={quoteattr(page)}></iframe>" for page in pages)
    run = f"onload = () => {{ document.body.textContent = JSON.stringify((() => {{ {script} }})()); }}"
    (folder / "all.html").write_text(
        f"<!doctype html><meta charset=utf-8><body>{frames}<script>{run}</script>"
    )
    command = [
        CHROMIUM,
        *FLAGS,
        f"--user-data-dir={folder / 'profile'}",
        "--dump-dom",
        (folder / "all.html").as_uri(),
    ]
    done = subprocess.run(command, capture_output=True, text=True, timeout=180, check=True)
    console = [line for line in done.stderr.splitlines() if "CONSOLE" in line]
    return json.loads(LexborHTMLParser(done.stdout).body.text()), console


def test_pages_load_nothing_and_show_markup_as_text(pages):
    for page in map(LexborHTMLParser, pages.values()):
        assert len(page.css("script")) == 1
        assert not page.css("img, [src], [onerror]")
        assert all(node.attributes["href"].startswith(("#", "data:")) for node in page.css("[href]"))
        assert "url(" not in page.css_first("style").text()
        assert MARKUP in page.css_first("main").text()


def test_the_class_page_holds_the_figures(pages):
    page = LexborHTMLParser(pages["classes5"])
    assert page.css_first(".tile strong").text() == "75.0%"
    cells = {
        kind: [int(n.text().rpartition(": ")[2]) for n in page.css(f".heat .{kind} title")]
        for kind in ("hit", "miss")
    }
    assert (sum(cells["hit"]), sum(cells["miss"]), len(page.css(".errors tbody tr"))) == (18, 6, 6)
    terms = {
        row.css_first("td").text(): row.css_first(".chip").text() for row in page.css("#classes tbody tr")
    }
    assert terms["class3"] == "topic3"
    assert len(LexborHTMLParser(pages["classes150"]).css("details .heat .hit")) == 150


def test_the_cluster_page_has_a_dot_a_document_and_a_card_a_cluster(pages):
    page = LexborHTMLParser(pages["clusters150"])
    assert (len(page.css(".map circle")), len(page.css("article"))) == (600, 150)
    assert {node.attributes["href"] for node in page.css(".map a")} == {
        f"#{card.id}" for card in page.css("article")
    }


@in_browser
def test_pages_open_without_a_console_error_and_can_be_sorted_and_searched(pages, tmp_path):
    script = """
        const [classes, clusters] = [frames[0].document, frames[1].document];
        const all = (page, selector) => [...page.querySelectorAll(selector)];
        const sizes = () => all(classes, "#classes td:nth-child(2)").map(cell => +cell.textContent);
        const button = classes.querySelectorAll("#classes th button")[1];
        const sorted = [0, 1].map(() => (button.click(), sizes()));
        const input = clusters.querySelector("input");
        input.value = "WORD149";
        input.dispatchEvent(new Event("input"));
        return [...sorted, all(clusters, "article").filter(a => a.offsetHeight).map(a => a.id)];
    """
    ordered = [pages[name] for name in dict.fromkeys(["classes150", "clusters150", *pages])]
    (rising, falling, cards), console = browse(tmp_path, ordered, script)
    assert console == []
    assert rising == falling[::-1] == [4] * 50 + [5] * 50 + [6] * 50
    assert cards == ["cluster-150"]


@in_browser
def test_the_browser_would_report_and_refuse_a_foreign_script(pages, tmp_path):
    page = pages["classes5"].replace("</main>", "</main><script>document.title = 'ran'</script>")
    title, console = browse(tmp_path, [page], "return frames[0].document.title;")
    assert title == "Evaluation of b.jsonl"
    assert "Content Security Policy" in console[0]


@pytest.mark.parametrize("clusters", [False, True])
def test_a_page_on_50000_classes_is_small_and_lists_the_worst(clusters):
    truths = [(f"a subject heading of some length, number {n}",) for n in range(50_000)]
    answers = [truths[n + 1] if n % 100 == 7 else each for n, each in enumerate(truths)]
    evidence = Evidence("many", [""] * 50_000, truths, answers, [(0.5,)] * 50_000, clusters=clusters)
    page = evaluation_page(evidence, figures_of(evidence), None)
    assert len(page) < 2_000_000
    if not clusters:
        listed = {cell.text() for cell in LexborHTMLParser(page).css("#classes td:first-child")}
        assert listed == {truths[n][0] for n in range(50_000) if n % 100 in (7, 8)}
