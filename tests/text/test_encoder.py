"""From text to an encoder's vector: settings, windows, and what is refused."""

import sys

import numpy as np
import pytest
from encoder_helpers import COMMIT, WORDS, hub, make_encoder, topic_texts, word_table
from hypothesis import given
from hypothesis import strategies as st

from textcat import TextcatError
from textcat.text.encoder import open_encoder


def rows(text):
    return word_table()[[WORDS.index(word) for word in text.split()]]


def unit(vector):
    return pytest.approx(vector / np.linalg.norm(vector), abs=1e-6)


PROMPTS = {"config_sentence_transformers.json": {"prompts": {"query": "query "}}}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, rows("[CLS] whale soup [SEP]").mean(axis=0)),
        ({"1_Pooling/config.json": {"pooling_mode_cls_token": True}}, rows("[CLS]")[0]),
        ({"1_Pooling/config.json": {"pooling_mode": "max"}}, rows("[CLS] whale soup [SEP]").max(axis=0)),
        (PROMPTS, rows("[CLS] query whale soup [SEP]").mean(axis=0)),
        (
            PROMPTS | {"1_Pooling/config.json": {"include_prompt": False}},
            rows("whale soup [SEP]").mean(axis=0),
        ),
        (
            {"sentence_bert_config.json": {"max_seq_length": 3}},
            rows("[CLS] whale [SEP] [CLS] soup [SEP]").mean(axis=0),
        ),
    ],
)
def test_pooling_prefix_and_length_come_from_the_folder(tmp_path, files, expected):
    [vector] = open_encoder(make_encoder(tmp_path / "e", files=files)).encode(["Whale soup"])
    assert vector == unit(expected)


def test_a_long_text_is_read_to_its_end(tmp_path):
    encoder = open_encoder(
        make_encoder(tmp_path / "e", files={"config.json": {"max_position_embeddings": 4}})
    )
    [vector] = encoder.encode(["star moon " + "whale " * 100_000 + "soup cake"])
    windows = "star moon", "whale whale", "whale whale", "soup cake"
    expected = sum(rows(f"[CLS] {window} [SEP]").mean(axis=0) for window in windows)
    assert vector == unit(expected)


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return open_encoder(make_encoder(tmp_path_factory.mktemp("encoder")))


def test_padding_hides_no_text(tiny):
    padded, plain = tiny.encode([" " * 9000 + "whale soup" + "\n" * 90_000, "whale soup"])
    assert np.array_equal(padded, plain)


@given(st.lists(st.text() | st.sampled_from(["whale", "", " \n", "\ud800 soup"]), max_size=6))
def test_any_text_gets_a_unit_vector_or_zeros(tiny, texts):
    vectors = tiny.encode_corpus(texts).values
    assert np.array_equal(vectors, tiny.encode(texts))
    for text, length in zip(texts, np.linalg.norm(vectors, axis=1), strict=True):
        assert length == pytest.approx(1.0 if text.strip() else 0.0, abs=1e-5)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("model.onnx", None, "has no ONNX file; export"),
        ("tokenizer.json", None, "has no tokenizer.json"),
        ("model.onnx", "junk", "cannot be run"),
        ("config.json", "{", "damaged configuration"),
        ("modules.json", '[{"type": "sentence_transformers.models.Dense"}]', "no output sentence_embedding"),
    ],
)
def test_a_folder_that_is_no_encoder(tmp_path, name, content, message):
    folder = make_encoder(tmp_path / "e")
    path = tmp_path / "e" / name
    path.unlink() if content is None else path.write_text(content)
    with pytest.raises(TextcatError, match=message) as refusal:
        open_encoder(folder)
    assert "\n" not in str(refusal.value)


def test_a_missing_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(TextcatError, match=r"needs onnxruntime.*textcat-cli\[encoder\]"):
        open_encoder(str(tmp_path))


def test_no_network(cli, sample):
    env = {"HF_HUB_CACHE": str(cli.folder / "empty"), "HF_HUB_OFFLINE": "1"}
    message = cli.fails("train", sample, "--encoder", "minilm", "-o", "m", env=env)
    assert "cannot download the encoder" in message
    assert "folder" in message


def test_a_repository_is_downloaded_once_and_whole(cli):
    make_encoder(folder := cli.folder / "tiny", files={"1_Pooling/config.json": {"pooling_mode": "max"}})
    (folder / "model.onnx").rename(folder / "an-unusual-name.onnx")
    (folder / "model.safetensors").write_text("not needed")
    corpus, snapshot = (
        cli.corpus("c.jsonl", *topic_texts(30)),
        f"cache/models--some--encoder/snapshots/{COMMIT}",
    )
    with hub(folder) as (address, requests):
        env = {"HF_HUB_CACHE": "cache", "HF_ENDPOINT": address, "HF_HUB_OFFLINE": "0", "no_proxy": "*"}
        env["HF_HUB_ETAG_TIMEOUT"] = "1500000000"  # as is set for some mirrors
        assert cli("train", corpus, "--encoder", "some/encoder", "-o", "m", env=env).err == ""
        assert not [path for path in requests if "safetensors" in path]
        (
            cli.folder / snapshot / "1_Pooling/config.json"
        ).unlink()  # as if another program had filled the cache
        assert cli.rows("predict", "m", stdin="reef\n", env=env)[0]["label"] == "sea"
        requests.clear()
        cli("train", corpus, "--encoder", "some/encoder", "-o", "again", env=env)
        assert cli.rows("predict", "m", stdin="reef\n", env=env)[0]["label"] == "sea"
        assert requests == []
    assert (cli.folder / "again").read_bytes() == (cli.folder / "m").read_bytes()
    assert open_encoder(str(folder)).id.checksum in cli("inspect", "m").out
