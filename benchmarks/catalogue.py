"""A made-up product catalogue with any number of classes, and a few short documents in each."""

import random
from collections.abc import Iterator

from benchmarks.formats import Row

DOCUMENTS = {"train": 5, "test": 1}
"""In each class."""
FAMILY = 20
"""So many classes share two words, and each has two more."""
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aiou"]


def products(classes: int, part: str) -> Iterator[Row]:
    """Each document has most of its class's words, and four of a vocabulary that follows Zipf's law."""
    naming, chance, vocabulary = random.Random(0), random.Random(part), 2 * classes
    family: list[int] = []
    for number in range(classes):
        if not number % FAMILY:
            family = [naming.randrange(vocabulary) for _ in range(2)]
        own = [*family, *(naming.randrange(vocabulary) for _ in range(2))]
        for _ in range(DOCUMENTS[part]):
            words = [word for word in own if chance.random() < 0.7]
            words += [int(vocabulary ** chance.random()) for _ in range(4)]
            chance.shuffle(words)
            yield [f"product-{number}"], " ".join(map(_spelled, words))


def _spelled(number: int) -> str:
    rest, digit = divmod(number, len(_SYLLABLES))
    return _SYLLABLES[digit] + (_spelled(rest) if rest else "x")
