import os

import click
import pytest
from click.testing import CliRunner

from textcat.cli.common import Output
from textcat.cli.main import COMMANDS, textcat
from textcat.errors import UsageError
from textcat.io.write import names
from textcat.io.write.folders import output_folder


@pytest.mark.parametrize(
    ("command", "suffix"),
    [
        ("train in -o m.onnx", ".onnx"),
        ("train in -o m.JSON.gz", ".json"),
        ("predict m in -o x.parquet", ".parquet"),
        ("predict m in -o x.xls", ".xls"),
        ("predict m in -o x.csv.zst", ".zst"),
        ("predict m in --json -o x.csv", ".csv"),
        ("predict m in --copy-to x.zip", ".zip"),
        ("predict m in --copy-to x.gz", ".gz"),
        ("cluster in --save-model x.json", ".json"),
        ("cluster in --report x.png", ".png"),
        ("cluster in -o x.html", ".html"),
        ("vectorize in -o x.mtx", ".mtx"),
        ("vectorize in -o x.txt", ".txt"),
        ("preprocess in -o x.tar.gz", ".tar"),
        ("inspect in -o x.pdf", ".pdf"),
        ("inspect in -o x.csv", ".csv"),
        ("similar in -o x.npz", ".npz"),
        ("evaluate in -o x.pdf", ".pdf"),
        ("evaluate in --errors x.ods", ".ods"),
        ("evaluate in --report x.pdf", ".pdf"),
        ("split in --train a.ods --test b.csv", ".ods"),
        ("split in --train a.csv --test b.xls", ".xls"),
    ],
)
def test_a_suffix_of_another_format_is_refused_before_the_input_is_opened(
    tmp_path, monkeypatch, command, suffix
):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UsageError, match=f"cannot be written as {suffix};"):
        CliRunner().invoke(textcat, [*command.split(), "-q"], catch_exceptions=False)
    assert os.listdir() == []


@pytest.mark.parametrize("name", COMMANDS)
def test_every_output_option_declares_its_kind(name):
    options = textcat.get_command(click.Context(textcat), name).params
    outputs = [o for o in options if o.name in ("output", "report", "errors", "save_model", "train", "test")]
    assert outputs and all(isinstance(option.type, Output) for option in outputs)


@pytest.mark.parametrize(
    "name", ["model", "model.v2", "model.pl", "m.bin", "m.pkl", "m.joblib.gz", "a.png/m", "-"]
)
def test_a_name_that_promises_no_other_format_passes(name):
    assert names.check_name(name, names.MODEL) is None


def test_no_folder_gets_the_name_of_a_file(tmp_path):
    with pytest.raises(UsageError, match="a folder"), output_folder(str(tmp_path / "train.txt")):
        pass
