"""What `--encoder` looks like with sentence-transformers and SetFit: `JOB ARGUMENT...`.

This runs in the environment of `requirements-encoders.txt`, which has no textcat.
"""

import pickle
import sys
from collections.abc import Iterable

from sentence_transformers import SentenceTransformer

from benchmarks import formats

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
HEAD = "head.pickle"


def _documents(path: str) -> tuple[list[str], list[str]]:
    rows = list(formats.read(path))
    return [text for _, text in rows], [labels[0] for labels, _ in rows]


def _write(name: str, predicted: Iterable[str], truth: list[str]) -> None:
    with open(name, "w", encoding="utf-8") as out:
        out.writelines(f"{a}\t{b}\n" for a, b in [("label", "truth"), *zip(predicted, truth, strict=True)])


def classify(train: str, test: str, name: str = MINILM) -> None:
    """Train and predict in one process, so that PyTorch loads only once."""
    from sklearn.linear_model import LogisticRegression

    encoder, (texts, labels), (new, truth) = SentenceTransformer(name), _documents(train), _documents(test)
    vectors, new_vectors = (encoder.encode(each, normalize_embeddings=True) for each in (texts, new))
    head = LogisticRegression(C=100, max_iter=1000).fit(vectors, labels)
    _write("out.tsv", head.predict(new_vectors), truth)
    with open(HEAD, "wb") as file:
        pickle.dump(head, file)


def predict(test: str) -> None:
    new, truth = _documents(test)
    with open(HEAD, "rb") as file:
        _write("labels.tsv", pickle.load(file).predict(SentenceTransformer(MINILM).encode(new)), truth)


def setfit(train: str, test: str) -> None:
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments

    model, (texts, labels), (new, truth) = (
        SetFitModel.from_pretrained(MINILM),
        *map(_documents, (train, test)),
    )
    arguments = TrainingArguments(num_iterations=20, num_epochs=1, save_strategy="no", report_to="none")
    Trainer(model, arguments, train_dataset=Dataset.from_dict({"text": texts, "label": labels})).train()
    _write("out.tsv", model.predict(new), truth)


def vectors(name: str, source: str, output: str) -> None:
    import numpy as np

    np.save(output, SentenceTransformer(name).encode(_documents(source)[0], normalize_embeddings=True))


def export(name: str, folder: str) -> None:
    """Save the model's files, and its transformer as ONNX. optimum would need older versions of the peers."""
    import torch

    class Tokens(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.transformer = encoder[0].auto_model

        def forward(self, ids: torch.Tensor) -> torch.Tensor:
            return self.transformer(input_ids=ids).last_hidden_state

    (encoder := SentenceTransformer(name, device="cpu")).save(folder)
    example = encoder.tokenizer("An example.", return_tensors="pt")["input_ids"]
    names = {"input_names": ["input_ids"], "dynamic_axes": {"input_ids": {1: "tokens"}}}
    torch.onnx.export(Tokens().eval(), (example,), f"{folder}/model.onnx", dynamo=False, **names)


if __name__ == "__main__":
    {job.__name__: job for job in (classify, predict, setfit, vectors, export)}[sys.argv[1]](*sys.argv[2:])
