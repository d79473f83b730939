"""Turn texts into vectors with a pretrained encoder, under ONNX Runtime.

The model sees one window of one text at a time, on one thread. A quantised model takes its scales over all
that it is given, so in a batch a text's vector would move with its neighbours.
"""

import functools
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

import numpy as np

from textcat.data.document import pieces
from textcat.data.labels import label_words
from textcat.data.rows import unit_rows
from textcat.data.vectors import EncoderId, Vectors
from textcat.errors import InputError, TextcatError
from textcat.notices import progress
from textcat.runtime.native.kernel import F32, F32x2
from textcat.runtime.parallel import alongside, parallel_map
from textcat.text.encoder_files import find_encoder

MOST_WINDOWS = 4
"""A longer text is read in this many windows, spread from its start to its end."""
_TASK_CHARACTERS = 12_000
"""About a quarter of a second's work."""
_CALL_CHARACTERS = 30
"""A call to the model takes as long as reading so many more characters."""
_CHARACTERS_PER_TOKEN = 12
"""More than any language needs, so that a huge text can be cut down before it is tokenized."""
_SENTENCE_OUTPUT = "sentence_embedding"
_POOLINGS: dict[str, Callable[[F32x2], F32]] = {
    "mean": lambda tokens: tokens.mean(axis=0),
    "cls": lambda tokens: tokens[0],
    "max": lambda tokens: tokens.max(axis=0),
    "lasttoken": lambda tokens: tokens[-1],
}


@functools.lru_cache(maxsize=4)
def open_encoder(name: str, revision: str = "") -> Encoder:
    """The encoder that a parsed --encoder names."""
    if missing := [each for each in ("onnxruntime", "tokenizers", "huggingface_hub") if not find_spec(each)]:
        raise TextcatError(
            f"--encoder needs {', '.join(missing)}: install textcat with its extra, textcat-cli[encoder]"
        )
    return Encoder(name, revision)


def reopen_encoder(recorded: EncoderId) -> Encoder:
    """The encoder that a file records. One with other weights is refused."""
    encoder = open_encoder(recorded.name, recorded.revision)
    if encoder.id.checksum != recorded.checksum:
        raise InputError(
            f"the encoder {recorded.name} has other weights or settings than this was made with (checksum "
            f"{encoder.id.checksum[:12]}, not {recorded.checksum[:12]}); restore those, or train again"
        )
    return encoder


def encoding_tasks[Item](items: list[Item], text_of: Callable[[Item], str]) -> Iterator[list[Item]]:
    """Cut texts or documents into pieces that take about equally long to encode."""
    return pieces(items, lambda item: len(text_of(item)) + _CALL_CHARACTERS, _TASK_CHARACTERS)


class Encoder:
    """Safe to share between threads. It travels to a Dask worker as its id."""

    def __init__(self, name: str, revision: str) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        files = find_encoder(name, revision)
        self.id, self._settings = files.id, files.settings
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        with self._running():
            tokenizer = alongside(lambda: Tokenizer.from_file(str(files.tokenizer)).compile())
            self._session = onnxruntime.InferenceSession(files.model, options, ["CPUExecutionProvider"])
            self._tokenizer = tokenizer()
            self._prepare()
            self.width = len(self._window(self._tokens("a")))

    @contextmanager
    def _running(self) -> Iterator[None]:
        """Turn what ONNX Runtime and tokenizers raise, which are bare exceptions, into a message."""
        try:
            yield
        except MemoryError:
            raise
        except Exception as error:
            cause = str(error).partition("\n")[0][:200]
            raise InputError(f"the encoder {self.id.name} cannot be run ({cause}); export it again") from None

    def _prepare(self) -> None:
        """Learn what the model takes and gives, and which tokens stand around a text's own."""
        self._inputs = {
            each.name: np.int32 if "int32" in each.type else np.int64 for each in self._session.get_inputs()
        }
        outputs = [each.name for each in self._session.get_outputs()]
        self._output = _SENTENCE_OUTPUT if _SENTENCE_OUTPUT in outputs else outputs[0]
        if self._output != _SENTENCE_OUTPUT and (
            self._settings.has_head or self._settings.pooling not in _POOLINGS
        ):
            raise ValueError(
                f"its pooling is not one of {', '.join(_POOLINGS)}, and it has no output {_SENTENCE_OUTPUT}"
            )
        bare, marked = self._tokens("a"), self._tokenizer.encode("a", padding=None, truncation=None).ids
        start = next(n for n in range(len(marked)) if marked[n : n + len(bare)] == bare)
        self._before = marked[:start] + self._tokens(self._settings.prefix.strip())
        self._after = marked[start + len(bare) :]
        self._room = self._settings.length - len(self._before) - len(self._after)
        self._unpooled = len(self._before) if self._settings.prefix and not self._settings.pools_prefix else 0

    def __reduce__(self) -> tuple[Any, ...]:
        return reopen_encoder, (self.id,)

    def encode_corpus(self, texts: Sequence[str], classes: Iterable[str] = ()) -> Vectors:
        """Encode each distinct text and class name once, on all workers and with a progress bar."""
        names = {name: words for name in classes if (words := label_words(name))}
        places = {text: n for n, text in enumerate(dict.fromkeys([*texts, *names.values()]))}
        tasks = list(encoding_tasks(list(places), str))
        done = progress(parallel_map(self.encode, tasks, portable=True), "texts encoded", len(places), len)
        distinct = np.concatenate([self.encode([]), *done])
        named = {name: distinct[places[words]].copy() for name, words in names.items()}
        return Vectors(distinct[[places[text] for text in texts]], self.id, named)

    def encode(self, texts: Sequence[str]) -> F32x2:
        """A row of length 1 for each text: the mean of its windows. A blank text gets zeros."""
        vectors = np.zeros((len(texts), self.width), np.float32)
        with self._running():
            for vector, text in zip(vectors, texts, strict=True):
                for window in _spread(self._tokens(self._shortened(text)), self._room):
                    vector += self._window(window)
        if not np.isfinite(vectors).all():
            raise InputError(f"the encoder {self.id.name} gives values that are not numbers; export it again")
        return unit_rows(vectors)

    def _shortened(self, text: str) -> str:
        """Cut a huge text down to the parts that its windows will come from. Padding takes up none."""
        size = self._room * _CHARACTERS_PER_TOKEN
        if len(text) <= size * MOST_WINDOWS:
            return text
        return " ".join(_spread(re.sub(r"\s{2,}", " ", text), size))

    def _tokens(self, text: str) -> list[int]:
        text = (text.lower() if self._settings.lower_case else text).encode(errors="replace").decode().strip()
        return self._tokenizer.encode(text, add_special_tokens=False, padding=None, truncation=None).ids

    def _window(self, tokens: list[int]) -> F32:
        ids = np.array([self._before + tokens + self._after])
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        feed = {name: known[name].astype(dtype, copy=False) for name, dtype in self._inputs.items()}
        [[output]] = self._session.run([self._output], feed)
        return output if output.ndim == 1 else _POOLINGS[self._settings.pooling](output[self._unpooled :])


def _spread(items: Any, size: int) -> list[Any]:
    """Cut a text or its tokens into at most `MOST_WINDOWS` equal parts, evenly spread from end to end."""
    count = min(math.ceil(len(items) / size), MOST_WINDOWS)
    if count < 2:
        return [items] if count else []
    size = min(size, math.ceil(len(items) / count))
    starts = ((len(items) - size) * n // (count - 1) for n in range(count))
    return [items[start : start + size] for start in starts]
