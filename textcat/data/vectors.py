"""Documents as a pretrained encoder sees them, and which encoder that was."""

from collections.abc import Mapping
from typing import NamedTuple

from textcat.data.state import State, require
from textcat.runtime.native.kernel import F32, F32x2


class EncoderId(NamedTuple):
    name: str
    """As --encoder takes it."""
    revision: str
    """The commit of a Hugging Face repository; empty for a folder."""
    checksum: str
    """SHA-256 of all that decides a vector: the weights, the tokenizer and the settings."""

    @staticmethod
    def from_state(state: State) -> EncoderId:
        found = EncoderId(*(state[field] for field in EncoderId._fields))
        require(all(isinstance(value, str) for value in found), "its encoder is not named in text")
        return found


class Vectors(NamedTuple):
    values: F32x2
    """A row of length 1 for each document, or of zeros for one without text."""
    encoder: EncoderId
    classes: Mapping[str, F32] = {}
    """The vector of each class's name."""
