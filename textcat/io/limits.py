"""The sizes that readers work in, and those past which they refuse."""

from textcat.errors import InputError

MEGABYTE = 1 << 20

SAMPLE_BYTES = 1 << 16
"""How much of a table's start decides its delimiter and columns."""

DOCUMENT_BYTES = 64 * MEGABYTE
"""One file, line, row or mail, once decompressed."""
WHOLE_FILE_BYTES = 512 * MEGABYTE
"""A JSON array, a workbook or an office document with its pictures, which cannot be read in pieces."""
EXTRACTION_BYTES = 2048 * MEGABYTE
EXTRACTION_SECONDS = 300
"""The memory and the processor time that one office document may take."""
JSON_DEPTH = 1024
MAIL_DEPTH = 50


def too_large(place: str, limit: int, advice: str = "cut it into smaller documents") -> InputError:
    return InputError(f"{place} is larger than the limit of {limit // MEGABYTE} MB; {advice}")
