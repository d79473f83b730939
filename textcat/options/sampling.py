"""The options of `sample`."""

from dataclasses import dataclass

from textcat.options.spec import integer, number, option


@dataclass(frozen=True)
class SampleOptions:
    size: int = option(100, integer(1), "How many documents to choose.", flag="-n")
    random_share: float = option(
        0.2, number(0, 1), "The share that is drawn at random. Only those rows can tell how good a model is."
    )
