"""The stamp on every matrix and model, and the refusal of a file that cannot be trusted."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from textcat.errors import InputError

VERSION = 1


def stamp(kind: str) -> dict[str, Any]:
    return {"format": f"textcat-{kind}", "format_version": VERSION}


def check_stamp(state: object, kind: str, name: str) -> None:
    if not isinstance(state, Mapping) or state.get("format") != f"textcat-{kind}":
        raise InputError(f"{name} is not a textcat {kind}")
    if (version := state.get("format_version")) != VERSION:
        raise InputError(
            f"{name} has format version {version}, from a newer textcat than this one, "
            f"which reads version {VERSION}; upgrade textcat"
        )


@contextmanager
def refusing_damage(name: str, kind: str) -> Iterator[None]:
    """Turn whatever a damaged file makes a parser raise into one clear line."""
    try:
        yield
    except Exception as error:  # zipfile, pickle and numpy raise a dozen kinds between them
        cause = f" ({error})" if isinstance(error, InputError) else ""
        raise InputError(
            f"{name} is cut short, damaged or not a textcat {kind}{cause}; make it again"
        ) from error
