"""Each job: textcat's commands, and the peers that do the same."""

from dataclasses import replace
from typing import NamedTuple

from benchmarks.contenders import (
    CHARS,
    DEFAULT,
    FASTTEXT,
    FASTTEXT_TRAIN,
    LABEL_TREES,
    LATENCY,
    PREDICT,
    SCIKIT,
    STRONG,
    TRAIN,
    VOWPAL_WABBIT,
    Contender,
    scikit,
    scikit_classifier,
    textcat,
    textcat_classifier,
)


class Job(NamedTuple):
    ours: Contender
    peers: tuple[Contender, ...]


def job(ours: Contender, *peers: Contender) -> Job:
    return Job(ours, peers)


def classifier(options: str, steps: str) -> Job:
    return job(textcat_classifier(f"--preset textbook {options}"), scikit_classifier(steps, steps))


def clustering(options: str, steps: str) -> Job:
    ours = textcat(f"textcat cluster {{all}} {options} -o out.tsv")
    return job(ours, scikit(steps, f"cluster {{all}} {steps} -k {{k}}"))


def vectorizing(source: str, options: str = "", steps: str = "default") -> Job:
    ours = textcat(f"textcat vectorize {source} {options} -o matrix.npz")
    return job(ours, scikit(steps, f"vectorize {source} {steps}"))


def predicting(source: str) -> Job:
    """Prediction alone. The peer's model is the one nearest to ours in accuracy."""
    ours = textcat(f"textcat predict model.joblib {source} -o labels.tsv", before=(TRAIN,))
    return job(ours, replace(scikit("strong", f"predict {source} -o labels.tsv"), before=STRONG.timed[:1]))


def against_json_lines(form: str) -> Job:
    baseline = replace(vectorizing("{all}").ours, name="textcat on JSON Lines")
    return job(vectorizing(f"{{all_{form}}}").ours, baseline)


def against_one_core(command: str, *before: str) -> Job:
    alone = replace(textcat(f"{command} --jobs 1", before=before), name="textcat --jobs 1")
    return job(textcat(command, before=before), alone)


CORES = {
    "cores-preprocess": against_one_core("textcat preprocess {train} -o terms.jsonl"),
    "cores-vectorize": against_one_core("textcat vectorize {train} -o matrix.npz"),
    "cores-train": against_one_core(TRAIN),
    "cores-predict": against_one_core("textcat predict model.joblib {test} -o labels.tsv", TRAIN),
}

CLASSIFIERS = {
    "svm": classifier("--classifier svm", "log svm"),
    "logistic": classifier("--classifier logistic", "log logistic"),
    "nb": classifier("--classifier nb", "counts nb"),
    "complement-nb": classifier("--classifier complement-nb", "log complement-nb"),
    "centroid": classifier("--classifier centroid", "log centroid"),
    "knn": classifier("--classifier knn -k 15 --vote weighted", "log knn"),
    "rbf": classifier("--kernel rbf", "log rbf"),
    "poly": classifier("--kernel poly", "log poly"),
}

CLUSTERINGS = {
    "cluster": clustering("-k {k}", "pruned lsi unit kmeans"),
    "cluster-auto": clustering("", "pruned lsi unit kmeans"),
    "cluster-spherical": clustering("-k {k} --method spherical", "pruned lsi unit kmeans"),
    "cluster-kmeans": clustering("-k {k} --method kmeans", "pruned kmeans"),
    "cluster-bisect": clustering("-k {k} --method bisect", "pruned bisect"),
    "cluster-agglomerative": clustering("-k {k} --method agglomerative", "pruned lsi unit ward"),
    "cluster-spectral": clustering("-k {k} --method spectral", "pruned spectral"),
}

_UNMATCHED = ("dor", "tcor", "csa", "lowbow", "concepts")
"""No peer has these, so the time to train the default pipeline is their yardstick."""
REPRESENTATIONS = {
    **{
        f"vectorize-{name}": job(
            vectorizing("{all}", f"--representation {name}").ours,
            scikit("default, training", "train {train} default svm {encoding}"),
        )
        for name in _UNMATCHED
    },
    "vectorize-lsi": vectorizing("{all}", "--representation lsi --dimensions 100", "default lsi"),
    "vectorize-lda": vectorizing("{all}", "--representation lda --dimensions 20", "pruned-counts lda"),
}
ON_REPRESENTATIONS = {
    **{
        f"classify-{name}": job(textcat_classifier(f"--representation {name}"), DEFAULT)
        for name in _UNMATCHED
    },
    "classify-lsi": classifier("--representation lsi --dimensions 100", "log lsi unit svm"),
    "classify-lda": classifier("--representation lda --dimensions 20", "pruned-counts lda svm"),
}

FORMATS = {
    **{
        f"read-{form}": vectorizing(f"{{all_{form}}}")
        for form in ("csv", "tsv", "json", "xlsx", "parquet", "fasttext", "mbox", "gz", "folder")
    },
    "read-html": vectorizing("{all_html}", steps="html default"),
    "read-lines": vectorizing("{all_txt}", "--format lines"),
    "read-pipe": job(textcat("cat {all} | textcat vectorize -o matrix.npz"), *vectorizing("{all}").peers),
}

_LOG_SVM = CLASSIFIERS["svm"].peers
_FOLDS = "textcat evaluate {train} {encoding} --folds 10 --classifier nb,centroid,knn,svm"
_RULES = "echo 'if %the > 5 & not \"of the\" then formal else casual' > rules.txt"

COMMANDS = {
    "classify": job(textcat_classifier(), STRONG, DEFAULT),
    "predict": predicting("{train_jsonl}"),
    "predict-one": predicting("{one}"),
    "preprocess": job(
        textcat("textcat preprocess {all} -o terms.jsonl"), scikit("and PyStemmer", "preprocess {all}")
    ),
    "vectorize": vectorizing("{all}"),
    "vectorize-pairs": vectorizing("{all}", "--ngrams 2 --min-df 2", "strong"),
    "files": job(
        textcat(
            "textcat preprocess {train} {encoding} -o terms.jsonl",
            "textcat vectorize terms.jsonl -o train.npz",
            "textcat vectorize {test} {encoding} --like train.npz -o test.npz",
            "textcat train train.npz -o model.joblib",
            "textcat predict model.joblib test.npz -o out.tsv",
        ),
        *_LOG_SVM,
    ),
    "pipes": job(
        textcat(
            "textcat preprocess {train} {encoding} | textcat vectorize | textcat train -o model.joblib",
            "cat {test_jsonl} | textcat predict model.joblib > out.tsv",
        ),
        *_LOG_SVM,
    ),
    "evaluate": job(
        textcat("textcat evaluate out.tsv", before=(TRAIN, PREDICT)),
        replace(scikit("", "evaluate out.tsv"), before=(TRAIN, PREDICT)),
    ),
    "folds": job(
        textcat(f"{_FOLDS} --preset textbook"),
        scikit("cross_val_score, words", "folds {train} log nb centroid knn svm {encoding}"),
    ),
    "folds-accurate": job(
        textcat(_FOLDS),
        scikit("cross_val_score, strong", "folds {train} strong nb centroid knn svm {encoding}"),
    ),
    "split": job(textcat("textcat split {all} --train a.jsonl --test b.jsonl"), scikit("", "split {all}")),
    "similar": job(
        textcat("textcat similar {all} --top 5 -o near.tsv"), scikit("", "similar {all} log -k 5 -o near.tsv")
    ),
    "inspect": job(
        textcat("textcat inspect model.joblib", before=(TRAIN,)),
        replace(scikit("strong", "inspect model.pickle"), before=STRONG.timed[:1]),
    ),
}

JOBS = {
    **COMMANDS,
    **CLASSIFIERS,
    **CLUSTERINGS,
    **REPRESENTATIONS,
    **ON_REPRESENTATIONS,
    **FORMATS,
    **CORES,
    "classify-all": job(textcat_classifier(), STRONG, DEFAULT, FASTTEXT, VOWPAL_WABBIT),
    "classify-chars": job(textcat_classifier(), CHARS, DEFAULT),
    "multilabel": job(textcat_classifier(), scikit_classifier("one against the rest", "log one-vs-rest")),
    "many-labels": job(
        textcat(TRAIN, "textcat predict model.joblib {test} --top 5 -o ranked.tsv"), *LABEL_TREES
    ),
    "classify-alone": job(textcat_classifier()),
    "train": job(textcat_classifier().only_training(), STRONG.only_training()),
    "tune": job(textcat_classifier("--tune"), scikit_classifier("GridSearchCV", "strong svm --search")),
    "rules": job(
        textcat(
            "textcat train --rules rules.txt -o model.joblib",
            "textcat predict model.joblib {all} -o labels.tsv",
            before=(_RULES,),
        )
    ),
    "report": job(textcat("textcat evaluate out.tsv --report page.html", before=(TRAIN, PREDICT))),
    "help": job(textcat("textcat --help")),
    "csv-overhead": against_json_lines("csv"),
    "folder-overhead": against_json_lines("folder"),
    "latency": job(
        textcat(f"{LATENCY} textcat predict model.joblib", before=(TRAIN,)),
        Contender(STRONG.name, (f"{LATENCY} {SCIKIT} answer -",), STRONG.timed[:1]),
        Contender(FASTTEXT.name, (f"{LATENCY} fasttext predict model.bin -",), FASTTEXT_TRAIN),
    ),
}
