"""The rule for an output's name: where its suffix names a format, that is written or the name refused.

A suffix that names no format (`model.v2`, `answers.out`), or none at all, gets the output's usual form.
"""

import os
from typing import NamedTuple

from textcat.errors import UsageError


class OutputKind(NamedTuple):
    name: str
    suffixes: str
    """Those of the formats that it can be written in."""
    advice: str


_JSON = ".jsonl .ndjson .json"
_TABLES = f".tsv .tab .csv .xlsx {_JSON}"

TABLE = OutputKind("a table", f"{_TABLES} .txt", "end the name in .tsv, .csv, .xlsx or .jsonl")
SHEET = OutputKind("a sheet", f"{_TABLES} .parquet .txt", TABLE.advice)
JSON = OutputKind("the output of --json", f"{_JSON} .txt", "end the name in .jsonl or .json, or omit --json")
DESCRIPTION = OutputKind("a description", f"{_JSON} .txt", "use .txt or .json; a table needs --terms")
INSPECTION = OutputKind(
    "a description", TABLE.suffixes, "use .txt or .json; with --terms, .tsv, .csv or .xlsx"
)
MODEL = OutputKind("a model", ".joblib .pkl .pickle", "end the name in .joblib")
MATRIX = OutputKind("a matrix", f".npz {_TABLES}", "end the name in .npz, or in .tsv, .csv or .xlsx")
PAGE = OutputKind("a report", ".html .htm", "end the name in .html")
CORPUS = OutputKind("a preprocessed corpus", _JSON, "name a folder, or a .jsonl file")
FOLDER = OutputKind("a folder", "", "give a name without that suffix")
PART = OutputKind(
    "a part of a split",
    f"{_TABLES} .parquet .mbox .txt",
    "name a folder, or a .csv, .tsv, .xlsx, .jsonl, .json or .parquet file",
)

_FORMATS = " ".join(
    [
        f"{_TABLES} .xls .xlsm .xlsb .ods .numbers .parquet .pq .feather .arrow .orc .avro .db .sqlite .sql",
        ".sqlite3 .duckdb .dta .sav .rds .rdata .arff .xml .yaml .yml .toml .msgpack",
        ".npz .npy .mtx .mat .h5 .hdf5 .svmlight .libsvm",
        ".joblib .pkl .pickle .onnx .pmml .pt .pth .ckpt .safetensors .keras .pb .tflite .gguf .mlmodel",
        ".skops .ftz",
        ".txt .html .htm .xhtml .md .markdown .rst .tex .ipynb .pdf .eps .rtf .doc .docx .odt .ppt .pptx",
        ".odp .epub .eml .mbox .msg .pst",
        ".png .jpg .jpeg .gif .svg .webp .bmp .tif .tiff .avif .heic .mp3 .mp4 .wav",
        ".zip .tar .tgz .7z .rar .zst .zstd .lz4 .lzma .z .br",
    ]
).split()


def check_name(path: str | None, kind: OutputKind) -> None:
    """Refuse a name whose suffix, below any for compression, promises a format that `kind` does not have."""
    from textcat.io.read.detect import suffix_of
    from textcat.io.read.stream import COMPRESSORS

    if path is None or os.path.isdir(path):
        return
    suffix, last = suffix_of(path), os.path.splitext(path)[1].lower()
    if kind is FOLDER and last in COMPRESSORS:
        suffix = last
    if (suffix in _FORMATS or suffix in COMPRESSORS) and suffix not in kind.suffixes.split():
        raise UsageError(f"{path}: {kind.name} cannot be written as {suffix}; {kind.advice}")
