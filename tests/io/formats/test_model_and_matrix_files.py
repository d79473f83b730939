"""Our files open without us, and a file that is not whole is never used."""

import bz2
import gzip
import io
import lzma
import os
import pickle
import subprocess
import sys

import joblib
import numpy as np
import pytest
from scipy import sparse

from textcat.errors import InputError
from textcat.io.formats.matrix import read_matrix
from textcat.io.formats.model import is_model, model_output, read_model, write_model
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
        return load_matrix(MatrixInput("it", io.BytesIO(content)))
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
    assert printed == "csr 2 medicine [40, 40, 40, 40, 40]\n"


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


def test_no_byte_of_a_model_without_arrays_can_change(tmp_path):
    path = str(tmp_path / "m")
    with model_output(path) as file:
        write_model({"rules": "billing: invoice"}, file)
    content = (tmp_path / "m").read_bytes()
    assert read_model(path)["rules"] == "billing: invoice"
    for place in range(len(content)):
        (tmp_path / "m").write_bytes(content[:place] + bytes([content[place] ^ 1]) + content[place + 1 :])
        with pytest.raises(
            InputError, match="checksum is wrong" if place == content.index(b"billing") else None
        ):
            read_model(path)


class Pickled:
    """Pickles as the call and the state that it is given."""

    def __init__(self, *reduced):
        self.reduced = reduced

    def __reduce__(self):
        return self.reduced


@pytest.mark.parametrize(
    "state",
    [
        (3, "<", None, None, None, -1, -1, 63),  # the flags of a dtype that holds objects
        (3, "|", None, ("a",), {"a": (np.dtype("f4"), 0)}, 8, 1, 16),
        (3, "<", (np.dtype("f4"), (2,)), None, None, 8, 4, 0),
    ],
)
def test_an_altered_dtype_is_refused(made, tmp_path, state):
    dtype = Pickled(np.dtype, ("f8", False, True), state)
    joblib.dump({**joblib.load(made / "m.joblib"), "extra": dtype}, tmp_path / "m")
    with pytest.raises(InputError, match="type of one of its arrays was altered"):
        read_model(str(tmp_path / "m"))


@pytest.mark.parametrize("compress", [0, 3, "gzip", "bz2", "xz", "lzma"])
def test_what_joblib_compressed_opens(made, tmp_path, compress):
    path, columns = tmp_path / "m", np.asfortranarray(np.arange(6, dtype=">i4").reshape(2, 3))
    joblib.dump({**joblib.load(made / "m.joblib"), "extra": columns}, path, compress=compress)
    assert is_model(str(path))
    assert read_model(str(path))["extra"].tolist() == [[0, 1, 2], [3, 4, 5]]
    assert np.array_equal(
        load_model(str(path)).space.weights, load_model(str(made / "m.joblib")).space.weights
    )
    path.write_bytes(path.read_bytes()[:-200])
    with pytest.raises(InputError, match="cut short"):
        read_model(str(path))


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_a_model_is_compressed_as_its_name_says(made, tmp_path, monkeypatch, suffix, module):
    state, paths = read_model(str(made / "m.joblib")), [tmp_path / f"{name}.joblib.{suffix}" for name in "ab"]
    for seconds, path in enumerate(paths):
        monkeypatch.setattr("time.time", lambda seconds=seconds: 1e9 + seconds)
        with model_output(str(path)) as file:
            write_model(state, file)
    assert paths[0].read_bytes() == paths[1].read_bytes()
    assert module.decompress(paths[0].read_bytes()) == (made / "m.joblib").read_bytes()
    assert joblib.load(paths[0])["recipe"] == read_model(str(paths[0]))["recipe"] == state["recipe"]


@pytest.mark.parametrize("content", [gzip.compress(b"some text"), b"x^2 is a square", b"BZh", b""])
def test_text_is_no_model(tmp_path, content):
    (tmp_path / "it").write_bytes(content)
    assert not is_model(str(tmp_path / "it"))
    with pytest.raises(InputError, match="not a textcat model"):
        read_model(str(tmp_path / "it"))


def test_loading_runs_no_code(cli):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(cli.folder / "made"),)

    (cli.folder / "m").write_bytes(pickle.dumps({"format": "textcat-model", "space": MakesAFolder()}))
    assert "only plain data" in cli.fails("predict", "m", stdin="a text\n")
    assert not (cli.folder / "made").exists()


def test_a_newer_matrix_is_refused(cli, made):
    arrays = dict(np.load(made / "m.npz"))
    header = arrays["textcat"].tobytes().replace(b'"format_version":2', b'"format_version":3')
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


def saved(values, save=np.save):
    file = io.BytesIO()
    save(file, values)
    file.seek(0)
    return file


def save_sparse(file, values):
    sparse.save_npz(file, sparse.csc_array(values))


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", ["<f2", "<f4", ">f8", "i1", ">u8", "?"])
def test_a_dense_matrix_made_elsewhere(dtype, order):
    values = np.random.default_rng(0).integers(0, 3, (5, 4)).astype(dtype, order=order)
    assert np.array_equal(read_matrix(saved(values), "it").to_dense(), values)


@pytest.mark.parametrize("save", [np.save, save_sparse])
@pytest.mark.parametrize(("value", "fix"), [(np.nan, "replace"), (-np.inf, "replace"), (1e300, "scale")])
def test_a_value_that_cannot_be_used_is_named_with_its_place(save, value, fix):
    values = np.array([[1, 2, 0], [0, 0, 0], [0, value, 3]])
    with pytest.raises(InputError) as refusal:
        read_matrix(saved(values, save), "it")
    assert str(refusal.value).startswith(f"it holds {value:g} in row 3, column 2; {fix}")


@pytest.mark.parametrize(
    ("file", "message"),
    [
        (saved(np.ones(3)), "1-d array of float64"),
        (saved(np.ones((2, 2), complex)), "array of complex128"),
        (saved(np.array([[Pickled(pytest.fail, ("unpickled",))]])), "array of object"),
        (saved(np.ones((2, 2)), np.savez), "no sparse matrix"),
        (io.BytesIO(saved(np.ones((2, 2))).read()[:-8]), "cut short"),
    ],
)
def test_an_array_that_is_no_matrix_is_refused(file, message):
    with pytest.raises(InputError, match=message):
        read_matrix(file, "it")
