"""The stamp on every matrix and model, and the refusal of a file that cannot be trusted."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from textcat.errors import InputError

VERSION = 2
"""What is written. Every version up to it is read."""


def stamp(kind: str) -> dict[str, Any]:
    return {"format": f"textcat-{kind}", "format_version": VERSION}


def check_stamp(state: object, kind: str, name: str) -> None:
    if not isinstance(state, Mapping) or state.get("format") != f"textcat-{kind}":
        raise InputError(f"{name} is not a textcat {kind}")
    version = state.get("format_version")
    if type(version) is not int or version < 1:
        raise InputError(f"{name} is damaged: it has no format version; make it again")
    if version > VERSION:
        raise InputError(
            f"{name} has format version {version}, from a newer textcat than this one, "
            f"which reads up to version {VERSION}; upgrade textcat"
        )


@contextmanager
def refusing_damage(name: str, kind: str) -> Iterator[None]:
    """Turn whatever a damaged file makes a parser raise into one clear line."""
    try:
        yield
    except MemoryError:
        raise
    except ModuleNotFoundError as error:
        raise InputError(f"reading {name} needs the package {error.name}; install it") from None
    except Exception as error:  # zipfile, pickle and numpy raise a dozen kinds between them
        cause = f" ({error})" if isinstance(error, InputError) else ""
        raise InputError(
            f"{name} is cut short, damaged or not a textcat {kind}{cause}; make it again"
        ) from error
