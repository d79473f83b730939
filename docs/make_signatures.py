"""Write textcat/api/signatures.py from the options' declarations. `make reference` runs this.

An editor completes only what it can read without running the code, so the options are spelled out there.
"""

import textwrap
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from pathlib import Path

from textcat.api import arguments
from textcat.api.conventions import option_help
from textcat.options.spec import Option, options_of

TARGET = Path(__file__).parent.parent / "textcat" / "api" / "signatures.py"
START = '''\
"""The options as Python signatures. Generated from textcat/options by `make reference`; do not edit."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypedDict

from textcat.api.arguments import Path
from textcat.api.conventions import Estimator
'''
WIDER = {"stop_words": "Iterable[str] | Path", "encoder": "Path", "char_ngrams": "str | tuple[int, int]"}
"""The options that take more types than they keep."""
TYPES = {
    declared: next(each.type for each in fields(group) if each.name == declared.name)
    for group in vars(arguments).values()
    if is_dataclass(group)
    for declared in options_of(group)
}
"""Each option's type, from the groups of options that `arguments` imports."""


def annotation(declared: Option) -> str:
    kept = TYPES[declared]
    name = WIDER.get(declared.name) or (kept.__name__ if isinstance(kept, type) else str(kept))
    return name.removesuffix(" | None") + " | None"


def parameters(name: str, base: str, options: list[Option]) -> Iterator[str]:
    """An estimator's parameters, as the fields of a dataclass."""
    yield f"\n@dataclass(kw_only=True, eq=False, repr=False)\nclass {name}Parameters({base}):"
    for declared in options:
        yield f"    {declared.name}: {annotation(declared)} = None"
        yield textwrap.indent(textwrap.fill(f'"""{option_help(declared)}"""', 106), "    ")
    yield ""


def keywords(name: str, base: str, options: list[Option]) -> Iterator[str]:
    """A function's keyword arguments, as the keys of a TypedDict."""
    yield f"\nclass {name}Keywords({base}, total=False):"
    yield from (f"    {declared.name}: {annotation(declared)}" for declared in options)
    yield ""


def own(options: list[Option]) -> list[Option]:
    return [each for each in options if each not in arguments.VECTORIZING]


def module() -> Iterator[str]:
    yield START
    yield from parameters("Vectorizing", "Estimator", arguments.VECTORIZING)
    yield from parameters("Training", "VectorizingParameters", own(arguments.TRAINING))
    yield from parameters("Clustering", "VectorizingParameters", own(arguments.CLUSTERING))
    yield from keywords("Vectorizing", "TypedDict", arguments.VECTORIZING)
    yield from keywords("Training", "VectorizingKeywords", own(arguments.TRAINING))
    yield from keywords("Sampling", "VectorizingKeywords", own(arguments.SAMPLING))


if __name__ == "__main__":
    TARGET.write_text("\n".join(module()), encoding="utf-8")
