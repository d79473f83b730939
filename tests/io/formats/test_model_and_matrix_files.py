"""Our files open without us, and a file that is not whole is never used."""

import io
import os
import pickle
import subprocess
import sys

import joblib
import numpy as np
import pytest
from scipy import sparse

from textcat.errors import InputError
from textcat.io.read.reader import MatrixInput
from textcat.model.matrices import load_matrix
from textcat.model.models import load_model


@pytest.fixture(scope="module")
def made(module_cli, sample):
    module_cli("vectorize", sample, "--ngrams", 2, "--min-df", 2, "--max-df", 20, "-o", "m.npz")
    module_cli("train", "m.npz", "-o", "m.joblib")
    return module_cli.folder


def read(kind, content, folder):
    if kind == "m.npz":
        return load_matrix(MatrixInput("it", io.BytesIO(content), None))
    (folder / "it").write_bytes(content)
    return load_model(str(folder / "it"))


def test_they_open_where_textcat_is_not_installed(made):
    script = """
import sys; sys.modules["textcat"] = None
import joblib, numpy, scipy.sparse
matrix, model = scipy.sparse.load_npz("m.npz"), joblib.load("m.joblib")
matrix.check_format(full_check=True)
decider = model["scorer"]["decider"]
best = (matrix @ decider["weights"] * decider["steps"] + decider["bias"]).argmax(axis=1)
last = model["scorer"]["classes"][best[-1]]
print(matrix.format, model["format_version"], last, numpy.bincount(best).tolist())
"""
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=made, text=True)
    assert printed == "csr 1 medicine [40, 40, 40, 40, 40]\n"


@pytest.mark.parametrize("kind", ["m.npz", "m.joblib"])
def test_cut_at_any_length(made, kind, tmp_path):
    content = (made / kind).read_bytes()
    for length in [
        *range(40),
        *range(40, len(content), len(content) // 150),
        *range(len(content) - 40, len(content)),
    ]:
        with pytest.raises(InputError):
            read(kind, content[:length], tmp_path)


def test_a_flipped_bit_in_a_model_is_noticed(made, tmp_path):
    content = (made / "m.joblib").read_bytes()
    for place in np.random.default_rng(0).integers(0, len(content), 150):
        with pytest.raises(InputError):
            read("m.joblib", content[:place] + bytes([content[place] ^ 4]) + content[place + 1 :], tmp_path)


def test_a_flipped_bit_in_a_matrix_is_noticed_or_harmless(made, tmp_path):
    content, refused = (made / "m.npz").read_bytes(), 0
    whole = read("m.npz", content, tmp_path)
    for place in np.random.default_rng(0).integers(0, len(content), 150):
        try:
            matrix = read(
                "m.npz", content[:place] + bytes([content[place] ^ 4]) + content[place + 1 :], tmp_path
            )
        except InputError:
            refused += 1
        else:  # a time stamp of the archive, say
            assert np.array_equal(matrix.counts.matrix.to_dense(), whole.counts.matrix.to_dense())
            assert np.array_equal(matrix.fitted.space.weights, whole.fitted.space.weights)
    assert refused > 140


def test_a_model_that_joblib_saved_again_still_works(cli, made):
    joblib.dump(joblib.load(made / "m.joblib"), cli.folder / "again")
    assert (
        cli("predict", "again", made / "m.npz").out == cli("predict", made / "m.joblib", made / "m.npz").out
    )


@pytest.mark.parametrize(
    ("path", "change", "message"),
    [
        (["format_version"], lambda version: version + 1, "newer textcat"),
        (["scorer", "decider", "weights"], lambda weights: weights[:-1], "wrong type or shape"),
        (["scorer", "decider", "bias"], lambda bias: bias * np.nan, "not finite"),
        (["scorer", "classes"], lambda classes: classes[:-1], "wrong type or shape"),
        (["space", "vocabulary", "phrases"], lambda phrases: phrases + 10**6, "words that it lacks"),
        (["space", "weights"], lambda weights: weights.astype(object), "other than numbers"),
        (["recipe", "text", "stop_words"], lambda _: "words.txt", "recipe is damaged"),
    ],
)
def test_an_altered_model_is_refused(cli, made, path, change, message):
    state = part = joblib.load(made / "m.joblib")
    for key in path[:-1]:
        part = part[key]
    part[path[-1]] = change(part[path[-1]])
    joblib.dump(state, cli.folder / "altered")
    assert message in cli.fails("predict", "altered", stdin="a text\n")


def test_loading_runs_no_code(cli):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(cli.folder / "made"),)

    (cli.folder / "m").write_bytes(pickle.dumps({"format": "textcat-model", "space": MakesAFolder()}))
    assert "only plain data" in cli.fails("predict", "m", stdin="a text\n")
    assert not (cli.folder / "made").exists()


def test_a_newer_matrix_is_refused(cli, made):
    arrays = dict(np.load(made / "m.npz"))
    header = arrays["textcat"].tobytes().replace(b'"format_version":1', b'"format_version":2')
    np.savez(cli.folder / "newer.npz", **{**arrays, "textcat": np.frombuffer(header, np.uint8)})
    assert "newer textcat" in cli.fails("train", "newer.npz", "-o", "m")


def test_a_model_holds_no_pruned_word(cli):
    corpus = cli.corpus("c.jsonl", ["whale secretword", "whale", "ship", "ship"], ["a", "a", "b", "b"])
    cli("train", corpus, "--min-df", 2, "-o", "m")
    content = (cli.folder / "m").read_bytes()
    assert b"whale" in content and b"secr" not in content


@pytest.mark.parametrize("layout", ["csr", "csc", "coo"])
def test_a_matrix_made_elsewhere(cli, layout):
    values = np.array([[100_000, 0, 0, 1], [90_000, 0, 0, 0], [0, 0, 3, 1], [0, 0, 5, 0]])
    matrix = sparse.csr_array(values)
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int64), matrix.indptr.astype(np.int64)
    sparse.save_npz(cli.folder / "x.npz", matrix.asformat(layout))
    sparse.save_npz(cli.folder / "narrow.npz", matrix[:, :3])
    (cli.folder / "labels").write_text("a\na\nb\nb\n")
    cli("train", "x.npz", "--labels", "labels", "--classifier", "nb", "-o", "m")
    assert [row["label"] for row in cli.rows("predict", "m", "x.npz")] == ["a", "a", "b", "b"]
    cli("vectorize", "x.npz", "-o", "same.npz")
    assert np.array_equal(sparse.load_npz(cli.folder / "same.npz").toarray(), values)
    assert "3 columns" in cli.fails("predict", "m", "narrow.npz")
    assert "knows no words" in cli.fails("predict", "m", stdin="a text\n")
    assert "--labels" in cli.fails("train", "x.npz", "-o", "m")


def test_a_matrix_made_elsewhere_with_a_bad_index_is_refused(cli):
    np.savez(cli.folder / "x.npz", format=b"csr", shape=[1, 2], indptr=[0, 1], indices=[99], data=[1.0])
    assert "damaged" in cli.fails("inspect", "x.npz")
