"""--encoder through every command. The tests named minilm use the real model, and skip without a network."""

import os
import shutil
import subprocess
import sys
from itertools import pairwise

import joblib
import numpy as np
import pytest
import scipy.sparse
from encoder_helpers import make_encoder, topic_texts

import textcat
from textcat.text.encoder import Encoder, open_encoder

NEW, TRUTH = topic_texts(30, slice(4, 8))


@pytest.fixture(scope="module")
def made(module_cli):
    make_encoder(module_cli.folder / "tiny")
    module_cli.corpus("train.jsonl", *topic_texts(60))
    module_cli.corpus("new.jsonl", NEW, TRUTH)
    module_cli("train", "train.jsonl", "--encoder", "tiny", "-o", "m")
    return module_cli


def test_words_that_training_never_met_are_understood(made):
    rows = made.rows("predict", "m", "new.jsonl", "--explain")
    assert [row["label"] for row in rows] == TRUTH
    assert min(row["score"] for row in rows) > 0
    assert all("(meaning)" in row["explanation"] for row in rows)
    assert made.rows("predict", "m", stdin="\n")[0]["score"] == 0


def test_text_a_matrix_and_python_give_one_model(made):
    made("vectorize", "train.jsonl", "--preset", "accurate", "--encoder", "tiny", "-o", "train.npz")
    made("train", "train.npz", "--jobs", 1, "-o", "from-matrix")
    textcat.train(*topic_texts(60), encoder=made.folder / "tiny").save(made.folder / "from-python")
    assert len({(made.folder / name).read_bytes() for name in ("m", "from-matrix", "from-python")}) == 1
    made("vectorize", "new.jsonl", "--like", "m", "-o", "new.npz")
    assert made.rows("predict", "m", "new.npz") == made.rows("predict", "m", "new.jsonl")
    columns = scipy.sparse.load_npz(made.folder / "new.npz").toarray()[:, -16:]
    vectors = open_encoder(str(made.folder / "tiny")).encode(NEW)
    assert columns / np.linalg.norm(columns, axis=1, keepdims=True) == pytest.approx(vectors, abs=1e-6)


@pytest.mark.parametrize(
    "options", [{"classifier": "nb"}, {"classifier": "knn"}, {"tune": True}, {"encoder_share": 1}]
)
def test_any_method_is_blended(made, options, tmp_path):
    textcat.train(*topic_texts(60), encoder=made.folder / "tiny", **options).save(tmp_path / "m")
    assert textcat.load(tmp_path / "m").predict(NEW) == TRUTH


def test_several_labels(made):
    texts, labels = topic_texts(90)
    texts = [f"{a} {b}" for a, b in pairwise(texts[:61])] + texts[60:]
    labels = [[a, b] for a, b in pairwise(labels[:61])] + labels[60:]
    model = textcat.train(texts, labels, encoder=made.folder / "tiny")
    assert set(model.predict(["reef tide oven stew"], top=2)[0]) == {"sea", "food"}


def test_other_weights_are_refused_and_moved_ones_are_found(cli):
    make_encoder(cli.folder / "tiny")
    cli("train", cli.corpus("train.jsonl", *topic_texts(30)), "--encoder", "tiny", "-o", "m")
    shutil.move(cli.folder / "tiny", cli.folder / "moved")
    assert "no encoder folder" in cli.fails("predict", "m", stdin="reef\n")
    assert cli.rows("predict", "m", "--encoder", "moved", stdin="reef\n")[0]["label"] == "sea"
    make_encoder(cli.folder / "tiny", seed=1)
    assert "other weights" in cli.fails("predict", "m", stdin="reef\n")
    cli("vectorize", "train.jsonl", "--preset", "accurate", "--encoder", "tiny", "-o", "other.npz")
    assert "other weights" in cli.fails("predict", "m", "other.npz")


def test_preprocessed_text_cannot_be_encoded(made):
    made("preprocess", "new.jsonl", "--like", "m", "-o", "terms.jsonl")
    assert "raw text" in made.fails("predict", "m", "terms.jsonl", code=2)
    assert "raw text" in made.fails("train", "terms.jsonl", "--encoder", "tiny", "-o", "x", code=2)


def test_a_comparison_encodes_each_text_once(made, monkeypatch):
    from textcat.cli.evaluate import evaluate

    seen, encode = [], Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda self, texts: seen.extend(texts) or encode(self, texts))
    monkeypatch.chdir(made.folder)
    lists = "--encoder none,tiny --stemmer none,snowball --classifier nb,svm"
    evaluate.main(f"train.jsonl --folds 3 {lists} -o figures.json".split(), standalone_mode=False)
    assert sorted(seen) == sorted({*topic_texts(60)[0], *TRUTH})


def test_clusters_and_neighbours(made):
    made("cluster", "train.jsonl", "-k", 3, "--encoder", "tiny", "--save-model", "c", "-o", "c.tsv")
    clusters = [row["cluster"] for row in made.rows("predict", "c", "new.jsonl")]
    assert len(set(clusters)) == len(set(zip(clusters, TRUTH, strict=True))) == 3
    words = [cluster["describing"][0] for cluster in made.json("inspect", "c")["summary"]["clusters"]]
    assert set(words) <= set(" ".join(topic_texts(60)[0]).split())
    pairs = made.rows("similar", "train.jsonl", "--query", "new.jsonl", "--encoder", "tiny", "--top", 1)
    assert [int(row["neighbor"][1:]) % 3 for row in pairs] == [n % 3 for n in range(30)]


def test_a_forked_child_can_encode(made):
    script = (
        "import multiprocessing, textcat\n"
        "model = textcat.load('m')\n"
        "def answer(text): return model.predict([text] * 900)[-1]\n"
        "answer('whale')\n"
        "print(*multiprocessing.get_context('fork').Pool(2).map(answer, ['reef', 'stew']))"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=made.folder, capture_output=True, timeout=120)
    assert (done.stdout, done.stderr) == (b"sea food\n", b"")


def test_without_the_option_no_encoder_library_is_loaded(made):
    done = made("train", "train.jsonl", "-o", "plain", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "numpy" in done.err
    assert not [name for name in ("onnxruntime", "tokenizers", "huggingface_hub") if name in done.err]


@pytest.fixture(scope="module")
def minilm():
    try:
        return open_encoder("minilm")
    except textcat.TextcatError:
        if os.environ.get("CI"):
            raise
        pytest.skip("minilm is not on disk, and cannot be downloaded")


def test_minilm_knows_meaning_and_needs_no_network_again(minilm, cli, sample, sample_documents):
    cli("train", sample, "--encoder", "minilm", "-o", "m", env={"HF_HUB_OFFLINE": "1"})
    assert textcat.load(cli.folder / "m").predict(["Sushi, ramen, tempura"]) == ["cooking"]
    state = joblib.load(cli.folder / "m")
    assert state["space"]["meaning"]["encoder"]["checksum"] == minilm.id.checksum
    assert len(state["space"]["meaning"]["encoder"]["revision"]) == 40
    landmarks = state["scorer"]["decider"]["blend"]["ridge"]["landmarks"]
    assert (landmarks @ minilm.encode(sample_documents[0]).T).max() < 0.95


def test_minilm_answers_do_not_depend_on_the_batch(minilm, sample_documents):
    texts, labels = sample_documents
    model = textcat.train(texts[::2], labels[::2], encoder="minilm")
    alone = [model.scores([text], top=3, jobs=1)[0] for text in texts[1::6]]
    assert model.scores(texts[1::6], top=3, jobs=2) == alone
