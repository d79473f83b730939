"""How each tool is asked to do a job. `inputs.py` explains the placeholders.

Answers written to `out.tsv` are scored, and so are five labels a document in `ranked.tsv`.
A figure written to `seconds.txt` replaces the wall time.
"""

import shutil
from dataclasses import dataclass, field, replace
from importlib.util import find_spec


@dataclass(frozen=True)
class Contender:
    name: str = field(compare=False)
    timed: tuple[str, ...]
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()

    def only_training(self) -> Contender:
        """Of a contender that trains and predicts: time the first, and score by the second."""
        return replace(self, timed=self.timed[:1], after=self.timed[1:] + self.after)


SCIKIT = "python -m benchmarks.peers.scikit"
PREPARE = "python -m benchmarks.peers.prepare"
TREES = "python -m benchmarks.peers.label_trees"
LATENCY = "python -m benchmarks.latency {test_txt}"
VW = "python -m vowpalwabbit --quiet"

TRAIN = "textcat train {train} {encoding} -o model.joblib"
PREDICT = "textcat predict model.joblib {test} {encoding} -o out.tsv"
FASTTEXT_TRAIN = (
    PREPARE + " fasttext train {train} {encoding}",
    "fasttext supervised -input train.txt -output model -lr 1.0 -epoch 25 -wordNgrams 2 -thread 2 -verbose 0",
)


def textcat(*timed: str, before: tuple[str, ...] = ()) -> Contender:
    return Contender("textcat", timed, before)


def textcat_classifier(options: str = "") -> Contender:
    return textcat(f"{TRAIN} {options}", PREDICT)


def scikit(name: str, *jobs: str, before: tuple[str, ...] = ()) -> Contender:
    """Jobs of `peers/scikit.py`."""
    timed, before = (tuple(f"{SCIKIT} {job}" for job in group) for group in (jobs, before))
    return Contender(f"scikit-learn {name}".strip(), timed, before)


def scikit_classifier(name: str, steps: str) -> Contender:
    return scikit(name, f"train {{train}} {steps} {{encoding}}", "predict {test} {encoding}")


DEFAULT = scikit_classifier("default", "default svm")
STRONG = scikit_classifier("strong", "strong svm")
CHARS = scikit_classifier("chars", "chars svm")

FASTTEXT = Contender(
    "fastText",
    (
        *FASTTEXT_TRAIN,
        PREPARE + " fasttext test {test} {encoding}",
        "fasttext predict model.bin test.txt > answers.txt",
    ),
    after=(f"{PREPARE} fasttext answers",),
)

VOWPAL_WABBIT = Contender(
    "Vowpal Wabbit",
    (
        PREPARE + " vw train {train} {encoding}",
        VW + " -d train.txt -f model.vw --oaa {k} -b 24 --loss_function logistic --ngram 2"
        " --passes 5 -c -k --holdout_off",
        PREPARE + " vw test {test} {encoding}",
        VW + " -d test.txt -i model.vw -t -p answers.txt",
    ),
    after=(f"{PREPARE} vw answers",),
)

LABEL_TREES = tuple(
    Contender(name, (f"{TREES} {name.lower()} train {{train}}", f"{TREES} {name.lower()} predict {{test}}"))
    for name in ("Omikuji", "napkinXC")
)


def how_to_install(contender: Contender) -> str | None:
    """What to do about a peer that is missing; None if it is there."""
    if contender.name == FASTTEXT.name and not shutil.which("fasttext"):
        return "apt-get install fasttext, or brew install fasttext"
    package = contender.name.lower().replace(" ", "")
    if contender.name in [peer.name for peer in (VOWPAL_WABBIT, *LABEL_TREES)] and not find_spec(package):
        return f"pip install {package}"
    return None
