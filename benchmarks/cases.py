"""Which job runs on which corpus, at which size."""

from collections.abc import Iterable
from typing import NamedTuple

from benchmarks.fortunes import FOLDERS
from benchmarks.inputs import CATALOGUE, MILLION, SAMPLE
from benchmarks.jobs import (
    CLASSIFIERS,
    CLUSTERINGS,
    COMMANDS,
    CORES,
    FORMATS,
    ON_REPRESENTATIONS,
    REPRESENTATIONS,
)

TIME_LIMITS = {"small": 60, "usual": 90, "tenfold": 90, "large": 1200, "million": 3600}
"""Each size, and the seconds that a contender gets."""


class Case(NamedTuple):
    job: str
    corpus: str
    size: str

    @property
    def name(self) -> str:
        return f"{self.job}/{self.corpus}" + ("-x10" if self.size == "tenfold" else "")


def each(jobs: Iterable[str], corpora: str, size: str = "usual") -> list[Case]:
    return [Case(job, corpus, size) for job in jobs for corpus in corpora.split()]


_GROWING = ("classify", "preprocess", "vectorize", "pipes", "nb", "cluster", "cluster-spherical")

CASES = [  # a case that is named twice runs once
    *each(["classify-all"], "20ng imdb clinc150"),
    *each(["classify"], "ohsumed webkb banking77 sms-spam"),
    *each(["classify-chars"], "gnad-de thucnews-zh sib-ru sib-ja sib-hi sib-th sib-ar"),
    *each(["classify-all", "classify-chars", "cluster", "vectorize"], " ".join(FOLDERS)),
    *each(["multilabel"], "reuters cooking"),
    *each(["many-labels"], "librarian-fi"),
    *each(["many-labels"], "yso-4k yso-25k", "large"),
    *each(["classify-alone"], CATALOGUE),
    *each(["classify-alone"], CATALOGUE, "tenfold"),
    *each(["vectorize", "csv-overhead", "folder-overhead"], "imdb"),
    *each(["predict-one", "preprocess", "files", "pipes", "rules"], "20ng"),
    *each(["predict", "vectorize-pairs", "evaluate", "report", "folds", "folds-accurate", "tune"], "ohsumed"),
    *each(["split", "similar", "inspect", "poly", *FORMATS], "ohsumed"),
    *each(["latency"], "clinc150"),
    *each([name for name in CLASSIFIERS if name not in ("poly", "centroid")], "20ng"),
    *each(["centroid"], "ohsumed"),  # the peer makes its matrix dense, which for 20ng takes over 20 GB
    *each(["cluster", "cluster-spherical", *REPRESENTATIONS], "20ng"),
    *each(["cluster"], "webkb ohsumed banking77"),
    *each([*CLUSTERINGS, *ON_REPRESENTATIONS], "agnews"),
    *each(_GROWING, "agnews"),
    *each(_GROWING, "agnews", "tenfold"),
    *each(CORES, "imdb", "tenfold"),
    *each(["help", *COMMANDS, *CLASSIFIERS, *CLUSTERINGS, *REPRESENTATIONS], SAMPLE, "small"),
    *each(["train", "predict", "preprocess", "vectorize", "cluster"], MILLION, "million"),
]
