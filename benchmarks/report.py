"""The results as Markdown, worst ratio first, and as JSON."""

import json
import math
import os
import platform
from dataclasses import asdict
from importlib.metadata import distributions
from typing import Any, NamedTuple

from benchmarks.cases import Case
from benchmarks.measure import Result

_PACKAGES = ("textcat-cli", "numpy", "scipy", "scikit-learn", "vowpalwabbit", "omikuji", "napkinxc")


class Comparison(NamedTuple):
    case: Case
    ours: Result
    peer_name: str = ""
    peer: Result = Result()

    @property
    def ratio(self) -> float | None:
        """How many times faster textcat is; at least so many, if the peer ran out of time."""
        if self.ours.over_limit or not self.ours.seconds or not self.peer.seconds:
            return None
        return self.peer.seconds / self.ours.seconds


def _rank(row: Comparison) -> float:
    return 0 if row.ours.failure or row.ours.over_limit else row.ratio or math.inf


def machine() -> dict[str, Any]:
    cores = os.process_cpu_count()
    versions = {package.name: package.version for package in distributions() if package.name in _PACKAGES}
    return {"system": platform.platform(), "cores": cores, "python": platform.python_version(), **versions}


def time_cell(result: Result) -> str:
    if result.seconds is None:
        return "failed" if result.failure else ""
    if result.over_limit:
        return f"over {result.seconds:g} s"
    return f"{result.seconds * 1000:.3g} ms" if result.seconds < 0.01 else f"{result.seconds:.2f} s"


def _cells(result: Result) -> list[str]:
    memory = "" if result.megabytes is None else f"{result.megabytes:,.0f}"
    return [time_cell(result), memory, " / ".join(f"{score:.3f}" for score in result.scores)]


def show(*cells: object) -> None:
    """Print a table's row as soon as it is known."""
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def head(*cells: str) -> None:
    print()
    show(*cells)
    print("|---" * len(cells) + "|")


def _table(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def _comparison_table(rows: list[Comparison]) -> str:
    header = ["case", "times faster", "textcat", "MB", "score", "peer", "time", "MB", "score", "metric"]
    lines = []
    for row in sorted(rows, key=_rank):
        ratio = f"{'over ' if row.peer.over_limit else ''}{row.ratio:.2f}" if row.ratio else ""
        metric = row.ours.metric or row.peer.metric or ""
        lines.append([row.case.name, ratio, *_cells(row.ours), row.peer_name, *_cells(row.peer), metric])
    return _table(header, lines)


def _growth_table(rows: list[Comparison]) -> str:
    times = {row.case: row.ours.seconds for row in rows if row.ours.seconds and not row.ours.over_limit}
    lines = [
        [case.name, f"{seconds / usual:.1f}"]
        for case, seconds in times.items()
        if case.size == "tenfold" and (usual := times.get(case._replace(size="usual")))
    ]
    return _table(["ten times the input", "times the time"], lines) if lines else ""


def _failures(rows: list[Comparison]) -> str:
    lines = (
        f"- {row.case.name}, {name}: {result.failure}"
        for row in rows
        for name, result in (("textcat", row.ours), (row.peer_name, row.peer))
        if result.failure
    )
    return "\n".join(dict.fromkeys(lines))


def as_markdown(rows: list[Comparison]) -> str:
    setting = ", ".join(f"{name} {value}" for name, value in machine().items())
    return "\n\n".join(filter(None, [_comparison_table(rows), _growth_table(rows), _failures(rows), setting]))


def as_json(rows: list[Comparison]) -> str:
    results = [
        {
            "case": row.case.name,
            **row.case._asdict(),
            "ratio": row.ratio,
            "textcat": asdict(row.ours),
            "peer": {"name": row.peer_name, **asdict(row.peer)} if row.peer_name else None,
        }
        for row in sorted(rows, key=_rank)
    ]
    return json.dumps({"machine": machine(), "results": results}, indent=1)
