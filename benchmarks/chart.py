"""Draw the chart of docs/reference/benchmarks.md: `python -m benchmarks.chart build/bench/results.json`."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

CORPORA = {"20ng": "20 Newsgroups", "imdb": "IMDB reviews", "clinc150": "CLINC150 intents"}
WIDTH, LEFT, LONGEST, ROW = 760, 170, 430, 22
FONT = 'font-family="sans-serif" font-size="13"'


def bars(results: list[dict], corpus: str) -> list[tuple[str, float, str]]:
    """Each tool's name, seconds and caption, fastest first."""
    rows = [row for row in results if row["case"] == f"classify-all/{corpus}"]
    tools = [{"name": "textcat", **rows[0]["textcat"]}, *(row["peer"] for row in rows)]
    return sorted(((each["name"], each["seconds"], caption(each)) for each in tools), key=lambda bar: bar[1])


def caption(tool: dict) -> str:
    if tool["over_limit"]:
        return f"stopped at {tool['seconds']:g} s"
    return f"{tool['seconds']:.1f} s, {tool['scores'][0]:.1%}"


def shapes(groups: dict[str, list[tuple[str, float, str]]]) -> Iterator[str]:
    height = ROW * (3 + sum(len(each) + 2 for each in groups.values()))
    scale, y = LONGEST / max(each[-1][1] for each in groups.values()), 1.4 * ROW
    yield f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" {FONT}>'
    yield f'<rect width="{WIDTH}" height="{height}" fill="white"/>'
    yield f'<text x="12" y="{y:.0f}" font-size="16">Time to train and predict, and accuracy</text>'
    for title, group in groups.items():
        y += 2 * ROW
        yield f'<text x="12" y="{y:.0f}" font-weight="bold">{title}</text>'
        for name, seconds, text in group:
            y, length, colour = y + ROW, seconds * scale, "#1f5fd0" if name == "textcat" else "#aab2bf"
            yield f'<text x="{LEFT - 8}" y="{y:.0f}" text-anchor="end">{name}</text>'
            yield f'<rect x="{LEFT}" y="{y - 13:.0f}" width="{length:.0f}" height="16" fill="{colour}"/>'
            yield f'<text x="{LEFT + length + 8:.0f}" y="{y:.0f}">{text}</text>'
    yield "</svg>"


if __name__ == "__main__":
    measured = json.loads(Path(sys.argv[1]).read_text("utf-8"))["results"]
    print(*shapes({title: bars(measured, corpus) for corpus, title in CORPORA.items()}), sep="\n")
