"""What kernels can do beyond plain numba. These are declarations; `lowering` gives them their meaning.

A vector holds float32 lanes. It has `+`, `-`, `*` and `/`, with another vector or a number on the right,
`len`, and indexing. Offsets count elements from the start of an array, whatever its shape.
"""

from typing import Any

from numpy.typing import NDArray

Vector = Any


def prefetch(array: NDArray[Any], offset: Any) -> None:
    """Ask for the cache line that holds an element. Any offset is safe."""


def load_word(array: NDArray[Any], offset: Any) -> Any:
    """The eight bytes at an offset, as a uint64."""


def store_word(array: NDArray[Any], offset: Any, word: Any) -> None:
    """Write a uint64 as the eight bytes at an offset."""


def places_of(array: NDArray[Any], offset: Any, byte: int) -> Any:
    """A uint64 with a bit for each of the 64 bytes from an offset, set where it is this byte."""


def slot_of(key: Any, slots: int) -> Any:
    """Hash a uint64 to a number below `slots`. It is from the top bits, so a larger table keeps the order."""


def trailing_zeros(word: Any) -> Any:
    """The number of zero bits below the lowest set bit of a uint64."""


def load(array: NDArray[Any], offset: Any, like: Vector) -> Vector:
    """As many float32 or int8 elements as `like` has lanes."""


def store(array: NDArray[Any], offset: Any, vector: Vector) -> None:
    """Write every lane."""


def maximum(vector: Vector, other: Any) -> Vector:
    """The greater of the two, lane by lane."""


def largest(vector: Vector) -> Any:
    """The greatest lane."""


def lanes_above(vector: Vector, number: Any) -> Any:
    """A uint64 with a bit for each lane, set where it is greater than the number."""


def lane_sum(vector: Vector) -> Any:
    """The sum of the lanes."""
