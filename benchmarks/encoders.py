"""`python -m benchmarks.encoders`: `--encoder` beside sentence-transformers and SetFit, as whole processes.

The peers run in an environment of their own, from `requirements-encoders.txt`. Models come from Hugging Face.
"""

import argparse
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from benchmarks import formats, report
from benchmarks.cases import Case
from benchmarks.contenders import LATENCY, PREDICT, TRAIN, Contender, textcat, textcat_classifier
from benchmarks.inputs import SAMPLE, Inputs
from benchmarks.measure import ENVIRONMENT, measure
from benchmarks.report import Comparison

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
FLOAT32 = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
LANGUAGES = [f"sib-{code}" for code in ("ar", "hi", "ja", "ru", "th")]
LIMIT = 600
SETFIT_PATIENCE = 60
"""SetFit is stopped once it has taken so many times as long as textcat."""
LEAST_COSINE = 0.9999
COMPARED_TEXTS = 40
"""From each corpus."""


class Bench:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self._data, self._scratch = arguments.data.resolve(), arguments.scratch.resolve()
        self._peer = [str(arguments.peers.absolute()), "-m", "benchmarks.peers.sentence_encoders"]
        self._only, self._repeat = arguments.only, arguments.repeat
        self._sample = Inputs(self._data, self._scratch, SAMPLE, "small")

    def _run_peer(self, *arguments: object) -> None:
        command = [*self._peer, *map(str, arguments)]
        subprocess.run(command, env=ENVIRONMENT, cwd=self._sample.folder, check=True, stdout=sys.stderr)

    def _peer_command(self, job: str) -> str:
        """Offline, which spares the peer its look for a newer model."""
        return f"HF_HUB_OFFLINE=1 {shlex.join(self._peer)} {job}"

    def _multilingual(self) -> Path:
        folder = self._scratch / "multilingual"
        if not (folder / "model.onnx").exists():
            self._run_peer("export", MULTILINGUAL, folder)
        return folder

    def _chosen(self, job: str, corpus: str) -> Inputs | None:
        if not self._only.search(f"{job}/{corpus}"):
            return None
        if (inputs := Inputs(self._data, self._scratch, corpus, "usual")).exists():
            return inputs
        print(f"{job}/{corpus}: skipped, since its corpus is missing", file=sys.stderr)
        return None

    def _minilm_jobs(self) -> dict[str, tuple[Contender, Contender | None]]:
        def ours(train: str) -> tuple[str, str]:
            return f"{TRAIN.replace('{train}', train)} --encoder minilm", PREDICT

        def script(job: str, *before: str) -> Contender:
            return Contender("sentence-transformers", (self._peer_command(job),), before)

        five, ten = (shlex.quote(str(self._data / f"intents/banking77/train-{n}.jsonl")) for n in (5, 10))
        trained = self._peer_command(f"classify {five} {{one}}")
        return {
            "all": (textcat(*ours("{train}")), script("classify {train} {test}")),
            "ten-a-class": (textcat(*ours(ten)), script(f"classify {ten} {{test}}")),
            "five-a-class": (
                textcat(*ours(five)),
                Contender("SetFit", (self._peer_command(f"setfit {five} {{test}}"),)),
            ),
            "predict-one": (
                textcat("textcat predict model.joblib {one} -o labels.tsv", before=ours(five)[:1]),
                script("predict {one}", trained, "rm out.tsv"),
            ),
            "latency": (textcat(f"{LATENCY} textcat predict model.joblib", before=ours("{train}")[:1]), None),
        }

    def minilm(self) -> Iterator[Comparison]:
        """Times on banking77. A first run of each tool downloads its model and compiles its loops."""
        jobs = [(name, inputs, *both) for name, both in self._minilm_jobs().items()
                if (inputs := self._chosen(name, "banking77"))]  # fmt: skip
        if jobs:
            measure(textcat_classifier("--encoder minilm"), self._sample, LIMIT, 1)
            self._run_peer("vectors", MINILM, *shlex.split(self._sample["one"]), "vectors.npy")
        for name, inputs, ours, peer in jobs:
            row = Comparison(Case(name, "banking77", "usual"), measure(ours, inputs, LIMIT, self._repeat))
            if peer and row.ours.seconds:
                limit = round(SETFIT_PATIENCE * row.ours.seconds) if peer.name == "SetFit" else LIMIT
                row = row._replace(peer_name=peer.name, peer=measure(peer, inputs, limit, self._repeat))
            yield row

    def languages(self) -> Iterator[Comparison]:
        """The multilingual encoder from a folder, beside textcat without an encoder."""
        for corpus in LANGUAGES:
            if inputs := self._chosen("multilingual", corpus):
                options = f"--encoder {shlex.quote(str(self._multilingual()))}", ""
                ours, words = (measure(textcat_classifier(each), inputs, LIMIT, 1) for each in options)
                yield Comparison(Case("multilingual", corpus, "usual"), ours, "textcat, words alone", words)

    def agreement(self) -> Iterator[tuple[str, int, float]]:
        """For each float32 encoder: how many texts, and the least cosine to sentence-transformers' vector."""
        from textcat.text.encoder import open_encoder

        for name, corpora in (MINILM, ["banking77", "agnews"]), (MULTILINGUAL, LANGUAGES):
            rows = [
                row
                for inputs in filter(None, (self._chosen("vectors", corpus) for corpus in corpora))
                for row in islice(formats.read(*shlex.split(inputs["test"])), COMPARED_TEXTS)
            ]
            if rows:
                formats.write(str(self._sample.folder / "compared.jsonl"), rows)
                self._run_peer("vectors", name, "compared.jsonl", "vectors.npy")
                encoder = open_encoder(FLOAT32 if name == MINILM else str(self._multilingual()))
                ours = encoder.encode([text for _, text in rows])
                yield name, len(rows), (ours * np.load(self._sample.folder / "vectors.npy")).sum(axis=1).min()


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.encoders", description=__doc__)
    add = parser.add_argument
    add("--data", type=Path, required=True, metavar="DIR", help="the folder that holds the corpora")
    add("--peers", type=Path, required=True, metavar="PYTHON", help="the interpreter of the peers")
    add("--only", type=re.compile, default="", metavar="PATTERN", help="a regular expression on case names")
    add("--repeat", type=int, default=1, metavar="N", help="report the median of N runs")
    add("--scratch", type=Path, default=Path("build/bench"), metavar="DIR", help="for inputs and the export")
    bench = Bench(parser.parse_args())
    if rows := [*bench.minilm(), *bench.languages()]:
        print(report.as_markdown(rows))
    cosines = list(bench.agreement())
    for name, count, cosine in cosines:
        print(f"{name}: the least cosine to sentence-transformers' vector is {cosine:.6f} in {count} texts")
    failed = any(row.ours.failure or row.ours.over_limit for row in rows)
    return int(failed or any(cosine < LEAST_COSINE for *_, cosine in cosines))


if __name__ == "__main__":
    sys.exit(main())
