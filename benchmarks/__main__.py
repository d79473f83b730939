"""Time textcat beside scikit-learn, fastText and other tools, as whole processes in one run."""

import argparse
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks import report
from benchmarks.cases import CASES, TIME_LIMITS, Case
from benchmarks.contenders import Contender, how_to_install
from benchmarks.inputs import MILLION, SAMPLE, Inputs
from benchmarks.jobs import JOBS
from benchmarks.measure import Result, measure
from benchmarks.report import Comparison


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("--data", type=Path, required=True, metavar="DIR", help="the folder that holds the corpora")
    add("--only", type=re.compile, default="", metavar="PATTERN", help="a regular expression on case names")
    add("--sizes", nargs="+", choices=TIME_LIMITS, default=["small", "usual", "tenfold"])
    add("--repeat", type=int, default=1, metavar="N", help="report the median of N runs")
    add("--corpus", metavar="NAME", help="run the chosen jobs on this corpus, in place of their own")
    add("--time-limit", type=float, metavar="SECONDS", help="for each contender in each case")
    add("--scratch", type=Path, default=Path("build/bench"), metavar="DIR", help="for inputs and results")
    add("--list", action="store_true", help="name the chosen cases and stop")
    arguments = parser.parse_args()
    if not arguments.data.is_dir():
        parser.error(f"--data {arguments.data}: no such folder")
    if arguments.repeat < 1:
        parser.error("--repeat must be at least 1")
    return arguments


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def chosen_cases(arguments: argparse.Namespace) -> list[Case]:
    cases = [case for case in CASES if case.size in arguments.sizes]
    if arguments.corpus:
        movable = (case for case in cases if case.corpus != MILLION)
        sizes = {"small": "usual"}
        cases = [Case(case.job, arguments.corpus, sizes.get(case.size, case.size)) for case in movable]
    return [case for case in dict.fromkeys(cases) if arguments.only.search(case.name)]


class Bench:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self._arguments = arguments
        self._results: dict[tuple[Contender, str, str], Result] = {}
        self._warm: set[str] = set()

    def compare(self, case: Case) -> Iterator[Comparison]:
        if not self._inputs(case.corpus, case.size).exists():
            say(f"{case.name}: skipped, since its corpus is missing; see benchmarks/README.md")
            return
        job = JOBS[case.job]
        ours = self._result(job.ours, case)
        for peer in job.peers:
            if remedy := how_to_install(peer):
                say(f"{case.name}: skipped {peer.name}; to get it: {remedy}")
        peers = [peer for peer in job.peers if not how_to_install(peer) and not ours.failure]
        yield from (Comparison(case, ours, peer.name, self._result(peer, case)) for peer in peers)
        if not peers:
            yield Comparison(case, ours)

    def _inputs(self, corpus: str, size: str) -> Inputs:
        return Inputs(self._arguments.data.resolve(), self._arguments.scratch.resolve(), corpus, size)

    def _result(self, contender: Contender, case: Case) -> Result:
        """Measured once, however many cases share it."""
        key = (contender, case.corpus, case.size)
        if key not in self._results:
            limit = self._arguments.time_limit or TIME_LIMITS[case.size]
            inputs = self._inputs(case.corpus, case.size)
            self._warm_up(contender, inputs if case.corpus != MILLION else None, limit)
            self._results[key] = measure(contender, inputs, limit, self._arguments.repeat)
        result = self._results[key]
        say(f"{case.name}: {contender.name} {report.time_cell(result)} {result.failure or ''}")
        return result

    def _warm_up(self, contender: Contender, inputs: Inputs | None, limit: float) -> None:
        """textcat's run compiles what the case needs and caches the input. A peer needs only loading once."""
        tool = contender.name.split()[0]
        sample = self._inputs(SAMPLE, "small")
        if tool == "textcat":
            measure(contender, inputs or sample, limit, 1)
        elif tool not in self._warm:
            measure(contender, sample, limit, 1)
        self._warm.add(tool)


def main() -> int:
    arguments = parse_arguments()
    cases = chosen_cases(arguments)
    if arguments.list:
        print(*(case.name for case in cases), sep="\n")
        return 0
    bench = Bench(arguments)
    rows: list[Comparison] = []
    for case in cases:
        rows.extend(bench.compare(case))
        (arguments.scratch / "results.json").write_text(report.as_json(rows) + "\n", "utf-8")
        (arguments.scratch / "results.md").write_text(report.as_markdown(rows) + "\n", "utf-8")
    if not rows:
        say("no case was run; --list names the cases that --only and --sizes choose")
        return 1
    print(report.as_markdown(rows))
    say(f"saved as results.md and results.json in {arguments.scratch}")
    return int(any(row.ours.failure or row.ours.over_limit for row in rows))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
