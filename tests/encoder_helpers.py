"""A tiny encoder that is made on the spot: each word's vector is a row of a table."""

import hashlib
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

COMMIT = "c" * 40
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


@contextmanager
def hub(folder):
    """Serve a folder on 127.0.0.1 as any repository. Gives its address and the paths requested."""
    files = {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append(path := unquote(self.path.partition("?")[0]))
            if "/resolve/" in path:
                body = files[path.split("/", 5)[5]]
            elif "/tree/" in path:
                listed = [
                    {"type": "file", "path": name, "size": len(files[name]), "oid": "0"} for name in files
                ]
                body = json.dumps(listed).encode()
            else:
                body = json.dumps({"id": "some/encoder", "sha": COMMIT}).encode()
            self.send_response(200)
            self.send_header("X-Repo-Commit", COMMIT)
            self.send_header("ETag", f'"{hashlib.sha1(body).hexdigest()}"')
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()
