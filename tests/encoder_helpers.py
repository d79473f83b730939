"""A tiny encoder that is made on the spot: each word's vector is a row of a table."""

import json

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

TOPICS = {
    "sea": "whale ship ocean wave harbour sailor reef tide",
    "food": "bread butter soup cake garlic cheese oven stew",
    "sky": "star planet moon comet orbit galaxy rocket nebula",
}
WORDS = ["[UNK]", "[CLS]", "[SEP]", "query", *" ".join(TOPICS.values()).split()]


def word_table(seed=0):
    """Words of one topic lie close together."""
    random = np.random.default_rng(seed)
    centres = np.repeat(random.normal(size=(len(TOPICS), 16)), 8, axis=0)
    table = 0.3 * random.normal(size=(len(WORDS), 16))
    table[4:] += centres
    return table.astype(np.float32)


def make_encoder(folder, seed=0, files=None):
    """`files` holds further JSON files by their paths."""
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["last_hidden_state"])],
        "words",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["batch", "tokens"])],
        [helper.make_tensor_value_info("last_hidden_state", TensorProto.FLOAT, ["batch", "tokens", 16])],
        [numpy_helper.from_array(word_table(seed), "table")],
    )
    folder.mkdir(exist_ok=True)
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)])
    onnx.save(model, folder / "model.onnx")
    vocabulary = {word: n for n, word in enumerate(WORDS)}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "Whitespace"},
        "post_processor": {"type": "BertProcessing", "sep": ["[SEP]", 2], "cls": ["[CLS]", 1]},
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]"},
    }
    for name, content in {"tokenizer.json": tokenizer, **(files or {})}.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(json.dumps(content))
    return str(folder)


def topic_texts(count, words=slice(0, 4), seed=0):
    """Texts and labels. The first four words of each topic are for training, and the rest are new."""
    random, labels = np.random.default_rng(seed), [list(TOPICS)[n % len(TOPICS)] for n in range(count)]
    return [" ".join(random.choice(TOPICS[label].split()[words], 5)) for label in labels], labels
